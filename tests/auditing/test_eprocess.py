"""The compiled e-process keeps its false-alarm rate: by enumeration, from every start."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats

from tests.controlled import pairs
from tests.paths import CASES
from verified_spectral import Automaton, Basis, InputError, audit, learn, load, simulate
from verified_spectral.auditing.eprocess import counting, process, tables
from verified_spectral.auditing.eprocess.forecasts import forecaster
from verified_spectral.auditing.eprocess.process import EProcess
from verified_spectral.auditing.eprocess.start_law import StartLaw
from verified_spectral.core.weighted import model_of
from verified_spectral.scenarios import scenario_of

LENGTH = 5


def arrays(model):
    """α, the matrices and β in fractions."""
    model, exact = model_of(model), np.vectorize(lambda w: Fraction(str(w)), otypes=[object])
    matrices = [exact(model.dense(entries).tolist()) for entries in model.transitions]
    return exact(model.initial), matrices, exact(model.final)


def law(model, start, length):
    _, matrices, final = arrays(model)
    rows = {(): start}
    for _ in range(length):
        rows = {(*w, s): row @ m for w, row in rows.items() for s, m in enumerate(matrices)}
    return {word: float(row @ final) for word, row in rows.items()}


def starts(model):
    """Each hidden state; of a signed model, the state after each short past."""
    initial, matrices, final = arrays(model)
    if model_of(model).has_probabilistic_form:
        return list(np.eye(model.states, dtype=int).astype(object))
    rows = [initial]
    for _ in range(3):
        rows += [row @ matrix for row in rows[-len(rows) // 2 :] for matrix in matrices]
    return [row / (row @ final) for row in rows if row @ final]


def value(model, *sequences, burn_in):
    # Windows of 2 steps bring the late bets into so short a word.
    bets = EProcess(model, math.inf, window=2)
    for word in sequences:
        bets.add_sequence([np.array(word)], burn_in=burn_in)
    return math.exp(bets.log_value())


def chain(*rows):
    matrices = np.array(rows, dtype=object)[None] * np.eye(len(rows), dtype=int)[:, None]
    initial = [1] + [0] * (len(rows) - 1)
    return Automaton(
        alphabet="abc"[: len(rows)],
        initial=initial,
        transitions=dict(zip("abc", matrices, strict=False)),
    )


def two_coins():
    """The start is never forgotten, and one symbol is rare."""
    transitions = {"a": [["99999/100000", 0], [0, "1/10"]], "b": [["1/100000", 0], [0, "9/10"]]}
    return Automaton(alphabet="ab", initial=["1/2", "1/2"], transitions=transitions)


KINDS = {
    "hidden": lambda: load("sticky"),
    "with zeros": lambda: load("even"),
    "reducible": two_coins,
    "signed": lambda: load("clock"),
    "signed, on a square": lambda: load(CASES / "signed/square_rank3.json"),
    "signed, with zeros": lambda: disguised(load("even")),
    "strings": lambda: scenario_of(load(CASES / "stopping.json"), strings=True).process(),
    "under a policy": lambda: scenario_of(*pairs.case()).process(),
}


def disguised(model, size=3):
    """The same process, with negative weights."""
    initial, matrices, final = arrays(model)
    change, inverse = (np.array([[1, k], [0, 1]], dtype=object) for k in (size, -size))
    transitions = {s: inverse @ m @ change for s, m in zip(model.alphabet, matrices, strict=True)}
    return Automaton(
        alphabet=model.alphabet,
        initial=initial @ change,
        transitions=transitions,
        final=inverse @ final,
    )


@pytest.mark.parametrize("burn_in", [None, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_the_mean_is_at_most_one_from_every_start(kind, burn_in):
    model = KINDS[kind]()
    length = int(LENGTH / math.log2(len(model.alphabet)) + 0.9)
    words = product(range(len(model.alphabet)), repeat=length)
    values = {word: value(model, word, burn_in=burn_in) for word in words}
    laws = [law(model, x, length) for x in (starts(model) if burn_in else [arrays(model)[0]])]
    for chances in laws:
        assert sum(p * values[word] for word, p in chances.items() if p) <= 1 + 1e-9
    for word, found in values.items():
        assert (found == math.inf) == (not any(chances[word] for chances in laws))


@pytest.mark.parametrize("family", ["_NEIGHBOURS", "_TABLES", "_LATE", "_SINGLE"])
def test_each_family_of_bets_is_fair_alone(family, monkeypatch):
    """In the sum, one family's slack could hide another's excess."""
    for name in ("_NEIGHBOURS", "_TABLES", "_LATE", "_SINGLE"):
        monkeypatch.setattr(process, name, 1.0 if name == family else 1e-300)
    model = two_coins() if family == "_SINGLE" else load("sticky")
    chances = law(model, arrays(model)[0], LENGTH)
    mean = sum(p * value(model, word, burn_in=None) for word, p in chances.items())
    assert {"_NEIGHBOURS": 1 - 1e-9, "_TABLES": 0.9}.get(family, 1e-9) < mean <= 1 + 1e-9


def test_each_table_is_fair_alone(monkeypatch):
    """With its symbols folded into groups too, and with stretches short enough to be copied."""
    monkeypatch.setattr(tables, "SHAPES", np.array([1.0]))
    shares = np.zeros(40)
    shares[[0, 1, 33]] = 0.7, 0.2, 0.1
    names = [f"s{k}" for k in range(40)]
    model = Automaton(
        alphabet=names,
        initial=[1],
        transitions={n: [[p]] for n, p in zip(names, shares, strict=True)},
    )
    past, means = np.tile(simulate(model, 70, seed=0), 2)[:120], 0
    for word in product([0, 1, 33], repeat=2):
        counts, values = tables.Counts(40, -1), []
        for piece in (past, np.array(word)):
            counts.add(piece, forecaster(model).predict(piece, piece[:0]))
            values.append(
                tables.log_evidence(
                    counts.totals(len(counts.layouts)), counts.firsts, tables.SHAPES
                )
            )
        means += shares[list(word)].prod() * np.exp(values[1] - values[0])
    assert counts.copy_distance == 70
    assert 0.5 < means.min() <= means.max() <= 1 + 1e-9


def test_the_mean_is_at_most_one_over_runs_from_different_starts():
    model = two_coins()
    laws = [law(model, start, 2) for start in starts(model)]
    values = {runs: value(model, *runs, burn_in=1) for runs in product(laws[0], repeat=2)}
    for first, second in product(laws, repeat=2):
        assert sum(first[a] * second[b] * found for (a, b), found in values.items()) <= 1


@pytest.mark.parametrize("kind", ["hidden", "reducible"])
def test_the_mean_is_at_most_one_over_runs_from_any_one_law(kind):
    """Three runs, in batches of one and two."""
    model, values = KINDS[kind](), {}
    for runs in product(product(range(2), repeat=2), repeat=3):
        bets = EProcess(model, math.inf, window=2)
        bets.add_sequences(map(np.array, runs), batch=1)
        values[runs] = math.exp(bets.log_value())
    for share in (0, 0.1, 0.5, 0.9, 1):
        chances = law(model, np.array([share, 1 - share]), 2)
        assert sum(math.prod(map(chances.get, runs)) * e for runs, e in values.items()) <= 1


def test_the_cost_covers_a_start_for_each_length():
    model = two_coins()
    for first, second in product(starts(model), repeat=2):
        short, long = law(model, first, 1), law(model, second, 2)
        for runs in product(short, long):
            start_law = StartLaw(forecaster(model))
            guessed = math.prod(law(model, start_law.guess, len(run))[run] for run in runs)
            bound = guessed * math.exp(start_law.costs(list(map(np.array, runs)))[1])
            assert short[runs[0]] * long[runs[1]] <= bound * (1 + 1e-9)


def test_the_cost_of_a_start_law_is_the_best_one_s_gain():
    model = load("sticky")
    runs = [simulate(model, 9, seed=seed)[3:] for seed in range(12)]
    start_law = StartLaw(forecaster(model))
    each = np.array([[law(model, x, 6)[tuple(run)] for x in starts(model)] for run in runs])
    shares = np.linspace(0, 1, 1_001)
    gains = np.log(each @ [shares, 1 - shares]).sum(axis=0) - np.log(each @ start_law.guess).sum()
    assert 0.2 < gains.max() <= start_law.costs(runs)[0] <= gains.max() + 0.11


def test_the_mean_is_at_most_one_for_repaired_predictions():
    model = learn(simulate("even", 300, seed=0), rank=2, basis=Basis.up_to("ab", 2, 2))
    words = list(product(range(2), repeat=LENGTH))
    mean = sum(math.exp(model.log_probability(w)) * value(model, w, burn_in=1) for w in words)
    assert 0.3 < mean <= 1 + 1e-9


@pytest.mark.parametrize(("n", "e", "shape"), [(0, 2.5, 1), (7, 2.5, 8), (480, 500.5, 512)])
def test_a_cell_is_the_mean_over_its_gamma_law(n, e, shape):
    def integrand(g):
        return math.exp(n * math.log(g) + e - g * e) * stats.gamma.pdf(g, shape, scale=1 / shape)

    [found] = tables.log_evidence(np.array([[n], [e]]), np.arange(2), np.array([float(shape)]))
    assert math.exp(found) == pytest.approx(integrate.quad(integrand, 0, 12, points=[1])[0], 1e-6)


def test_the_weights_of_late_bets_sum_to_one():
    total = sum(math.exp(process.log_weight(number)) for number in range(1_000))
    assert total + 1 / math.log(1_000 + math.e) == pytest.approx(1)


def test_counts_fall_in_the_rows_that_findings_name():
    counts = np.array([*range(1, 300), 2**20 - 1, 2**20, 10**12])
    rows = np.searchsorted(counting.COUNT_EDGES, counts, side="right") - 1
    assert [counting._count_row(count) for count in counts] == rows.tolist()


@pytest.mark.parametrize("name", ["casino", "clock"])
def test_the_pieces_do_not_matter(name):
    trajectory, found = simulate(name, 5_000, seed=0), []
    for pieces in (1, 37):
        bets = EProcess(load(name), 5.0)
        bets.add_sequence(np.array_split(trajectory, pieces), burn_in=1)
        found.append(bets.evidence().curve)
    np.testing.assert_allclose(*found, atol=1e-7)


def test_underflow_never_makes_a_step_impossible():
    """After 400 steps the second state's share is 10⁻⁴⁰⁰, and then it alone explains the data."""
    tiny = Fraction(1, 10**400)
    transitions = {
        "a": [[1, 0], [0, "1/10"]],
        "b": [[0, 0], [0, Fraction(9, 10) - tiny]],
        "c": [[0, 0], [tiny, 0]],
    }
    model = Automaton(alphabet="abc", initial=["1/2", "1/2"], transitions=transitions)
    for text, kind in (("a" * 400 + "bc", "rare"), ("a" * 400 + "bcb", "impossible")):
        evidence = audit(model, data=text, tests="eprocess").summary()["evidence"]
        assert evidence["faults"][0]["kind"] == kind


def test_rounding_never_makes_a_step_of_a_signed_model_impossible():
    tiny = Fraction(1, 10**30)
    model = disguised(chain([1 - tiny, tiny], [Fraction(1, 2), Fraction(1, 2)]), size=10**12)
    [fault, *_] = audit(model, data="a" * 200 + "b", tests="eprocess").summary()["evidence"][
        "faults"
    ]
    assert (fault["kind"], fault["place"]) == ("rare", "position 201")


def test_badly_scaled_signed_weights_raise_no_alarm():
    model = disguised(load("even"), size=10**15)
    result = audit(model, data=simulate("even", 30_000, seed=1)[3:], tests="eprocess")
    assert result.verdict == "passed"


def test_a_negative_probability_is_no_fault_of_the_data():
    model = Automaton(alphabet="ab", initial=[1], transitions={"a": [[2]], "b": [[-1]]})
    with pytest.raises(InputError, match="not stochastic"):
        audit(model, data="a" * 100, tests="eprocess")

import pickle
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import chisquare

from tests.brute_force import law
from tests.learning.models import automaton, case, hidden, probabilistic_automata
from verified_spectral import Automaton, InputError, simulate
from verified_spectral.core.weighted import model_of
from verified_spectral.numerics.alias import AliasTable, walk
from verified_spectral.numerics.samplers import _SignedStream, sampler
from verified_spectral.numerics.trajectories import CHUNK
from verified_spectral.numerics.weights import Edges


def first_step_law(table, row):
    """The exact law of (symbol, next row) that a table holds, given uniform random words."""
    first, size = row >> 32, (row & 0xFFFFFFFF) + 1
    chances = Counter()
    for cell in range(first, first + size):
        own = (int(table.thresholds[cell]) + Fraction(table.remainders[cell])) / 2**32
        own = min(own, 1)
        chances[table.symbols[2 * cell + 1], int(table.own_rows[cell])] += own / size
        chances[table.symbols[2 * cell], int(table.alias_rows[cell])] += (1 - own) / size
    return +chances


@given(probabilistic_automata())
def test_alias_tables_hold_the_law_of_words(model):
    table = AliasTable.of(Edges.of(model_of(model)))
    paths = Counter()
    for (_, row), chance in first_step_law(table, table.start_row).items():
        for (first, middle), second_chance in first_step_law(table, row).items():
            for (second, _), third_chance in first_step_law(table, middle).items():
                paths[first, second] += chance * second_chance * third_chance
    expected = {word: float(chance) for word, chance in law(model, 2).items()}
    assert {word: float(p) for word, p in paths.items()} == pytest.approx(
        expected, rel=1e-12, abs=0
    )


@pytest.mark.parametrize("tiny", [Fraction(1, 10**15), Fraction(3, 10**40), Fraction(1, 10**300)])
def test_a_tiny_probability_keeps_its_digits(tiny):
    model = automaton([1], a=[[tiny]], b=[[Fraction(1, 3)]], c=[[Fraction(2, 3) - tiny]])
    table = AliasTable.of(Edges.of(model_of(model)))
    assert abs(first_step_law(table, 3)[0, 3] / tiny - 1) < 1e-15


@pytest.mark.parametrize(("nudge", "expected"), [(1, 1), (-1, 0)])
def test_a_tie_is_decided_by_numpys_next_word(nudge, expected):
    bits = np.random.SFC64(5)
    state = np.array(bits.state["state"]["state"], dtype=np.uint64)
    first, second = (int(word) >> 32 for word in bits.random_raw(2))
    rows, symbols = np.zeros(1, dtype=np.int64), np.array([0, 1], dtype=np.int32)
    remainder = np.array([(second + nudge) / 2**32])
    drawn = np.empty(1, dtype=np.int64)
    walk(AliasTable(0, np.array([first]), rows, rows, remainder, symbols), 0, state, drawn)
    assert drawn[0] == expected
    assert state.tolist() == bits.state["state"]["state"].tolist()


@pytest.mark.parametrize(
    "name", ["pfa/random3", "pfa/even", "signed/clock_slack", "signed/hidden_sparse4"]
)
def test_first_words_follow_the_exact_law(name):
    model, runs = case(name), 3000
    draw, expected = sampler(model), law(model, 3)
    seen = Counter(tuple(draw.sample(3, seed)) for seed in range(runs))
    assert seen.keys() <= expected.keys()
    counts = [seen[word] for word in expected]
    assert chisquare(counts, [runs * float(p) for p in expected.values()]).pvalue > 1e-3


def test_final_weights_need_not_be_ones():
    scaled = hidden(case("pfa/even"), [[3, 0], [0, Fraction(1, 2)]])
    assert (simulate(scaled, 500, seed=1) == simulate(case("pfa/even"), 500, seed=1)).all()


@pytest.mark.parametrize("name", ["pfa/casino", "signed/clock_tangent_hidden"])
def test_a_seed_fixes_one_trajectory(name):
    draw = sampler(case(name))
    whole = draw.sample(CHUNK + 50, 7)
    assert (np.concatenate(list(draw.chunks(CHUNK + 50, 7))) == whole).all()
    assert (
        pickle.loads(pickle.dumps(draw)).sample(99, np.random.SeedSequence(7)) == whole[:99]
    ).all()
    assert (draw.sample(99, 8) != whole[:99]).any()


def test_a_large_sparse_chain():
    size = 3000
    steps = {s: {(s - 1) % size: {s: "1/4"}, (s - 2) % size: {s: "3/4"}} for s in range(size)}
    ring = Automaton(alphabet=range(size), initial=[1] + [0] * (size - 1), transitions=steps)
    trajectory = simulate(ring, 20_000, seed=0)
    moves = np.diff(trajectory, prepend=0) % size
    assert set(moves) == {1, 2}
    assert np.mean(moves == 1) == pytest.approx(0.25, abs=0.015)
    assert ring.log_probability(trajectory) == pytest.approx(np.log(moves / 2 - 0.25).sum())


def test_a_negative_probability_is_reported_with_its_word():
    model = automaton([2, -1], a=[["1/2", 0], [0, "3/4"]], b=[["1/2", 0], [0, "1/4"]])
    # f(a) = 1/4 and f(aa) = −1/16.
    with pytest.raises(InputError, match=r"not stochastic: at position \d+, after .*gives 'a'"):
        [simulate(model, 100, seed=seed) for seed in range(20)]


def test_a_magnified_rounding_error_is_not_blamed_on_the_model():
    """After c the second state is impossible, but each a multiplies its rounding error by 9."""
    plain = automaton(
        [1, 0],
        a=[["0.1", 0], [0, "0.9"]],
        b=[[0, 0], [0, "0.05"]],
        c=[["0.8", 0], ["0.05", 0]],
        d=[[0, "0.1"], [0, 0]],
    )
    forcing = SimpleNamespace(random=lambda size: np.resize([0.5] + [0.01] * 9, size))
    doubts = 0
    for change in ([[1, 2], [-3, 7]], [[3, -1], [4, 11]], [[-7, 2], [5, 3]], [[9, 2], [5, -3]]):
        stream, drawn = _SignedStream(sampler(hidden(plain, change)), forcing), np.empty(50, int)
        stream.fill(drawn)
        assert drawn.tolist() == ([2] + [0] * 9) * 5
        doubts += stream._doubted
    assert doubts


@pytest.mark.parametrize(("length", "seed"), [(-1, 0), (2.5, 0), (10**30, 0), (5, -1), (5, None)])
def test_bad_arguments(length, seed):
    with pytest.raises(InputError):
        simulate(case("pfa/coin"), length, seed=seed)

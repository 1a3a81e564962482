"""Whatever the witnesses are, the best claims that they allow are true, and cheap to check."""

import json
import random
from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np
import pytest
from flint import fmpq

from tests import brute_force
from verified_spectral import Automaton, Basis
from verified_spectral.checker import derive, precision
from verified_spectral.checker.__main__ import main
from verified_spectral.checker.arithmetic.balls import Operator
from verified_spectral.checker.arithmetic.budget import Budget, TooMuchWork
from verified_spectral.checker.claims import publish
from verified_spectral.checker.inputs.basis import Block
from verified_spectral.checker.inputs.model import parse_model
from verified_spectral.checker.inputs.parsing import Node, Rejected
from verified_spectral.checker.mixing.powers import Powers
from verified_spectral.checker.radii.martingale import increment_bounds
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.checker.radii.variance import variance_of
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.core.basis import block_of

SEEDS = range(40)
COIN = {"alphabet": ["a", "b"], "initial": [1], "transitions": {"a": [["1/2"]], "b": [["1/2"]]}}
NO_POTENTIAL = {"stationary": [1], "potential": [[0]]}


def best_claims(model, prefixes, suffixes, **witnesses):
    query = {"prefixes": prefixes, "suffixes": suffixes, "length": 100, "delta": "1/20"}
    return publish(derive(Node(model), Node(query), Node({"precision": 64, **witnesses})).claims)


def exact(value):
    return Fraction(str(value))


def texts(array):
    return np.vectorize(str, otypes=[object])(array).tolist()


def distribution(rng, size):
    weights = [rng.choice([0, 0, 1, 2, 9]) for _ in range(size)]
    weights[rng.randrange(size)] += 1
    return np.array([Fraction(weight, sum(weights)) for weight in weights])


class Case:
    """A sparse model, often periodic or transient; a ragged basis; p and G, right or wrong."""

    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        n, alphabet = rng.randint(1, 3), rng.choice(["a", "ab", "ab", "ab"])
        rows = np.array([distribution(rng, n * len(alphabet)) for _ in range(n)])
        self.matrices = np.hsplit(rows, len(alphabet))
        self.kernel = sum(self.matrices)
        self.document = {
            "alphabet": list(alphabet),
            "initial": texts(distribution(rng, n)),
            "transitions": dict(zip(alphabet, map(texts, self.matrices), strict=True)),
        }
        self.automaton, self.model = Automaton(**self.document), parse_model(Node(self.document))
        words = ["".join(word) for size in range(3) for word in product(alphabet, repeat=size)]
        suffixes = rng.sample(words[: 1 + len(alphabet)], rng.randint(1, 2))
        prefixes = {rng.choice(words[1:]), *rng.sample(words, 2)}
        self.basis = Basis(alphabet, prefixes=sorted(prefixes), suffixes=suffixes)

        lazy = (np.identity(n) + self.kernel.astype(float)) / 2
        self.limit = np.linalg.matrix_power(lazy, 4096)[0]
        potential = np.linalg.pinv(np.identity(n) - self.kernel.astype(float) + self.limit)

        def spoiled(array):
            size = rng.choice([0, 0, 0.01, 3, 1e7])
            return np.vectorize(lambda x: Fraction(x + size * rng.uniform(-1, 1)))(array)

        self.p, self.g = spoiled(self.limit), spoiled(potential)

    def poisson(self, observed=None):
        witness = Node({"stationary": texts(self.p), "potential": texts(self.g)})
        return Poisson(self.model, block_of(self.basis), witness, Budget(), observed=observed)

    def backward(self, word, weights=(1, 1)):
        ones = np.ones(len(self.p), dtype=object)
        return reduce(lambda y, s: weights[s] * self.matrices[s] @ y, reversed(word), ones)


@pytest.mark.parametrize("seed", SEEDS)
def test_mean_square_bias_and_mass_hold_from_every_start(seed):
    case = Case(seed)
    basis, length = case.basis, case.rng.choice([1, 2, 5])
    with precision(64):
        poisson = case.poisson()
        spread = exact(variance_of(poisson).root_mean_square(length))
        bias, mass = exact(poisson.bias(length)), exact(poisson.mass(length))
    centre = np.array(
        [[case.p @ case.backward(u + v) for v in basis.suffixes] for u in basis.prefixes]
    )
    random_entries = np.array([[bool(u + v) for v in basis.suffixes] for u in basis.prefixes])
    for start in np.identity(len(case.p), dtype=int).astype(object):
        blocks = brute_force.block_law(case.automaton, basis, length, start)
        errors = [(counts * Fraction(1, length) - centre, chance) for counts, chance in blocks]
        assert sum(p * (error[random_entries] ** 2).sum() for error, p in errors) <= spread**2
        mean_error = sum(error * p for error, p in errors)
        assert (mean_error**2).sum() <= bias**2
        assert (mean_error + centre).sum() <= mass


@pytest.mark.parametrize("seed", SEEDS)
def test_the_variance_rate_is_the_formula_with_every_overlap(seed):
    case, total = Case(seed), 0
    for word, count in block_of(case.basis).multiplicity.items():
        vector, size = case.backward(word), len(word)
        h, g = case.p @ vector, case.g @ vector
        if word:
            y = (1 - 2 * size * h) * vector + (2 * size - 1) * h**2
            for lag in range(1, size + 1):
                head = reduce(np.matmul, [case.matrices[s] for s in word[:lag]])
                power = np.linalg.matrix_power(case.kernel, lag)
                overlaps = word[lag:] == word[: size - lag]
                y += 2 * (overlaps * head - h * power) @ (g if lag == size else vector)
            total += count * y
    identity = np.identity(len(case.p), dtype=int)
    residual = identity - case.p + (case.kernel - identity) @ case.g
    expected = max(0, case.p @ total + abs(residual @ total).max())
    with precision(400):
        assert 0 <= exact(variance_of(case.poisson()).rate) - expected < 1e-30


@pytest.mark.parametrize("seed", SEEDS)
def test_fixed_point_increments_bound_the_exact_ones(seed):
    case = Case(seed)
    block, symbols, n = block_of(case.basis), len(case.matrices), len(case.p)
    weights = [case.rng.choice([1, 1, Fraction(1, 3), Fraction(100, 7)]) for _ in range(symbols)]
    labels = Labels(range(symbols), [fmpq(w.numerator, w.denominator) for w in weights])
    with precision(128):
        steps = increment_bounds(
            case.poisson(labels.observed(case.model, symbols)), labels, Budget()
        )
    counts = np.array(list(block.multiplicity.values()))
    vectors = np.array([case.backward(word, weights) for word in block.multiplicity])
    centre, potentials = vectors @ case.p, vectors @ case.g.T

    def outlook(read, state):
        def expected(start, word):
            if start[: len(word)] != word[: len(start)]:
                return 0
            weight = np.prod([weights[s] for s in word[: len(start)]], dtype=object)
            return weight * case.backward(word[len(start) :], weights)[state]

        starts = [read[i:] for i in range(len(read))]
        added = [sum(expected(start, word) for start in starts) for word in block.multiplicity]
        return potentials[:, state] + np.array(added, dtype=object)

    pairs = [
        (context, state)
        for context in product(range(symbols), repeat=block.window - 1)
        for state in range(n)
        if reduce(lambda x, s: x @ case.matrices[s], context, np.ones(n, dtype=int))[state]
    ]
    for (context, state), variance in zip(pairs, steps.variances, strict=True):
        before = outlook(context, state)
        moves = [
            (chance, outlook((*context, symbol), target) - before - centre)
            for symbol, target in product(range(symbols), range(n))
            if (chance := case.matrices[symbol][state, target])
        ]
        drift = sum(chance * move for chance, move in moves)
        squares = [(chance, counts @ (move - drift) ** 2) for chance, move in moves]
        assert counts @ drift**2 <= exact(steps.residual) ** 2
        assert max(square for _, square in squares) <= exact(steps.increment) ** 2
        assert sum(chance * square for chance, square in squares) <= exact(variance)
        assert counts @ (before - (block.window - 1) * centre) ** 2 <= exact(steps.potential) ** 2


def test_mixing_claims_hold_at_any_scale_and_with_any_guess():
    accepted = 0
    for seed in SEEDS:
        case = Case(seed)
        rng = case.rng
        guess = rng.choice([distribution(rng, len(case.p)), np.vectorize(Fraction)(case.limit)])
        powers = {
            "scale": rng.choice([3, 17, 1_000, 2**31, 2**31 + 1, 2**62, 2**62 + 1]),
            "exponents": sorted(rng.sample(range(2, 12), 2)),
            "stationary": texts(guess / guess.sum()),
        }
        rate = {"power": rng.choice(powers["exponents"]), "theta": rng.choice(["1e-9", "0.7"])}
        try:
            claims = best_claims(case.document, [["a"]], [[]], powers=powers, rate=rate)["mixing"]
        except Rejected:
            continue
        accepted += 1
        mu = brute_force.mixing_coefficients(case.automaton, 40)
        assert exact(claims["gamma"][0]) <= mu[1] <= exact(claims["gamma"][1])
        assert sum(mu) <= exact(claims["sum_mu"])
        assert all(m <= exact(claims["C"]) * exact(claims["theta"]) ** k for k, m in enumerate(mu))
        if claims["mixing_time"]:
            earliest, latest = claims["mixing_time"]
            before, after = (
                abs(np.linalg.matrix_power(case.kernel.astype(float), k) - case.limit).sum(1).max()
                for k in (max(earliest - 1, 0), latest)
            )
            assert after <= 0.5 + 1e-9
            assert earliest == 0 or before > 0.5 - 1e-9
    assert accepted >= len(SEEDS) // 2


def test_a_false_stationary_row_shows_no_rank():
    # The process is b, b, b, …, of rank 1. Only the state that is never reached has rank 2.
    transitions = {"a": [[0, 1], [0, 0]], "b": [[0, 0], [0, 1]]}
    claims = best_claims(
        {"alphabet": ["a", "b"], "initial": [0, 1], "transitions": transitions},
        [[], ["a"], ["b"], ["a", "a"], ["a", "b"]],
        [[], ["a"]],
        poisson={"stationary": [1, 0], "potential": [[0, 0], [0, 0]]},
        spectrum={"stationary": {"left": [[1, 0], [0, 1]], "right": [[0, 1], [1, -1]]}},
    )
    assert claims["rank"] is None


@pytest.mark.parametrize("text", ["\ud800", "\r\x1b[2Kaccepted\n"], ids=["surrogate", "escape"])
def test_a_certificate_cannot_write_to_the_terminal(text, tmp_path, capsys):
    witnesses = {
        "powers": {"scale": 2, "exponents": [], "stationary": [1]},
        "rate": {"power": 1, "theta": "1/2"},
    }
    document = {
        "version": 1,
        "model": COIN,
        "query": {"prefixes": [["a"]], "suffixes": [[]], "length": 100, "delta": "1/20"},
        "witnesses": {"precision": 64, **witnesses},
        "claims": best_claims(COIN, [["a"]], [[]], **witnesses),
    }
    document["claims"]["mixing"]["cone"] = text
    bad_key = COIN | {"transitions": {"a": {text: {}}, "b": {}}}
    path = tmp_path / "certificate.json"
    for code, forged in ((1, document), (2, document | {"model": bad_key})):
        path.write_text(json.dumps(forged))
        assert main([str(path)]) == code
        assert "".join(capsys.readouterr())[:-1].isprintable()


@pytest.mark.parametrize(("count", "step"), [(110, "backward vectors"), (1_000, "Poisson")])
def test_long_words_are_charged_for_their_memory(count, step):
    rng = random.Random(0)
    words = [rng.choices("ab", k=64) for _ in range(count)]
    with pytest.raises(TooMuchWork, match=step):
        best_claims(COIN, words, words, poisson=NO_POTENTIAL)


def test_overlaps_cost_no_more_than_was_charged(monkeypatch):
    calls, apply = [], Operator.__call__
    monkeypatch.setattr(Operator, "__call__", lambda *given: calls.append(1) or apply(*given))
    block = Block(2, ((0,) * 60,), ((),))
    variance_of(Poisson(parse_model(Node(COIN)), block, Node(NO_POTENTIAL), Budget()))
    assert len(calls) <= 2 * 60


def test_few_powers_are_kept():
    powers = Powers(parse_model(Node(COIN)), 2, Budget())
    assert all(powers[exponent][0, 0] == 2 for exponent in range(2_000))
    assert len(powers._known) <= 512


def test_a_span_with_a_vast_common_denominator_is_refused():
    rng, n = random.Random(0), 100
    cycle = {str(i): {str((i + 1) % n): 1} for i in range(n)}
    span = [[f"1/{rng.getrandbits(200)}" for _ in range(n)] for _ in range(n)]
    with pytest.raises(TooMuchWork, match="rank"):
        best_claims(
            {"alphabet": ["a"], "initial": [1] + [0] * (n - 1), "transitions": {"a": cycle}},
            [[], ["a"]],
            [[]],
            poisson={"stationary": [0] * n, "potential": [[0] * n] * n},
            spectrum={"forward": span, "backward": span},
        )

"""The constants of the radii against their definitions, for good and for poor witnesses."""

from dataclasses import astuple
from fractions import Fraction
from functools import reduce
from itertools import product
from math import isqrt

import numpy as np
import pytest
from flint import fmpq

from tests import brute_force
from tests.checker.cases import SEEDS, Case, exact
from verified_spectral.checker import precision
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.checker.inputs.query import Query
from verified_spectral.checker.mixing.process import geometry_of
from verified_spectral.checker.radii.increments import IncrementTable
from verified_spectral.checker.radii.martingale import derive_martingale, increment_bounds
from verified_spectral.checker.radii.rule import Inputs
from verified_spectral.checker.radii.variance import variance_of
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.core.basis import block_of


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
def test_the_variance_constants_are_those_of_the_specification(seed):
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
    block = block_of(case.basis)
    counts = np.array(list(block.multiplicity.values()))
    vectors = np.array([case.backward(word) for word in block.multiplicity])
    h = vectors @ case.p
    g, r = (abs(vectors @ table.T).max(axis=1) for table in (case.g, residual))

    def norm(values):
        return float(counts @ values**2) ** 0.5

    with precision(400):
        poisson = case.poisson()
        found, mass = variance_of(poisson), poisson.mass
    for certified, true in [
        (found.rate, max(0, case.p @ total + abs(residual @ total).max())),
        (found.offset, 2 * abs(case.g @ total).max()),
        (found.floor, 2 * counts @ ((1 + abs(h)) * r)),
        (mass(7), counts @ (h + r + 2 * g / 7)),
    ]:
        assert 0 <= exact(certified) - true < 1e-30
    boundary = block.window * (block.layers**0.5 + norm(h)) + norm(g)
    assert float(found.boundary) == pytest.approx(boundary, rel=1e-12)
    assert float(found.bias(7)) == pytest.approx(norm(r) + 2 * norm(g) / 7, rel=1e-12, abs=1e-50)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_martingale_constants_are_those_of_the_specification(seed):
    case = Case(seed)
    block, symbols, n = block_of(case.basis), len(case.matrices), len(case.p)
    weights = [case.rng.choice([1, 1, Fraction(1, 3), Fraction(100, 7)]) for _ in range(symbols)]
    labels = Labels(range(symbols), [fmpq(w.numerator, w.denominator) for w in weights])
    with precision(128):
        poisson = case.poisson(labels.observed(case.model, symbols))
        steps, fixed = increment_bounds(poisson, labels, Budget()), IncrementTable(poisson, labels)
    units = (2 * block.window - 1) * (max(1, *weights) ** block.window + 1) + block.window + 2
    slack = block.entries**0.5 * float(units) / 2**fixed.bits
    assert float(fixed.slack) == pytest.approx(slack, rel=1e-12, abs=0)
    counts = np.array(list(block.multiplicity.values()))
    vectors = np.array([case.backward(word, weights) for word in block.multiplicity])
    centre, potentials = vectors @ case.p, vectors @ case.g.T

    def table(read, state):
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
    psi = {pair: Fraction(case.rng.randint(-40, 40), 8) for pair in pairs}
    increments, potentials_seen, averages, noises = [], [], [], []
    for (context, state), variance in zip(pairs, steps.variances, strict=True):
        before = table(context, state)
        moves = [
            (chance, table((*context, symbol), target) - before - centre)
            for symbol, target in product(range(symbols), range(n))
            if (chance := case.matrices[symbol][state, target])
        ]
        drift = sum(chance * move for chance, move in moves)
        squares = [(chance, counts @ (move - drift) ** 2) for chance, move in moves]
        assert counts @ drift**2 <= exact(steps.residual) ** 2
        assert max(square for _, square in squares) <= exact(steps.increment) ** 2
        assert sum(chance * square for chance, square in squares) <= exact(variance)
        assert counts @ (before - (block.window - 1) * centre) ** 2 <= exact(steps.potential) ** 2
        increments += [counts @ move**2 for _, move in moves]
        potentials_seen.append(counts @ (before - (block.window - 1) * centre) ** 2)
        mean_square = sum(chance * counts @ move**2 for chance, move in moves)
        assert_adds_the_slack(root(exact(variance)), mean_square, slack)
        ahead = [
            (chance, psi[(*context, symbol)[1:], target])
            for symbol, target in product(range(symbols), range(n))
            if (chance := case.matrices[symbol][state, target])
        ]
        mean = sum(chance * value for chance, value in ahead)
        averages.append(exact(variance) + mean - psi[context, state])
        noises.append(sum(chance * (value - mean) ** 2 for chance, value in ahead))
    assert_adds_the_slack(exact(steps.increment - steps.residual), max(increments), slack)
    assert_adds_the_slack(exact(steps.potential), max(potentials_seen), slack)

    query, geometry = (
        Query(block, 1, fmpq(1, 2), None),
        geometry_of(case.model, Node(None), Budget()),
    )
    inputs = Inputs("controlled", query, geometry, Budget(), None, poisson, labels)
    with precision(128):
        found = derive_martingale(inputs, Node({"psi": [str(value) for value in psi.values()]}))
    assert found.largest_variance == max(steps.variances)
    assert exact(found.average.span) == max(psi.values()) - min(psi.values())
    assert 0 <= exact(found.average.mean) - max(averages) < 1e-20
    assert 0 <= exact(found.average.noise) - max(noises) < 1e-20
    if len(pairs) > 1:
        with precision(128):
            vast = derive_martingale(inputs, Node({"psi": ["1e999"] + [0] * (len(pairs) - 1)}))
        assert astuple(vast.average) == (found.largest_variance, 0, 0, None)


def root(square):
    return Fraction(isqrt(int(square * 10**80)), 10**40)


def assert_adds_the_slack(certified, square, slack):
    """Rounding to the nearest unit uses less than all of the slack."""
    assert 0.2 * slack < certified - root(square) < 1.8 * slack

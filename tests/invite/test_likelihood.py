"""The compiled likelihood and gradient, against formula (3), exact arithmetic and sympy."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import arb, ctx, fmpq

from proofs_check.statements.invite.chains import small_chains
from proofs_check.statements.invite.oracles import printed_probability
from verified_spectral import InputError, invite


def exact_log(value: Fraction) -> float:
    with ctx.workprec(1000):
        return float(arb(fmpq(value.numerator, value.denominator)).log())


def test_every_list_of_every_small_chain_has_the_probability_of_formula_3():
    for case in small_chains():
        chain = case["chain"]
        lists = [items for items in chain.orderings() if chain.initial[items[0]]]
        expected = [
            float(printed_probability(chain, items, complete=False) / chain.initial[items[0]])
            for items in lists
        ]
        found = np.exp(invite.log_likelihood(np.array(chain.matrix, dtype=float), lists))
        np.testing.assert_allclose(found, expected, rtol=1e-14)


def test_long_lists_agree_with_a_solve_for_each_prefix():
    random = np.random.default_rng(0)
    matrix = random.dirichlet(np.full(60, 0.3), 60)
    lists = [random.permutation(60)[:length] for length in (2, 7, 33, 59, 60, 3)]
    expected = [
        sum(
            np.log(
                np.linalg.solve(np.eye(k) - matrix[np.ix_(a[:k], a[:k])], matrix[a[:k], a[k]])[-1]
            )
            for k in range(1, len(a))
        )
        for a in lists
    ]
    np.testing.assert_allclose(invite.log_likelihood(matrix, lists), expected, rtol=1e-11)


def nearly_closed(exit_probability):
    """A triangle with two ways out."""
    e, half = Fraction(exit_probability), Fraction(1, 2)
    return [
        [0, half, half - e, e, 0, 0],
        [half, 0, half - 2 * e, 0, 2 * e, 0],
        [half, half, 0, 0, 0, 0],
        [Fraction(1, 3), 0, 0, 0, Fraction(1, 3), Fraction(1, 3)],
        [1 - e, 0, 0, 0, 0, e],
        [1, 0, 0, 0, 0, 0],
    ]


@pytest.mark.parametrize("exit_probability", ["1e-6", "1e-12", "1e-100"])
def test_tiny_exits_keep_their_relative_accuracy(exit_probability):
    matrix = nearly_closed(exit_probability)
    chain = invite.Chain(matrix)
    for items in ([0, 1, 2, 3], [2, 0, 1, 4, 3, 5], [0, 3], [1, 0, 2, 4, 5], [4, 0]):
        expected = exact_log(chain.prefix_probability(items) * 6)
        (found,) = invite.log_likelihood(matrix, [items])
        assert abs(found - expected) < min(1e-13, 1e-14 * abs(expected))


def symbolic_gradient(weights, items):
    """sympy's derivative of formula (3) by β, one entry at a time."""
    size, beta = len(weights), sympy.Symbol("beta")
    slopes = np.zeros((size, size))
    for i, j in zip(*np.nonzero(np.array(weights, dtype=float)), strict=True):
        matrix = sympy.Matrix(weights)
        matrix[i, j] *= sympy.exp(beta)
        matrix[i, :] /= sum(matrix[i, :])
        total = sum(
            sympy.log(
                (sympy.eye(k) - matrix[items[:k], items[:k]]).LUsolve(matrix[items[:k], items[k]])[
                    -1
                ]
            )
            for k in range(1, len(items))
        )
        slopes[i, j] = sympy.diff(total, beta).subs(beta, 0)
    return slopes


def test_the_gradient_is_sympys():
    counts = np.random.default_rng(1).integers(1, 9, (5, 5))
    weights = [[Fraction(int(count), int(row.sum())) for count in row] for row in counts]
    lists = [[3, 0, 4, 1], [1, 2], [2]]
    expected = sum(symbolic_gradient(weights, items) for items in lists[:2])
    np.testing.assert_allclose(invite.gradient(weights, lists), expected, atol=1e-14)


def test_the_gradient_is_sympys_where_exits_are_tiny():
    weights, items = nearly_closed("1e-12"), [0, 1, 2, 3]
    found = invite.gradient(weights, [items])
    np.testing.assert_allclose(found, symbolic_gradient(weights, items), atol=1e-14)


def test_short_and_impossible_lists():
    cycle = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    found = invite.log_likelihood(cycle, [[], [2], [0, 2], (1, 2, 0)])
    assert found.tolist() == [0, 0, -math.inf, 0]
    assert invite.log_likelihood(cycle, []).shape == (0,)
    with pytest.raises(InputError, match=r"lists\[1\]: it has probability zero"):
        invite.gradient(cycle, [[0, 1], [0, 2]])


@pytest.mark.parametrize(
    ("matrix", "lists", "message"),
    [
        ([[0, 1], [1, 0]], [[0], [0, 2]], r"lists\[1\]: 2 is not a state"),
        ([[0, 1], [1, 0]], [[-1]], "-1 is not a state"),
        ([[0, 1], [1, 0]], [[1, 0, 1]], "state 1 is repeated"),
        ([[0, 1], [1, 0]], [[0.5]], "expected a list of state indices"),
        ([[0, 1], [1, 0]], [0, 1], "expected a list of state indices"),
        ([[0, 1], [1, 0]], [{0, 1}], "expected a list of state indices"),
        ([[0, 1], [1, 0]], None, "expected lists"),
        ([[0, 1]], [], "square"),
        ([[0, 1], [1]], [], "square"),
        ([[0, math.nan], [1, 0]], [], r"matrix\[0\]\[1\]: nan"),
        ([[0, math.inf], [1, 0]], [], "sums to inf"),
        ([[2, -1], [1, 0]], [], "not a probability"),
        ([[0.5, 1], [0.5, 0]], [], "transpose"),
    ],
)
def test_bad_arguments_are_named(matrix, lists, message):
    with pytest.raises(InputError, match=message):
        invite.log_likelihood(matrix, lists)

"""How fast the hidden chain mixes.

Infinite sums and maxima over k rest on μ_{j+k} ≤ μ_j·μ_k and μ_{k+1} ≤ μ_k: the values at some
powers bound those between them and beyond them.
"""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
from flint import fmpq_mat, fmpq_poly

from verified_spectral.symbolic.measuring.arrays import (
    Array,
    Interval,
    Number,
    Undefined,
    after_steps,
    around,
    balls,
    highs,
    is_rigorous,
    largest,
    like,
    lows,
    powers,
    squared_norms,
)

# Fractions stay exact up to this power, and this power times the square of the states.
_EXACT_POWER, _EXACT_WORK = 128, 2048
# Far enough from 1 that a search does not take it for a tie.
_BELOW_ONE = 1 - 1e-10
# Sums stop once μ_k is below one over this.
NEGLIGIBLE = 10**9
_FLOAT_NOISE = 1e-14
_MOST_SQUARINGS = 60


class Chain:
    """The quantities that depend only on the kernel A, a stochastic matrix."""

    def __init__(self, kernel: Array) -> None:
        self.kernel = kernel
        self.one = like(kernel, 1)
        # On differences of laws it acts as A does, and its small powers lose no digits.
        self.centred = kernel - kernel[0]

    def mu(self, steps: int) -> Interval:
        if not steps or not _all_rows_meet(self.kernel, steps):
            return around(self.one)
        is_short = steps <= min(_EXACT_POWER, _EXACT_WORK // len(self.kernel) ** 2)
        matrix = self.centred if is_short else balls(self.centred)
        value = dobrushin(after_steps(matrix, matrix, steps - 1))
        if is_rigorous(matrix):
            return Interval(max(lows(value), 0 * self.one), min(highs(value), self.one))
        return Interval(min(max(value - _FLOAT_NOISE, 0.0), _BELOW_ONE), min(value, 1.0))

    @cached_property
    def gamma(self) -> Interval:
        return self.mu(1)

    @cached_property
    def sum_mu(self) -> Interval:
        self.require_mixing()
        if len(self.kernel) <= 2:
            return self.relaxation_time
        low, high, last = self.one, 0 * self.one, self.one
        for _, gaps, block in powers(self.centred):
            values = dobrushin(block)
            tops = highs(values)
            low += gaps @ lows(values)
            high += gaps @ np.append(last, tops[:-1])
            if (last := tops[-1]) * NEGLIGIBLE < 1:
                break
        return Interval(low, high / (1 - last))

    def constant(self, theta: Number) -> Interval:
        """The least C with μ_k ≤ Cθ^k for all k, given that `require_rate` accepts θ."""
        if self.gamma.high <= theta:
            return around(self.one)
        low = high = last = self.one
        for _, gaps, block in powers(self.centred / theta):
            values = dobrushin(block)
            tops = highs(values)
            low = max(low, *lows(values))
            growth = highs(balls(1 / theta) ** int(gaps[0] - 1))
            high = max(high, max(last, *tops) * growth)
            if min(tops) <= 1:
                break
            last = tops[-1]
        return Interval(low, high)

    @cached_property
    def stationary(self) -> Array:
        """By Grassmann, Taksar and Heyman's elimination, which never subtracts."""
        (recurrent,) = np.nonzero(reachable(self.kernel).all(axis=0))
        if not len(recurrent):
            raise Undefined("the chain has several stationary laws")
        order = np.roll(np.arange(len(self.kernel)), -recurrent[0])
        table = self.kernel[np.ix_(order, order)]
        for last in range(len(table) - 1, 0, -1):
            table[:last, last] /= table[last, :last].sum()
            table[:last, :last] += np.outer(table[:last, last], table[last, :last])
        law = like(table, np.ones(len(table)))
        for state in range(1, len(table)):
            law[state] = law[:state] @ table[:state, state]
        return np.roll(law / law.sum(), recurrent[0])

    @cached_property
    def least_stationary(self) -> Interval:
        return around(min(self.stationary))

    @cached_property
    def second_modulus(self) -> Interval:
        if not is_rigorous(self.kernel):
            return around(min(1.0, abs(np.linalg.eigvals(self.centred)).max()))
        moduli = [around(0 * self.one)]
        others = fmpq_mat(self.kernel.tolist()).charpoly() // fmpq_poly([-1, 1])
        for factor, _ in others.factor()[1]:
            roots = factor.roots() if factor.degree() == 1 else factor.complex_roots()
            moduli += [around(abs(root)) for root, _ in roots]
        return Interval(*map(max, zip(*moduli, strict=True)))

    @cached_property
    def relaxation_time(self) -> Interval:
        self.require_mixing()
        if self.second_modulus.high >= 1:
            raise Undefined("the chain mixes too slowly")
        return Interval(*(1 / (1 - modulus) for modulus in self.second_modulus))

    @cached_property
    def mixing_time(self) -> Interval:
        self.require_mixing()
        if len(self.kernel) == 1:
            return around(0 * self.one)
        deviation = self.kernel - self.stationary
        low = high = _first_within_a_quarter(balls(deviation), lows)
        if is_rigorous(deviation):
            high = _first_within_a_quarter(balls(deviation), highs)
        if low < high <= _EXACT_POWER:
            low = high = _first_within_a_quarter(deviation, lows)
        return Interval(low * self.one, high * self.one)

    @cached_property
    def pseudo_spectral_gap(self) -> Interval:
        """The largest (1 − s_k²)/k, where s_k is the norm of A^k − 1π in L²(π), and falls."""
        self.require_mixing()
        if not min(self.stationary) > 0:
            raise Undefined("the pseudo-spectral gap needs an irreducible chain")
        flow = self.stationary[:, None] * self.kernel
        if are_equal(flow, flow.T):
            # Then s_k = |λ₂|^k, and k = 1 is best.
            return Interval(*(1 - modulus**2 for modulus in reversed(self.second_modulus)))
        roots = np.sqrt(balls(self.stationary))
        low = high = 0 * self.one
        for exponents, gaps, block in powers(
            (self.kernel - self.stationary) * roots[:, None] / roots
        ):
            shares = 1 - squared_norms(block)
            low = max(low, *(lows(shares) / exponents))
            high = max(high, *(highs(shares) / (exponents - gaps + 1)))
            if low * (exponents[-1] + 1) >= 1:
                break
        return Interval(low, high)

    def require_rate(self, theta: Number) -> None:
        if theta < self.gamma.high and theta <= self.second_modulus.high:
            raise Undefined("θ must be above |λ₂|, or at least γ")

    def require_mixing(self) -> None:
        if not self._mixes:
            raise Undefined("the chain does not mix: it has a period, or several closed classes")

    @cached_property
    def _mixes(self) -> bool:
        return bool(eventual_pattern(self.kernel).all(axis=0).any())


def dobrushin(matrices: Array) -> Array:
    """For each matrix, the largest total variation between two rows."""
    first, second = _pairs(matrices.shape[-1])
    # With the matrices along the last axis, numpy's inner loops are long.
    rows = np.ascontiguousarray(matrices.transpose(-2, -1, *range(matrices.ndim - 2)))
    gaps = rows[first]
    gaps -= rows[second]
    return largest(np.abs(gaps, out=gaps).sum(axis=1).T) / 2


def eventual_pattern(kernel: Array) -> Array:
    """Where A^k is positive, for a k ≥ n². All of it is if A is irreducible and aperiodic."""
    pattern = (kernel != 0).astype(float)
    for _ in range(2 * (len(kernel) - 1).bit_length()):
        pattern = np.sign(pattern @ pattern)
    return pattern > 0


def _all_rows_meet(kernel: Array, steps: int) -> bool:
    """Whether μ_k < 1, which rounding could not tell."""
    edges = kernel != 0
    # If two states can ever meet, they can within n² steps.
    pattern = np.linalg.matrix_power(edges, min(steps, len(kernel) ** 2))
    return bool((pattern @ pattern.T).all())


def reachable(kernel: Array) -> Array:
    return eventual_pattern((kernel != 0) | np.eye(len(kernel), dtype=bool))


def are_equal(first: Array, second: Array) -> bool:
    """Exactly, or for floats up to rounding."""
    if is_rigorous(first):
        return bool((first == second).all())
    return bool((abs(first - second) <= 100 * _FLOAT_NOISE * abs(first)).all())


@cache
def _pairs(states: int) -> tuple[Array, ...]:
    return np.triu_indices(states, min(1, states - 1))


def _first_within_a_quarter(deviation: Array, end: Callable[[Array], Array]) -> int:
    """The mixing time by bisection, with each distance read at this `end` of its ball."""

    def is_far(power: Array) -> bool:
        return bool(2 * end(largest(abs(power).sum(axis=1))) > 1)

    squares = [deviation]
    while is_far(squares[-1]):
        if len(squares) > _MOST_SQUARINGS:
            raise Undefined("the chain mixes too slowly")
        squares.append(squares[-1] @ squares[-1])
    steps, power = 0, None
    for bit in reversed(range(len(squares) - 1)):
        further = squares[bit] if power is None else power @ squares[bit]
        if is_far(further):
            steps, power = steps + 2**bit, further
    return steps + 1

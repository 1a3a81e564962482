"""Mixing of a probabilistic automaton, from powers of A rounded down in fixed point.

Inputs: a row-stochastic A, and the witness `powers`.
Shows: μ_k ≤ 1 − min_{i,j} Σ_l min(M_il, M_jl) for 0 ≤ M ≤ A^k, and an interval for the mixing time.
Proof: "Mixing from a few powers".
"""

from collections.abc import Sequence
from math import lcm
from typing import Any

import numpy as np
from flint import fmpq, fmpz_mat
from numpy.typing import NDArray

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..arithmetic.costs import MEDIUM_SCALE, SMALL_SCALE
from ..arithmetic.rounding import least
from ..inputs.limits import MAX_LENGTH, MAX_PRECISION
from ..inputs.model import Model, positions
from ..inputs.parsing import Node, Rejected
from .geometry import Decay

Integers = NDArray[Any]

_QUARTER = fmpq(1, 4)
# Past this many known powers, only the repeated squares stay, so that memory is bounded.
_MOST_KEPT = 512


def least_overlap(rows: NDArray[Any]) -> Any:
    """The least Σ_l min(M_il, M_jl). A row with itself counts too, and is never less."""
    # Several rows at a time, while that stays in the processor's cache.
    step = max(1, 2**18 // rows.size)
    return min(
        np.minimum(rows[i : i + step, None], rows[: i + step]).sum(axis=2, dtype=rows.dtype).min()
        for i in range(0, len(rows), step)
    )


class Powers:
    """Integer matrices L_k ≤ scale·A^k, entry by entry, for a row-stochastic A.

    Entries are non-negative and each row sums to at most the scale. So a sum along a row fits
    uint32 up to SMALL_SCALE and int64 up to MEDIUM_SCALE, and up to the first a product fits int64.
    """

    def __init__(self, model: Model, scale: int, budget: Budget) -> None:
        self.scale = scale
        self._budget = budget
        self._work = costs.power_step(model.states, scale)
        budget.spend(self._work, "the powers of the transition matrix")
        dtype = np.int64 if scale <= MEDIUM_SCALE else object
        first = np.zeros((model.states, model.states), dtype=dtype)
        floors = map(fmpq.floor, map(fmpq(scale).__mul__, model.kernel.values()))
        whole = map(int, floors) if dtype is object else floors
        first[positions(model.kernel)] = np.fromiter(whole, dtype, len(model.kernel))
        self._known = {0: np.identity(model.states, dtype=dtype) * scale, 1: first}

    def __getitem__(self, exponent: int) -> Integers:
        if exponent not in self._known:
            lowest_bit = exponent & -exponent
            part = exponent // 2 if lowest_bit == exponent else lowest_bit
            power = self.product(self[exponent - part], self[part])
            if len(self._known) >= _MOST_KEPT:
                self._known = {k: kept for k, kept in self._known.items() if k.bit_count() <= 1}
            self._known[exponent] = power
        return self._known[exponent]

    def product(self, left: Integers, right: Integers) -> Integers:
        self._budget.spend(self._work, "the powers of the transition matrix")
        if self.scale <= SMALL_SCALE:
            exact: Integers = np.einsum("ik,jk->ij", left, np.ascontiguousarray(right.T))
            return exact // self.scale
        entries = (fmpz_mat(left.tolist()) * fmpz_mat(right.tolist())).entries()
        rounded = [int(entry) // self.scale for entry in entries]
        return np.array(rounded, dtype=left.dtype).reshape(left.shape)

    def dobrushin(self, power: Integers) -> fmpq:
        """An upper bound on μ_k: one minus the least overlap of two rows."""
        rows = power.astype(np.uint32) if self.scale <= SMALL_SCALE else power
        return 1 - fmpq(int(least_overlap(rows)), self.scale)

    def deficit(self, power: Integers) -> fmpq:
        """The most that rounding has taken from one row."""
        return 1 - fmpq(int(power.sum(axis=1).min()), self.scale)


def orthant_decay(powers: Powers, exponents: Node) -> Decay:
    """Bounds on μ_k at 1 and at each listed exponent."""
    reached, power = 1, powers[1]
    gamma = powers.dobrushin(power)
    checkpoints = [(1, gamma)]
    # Each of two rows has lost at most the deficit, so their overlap at most twice that.
    least_gamma = max(fmpq(0), gamma - 2 * powers.deficit(power))
    least_sum = 1 + least_gamma
    for item in exponents.items():
        exponent = item.integer(reached + 1, MAX_LENGTH)
        power = powers[2] if exponent == 2 else powers.product(power, powers[exponent - reached])
        mu = powers.dobrushin(power)
        checkpoints.append((exponent, mu))
        least_sum += (exponent - reached) * max(fmpq(0), mu - 2 * powers.deficit(power))
        reached = exponent
    return Decay("orthant", (least_gamma, gamma), checkpoints, least_sum)


def parse_powers(model: Model, scale: Node, budget: Budget) -> Powers:
    """The powers of the kernel of `model`, at the `scale` that a witness gives."""
    return Powers(model, scale.integer(1, 2**MAX_PRECISION), budget)


def mixing_time(powers: Powers, guess: Sequence[fmpq], sum_mu: fmpq) -> tuple[int, int] | None:
    """An interval that holds the least k with every start within ¼ of the stationary law π.

    `guess` is any probability vector; its distance from π is bounded, and allowed for.
    """
    if min(guess) < 0 or sum(guess) != 1:
        raise Rejected("witnesses.powers.stationary: it is not a probability vector")
    scale, first = powers.scale, powers[1]
    denominator = lcm(*(int(weight.q) for weight in guess))
    if denominator.bit_length() > MAX_PRECISION:
        raise Rejected("witnesses.powers.stationary: its common denominator is too large")
    numerators = np.array([int(weight * denominator) for weight in guess], dtype=object)
    moved = int(abs(numerators @ first.astype(object) - numerators * scale).sum())
    # p − π = Σ_k (p − pA)A^k.
    guess_error = sum_mu * (fmpq(moved, denominator * scale) + powers.deficit(first)) / 2
    rounded = (numerators * scale // denominator).astype(first.dtype)
    rounding = powers.deficit(rounded[None])

    def distance(exponent: int) -> fmpq:
        return 1 - fmpq(int(np.minimum(powers[exponent], rounded).sum(axis=1).min()), scale)

    def certainly_mixed(exponent: int) -> bool:
        return bool(distance(exponent) + guess_error <= _QUARTER)

    def possibly_mixed(exponent: int) -> bool:
        slack = guess_error + rounding + powers.deficit(powers[exponent])
        return bool(distance(exponent) - slack <= _QUARTER)

    if certainly_mixed(0):
        return 0, 0
    # Past the scale, rounding has left nothing of the powers.
    latest = least(certainly_mixed, min(scale, MAX_LENGTH))
    if latest is None:
        return None
    # The distance never grows, so a k that is not mixed rules out every earlier one.
    return (0 if possibly_mixed(0) else least(possibly_mixed) or 0), latest

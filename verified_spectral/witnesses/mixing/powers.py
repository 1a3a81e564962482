"""Which powers of A the checker should take, and how finely."""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np
from flint import fmpq, fmpq_mat

from verified_spectral.checker import Model
from verified_spectral.checker.arithmetic.budget import Budget, TooMuchWork
from verified_spectral.checker.arithmetic.costs import MEDIUM_SCALE, SMALL_SCALE, power_step
from verified_spectral.checker.inputs.limits import MAX_LENGTH
from verified_spectral.checker.mixing.powers import least_overlap
from verified_spectral.core.matrices import FloatArray, float_matrix
from verified_spectral.witnesses.radii.poisson import fundamental, midpoint
from verified_spectral.witnesses.search import Search, Witness

PURPOSE = "the powers of the transition matrix"

# Skipping powers may add this fraction to Σμ, and stopping at a small μ_K that much again.
_SKIPPING_LOSS = 0.008
_LAST_MU = 0.004
# Up to this size powers are cheap: go on until μ is tiny, which gives a better (C, θ).
_FEW_STATES = 24
_LAST_MU_OF_FEW_STATES = 1e-9
# Floats resolve the stationary law well enough for a chain that mixes within this many steps.
_QUICK_HORIZON = 10**5


@dataclass(frozen=True)
class Schedule:
    witness: Witness
    # (k, an estimate of 1 − μ_k). The overlap keeps its digits where μ_k is nearly 1.
    overlaps: list[tuple[int, float]]


class _FloatPowers:
    """Powers with rows rescaled to sum to 1, which keeps even tiny entries accurate."""

    def __init__(self, model: Model) -> None:
        self._powers = {1: float_matrix(model.kernel, model.states)}
        self._overlaps: dict[int, float] = {}

    def __getitem__(self, exponent: int) -> FloatArray:
        if exponent in self._powers:
            return self._powers[exponent]
        top = 1 << (exponent - 1).bit_length() - 1
        product = self[top] @ self[exponent - top]
        product /= product.sum(axis=1, keepdims=True)
        if exponent == 2 * top:
            self._powers[exponent] = product
        return product

    def overlap(self, exponent: int) -> float:
        if exponent not in self._overlaps:
            self._overlaps[exponent] = min(1.0, _overlap(self[exponent]))
        return self._overlaps[exponent]


def _overlap(rows: FloatArray) -> float:
    """1 − μ, or for many states a little less, which errs on the safe side."""
    if len(rows) <= _FEW_STATES:
        return float(least_overlap(rows))
    # Once every row is close to the mean row, no scan of the pairs is needed to say so.
    spread = float(np.abs(rows - rows.mean(axis=0)).sum(axis=1).max())
    if spread <= _LAST_MU:
        return 1 - spread
    return int(least_overlap((rows * SMALL_SCALE).astype(np.uint32))) / SMALL_SCALE


def power_schedule(model: Model, search: Search) -> Schedule:
    """For an aperiodic chain with one closed class. Raises `TooMuchWork` if it is too large."""
    states = model.states
    # Half of the budget is left for the other bounds.
    allowance = Budget(search.budget.left // 2)
    allowance.require(4 * power_step(states, SMALL_SCALE), PURPOSE)
    search.budget.announce(PURPOSE)
    powers = _FloatPowers(model)
    horizon, least_sum = 1, 1.0
    while 1 - powers.overlap(horizon) > _LAST_MU:
        least_sum += (horizon - horizon // 2) * (1 - powers.overlap(horizon))
        horizon *= 2
        if horizon > MAX_LENGTH >> 8:
            raise TooMuchWork("the chain mixes too slowly for the limit on lengths")
        allowance.require(2 * horizon.bit_length() * power_step(states, SMALL_SCALE), PURPOSE)

    stationary = _stationary(model, powers, horizon)
    scale = _scale(model, horizon, stationary)
    work = power_step(states, scale)
    # The checker's squarings and its two bisections for the mixing time.
    overhead = 3 * horizon.bit_length() + 2
    steps = allowance.left // work - overhead
    allowance.require((overhead + 4) * work, PURPOSE)
    loss = _SKIPPING_LOSS
    if steps < min(horizon, 4 / loss):
        loss = 4 / steps
        search.notices.append(f"The work limit allows few powers: Σμ may be {loss:.0%} too high.")

    last_mu = _LAST_MU_OF_FEW_STATES if states <= _FEW_STATES else _LAST_MU
    overlaps = [(1, powers.overlap(1))]
    while (mu := 1 - overlaps[-1][1]) > last_mu and len(overlaps) < steps:
        # Strides that grow as μ falls lose the least for their number.
        stride = least_sum * min(loss / math.sqrt(mu), max(loss, 0.125))
        exponent = overlaps[-1][0] + 2 ** max(0, int(math.log2(stride)))
        overlaps.append((exponent, powers.overlap(exponent)))
    if overlaps[-1][1] < 1 - _LAST_MU and overlaps[-1][0] < horizon:
        overlaps[-1] = (horizon, powers.overlap(horizon))
    search.budget.left -= (len(overlaps) + overhead) * work
    search.need_extra_bits(2 * horizon.bit_length())
    witness: Witness = {
        "scale": str(scale),
        "exponents": [exponent for exponent, _ in overlaps[1:]],
        "stationary": [str(weight) for weight in stationary],
    }
    return Schedule(witness, overlaps)


def _scale(model: Model, horizon: int, stationary: list[fmpq]) -> int:
    """Fine enough that rounding costs little, and a multiple of what makes early powers exact."""
    needed = 2**14 * horizon * model.states
    if model.states <= _FEW_STATES:
        ceiling = needed << 200
    elif needed <= MEDIUM_SCALE:
        ceiling = SMALL_SCALE if needed <= SMALL_SCALE else MEDIUM_SCALE
    else:
        ceiling = needed
    denominator = 1
    # A large model's first weights almost always show its denominator, and exactness is a bonus.
    for each in {int(weight.q) for weight in islice(model.kernel.values(), 2_000)}:
        if (denominator := math.lcm(denominator, each)) > ceiling:
            break
    scale = 1
    for factor in (denominator, math.lcm(*(int(p.q) for p in stationary)), *[denominator] * 32):
        if scale * factor <= ceiling:
            scale *= factor
    return scale * (ceiling // scale)


def _stationary(model: Model, powers: _FloatPowers, horizon: int) -> list[fmpq]:
    """π exactly where that is short, so that a distance of exactly ¼ is decided; else rounded."""
    if model.states <= _FEW_STATES:
        size = model.states
        system = fmpq_mat(size, size, [1] * size**2) - model.dense(model.kernel).transpose()
        for state in range(size):
            system[state, state] += 1
        exact = system.solve(fmpq_mat(size, 1, [1] * size))
        if exact.numer_denom()[1].bit_length() < 1_000:
            return list(exact.entries())
    solution = fundamental(model) if horizon > _QUICK_HORIZON else None
    if solution is None:
        estimate = powers[horizon][0]
        for _ in range(8):
            estimate = estimate @ powers[horizon]
        weights = [int(weight * 2**60) for weight in estimate]
    else:
        unit = horizon << 60
        weights = [max(0, int((midpoint(p) * unit).floor())) for p in solution.stationary.entries()]
    total = sum(weights)
    return [fmpq(weight, total) for weight in weights]

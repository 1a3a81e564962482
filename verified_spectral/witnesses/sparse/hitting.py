"""Bounds on μ_k from the wait for one state, and from that state's row."""

import math
from dataclasses import dataclass

import numpy as np

from verified_spectral.checker.arithmetic import costs
from verified_spectral.checker.sparse.fixed_point import ONE, Steps, Values
from verified_spectral.checker.sparse.rows import CHANCE_BITS, ROW_BITS, Rows
from verified_spectral.checker.sparse.walks import descent, law_drift, likely_rows, still_waiting
from verified_spectral.core.matrices import FloatArray, to_float
from verified_spectral.core.packing import packed
from verified_spectral.witnesses.sparse.solver import Solver

_NOISE_COLUMNS = 6
_MOMENTS = 14
# The work allowed for the first steps of the wait, which are taken one by one.
_START_WORK, _FEWEST_START_STEPS = 5 * 10**8, 100
# The waits listed, past the first that shows anything, as multiples of 1/fall.
_WAITS = np.arange(0, 6, 0.05)


@dataclass(frozen=True)
class Found:
    """One method's upper bounds."""

    witness: object
    # (k, a lower bound on 1 − μ_k), an estimate of the bound on Σμ, and the checker's work.
    overlaps: list[tuple[int, float]]
    sum_mu: float
    work: int


def rounding_loss(steps: Steps, rows: Rows) -> float:
    """The most mass that rounding takes from a row in one step."""
    return float(len(rows.kept) / 2**ROW_BITS + np.bincount(steps.sources).max() / 2**CHANCE_BITS)


def waiting_state(solver: Solver) -> tuple[int, FloatArray]:
    """A likely state that is soon reached from everywhere, and the mean waits for it."""
    law = solver.stationary
    likeliest = np.flatnonzero(law >= 0.9 * law.max())
    state = int(likeliest[0])
    if len(likeliest) > 1:
        # The potentials of noise are made of the slow modes, which vanish at a central state.
        noise = np.random.default_rng(0).standard_normal((len(law), _NOISE_COLUMNS))
        state = int(likeliest[np.square(solver.potentials(noise)[likeliest]).sum(axis=1).argmin()])
    return state, _until_hit(solver, np.ones(len(law)), state)


def _until_hit(solver: Solver, values: FloatArray, state: int) -> FloatArray:
    """From each start, the mean sum of the `values` along the walk until it reaches `state`."""
    values = values.copy()
    values[state] -= solver.stationary @ values / solver.stationary[state]
    sums = solver.potentials(values[:, None])[:, 0]
    after: FloatArray = np.maximum(sums - sums[state], 0)
    return after


def hitting_bound(
    solver: Solver, steps: Steps, law: Values, state: int, waits: FloatArray, allowance: int
) -> Found | None:
    """`waits` are the mean waits for `state`. None if its row needs more than the `allowance`."""
    rows = likely_rows(steps, law, state)
    most_steps = allowance // rows.work(1)
    start = -solver.stationary
    start[state] += 1
    # This is at most the sum of the row's distances from π. Settling takes a few times as long.
    if 3 * np.abs(solver.row_potential(start)).sum() / 2 > most_steps:
        return None
    step_work = costs.sparse_mean(len(steps.sources))
    first = min(int(waits.max()) // 8, _START_WORK // step_work)
    first *= first >= _FEWEST_START_STEPS
    tail = _tail(solver, steps, state, waits, still_waiting(steps, state, first))
    if tail.merit <= 0:
        return None
    fall, log_spread, drift = tail.fall, tail.log_spread, to_float(law_drift(steps, law))
    mean_wait = first + 1 / tail.merit
    count, distance = _settled_row(solver, steps, rows, state, mean_wait, most_steps)
    listed = sorted({math.ceil((log_spread + wait) / fall) for wait in _WAITS})
    overlaps = [
        (count + first + wait, -math.expm1(log_spread - fall * wait) * shared - 1e-9)
        for wait in listed
        if (shared := 1 - 2 * (distance + (first + wait) * drift)) > 0
    ]
    if max((overlap for _, overlap in overlaps), default=0) < 0.01:
        return None
    witness = {
        "state": state,
        "heights": packed(tail.heights),
        "fall": str(int(fall * ONE)),
        "start": first,
        "floor": str(tail.floor),
        "steps": count,
        "waits": [first + wait for wait in listed],
    }
    work = count * rows.work(1) + first * step_work
    return Found(witness, overlaps, (count + mean_wait) / (1 - 2 * distance), work)


@dataclass(frozen=True)
class _Tail:
    """V falls by the share `fall` at each step, and is at least `floor` times a chance to wait."""

    heights: Values
    fall: float
    floor: int

    @property
    def log_spread(self) -> float:
        return max(0.0, math.log(max(int(self.heights.max()), 1) / self.floor))

    @property
    def merit(self) -> float:
        """One over the sum of the bounds on the wait's tail."""
        return self.fall / (1 + self.log_spread) if self.floor > 0 else 0.0


def _tail(solver: Solver, steps: Steps, state: int, waits: FloatArray, waiting: Values) -> _Tail:
    """V is about E exp(λτ), as a series in the moments of the wait τ, at the λ that serves best."""
    others = np.arange(steps.size) != state
    if not others.any():
        return _Tail(np.zeros(1, dtype=np.int64), 0.5, ONE)
    longest = max(float(waits.max()), 1.0)
    moments = [waits / longest]
    while len(moments) < _MOMENTS:
        moments.append(_until_hit(solver, moments[-1] / longest, state))
        # Once the moments have one shape, the wait is exponential and more of them add nothing.
        if np.ptp(moments[-1][others] / np.maximum(moments[-2][others], 1e-300)) < 0.01:
            break

    def candidate(rate: float) -> _Tail:
        series = sum(rate**power * moment for power, moment in enumerate(moments))
        heights = np.maximum(series / max(np.max(series), 1e-300) * ONE, 1).astype(np.int64)
        heights[state] = 0
        # The checker's products are off by up to 2, and these quotients by their last digits.
        fall = ((descent(steps, heights) - 3)[others] / heights[others]).min() * (1 - 1e-9)
        floor = ((heights - 3)[others] / waiting[others]).min() * (1 - 1e-9)
        return _Tail(heights, float(fall), int(min(floor, 1) * ONE))

    return max(map(candidate, (0, 0.8, 1.2, 1.8, 2.7, 4, 6, 9, 50)), key=lambda tail: tail.merit)


def _settled_row(
    solver: Solver, steps: Steps, rows: Rows, state: int, mean_wait: float, most_steps: int
) -> tuple[int, float]:
    """The steps from `state` that make Σμ's bound least, and the distance from π after them."""
    matrix, law = solver.transposed[rows.kept][:, rows.kept], solver.stationary[rows.kept]
    row, loss = (rows.kept == state).astype(np.float64), rounding_loss(steps, rows)
    best, least_sum, count = (1, 1.0), math.inf, 0
    # Steps cost the checker time, so they stop once they can gain no more than a few percent.
    while count < most_steps and 1.02 * (count + mean_wait) < least_sum:
        for _ in range(stride := min(1 + count // 32, most_steps - count)):
            row = matrix @ row
        count += stride
        distance = 1 - float(np.minimum(row, law).sum()) + (count + 1) * loss
        # The distance stays in μ_k for about twice the mean wait, and in what repeats after that.
        total = (count + mean_wait * (1 + 4 * distance)) / max(1 - 2 * distance, 1e-9)
        if distance < 0.5 and total < least_sum:
            best, least_sum = (count, distance), total
    return best

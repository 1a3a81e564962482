"""Witnesses of mixing that need no dense power."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from verified_spectral.checker import Model, TooMuchWork
from verified_spectral.checker.arithmetic import costs
from verified_spectral.checker.inputs.limits import MAX_STEP_WORK
from verified_spectral.checker.sparse.fixed_point import ONE, Steps, Values
from verified_spectral.checker.sparse.rows import Rows
from verified_spectral.checker.sparse.walks import PURPOSE
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.packing import as_fractions, packed
from verified_spectral.witnesses.mixing.powers import Schedule
from verified_spectral.witnesses.search import Search, Witness
from verified_spectral.witnesses.sparse.hitting import (
    Found,
    hitting_bound,
    rounding_loss,
    waiting_state,
)
from verified_spectral.witnesses.sparse.solver import Solver

# All rows cost much, which is spent only if the cheaper ends differ by more than this factor.
_CLOSE_ENOUGH = 20
# Work of about a second, which is spent freely to narrow the interval.
_LITTLE_WORK = 10**9
_SAMPLED_ROWS = 14
_LISTED_POWERS = 40
# A model small enough to afford more steps of all its rows is better served by dense powers.
_MOST_ROW_STEPS = 20_000


@dataclass(frozen=True)
class _Test:
    function: FloatArray
    least_sum: float
    # The states at which the function is greatest and least, whose rows differ for long.
    states: list[int]


def walk_schedule(model: Model, solver: Solver, search: Search) -> Schedule:
    """For an aperiodic chain with one closed class. Raises `TooMuchWork` if it is too large."""
    budget = replace(search.budget)
    budget.spend(costs.walks(len(model.edges.codes)), PURPOSE)
    # Half of the budget is left for the other bounds.
    allowance = min(MAX_STEP_WORK, budget.left // 4)
    steps, law = Steps.of(model), _law(solver.stationary)
    state, waits = waiting_state(solver)
    found = {"hitting": hitting_bound(solver, steps, law, state, waits, allowance)}
    rows = Rows(steps, np.arange(model.states))
    most_steps = min(allowance // rows.work(model.states), _MOST_ROW_STEPS)
    if not (found["hitting"] or most_steps):
        raise TooMuchWork(f"{PURPOSE} would pass the work limit")
    test = _test_function(solver, [int(waits.argmax()), state])
    if found["hitting"] and found["hitting"].sum_mu < _CLOSE_ENOUGH * test.least_sum:
        most_steps = min(most_steps, _LITTLE_WORK // rows.work(model.states))
    if most_steps >= test.least_sum:
        found["all_rows"] = _all_rows(solver, steps, rows, test.states, most_steps)
    bounds = {name: bound for name, bound in found.items() if bound}
    if not bounds:
        raise TooMuchWork(f"{PURPOSE} would pass the work limit")

    horizon = math.ceil(3 * min(bound.sum_mu for bound in bounds.values()))
    affordable = _LITTLE_WORK // (2 * rows.work(2))
    # A few steps bound γ from below; many would add nothing to the test function's bound.
    count = horizon if horizon <= affordable else min(64, max(1, affordable))
    work = 2 * count * rows.work(2) + sum(bound.work for bound in bounds.values())
    search.budget.left = budget.left - work
    witness: Witness = {
        "law": packed(law),
        "test": packed(as_fractions(test.function, 8)[0], 8),
        "two_rows": {"states": test.states, "steps": count},
        **{name: bound.witness for name, bound in bounds.items()},
    }
    overlaps = dict(sorted(pair for bound in bounds.values() for pair in bound.overlaps))
    return Schedule(witness, list(overlaps.items()))


def _law(stationary: FloatArray) -> Values:
    """Shares that add up to exactly 1."""
    law: Values = (stationary * ONE).astype(np.int64)
    law[law.argmax()] += ONE - int(law.sum())
    return law


def _test_function(solver: Solver, states: list[int]) -> _Test:
    """Two rounds of Hager's estimate of a norm, from two `states` whose rows may differ."""
    for _ in range(2):
        row = np.zeros(len(solver.stationary))
        np.add.at(row, states, [1, -1])
        signs = (solver.row_potential(row) > 0).astype(np.float64)
        function = solver.potentials(signs[:, None])[:, 0]
        before, states = states, [int(function.argmax()), int(function.argmin())]
        if states == before:
            break
    return _Test(function, max(1.0, float(np.ptp(function))), states)


def _all_rows(
    solver: Solver, steps: Steps, rows: Rows, extremes: list[int], most_steps: int
) -> Found | None:
    """A sample of the rows chooses the powers, and all rows confirm the last."""
    law = solver.stationary[:, None].astype(np.float32)
    matrix, work = solver.transposed.astype(np.float32), rows.work(steps.size)
    loss = rounding_loss(steps, rows) + 1e-7

    def units(starts: list[int] | range) -> NDArray[np.float32]:
        # Starting above zero avoids subnormal floats, which are very slow.
        batch = np.full((steps.size, len(starts)), 1e-20, dtype=np.float32)
        batch[starts, np.arange(len(starts))] = 1
        return batch

    def bound(batch: NDArray[np.float32], count: int) -> float:
        overlap = float(np.minimum(batch, law).sum(axis=0, dtype=np.float64).min())
        return min(1.0, 2 * (1 - overlap + (count + 1) * loss))

    batch = units([*extremes, *np.random.default_rng(0).integers(steps.size, size=_SAMPLED_ROWS)])
    sampled = [1.0]
    for count in range(1, most_steps + 1):
        batch = matrix @ batch
        sampled.append(bound(batch, count))
        if sampled[-1] < (0.01 if count * work < _LITTLE_WORK else 0.25):
            break
    if min(sampled) > 0.75:
        return None
    last, mu = int(np.argmin(sampled)), 0.0
    for first in range(0, steps.size, 32):
        batch = units(range(first, min(first + 32, steps.size)))
        for _ in range(last):
            batch = matrix @ batch
        if (mu := max(mu, bound(batch, last))) > 0.99:
            return None
    earliest = next(count for count, value in enumerate(sampled) if value < 1)
    powers = np.unique(np.linspace(earliest, last, _LISTED_POWERS).round().astype(int)).tolist()
    return Found(powers, [(last, 1 - mu)], sum(sampled[:last]) / (1 - mu), last * work)

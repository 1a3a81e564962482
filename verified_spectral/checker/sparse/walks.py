"""Σμ and the mixing time as intervals, with no dense power.

Inputs: a probabilistic automaton, and the witness `walks`.
Shows: μ_k from below by two rows, and Σμ by a test function; μ_k from above by the wait for one
state and that state's row, or by all rows. Proof: "Mixing without dense powers".
"""

from dataclasses import replace
from itertools import accumulate

import numpy as np
from flint import arb, fmpq

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import least, round_up, upper
from ..inputs.limits import MAX_LENGTH
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected
from ..mixing.geometry import Decay
from ..mixing.rates import Mixing, mixing_of
from .fixed_point import BITS, ONE, Steps, Values, fractions, times
from .rows import ROW_BITS, Rows

PURPOSE = "the rows of the transition matrix's powers"
MOST_CHECKPOINTS = 1_000

Checkpoints = list[tuple[int, fmpq]]


def walk_mixing(model: Model, witness: Node, rate: Node, budget: Budget) -> Mixing:
    """The mixing of a normalised automaton of probabilistic form."""
    fields = witness.fields("law", optional=("test", "two_rows", "hitting", "all_rows"))
    budget.spend(costs.walks(len(model.edges.codes)), PURPOSE)
    steps = Steps.of(model)
    law = fields["law"].indices(model.states, ONE + 1)
    if sum(law.tolist()) != ONE:
        raise Rejected(f"{fields['law'].place}: it is not a probability vector")

    found = [(1, fmpq(1))]
    if not fields["hitting"].is_null:
        found += _hitting(steps, law, fields["hitting"], budget)
    if not fields["all_rows"].is_null:
        found += _all_rows(steps, law, fields["all_rows"], budget)
    found.sort()
    # μ never grows, and at an equal power the dictionary keeps the last bound, which is the least.
    falling = accumulate((round_up(mu) for _, mu in found), min)
    checkpoints = list(dict(zip((power for power, _ in found), falling, strict=True)).items())

    two_rows, test = fields["two_rows"], fields["test"]
    floors = [] if two_rows.is_null else _two_rows(steps, two_rows, budget)
    least_sum = max(sum(floors, fmpq(0)), fmpq(0) if test.is_null else _tested(steps, test))
    gamma = floors[1] if floors else fmpq(0), checkpoints[0][1]
    mixing = mixing_of(Decay("orthant", gamma, checkpoints, max(least_sum, fmpq(1))), rate)
    # At the mixing time μ is at most ½. With one state both terms here are 0, as that time is.
    unmixed = [k + 1 for k, floor in enumerate(floors) if 2 * floor > 1]
    earliest = max([int((least_sum / 2).ceil()), *unmixed])
    times_mixed = (_mixed_by(power, mu) for power, mu in checkpoints if mu < 1)
    latest = min(filter(None, times_mixed), default=None)
    return replace(mixing, time=None if latest is None else (earliest, latest))


def _mixed_by(power: int, mu: fmpq) -> int | None:
    """A multiple of `power` at which μ is at most ¼, if μ at `power` is at most `mu`."""
    repeats = least(lambda count: bool(4 * upper(arb(mu) ** count) <= 1))
    return repeats and repeats * power


def _increasing(node: Node, least_count: int) -> list[int]:
    items, counts = node.items(), [least_count - 1]
    if not 1 <= len(items) <= MOST_CHECKPOINTS:
        node.fail(f"expected 1 to {MOST_CHECKPOINTS:,} increasing whole numbers")
    for item in items:
        counts.append(item.integer(counts[-1] + 1, MAX_LENGTH // 2))
    return counts[1:]


def _tested(steps: Steps, witness: Node) -> fmpq:
    """Σμ ≥ osc g / osc (A − I)g."""
    function = fractions(witness.packed(steps.size)) >> 1
    drifts = steps.mean(steps.jumps(function))
    return fmpq(int(np.ptp(function)), int(np.ptp(drifts)) + 2 * steps.error)


def _two_rows(steps: Steps, witness: Node, budget: Budget) -> list[fmpq]:
    """Lower bounds on μ_0, μ_1, …: the total variation of two rows."""
    fields = witness.fields("states", "steps")
    starts = [item.integer(0, steps.size - 1) for item in fields["states"].items(2)]
    count, rows = fields["steps"].integer(1, MAX_LENGTH), Rows(steps, np.arange(steps.size))
    budget.spend(2 * count * rows.work(2), PURPOSE)
    floors = []
    for pair in rows.after(starts, range(count + 1)):
        # The second row may have lost mass just where the first exceeds it.
        excess = int(pair.max(axis=1).sum()) - 2**ROW_BITS
        floors.append(fmpq(max(0, excess), 2**ROW_BITS))
    return floors


def _distance(rows: Values, law: Values) -> fmpq:
    """An upper bound on the total variation between any of the `rows` and the `law`."""
    overlaps = np.minimum(rows, law[:, None] >> BITS - ROW_BITS).sum(axis=0)
    return 1 - fmpq(int(overlaps.min()), 2**ROW_BITS)


def _all_rows(steps: Steps, law: Values, witness: Node, budget: Budget) -> Checkpoints:
    """μ_k ≤ 2·max_x TV(δ_x A^k, p)."""
    powers, rows = _increasing(witness, 1), Rows(steps, np.arange(steps.size))
    budget.spend(powers[-1] * rows.work(steps.size), PURPOSE)
    farthest = [fmpq(0)] * len(powers)
    for first in range(0, steps.size, rows.batch):
        batches = rows.after(rows.kept[first : first + rows.batch], powers)
        farthest = list(map(max, farthest, (_distance(batch, law) for batch in batches)))
    return [(power, 2 * distance) for power, distance in zip(powers, farthest, strict=True)]


def likely_rows(steps: Steps, law: Values, state: int) -> Rows:
    """Rows on `state` and on the states where the `law` is large enough for a row to show it."""
    likely = law >> BITS - ROW_BITS > 0
    likely[state] = True
    return Rows(steps, np.flatnonzero(likely))


def law_drift(steps: Steps, law: Values) -> fmpq:
    """An upper bound on TV(p, pA)."""
    following = np.zeros_like(law)
    np.add.at(following, steps.targets, times(steps.shares, law.take(steps.sources)))
    return 1 - fmpq(int(np.minimum(law, following).sum()), ONE)


def descent(steps: Steps, heights: Values) -> Values:
    """A lower bound on V − AV, for non-negative `heights` V."""
    return heights - steps.mean(heights.take(steps.targets)) - steps.error


def still_waiting(steps: Steps, state: int, count: int) -> Values:
    """From each start, an upper bound on the chance that `count` steps do not reach `state`."""
    chances = np.full(steps.size, ONE)
    chances[state] = 0
    for _ in range(count):
        chances = np.minimum(steps.mean(chances.take(steps.targets)) + steps.error, ONE)
        chances[state] = 0
    return chances


def _hitting(steps: Steps, law: Values, witness: Node, budget: Budget) -> Checkpoints:
    """μ_{k+m} ≤ 1 − (1 − max_x P_x(τ > m))·(1 − 2·TV(δ_s A^k, p) − 2m·TV(p, pA))."""
    fields = witness.fields("state", "heights", "fall", "start", "floor", "steps", "waits")
    state, start = (
        fields["state"].integer(0, steps.size - 1),
        fields["start"].integer(0, MAX_LENGTH),
    )
    fall, floor = fields["fall"].integer(0, ONE), fields["floor"].integer(1, ONE)
    budget.spend(start * costs.sparse_mean(len(steps.sources)), PURPOSE)
    heights = fields["heights"].indices(steps.size, ONE + 1)
    heights[state] = 0
    falls = descent(steps, heights) >= times(fall, heights) + 2
    holds = falls & (heights >= times(floor, still_waiting(steps, state, start)) + 2)
    holds[state] = True
    if not holds.all():
        raise Rejected(f"{witness.place}: the heights fail at state {np.argmin(holds)}")
    spread = fmpq(int(heights.max()), floor)

    count, rows = fields["steps"].integer(1, MAX_LENGTH // 2), likely_rows(steps, law, state)
    budget.spend(count * rows.work(1), PURPOSE)
    [row] = rows.after([state], [count])
    distance, drift = _distance(row, law[rows.kept]), law_drift(steps, law)
    checkpoints = []
    for wait in _increasing(fields["waits"], start):
        # (1 − f)^m ≤ exp(−fm), and the cap keeps the fractions short.
        late = upper(spread * arb(-min(fmpq(fall * (wait - start), ONE), fmpq(100))).exp())
        shared = max(0, 1 - late) * max(fmpq(0), 1 - 2 * (distance + wait * drift))
        checkpoints.append((count + wait, 1 - shared))
    return checkpoints

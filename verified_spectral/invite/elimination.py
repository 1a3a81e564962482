"""The compiled loops: states are eliminated from the chain in the order of a list.

Once a₁ … a_{k−1} are eliminated, the row of a_k, scaled to sum to 1 over the unvisited states, is
the law of the next item. No probability is found as 1 minus another, so tiny exits keep their
relative accuracy, as in the Grassmann–Taksar–Heyman algorithm.
"""

import math

import numpy as np
from numpy.typing import NDArray

from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.trajectories import IndexArray

# A row's mass off the list is its total less the mass on the list, if that leaves at least this
# share, which costs three bits at most. Otherwise it is summed entry by entry.
_SAFE_SHARE = 0.125


@compiled
def first_fault(items: IndexArray, bounds: IndexArray, states: int) -> int:
    """The position of the first item that is no state or repeats one of its list; or −1."""
    last_list = np.full(states, -1)
    for index in range(len(bounds) - 1):
        for position in range(bounds[index], bounds[index + 1]):
            state = items[position]
            if not 0 <= state < states or last_list[state] == index:
                return position
            last_list[state] = index
    return -1


@compiled(reorder_sums=True)
def row_sums(weights: FloatArray) -> tuple[FloatArray, int]:
    """Each row's sum, and the number of entries that are negative or NaN."""
    totals, faults = np.empty(len(weights)), 0
    for i in range(len(weights)):
        total = 0.0
        for j in range(weights.shape[1]):
            total += weights[i, j]
            faults += not weights[i, j] >= 0.0
        totals[i] = total
    return totals, faults


@compiled
def log_likelihoods(
    weights: FloatArray,
    rows: IndexArray,
    items: IndexArray,
    bounds: IndexArray,
    slopes: FloatArray,
) -> FloatArray:
    """The prefix log-likelihood of each list `items[bounds[i]:bounds[i + 1]]`.

    `weights[rows[t]]` is the row of `items[t]`. Unless `slopes` is empty, the derivative of the
    finite log-likelihoods by each weight is added to it.
    """
    totals, _ = row_sums(weights)
    count = len(bounds) - 1
    longest = 0
    for index in range(count):
        longest = max(longest, bounds[index + 1] - bounds[index])
    work, adjoint = np.empty((longest, longest + 1)), np.empty((longest, longest + 1))
    exits = np.empty(longest)
    summed = np.zeros(longest, dtype=np.bool_)
    off_list = np.ones(weights.shape[1])
    whole_row = np.zeros(len(weights))
    values = np.zeros(count)
    for index in range(count):
        states = items[bounds[index] : bounds[index + 1]]
        sources = rows[bounds[index] : bounds[index + 1]]
        for state in states:
            off_list[state] = 0.0
        _gather(weights, totals, sources, states, off_list, work, summed)
        values[index] = _eliminate(work, exits, len(states))
        if slopes.size and values[index] > -math.inf:
            _reverse(work, exits, len(states), adjoint)
            _scatter(adjoint, sources, states, off_list, summed, slopes, whole_row)
        for state in states:
            off_list[state] = 1.0
    for row in range(len(slopes)):
        for column in range(slopes.shape[1]):
            slopes[row, column] += whole_row[row]
    return values


@compiled(reorder_sums=True)
def _gather(
    weights: FloatArray,
    totals: FloatArray,
    sources: IndexArray,
    states: IndexArray,
    off_list: FloatArray,
    work: FloatArray,
    summed: NDArray[np.bool_],
) -> None:
    """The block of the list's states, and one more column for all other states."""
    length = len(states)
    for i in range(length - 1):
        row, total = weights[sources[i]], totals[sources[i]]
        inside = 0.0
        for j in range(length):
            weight = row[np.uint64(states[j])]
            work[i, j] = weight
            inside += weight
        outside = total - inside
        summed[i] = outside < _SAFE_SHARE * total
        if summed[i]:
            outside = 0.0
            for j in range(len(row)):
                outside += row[j] * off_list[j]
        work[i, length] = outside


@compiled(reorder_sums=True)
def _eliminate(work: FloatArray, exits: FloatArray, length: int) -> float:
    """Leaves each step's law right of the diagonal, and the multipliers left of it."""
    # Unsigned indices spare numba the test for negative ones, which would stop vectorisation.
    end = np.uint64(length + 1)
    total = 0.0
    for k in range(length - 1):
        row = work[k]
        # Four earlier states at once: the loops are short, so starting them is most of the cost.
        blocked = k - k % 4
        for i in range(0, blocked, 4):
            u, v, w, x = work[i], work[i + 1], work[i + 2], work[i + 3]
            a = row[i]
            b = row[i + 1] = row[i + 1] + a * u[i + 1]
            c = row[i + 2] = row[i + 2] + a * u[i + 2] + b * v[i + 2]
            d = row[i + 3] = row[i + 3] + a * u[i + 3] + b * v[i + 3] + c * w[i + 3]
            for j in range(np.uint64(i + 4), end):
                row[j] += a * u[j] + b * v[j] + c * w[j] + d * x[j]
        for i in range(blocked, k):
            through = row[i]
            for j in range(np.uint64(i + 1), end):
                row[j] += through * work[i, j]
        elsewhere = 0.0
        for j in range(np.uint64(k + 2), end):
            elsewhere += work[k, j]
        onward = work[k, k + 1]
        if onward == 0.0:
            return -math.inf
        leaving = exits[k] = onward + elsewhere
        total += (
            math.log(onward / leaving) if onward < elsewhere else -math.log1p(elsewhere / onward)
        )
        for j in range(np.uint64(k + 1), end):
            work[k, j] /= leaving
    return total


@compiled(reorder_sums=True)
def _reverse(work: FloatArray, exits: FloatArray, length: int, adjoint: FloatArray) -> None:
    """The derivative by each gathered entry: `_eliminate` differentiated in reverse."""
    end = np.uint64(length + 1)
    for k in range(length - 2, -1, -1):
        start = np.uint64(k + 1)
        for j in range(np.uint64(k), end):
            adjoint[k, j] = 0.0
        adjoint[k, k + 1] = 1.0 / work[k, k + 1]
        for i in range(k + 1, length - 1):
            through, back = work[i, k], 0.0
            for j in range(start, end):
                adjoint[k, j] += through * adjoint[i, j]
                back += adjoint[i, j] * work[k, j]
            adjoint[i, k] = back
        mean = 0.0
        for j in range(start, end):
            mean += adjoint[k, j] * work[k, j]
        for j in range(start, end):
            adjoint[k, j] = (adjoint[k, j] - mean) / exits[k]


@compiled
def _scatter(
    adjoint: FloatArray,
    sources: IndexArray,
    states: IndexArray,
    off_list: FloatArray,
    summed: NDArray[np.bool_],
    slopes: FloatArray,
    whole_row: FloatArray,
) -> None:
    """`_gather` differentiated in reverse, branch for branch."""
    length = len(states)
    for i in range(length - 1):
        row, outside = slopes[sources[i]], adjoint[i, length]
        if summed[i]:
            for j in range(len(row)):
                row[j] += outside * off_list[j]
            outside = 0.0
        whole_row[sources[i]] += outside
        for j in range(length):
            row[np.uint64(states[j])] += adjoint[i, j] - outside


@compiled
def draw(initial: FloatArray, matrix: FloatArray, uniforms: FloatArray) -> IndexArray:
    """One list, of at most one item for each uniform number.

    Each item comes straight from its law, so the time does not depend on how long the hidden walk
    would linger among visited states.
    """
    laws = np.empty((len(uniforms), len(initial)))
    items = np.empty(len(uniforms), dtype=np.int64)
    law = initial
    for k in range(len(uniforms)):
        remaining = uniforms[k]
        for state in range(len(law)):
            if law[state] > 0.0:
                items[k] = state
                remaining -= law[state]
                if remaining < 0.0:
                    break
        law = laws[k]
        for state in range(len(law)):
            law[state] = matrix[items[k], state]
        for earlier in range(k):
            through = law[items[earlier]]
            if through > 0.0:
                law[items[earlier]] = 0.0
                for state in range(len(law)):
                    law[state] += through * laws[earlier, state]
        law[items[k]] = 0.0
        leaving = law.sum()
        if leaving == 0.0:
            return items[: k + 1]
        for state in range(len(law)):
            law[state] /= leaving
    return items

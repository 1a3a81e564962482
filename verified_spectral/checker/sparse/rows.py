"""Rows of the powers of A, rounded down, one step at a time.

A row is in units of 2⁻³⁴ and a probability in units of 2⁻²⁸. Both are non-negative and add up to
at most 1, so every sum of their products is at most 2⁶².
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arithmetic import costs
from ..inputs.edges import Indices
from .fixed_point import BITS, Steps, Values

ROW_BITS = 34
CHANCE_BITS = 28
# Up to this many states have edges beyond the slices, which are summed state by state.
_MOST_HEAVY = 64


class Rows:
    """Rows on the sorted states `kept`. The mass that leaves those states is dropped."""

    def __init__(self, steps: Steps, kept: Indices) -> None:
        self.kept = kept
        number = np.full(steps.size, -1)
        number[kept] = np.arange(len(kept))
        sources, targets = number[steps.sources], number[steps.targets]
        edges = np.flatnonzero((sources >= 0) & (targets >= 0))
        edges = edges[np.argsort(targets[edges], kind="stable")]
        degrees = np.bincount(targets[edges], minlength=len(kept))
        # States are held in order of falling degree. Then the j-th edges into all states that
        # have so many make one slice, which numpy adds several times faster than a scatter.
        order = np.argsort(-degrees, kind="stable")
        self._place = np.argsort(order)
        firsts, degrees = (np.cumsum(degrees) - degrees)[order], degrees[order]
        origins = self._place[sources[edges]]
        chances = steps.shares[edges, None] >> BITS - CHANCE_BITS
        slices = int(degrees[_MOST_HEAVY:].max(initial=0))
        ends = np.searchsorted(-degrees, -np.arange(slices))
        taken = (firsts[:end] + j for j, end in enumerate(ends.tolist()))
        self._slices = [(origins[places], chances[places]) for places in taken]
        heavy = np.flatnonzero(degrees > slices)
        rests = map(slice, firsts[heavy] + slices, firsts[heavy] + degrees[heavy])
        self._heavy = [(origins[rest], chances[rest, 0]) for rest in rests]
        self._sizes = len(kept), len(edges), slices + len(self._heavy)
        # So many rows at a time stay in the processor's cache.
        self.batch = max(1, min(2**17 // len(kept), 2**22 // (len(edges) + 1)))

    def work(self, rows: int) -> int:
        """The work of one step of so many `rows`."""
        return costs.row_step(*self._sizes, rows, -(-rows // self.batch))

    def after(self, starts: Sequence[int] | Indices, counts: Sequence[int]) -> Iterator[Values]:
        """For each of the increasing `counts` k, the rows `starts` of A^k, as columns."""
        rows = np.zeros((len(self.kept), len(starts)), dtype=np.int64)
        rows[self._place[np.searchsorted(self.kept, starts)], np.arange(len(starts))] = 2**ROW_BITS
        done = 0
        for count in counts:
            for _ in range(count - done):
                rows = self._step(rows)
            done = count
            yield rows.take(self._place, axis=0)

    def _step(self, rows: Values) -> Values:
        totals = np.zeros_like(rows)
        for origins, chances in self._slices:
            terms = rows.take(origins, axis=0)
            terms *= chances
            totals[: len(terms)] += terms
        for state, (origins, chances) in enumerate(self._heavy):
            totals[state] += chances @ rows.take(origins, axis=0)
        totals >>= CHANCE_BITS
        return totals

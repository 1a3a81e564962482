"""Counts of integer codes: a plain table if it is small, or else only the codes that occur."""

import numpy as np

from verified_spectral.common.compiled import compiled
from verified_spectral.numerics.trajectories import IndexArray

# No tally grows past about this many counters: its owner makes the codes coarser instead.
MOST_COUNTERS = 1 << 21


class Tally:
    def __init__(self, possible: int) -> None:
        self._dense = possible <= MOST_COUNTERS
        self._codes = np.empty(0, dtype=np.int64)
        self._counts = np.zeros(possible if self._dense else 0, dtype=np.int64)

    @property
    def is_full(self) -> bool:
        return len(self._codes) > MOST_COUNTERS

    def add(self, codes: IndexArray) -> None:
        if self._dense:
            _increment(self._counts, codes)
        else:
            self._codes, self._counts = _merged(
                self._codes, self._counts, *np.unique(codes, return_counts=True)
            )

    def items(self) -> tuple[IndexArray, IndexArray]:
        """The codes that occurred, in order, and their counts."""
        if not self._dense:
            return self._codes, self._counts
        codes = np.flatnonzero(self._counts)
        return codes, self._counts[codes]

    @classmethod
    def of(cls, possible: int, codes: IndexArray, counts: IndexArray) -> "Tally":
        """A tally that starts from these counts. A code may be listed more than once."""
        tally = cls(possible)
        if tally._dense:
            np.add.at(tally._counts, codes, counts)
        else:
            tally._codes, tally._counts = totals(codes, counts)
        return tally


def totals(codes: IndexArray, counts: IndexArray) -> tuple[IndexArray, IndexArray]:
    """The distinct codes, in order, and the sum of the counts of each."""
    order = np.argsort(codes, kind="stable")
    codes = codes[order]
    firsts = np.flatnonzero(np.diff(codes, prepend=-1))
    return codes[firsts], np.add.reduceat(counts[order], firsts)


@compiled
def _increment(counts: IndexArray, codes: IndexArray) -> None:
    for code in codes:
        counts[np.uint64(code)] += 1


@compiled
def _merged(
    codes: IndexArray, counts: IndexArray, new_codes: IndexArray, new_counts: IndexArray
) -> tuple[IndexArray, IndexArray]:
    """Both lists of codes are sorted and without repeats, and so is the result."""
    all_codes = np.empty(len(codes) + len(new_codes), dtype=np.int64)
    all_counts = np.zeros(len(all_codes), dtype=np.int64)
    old = new = size = 0
    while old < len(codes) or new < len(new_codes):
        if new == len(new_codes) or (old < len(codes) and codes[old] <= new_codes[new]):
            all_codes[size], all_counts[size] = codes[old], counts[old]
            old += 1
        else:
            all_codes[size] = new_codes[new]
        if new < len(new_codes) and new_codes[new] == all_codes[size]:
            all_counts[size] += new_counts[new]
            new += 1
        size += 1
    return all_codes[:size], all_counts[:size]

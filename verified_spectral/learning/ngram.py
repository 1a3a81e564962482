"""The best n-gram model, as the baseline that a learned automaton should beat."""

from typing import NamedTuple

import numpy as np

from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray
from verified_spectral.learning.selection import WORTHWHILE
from verified_spectral.numerics.tally import MOST_COUNTERS, Tally, totals
from verified_spectral.numerics.trajectories import IndexArray

_HIGHEST_ORDER = 12
# Witten–Bell smoothing gives a shorter context the weight of the number of different symbols seen
# after the longer one. Each order takes the multiple of that which suits the held-out data best.
_STRENGTHS = tuple(4.0**power for power in range(-4, 5))


class Baseline(NamedTuple):
    """An n-gram, which predicts a symbol from the n − 1 before it."""

    loss: float
    # That of the smoothing, for each order up to n.
    strengths: tuple[float, ...]

    @property
    def order(self) -> int:
        return len(self.strengths)


class NgramCounter:
    """Counts the longest n-grams that memory allows. A context stops at the symbol `end`."""

    def __init__(self, size: int, end: int, *, prefer_speed: bool) -> None:
        self._size, self._end = size, end
        orders = range(1, _HIGHEST_ORDER + 1)
        self._order = max(order for order in orders if size**order < 2**62)
        tabled = max(order for order in orders if size**order <= MOST_COUNTERS)
        if prefer_speed and tabled >= 4:
            self._order = tabled
        self._tally = Tally(size**self._order)
        self._carried = np.empty(0, dtype=np.int64)

    def add(self, chunk: IndexArray, *, least_order: int = 1) -> None:
        self._tally.add(self._codes(chunk))
        self._carried = np.concatenate([self._carried, chunk[-self._order :]])[-self._order :]
        while self._tally.is_full and self._order > least_order:
            self.shorten(self._order - 1)

    def baselines(self, held_out: IndexArray) -> list[Baseline]:
        """Each order that beats all lower ones on what follows the counted symbols; best first."""
        wanted, repeats = np.unique(self._codes(held_out), return_counts=True)
        chances = np.full(len(wanted), 1 / self._size)
        found: list[Baseline] = []
        strengths: tuple[float, ...] = ()
        for order in range(1, self._order + 1):
            codes, counts = self.at_order(order).items()
            grams = wanted % self._size**order
            contexts, visits = totals(codes // self._size, counts)
            _, variety = totals(codes // self._size, np.ones_like(counts))
            seen = _looked_up(codes, counts, grams)
            visited = _looked_up(contexts, visits, grams // self._size)
            varied = np.maximum(_looked_up(contexts, variety, grams // self._size), 1)
            options = {
                s: (seen + s * varied * chances) / (visited + s * varied) for s in _STRENGTHS
            }
            loss, strength = min((-float(repeats @ np.log(p)), s) for s, p in options.items())
            chances, strengths = options[strength], (*strengths, strength)
            if not found or loss < found[0].loss * len(held_out) - WORTHWHILE:
                found.insert(0, Baseline(loss / len(held_out), strengths))
        return found

    def shorten(self, order: int) -> None:
        """Forgets all longer n-grams."""
        self._order, self._tally = order, self.at_order(order)

    def _codes(self, chunk: IndexArray) -> IndexArray:
        piece = np.concatenate([self._carried, chunk])
        return _gram_codes(piece, self._size, self._order, self._end)[len(self._carried) :]

    def at_order(self, order: int) -> Tally:
        codes, counts = self._tally.items()
        return Tally.of(self._size**order, codes % self._size**order, counts)


def _looked_up(keys: IndexArray, values: IndexArray, wanted: IndexArray) -> FloatArray:
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], 0.0)


@compiled
def _gram_codes(symbols: IndexArray, size: int, order: int, end: int) -> IndexArray:
    """The n-gram that ends at each position, in base `size`, padded before its string's start."""
    padding, oldest = max(end, 0), size ** (order - 1)
    blank = 0
    for _ in range(order - 1):
        blank = blank * size + padding
    codes = np.empty(len(symbols), dtype=np.int64)
    context, start = blank, 0
    for position, symbol in enumerate(symbols):
        code = codes[position] = context * size + symbol
        first = position - order + 1
        context = code - oldest * (symbols[first] if first >= start else padding)
        if symbol == end:
            context, start = blank, position + 1
    return codes

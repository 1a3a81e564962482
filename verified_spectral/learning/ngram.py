"""The best n-gram model, as the baseline that a learned automaton should beat."""

from typing import NamedTuple

import numpy as np

from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.tally import MOST_COUNTERS, Tally, totals
from verified_spectral.numerics.trajectories import IndexArray

_HIGHEST_ORDER = 12
# Witten–Bell smoothing gives a shorter context the weight of the number of different symbols seen
# after the longer one. Each order takes the multiple of that which suits the held-out data best.
_STRENGTHS = (0.25, 1, 4, 16, 64, 256)


class Baseline(NamedTuple):
    # n: a symbol is predicted from the n − 1 before it.
    order: int
    loss: float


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

    def add(self, chunk: IndexArray) -> None:
        self._tally.add(self._codes(chunk))
        self._carried = np.concatenate([self._carried, chunk[-self._order :]])[-self._order :]
        while self._tally.is_full:
            self._order -= 1
            self._tally = self._at_order(self._order)

    def baseline(self, held_out: IndexArray) -> Baseline:
        """The order with the least loss, in nats a symbol, on what follows the counted symbols."""
        wanted, repeats = np.unique(self._codes(held_out), return_counts=True)
        chances = np.full(len(wanted), 1 / self._size)
        best = Baseline(0, np.inf)
        for order in range(1, self._order + 1):
            codes, counts = self._at_order(order).items()
            grams = wanted % self._size**order
            contexts, visits = totals(codes // self._size, counts)
            _, variety = totals(codes // self._size, np.ones_like(counts))
            seen = _looked_up(codes, counts, grams)
            visited = _looked_up(contexts, visits, grams // self._size)
            varied = np.maximum(_looked_up(contexts, variety, grams // self._size), 1)
            options = ((seen + s * varied * chances) / (visited + s * varied) for s in _STRENGTHS)
            chances = max(options, key=lambda option: float(repeats @ np.log(option)))
            loss = -float(repeats @ np.log(chances)) / len(held_out)
            if loss < best.loss - 1 / len(held_out):
                best = Baseline(order, loss)
        return best

    def _codes(self, chunk: IndexArray) -> IndexArray:
        piece = np.concatenate([self._carried, chunk])
        return _gram_codes(piece, self._size, self._order, self._end)[len(self._carried) :]

    def _at_order(self, order: int) -> Tally:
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

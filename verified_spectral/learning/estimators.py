"""The two ways from counts to automata: on the user's basis, or on bases of frequent words."""

from math import isqrt
from typing import Protocol

import numpy as np

from verified_spectral.core.basis import Basis, block_of
from verified_spectral.learning.moments import MomentCounter, Moments
from verified_spectral.learning.sample import Sample
from verified_spectral.learning.spectral import Factorisation, factorise, require_learnable
from verified_spectral.learning.vocabulary import frequent_words
from verified_spectral.numerics.counting import HankelCounter
from verified_spectral.numerics.tally import MOST_COUNTERS
from verified_spectral.numerics.trajectories import IndexArray
from verified_spectral.numerics.weights import Weights

# The numbers of prefixes, and of suffixes, that are tried.
_BASIS_SIZES = (4, 12, 32, 96, 256, 512, 1000, 2000)
# A long trajectory is counted in a plain table, if that leaves it this many words.
_ENOUGH_WORDS = 256


class Estimator(Protocol):
    """Counts a trajectory, and then offers one or more bases, each named by a number."""

    def add(self, chunk: IndexArray) -> None: ...

    def choices(self) -> list[int]: ...

    def basis(self, choice: int) -> Basis: ...

    def factorise(self, choice: int, most_rank: int) -> Factorisation: ...


class GivenBasis:
    """Algorithms 1 and 2 as they stand."""

    def __init__(self, sample: Sample, basis: Basis) -> None:
        require_learnable(basis)
        self._end = sample.end
        self._basis = basis if sample.end < 0 else _with_end_symbol(basis, sample.alphabet)
        self._counter = HankelCounter(self._basis)

    def add(self, chunk: IndexArray) -> None:
        self._counter.add(chunk)

    def choices(self) -> list[int]:
        return [0]

    def basis(self, choice: int) -> Basis:
        return self._basis

    def factorise(self, choice: int, most_rank: int) -> Factorisation:
        start = (self._end,) if self._end >= 0 else ()
        return factorise(self._counter.block(), self._basis, most_rank, start)


class FrequentWords:
    """A choice is the number of prefixes, and of suffixes, to take from the most frequent."""

    def __init__(self, sample: Sample, head: IndexArray, *, prefer_speed: bool) -> None:
        size, most = len(sample.alphabet), _BASIS_SIZES[-1]
        tabled = isqrt(MOST_COUNTERS // size)
        if prefer_speed and tabled >= _ENOUGH_WORDS:
            most = min(most, tabled)
        self._sample = sample
        self._counter = MomentCounter(*frequent_words(head, size, sample.end, most), size)
        self._moments: Moments | None = None

    def add(self, chunk: IndexArray) -> None:
        self._moments = None
        self._counter.add(chunk)

    def choices(self) -> list[int]:
        words = max(len(self._counter.prefixes), len(self._counter.suffixes))
        return sorted({min(size, words) for size in _BASIS_SIZES})

    def basis(self, choice: int) -> Basis:
        prefixes, suffixes = self._counter.prefixes[:choice], self._counter.suffixes[:choice]
        return Basis(self._sample.alphabet, prefixes=prefixes, suffixes=suffixes)

    def factorise(self, choice: int, most_rank: int) -> Factorisation:
        self._moments = self._moments or Moments(self._counter)
        # The end symbol, if there is one, is the first prefix after ε.
        return self._moments.factorise(choice, most_rank, start=int(self._sample.end >= 0))


def restarting(weights: Weights, end: int) -> Weights:
    """The same weights, but the symbol `end`, if there is one, leads exactly to the start."""
    if end < 0:
        return weights
    transitions = weights.transitions.copy()
    transitions[end] = np.outer(transitions[end] @ weights.final, weights.initial)
    return Weights(weights.initial, transitions, weights.final)


def _with_end_symbol(basis: Basis, alphabet: tuple[str, ...]) -> Basis:
    """A basis for strings: a prefix may also begin a string, and a suffix may also end one."""
    end = len(alphabet) - 1
    inner = block_of(basis).inner_prefixes
    longest_inner, longest_suffix = max(1, len(inner[-1])), max(1, len(basis.suffixes[-1]))
    rows = [*inner, *((end, *prefix) for prefix in inner if len(prefix) < longest_inner)]
    endings = [(*suffix, end) for suffix in basis.suffixes if len(suffix) < longest_suffix]
    extended = [(*prefix, symbol) for prefix in rows for symbol in range(len(alphabet))]
    return Basis(alphabet, prefixes=rows + extended, suffixes=[*basis.suffixes, *endings])

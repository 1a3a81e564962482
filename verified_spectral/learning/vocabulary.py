"""The frequent words of a sample, as a basis, and automata that find them in a trajectory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from verified_spectral.checker.inputs.model import Word
from verified_spectral.numerics.trajectories import IndexArray

LONGEST_WORD = 12


def frequent_words(
    sample: IndexArray, size: int, end: int, most: int
) -> tuple[list[Word], list[Word]]:
    """At most `most` prefixes and as many suffixes, the most frequent first.

    A word comes after all its factors, so the first m words of either list form a basis too. What
    lies across the symbol `end` is independent, so it may only begin a prefix or end a suffix.
    """
    fixed: list[Word] = [(), (end,)] if end >= 0 else [()]
    found: dict[Word, int] = {}
    level: list[Word] = [()]
    starts, parents = np.arange(len(sample)), np.zeros(len(sample), dtype=np.int64)
    for length in range(1, LONGEST_WORD + 1):
        inside = starts + length <= len(sample)
        starts = starts[inside]
        codes = parents[inside] * size + sample[starts + length - 1]
        distinct, counts = np.unique(codes, return_counts=True)
        best = np.argsort(-counts, kind="stable")[: 2 * most]
        best = np.sort(best[counts[best] >= min(length, 2)])
        words = [(*level[code // size], code % size) for code in distinct[best].tolist()]
        found.update(zip(words, counts[best].tolist(), strict=True))
        # Sorting is stable, so among equally frequent words the shorter stay ahead.
        found = dict(sorted(found.items(), key=lambda item: -item[1])[: 2 * most])
        growing = [i for i, w in enumerate(words) if w in found and (length == 1 or w[-1] != end)]
        if not growing:
            break
        level, kept = [words[i] for i in growing], distinct[best[growing]]
        parents = np.searchsorted(kept, codes).clip(max=len(kept) - 1)
        matched = kept[parents] == codes
        starts, parents = starts[matched], parents[matched]
    prefixes = fixed + [word for word in found if word[-1] != end]
    suffixes = fixed + [word for word in found if word[0] != end]
    return prefixes[:most], suffixes[:most]


@dataclass(frozen=True)
class Matcher:
    """Follows the longest of some words that the symbols read so far end with (Aho–Corasick).

    The words begin with ε, and each comes after all its factors.
    """

    # Each symbol's column of `moves`. Those that occur in no word share column 0.
    columns: IndexArray
    moves: NDArray[np.uint16]
    # Each word without its first symbol.
    shorter: IndexArray

    @classmethod
    def of(cls, words: Sequence[Word], size: int) -> "Matcher":
        index = {word: position for position, word in enumerate(words)}
        symbols = [word[0] for word in words if len(word) == 1]
        columns = np.zeros(size, dtype=np.int64)
        columns[symbols] = 1 + np.arange(len(symbols))
        shorter = np.array([index[word[1:]] for word in words])
        moves = np.zeros((len(words), 1 + len(symbols)), dtype=np.uint16)
        for position, word in enumerate(words[1:], start=1):
            moves[index[word[:-1]], columns[word[-1]]] = position
        for position in range(1, len(words)):
            row = moves[position]
            row[row == 0] = moves[shorter[position], row == 0]
        return cls(columns, moves, shorter)

    def endings(self) -> sparse.csr_array:
        """The 0/1 matrix that tells, for each word, which words it ends with."""
        size = len(self.shorter)
        words = ending = np.arange(size)
        pairs = []
        while len(words):
            pairs.append((words, ending))
            words, ending = words[ending > 0], self.shorter[ending[ending > 0]]
        rows, columns = np.concatenate(pairs, axis=1)
        return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(size, size))

    def among_first(self, count: int) -> IndexArray:
        """For each word, the longest of the first `count` words that it ends with."""
        longest = np.arange(len(self.shorter))
        while (longest >= count).any():
            longest = np.where(longest >= count, self.shorter[longest], longest)
        return longest

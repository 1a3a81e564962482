"""Hankel blocks on frequent words, counted in one pass, and Algorithm 1 on their scaled form.

Each position is counted once, under its symbol, the longest prefix that ends before it and the
longest suffix that begins after it. The blocks H and H_σ of every smaller basis are sums of those
counts, so all the candidates for a basis cost a single pass.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray
from verified_spectral.learning.spectral import Factorisation, numerical_rank
from verified_spectral.learning.vocabulary import LONGEST_WORD, Matcher
from verified_spectral.numerics.tally import Tally
from verified_spectral.numerics.trajectories import IndexArray
from verified_spectral.numerics.weights import Weights

# Added to each word's count before scaling, so that the noise of a rare word is not magnified.
_PSEUDO_COUNT = 5.0
_SPARSE_BELOW = 0.05
_SPARE_DIRECTIONS = 20
_POWER_STEPS = 3


class MomentCounter:
    """The words are in the order of `frequent_words`. The rarer are dropped if memory requires."""

    def __init__(self, prefixes: Sequence[Word], suffixes: Sequence[Word], size: int) -> None:
        self.size = size
        self._use(prefixes, suffixes)
        self._tally = Tally(self._possible)
        # The latest symbols, of which those from `_uncounted` on still wait for what follows them.
        self._carried = np.empty(0, dtype=np.int64)
        self._uncounted = 0

    def _use(self, prefixes: Sequence[Word], suffixes: Sequence[Word]) -> None:
        self.prefixes, self.suffixes = prefixes, suffixes
        self.before = Matcher.of(prefixes, self.size)
        self.after = Matcher.of([word[::-1] for word in suffixes], self.size)
        self._shape = (self.size, len(prefixes), len(suffixes))
        self._possible = self.size * len(prefixes) * len(suffixes)

    def add(self, chunk: IndexArray) -> None:
        piece = np.concatenate([self._carried, chunk])
        stop = max(self._uncounted, len(piece) - LONGEST_WORD)
        self._tally.add(self._codes(piece)[self._uncounted : stop])
        start = max(0, stop - LONGEST_WORD)
        self._carried, self._uncounted = piece[start:].copy(), stop - start
        while self._tally.is_full:
            self._drop_rare_words()

    def counts(self) -> tuple[IndexArray, ...]:
        """(symbol, prefix, suffix, count), in order of symbol, as if the trajectory ended here."""
        codes, counts = self._tally.items()
        last = np.sort(self._codes(self._carried)[self._uncounted :])
        places = np.searchsorted(codes, last)
        codes, counts = np.insert(codes, places, last), np.insert(counts, places, 1)
        return (*np.unravel_index(codes, self._shape), counts)

    def _codes(self, piece: IndexArray) -> IndexArray:
        before, after = self.before, self.after
        return _position_codes(piece, before.columns, before.moves, after.columns, after.moves)

    def _drop_rare_words(self) -> None:
        codes, counts = self._tally.items()
        symbols, prefixes, suffixes = np.unravel_index(codes, self._shape)
        kept = max(self._shape[1:]) * 2 // 3
        prefixes = self.before.among_first(kept)[prefixes]
        suffixes = self.after.among_first(kept)[suffixes]
        self._use(self.prefixes[:kept], self.suffixes[:kept])
        codes = np.ravel_multi_index((symbols, prefixes, suffixes), self._shape)
        del symbols, prefixes, suffixes
        self._tally = Tally.of(self._possible, codes, counts)


@compiled
def _position_codes(
    symbols: IndexArray,
    prefix_columns: IndexArray,
    prefix_moves: NDArray[np.uint16],
    suffix_columns: IndexArray,
    suffix_moves: NDArray[np.uint16],
) -> IndexArray:
    codes = np.zeros(len(symbols), dtype=np.int64)
    prefixes, suffixes = len(prefix_moves), len(suffix_moves)
    prefix = suffix = np.uint16(0)
    # The two walks share a loop, so that each works while the other waits for memory.
    for position in range(len(symbols)):
        early, late = np.uint64(position), np.uint64(len(symbols) - 1 - position)
        codes[early] += (symbols[early] * prefixes + prefix) * suffixes
        codes[late] += suffix
        prefix = prefix_moves[prefix, np.uint64(prefix_columns[np.uint64(symbols[early])])]
        suffix = suffix_moves[suffix, np.uint64(suffix_columns[np.uint64(symbols[late])])]
    return codes


class Moments:
    """The blocks H and H_σ of what a counter has seen so far."""

    def __init__(self, counter: MomentCounter) -> None:
        symbols, prefixes, suffixes, counts = counter.counts()
        self._positions = int(counts.sum())
        shares = counts / self._positions
        shape = (len(counter.prefixes), len(counter.suffixes))
        self._prefix_endings = counter.before.endings()
        self._suffix_beginnings = counter.after.endings()
        from_here = counter.after.moves[suffixes, counter.after.columns[symbols]]
        pairs = sparse.csr_array((shares, (prefixes, from_here)), shape=shape)
        self._block = (self._prefix_endings.T @ pairs @ self._suffix_beginnings).tocsr()
        # One row for each symbol and prefix that occur together, in order of symbol.
        keys = symbols * shape[0] + prefixes
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        self._row_prefixes = prefixes[firsts]
        self._symbol_rows = np.searchsorted(symbols[firsts], np.arange(counter.size + 1))
        self._rows = sparse.csr_array(
            (shares, suffixes, np.append(firsts, len(keys))), shape=(len(firsts), shape[1])
        )

    def factorise(self, words: int, most_rank: int, start: int = 0) -> Factorisation:
        """Algorithm 1 on the first `words` prefixes and suffixes, begun after the prefix `start`.

        An entry's variance is about the product of its words' frequencies, so dividing rows and
        columns by the roots of those makes the noise even, which is what the SVD assumes.
        """
        block = self._block[:words, :words]
        prefix_shares, suffix_shares = block[:, [0]].toarray()[:, 0], block[[0]].toarray()[0]
        row_scales = (prefix_shares + _PSEUDO_COUNT / self._positions) ** -0.5
        column_scales = (suffix_shares + _PSEUDO_COUNT / self._positions) ** -0.5
        scaled = sparse.diags_array(row_scales) @ block @ sparse.diags_array(column_scales)
        left, singular_values, right = _truncated_svd(scaled, most_rank + 1)
        rank = min(most_rank, numerical_rank(singular_values))
        left = left[:, :rank] * row_scales[:, None] / singular_values[:rank]
        right = right[:rank].T * column_scales[:, None]

        by_prefix = self._prefix_endings[:, :words] @ left
        by_suffix = self._suffix_beginnings[:, :words] @ right
        transitions = np.zeros((len(self._symbol_rows) - 1, rank, rank))
        for symbol, (first, stop) in enumerate(pairwise(self._symbol_rows)):
            futures = self._rows[first:stop] @ by_suffix
            transitions[symbol] = by_prefix[self._row_prefixes[first:stop]].T @ futures
        initial = (block[[start]] @ right)[0] / prefix_shares[start]
        final = prefix_shares @ left
        # Every symbol, seen or not, gets half an occurrence, after which the past is forgotten.
        half = 0.5 / self._positions
        transitions += half * np.outer(final, suffix_shares @ right)
        transitions /= 1 + half * len(transitions)
        return Factorisation(singular_values, Weights(initial, transitions, final))


def _truncated_svd(matrix: Any, rank: int) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Subspace iteration from a fixed random start. Unlike ARPACK it cannot fail to converge."""
    width = rank + _SPARE_DIRECTIONS
    if min(matrix.shape) <= 2 * width:
        left, values, right = np.linalg.svd(matrix.toarray(), full_matrices=False)
        return left[:, :rank], values[:rank], right[:rank]
    if matrix.nnz > _SPARSE_BELOW * matrix.shape[0] * matrix.shape[1]:
        matrix = matrix.toarray()
    span = np.random.default_rng(0).normal(size=(matrix.shape[0], width))
    for _ in range(_POWER_STEPS + 1):
        span, _ = np.linalg.qr(matrix @ (matrix.T @ span))
    left, values, right = np.linalg.svd((matrix.T @ span).T, full_matrices=False)
    return span @ left[:, :rank], values[:rank], right[:rank]

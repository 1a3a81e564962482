"""Algorithm 2's estimate of a Hankel block, counted in chunks; and its weighted form."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.compiled import compiled
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.words import shortlex
from verified_spectral.numerics.trajectories import IndexArray, as_indices

# Up to this many possible windows, each has a counter of its own.
_MOST_WINDOWS = 1 << 20
_BLOCK = 512
_UNWEIGHTED = np.empty(0)


class HankelCounter:
    """Counts, for each prefix u and suffix v, the windows that begin with uv.

    A window has `basis.window` symbols, unless a longer `window` is given.
    """

    def __init__(self, basis: Basis, window: int | None = None) -> None:
        self._basis = basis
        self._window = window or basis.window
        self._carried = np.empty(0, dtype=np.int64)
        self.symbols = 0
        possible = len(basis.alphabet) ** self._window
        self._dense = possible <= _MOST_WINDOWS
        self._counts = np.zeros(possible if self._dense else 0, dtype=np.int64)
        self._block = np.zeros((0, 0) if self._dense else basis.shape)

    @property
    def windows(self) -> int:
        return self.symbols - self._window + 1

    def add(self, chunk: IndexArray) -> None:
        alphabet, overlap = self._basis.alphabet, self._window - 1
        # The dense loop checks the indices as it goes, which saves a pass over the memory.
        as_indices(chunk[: self._window] if self._dense else chunk, alphabet, self.symbols)
        given, chunk = chunk, np.ascontiguousarray(chunk, dtype=np.int64)
        seam = np.concatenate([self._carried, chunk[:overlap]])
        for piece in (seam, chunk):
            if len(piece) < self._window:
                continue
            if not self._dense:
                _add_windows(
                    piece, _UNWEIGHTED, self._window, 0.0, *_tries(self._basis), self._block
                )
            elif not _count_windows(piece, len(alphabet), self._window, self._counts):
                as_indices(given, alphabet, self.symbols)  # raises, and names the place
        latest = chunk if len(chunk) >= overlap else seam
        self._carried = latest[max(0, len(latest) - overlap) :].copy()
        self.symbols += len(chunk)

    def block(self) -> FloatArray:
        if self.windows < 1:
            raise InputError(
                f"the basis needs at least {self._window} symbols, and there are {self.symbols}"
            )
        if not self._dense:
            return self._block / self.windows
        # The windows that begin with one word have consecutive codes.
        below = np.concatenate([[0], np.cumsum(self._counts)])
        first, stop = _code_ranges(self._basis, self._window)
        return np.asarray((below[stop] - below[first]) / self.windows)


def count_block(chunks: Iterable[IndexArray], basis: Basis) -> FloatArray:
    counter = HankelCounter(basis)
    for chunk in chunks:
        counter.add(chunk)
    return counter.block()


def weighted_block(
    symbols: IndexArray,
    chances: FloatArray,
    basis: Basis,
    kappa: float | None = None,
    breaks: Sequence[int] = (),
) -> FloatArray:
    """The mean over N − L + 1 windows, in which a word counts 1/∏ of its own actions' chances.

    With `kappa` it is Algorithm 3's: the window at s is also divided by κ^s and by the chances
    of all the actions before it. An episode begins at each of `breaks`, and no window spans two.
    """
    parts = list(zip(np.split(symbols, breaks), np.split(chances, breaks), strict=True))
    windows = sum(max(0, len(part) - basis.window + 1) for part, _ in parts)
    if windows < 1:
        longest = max(len(part) for part, _ in parts)
        raise InputError(f"the basis needs at least {basis.window} steps, and there are {longest}")
    block, tries = np.zeros(basis.shape), _tries(basis)
    for part in parts:
        _add_windows(*part, basis.window, kappa or 0.0, *tries, block)
    if not np.isfinite(block).all():
        raise InputError("some actions are so improbable that their weights overflow")
    return block / windows


@lru_cache(maxsize=2)
def _code_ranges(basis: Basis, window: int) -> tuple[IndexArray, IndexArray]:
    """For each entry, the range of the codes of the windows that begin with uv."""
    size = len(basis.alphabet)

    def digits(words: Sequence[Word]) -> Iterator[IndexArray]:
        yield np.array([sum(s * size**k for k, s in enumerate(reversed(w))) for w in words])
        yield np.array([size ** len(word) for word in words])

    prefix_codes, prefix_scales = digits(basis.prefixes)
    suffix_codes, suffix_scales = digits(basis.suffixes)
    widths = size**window // np.outer(prefix_scales, suffix_scales)
    first = (np.outer(prefix_codes, suffix_scales) + suffix_codes) * widths
    return first, first + widths


@compiled
def _count_windows(symbols: IndexArray, size: int, window: int, counts: IndexArray) -> bool:
    """Counts each window under the number that it spells in base `size`; False at a bad index."""
    base, windows = np.uint32(size), len(symbols) - window + 1
    # Codes are formed for a block of windows at a time, a digit a pass, which is vectorised.
    codes, digits = np.empty(_BLOCK, dtype=np.uint32), np.empty(_BLOCK + window, dtype=np.uint32)
    for start in range(0, windows, _BLOCK):
        count = min(_BLOCK, windows - start)
        piece, strays = symbols[start : start + count + window - 1], 0
        for position in range(len(piece)):
            digits[position] = piece[position]
            strays |= piece[position] | (size - 1 - piece[position])
        if strays < 0:
            return False
        codes[:] = 0
        for offset in range(window):
            shifted = digits[offset:]
            for position in range(count):
                codes[position] = codes[position] * base + shifted[position]
        for position in range(count):
            counts[codes[position]] += 1
    return True


class _Trie(NamedTuple):
    """Nodes in shortlex order, so that each node's children are consecutive and sorted."""

    first_child: IndexArray
    last_symbol: IndexArray
    # The node's index among the words, or −1 if it only leads to one.
    word: IndexArray

    @classmethod
    def of(cls, words: Sequence[Word]) -> "_Trie":
        starts = {word[:length] for word in words for length in range(len(word) + 1)}
        nodes = sorted(starts, key=shortlex)
        node_index = {node: index for index, node in enumerate(nodes)}
        word_index = {word: index for index, word in enumerate(words)}
        parents = [node_index[node[:-1]] for node in nodes[1:]]
        return cls(
            1 + np.searchsorted(parents, np.arange(len(nodes) + 1)),
            np.array([node[-1] if node else -1 for node in nodes]),
            np.array([word_index.get(node, -1) for node in nodes]),
        )


@lru_cache(maxsize=2)
def _tries(basis: Basis) -> tuple[_Trie, _Trie]:
    return _Trie.of(basis.prefixes), _Trie.of(basis.suffixes)


@compiled(inline=True)
def _child(first_child: IndexArray, last_symbol: IndexArray, node: int, symbol: int) -> int:
    """The node that `symbol` leads to, or −1."""
    low, stop = first_child[node], first_child[node + 1]
    if low + symbol < stop and last_symbol[low + symbol] == symbol:
        return int(low + symbol)
    high = stop
    while low < high:
        middle = (low + high) // 2
        if last_symbol[middle] < symbol:
            low = middle + 1
        else:
            high = middle
    return int(low) if low < stop and last_symbol[low] == symbol else -1


@compiled
def _add_windows(
    symbols: IndexArray,
    chances: FloatArray,
    window: int,
    kappa: float,
    prefixes: _Trie,
    suffixes: _Trie,
    block: FloatArray,
) -> None:
    """Adds each window's words to `block`, each divided by its symbols' `chances` if given."""
    # κ^s and π(a₁…a_s | o₁…o_s) each leave the floats within some hundred steps. Their product
    # is kept instead, and since κε > 1 its inverse only falls.
    history, weighted = 1.0, len(chances) > 0
    for start in range(len(symbols) - window + 1):
        stop = start + window
        prefix, split, head = 0, start, history
        while prefix >= 0:
            row = prefixes.word[prefix]
            suffix, end, weight = 0, split, head
            while row >= 0 and suffix >= 0:
                if suffixes.word[suffix] >= 0:
                    block[row, suffixes.word[suffix]] += weight
                if end == stop:
                    break
                suffix = _child(suffixes.first_child, suffixes.last_symbol, suffix, symbols[end])
                weight = weight / chances[end] if weighted else weight
                end += 1
            if split == stop:
                break
            prefix = _child(prefixes.first_child, prefixes.last_symbol, prefix, symbols[split])
            head = head / chances[split] if weighted else head
            split += 1
        if kappa:
            history /= kappa * chances[start]
            if history < 1e-300:
                break

"""All the transitions of a model as arrays, so that a million states need no Python object each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike, NDArray

Indices = NDArray[np.int64]
# An array of exact numbers, as Python objects.
Rationals = NDArray[np.object_]
# The non-zero entries of a square matrix, by (from, to).
Entries = dict[tuple[int, int], fmpq]


def rationals(values: Sequence[fmpq]) -> Rationals:
    """The `values` as an array."""
    return np.fromiter(values, dtype=object, count=len(values))


def positions(entries: Entries) -> tuple[Indices, Indices]:
    """The rows and the columns of the entries, in their order."""
    flat = np.fromiter(chain.from_iterable(entries), dtype=np.int64, count=2 * len(entries))
    return flat[::2], flat[1::2]


@dataclass(frozen=True, eq=False)
class Edges(Sequence[Entries]):
    """Edge i leads from `sources[i]` to `targets[i]` by `symbols[i]`, with `weights[codes[i]]`.

    Edges are in order of source, target and symbol. Each weight is used, and none is zero.
    As a sequence it holds each symbol's matrix, which is built on first use.
    """

    symbol_count: int
    sources: Indices
    targets: Indices
    symbols: Indices
    codes: Indices
    weights: Rationals

    @classmethod
    def of_arrays(
        cls,
        symbol_count: int,
        sources: ArrayLike,
        targets: ArrayLike,
        symbols: ArrayLike,
        codes: ArrayLike,
        weights: Sequence[fmpq] | Rationals,
    ) -> Self:
        """From edges in any order. Those of weight zero are dropped; no two may coincide."""
        sources, targets, symbols, codes = (
            np.asarray(column, dtype=np.int64) for column in (sources, targets, symbols, codes)
        )
        table = rationals(list(weights))
        used = (np.bincount(codes, minlength=len(table)) > 0) & table.astype(bool)
        # States and symbols are within their limits, so this key is below 2⁶³.
        key = (sources * (targets.max(initial=0) + 1) + targets) * symbol_count + symbols
        order = np.argsort(key, kind="stable")
        order = order[used[codes[order]]]
        codes = (np.cumsum(used) - 1)[codes[order]]
        return cls(symbol_count, sources[order], targets[order], symbols[order], codes, table[used])

    @classmethod
    def of(cls, matrices: Sequence[Entries]) -> "Edges":
        """From a matrix for each symbol."""
        if isinstance(matrices, Edges):
            return matrices
        pairs = chain.from_iterable(chain.from_iterable(matrices))
        flat = np.fromiter(pairs, dtype=np.int64)
        symbols = np.repeat(np.arange(len(matrices)), list(map(len, matrices)))
        weights = [weight for entries in matrices for weight in entries.values()]
        codes = np.arange(len(weights))
        return cls.of_arrays(len(matrices), flat[::2], flat[1::2], symbols, codes, weights)

    def firsts(self, states: int) -> Indices:
        """The edges from state q are those from place q of the result up to place q + 1."""
        return np.searchsorted(self.sources, np.arange(states + 1)).astype(np.int64)

    def successors(self, states: int) -> list[tuple[int, ...]]:
        """The targets of each state's edges."""
        targets = tuple(self.targets.tolist())
        return [targets[first:end] for first, end in pairwise(self.firsts(states).tolist())]

    def coincide(self) -> bool:
        """Whether two edges have the same ends and symbol."""
        steps = (np.diff(column) for column in (self.sources, self.targets, self.symbols))
        return not np.logical_or.reduce([step != 0 for step in steps]).all()

    @cached_property
    def _matrices(self) -> tuple[Entries, ...]:
        order = np.argsort(self.symbols, kind="stable")
        ends = np.searchsorted(self.symbols[order], np.arange(self.symbol_count + 1))
        pairs = list(zip(self.sources[order].tolist(), self.targets[order].tolist(), strict=True))
        weights = self.weights[self.codes[order]].tolist()
        spans = pairwise(ends.tolist())
        return tuple(dict(zip(pairs[i:j], weights[i:j], strict=True)) for i, j in spans)

    def __len__(self) -> int:
        return self.symbol_count

    def __getitem__(self, index: Any) -> Any:
        return self._matrices[index]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Edges | tuple):
            return NotImplemented
        edges = Edges.of(other)
        return (
            self.symbol_count == edges.symbol_count
            and np.array_equal(self.sources, edges.sources)
            and np.array_equal(self.targets, edges.targets)
            and np.array_equal(self.symbols, edges.symbols)
            and np.array_equal(self.weights[self.codes], edges.weights[edges.codes])
        )

    def __hash__(self) -> int:
        return hash((self.symbol_count, len(self.codes)))

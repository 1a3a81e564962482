"""A Poisson vector for each word, and ψ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verified_spectral.checker import Block, Model, TooMuchWork
from verified_spectral.checker.inputs.model import Word
from verified_spectral.checker.sparse.pairs import PairChain
from verified_spectral.checker.sparse.potentials import (
    PURPOSE,
    Increments,
    Potential,
    increments_of,
    potentials_work,
)
from verified_spectral.common.arguments import exact
from verified_spectral.core.matrices import FloatArray, float_vector, to_float
from verified_spectral.core.packing import as_fractions, packed
from verified_spectral.witnesses.search import Search, Witness
from verified_spectral.witnesses.sparse.solver import Solver

# With the model beside them, and in base64, vectors of this many bytes still fit a file.
_MOST_BYTES = 130_000_000
# This many vectors, those of the shortest words, take 8 bytes an entry; so do all, if that is
# little. The others take 4.
_FINE_VECTORS, _FEW_BYTES = 8, 16_000_000
_SOLVED_AT_ONCE = 2**23
# The checker refuses a larger factor. No length would give such a chain a useful radius.
_LARGEST_FACTOR = 2.0**50


def potentials_witness(model: Model, solver: Solver, block: Block, search: Search) -> Witness:
    """Raises `TooMuchWork`, before solving and at no charge, if the checker would refuse it."""
    for part in _growing_parts(block):
        budget = replace(search.budget)
        chain = PairChain(model, part, budget)
        budget.spend(potentials_work(chain), PURPOSE)
    columns, uses = _directions(model, [word.word for word in chain.words])
    search.budget.left = budget.left

    batch = max(1, _SOLVED_AT_ONCE // model.states)
    for first in range(0, len(columns), batch):
        solved = solver.potentials(np.column_stack(columns[first : first + batch]))
        columns[first : first + batch] = solved.T
    weights = np.zeros(len(columns))
    for word, (index, scale) in zip(chain.words, uses, strict=True):
        weights[index] += word.entries * scale**2
    _centre(columns, weights)

    fine = len(columns) if 8 * len(columns) * model.states <= _FEW_BYTES else _FINE_VECTORS
    stored = [as_fractions(column, 8 if i < fine else 4) for i, column in enumerate(columns)]
    del columns
    words = [(index, min(scale * stored[index][1], _LARGEST_FACTOR)) for index, scale in uses]
    found = increments_of(chain, [Potential(stored[i][0], exact(factor)) for i, factor in words])
    stored.append(_psi(chain, found, solver))
    return {
        "vectors": [packed(vector, vector.itemsize) for vector, _ in stored],
        "words": [[index, repr(factor)] for index, factor in words],
        "psi": [len(stored) - 1, repr(stored[-1][1])],
    }


def _growing_parts(block: Block) -> Iterator[Block]:
    """A block that is far too costly shows it in its short words, which are quick to list."""
    sides = block.prefixes, block.suffixes
    length = max(2, *(min(filter(None, map(len, words)), default=0) for words in sides))
    while length < max(max(map(len, words)) for words in sides):
        yield Block(block.symbols, *(tuple(w for w in side if len(w) <= length) for side in sides))
        length += 1 + length // 4
    yield block


def _directions(
    model: Model, words: Sequence[Word]
) -> tuple[list[FloatArray], list[tuple[int, float]]]:
    """Columns, and for each word's backward vector, the column of which it is a multiple.

    Where a symbol reveals the state, the words that go on from it share its column.
    """
    edges = model.edges
    chances = float_vector(edges.weights)[edges.codes]
    order = np.argsort(edges.symbols, kind="stable")
    by_symbol = np.split(order, np.searchsorted(edges.symbols[order], np.arange(1, len(edges))))

    def backward(word: Word) -> FloatArray:
        taken = by_symbol[word[0]]
        terms = chances[taken] * (remembered(word[1:])[edges.targets[taken]] if word[1:] else 1)
        return np.bincount(edges.sources[taken], terms, model.states).astype(np.float64)

    remembered = lru_cache(maxsize=max(8, 2**24 // model.states))(backward)
    columns: list[FloatArray] = []
    numbers: dict[bytes, int] = {}
    uses = []
    for word in words:
        vector = backward(word)
        scale = float(vector.max())
        vector /= scale or 1
        key = blake2b(np.round(vector, 13).tobytes()).digest()
        if numbers.setdefault(key, len(columns)) == len(columns):
            columns.append(vector)
            if 4 * model.states * (len(columns) + _FINE_VECTORS + 2) > _MOST_BYTES:
                raise TooMuchWork(f"{PURPOSE} would pass the limit on a file's size")
        uses.append((numbers[key], scale))
    return columns, uses


def _centre(columns: list[FloatArray], weights: FloatArray) -> None:
    """Shifts the `columns`, whose stationary means are 0, to their midranges if that lessens Γ."""
    middles = [(column.max() + column.min()) / 2 for column in columns]

    def largest(shifts: Sequence[float]) -> float:
        terms = (w * (g - shift) ** 2 for w, g, shift in zip(weights, columns, shifts, strict=True))
        return float(np.max(sum(terms)))

    if largest(middles) < largest([0] * len(columns)):
        for column, middle in zip(columns, middles, strict=True):
            column -= middle


def _psi(chain: PairChain, found: Increments, solver: Solver) -> tuple[NDArray[Any], float]:
    """After L − 1 steps the context is forgotten, and the rest of Σ_k P^k v is a potential."""
    ahead = found.variances >> 1
    for _ in range(chain.window - 1):
        ahead = chain.steps.mean(ahead[chain.steps.targets])
    counts = np.bincount(chain.hidden, minlength=len(solver.stationary))
    by_state = np.bincount(chain.hidden, ahead, len(counts)) / np.maximum(counts, 1)
    return as_fractions(
        solver.potentials(by_state[:, None] * to_float(2 * found.variance_unit))[:, 0], 8
    )

"""Walker's alias method on a sparse chain: constant time a step, whatever the number of edges.

Each state owns a row of cells, a power of two of them. The low half of a 64-bit random word picks
a cell, and the high half decides between the cell's own edge and its alias. Where the high half
ties with the threshold, further words decide, so no probability is rounded to a multiple of 2⁻³².
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray, float_vector
from verified_spectral.numerics.trajectories import IndexArray
from verified_spectral.numerics.weights import Edges

Words = NDArray[np.uint64]

_HALF = 32
_SCALE = float(1 << _HALF)
_LOW = (1 << _HALF) - 1


class AliasTable(NamedTuple):
    # A row is named by its first cell, in the high half, and its size less one, in the low half.
    start_row: int
    # Per cell: the whole part of 2³² times its own edge's share, and the two rows that may follow.
    thresholds: IndexArray
    own_rows: IndexArray
    alias_rows: IndexArray
    # Per cell: the fractional part of the same product.
    remainders: FloatArray
    # The symbol of the alias at 2·cell, and of the own edge at 2·cell + 1.
    symbols: NDArray[np.int32]

    @classmethod
    def of(cls, edges: Edges) -> "AliasTable":
        """The initial law is one more row, whose symbols mean nothing."""
        states = len(edges.initial)
        chances = np.concatenate([float_vector(edges.probabilities), float_vector(edges.initial)])
        sources = np.concatenate([edges.sources, np.full(states, states)])
        targets = np.concatenate([edges.targets, np.arange(states)])
        symbols = np.concatenate([edges.symbols, np.zeros(states, dtype=np.int64)])

        degrees = np.bincount(sources)
        sizes = np.array([1 << max(int(degree) - 1, 0).bit_length() for degree in degrees])
        firsts = np.cumsum(sizes) - sizes
        order = np.argsort(sources, kind="stable")
        cells = np.arange(len(order)) + (firsts - np.cumsum(degrees) + degrees)[sources[order]]
        own = np.zeros(sizes.sum(), dtype=np.int64)
        shares = np.zeros(len(own))
        own[cells], shares[cells] = order, (chances * sizes[sources])[order]
        alias = own[_pair_cells(shares, firsts, sizes)]

        rows = firsts << _HALF | sizes - 1
        remainders, thresholds = np.modf(shares * _SCALE)
        return cls(
            int(rows[states]),
            thresholds.astype(np.int64),
            rows[targets[own]],
            rows[targets[alias]],
            remainders,
            np.column_stack([symbols[alias], symbols[own]]).astype(np.int32).ravel(),
        )


@compiled
def _pair_cells(shares: FloatArray, firsts: IndexArray, sizes: IndexArray) -> IndexArray:
    """Tops up each cell whose share is under 1 from a fuller one, its alias.

    Only shares of 1 or more are subtracted from, so a tiny share keeps all its digits.
    """
    aliases = np.arange(len(shares))
    for row in range(len(firsts)):
        stop = firsts[row] + sizes[row]
        donor = firsts[row]
        for scanned in range(firsts[row], stop):
            cell = scanned
            while cell <= scanned and shares[cell] < 1 and aliases[cell] == cell:
                while donor < stop and shares[donor] < 1:
                    donor += 1
                if donor == stop:
                    break
                aliases[cell] = donor
                shares[donor] -= 1 - shares[cell]
                cell = donor
    return aliases


@compiled(inline=True)
def _next_word(
    a: np.uint64, b: np.uint64, c: np.uint64, count: np.uint64
) -> tuple[np.uint64, np.uint64, np.uint64, np.uint64, np.uint64]:
    """One step of numpy's SFC64, kept in registers: a call into numpy would double the time."""
    word = a + b + count
    rotated = c << np.uint64(24) | c >> np.uint64(40)
    return (
        word,
        b ^ b >> np.uint64(11),
        c + (c << np.uint64(3)),
        rotated + word,
        count + np.uint64(1),
    )


@compiled
def walk(table: AliasTable, row: int, generator: Words, drawn: IndexArray) -> int:
    """Fills `drawn` from `row` on, advances the SFC64 state `generator`, and returns the row."""
    _, thresholds, own_rows, alias_rows, remainders, symbols = table
    a, b, c, count = generator[0], generator[1], generator[2], generator[3]
    for position in range(len(drawn)):
        word, a, b, c, count = _next_word(a, b, c, count)
        # Unsigned indices spare the test for negative ones.
        cell = np.uint64((row >> _HALF) + (row & _LOW & np.int64(word)))
        gap = np.int64(word >> np.uint64(_HALF)) - thresholds[cell]
        if gap == 0:
            remainder = remainders[cell]
            while gap == 0 and remainder > 0:
                word, a, b, c, count = _next_word(a, b, c, count)
                digit = np.int64(remainder * _SCALE)
                remainder = remainder * _SCALE - digit
                gap = np.int64(word >> np.uint64(_HALF)) - digit
        # All ones for the cell's own edge. A branch here would be mispredicted half the time.
        own = gap >> 63
        row = int(alias_rows[cell] ^ (alias_rows[cell] ^ own_rows[cell]) & own)
        drawn[position] = symbols[np.uint64(2 * np.int64(cell) - own)]
    generator[0], generator[1], generator[2], generator[3] = a, b, c, count
    return row

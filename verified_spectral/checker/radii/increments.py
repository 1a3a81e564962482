"""The table from which the martingale's increments are read, in fixed point.

Inputs: a Poisson solution. T(x, q) is GA_wβ plus what the windows opened within x will count.
Shows: each increment T(cσ, q′) − T(c, q) − h, and each T(c, q) − (L − 1)h, is within `slack` of
the table's, in Frobenius norm. Proof: "The martingale radius".
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from flint import arb, fmpq

from ..arithmetic import costs
from ..arithmetic.balls import largest
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import root_up
from ..inputs.model import Word
from ..inputs.parsing import Rejected
from .poisson import Poisson
from .windows import Integers, Labels, States, WindowChain

_HALF = arb(fmpq(1, 2))
_MOST_BITS = 40
# With fewer bits than this in int64, rounding would show in the radius: use big integers.
_LEAST_BITS = 12


def nearest(value: arb) -> int:
    """An integer that is within 1 of every number in the ball `value`."""
    whole = (value + _HALF).mid().floor().unique_fmpz()
    if whole is None or not abs(value - whole) < 1:
        raise Rejected("witnesses.precision: it is too low for the table of increments")
    return int(whole)


class IncrementTable:
    """Rows over the block's words, in units of 2^−bits."""

    def __init__(self, poisson: Poisson, labels: Labels, bits: int | None = None) -> None:
        """Without `bits`, it takes as many as let its squares fit int64."""
        self._labels, self.window = labels, poisson.block.window
        block, words = poisson.block, poisson.words
        self._column = poisson.column
        tails = sorted({word[start:] for word in words for start in range(1, len(word) + 1)})
        tail_index = {tail: index for index, tail in enumerate(tails)}
        # For each start of a word: the words that go on from it, and what is left of each.
        self._longer: dict[Word, list[tuple[int, int]]] = defaultdict(list)
        for word, index in self._column.items():
            for size in range(1, len(word)):
                self._longer[word[:size]].append((index, tail_index[word[size:]]))

        backward = [poisson.backward[tail].entries() for tail in tails]
        heaviest = max(fmpq(1), *labels.weights) ** block.window
        # No entry of T(x, q), less h up to L times, is larger than this.
        size = (
            max(poisson.potential_sizes)
            + block.window * (largest(poisson.centres) + 1)
            + block.window * heaviest * (largest(x for vector in backward for x in vector) + 2)
        )
        # The weighted square of a difference of two rows is then below 2⁶³, as is each term.
        room = (63 - int((4 * block.entries * (size + 1) ** 2).ceil()).bit_length()) // 2
        self.fits_int64 = bits is None and room >= _LEAST_BITS
        self.bits = min(room, _MOST_BITS) if self.fits_int64 else bits or _MOST_BITS
        self._dtype = np.int64 if self.fits_int64 else object
        self.magnitude_bits = self.bits + int(size.ceil()).bit_length()

        self.counts = np.array(poisson.counts, dtype=self._dtype)
        self.centres = self._rounded([poisson.centres])[:, 0]
        self._potentials = self._rounded(poisson.potentials)
        self._backward = self._rounded(backward)
        # Each table is off by at most 1 unit, and each window's term by at most heaviest + 1.
        units = (2 * block.window - 1) * (heaviest + 1) + block.window + 2
        self.slack = root_up(fmpq(block.entries)) * units / 2**self.bits

    def _rounded(self, vectors: Sequence[Sequence[arb]]) -> Integers:
        """A matrix with these columns, each entry within one unit."""
        unit = arb(2**self.bits)
        table = [[nearest(value * unit) for value in vector] for vector in vectors]
        return np.ascontiguousarray(np.array(table, dtype=self._dtype).T)

    def __call__(self, labels: Word, hidden: States) -> Integers:
        rows: Integers = self._potentials[list(hidden)]
        for start in range(len(labels)):
            word: Word = ()
            weight = fmpq(1)
            if () in self._column:
                rows[:, self._column[()]] += 2**self.bits
            for label in labels[start:]:
                word = (*word, self._labels.symbols[label])
                weight *= self._labels.weights[label]
                if word in self._column:
                    rows[:, self._column[word]] += int((weight * 2**self.bits).floor())
            if word in self._longer:
                columns, tails = zip(*self._longer[word], strict=True)
                expected = self._backward[np.ix_(hidden, tails)]
                if weight != 1:
                    expected = expected.astype(object) * int(weight.p) // int(weight.q)
                rows[:, columns] += expected.astype(self._dtype)
        return rows

    def squares(self, rows: Integers) -> Integers:
        """The squared Frobenius norm of each row's block."""
        norms: Integers = (rows * rows) @ self.counts
        return norms


@dataclass(frozen=True)
class Squares:
    """The squared norm of each edge's increment D and each pair's g, in units of 4^−bits."""

    edges: Integers
    pairs: Integers
    bits: int
    # Each norm is within this of the exact one.
    slack: fmpq

    def norm(self, square: int, denominator: int = 1) -> fmpq:
        """An upper bound on the norm that `square`/`denominator` stands for."""
        return root_up(fmpq(int(square), denominator * 4**self.bits)) + self.slack


def charged_table(
    poisson: Poisson, labels: Labels, budget: Budget, step: str, bits: int | None = None
) -> tuple[IncrementTable, WindowChain]:
    """The table with these `bits`, and its chain. Spends the work of `frobenius_squares`."""
    model, window, words = poisson.model, poisson.block.window, len(poisson.words)
    if width := costs.weight_width(words, window, max(w.height_bits() for w in labels.weights)):
        # Long weights are charged before the table multiplies any of them.
        WindowChain(model, window, width, budget, step)
    table = IncrementTable(poisson, labels, bits)
    width = costs.increment_width(words, None if table.fits_int64 else table.magnitude_bits)
    # A caller that chooses the bits measures the increments itself, and pays for that.
    return table, WindowChain(model, window, 1 if bits else width, budget, step)


def frobenius_squares(table: IncrementTable, chain: WindowChain) -> Squares:
    """The sizes, in Frobenius norm, of the increments in `table` along `chain`."""
    edges, pairs = [], []
    for context, hidden in chain.hidden.items():
        before = table(context, hidden)
        pairs.append(table.squares(before - (table.window - 1) * table.centres))
        before += table.centres
        before_squares, weighted = table.squares(before), before * table.counts
        for moves in chain.moves(hidden):
            after = table((*context, moves.label), moves.entered)
            products = (weighted @ after.T)[moves.starts, moves.ends]
            squares = before_squares[moves.starts] + table.squares(after)[moves.ends]
            edges.append(squares - 2 * products)
    edge_squares, pair_squares = (np.concatenate(part).astype(object) for part in (edges, pairs))
    return Squares(edge_squares, pair_squares, table.bits, table.slack)

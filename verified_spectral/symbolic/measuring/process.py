"""What depends on the symbols too: η, and the first two moments of the counts of words."""

from functools import cached_property
from itertools import combinations

import numpy as np

from verified_spectral.checker import Block
from verified_spectral.checker.inputs.model import Word
from verified_spectral.symbolic.measuring.arrays import (
    Array,
    Interval,
    Number,
    after_steps,
    around,
    balls,
    highs,
    is_rigorous,
    largest,
    like,
    lows,
    powers,
)
from verified_spectral.symbolic.measuring.chain import NEGLIGIBLE, Chain, are_equal, dobrushin

# η is bounded below on this many pasts of each length, and this many futures, at most.
_MOST_WORDS = 16
_LONGEST_PAST = 3
# Up to this length, fractions stay exact.
_EXACT_LENGTH = 32
_SETTLED_LENGTH = 10**5
# The rounding error of a moment in floats, for each step of the trajectory.
_FLOAT_NOISE = 1e-15


def eta(initial: Array, matrices: Array, chain: Chain) -> Interval:
    """η at an unbounded horizon: at most 1 + Σμ, and at least what short words show.

    η_{s,t} falls as t grows, so its values at some t bound those before them.
    """
    emitted = matrices.sum(axis=2)
    if are_equal(emitted, emitted[:, :1]):
        # The symbols are independent.
        return around(chain.one)
    high = 1 + chain.sum_mu.high
    futures = emitted.T
    while futures.shape[1] * len(matrices) <= _MOST_WORDS:
        futures = np.hstack(list(matrices @ futures))
    rivals = [rows for rows in _rival_states(initial, matrices) if len(rows)]
    totals = [lows(largest(abs(rows @ futures).sum(axis=-1))) for rows in rivals]
    for _, gaps, block in powers(chain.centred):
        ahead = block @ futures
        for index, rows in enumerate(rivals):
            totals[index] += gaps @ lows(largest(abs(rows @ ahead).sum(axis=-1)))
        if highs(dobrushin(block[-1])) * NEGLIGIBLE < 1:
            break
    return Interval(1 + max([0 * chain.one, *totals]) / 2, high)


def _rival_states(initial: Array, matrices: Array) -> list[Array]:
    """For each length, the differences of the states after pasts that differ in the last symbol."""
    found, pasts = [], [initial]
    for _ in range(_LONGEST_PAST):
        groups = [[row / row.sum() for row in past @ matrices if row.sum()] for past in pasts]
        found.append(np.array([a - b for group in groups for a, b in combinations(group, 2)]))
        pasts = [state for group in groups for state in group][:_MOST_WORDS]
    return found


class Counts:
    """N_w, the number of the first `length` places at which the word w of a block starts."""

    def __init__(self, initial: Array, matrices: Array, block: Block, length: int) -> None:
        self.initial, self.matrices, self.block, self.length = initial, matrices, block, length
        self.words = list(block.multiplicity)
        self._multiplicities = like(initial, list(block.multiplicity.values()))
        self._products: dict[Word, Array] = {(): like(initial, np.eye(len(initial)))}

    def product(self, word: Word) -> Array:
        """A_w."""
        if word not in self._products:
            self._products[word] = self.product(word[:-1]) @ self.matrices[word[-1]]
        return self._products[word]

    @cached_property
    def means(self) -> Array:
        """E N_w for each of `words`."""
        return self._along_words.sum(axis=2) @ self._visits[0]

    @cached_property
    def mass(self) -> Interval:
        sides = (self.block.prefixes, self.block.suffixes)
        symbols = self.block.symbols
        if all(len(side) == sum(symbols**n for n in set(map(len, side))) for side in sides):
            # The words of each length have probability 1.
            return around(like(self.initial, self.block.layers))
        return around(self._multiplicities @ self.means / self.length)

    @cached_property
    def variances(self) -> Array:
        """Var N_w, from the pairs of places that are equal, that overlap, and that are apart."""
        pairs = self._pairs_apart()
        for index, word in enumerate(self.words):
            for shift in range(1, min(len(word), self.length)):
                if word[shift:] == word[:-shift]:
                    pairs[index] += (self._visits[shift] @ self.product(word[:shift] + word)).sum()
        is_counted = like(self.initial, [bool(word) for word in self.words])
        return is_counted * (self.means + 2 * pairs - self.means * self.means)

    @cached_property
    def mean_square_error(self) -> Interval:
        if self.length > 10 * _SETTLED_LENGTH and not is_rigorous(self.initial):
            # Rounding would swamp it. If it has settled to a multiple of 1/t, that is continued.
            early, late = (self._scaled_error(_SETTLED_LENGTH // part) for part in (2, 1))
            if (change := abs(late - early)) < late / 100:
                return Interval(*((late + sign * 2 * change) / self.length for sign in (-1, 1)))
        low, high = around(self._multiplicities @ self.variances / self.length**2)
        return Interval(max(low - self.noise, like(self.initial, 0)), high + self.noise)

    def _scaled_error(self, length: int) -> Number:
        return (
            length * Counts(self.initial, self.matrices, self.block, length).mean_square_error.low
        )

    @cached_property
    def noise(self) -> Number:
        """How far rounding may have moved a moment of the block."""
        return 0 if is_rigorous(self.initial) else _FLOAT_NOISE * self.length * self.mass.high

    @cached_property
    def _along_words(self) -> Array:
        return np.array([self.product(word) for word in self.words])

    @cached_property
    def _visits(self) -> list[Array]:
        """Σ_{s<t−j} αA^s, for j = 0 … L."""
        unit = self.product(())
        step = np.block([[self.matrices.sum(axis=0), unit], [0 * unit, unit]])
        rows = self._last_steps(np.append(self.initial, 0 * self.initial), step, self.length)
        return [row[len(unit) :] for row in rows]

    def _pairs_apart(self) -> Array:
        """Σ αA^s·A_w·A^r·A_wβ over s + |w| + r < t, as a corner of a power of a block matrix."""
        n, along = len(self.initial), self._along_words
        step = like(along, np.zeros((len(along), 2 * n + 1, 2 * n + 1)))
        step[:, :n, :n] = step[:, n:-1, n:-1] = self.matrices.sum(axis=0)
        step[:, :n, n:-1], step[:, n:-1, -1] = along, along.sum(axis=2)
        step[:, -1, -1] = like(along, 1)
        start = like(along, np.zeros((len(along), 1, 2 * n + 1)))
        start[:, 0, :n] = self.initial
        rows = self._last_steps(start, step, self.length + 1)
        return np.array([rows[len(word)][index, 0, -1] for index, word in enumerate(self.words)])

    def _last_steps(self, rows: Array, step: Array, steps: int) -> list[Array]:
        """rows·step^k for k = steps − j, or 0 if that is negative, for j = 0 … L."""
        if self.length > _EXACT_LENGTH:
            rows, step = balls(rows), balls(step)
        first = steps - self.block.window
        found = [after_steps(rows, step, max(first, 0))]
        for exponent in range(first + 1, steps + 1):
            found.append(found[-1] @ step if exponent > 0 else rows)
        return found[::-1]

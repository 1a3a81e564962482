"""Expectations and sums of squares in int64, with their errors, and with no overflow.

A *share* is a number from 0 to 1 in units of 2⁻⁶⁰. Every *value* is at most 2⁶⁰ in size.
Proof: "Sparse chains".
"""

from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from ..inputs.edges import Indices
from ..inputs.model import Model

Values = NDArray[np.int64]

BITS = 60
ONE = 2**BITS
_HALF = BITS // 2
_LOW = 2**_HALF - 1


def times(shares: Values | int, values: Values) -> Values:
    """Each share times its value: never above the product, and less than 2 below it."""
    share_high, share_low = shares >> _HALF, shares & _LOW
    high, low = values >> _HALF, values & _LOW
    # Each of the three products is at most 2⁶⁰ in size.
    low *= share_high
    low += high * share_low
    low >>= _HALF
    high *= share_high
    high += low
    return high


def fractions(packed: NDArray[Any]) -> Values:
    """A signed integer x of k bits stands for x/2^(k − 1). These are those, in units of 2⁻⁶⁰."""
    spare = 8 * packed.itemsize - 1 - BITS
    values = packed.astype(np.int64)
    return values >> spare if spare > 0 else values << -spare


def halved(values: Values, count: int) -> Values:
    """An upper bound on non-negative `values` divided by 2^`count`."""
    return (values >> min(count, BITS + 2)) + 1


class Steps:
    """The edges of a Markov chain, with probabilities rounded down to shares."""

    def __init__(self, size: int, sources: Indices, targets: Indices, shares: Values) -> None:
        self.size, self.sources, self.targets, self.shares = size, sources, targets, shares
        # An edge's term is off by less than 1 for its share, and 2 for the product.
        self.error = 3 * int(np.bincount(sources).max())

    @classmethod
    def of(cls, model: Model) -> "Steps":
        """`model` must be normalised, and of probabilistic form."""
        edges, one = model.edges, fmpq(ONE)
        shares = np.array([int((weight * one).floor()) for weight in edges.weights], dtype=np.int64)
        return cls(model.states, edges.sources, edges.targets, shares[edges.codes])

    def mean(self, values: Values) -> Values:
        """From each state, the mean of a value on its next edge, within `error`."""
        # A state's shares add up to at most 1, so no partial sum is far past 2⁶⁰.
        totals = np.zeros(self.size, dtype=np.int64)
        np.add.at(totals, self.sources, times(self.shares, values))
        return totals

    def jumps(self, function: Values) -> Values:
        """The change along each edge of a `function` of the states, of at most 2⁵⁹ in size."""
        return function.take(self.targets) - function.take(self.sources)


class SquareSums:
    """Upper bounds `totals` on weighted sums of squares, in units of 4^`shift`.

    The unit grows as terms are added, so that no total passes 2⁶⁰.
    """

    def __init__(self, size: int) -> None:
        self.totals = np.zeros(size, dtype=np.int64)
        self.shift = 0

    def add(self, values: Values, count: int = 1) -> None:
        """Adds the squares of the `values`, `count` times."""
        sizes = np.abs(values)
        top, held, extra = int(sizes.max()) >> self.shift, int(self.totals.max()), 0
        while (held >> 2 * extra) + 1 + count * ((top >> extra) + 1) ** 2 > ONE:
            extra += 1
        if extra:
            self.totals = halved(self.totals, 2 * extra)
            self.shift += extra
        sizes = halved(sizes, self.shift)
        self.totals += sizes * sizes * count

    def largest(self) -> int:
        """The largest sum, in units of 1."""
        return int(self.totals.max()) << 2 * self.shift

"""A chain with exact weights, as a case of a claim. States are numbered from 0."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from flint import fmpq

from verified_spectral.checker.inputs.model import Word
from verified_spectral.invite import exact

Row = tuple[fmpq, ...]


@dataclass(frozen=True)
class Theta:
    """θ = (π, P)."""

    initial: Row
    matrix: tuple[Row, ...]

    @classmethod
    def of(cls, initial: Sequence[int | fmpq], matrix: Iterable[Sequence[int | fmpq]]) -> "Theta":
        """From weights, which are scaled to sum to 1."""
        return cls(_scaled(initial), tuple(map(_scaled, matrix)))

    @property
    def states(self) -> range:
        return range(len(self.initial))

    @cached_property
    def law(self) -> dict[Word, fmpq]:
        return dict(exact.complete_lists(self.initial, self.matrix))

    @cached_property
    def decomposition(self) -> exact.Decomposition:
        return exact.decompose(self.matrix)

    @cached_property
    def weights(self) -> Row:
        return tuple(weight for row in (self.initial, *self.matrix) for weight in row)

    @cached_property
    def support(self) -> frozenset[int]:
        return frozenset(index for index, weight in enumerate(self.weights) if weight)

    @property
    def meets_a1(self) -> bool:
        """π > 0, and P is strongly connected."""
        return all(self.initial) and self.decomposition.closed_classes == (tuple(self.states),)

    def orderings(self) -> Iterator[Word]:
        """Every list of distinct states, possible or not."""
        for length in self.states:
            yield from permutations(self.states, length + 1)


def _scaled(weights: Sequence[int | fmpq]) -> Row:
    return tuple(fmpq(weight) / sum(weights) for weight in weights)

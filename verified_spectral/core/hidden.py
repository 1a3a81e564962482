"""A hidden Markov model's transitions, held as the two matrices whose product they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from verified_spectral.checker.inputs.edges import Edges, Entries
from verified_spectral.common.arguments import exact


class HiddenRow(NamedTuple):
    """A state emits by `emissions`, and moves to each of `targets` by its weight over `total`."""

    emissions: Mapping[int, fmpq]
    targets: Sequence[int]
    weights: Sequence[fmpq] | Sequence[Decimal]
    total: fmpq


@dataclass(frozen=True, eq=False)
class HiddenSteps(Sequence[Entries]):
    """Each symbol's matrix, multiplied out on first use: scoring a large model never needs it.

    Each of the `rows`, which are by state, is a probability vector.
    """

    symbol_count: int
    rows: Mapping[int, HiddenRow]

    @cached_property
    def _matrices(self) -> tuple[Entries, ...]:
        matrices: tuple[Entries, ...] = tuple({} for _ in range(self.symbol_count))
        for state, row in self.rows.items():
            pairs = [(state, target) for target in row.targets]
            weights = list(map(exact, row.weights))
            for symbol, chance in row.emissions.items():
                share = chance / row.total
                matrices[symbol].update(zip(pairs, (share * w for w in weights), strict=True))
        return matrices

    def __len__(self) -> int:
        return self.symbol_count

    def __getitem__(self, index: Any) -> Any:
        return self._matrices[index]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, HiddenSteps | Edges | tuple):
            return NotImplemented
        return Edges.of(self) == Edges.of(other)

    def __hash__(self) -> int:
        return self.symbol_count

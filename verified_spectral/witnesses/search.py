"""What every part of the search shares, and the two ways in which it can end early."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from verified_spectral.checker.arithmetic.budget import Budget, TooMuchWork
from verified_spectral.common.arguments import DEFAULT_SECONDS

Witness = dict[str, Any]

_LEAST_PRECISION = 160


class Refutation(Exception):
    """The model has no certificate. The message says why, and `witness` shows it."""

    def __init__(self, reason: str, witness: Witness) -> None:
        super().__init__(reason)
        self.witness = witness


class NoAnswer(Exception):
    """The search ran out of things to try."""


@dataclass
class Search:
    # The time allowed for finding a cone.
    seconds: float = DEFAULT_SECONDS
    # Charged as the checker will be, so that what is found can be checked.
    budget: Budget = field(default_factory=Budget)
    notices: list[str] = field(default_factory=list)
    precision: int = _LEAST_PRECISION

    def need_extra_bits(self, bits: int) -> None:
        self.precision = max(self.precision, _LEAST_PRECISION + bits)

    @contextmanager
    def unless_too_costly(self, result: str) -> Iterator[None]:
        """Gives up one result, with a notice, and lets the others come."""
        try:
            yield
        except TooMuchWork as error:
            self.notices.append(f"Skipped {result}: {error}.")

"""What every part of the search shares, and the two ways in which it can end early."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypedDict

from verified_spectral.checker.arithmetic.budget import Budget, Progress, TooMuchWork
from verified_spectral.common.arguments import DEFAULT_SECONDS

# Part of a certificate's JSON. The search only writes these; the checker alone reads them.
Witness = dict[str, object]

# Enough for the search's own estimates, whatever precision the caller has set.
ESTIMATE_BITS = 53
_LEAST_PRECISION = 160


class Counterexample(TypedDict, total=False):
    """A word with its negative weight, or the closed classes that rule a certificate out."""

    word: list[str]
    value: str
    closed_classes: list[list[int]]


class Refutation(Exception):
    """The model has no certificate. The message says why, and `witness` shows it."""

    def __init__(self, reason: str, witness: Counterexample) -> None:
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
    # The bits that the checker's balls will need.
    precision: int = _LEAST_PRECISION
    # Called with the name of each costly step.
    progress: Progress | None = None
    # The radii whose witnesses are not wanted.
    without: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.budget.progress = self.progress or self.budget.progress

    def need_extra_bits(self, bits: int) -> None:
        """Raises the precision to at least this many `bits` above the usual."""
        self.precision = max(self.precision, _LEAST_PRECISION + bits)

    @contextmanager
    def share(self, most: int) -> Iterator[Budget]:
        """A budget of at `most` this much. Its work counts only if the block finishes."""
        allowed = min(most, self.budget.left)
        part = Budget(allowed, self.progress)
        yield part
        self.budget.left -= allowed - part.left

    @contextmanager
    def unless_too_costly(self, result: str) -> Iterator[None]:
        """Gives up one `result`, with a notice, and lets the others come."""
        try:
            yield
        except TooMuchWork as error:
            self.notices.append(f"Skipped {result}: {error}.")

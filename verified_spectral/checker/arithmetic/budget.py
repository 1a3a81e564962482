"""Accounting of work, so that an expensive step is refused before it starts."""

from dataclasses import dataclass

from ..inputs.limits import MAX_STEP_WORK, MAX_WORK
from ..inputs.parsing import Malformed


class TooMuchWork(Malformed):
    """A step would pass the work limit."""


@dataclass
class Budget:
    """Estimated work still allowed. A unit is about one machine-word multiplication."""

    left: int = MAX_WORK

    def spend(self, work: int, purpose: str) -> None:
        if work > min(self.left, MAX_STEP_WORK):
            raise TooMuchWork(f"{purpose} would pass the work limit")
        self.left -= work


def multiplication_cost(bits: int) -> int:
    """The work of one product of two numbers of this size, inside a library call."""
    limbs = bits // 64 + 1
    return 10 + limbs * min(limbs, 200)

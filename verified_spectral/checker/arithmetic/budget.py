"""Accounting of work, so that an expensive step is refused before it starts."""

from collections.abc import Callable
from dataclasses import dataclass

from ..inputs.limits import MAX_STEP_WORK, MAX_WORK
from ..inputs.parsing import Malformed

Progress = Callable[[str], None]


class TooMuchWork(Malformed):
    """A step would pass the work limit."""


@dataclass
class Budget:
    """The work still allowed, in the units of `costs.py`. `progress` hears of each step."""

    left: int = MAX_WORK
    progress: Progress | None = None

    @property
    def spent(self) -> int:
        return MAX_WORK - self.left

    def require(self, work: int, step: str) -> None:
        """Raises `TooMuchWork`, naming the `step`, unless this much `work` is allowed."""
        if work > min(self.left, MAX_STEP_WORK):
            raise TooMuchWork(f"{step} would pass the work limit")

    def spend(self, work: int, step: str) -> None:
        """Like `require`, and deducts the `work`."""
        self.require(work, step)
        self.left -= work
        self.announce(step)

    def announce(self, step: str) -> None:
        """Tells `progress` that a `step` begins."""
        if self.progress:
            self.progress(step)

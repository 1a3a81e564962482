"""What a radius is to the checker: its inputs, its constants, and its row in the table."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from flint import fmpq

from ..arithmetic.budget import Budget
from ..inputs.parsing import Node
from ..inputs.query import Data, Query
from ..mixing.geometry import Geometry
from ..mixing.rates import Mixing
from .poisson import Poisson
from .windows import Labels


class Bound(ABC):
    """The constants of one radius. Its formula is a pure function of them, and falls with t."""

    @abstractmethod
    def radius(self, length: int, delta: fmpq) -> fmpq:
        """An r with P(‖Ĥ − H̄_t‖₂ > r) ≤ `delta` at t = `length`."""

    def any_start_radius(self, length: int, delta: fmpq) -> fmpq | None:
        """The same wherever the trajectory starts, if the theorem says so much."""
        return None


@dataclass(frozen=True)
class Inputs:
    """What a scenario has verified before any radius is derived."""

    data: Data
    query: Query
    geometry: Geometry
    budget: Budget
    mixing: Mixing | None = None
    poisson: Poisson | None = None
    # Given if the windows carry weights. `poisson` is then that of the weighted counts.
    labels: Labels | None = None

    def required_poisson(self, witness: Node) -> Poisson:
        """The Poisson solution, without which `witness` is malformed."""
        return self.poisson or witness.fail("it needs the witness `poisson`")


@dataclass(frozen=True)
class RadiusRule:
    name: str
    # The radius is derived exactly when this witness is present; None if it needs none.
    witness: str | None
    # Ids in the ledger.
    assumes: tuple[str, ...]
    scenarios: tuple[Data, ...]
    derive: Callable[[Inputs, Node], Bound]

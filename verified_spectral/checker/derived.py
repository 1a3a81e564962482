"""All that the checker derives from a certificate, and how the radii become claims."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from flint import fmpq

from .arithmetic.rounding import least, precision
from .claims import AtLeast, Claims, Upper, upper_claim
from .inputs.changes import Changes
from .inputs.environment import Coupling
from .inputs.model import Model
from .inputs.query import Data, Query
from .mixing.rates import Mixing
from .radii.rule import Bound
from .radii.table import RADII, listed_names


@dataclass(frozen=True, kw_only=True)
class Derived:
    data: Data
    # As the certificate states it. Under a policy it is the environment's, over pairs.
    model: Model
    coupling: Coupling | None = None
    query: Query
    # Under a policy, that of the environment and the policy together.
    mixing: Mixing | None = None
    # The constants of each radius that the witnesses show, by its name.
    bounds: Mapping[str, Bound]
    claims: Claims
    precision: int
    work: int
    # `verify` reads these from the file.
    claimed_radius: fmpq | None = None
    repaired: bool = False
    changes: Changes = field(default_factory=Changes)

    def radii(self, length: int) -> dict[str, fmpq]:
        """Each radius that is shown, for data of any `length`."""
        with precision(self.precision):
            return {name: b.radius(length, self.query.delta) for name, b in self.bounds.items()}

    def any_start_radius(self, length: int) -> fmpq | None:
        """The least radius at `length` that holds wherever the trajectory starts."""
        with precision(self.precision):
            return _any_start_radius(self.bounds, length, self.query.delta)


def no_claims(states: int | None = None) -> Claims:
    """The claims about a model with this many `states` and no certificate."""
    return Claims(states=states, radius=dict.fromkeys((*listed_names("trajectory"), "best")))


def best_radius(bounds: Mapping[str, Bound], length: int, delta: fmpq) -> fmpq:
    """No radius depends on the data, so the least of `bounds` holds at the same `delta`."""
    return min(bound.radius(length, delta) for bound in bounds.values())


def radius_claims(
    bounds: Mapping[str, Bound], query: Query, data: Data, trivial_square: fmpq
) -> Claims:
    """The claims that `bounds` give. No error's square can exceed `trivial_square`."""
    length, delta = query.length, query.delta
    radii = {name: bound.radius(length, delta) for name, bound in bounds.items()}
    nothing = dict.fromkeys((*listed_names(data), "best"))

    def with_best(values: Mapping[str, fmpq | int | None]) -> dict[str, Upper | None]:
        shown = {name: value for name, value in values.items() if value is not None}
        shown |= {"best": min(shown.values(), default=None)}
        return nothing | {name: upper_claim(value) for name, value in shown.items()}

    def sample_size(bound: Bound) -> int | None:
        return least(lambda t: bool(bound.radius(t, delta) <= query.target_error))

    return Claims(
        states=None,
        radius=with_best(radii),
        vacuous=AtLeast(tuple(name for name, r in radii.items() if r**2 >= trivial_square)),
        sample_size=query.target_error
        and with_best({n: sample_size(b) for n, b in bounds.items()}),
        any_start_radius=upper_claim(_any_start_radius(bounds, length, delta)),
        assumes=AtLeast(tuple(id for rule in RADII if rule.name in bounds for id in rule.assumes)),
    )


def _any_start_radius(bounds: Mapping[str, Bound], length: int, delta: fmpq) -> fmpq | None:
    radii = (bound.any_start_radius(length, delta) for bound in bounds.values())
    return min((radius for radius in radii if radius is not None), default=None)

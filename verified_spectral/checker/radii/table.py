"""Claims that follow from radii, each given as a function of the length."""

from collections.abc import Mapping

from flint import fmpq

from ..claims import AtLeast, Claims, upper_claim
from ..inputs.query import Query
from .formulas import Radius, least

TRAJECTORY_RADII = ("theorem3", "sharpened", "variance", "martingale")


def radius_claims(radii: Mapping[str, Radius | None], query: Query, trivial_square: fmpq) -> Claims:
    """`radius`, `vacuous` and `sample_size`. No error's square can exceed `trivial_square`."""
    named = {**radii, "best": best_of(radii)}
    values = {name: radius and radius(query.length) for name, radius in named.items()}
    vacuous = [name for name in radii if (r := values[name]) and r**2 >= trivial_square]
    sample_size = None
    if (target := query.target_error) is not None:
        sample_size = {
            name: radius and upper_claim(_length_for(radius, target))
            for name, radius in named.items()
        }
    return {
        "radius": {name: upper_claim(value) for name, value in values.items()},
        "vacuous": AtLeast(tuple(vacuous)),
        "sample_size": sample_size,
    }


def best_of(radii: Mapping[str, Radius | None]) -> Radius | None:
    """No radius depends on the data, so the least of them holds at the same δ."""
    shown = [radius for radius in radii.values() if radius]
    return (lambda length: min(radius(length) for radius in shown)) if shown else None


def _length_for(radius: Radius, target: fmpq) -> int | None:
    return least(lambda length: bool(radius(length) <= target))

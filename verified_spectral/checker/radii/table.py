"""The table of radii. docs/contributing.md says how to add a row."""

from collections.abc import Mapping

from ..inputs.parsing import Node
from ..inputs.query import Data
from .martingale import derive_martingale
from .moment import derive_moment
from .rule import Bound, Inputs, RadiusRule
from .theorem3 import derive_sharpened, derive_theorem3
from .theorem4 import derive_theorem4
from .variance import derive_variance

RADII = (
    RadiusRule(
        "theorem3",
        witness="rate",
        assumes=("spectral.theorem1", "spectral.theorem2", "spectral.theorem3"),
        scenarios=("trajectory",),
        derive=derive_theorem3,
    ),
    RadiusRule(
        "sharpened",
        witness="rate",
        assumes=("spectral.theorem1", "project.sharpened"),
        scenarios=("trajectory",),
        derive=derive_sharpened,
    ),
    RadiusRule(
        "variance",
        witness="poisson",
        assumes=("project.variance",),
        scenarios=("trajectory", "controlled"),
        derive=derive_variance,
    ),
    RadiusRule(
        "martingale",
        witness="martingale",
        assumes=("project.martingale", "cited.pinelis", "cited.freedman"),
        scenarios=("trajectory", "controlled"),
        derive=derive_martingale,
    ),
    RadiusRule(
        "moment",
        witness="moment",
        assumes=("project.moment",),
        scenarios=("trajectory", "controlled"),
        derive=derive_moment,
    ),
    RadiusRule(
        "theorem4",
        witness=None,
        assumes=("spectral.theorem4",),
        scenarios=("strings",),
        derive=derive_theorem4,
    ),
)


def listed_names(data: Data) -> list[str]:
    """The keys of `radius` for this kind of `data`. A trajectory's are always among them."""
    return [rule.name for rule in RADII if {"trajectory", data} & set(rule.scenarios)]


def witness_names(data: Data) -> list[str]:
    """The witnesses of the radii for this kind of `data`."""
    return [rule.witness for rule in RADII if rule.witness and data in rule.scenarios]


def derive_bounds(inputs: Inputs, witnesses: Mapping[str, Node]) -> dict[str, Bound]:
    """Each radius that applies to `inputs` and has its witness among `witnesses`."""
    rules = [rule for rule in RADII if inputs.data in rule.scenarios]
    given = ((rule, witnesses[rule.witness] if rule.witness else Node({})) for rule in rules)
    return {rule.name: rule.derive(inputs, node) for rule, node in given if not node.is_null}

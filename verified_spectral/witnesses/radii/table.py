"""The search's side of the table of radii: a row for each of the checker's."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from verified_spectral.checker import RADII
from verified_spectral.checker.radii.rule import Inputs
from verified_spectral.witnesses.radii.martingale import martingale_witness
from verified_spectral.witnesses.radii.moment import moment_witness
from verified_spectral.witnesses.search import Search, Witness


@dataclass(frozen=True)
class RadiusFinder:
    # Where the radius comes from, in a few words for users.
    method: str
    # None if the witnesses of the process and of Poisson's equation are all that it needs.
    # A finder that returns None leaves a notice that says why.
    find: Callable[[Inputs, Search], Witness | None] | None = None


FINDERS = {
    "theorem3": RadiusFinder("Balle and Maillard's formula"),
    "sharpened": RadiusFinder("their proof, with better constants"),
    "variance": RadiusFinder("the error's mean square"),
    "martingale": RadiusFinder("the variance of each step", martingale_witness),
    "moment": RadiusFinder("a high moment of the error", moment_witness),
    "theorem4": RadiusFinder("Denis et al.'s formula for strings"),
}
METHODS = {name: finder.method for name, finder in FINDERS.items()}


def radius_witnesses(inputs: Inputs, search: Search, found: Collection[str] = ()) -> Witness:
    """The witness of each radius that applies to `inputs`, but for those `found` already."""
    witnesses: Witness = {}
    for rule in RADII:
        find = None if rule.name in search.without else FINDERS[rule.name].find
        if find and rule.witness and inputs.data in rule.scenarios and rule.name not in found:
            with search.unless_too_costly(f"the {rule.name} radius"):
                if (witness := find(inputs, search)) is not None:
                    witnesses[rule.witness] = witness
    return witnesses

"""That a model is a stochastic process, and how it mixes.

Inputs: the model, and the witnesses `cones`, `powers` or `walks`, and `rate`.
Shows: f(w) ≥ 0, f(ε) = 1 and Σ_σ f(wσ) = f(w), by the weights' signs or a cone. Proof: "Cones".
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ..arithmetic.balls import largest
from ..arithmetic.budget import Budget
from ..arithmetic.graph import closed_classes, period
from ..arithmetic.sums import SUMMING
from ..cones import verify_cones
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected
from ..sparse.walks import walk_mixing
from .geometry import Geometry
from .rates import Mixing, mixing_of, orthant_mixing

PROCESS_WITNESSES = ("cones", "powers", "walks", "rate")


@dataclass(frozen=True)
class Process:
    geometry: Geometry
    period: int | None
    mixing: Mixing | None
    # Whether a cone other than the orthant is in use.
    signed: bool
    # Whether the mixing comes from `walks`.
    sparse: bool = False


def geometry_of(model: Model, cones: Node, budget: Budget) -> Geometry:
    """Verifies that `model` is stochastic: by the witness `cones`, or else by its signs."""
    if model.summing_work:
        budget.spend(model.summing_work, SUMMING)
    if not cones.is_null:
        return verify_cones(model, cones, budget)
    if not model.has_probabilistic_form:
        raise Rejected("model: its weights are not probabilities, and no cone is given")
    model.require_normalised()
    return Geometry(model, largest, decay=None, probabilistic=model)


def verify_process(model: Model, witnesses: Mapping[str, Node], budget: Budget) -> Process:
    """`witnesses` has the fields in PROCESS_WITNESSES; a null `rate` asks for no mixing."""
    cones, powers, walks, rate = (witnesses[name] for name in PROCESS_WITNESSES)
    geometry = geometry_of(model, cones, budget)
    if not cones.is_null:
        for other in (powers, walks):
            if not other.is_null:
                other.fail("it does not go with cones")
        if geometry.decay is None and not rate.is_null:
            raise Rejected(f"{rate.place}: the cone shows no decay")
        mixing = None if geometry.decay is None or rate.is_null else mixing_of(geometry.decay, rate)
        return Process(geometry, 1 if mixing else None, mixing, signed=True)
    classes = closed_classes(model.successors)
    if len(classes) > 1:
        raise Rejected(f"model: it has {len(classes)} closed classes")
    mixing = None
    if not walks.is_null:
        if not powers.is_null:
            powers.fail("it does not go with walks")
        mixing = walk_mixing(model, walks, rate, budget)
    elif not (powers.is_null and rate.is_null):
        mixing = orthant_mixing(model, powers, rate, budget)
    cycle = period(model.successors, classes[0])
    return Process(geometry, cycle, mixing, signed=False, sparse=not walks.is_null)

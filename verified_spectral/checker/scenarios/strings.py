"""Theorem 4's radius, for independent strings from a model that stops."""

from flint import arb, fmpq

from ..arithmetic.balls import row
from ..arithmetic.budget import Budget
from ..arithmetic.graph import closed_classes
from ..arithmetic.rounding import upper
from ..claims import AtLeast, Claims
from ..inputs.model import Model
from ..inputs.parsing import Rejected
from ..inputs.query import Query
from ..radii.backward import Backward
from ..radii.formulas import Radius, theorem4_exponent, theorem4_radius
from ..radii.table import TRAJECTORY_RADII, radius_claims


def string_claims(model: Model, query: Query, budget: Budget) -> Claims:
    """A string is what the model emits before its first end symbol; H(u, v) = P(string = uv)."""
    if model.end_symbol is None or not model.has_probabilistic_form:
        raise Rejected("model: strings need an end symbol and non-negative weights")
    model.require_normalised()
    end = model.alphabet.index(model.end_symbol)
    if endless_classes(model, end):
        raise Rejected("model: from some states it never stops")
    block = query.block
    if any(end in word for word in block.prefixes + block.suffixes):
        raise Rejected("query: a word of the basis holds the end symbol")
    budget.spend(block.listing_work, "the block's words")
    strings = {(*word, end): count for word, count in block.multiplicity.items()}
    backward = Backward(model.transitions, model.final, strings, budget)
    start = row(model.initial)
    mass = upper(sum((n * (start * backward[word])[0, 0] for word, n in strings.items()), arb(0)))
    exponent = theorem4_exponent(query.delta)
    radii: dict[str, Radius | None] = dict.fromkeys(TRAJECTORY_RADII)
    radii["theorem4"] = lambda count: theorem4_radius(mass, exponent, count)
    # One string's block is a partial permutation matrix, so both blocks have norm at most 1.
    claims = radius_claims(radii, query, trivial_square=fmpq(4))
    return claims | {"states": model.states, "assumes": AtLeast(("spectral.theorem4",))}


def endless_classes(model: Model, end: int) -> list[list[int]]:
    """The closed classes that never emit the end symbol."""
    stopping = {source for source, _ in model.transitions[end]}
    return [states for states in closed_classes(model.successors) if stopping.isdisjoint(states)]

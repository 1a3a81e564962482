"""Every claim about learning a model from independent strings.

Inputs: a probabilistic model with an end symbol, and a query.
Shows: it stops with probability 1, so Theorem 4 applies. Proof: "Independent strings".
"""

from dataclasses import replace

from flint import ctx, fmpq

from ..arithmetic.budget import Budget
from ..arithmetic.graph import closed_classes
from ..derived import Derived, radius_claims
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected
from ..inputs.query import Query
from ..mixing.process import geometry_of
from ..radii.rule import Inputs
from ..radii.table import derive_bounds, witness_names


def derive_strings(model: Model, query: Query, witnesses: Node, budget: Budget) -> Derived:
    """What `witnesses` show of `model` and `query`, within the `budget`."""
    fields = witnesses.fields(optional=witness_names("strings"))
    if model.end_symbol is None or not model.has_probabilistic_form:
        raise Rejected("model: strings need an end symbol and non-negative weights")
    geometry = geometry_of(model, Node(None), budget)
    end = model.alphabet.index(model.end_symbol)
    if endless_classes(model, end):
        raise Rejected("model: from some states it never stops")
    if any(end in word for word in query.block.prefixes + query.block.suffixes):
        raise Rejected("query: a word of the basis holds the end symbol")
    bounds = derive_bounds(Inputs("strings", query, geometry, budget), fields)
    # One string's block is a partial permutation matrix, so both blocks have norm at most 1.
    claims = radius_claims(bounds, query, "strings", trivial_square=fmpq(4))
    return Derived(
        data="strings",
        model=model,
        query=query,
        bounds=bounds,
        claims=replace(claims, states=model.states),
        precision=int(ctx.prec),
        work=budget.spent,
    )


def endless_classes(model: Model, end: int) -> list[list[int]]:
    """The closed classes of `model` that never emit the symbol `end`."""
    stopping = {source for source, _ in model.transitions[end]}
    return [states for states in closed_classes(model.successors) if stopping.isdisjoint(states)]

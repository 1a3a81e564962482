"""Every claim about learning a model from one trajectory.

Inputs: a model, a query and their witnesses.
Shows: the least radius r is a radius, and 2r + b(t) < σ_n(h) reveals the rank. Proof: "The rank".
"""

from collections.abc import Mapping
from dataclasses import replace

from flint import ctx, fmpq

from ..arithmetic.budget import Budget
from ..arithmetic.rounding import least
from ..claims import AtLeast, Claims, Lower, Upper, upper_claim
from ..derived import Derived, best_radius, radius_claims
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected
from ..inputs.query import Query
from ..learning.singular_values import spectrum_of
from ..mixing.process import PROCESS_WITNESSES, Process, verify_process
from ..radii.poisson import Poisson
from ..radii.quantile import quantile_bound
from ..radii.rule import Bound, Inputs
from ..radii.table import derive_bounds, witness_names
from ..radii.theorem3 import entry_radius
from ..radii.windows import Labels

# The paper states these two results again for signed models.
_UNDER_A_CONE = {"spectral.lemma2": "spectral.lemma4", "spectral.theorem3": "spectral.theorem5"}


def derive_trajectory(model: Model, query: Query, witnesses: Node, budget: Budget) -> Derived:
    """What `witnesses` show of `model` and `query`, within the `budget`."""
    names = (*PROCESS_WITNESSES, "spectrum", "quantile", *witness_names("trajectory"))
    fields = witnesses.fields(optional=names)
    process = verify_process(model, fields, budget)
    geometry, mixing, block = process.geometry, process.mixing, query.block
    poisson = None
    if not fields["poisson"].is_null:
        poisson = Poisson(geometry.model, block, fields["poisson"], budget, geometry.beta_norm)
    inputs = Inputs("trajectory", query, geometry, budget, mixing, poisson)
    derived = derive_process(model, process, inputs, fields, fmpq(block.dimension))
    if not derived.bounds:
        raise Rejected("witnesses: they give no radius")
    if mixing is None:
        return derived
    entry = entry_radius(block.window, mixing.constant, mixing.theta, query.length, query.delta)
    return replace(derived, claims=replace(derived.claims, entry_radius=Upper(entry)))


def derive_process(
    model: Model, process: Process, inputs: Inputs, fields: Mapping[str, Node], trivial_square: fmpq
) -> Derived:
    """What a trajectory of `process` shows of the stated `model`, with or without a policy.

    `fields` are the witnesses. No error's square can exceed `trivial_square`.
    """
    bounds, mixing = derive_bounds(inputs, fields), process.mixing
    claims = radius_claims(bounds, inputs.query, inputs.data, trivial_square)
    if not fields["spectrum"].is_null:
        ranked = model if inputs.data == "controlled" else None
        claims = _with_learning(claims, bounds, inputs, fields["spectrum"], ranked)
    ids = {*claims.assumes.names, *(("project.mixing", "spectral.lemma2") if mixing else ())}
    if not fields["quantile"].is_null:
        poisson = inputs.required_poisson(fields["quantile"])
        labels = inputs.labels or Labels.plain(poisson.model)
        if low := quantile_bound(poisson, labels, inputs.query, fields["quantile"], inputs.budget):
            claims = replace(claims, quantile_lower_bound=Lower(low))
            ids |= {"project.quantile", "cited.selberg"}
    if process.signed:
        ids = {"project.cones", *(_UNDER_A_CONE.get(name, name) for name in ids)}
    claims = replace(
        claims,
        states=process.geometry.model.states,
        period=process.period,
        mixing=mixing.claims() if mixing else None,
        assumes=AtLeast(tuple(sorted(ids))),
    )
    return Derived(
        data=inputs.data,
        model=model,
        query=inputs.query,
        mixing=mixing,
        bounds=bounds,
        claims=claims,
        precision=int(ctx.prec),
        work=inputs.budget.spent,
    )


def _with_learning(
    claims: Claims, bounds: Mapping[str, Bound], inputs: Inputs, witness: Node, ranked: Model | None
) -> Claims:
    poisson = inputs.required_poisson(witness)
    length, delta = inputs.query.length, inputs.query.delta
    spectrum = spectrum_of(poisson, length, witness, inputs.budget, ranked)
    if spectrum is None:
        return claims
    rank_length = None
    if (sigma := spectrum.stationary_sigma) is not None:
        bias = poisson.bias
        rank_length = least(lambda t: bool(2 * best_radius(bounds, t, delta) + bias(t) < sigma))
    predictions = spectrum.prediction_radii(best_radius(bounds, length, delta)) or {}
    ids = ("project.rank", "cited.weyl", *(("project.prediction",) if predictions else ()))
    return replace(
        claims,
        rank=spectrum.rank,
        sigma_n=spectrum.sigma and Lower(spectrum.sigma),
        rank_length=upper_claim(rank_length),
        prediction_radius={str(k): Upper(radius) for k, radius in predictions.items()} or None,
        assumes=AtLeast((*claims.assumes.names, *ids)),
    )

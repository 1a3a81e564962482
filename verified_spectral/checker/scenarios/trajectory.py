"""Every claim about learning a model from one trajectory.

Inputs: a model, a query and their witnesses.
Shows: the least radius r is a radius, and 2r + b(t) < σ_n(h) reveals the rank. Proof: "The rank".
"""

from collections.abc import Mapping
from dataclasses import replace

from flint import ctx, fmpq

from ..arithmetic.budget import Budget
from ..arithmetic.rounding import least
from ..claims import AtLeast, BySymbol, Claims, Lower, Upper, upper_claim
from ..derived import Derived, best_radius, radius_claims
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected
from ..inputs.query import Query
from ..learning.singular_values import spectrum_of
from ..mixing.process import PROCESS_WITNESSES, Process, verify_process
from ..radii.poisson import Poisson
from ..radii.quantile import quantile_bound
from ..radii.rule import Bound, Inputs
from ..radii.stationary import symbol_intervals
from ..radii.table import derive_bounds, witness_names
from ..radii.theorem3 import entry_radius
from ..radii.windows import Labels
from ..sparse.potentials import derive_potentials

# The paper states these two results again for signed models.
_UNDER_A_CONE = {"spectral.lemma2": "spectral.lemma4", "spectral.theorem3": "spectral.theorem5"}


def derive_trajectory(model: Model, query: Query, witnesses: Node, budget: Budget) -> Derived:
    """What `witnesses` show of `model` and `query`, within the `budget`."""
    names = (*PROCESS_WITNESSES, "potentials", "spectrum", "quantile", *witness_names("trajectory"))
    fields = witnesses.fields(optional=names)
    process = verify_process(model, fields, budget)
    geometry, mixing, block = process.geometry, process.mixing, query.block
    poisson = None
    if not fields["poisson"].is_null:
        poisson = Poisson(geometry.model, block, fields["poisson"], budget, geometry.beta_norm)
    inputs = Inputs("trajectory", query, geometry, budget, mixing, poisson)
    sparse, intervals = {}, None
    if not fields["potentials"].is_null:
        if process.signed or not fields["martingale"].is_null:
            fields["potentials"].fail("it does not go with cones, or with martingale")
        martingale, intervals = derive_potentials(model, block, fields["potentials"], budget)
        sparse = {"martingale": martingale}
    derived = derive_process(model, process, inputs, fields, fmpq(block.dimension), sparse)
    if not derived.bounds:
        raise Rejected("witnesses: they give no radius")
    if poisson and not intervals:
        intervals = symbol_intervals(poisson, fields["poisson"], budget)
    claims = replace(derived.claims, stationary=_by_symbol(model, intervals))
    if mixing:
        entry = entry_radius(block.window, mixing.constant, mixing.theta, query.length, query.delta)
        claims = replace(claims, entry_radius=Upper(entry))
    return replace(derived, claims=claims, work=budget.spent)


def _by_symbol(model: Model, intervals: list[tuple[fmpq, fmpq]] | None) -> BySymbol | None:
    if intervals is None:
        return None
    clipped = ((Lower(max(low, fmpq(0))), Upper(min(high, fmpq(1)))) for low, high in intervals)
    return BySymbol(zip(model.alphabet, clipped, strict=True))


def derive_process(
    model: Model,
    process: Process,
    inputs: Inputs,
    fields: Mapping[str, Node],
    trivial_square: fmpq,
    sparse: Mapping[str, Bound] | None = None,
) -> Derived:
    """What a trajectory of `process` shows of the stated `model`, with or without a policy.

    `fields` are the witnesses. No error's square can exceed `trivial_square`. `sparse` has the
    radii that the witness `potentials` gave.
    """
    bounds, mixing = {**derive_bounds(inputs, fields), **(sparse or {})}, process.mixing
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
    if sparse or process.sparse:
        ids.add("project.sparse")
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

"""Every claim about learning a model from one trajectory."""

from functools import partial

from flint import fmpq

from ..arithmetic.budget import Budget
from ..claims import AtLeast, Claims, Lower, Upper, upper_claim
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected
from ..inputs.query import Query
from ..learning.singular_values import Spectrum, spectrum_of
from ..mixing.geometry import Geometry
from ..mixing.process import PROCESS_WITNESSES, Process, verify_process
from ..mixing.rates import Mixing
from ..radii import formulas
from ..radii.formulas import Radius
from ..radii.martingale import martingale_of, steps_of
from ..radii.poisson import Poisson
from ..radii.table import TRAJECTORY_RADII, best_of, radius_claims
from ..radii.variance import variance_of
from ..radii.windows import Labels

TRAJECTORY_WITNESSES = (*PROCESS_WITNESSES, "poisson", "martingale", "spectrum")


def trajectory_claims(
    model: Model, query: Query, witnesses: dict[str, Node], budget: Budget
) -> Claims:
    process = verify_process(model, witnesses, budget)
    geometry, mixing = process.geometry, process.mixing
    block, length, delta = query.block, query.length, query.delta
    radii: dict[str, Radius | None] = dict.fromkeys(TRAJECTORY_RADII)
    from_any_start = []
    poisson = spectrum = None
    if not witnesses["poisson"].is_null:
        poisson = Poisson(geometry.model, block, witnesses["poisson"], budget, geometry.beta_norm)
        variance = variance_of(poisson)
        radii["variance"] = partial(variance.radius, delta=delta)
        from_any_start.append(variance.radius(length, delta) + poisson.bias(length))
    if not witnesses["martingale"].is_null:
        martingale = _martingale(geometry, poisson, query, witnesses["martingale"], budget)
        radii["martingale"] = martingale
        from_any_start.append(martingale(length))
    if mixing:
        radii |= _mixing_radii(mixing, poisson, query)
    best = best_of(radii)
    if best is None:
        raise Rejected("witnesses: they give no radius")
    learning: Claims = dict.fromkeys(("rank", "sigma_n", "rank_length", "prediction_radius"))
    if not witnesses["spectrum"].is_null:
        if poisson is None:
            witnesses["spectrum"].fail("it needs the witness `poisson`")
        if spectrum := spectrum_of(poisson, length, witnesses["spectrum"], budget):
            learning = learning_claims(spectrum, poisson, best, length)
    entry = mixing and formulas.entry_radius(
        block.window, mixing.constant, mixing.theta, length, delta
    )
    return {
        "states": geometry.model.states,
        "period": process.period,
        "mixing": mixing and mixing.claims(),
        **radius_claims(radii, query, trivial_square=fmpq(block.dimension)),
        "entry_radius": upper_claim(entry),
        "any_start_radius": upper_claim(min(from_any_start, default=None)),
        **learning,
        "assumes": assumptions(process, radii, learning),
    }


def _mixing_radii(mixing: Mixing, poisson: Poisson | None, query: Query) -> dict[str, Radius]:
    window, dimension, delta = query.block.window, query.block.dimension, query.delta

    def mass(length: int) -> fmpq:
        # The words of one pair of lengths have probabilities that sum to at most 1.
        most = fmpq(query.block.layers)
        return most if poisson is None else min(most, poisson.mass(length))

    return {
        "theorem3": lambda length: formulas.theorem3_radius(
            window, dimension, mass(length), mixing.constant, mixing.theta, length, delta
        ),
        "sharpened": lambda length: formulas.sharpened_radius(
            window, dimension, mass(length), mixing.sum_mu, length, delta
        ),
    }


def _martingale(
    geometry: Geometry, poisson: Poisson | None, query: Query, witness: Node, budget: Budget
) -> Radius:
    fields = witness.fields(optional=("poisson", "psi"))
    chain = geometry.probabilistic
    if chain is None:
        raise Rejected(f"{witness.place}: no equivalent probabilistic automaton is shown")
    if not fields["poisson"].is_null or poisson is None or poisson.model is not chain:
        poisson = Poisson(chain, query.block, fields["poisson"], budget)
    martingale = martingale_of(steps_of(poisson, Labels.plain(chain), budget), fields["psi"])
    return partial(martingale.radius, delta=query.delta)


def learning_claims(spectrum: Spectrum, poisson: Poisson, best: Radius, length: int) -> Claims:
    rank_length = None
    if (sigma := spectrum.stationary_sigma) is not None:
        rank_length = formulas.least(lambda t: bool(2 * best(t) + poisson.bias(t) < sigma))
    predictions = spectrum.prediction_radii(best(length))
    return {
        "rank": spectrum.rank,
        "sigma_n": spectrum.sigma and Lower(spectrum.sigma),
        "rank_length": upper_claim(rank_length),
        "prediction_radius": {str(k): Upper(r) for k, r in predictions.items()}
        if predictions
        else None,
    }


def assumptions(process: Process, radii: dict[str, Radius | None], learning: Claims) -> AtLeast:
    """The ids, in the ledger, of the theorems that the claims rest on."""
    ids = ["project.cones"] if process.signed else []
    if process.mixing:
        paper = ("lemma4", "theorem5") if process.signed else ("lemma2", "theorem3")
        ids += [f"spectral.{name}" for name in ("theorem1", "theorem2", *paper)]
        ids += ["project.mixing", "project.sharpened"]
    if radii["variance"]:
        ids += ["project.variance"]
    if radii["martingale"]:
        ids += ["project.martingale", "cited.pinelis", "cited.freedman"]
    if learning["rank"]:
        ids += ["project.rank", "cited.weyl"]
    if learning["prediction_radius"]:
        ids += ["project.prediction"]
    return AtLeast(tuple(sorted(ids)))

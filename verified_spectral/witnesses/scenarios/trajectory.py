"""The certificate for learning a model from one trajectory."""

from dataclasses import replace

from verified_spectral.automata import Automaton
from verified_spectral.automata.automaton import model_document
from verified_spectral.checker import Node, Query, TooMuchWork, precision
from verified_spectral.checker.arithmetic import costs
from verified_spectral.checker.mixing.geometry import Geometry
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.checker.radii.rule import Inputs
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.core.basis import block_of
from verified_spectral.core.weighted import model_of, origin_of
from verified_spectral.witnesses.document import Certified, certified, query_document
from verified_spectral.witnesses.learning.singular_vectors import spectrum_witness
from verified_spectral.witnesses.mixing.process import FoundProcess, process_witnesses
from verified_spectral.witnesses.radii.poisson import poisson_witness
from verified_spectral.witnesses.radii.quantile import quantile_witness
from verified_spectral.witnesses.radii.table import radius_witnesses
from verified_spectral.witnesses.search import NoAnswer, Search, Witness
from verified_spectral.witnesses.shortening import first_affordable
from verified_spectral.witnesses.sparse.potentials import potentials_witness


def certify_trajectory(
    automaton: Automaton, query: Query, search: Search, *, shorten: bool = False
) -> Certified:
    """Finds witnesses for `automaton` and `query`, and has the checker derive their claims.

    With `shorten`, the basis of `query` gives way to a shorter one if only that gets a radius.
    """
    process = process_witnesses(automaton, query, search)
    witnesses, model = dict(process.witnesses), model_of(automaton)

    def add_radii(asked: Query, search: Search) -> None:
        witnesses.update(_by_cost(process, asked, search))

    shortened = None
    with search.unless_too_costly("the radii that are specific to the model, and σ_n"):
        shortened = first_affordable(add_radii, query, search, model.alphabet, shorten)
        query = replace(query, block=block_of(shortened)) if shortened else query
    if not witnesses.keys() & {"rate", "poisson", "potentials"}:
        raise NoAnswer("No radius applies within the limits.")
    document = model_document(model, packed=bool(witnesses.keys() & {"walks", "potentials"}))
    question = query_document(query, model.alphabet)
    found = certified(document, question, witnesses, search, origin=origin_of(automaton))
    return replace(found, shortened=shortened)


def _by_cost(process: FoundProcess, query: Query, search: Search) -> Witness:
    """The dense witnesses, which show more, if the work limit allows; else the sparse ones."""
    model, left = process.geometry.model, search.budget.left
    try:
        # Counting the block's words may itself take long, so the states are judged first.
        with precision(search.precision):
            search.budget.require(costs.poisson(model.states, 0), "Poisson's equation")
        return _model_specific(process.geometry, query, search)
    except TooMuchWork:
        if process.solver is None:
            raise
    search.budget.left = left
    witness = potentials_witness(model, process.solver(), query.block, search)
    search.notices.append(
        "Dense matrices would pass the work limit, so the certificate is sparse: it has the "
        "martingale radius, but not the other radii that are specific to the model, or σ_n."
    )
    return {"potentials": witness}


def _model_specific(geometry: Geometry, query: Query, search: Search) -> Witness:
    model, block = geometry.model, query.block
    solution = poisson_witness(model, len(block.multiplicity), query.length, search)
    if solution is None:
        search.notices.append("The model has no single stationary state, so averages may differ.")
        return {}
    with precision(search.precision):
        poisson = Poisson(model, block, Node(solution), search.budget, geometry.beta_norm)
        inputs = Inputs("trajectory", query, geometry, search.budget, poisson=poisson)
        witnesses = {"poisson": solution, **radius_witnesses(inputs, search)}
        witnesses |= spectrum_witness(poisson, query.length, search)
        return witnesses | quantile_witness(poisson, Labels.plain(model), query, search)

"""The certificate for learning a model from one trajectory."""

from verified_spectral.automata import Automaton
from verified_spectral.automata.automaton import model_document
from verified_spectral.checker import Node, Query, precision
from verified_spectral.checker.mixing.geometry import Geometry
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.checker.radii.rule import Inputs
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.core.weighted import model_of, origin_of
from verified_spectral.witnesses.document import Certified, certified, query_document
from verified_spectral.witnesses.learning.singular_vectors import spectrum_witness
from verified_spectral.witnesses.mixing.process import process_witnesses
from verified_spectral.witnesses.radii.poisson import poisson_witness
from verified_spectral.witnesses.radii.quantile import quantile_witness
from verified_spectral.witnesses.radii.table import radius_witnesses
from verified_spectral.witnesses.search import NoAnswer, Search, Witness


def certify_trajectory(automaton: Automaton, query: Query, search: Search) -> Certified:
    """Finds witnesses for `automaton` and `query`, and has the checker derive their claims."""
    process = process_witnesses(automaton, query, search)
    witnesses = dict(process.witnesses)
    with search.unless_too_costly("the radii that are specific to the model, and σ_n"):
        witnesses |= _model_specific(process.geometry, query, search)
    if "rate" not in witnesses and "poisson" not in witnesses:
        raise NoAnswer("No radius applies within the limits.")
    model, question = model_document(model_of(automaton)), query_document(query, automaton.alphabet)
    return certified(model, question, witnesses, search, repaired=origin_of(automaton).repaired)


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

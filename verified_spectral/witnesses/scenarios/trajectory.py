"""All the witnesses for learning a model from one trajectory."""

from verified_spectral.automata import Automaton
from verified_spectral.checker.certificate import precision
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.checker.inputs.query import Query
from verified_spectral.checker.mixing.geometry import Geometry
from verified_spectral.checker.radii.martingale import steps_of
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.witnesses.learning.singular_vectors import spectrum_witness
from verified_spectral.witnesses.mixing.process import process_witnesses
from verified_spectral.witnesses.radii.martingale import psi_witness
from verified_spectral.witnesses.radii.poisson import poisson_witness
from verified_spectral.witnesses.search import NoAnswer, Search, Witness


def trajectory_witnesses(automaton: Automaton, query: Query, search: Search) -> Witness:
    process = process_witnesses(automaton, query, search)
    witnesses = dict(process.witnesses)
    with search.unless_too_costly("the variance and martingale radii, and σ_n"):
        _add_model_specific(witnesses, process.geometry, query, search)
    if "rate" not in witnesses and "poisson" not in witnesses:
        raise NoAnswer("No radius applies within the limits.")
    return witnesses


def _add_model_specific(
    witnesses: Witness, geometry: Geometry, query: Query, search: Search
) -> None:
    model, chain, block = geometry.model, geometry.probabilistic, query.block
    words = len(block.multiplicity)
    solution = poisson_witness(model, words, query.length, search)
    if solution is None:
        search.notices.append("The model has no single stationary state, so averages may differ.")
        return
    # Both solutions come first, since they set the precision, and with it the cost of the rest.
    chain_solution = solution if chain is model else None
    if chain is None:
        search.notices.append(
            "No equivalent probabilistic automaton was found, so no martingale radius."
        )
    elif chain is not model:
        with search.unless_too_costly("the martingale radius"):
            chain_solution = poisson_witness(chain, words, 1, search)
            if chain_solution is None:
                search.notices.append(
                    "The equivalent probabilistic automaton has several closed classes, "
                    "so no martingale radius."
                )
    with precision(search.precision):
        poisson = Poisson(model, block, Node(solution), search.budget, geometry.beta_norm)
        witnesses["poisson"] = solution
        if chain is not None and chain_solution is not None:
            with search.unless_too_costly("the martingale radius"):
                own = None if chain is model else chain_solution
                table = poisson if own is None else Poisson(chain, block, Node(own), search.budget)
                psi = psi_witness(steps_of(table, Labels.plain(chain), search.budget), table)
                witnesses["martingale"] = {"poisson": own, "psi": psi}
        with search.unless_too_costly("σ_n"):
            if spectrum := spectrum_witness(poisson, query.length, search):
                witnesses["spectrum"] = spectrum

"""Theorem 4 needs no witness; this says, in the user's terms, when it does not apply."""

from verified_spectral.automata import Automaton
from verified_spectral.automata.automaton import model_document
from verified_spectral.checker import Query
from verified_spectral.checker.scenarios.strings import endless_classes
from verified_spectral.core.weighted import model_of, origin_of
from verified_spectral.witnesses.document import Certified, certified, query_document
from verified_spectral.witnesses.mixing.process import classes_witness, require_normalised
from verified_spectral.witnesses.search import NoAnswer, Refutation, Search


def certify_strings(automaton: Automaton, query: Query, search: Search) -> Certified:
    """The certificate for independent strings from `automaton`, which has an end symbol."""
    model = model_of(automaton)
    require_normalised(automaton)
    if not model.has_probabilistic_form:
        raise NoAnswer("Theorem 4's radius is certified only for non-negative weights.")
    if classes := endless_classes(model, model.alphabet.index(str(model.end_symbol))):
        raise Refutation(
            "From some of its states it never stops.",
            classes_witness(automaton, classes),
        )
    document, question = model_document(model), query_document(query, model.alphabet)
    return certified(document, question, {}, search, origin=origin_of(automaton))

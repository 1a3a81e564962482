"""From a Markov chain as it is written to an automaton that emits the state it enters."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.automata.structure import source_indices
from verified_spectral.checker.arithmetic.sums import has_short_denominator
from verified_spectral.checker.inputs.changes import Changes
from verified_spectral.checker.inputs.edges import Edges
from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.checker.inputs.model import Model
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Origin, model_of, origin_of
from verified_spectral.core.words import checked_alphabet
from verified_spectral.formats.models.labels import label_symbols
from verified_spectral.formats.models.normalisation import normalised, with_notices
from verified_spectral.formats.models.rates import RATES_ADVICE, discrete_chain
from verified_spectral.formats.models.restart import restarted_chain
from verified_spectral.formats.models.rounding import Rounding, shown
from verified_spectral.formats.models.written_chain import WrittenChain, with_loops
from verified_spectral.formats.options import chosen, inapplicable

# With more symbols than this, the default basis no longer reaches words of two symbols.
_MANY_STATES = 100
_LABELS_ADVICE = "with --labels it emits only the labels that you name"


def chain_automaton(chain: WrittenChain, rounding: Rounding) -> Automaton:
    """Makes the changes that the reading options ask for: rates, then labels, then the restart."""
    changes = chosen().changes
    if changes.labels:
        alphabet, symbols = label_symbols(chain, changes.labels)
    elif chain.states > MAX_SYMBOLS:
        cause = f"it emits its {chain.states:,} states, and the limit is {MAX_SYMBOLS:,} symbols"
        raise InputError(f"{cause}; {_LABELS_ADVICE}")
    else:
        alphabet = checked_alphabet(chain.names or range(chain.states))
        symbols = np.arange(chain.states)
    automaton = _normalised(_with_probabilities(chain, changes), changes, rounding)
    symbols = symbols[np.array(source_indices(automaton))]
    model = model_of(automaton)
    edges = replace(model.edges, symbol_count=len(alphabet), symbols=symbols[model.edges.targets])
    model = replace(model, alphabet=alphabet, transitions=edges)
    automaton = automaton_of(model, origin_of(automaton))
    if changes.restart:
        automaton = restarted_chain(automaton, symbols)
    if changes.labels:
        return _without_unused_symbols(automaton)
    if chain.states > _MANY_STATES:
        notice = f"The chain emits each of its {chain.states:,} states as a symbol"
        return with_notices(automaton, [f"{notice}; {_LABELS_ADVICE}."])
    return automaton


def _with_probabilities(chain: WrittenChain, changes: Changes) -> WrittenChain:
    if chain.kind == "ctmc" and not changes.ctmc:
        raise InputError(f"it is a continuous-time chain (CTMC) of rates; {RATES_ADVICE}")
    if chain.kind == "dtmc" and changes.ctmc:
        raise inapplicable("ctmc", "the file says that it holds probabilities (DTMC), not rates")
    edges = chain.edges
    negative = (edges.weights < 0)[edges.codes]
    on_diagonal = edges.sources == edges.targets
    for edge in np.flatnonzero(negative & ~on_diagonal if changes.ctmc else negative)[:1]:
        step = f"{chain.place(int(edges.sources[edge]))}, step to state {edges.targets[edge]}"
        weight = shown(edges.weights[edges.codes[edge]])
        cause = f"the {'rate' if changes.ctmc else 'probability'} {weight} is negative"
        advice = f"; if this is a generator of rates, {RATES_ADVICE}" if on_diagonal[edge] else ""
        raise InputError(cause + advice, place=step)
    if changes.ctmc:
        return discrete_chain(chain, changes.ctmc)
    return replace(chain, edges=with_loops(edges, chain.states)) if changes.restart else chain


def _normalised(chain: WrittenChain, changes: Changes, rounding: Rounding) -> Automaton:
    """The reachable part, with rows that sum to 1, and still with a single symbol."""
    starts = set(chain.starts or range(chain.states))
    chances = fmpq(0), fmpq(1, len(starts))
    initial = tuple(chances[state in starts] for state in range(chain.states))
    model = Model(("step",), initial, (fmpq(1),) * chain.states, chain.edges)
    names = {"states": list(chain.names)} if chain.names else {}
    origin = Origin(annotations=names, changes=changes)
    hints = [chain.hint] if chain.hint else []
    if not np.diff(chain.edges.firsts(chain.states)).all():
        hints.append("if a state without steps ends a run, give --restart")
    if chain.kind is None:
        hints.append(f"if these are the rates of a CTMC, {RATES_ADVICE}")
    automaton = normalised(automaton_of(model, origin), rounding, chain.place, "; ".join(hints))
    notices = list(chain.notices)
    if rounding.repaired and _columns_sum_to_one(chain.edges, chain.states):
        notice = "The columns sum to exactly 1 and the rows do not. Is the matrix transposed?"
        notices.insert(0, notice)
    return with_notices(automaton, notices)


def _columns_sum_to_one(edges: Edges, states: int) -> bool:
    order = np.argsort(edges.targets, kind="stable")
    ends = np.searchsorted(edges.targets[order], np.arange(states + 1)).tolist()
    columns = (edges.weights[edges.codes[order[first:end]]] for first, end in pairwise(ends))
    return all(has_short_denominator(column) and sum(column) == 1 for column in columns)


def _without_unused_symbols(automaton: Automaton) -> Automaton:
    model = model_of(automaton)
    used, symbols = np.unique(model.edges.symbols, return_inverse=True)
    edges = replace(model.edges, symbol_count=len(used), symbols=symbols)
    alphabet = tuple(model.alphabet[symbol] for symbol in used)
    return automaton_of(replace(model, alphabet=alphabet, transitions=edges), origin_of(automaton))

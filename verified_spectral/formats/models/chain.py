"""A Markov chain as an automaton that emits the state it enters."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.checker.arithmetic.sums import has_short_denominator
from verified_spectral.checker.inputs.edges import Edges
from verified_spectral.checker.inputs.limits import MAX_STATES
from verified_spectral.checker.inputs.model import Entries, Model
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Origin
from verified_spectral.core.words import checked_alphabet
from verified_spectral.formats.models.normalisation import normalised, with_notices
from verified_spectral.formats.models.rounding import Rounding, require_non_negative


def chain_automaton(
    steps: Entries | Edges,
    states: int,
    rounding: Rounding,
    *,
    names: Sequence[str] | None = None,
    starts: Collection[int] | None = None,
    place: Callable[[int], str] = "row {}".format,
    hint: str = "",
) -> Automaton:
    """The chain starts uniformly on `starts`, or on all states. `place` names a state's row.

    `steps` is its matrix, or its edges with any symbols.
    """
    require_state_count(states)
    edges = steps if isinstance(steps, Edges) else Edges.of([steps])
    for edge in np.flatnonzero((edges.weights < 0)[edges.codes])[:1]:
        step = f"{place(int(edges.sources[edge]))}, step to state {edges.targets[edge]}"
        require_non_negative(edges.weights[edges.codes[edge]], step)
    starts = set(starts or range(states))
    chances = fmpq(0), fmpq(1, len(starts))
    initial = tuple(chances[state in starts] for state in range(states))
    alphabet = checked_alphabet(names or range(states))
    entering = replace(edges, symbol_count=states, symbols=edges.targets)
    model = Model(alphabet, initial, (fmpq(1),) * states, entering)
    origin = Origin(annotations={"states": list(names)} if names else {})
    chain = normalised(automaton_of(model, origin), rounding, place, hint)
    if rounding.repaired and _columns_sum_to_one(edges, states):
        notice = "The columns sum to exactly 1 and the rows do not. Is the matrix transposed?"
        return with_notices(chain, [notice])
    return chain


def _columns_sum_to_one(edges: Edges, states: int) -> bool:
    order = np.argsort(edges.targets, kind="stable")
    ends = np.searchsorted(edges.targets[order], np.arange(states + 1)).tolist()
    columns = (edges.weights[edges.codes[order[first:end]]] for first, end in pairwise(ends))
    return all(has_short_denominator(column) and sum(column) == 1 for column in columns)


def require_state_count(states: int) -> None:
    if not 1 <= states <= MAX_STATES:
        raise InputError(f"expected 1 to {MAX_STATES:,} states, found {states:,}")

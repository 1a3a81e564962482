"""A Markov chain that starts again on absorption.

A run ends in the first state of a closed class that it enters, and the next step enters a start.
So a run shows its outcome exactly once. The runs are independent, and by the renewal-reward
theorem an outcome's share among all outcomes is the probability of being absorbed there.
"""

from dataclasses import replace

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.automata.structure import without_unreachable
from verified_spectral.checker.arithmetic.graph import closed_classes
from verified_spectral.checker.inputs.edges import Indices
from verified_spectral.common.wording import counted
from verified_spectral.core.weighted import model_of, origin_of, with_origin
from verified_spectral.formats.models.written_chain import summed_edges
from verified_spectral.formats.options import inapplicable

# Past this many steps from an end to a start, the ends become one state.
_MOST_RESTARTS = 1_000


def restarted_chain(automaton: Automaton, symbols: Indices) -> Automaton:
    """`automaton` starts uniformly on some states, and emits `symbols[q]` on entering q."""
    model, origin = model_of(automaton), origin_of(automaton)
    classes = closed_classes(model.successors)
    if len(classes[0]) == model.states:
        raise inapplicable(
            "restart", "the chain is never absorbed: each state leads to every other"
        )
    ends = np.concatenate(classes)
    starts = np.flatnonzero([bool(weight) for weight in model.initial])
    edges, merged, initial = model.edges, np.arange(model.states), list(model.initial)
    goes_on = ~np.isin(edges.sources, ends)
    if len(starts) > 1 and len(starts) * len(ends) > _MOST_RESTARTS:
        # The ends all have the same future, and the steps into them keep their symbols. So the
        # process is the same, and its size stays linear.
        merged[ends], ends = ends[0], ends[:1]
        counts = np.bincount(merged[starts], minlength=model.states)
        initial = [fmpq(count, len(starts)) for count in counts.tolist()]
    sources = np.concatenate([edges.sources[goes_on], np.repeat(ends, len(starts))])
    entered = np.concatenate([edges.targets[goes_on], np.tile(starts, len(ends))])
    codes = np.append(edges.codes[goes_on], np.full(len(ends) * len(starts), len(edges.weights)))
    columns = sources, merged[entered], symbols[entered], codes
    edges = summed_edges(len(edges), columns, [*edges.weights, fmpq(1, len(starts))])
    model = replace(model, initial=tuple(initial), transitions=edges)
    restarted = without_unreachable(automaton_of(model, origin))
    notices = (*origin.notices, _notice(classes))
    return with_origin(restarted, replace(origin_of(restarted), notices=notices))


def _notice(classes: list[list[int]]) -> str:
    single = sum(len(states) == 1 for states in classes)
    larger = len(classes) - single
    places = [counted(single, "absorbing state")] if single else []
    if larger:
        places.append(f"{larger:,} closed class{'es' * (larger > 1)} of several states")
    return (
        f"The chain has {' and '.join(places)}. One step after it gets there it starts again, "
        "and results are for the restarted chain."
    )

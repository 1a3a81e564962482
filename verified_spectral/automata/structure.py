"""The states that a model can reach, and what becomes of their numbers and names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.checker.arithmetic.graph import distances
from verified_spectral.checker.inputs.edges import Edges
from verified_spectral.checker.inputs.model import Model
from verified_spectral.core.weighted import model_of, origin_of


def without_unreachable(automaton: Automaton) -> Automaton:
    """Drops the states that no path from the start reaches, with a notice."""
    model = model_of(automaton)
    starts = [state for state, weight in enumerate(model.initial) if weight]
    kept = sorted(distances(model.successors, starts))
    if len(kept) in (0, model.states) or has_fixed_coordinates(automaton):
        return automaton
    index = np.full(model.states, -1)
    index[kept] = np.arange(len(kept))
    edges = model.edges
    stays = index[edges.sources] >= 0
    columns = index[edges.sources], index[edges.targets], edges.symbols, edges.codes
    sources, targets, symbols, codes = (column[stays] for column in columns)
    smaller = replace(
        model,
        initial=tuple(model.initial[state] for state in kept),
        final=tuple(model.final[state] for state in kept),
        transitions=Edges.of_arrays(len(edges), sources, targets, symbols, codes, edges.weights),
    )
    numbering = source_indices(automaton)
    dropped = [str(numbering[state]) for state in np.flatnonzero(index < 0)]
    listed = ", ".join(dropped[:10]) + (", …" if len(dropped) > 10 else "")
    notice = f"Dropped {len(dropped)} unreachable of {model.states} states: {listed}."
    return on_states(automaton, smaller, kept, notice)


def has_fixed_coordinates(automaton: Automaton) -> bool:
    """A cone or Kraus operators in the file are written in the file's own coordinates."""
    return bool(origin_of(automaton).annotations.keys() & {"cone", "kraus"})


def on_states(automaton: Automaton, model: Model, kept: Sequence[int], notice: str) -> Automaton:
    """`model`, whose states are the `kept` ones of `automaton`, with their numbers and names."""
    origin, numbering = origin_of(automaton), source_indices(automaton)
    annotations = dict(origin.annotations)
    if isinstance(names := annotations.get("states"), list):
        annotations["states"] = [names[state] for state in kept]
    return automaton_of(
        model,
        replace(
            origin,
            notices=(*origin.notices, notice),
            state_indices=tuple(numbering[state] for state in kept),
            annotations=annotations,
        ),
    )


def source_indices(automaton: Automaton) -> tuple[int, ...]:
    """Each state's index in the file that the model came from."""
    return origin_of(automaton).state_indices or tuple(range(automaton.states))

"""A model with no negative weight is a probabilistic automaton with each state in its own units."""

from dataclasses import replace

from flint import fmpq

from verified_spectral.automata.automaton import Automaton
from verified_spectral.automata.structure import has_fixed_coordinates, on_states
from verified_spectral.core.weighted import model_of


def with_unit_finals(automaton: Automaton) -> Automaton:
    """The equivalent model with β all ones, if no weight is negative and Aβ = β; else itself."""
    model = model_of(automaton)
    final = model.final
    if (
        model.has_probabilistic_form
        or has_fixed_coordinates(automaton)
        or not any(final)
        or min(*model.initial, *final, *model.edges.weights) < 0
        or model.row_totals != final
    ):
        return automaton
    # As Aβ = β, a state of final weight 0 leads only to such states, and adds to no word.
    kept = [state for state, weight in enumerate(final) if weight]
    index = {state: position for position, state in enumerate(kept)}
    rescaled = replace(
        model,
        initial=tuple(model.initial[state] * final[state] for state in kept),
        final=(fmpq(1),) * len(kept),
        transitions=tuple(
            {
                (index[i], index[j]): weight * final[j] / final[i]
                for (i, j), weight in entries.items()
                if j in index
            }
            for entries in model.transitions
        ),
    )
    notice = "Rescaled the states so that each has final weight 1; no word's weight changes."
    return on_states(automaton, rescaled, kept, notice)

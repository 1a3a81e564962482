"""Signed weights that miss αβ = 1 and Aβ = β by rounding."""

from dataclasses import replace

from flint import fmpq

from verified_spectral.checker.inputs.model import Model, apply, dot
from verified_spectral.formats.models.rounding import Rounding, is_nearly_one


def without_rounding(model: Model, rounding: Rounding) -> Model:
    """The model, normalised if it misses by no more than a rounded row may; else as it is.

    A row's miss goes into its largest term, so that zeros and signs stay as they were written.
    """
    final, mass = model.final, dot(model.initial, model.final)
    if rounding.strict or not is_nearly_one(mass):
        return model
    scale = max(map(abs, final))
    misses = [total - due for total, due in zip(apply(model.kernel, final), final, strict=True)]
    largest: dict[int, tuple[fmpq, int, int]] = {}
    for symbol, entries in enumerate(model.transitions):
        for (state, target), weight in entries.items():
            if misses[state] and final[target]:
                term = abs(weight * final[target]), symbol, target
                largest[state] = max(term, largest.get(state, term))
    if not all(
        state in largest and is_nearly_one(1 + miss / scale)
        for state, miss in enumerate(misses)
        if miss
    ):
        return model
    transitions = [dict(entries) for entries in model.transitions]
    for state, (_, symbol, target) in largest.items():
        rounding.divisor(1 + misses[state] / scale, f"the row of state {state}, over all symbols")
        transitions[symbol][state, target] -= misses[state] / final[target]
    rounding.divisor(mass, "initial")
    return replace(
        model,
        initial=tuple(weight / mass for weight in model.initial),
        transitions=tuple({pair: w for pair, w in entries.items() if w} for entries in transitions),
    )

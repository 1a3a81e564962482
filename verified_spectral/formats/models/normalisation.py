"""From weights as written to the model that is used: reachable, normalised and never stopping."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.automata.structure import source_indices, without_unreachable
from verified_spectral.checker.inputs.edges import rationals
from verified_spectral.checker.inputs.model import Model
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import model_of, origin_of
from verified_spectral.core.words import new_end_symbol
from verified_spectral.formats.limits import MAX_WEIGHTS
from verified_spectral.formats.models.hints import matrix_hint
from verified_spectral.formats.models.pure_states import softened
from verified_spectral.formats.models.rounding import Rounding, is_nearly_one, within_work_limit
from verified_spectral.formats.models.signed import without_rounding


def settled(automaton: Automaton, rounding: Rounding) -> Automaton:
    """Applies the rule for the model's kind. Any other kind is for `certify` to judge."""
    if origin_of(automaton).learned:
        return automaton
    if model_of(automaton).has_probabilistic_form:
        return normalised(automaton, rounding, _state_place)
    if _is_stopping(automaton):
        return restarted(automaton, rounding)
    return _signed(automaton, rounding)


def normalised(
    automaton: Automaton, rounding: Rounding, place: Callable[[int], str], hint: str = ""
) -> Automaton:
    """A non-negative model's reachable part, with rows that sum to 1; `place` names a row."""
    whole = model_of(automaton)
    automaton = _reachable_part(automaton, rounding)
    model = model_of(automaton)
    totals = row_sums(model)
    if not all(is_nearly_one(totals[state]) for state in _off_one(totals)):
        hint = matrix_hint(whole.kernel, whole.states) or hint
    _admit(automaton, totals, rounding, place, hint)
    return with_repairs(automaton, divided(model, totals), rounding)


def restarted(automaton: Automaton, rounding: Rounding) -> Automaton:
    """A model that stops, made to emit an end symbol and start again instead."""
    automaton = _reachable_part(automaton, rounding)
    model = model_of(automaton)
    totals = _sums_with_stopping(model)
    _admit(automaton, totals, rounding, _state_place, "")
    model = divided(model, totals)
    stops = [(state, weight / totals[state]) for state, weight in enumerate(model.final) if weight]
    starts = [(state, weight) for state, weight in enumerate(model.initial) if weight]
    require_few_weights(len(stops) * len(starts))
    end = new_end_symbol(model.alphabet)
    restart = {(i, j): stop * start for i, stop in stops for j, start in starts}
    ones = (fmpq(1),) * model.states
    model = Model((*model.alphabet, end), model.initial, ones, (*model.transitions, restart), end)
    notice = f"The model stops. It is restarted after each string, with the end symbol {end!r}."
    return with_notices(with_repairs(automaton, model, rounding), [notice])


def _signed(automaton: Automaton, rounding: Rounding) -> Automaton:
    automaton = with_repairs(automaton, without_rounding(model_of(automaton), rounding), rounding)
    if not rounding.repaired or not (soft := softened(model_of(automaton))):
        return automaton
    origin = origin_of(automaton)
    annotations = {"cone": {"type": "lorentz", "J": soft.form}, **origin.annotations}
    notice = (
        f"Its states are pure, and rounding alone would make some word negative, so noise of "
        f"{soft.noise:g} was mixed into each step. Kraus operators would need none."
    )
    return with_notices(
        automaton_of(soft.model, replace(origin, annotations=annotations)), [notice]
    )


def with_notices(automaton: Automaton, notices: Iterable[str]) -> Automaton:
    origin = origin_of(automaton)
    return automaton_of(model_of(automaton), replace(origin, notices=(*origin.notices, *notices)))


def require_few_weights(count: int) -> None:
    if count > MAX_WEIGHTS:
        raise InputError(f"the model has more than {MAX_WEIGHTS:,} non-zero weights")


def _state_place(state: int) -> str:
    return f"the row of state {state}, over all symbols"


def _is_stopping(automaton: Automaton) -> bool:
    model = model_of(automaton)
    weights = [model.initial, model.final, model.edges.weights]
    if model.end_symbol is not None or any(weight < 0 for group in weights for weight in group):
        return False
    model = model_of(without_unreachable(automaton))
    return (
        any(model.final)
        and all(map(is_nearly_one, _sums_with_stopping(model)))
        and is_nearly_one(sum(model.initial, fmpq(0)))
    )


def row_sums(model: Model) -> Sequence[fmpq]:
    if not model.has_probabilistic_form:
        model = replace(model, final=(fmpq(1),) * model.states)
    with within_work_limit("weights"):
        return model.row_totals


def _off_one(totals: Sequence[fmpq]) -> list[int]:
    one = fmpq(1)
    return [state for state, total in enumerate(totals) if total != one]


def _sums_with_stopping(model: Model) -> list[fmpq]:
    return [total + stop for total, stop in zip(row_sums(model), model.final, strict=True)]


def _reachable_part(automaton: Automaton, rounding: Rounding) -> Automaton:
    model = model_of(automaton)
    if (initial := tuple(rounding.row(model.initial, "initial"))) != model.initial:
        automaton = automaton_of(replace(model, initial=initial), origin_of(automaton))
    return without_unreachable(automaton)


def _admit(
    automaton: Automaton,
    totals: Sequence[fmpq],
    rounding: Rounding,
    place: Callable[[int], str],
    hint: str,
) -> None:
    numbering = source_indices(automaton)
    for state in _off_one(totals):
        rounding.divisor(totals[state], place(numbering[state]), hint)


def divided(model: Model, totals: Sequence[fmpq]) -> Model:
    if not _off_one(totals):
        return model
    # A large model has few different totals and weights, so each quotient is formed once.
    edges = model.edges
    first_with: dict[str, int] = {}
    rows = np.array([first_with.setdefault(str(total), row) for row, total in enumerate(totals)])
    keys, codes = np.unique(edges.codes * model.states + rows[edges.sources], return_inverse=True)
    weights = edges.weights[keys // model.states] / rationals(totals)[keys % model.states]
    return replace(model, transitions=replace(edges, codes=codes, weights=weights))


def with_repairs(automaton: Automaton, model: Model, rounding: Rounding) -> Automaton:
    origin = replace(origin_of(automaton), repaired=rounding.repaired)
    return with_notices(automaton_of(model, origin), rounding.notices)

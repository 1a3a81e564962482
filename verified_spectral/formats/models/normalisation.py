"""From weights as written to the model that is used: reachable, normalised and never stopping."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.automata.structure import source_indices, without_unreachable
from verified_spectral.checker.inputs.model import Model
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import model_of, origin_of
from verified_spectral.core.words import new_end_symbol
from verified_spectral.formats.limits import MAX_WEIGHTS
from verified_spectral.formats.models.hints import matrix_hint, sums
from verified_spectral.formats.models.pure_states import softened
from verified_spectral.formats.models.rounding import Rounding, is_nearly_one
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
    initial = tuple(rounding.row(model_of(automaton).initial, "initial"))
    automaton = _reachable_part(automaton, initial)
    model = model_of(automaton)
    totals = _row_sums(model)
    if not all(map(is_nearly_one, totals)):
        hint = matrix_hint(whole.kernel, whole.states) or hint
    totals = _admitted(automaton, totals, rounding, place, hint)
    return _with_repairs(automaton, _divided(model, totals), rounding)


def restarted(automaton: Automaton, rounding: Rounding) -> Automaton:
    """A model that stops, made to emit an end symbol and start again instead."""
    initial = tuple(rounding.row(model_of(automaton).initial, "initial"))
    automaton = _reachable_part(automaton, initial)
    model = model_of(automaton)
    totals = _admitted(automaton, _sums_with_stopping(model), rounding, _state_place, "")
    model = _divided(model, totals)
    stops = [(state, weight / totals[state]) for state, weight in enumerate(model.final) if weight]
    starts = [(state, weight) for state, weight in enumerate(model.initial) if weight]
    require_few_weights(len(stops) * len(starts))
    end = new_end_symbol(model.alphabet)
    restart = {(i, j): stop * start for i, stop in stops for j, start in starts}
    ones = (fmpq(1),) * model.states
    model = Model((*model.alphabet, end), model.initial, ones, (*model.transitions, restart), end)
    notice = f"The model stops. It is restarted after each string, with the end symbol {end!r}."
    return with_notices(_with_repairs(automaton, model, rounding), [notice])


def _signed(automaton: Automaton, rounding: Rounding) -> Automaton:
    automaton = _with_repairs(automaton, without_rounding(model_of(automaton), rounding), rounding)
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
    weights = [model.initial, model.final, *(entries.values() for entries in model.transitions)]
    if model.end_symbol is not None or any(weight < 0 for group in weights for weight in group):
        return False
    model = model_of(without_unreachable(automaton))
    return (
        any(model.final)
        and is_nearly_one(sum(model.initial, fmpq(0)))
        and all(map(is_nearly_one, _sums_with_stopping(model)))
    )


def _row_sums(model: Model) -> list[fmpq]:
    return sums(model.kernel, model.states, axis=0)


def _sums_with_stopping(model: Model) -> list[fmpq]:
    return [total + stop for total, stop in zip(_row_sums(model), model.final, strict=True)]


def _reachable_part(automaton: Automaton, initial: tuple[fmpq, ...]) -> Automaton:
    model = replace(model_of(automaton), initial=initial)
    return without_unreachable(automaton_of(model, origin_of(automaton)))


def _admitted(
    automaton: Automaton,
    totals: list[fmpq],
    rounding: Rounding,
    place: Callable[[int], str],
    hint: str,
) -> list[fmpq]:
    return [
        rounding.divisor(total, place(state), hint)
        for state, total in zip(source_indices(automaton), totals, strict=True)
    ]


def _divided(model: Model, totals: list[fmpq]) -> Model:
    if all(total == 1 for total in totals):
        return model
    transitions = tuple(
        {pair: weight / totals[pair[0]] for pair, weight in entries.items()}
        for entries in model.transitions
    )
    return replace(model, transitions=transitions)


def _with_repairs(automaton: Automaton, model: Model, rounding: Rounding) -> Automaton:
    origin = replace(origin_of(automaton), repaired=rounding.repaired)
    return with_notices(automaton_of(model, origin), rounding.notices)

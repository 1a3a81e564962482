"""Hidden Markov models, with hmmlearn's names and meaning."""

from collections.abc import Mapping, Sequence
from decimal import MAX_PREC, Decimal, localcontext
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.automata.structure import without_unreachable
from verified_spectral.checker.arithmetic.graph import distances
from verified_spectral.checker.inputs.model import Model
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.core.hidden import HiddenRow, HiddenSteps
from verified_spectral.core.matrices import by_state, exact_entries, exact_vector
from verified_spectral.core.weighted import Origin, model_of
from verified_spectral.core.words import checked_alphabet
from verified_spectral.formats.models.hints import matrix_hint
from verified_spectral.formats.models.normalisation import require_few_weights, with_repairs
from verified_spectral.formats.models.rounding import (
    Rounding,
    is_nearly_one,
    require_non_negative,
    total_of,
)
from verified_spectral.formats.models.written_chain import require_state_count

HMM_KEYS = ("startprob", "transmat", "emissionprob")
_LEAST_PLAIN = Decimal("1e-400")
_MOST_MULTIPLIED = 300_000


class _Step(NamedTuple):
    """The non-zero entries of a row of `transmat`."""

    targets: Sequence[int]
    weights: Sequence[fmpq] | Sequence[Decimal]


def hmm_automaton(fields: Mapping[str, Any], origin: Origin, rounding: Rounding) -> Automaton:
    """A state emits and then moves: A_σ = diag(emissionprob[:, σ])·transmat."""
    initial = rounding.row(exact_vector(fields["startprob"], "startprob"), "startprob")
    states = len(initial)
    require_state_count(states)
    steps = [_Step((), [])] * states
    for state, row in by_state(fields["transmat"], "transmat", states):
        steps[state] = _step(row, f"transmat[{state}]", states)
    symbols, emissions = _emissions(fields["emissionprob"], states)
    alphabet = checked_alphabet(fields.get("alphabet", range(symbols)))
    if len(alphabet) != symbols:
        raise InputError(f"expected {symbols} symbols, as in emissionprob", place="alphabet")
    count = sum(
        len(row.targets) * len(chances) for row, chances in zip(steps, emissions, strict=True)
    )
    require_few_weights(count)

    rows, starts = {}, (state for state in range(states) if initial[state])
    for state in sorted(distances([row.targets for row in steps], starts)):
        place, hint = f"transmat[{state}]", ""
        if not is_nearly_one(total := _total(steps[state].weights, place)):
            hint = matrix_hint(exact_entries(fields["transmat"], "transmat", states), states)
        rounding.divisor(total, place, hint)
        emission = rounding.sparse_row(emissions[state], f"emissionprob[{state}]")
        rows[state] = HiddenRow(emission, *steps[state], total)
    transitions = HiddenSteps(symbols, rows)
    # A small model is scored faster with its weights multiplied out.
    kept = transitions if count > _MOST_MULTIPLIED else tuple(transitions)
    automaton = automaton_of(Model(alphabet, tuple(initial), (fmpq(1),) * states, kept), origin)
    if len(rows) < states:
        automaton = without_unreachable(automaton)
    return with_repairs(automaton, model_of(automaton), rounding)


def _step(row: object, place: str, states: int) -> _Step:
    """A row of plain decimals is kept so: making fractions of them takes most of the time."""
    cells = dict(by_state(row, place, states))
    weights: list[Any] = list(cells.values())
    if set(map(type, weights)) <= {float, np.float64} and np.isfinite(weights).all():
        weights = list(map(Decimal, map(str, weights)))
    if set(map(type, weights)) != {Decimal} or not _are_plain(weights):
        weights = [
            require_non_negative(exact(value, f"{place}[{target}]"), f"{place}[{target}]")
            for target, value in cells.items()
        ]
    return _Step(list(compress(cells, weights)), list(filter(None, weights)))


def _are_plain(weights: Sequence[Decimal]) -> bool:
    """Whether they are probabilities, none so small that its exponent is past the limit."""
    return (
        all(map(Decimal.is_finite, weights))
        and min(filter(None, weights), default=0) >= _LEAST_PLAIN
        and max(weights) <= 1
    )


def _total(weights: Sequence[Any], place: str) -> fmpq:
    if not (weights and isinstance(weights[0], Decimal)):
        return total_of(weights, place)
    with localcontext(prec=MAX_PREC):
        return exact(sum(weights), place)


def fitted_fields(estimator: object) -> dict[str, Any]:
    """The parameters of an hmmlearn model, found without importing hmmlearn."""
    kind = type(estimator).__name__
    if not all(hasattr(estimator, name) for name in ("startprob_", "transmat_")):
        raise InputError(f"this {kind} is not fitted")
    if not hasattr(estimator, "emissionprob_"):
        raise InputError(f"this {kind} has no emissionprob_; use a fitted CategoricalHMM")
    if np.any(np.asarray(getattr(estimator, "n_trials", 1)) != 1):
        raise InputError(f"this {kind} emits counts, not one symbol a step; use a CategoricalHMM")
    return {key: getattr(estimator, f"{key}_") for key in HMM_KEYS}


def _emissions(matrix: Any, states: int) -> tuple[int, list[dict[int, fmpq]]]:
    """The number of symbols, and each state's non-zero chances of them."""
    is_list = isinstance(matrix, Sequence) or getattr(matrix, "ndim", 0) > 0
    if not is_list or len(matrix) != states:
        cause = f"expected {states} rows, one a state, each with a probability for every symbol"
        raise InputError(cause, place="emissionprob")
    rows = [exact_vector(row, f"emissionprob[{state}]") for state, row in enumerate(matrix)]
    for state, row in enumerate(rows):
        if len(row) != len(rows[0]):
            cause = f"expected {len(rows[0])} items, as in the first row, found {len(row)}"
            raise InputError(cause, place=f"emissionprob[{state}]")
    return len(rows[0]), [
        {
            symbol: require_non_negative(chance, f"emissionprob[{state}][{symbol}]")
            for symbol, chance in enumerate(row)
            if chance
        }
        for state, row in enumerate(rows)
    ]

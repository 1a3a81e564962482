"""Hidden Markov models, with hmmlearn's names and meaning."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.checker.arithmetic.graph import distances
from verified_spectral.checker.inputs.model import Entries, Model
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import exact_entries, exact_vector
from verified_spectral.core.weighted import Origin
from verified_spectral.core.words import checked_alphabet
from verified_spectral.formats.models.hints import matrix_hint
from verified_spectral.formats.models.normalisation import normalised, require_few_weights
from verified_spectral.formats.models.rounding import Rounding, require_non_negative
from verified_spectral.formats.models.written_chain import require_state_count

HMM_KEYS = ("startprob", "transmat", "emissionprob")


def hmm_automaton(fields: Mapping[str, Any], origin: Origin, rounding: Rounding) -> Automaton:
    """A state emits and then moves: A_σ = diag(emissionprob[:, σ])·transmat."""
    initial = rounding.row(exact_vector(fields["startprob"], "startprob"), "startprob")
    states = len(initial)
    require_state_count(states)
    entries = exact_entries(fields["transmat"], "transmat", states)
    steps: list[dict[int, fmpq]] = [{} for _ in initial]
    for (source, target), weight in entries.items():
        steps[source][target] = require_non_negative(weight, f"transmat[{source}][{target}]")
    symbols, emissions = _emissions(fields["emissionprob"], states)
    alphabet = checked_alphabet(fields.get("alphabet", range(symbols)))
    if len(alphabet) != symbols:
        raise InputError(f"expected {symbols} symbols, as in emissionprob", place="alphabet")
    require_few_weights(sum(len(steps[state]) * len(emissions[state]) for state in range(states)))

    hint = matrix_hint(entries, states)
    transitions: list[Entries] = [{} for _ in alphabet]
    for state in sorted(distances(steps, (state for state in range(states) if initial[state]))):
        step = rounding.sparse_row(steps[state], f"transmat[{state}]", hint)
        emission = rounding.sparse_row(emissions[state], f"emissionprob[{state}]")
        for symbol, chance in emission.items():
            transitions[symbol] |= {(state, to): chance * weight for to, weight in step.items()}
    model = Model(alphabet, tuple(initial), (fmpq(1),) * states, tuple(transitions))
    return normalised(automaton_of(model, origin), rounding, "transmat[{}]".format)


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

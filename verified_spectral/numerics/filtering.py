"""The filter of a signed or learned automaton, which scores and samples one symbol at a time.

The state is a row x. It predicts the symbol σ in proportion to x·A_σβ, and then moves to xA_σ.
A learned environment's loops are here too, since compiled code calls none from another file.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verified_spectral.checker.inputs.environment import PairAutomaton
from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.policy_filter import Controller, uniformly_driven
from verified_spectral.numerics.trajectories import IndexArray
from verified_spectral.numerics.weights import Weights

# A repaired prediction is at least this share of the symbol's long-run frequency.
_FLOOR = 1e-5
# The frequency given to a symbol that the model never expects, times the size of the alphabet.
_LEAST_FREQUENCY = 1e-4
# Predictions whose negative part passes this share come from a state that has lost its way.
_MOST_NEGATIVE_MASS = 0.5
# Below this sum of the predictions, dividing by it could overflow.
_TINY = 1e-290
# A prediction no further below zero than this is taken for a rounded zero.
_ROUNDING = 1e-11
# Some hundred rounding errors.
_DISTURBANCE = 2.0**-46
_AGREEMENT = 0.01

_NO_UNIFORMS, _NO_STATES = np.empty(0), np.empty((0, 0))


class Filter(NamedTuple):
    initial: FloatArray
    # A_σ transposed, so that each entry of the next state is a sum over adjacent numbers.
    columns: FloatArray
    # Row σ is A_σβ.
    emissions: FloatArray
    # The long-run state, which stands for knowing nothing of the past, and what it predicts.
    resting: FloatArray
    frequencies: FloatArray

    @classmethod
    def of(cls, weights: Weights) -> "Filter":
        with np.errstate(all="ignore"):
            emissions = weights.transitions @ weights.final
            resting = _resting_state(weights, emissions)
            shares = np.nan_to_num(emissions @ resting, posinf=0, neginf=0).clip(0, 1)
        frequencies = np.maximum(shares, _LEAST_FREQUENCY / len(emissions))
        return cls(
            np.ascontiguousarray(weights.initial),
            np.ascontiguousarray(weights.transitions.transpose(0, 2, 1)),
            emissions,
            resting,
            frequencies / frequencies.sum(),
        )

    def disturbed(self) -> "Filter":
        """A copy with noise in its last digits. Where the two agree, rounding has done no harm."""
        generator = np.random.default_rng(0)
        return Filter(*(a * (1 + _DISTURBANCE * generator.normal(size=a.shape)) for a in self))


def _resting_state(weights: Weights, emissions: FloatArray) -> FloatArray:
    """The average of αA^k over the first steps, which unlike an eigenvector always exists."""
    kernel, total = weights.transitions.sum(axis=0), emissions.sum(axis=0)
    state = weights.initial / (weights.initial @ total)
    states = [state]
    for _ in range(63):
        state = state @ kernel
        state = state / (state @ total)
        if not np.maximum(-(emissions @ state), 0).sum() <= _MOST_NEGATIVE_MASS:
            break
        states.append(state)
    return np.asarray(np.mean(states, axis=0))


@compiled(inline=True)
def _predict(emissions: FloatArray, state: FloatArray, predictions: FloatArray) -> float:
    """Sets x·A_σβ for each symbol, and returns their sum."""
    total = 0.0
    for symbol in range(len(predictions)):
        prediction = 0.0
        for index in range(len(state)):
            prediction += emissions[symbol, index] * state[index]
        predictions[symbol] = prediction
        total += prediction
    return total


@compiled(inline=True)
def _advance(
    columns: FloatArray, symbol: int, chance: float, state: FloatArray, scratch: FloatArray
) -> None:
    inverse, matrix = 1.0 / chance, np.uint64(symbol)
    for target in range(len(state)):
        entry = 0.0
        for source in range(len(state)):
            entry += columns[matrix, target, source] * state[source]
        scratch[target] = entry
    for index in range(len(state)):
        state[index] = scratch[index] * inverse


@compiled(inline=True)
def _chosen(predictions: FloatArray, point: float) -> int:
    """The symbol whose interval holds `point`; never one of probability zero."""
    chosen = 0
    for symbol in range(len(predictions)):
        chosen = symbol if (point >= 0) & (predictions[symbol] > 0) else chosen
        point -= predictions[symbol]
    return chosen


@compiled(inline=True)
def _predict_repaired(
    emissions: FloatArray,
    resting: FloatArray,
    frequencies: FloatArray,
    state: FloatArray,
    predictions: FloatArray,
) -> tuple[float, bool]:
    """Normalises the state and sets positive predictions: their sum, and whether it took a repair.

    A negative prediction shows the size of the error around zero, so it is reflected, not clipped.
    """
    total, size = _predict(emissions, state, predictions), 0.0
    for symbol in range(len(predictions)):
        size += abs(predictions[symbol])
    lost = not (_TINY < size <= abs(total) * (1 + 2 * _MOST_NEGATIVE_MASS) < np.inf)
    inverse, mass, repaired = 1.0 / total, 0.0, lost
    for index in range(len(state)):
        state[index] = resting[index] if lost else state[index] * inverse
    for symbol in range(len(predictions)):
        share = frequencies[symbol] if lost else predictions[symbol] * inverse
        floor = _FLOOR * frequencies[symbol]
        repaired |= share < floor
        predictions[symbol] = max(abs(share), floor)
        mass += predictions[symbol]
    return mass, repaired


@compiled(reorder_sums=True)
def _repaired_run(
    model: Filter,
    state: FloatArray,
    end: int,
    uniforms: FloatArray,
    symbols: IndexArray,
    chances: FloatArray,
    states: FloatArray,
) -> int:
    """Draws the symbols if there are `uniforms`, and records the states if `states` has rows."""
    initial, columns, emissions, resting, frequencies = model
    predictions, scratch = np.empty(len(emissions)), np.empty(len(state))
    repairs = 0
    for position in range(len(symbols)):
        mass, repaired = _predict_repaired(emissions, resting, frequencies, state, predictions)
        repairs += repaired
        if len(states):
            for index in range(len(state)):
                states[position, index] = state[index]
        if len(uniforms):
            symbols[position] = _chosen(predictions, uniforms[position] * mass)
        symbol = symbols[position]
        chances[position] = predictions[symbol] / mass
        if symbol == end:
            for index in range(len(state)):
                state[index] = initial[index]
        else:
            _advance(columns, symbol, predictions[symbol], state, scratch)
    return repairs


def repaired_chances(
    model: Filter, state: FloatArray, symbols: IndexArray, end: int
) -> tuple[FloatArray, int]:
    """Each symbol's positive probability, and the number of steps that needed a repair.

    `state` moves along, and returns to the start after the symbol `end`.
    """
    chances, writable = np.empty(len(symbols)), np.require(symbols, requirements="W")
    return chances, _repaired_run(model, state, end, _NO_UNIFORMS, writable, chances, _NO_STATES)


def repaired_states(model: Filter, symbols: IndexArray, end: int) -> FloatArray:
    """The state from which each symbol is predicted."""
    chances, states = np.empty(len(symbols)), np.empty((len(symbols), len(model.initial)))
    _repaired_run(model, model.initial.copy(), end, _NO_UNIFORMS, symbols, chances, states)
    return states


@compiled(reorder_sums=True)
def repaired_forecasts(
    model: Filter, state: FloatArray, symbols: IndexArray, end: int, rows: FloatArray
) -> None:
    """Fills each row with the law of one symbol, as in `repaired_chances`."""
    initial, columns, emissions, resting, frequencies = model
    scratch = np.empty(len(state))
    for position, row in enumerate(rows):
        symbol = symbols[position]
        mass, _ = _predict_repaired(emissions, resting, frequencies, state, row)
        _advance(columns, symbol, row[symbol], state, scratch)
        if symbol == end:
            state[:] = initial
        row /= mass


def repaired_draws(
    model: Filter, state: FloatArray, uniforms: FloatArray, end: int, symbols: IndexArray
) -> None:
    """Draws a symbol for each uniform number, from the law of `repaired_chances`."""
    _repaired_run(model, state, end, uniforms, symbols, np.empty(len(symbols)), _NO_STATES)


@compiled(reorder_sums=True)
def plain_chances(model: Filter, state: FloatArray, symbols: IndexArray) -> FloatArray:
    """Two rows, for a normalised model: each symbol's prediction, and the least made beside it."""
    columns, emissions = model.columns, model.emissions
    predictions, scratch = np.empty(len(emissions)), np.empty(len(state))
    chances = np.empty((2, len(symbols)))
    for position, symbol in enumerate(symbols):
        _predict(emissions, state, predictions)
        least = np.inf
        for other in range(len(predictions)):
            least = min(least, predictions[other])
        chances[0, position], chances[1, position] = predictions[symbol], least
        _advance(columns, symbol, predictions[symbol], state, scratch)
    return chances


def really_negative(predictions: FloatArray, disturbed: FloatArray) -> NDArray[np.bool_]:
    """Where rounding cannot explain the sign, since the disturbed filter finds the same value."""
    with np.errstate(invalid="ignore"):
        agree = np.abs(predictions - disturbed) < _AGREEMENT * np.abs(predictions)
    return np.asarray(agree & (predictions < -_ROUNDING))


@compiled(reorder_sums=True)
def plain_draws(
    model: Filter, state: FloatArray, uniforms: FloatArray, symbols: IndexArray, trusted: int
) -> int:
    """Draws from a normalised model, and returns how many symbols it drew.

    After the first `trusted` symbols, it stops before a prediction that is clearly negative.
    """
    columns, emissions = model.columns, model.emissions
    predictions, scratch = np.empty(len(emissions)), np.empty(len(state))
    for position, uniform in enumerate(uniforms):
        _predict(emissions, state, predictions)
        total = 0.0
        for symbol in range(len(predictions)):
            if not predictions[symbol] >= -_ROUNDING and position >= trusted:
                return position
            predictions[symbol] = max(predictions[symbol], 0.0)
            total += predictions[symbol]
        symbol = symbols[position] = _chosen(predictions, uniform * total)
        _advance(columns, symbol, predictions[symbol], state, scratch)
    return len(uniforms)


def environment_filter(environment: PairAutomaton) -> Filter:
    """The filter of the uniformly driven process, whose states are the environment's."""
    return Filter.of(Weights.of(uniformly_driven(environment)))


@compiled
def _predict_by_action(
    model: Filter, state: FloatArray, actions: int, predictions: FloatArray
) -> bool:
    """Sets P(o | a), which sum to 1 for each action, and tells whether it took a repair."""
    _, _, emissions, resting, frequencies = model
    _, repaired = _predict_repaired(emissions, resting, frequencies, state, predictions)
    for action in range(actions):
        mass = 0.0
        for symbol in range(action, len(predictions), actions):
            mass += predictions[symbol]
        for symbol in range(action, len(predictions), actions):
            predictions[symbol] /= mass
    return repaired


@compiled
def learned_scores(model: Filter, actions: int, symbols: IndexArray, logarithms: FloatArray) -> int:
    """Sets each ln P(o | history, a), and counts the steps that were repaired."""
    state = model.initial.copy()
    predictions, scratch = np.empty(len(model.emissions)), np.empty(len(state))
    repairs = 0
    for step, symbol in enumerate(symbols):
        repairs += _predict_by_action(model, state, actions, predictions)
        logarithms[step] = np.log(predictions[symbol])
        _advance(model.columns, symbol, 1.0, state, scratch)
    return repairs


@compiled
def learned_draws(
    model: Filter,
    state: FloatArray,
    policy: Controller,
    memory: int,
    uniforms: FloatArray,
    symbols: IndexArray,
    memories: IndexArray,
) -> int:
    """Draws a step for each uniform number, and returns the controller's last state."""
    predictions, scratch = np.empty(len(model.emissions)), np.empty(len(state))
    for step, uniform in enumerate(uniforms):
        _predict_by_action(model, state, policy.actions, predictions)
        total = 0.0
        for symbol in range(len(predictions)):
            total += predictions[symbol] * policy.choices[symbol, memory]
        memories[step], point = memory, uniform * total
        for symbol in range(len(predictions)):
            row = symbol * len(policy.initial) + memories[step]
            for move in range(policy.first[row], policy.first[row + 1]):
                if point >= 0:
                    symbols[step], memory = symbol, policy.targets[move]
                    point -= predictions[symbol] * policy.weights[move]
        _advance(model.columns, symbols[step], 1.0, state, scratch)
    return memory

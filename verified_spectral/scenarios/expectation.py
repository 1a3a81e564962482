"""The probabilities that estimates aim at, in floats."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from verified_spectral.automata.minimisation import minimise
from verified_spectral.checker.inputs.model import Entries, Model, Word, positions
from verified_spectral.core.matrices import FloatArray, float_matrix, float_vector
from verified_spectral.numerics.kernel import float_kernel
from verified_spectral.numerics.weights import Weights

# The long run is 2^40 steps: more would let rounding choose between closed classes.
_SQUARINGS = 40
_MOST_DENSE_STATES = 2_000


class WordWeights:
    """w ↦ xA_wβ, for the start x."""

    def __init__(self, model: Model, start: FloatArray) -> None:
        self._start = start
        self._final = float_vector(model.final)
        self._matrices = [_sparse(entries, model.states) for entries in model.transitions]

    def __call__(self, words: Sequence[Word]) -> FloatArray:
        forward: dict[Word, FloatArray] = {(): self._start}
        # The last symbol acts on β, so that only the words' beginnings need a vector each.
        last = [matrix @ self._final for matrix in self._matrices]

        def state(word: Word) -> FloatArray:
            if word not in forward:
                forward[word] = state(word[:-1]) @ self._matrices[word[-1]]
            return forward[word]

        return np.array([state(w[:-1]) @ (last[w[-1]] if w else self._final) for w in words])


def own_weights(model: Model) -> WordWeights:
    """f, from the model's own start."""
    return WordWeights(model, float_vector(model.initial))


def average_weights(model: Model, length: int) -> WordWeights:
    """f̄_t, the mean over the first `length` positions."""
    if not model.has_probabilistic_form:
        # A part that no word shows may still grow, and swamp the rest in floating point.
        model = minimise(model)
    return WordWeights(model, average_start(model, length))


def average_start(model: Model, length: int) -> FloatArray:
    """ᾱ_t, by doubling; or step by step, if the model is too large for dense powers."""
    start, final = float_vector(model.initial), float_vector(model.final)
    if model.states > _MOST_DENSE_STATES:
        return _stepped_average(start, float_kernel(model).T.tocsr(), length)
    kernel = float_matrix(model.kernel, model.states)
    total, power = start, kernel
    for bit in bin(length)[3:]:
        total, power = total + total @ power, power @ power
        if bit == "1":
            total, power = total + start @ power, power @ kernel
    # Exactly, total·β is the length; dividing by it instead cancels the drift of the powers.
    average: FloatArray = total / (total @ final)
    return average


def _stepped_average(state: FloatArray, transposed: sparse.csr_array, length: int) -> FloatArray:
    total = np.zeros_like(state)
    for done in range(length):
        following = transposed @ state
        # Once the state stands still but for rounding, so do all later ones.
        if done % 64 == 0 and np.abs(following - state).sum() < 1e-15:
            total += float(length - done) * state
            break
        total += state
        state = following
    return total / float(length)


def _sparse(entries: Entries, states: int) -> sparse.csr_array:
    return sparse.csr_array((float_vector(entries.values()), positions(entries)), (states, states))


def in_long_run(weights: Weights) -> Weights:
    """The same weights, started in the state that they tend to; NaN if there is none."""
    # Pausing half the time removes any period. Estimated weights need not sum to 1, so each
    # power is rescaled.
    with np.errstate(all="ignore"):
        power = np.eye(len(weights.initial)) + weights.transitions.sum(axis=0)
        for _ in range(_SQUARINGS):
            power = power @ power
            power /= np.abs(power).max()
        state = weights.initial @ power
        return replace(weights, initial=state / (state @ weights.final))

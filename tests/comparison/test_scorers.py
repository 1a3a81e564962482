"""`assert_scorer_exact` passes right forward algorithms, and fails the usual wrong ones."""

from functools import partial

import numpy as np
import pytest

from verified_spectral import Automaton, Basis, InputError, learn, load, simulate
from verified_spectral.testing import assert_scorer_exact

# After a long run of `a` the second state's share underflows, and only that state emits `c`.
STARVED = Automaton(
    alphabet="abc",
    initial=["1/2", "1/2"],
    transitions={
        "a": [["0.9", 0], [0, "0.1"]],
        "b": [["0.1", 0], ["0.1", 0]],
        "c": [[0, 0], [0, "0.8"]],
    },
)


def scaled(model, symbols, floor=0.0, dtype=np.float64):
    state, matrices, _ = (array.astype(dtype) for array in model.to_arrays())
    total = 0.0
    for symbol in symbols:
        state = state @ matrices[symbol] + dtype(floor)
        if not (mass := state.sum()):
            return -np.inf
        total, state = total + np.log(mass), state / mass
    return total


def unscaled(model, symbols):
    state, matrices, _ = model.to_arrays()
    for symbol in symbols:
        state = state @ matrices[symbol]
    with np.errstate(divide="ignore"):
        return np.log(state.sum())


def in_logarithms(model, symbols):
    with np.errstate(divide="ignore"):
        state, matrices, _ = map(np.log, model.to_arrays())
    for symbol in symbols:
        state = np.logaddexp.reduce(state[:, None] + matrices[symbol])
    return np.logaddexp.reduce(state)


@pytest.mark.parametrize(("forward", "model"), [(in_logarithms, STARVED), (scaled, load("even"))])
def test_a_right_scorer_passes(forward, model):
    assert assert_scorer_exact(partial(forward, model), model) is None


@pytest.mark.parametrize(
    ("forward", "model", "message"),
    [
        (unscaled, load("sticky"), "typical trajectory of 10,000 symbols"),
        (scaled, STARVED, "-inf for one long run and then another"),
        (partial(scaled, floor=1e-300), load("even"), "log-probability is -inf"),
        (partial(scaled, dtype=np.float32), load("sticky"), "a word"),
        (lambda model, symbols: np.nan, load("coin"), "gives nan"),
        (lambda model, symbols: symbols[1], load("coin"), "raised IndexError"),
        (lambda model, symbols: (-0.7, symbols), load("coin"), "returned .* not one number"),
    ],
)
def test_a_wrong_scorer_fails(forward, model, message):
    with pytest.raises(AssertionError, match=message):
        assert_scorer_exact(partial(forward, model), model)


def test_hmmlearn_passes():
    hmm = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(2)
    hmm.startprob_, hmm.transmat_ = np.array([0.8, 0.2]), np.array([[0.9, 0.1], [0.3, 0.7]])
    hmm.emissionprob_ = np.array([[0.6, 0.4, 0], [0.1, 0.2, 0.7]])
    assert assert_scorer_exact(lambda symbols: hmm.score(symbols[:, None]), hmm) is None


def test_a_learned_model_has_no_exact_scores():
    learned = learn(simulate("sticky", 5_000, seed=0), rank=2, basis=Basis.up_to("01", 2, 2))
    with pytest.raises(InputError, match="no exact value"):
        assert_scorer_exact(learned.log_probability, learned)

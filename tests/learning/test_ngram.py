"""The n-gram as an automaton: against the smoothing's formula, and as what `learn` writes."""

import math
from collections import Counter

import numpy as np
import pytest

from verified_spectral import Automaton, Basis, certify, learn, load, simulate
from verified_spectral.learning import ngram_automaton
from verified_spectral.learning.ngram import NgramCounter


def witten_bell(training, strengths, size, history, symbol):
    """By counting. A trajectory is preceded by copies of the symbol 0."""
    padded, chance = [0] * len(strengths) + training, 1 / size
    for length, strength in enumerate(strengths[: len(history) + 1]):
        context = history[len(history) - length :]
        places = range(len(strengths), len(padded))
        after = Counter(padded[i] for i in places if padded[i - length : i] == context)
        weight = strength * max(len(after), 1)
        chance = (after[symbol] + weight * chance) / (after.total() + weight)
    return chance


@pytest.mark.parametrize(
    ("strengths", "dense"), [((4,), True), ((1, 0.25, 4, 1), True), ((1, 4), False)]
)
def test_the_automaton_is_the_smoothed_ngram(strengths, dense, monkeypatch):
    monkeypatch.setattr(ngram_automaton, "_MOST_DENSE_WEIGHTS", 10**6 * dense)
    generator = np.random.default_rng(0)
    training, word = generator.integers(3, size=40), generator.integers(4, size=30).tolist()
    counter = NgramCounter(4, -1, prefer_speed=False)
    counter.add(training)
    automaton = ngram_automaton.ngram_automaton(counter, strengths, tuple("abcd"), -1)
    chances = [witten_bell(training.tolist(), strengths, 4, word[:i], word[i]) for i in range(30)]
    assert float(automaton.weight(word)) == pytest.approx(math.prod(chances), rel=1e-4, abs=0)


def sparse_chain(states):
    generator = np.random.default_rng(0)
    rows = np.zeros((states, states))
    for state in range(states):
        for target in ((state + 1) % states, *generator.integers(states, size=3)):
            rows[state, target] += 0.25
    return load(rows)


def test_a_large_sparse_chain_is_learned_as_its_bigram(tmp_path, monkeypatch):
    monkeypatch.setattr(ngram_automaton, "_MOST_DENSE_WEIGHTS", 10_000)
    chain = sparse_chain(120)
    learn(simulate(chain, 10_000, seed=0)).save(tmp_path / "model.json")
    model, fresh = load(tmp_path / "model.json", strict=True), simulate(chain, 5_000, seed=1)
    assert model.states == 121
    assert (tmp_path / "model.json").stat().st_size < 200_000
    assert (chain.log_probability(fresh) - model.log_probability(fresh)) / len(fresh) < 0.05
    assert model.weight([0, 0, 0]) > 0


def test_strings_restart_and_are_certified():
    generator = np.random.default_rng(0)
    strings = [generator.integers(3, size=generator.integers(4)) for _ in range(50)]
    counter = NgramCounter(4, 3, prefer_speed=False)
    counter.add(np.concatenate([[3], *([*string, 3] for string in strings)]).astype(np.int64))
    model = ngram_automaton.ngram_automaton(counter, (1, 1, 1), tuple("abc$"), 3)
    assert isinstance(model, Automaton)
    assert model.weight("ab$ca$") == model.weight("ab$") * model.weight("ca$")
    assert certify(model, strings=True, basis=Basis.up_to("abc", 1, 1)).verdict == "certified"

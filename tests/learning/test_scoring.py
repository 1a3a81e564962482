import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.learning.models import automaton, case, hidden, probabilistic_automata
from tests.paths import DATA, needs_data
from verified_spectral import Basis, InputError, learn, simulate
from verified_spectral.numerics.scoring import score_strings
from verified_spectral.numerics.trajectories import CHUNK


def exact_log(model, word):
    weight = model.weight(word)
    return math.log(weight.numerator) - math.log(weight.denominator) if weight else -math.inf


@given(probabilistic_automata(), st.integers(0, 150), st.integers(0, 9), st.booleans())
def test_non_negative_models_against_exact_weights(model, length, seed, shuffled):
    word = simulate(model, length, seed=seed)
    if shuffled:
        np.random.default_rng(seed).shuffle(word)
    assert model.log_probability(word) == pytest.approx(exact_log(model, word), abs=1e-10)


@pytest.mark.parametrize("name", ["clock_slack", "hidden_sparse4", "hqmm_d3_r2", "square_rank3"])
def test_signed_models_against_exact_weights(name):
    model = case(f"signed/{name}")
    words = [*product(range(len(model.alphabet)), repeat=3), simulate(model, 200, seed=0)]
    scores = score_strings(model, [np.array(word) for word in words])
    assert scores.per_sequence == pytest.approx([exact_log(model, w) for w in words], abs=1e-9)
    assert scores.repairs == 0


def test_probability_zero_is_exact_in_a_signed_basis():
    plain = case("pfa/even")
    model = hidden(plain, [[1, 2], [-3, 7]])
    words = list(product(range(2), repeat=6))
    expected = [exact_log(plain, word) for word in words]
    assert -math.inf in expected
    assert [model.log_probability(word) for word in words] == pytest.approx(expected)


def test_a_fair_coin_far_past_the_range_of_floats():
    coin = automaton([1], a=[["1/2"]], b=[["1/2"]])
    assert coin.log_probability("ab" * 550) == pytest.approx(-762.4619, abs=1e-4)
    long = np.zeros(2 * CHUNK + 3, dtype=np.uint8)
    assert coin.log_probability(long) == pytest.approx(-len(long) * math.log(2), rel=1e-12)


@pytest.mark.parametrize("change", [[[1, 0], [0, 1]], [[1, 2], [-3, 7]]])
def test_a_state_whose_share_underflows_can_still_explain_the_data(change):
    mixture = automaton(["1/2", "1/2"], a=[[1, 0], [0, "1/10"]], b=[[0, 0], [0, "9/10"]])
    expected = math.log(1 / 2) + 5000 * math.log(1 / 10) + 70 * math.log(9 / 10)
    assert hidden(mixture, change).log_probability("a" * 5000 + "b" * 70) == pytest.approx(expected)


@pytest.mark.parametrize("exponent", [15, 100, 200, 900])
def test_a_probability_of_any_size(exponent):
    tiny = Fraction(1, 10**exponent)
    model = automaton([1], a=[[tiny]], b=[[1 - tiny]])
    assert model.log_probability("ab" * 99) == pytest.approx(-99 * exponent * math.log(10))


@pytest.mark.parametrize(
    "model",
    [
        automaton([2, -1], a=[["1/2", 0], [0, "3/4"]], b=[["1/2", 0], [0, "1/4"]]),
        automaton([1, 0], a=[[0, 5], [0, 0]], b=[[0, 0], [0, 0]]),
        automaton([0], a=[[0]], b=[[0]]),
        automaton([1, 1], a=[["1e200", -3], [2, "1e-200"]], b=[[-1, 0], ["-1e250", 4]]),
    ],
)
def test_repaired_predictions_are_a_positive_distribution(model):
    scores = score_strings(model, [np.array(word) for word in product(range(2), repeat=7)])
    assert np.isfinite(scores.per_sequence).all()
    assert np.exp(scores.per_sequence).sum() == pytest.approx(1)
    assert scores.repairs > 0


def test_a_learned_model_is_sampled_from_the_law_that_scores_it():
    even = case("pfa/even")
    model = learn(simulate(even, 300, seed=0), rank=3, basis=Basis.up_to(even.alphabet, 3, 2))
    draws = np.array([simulate(model, 3, seed=seed) @ [4, 2, 1] for seed in range(1500)])
    chances = [math.exp(model.log_probability(word)) for word in product(range(2), repeat=3)]
    assert np.bincount(draws, minlength=8) / len(draws) == pytest.approx(chances, abs=0.035)


@pytest.mark.parametrize("word", [np.array([0, 2]), np.array([0, -1]), [0, 2], np.array([0, 0.5])])
def test_a_stray_symbol_is_named_with_its_position(word):
    with pytest.raises(InputError, match=r"position [12]: .* not in the alphabet"):
        case("pfa/coin").log_probability(word)


@needs_data
@pytest.mark.parametrize("problem", [1, 2, 3, 5, 14, 24, 39])
def test_pautomac_solutions(cli, problem):
    stem = DATA / "pautomac" / f"{problem}.pautomac"
    scores = cli("score", f"{stem}_model.txt", f"{stem}.test", "--json").json
    solution = np.loadtxt(f"{stem}_solution.txt", skiprows=1)
    assert scores["normalised"] == pytest.approx(solution, rel=1e-8, abs=0)
    assert scores["repairs"] == 0

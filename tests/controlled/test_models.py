import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.stats import chisquare

from tests.controlled import pairs
from verified_spectral import InputError, Policy, load, simulate
from verified_spectral.automata.coupling import couple
from verified_spectral.scenarios.log_sampler import LogSampler


@pytest.mark.parametrize("order", ["observation-first", "action-first"])
def test_the_product_gives_each_word_both_weights(order):
    environment, policy = pairs.random_pair(order, seed=0)
    assert couple(environment, policy).coupling.order == order
    process, words = environment.under(policy), list(product(range(4), repeat=3))
    assert sum(map(process.weight, words)) == 1
    for word in words:
        assert process.weight(word) == environment.weight(word) * policy.weight(word)


def test_a_pair_with_no_causal_order_is_refused():
    environment = pairs.environment_from([1], np.eye(2, dtype=int).reshape(2, 2, 1, 1))
    policy = pairs.policy_from([1], np.array(["2/3", "1/3", "1/3", "2/3"]).reshape(2, 2, 1, 1))
    with pytest.raises(InputError, match=r"neither can come first.* sum to 4/3"):
        environment.under(policy)


def test_exploration_holds_for_each_step_not_just_each_word():
    """Every word w has probability at least 4^−|w| here, yet no step has a floor."""
    matrices = np.array([[[[1, 0], [0, 0.5]], [[0, 0], [0, 0.5]]]] * 2)
    policy = pairs.policy_from([0.5, 0.5], matrices)
    assert policy.epsilon == 0
    assert policy.exploring("0.3").epsilon == Fraction(3, 20)
    assert policy.exploring(0.5).exploring(0.5) == policy.exploring(0.75)
    assert pairs.policy_from([0, 1], matrices).epsilon == Fraction(1, 2)


def test_a_policy_is_matched_by_name():
    environment, policy = pairs.case()
    initial, matrices = pairs.exact_arrays(policy)
    backwards = Policy(
        observations=pairs.OBSERVATIONS[::-1],
        actions=pairs.ACTIONS[::-1],
        initial=initial,
        transitions=pairs.by_name(matrices.reshape(2, 2, 2, 2)),
    )
    assert environment.under(backwards) == environment.under(policy)
    with pytest.raises(InputError, match="'lo' is not one of the environment's"):
        load("tiger").under(policy)


@pytest.mark.parametrize(
    ("initial", "weights", "cause"),
    [
        ([1], [1, 1, 1, 0], "do not sum to 1"),
        ([1], [2, -1, 1, 0], "negative"),
        ([2], [1, 0] * 2, "initial"),
    ],
)
def test_a_policy_must_be_a_distribution(initial, weights, cause):
    with pytest.raises(InputError, match=cause):
        pairs.policy_from(initial, np.array(weights).reshape(2, 2, 1, 1))


def test_predictions_of_the_tiger():
    tiger = load("tiger")
    heard = tiger.predict("listen", history=[("tiger-left", "listen")])
    assert heard == pytest.approx({("tiger-left",): 0.745, ("tiger-right",): 0.255})
    assert tiger.weight("tiger-left/listen tiger-left/listen") == Fraction(149, 400)
    with pytest.raises(InputError, match="'wait' is not one of"):
        tiger.predict(["wait"])


def test_coordinates_do_not_change_predictions():
    environment, _ = pairs.case()
    question = {"actions": ["move", "stay", "move"], "history": ["hi/stay", "lo/move"]}
    expected = environment.predict(**question)
    assert pairs.disguised(environment).predict(**question) == pytest.approx(expected)


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("order", ["observation-first", "action-first"])
def test_simulated_steps_follow_the_enumerated_law(order, signed):
    environment, policy = pairs.random_pair(order, seed=4)
    law = pairs.paths(environment, policy, 2)
    sampler = LogSampler(pairs.disguised(environment) if signed else environment, policy)
    sampler = pickle.loads(pickle.dumps(sampler))
    counts, runs = dict.fromkeys(law, 0), 4_000
    for seed in range(runs):
        log = sampler.sample(2, seed)
        counts[tuple(log.symbols), tuple(log.states)] += 1
    assert chisquare(list(counts.values()), [runs * float(p) for p in law.values()]).pvalue > 1e-4


def test_a_longer_log_begins_with_the_shorter():
    environment, policy = pairs.case()
    short, long = (simulate(environment, n, seed=5, policy=policy) for n in (100, 300_000))
    assert (long.symbols[:100] == short.symbols).all()
    assert repr(short) == "<Log: 100 steps, 2 observations, 2 actions>"


def test_models_read_back_as_saved(tmp_path):
    environment, policy = pairs.random_pair("action-first", seed=2)
    for model in (environment, pairs.disguised(environment), policy):
        model.save(tmp_path / "model.json")
        assert load(tmp_path / "model.json") == model

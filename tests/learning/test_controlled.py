from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from tests.controlled import pairs
from tests.paths import CASES
from verified_spectral import Basis, InputError, Policy, hankel, learn, load, simulate
from verified_spectral.automata.log import Log
from verified_spectral.learning.controlled.action_probabilities import ESTIMATORS, weighting
from verified_spectral.numerics.counting import weighted_block
from verified_spectral.scenarios import LogOptions, data_of

ORDERS = ("observation-first", "action-first")
WINDOWS = 3


def logs_with_probabilities(environment, policy, steps):
    choices = pairs.exact_arrays(policy)[1].sum(axis=2).astype(float)
    for (symbols, states), chance in pairs.paths(environment, policy, steps).items():
        symbols, states = np.array(symbols), np.array(states)
        log = Log(pairs.OBSERVATIONS, pairs.ACTIONS, symbols, states, choices[symbols, states])
        yield log, float(chance)


@pytest.fixture(scope="module", params=ORDERS)
def enumerated(request):
    environment, policy = pairs.random_pair(request.param, seed=1)
    basis = Basis.up_to(environment.alphabet, 1, 1)
    return environment, policy, basis, list(logs_with_probabilities(environment, policy, 4))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_expectation_by_enumeration(enumerated, estimator):
    environment, policy, basis, logs = enumerated
    mean = 0
    for log, chance in logs:
        found = weighting(log, None if estimator == "probabilities" else policy, estimator)
        mean += chance * weighted_block(log.symbols, found.chances, basis, found.kappa)
    if estimator == "algorithm3":
        start = pairs.damped_start(environment, Fraction(101, 100) / policy.epsilon, WINDOWS)
    else:
        start = pairs.average_start(environment, policy, WINDOWS)
    expected = pairs.block_from(start, environment, basis).astype(float)
    np.testing.assert_allclose(mean, expected, rtol=1e-11)


def test_weighting_by_the_state_after_the_step_would_be_biased(enumerated):
    environment, policy, basis, logs = enumerated
    choices = pairs.exact_arrays(policy)[1].sum(axis=2).astype(float)
    mean = sum(
        chance * weighted_block(log.symbols[:-1], choices[log.symbols[:-1], log.states[1:]], basis)
        for log, chance in logs
    )
    start = pairs.average_start(environment, policy, WINDOWS - 1)
    assert np.abs(mean - pairs.block_from(start, environment, basis)).max() > 1e-3


def test_an_irregular_basis_counts_as_the_definition_says():
    environment, policy = pairs.case()
    log = simulate(environment, 300, seed=2, policy=policy)
    basis = Basis(environment.alphabet, prefixes=[(2,), (0, 1), (0, 0, 3)], suffixes=[(), (1, 0)])
    windows, symbols = len(log) - basis.window + 1, tuple(log.symbols)
    expected = [
        [
            sum(
                1 / log.probabilities[s : s + len(u + v)].prod()
                for s in range(windows)
                if symbols[s : s + len(u + v)] == u + v
            )
            for v in basis.suffixes
        ]
        for u in basis.prefixes
    ]
    np.testing.assert_allclose(hankel(log, basis), np.array(expected) / windows)


def trace_error(learned, environment):
    found, truth = (np.einsum("oaii->oa", m.to_arrays()[1]) for m in (learned, environment))
    return np.abs(found - truth).max()


def test_window_weights_converge_and_algorithm_3_freezes():
    environment, policy = pairs.case()
    basis = Basis.up_to(environment.alphabet, 2, 1)
    errors = {
        (estimator, length): trace_error(
            data_of(log, LogOptions(policy, estimator=estimator))
            .learn(2, basis, lambda _: None)
            .model,
            environment,
        )
        for length in (10**3, 10**6)
        for log in [simulate(environment, length, seed=0, policy=policy)]
        for estimator in ESTIMATORS
    }
    for estimator in ESTIMATORS[:3]:
        assert errors[estimator, 10**6] < min(0.01, errors[estimator, 10**3] / 5)
    assert errors["algorithm3", 10**6] == pytest.approx(errors["algorithm3", 10**3])
    assert errors["algorithm3", 10**6] > 0.1


def test_a_table_of_columns_is_a_log():
    environment, policy = pairs.case()
    log, basis = (
        simulate(environment, 500, seed=0, policy=policy),
        Basis.up_to(environment.alphabet, 1, 1),
    )
    seen, taken = zip(*map(log.pair, range(len(log))), strict=True)
    table = {"observation": seen, "action": taken, "probability": log.probabilities}
    np.testing.assert_allclose(hankel(table, basis), hankel(log, basis, policy=policy))
    by_position = {"observation": log.symbols // 2, "action": log.symbols % 2}
    assert "positions" in learn(by_position, rank=2, policy=policy).notices[0]
    with pytest.raises(InputError, match="row 2: the action is missing"):
        learn({"observation": ["lo", "hi"], "action": ["stay", float("nan")]})


def test_states_alone_are_enough():
    environment, policy = pairs.case()
    log = replace(simulate(environment, 300_000, seed=1, policy=policy), probabilities=None)
    learned = learn(log)
    assert learned.states == 2
    assert trace_error(learned, environment) < 0.02
    assert "frequency" in learned.notices[0]


def test_an_observation_that_follows_its_action_does_not_weight_it():
    log = replace(simulate(CASES / "controlled/switch.pomdp", 50_000, seed=0), probabilities=None)
    learned = learn(log)
    assert learned.predict(["press"])["on",] == pytest.approx(0.9, abs=0.02)
    assert "give --policy" in learned.notices[1]
    # The same switch, with each observation in the row before the next action.
    shifted = {"observation": log.symbols[:-1] // 2, "action": log.symbols[1:] % 2}
    learned = learn(shifted | {"state": log.states[1:]})
    assert learned.predict(["0"], history=[("1", "0")])["0",] == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("order", ORDERS)
def test_frequencies_find_the_true_probabilities_in_both_orders(order, seed):
    environment, policy = pairs.random_pair(order, seed=seed)
    log = simulate(environment, 100_000, seed=0, policy=policy)
    found = weighting(replace(log, probabilities=None), None)
    assert np.abs(found.chances - log.probabilities).mean() < 0.01


def test_a_policy_that_is_not_uniform_is_noticed():
    environment = load("tiger")
    lazy = {"listen": [[0.8]], "open-left": [[0.1]], "open-right": [[0.1]]}
    policy = Policy(
        observations=environment.observations,
        actions=environment.actions,
        initial=[1],
        transitions=dict.fromkeys(environment.observations, lazy),
    )
    for used, suspicious in ((policy, True), (None, False)):
        log = simulate(environment, 5_000, seed=0, policy=used)
        [notice] = learn(replace(log, states=None, probabilities=None), rank=2).notices
        assert ("looks wrong" in notice) == suspicious


def test_a_hidden_choice_is_filtered_where_states_would_bias():
    """Each state fixes the action, so ε is 0; but the state is random given the past."""
    environment, _ = pairs.case()
    matrices = np.array([[[[0.5, 0.5], [0, 0]], [[0, 0], [0.5, 0.5]]]] * 2)
    policy = pairs.policy_from([0.5, 0.5], matrices)
    log = simulate(environment, 200_000, seed=0, policy=policy)
    learned = data_of(log, LogOptions(policy)).learn(2, None, lambda _: None)
    assert learned.weighting.estimator == "filtered"
    assert not learned.weighting.certified
    assert trace_error(learned.model, environment) < 0.03
    for estimator in ("states", "probabilities", "algorithm3"):
        with pytest.raises(InputError, match="explor"):
            data_of(log, LogOptions(policy, estimator=estimator)).learn(2, None, lambda _: None)


def test_a_long_unlikely_stretch_does_not_become_impossible():
    matrices = np.array([[[[1, 0], [0, 0.5]], [[0, 0], [0, 0.5]]]] * 2)
    log = Log(pairs.OBSERVATIONS, pairs.ACTIONS, np.array([0] * 3_000 + [1]))
    assert weighting(log, pairs.policy_from([0.5, 0.5], matrices)).chances[-1] > 0


@pytest.mark.parametrize("kappa", ["2.5", "0", "x"])
def test_kappa_must_exceed_the_inverse_of_epsilon(kappa):
    environment, policy = pairs.case()
    with pytest.raises(InputError, match="kappa"):
        weighting(simulate(environment, 9, seed=0, policy=policy), policy, "algorithm3", kappa)


def test_a_learned_environment_predicts_under_another_policy():
    environment, policy = pairs.case()
    learned = learn(simulate(environment, 400_000, seed=3))
    truth, found = environment.under(policy), learned.under(policy)
    history = ["lo/stay"] * 8
    for word in (["hi/move"], ["lo/move", "hi/stay"]):
        chances = [m.weight(history + word) / m.weight(history) for m in (truth, found)]
        assert chances[1] == pytest.approx(chances[0], abs=0.01)
    logs = [simulate(m, 100_000, seed=0, policy=policy) for m in (environment, learned)]
    shares = [np.bincount(log.symbols + 4 * log.states) / len(log) for log in logs]
    np.testing.assert_allclose(*shares, atol=0.015)
    assert weighting(logs[1], policy).certified  # every move of the controller is possible


def test_a_learned_tiger_refuses_a_policy_that_hears_first():
    tiger = load("tiger")
    learned = learn(simulate(tiger, 100_000, seed=0), rank=2)
    eager = Policy(
        observations=tiger.observations,
        actions=tiger.actions,
        initial=[1],
        transitions={
            "tiger-left": {"listen": [[1]], "open-left": [[0]], "open-right": [[0]]},
            "tiger-right": {"listen": [[0]], "open-left": [[1]], "open-right": [[0]]},
        },
    )
    with pytest.raises(InputError, match="neither can come first"):
        learned.under(eager)

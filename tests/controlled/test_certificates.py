import copy
import json
import math
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

from tests.controlled import pairs
from verified_spectral import Basis, InputError, audit, certify, check, load, simulate
from verified_spectral.checker import derive
from verified_spectral.checker.arithmetic.budget import TooMuchWork
from verified_spectral.checker.inputs.basis import Block
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.checker.inputs.query import Query
from verified_spectral.checker.scenarios.controlled import _trivial_square, uniform_coupling
from verified_spectral.learning.controlled.action_probabilities import weighting
from verified_spectral.numerics.counting import weighted_block
from verified_spectral.witnesses.mixing.rate import rate_witness
from verified_spectral.witnesses.search import Search
from verified_spectral.witnesses.sparse.solver import Solver
from verified_spectral.witnesses.sparse.walks import walk_schedule


@pytest.fixture(scope="module")
def certificate():
    environment, policy = pairs.case()
    basis = Basis.up_to(environment.alphabet, 2, 1)
    return certify(environment, policy=policy, basis=basis, length=10**6, target_error=0.1)


@pytest.fixture
def document(certificate):
    return copy.deepcopy(certificate._document)


def test_the_certificate_checks_and_keeps_theorem_6_apart(certificate):
    summary = certificate.summary()
    assert check(certificate, model=pairs.ENVIRONMENT)
    assert not check(certificate, model="tiger")
    assert (
        summary["radius"]["best"]
        == summary["radius"]["moment"]
        < summary["radius"]["martingale"]
        < 0.03
    )
    assert summary["controlled"]["order"] == "observation-first"
    assert summary["controlled"]["epsilon"] == pytest.approx(0.4)
    theorem = summary["controlled"]["theorem6"]
    assert theorem["printed_status"] == "refuted"
    assert theorem["signal"] < theorem["sure"] < theorem["repaired"]
    assert summary["rank"] == 2


def test_sigma_is_a_close_lower_bound(certificate):
    environment, policy = pairs.case()
    start = pairs.average_start(environment, policy, 20_000)
    block = pairs.block_from(start, environment, Basis.up_to(environment.alphabet, 1, 1))
    sigma = np.linalg.svd(block.astype(float), compute_uv=False)[1]
    assert certificate.summary()["sigma_n"] == pytest.approx(sigma, rel=1e-3)


def test_theorem_6_is_the_formula_of_the_paper():
    environment, policy = pairs.case()
    basis, t, delta = Basis.up_to(environment.alphabet, 1, 1), 12, 0.05
    summary = certify(environment, policy=policy, basis=basis, length=t).summary()
    epsilon, kappa, window, d = 0.4, 2.525, 2, 25
    damped = pairs.block_from(pairs.damped_start(environment, kappa, t), environment, basis)
    uniform = pairs.block_from(pairs.damped_start(environment, 2, t), environment, basis)
    lengths = np.add.outer(*([len(w) for w in words] for words in (basis.prefixes, basis.suffixes)))
    own, bar = summary["mixing"], summary["controlled"]["uniform_mixing"]
    first = math.sqrt(damped.sum() / (t * epsilon**window * (1 - (kappa * epsilon) ** -2)))
    spread = window + bar["C"] / (1 - bar["theta"])
    second = math.sqrt(2 * (uniform / 2**lengths).sum() / (t * epsilon ** (2 * window)) * spread)
    eta = own["C"] / (own["theta"] * (1 - own["theta"]))
    third = eta / epsilon**window * math.sqrt(2 * d * math.log(1 / delta) / t)
    theorem = summary["controlled"]["theorem6"]
    assert theorem["printed"] == pytest.approx(first + second + third)
    assert theorem["repaired"] == pytest.approx(first + second + 101 * third)
    assert theorem["signal"] == pytest.approx(np.linalg.norm(damped.astype(float)))


def test_the_sure_radius_holds_on_the_heaviest_trajectories():
    """With one observation and uniform actions every step has the largest weight."""
    actions = ["a", "b"]
    environment = load(
        {
            "kind": "environment",
            "observations": ["o"],
            "actions": actions,
            "initial": [1],
            "transitions": {"o": {action: [[1]] for action in actions}},
        }
    )
    basis, t = Basis(environment.alphabet, prefixes=[()], suffixes=[(0, 0, 0)]), 2_000
    theorem = certify(environment, basis=basis, length=t).summary()["controlled"]["theorem6"]
    log = simulate(environment, t + 2, seed=0)
    log.symbols[:] = 0
    found = weighting(log, None, "algorithm3")
    error = weighted_block(log.symbols, found.chances, basis, found.kappa)[0, 0] - theorem["signal"]
    assert 0.8 * theorem["sure"] < error <= theorem["sure"] <= theorem["repaired"]


def test_no_repaired_radius_where_its_proof_does_not_reach():
    summary = certify(
        "tiger", basis=Basis.up_to(load("tiger").alphabet, 1, 0), length=1, delta=0.99
    )
    assert summary.summary()["controlled"]["theorem6"]["repaired"] is None


def law_of_weighted_count(environment, policy, word, windows):
    """P(t·Ĥ(w) = k) for a word of two steps, where every weight is a whole number."""
    (start, world), (memory, controller) = map(pairs.exact_arrays, (environment, policy))
    weights = 1 / controller.sum(axis=2)
    size = int(weights.max() ** 2) * windows + 1
    # By (controller's state, weight of the open window): P(environment's state, count).
    law = {(q, 0): np.outer(start * memory[q], np.eye(1, size)).astype(float) for q in range(2)}
    for _ in range(windows + 1):
        following = defaultdict(float)
        for (q, opened), table in law.items():
            for symbol, weight in enumerate(weights[:, q]):
                moved = world[symbol].T.astype(float) @ table
                moved = np.roll(moved, opened * int(weight) * (symbol == word[1]), axis=1)
                for r, chance in enumerate(controller[symbol, q]):
                    following[r, int(weight) * (symbol == word[0])] += moved * float(chance)
        law = following
    return sum(law.values()).sum(axis=0)


@pytest.mark.parametrize("order", ["observation-first", "action-first"])
@pytest.mark.parametrize("delta", [0.2, 0.01])
def test_the_radius_covers_the_exact_tail(order, delta):
    environment, _ = pairs.random_pair(order, seed=3)
    # Action 0 has probability 1/2 or 1/5, by state; the next state follows the action.
    rows = [[[0.45, 0.05], [0.15, 0.05]], [[0.05, 0.45], [0.08, 0.72]]]
    policy = pairs.policy_from([1, 0], np.array([rows, rows]))
    word, windows = (0, 2), 400
    basis = Basis(environment.alphabet, prefixes=[word[:1]], suffixes=[word[1:]])
    radius = certify(environment, policy=policy, basis=basis, length=windows, delta=delta).radius
    law = law_of_weighted_count(environment, policy, word, windows)
    estimates = np.arange(len(law)) / windows
    start = pairs.average_start(environment, policy, windows)
    mean = float(pairs.block_from(start, environment, basis)[0, 0])
    assert law @ estimates == pytest.approx(mean)
    assert law[np.abs(estimates - mean) > radius].sum() <= delta
    assert law[np.abs(estimates - mean) > radius / 5].sum() > delta


def test_the_radius_is_within_four_times_the_quantile():
    environment, policy = pairs.case()
    basis = Basis.up_to(environment.alphabet, 1, 1)
    found = audit(environment, policy=policy, basis=basis, length=50_000, runs=60).summary()
    assert found["verdict"] == "passed"
    assert 1 < found["radius"] / found["error_q95"] < 4


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("radius.best", "1/100"),
        ("radius.martingale", "1/100"),
        ("radius.theorem3", "1000"),
        ("sample_size.best", 1000),
        ("sigma_n", "1/2"),
        ("mixing.sum_mu", "2"),
        ("controlled.epsilon", "41/100"),
        ("controlled.order", "action-first"),
        ("controlled.uniform_mixing.sum_mu", "1"),
        ("controlled.theorem6.printed_status", "proved"),
        ("controlled.theorem6.printed_status", None),
        ("controlled.theorem6.repaired", "2"),
        ("controlled.theorem6.sure", "1/1000"),
        ("controlled.theorem6.signal", "0"),
        ("controlled.theorem6.kappa", "3"),
        ("assumes", []),
    ],
)
def test_a_forged_claim_is_rejected(document, path, value):
    *parents, key = path.split(".")
    claims = document["claims"]
    for parent in parents:
        claims = claims[parent]
    claims[key] = value
    assert path in check(document).reason


@pytest.mark.parametrize("witness", ["uniform", "theorem6", "psi", "spectrum"])
def test_a_claim_falls_with_its_witness(document, witness):
    del document["witnesses"][witness]
    assert not check(document)


def test_walks_under_the_uniform_policy_are_among_the_assumptions(document):
    def derived():
        return derive(*(Node(document[key], key) for key in ("model", "query", "witnesses")))

    dense = derived()
    product = uniform_coupling(dense.coupling).product
    schedule = walk_schedule(product, Solver(product), Search())
    rate = rate_witness(schedule.overlaps, dense.query)
    document["witnesses"]["uniform"] = {"walks": schedule.witness, "rate": rate}
    gained = set(derived().claims.assumes.names) - set(dense.claims.assumes.names)
    assert gained == {"project.sparse"}


def test_the_checker_recomputes_the_pair(document):
    def altered(part, observation, action, matrix):
        forged = copy.deepcopy(document)
        forged["witnesses"]["psi"] = None  # its length depends on the policy
        model = forged["model"] if part == "model" else forged["query"]["policy"]
        model["transitions"][observation].update(zip(action, matrix, strict=True))
        return check(forged).reason

    assert "sum to 1" in altered("model", "lo", ["stay"], [[[1, 0], [0, 1]]])
    assert "sum to 1" in altered("policy", "lo", ["stay"], [[[1, 0], [0, 1]]])
    rare = [["0.01", 0], [0, "0.01"]], [["0.5", "0.49"], ["0.49", "0.5"]]
    assert "claims.mixing" in altered("policy", "lo", pairs.ACTIONS, rare)
    never = [[0, 0], [0, 0]], [["0.5", "0.5"], ["0.5", "0.5"]]
    assert "probability zero" in altered("policy", "lo", pairs.ACTIONS, never)
    document["query"]["policy"]["actions"].reverse()
    with pytest.raises(InputError, match="same order"):
        check(document)


def test_an_enormous_product_is_refused_before_it_is_formed(document):
    for model in (document["model"], document["query"]["policy"]):
        model["initial"] = ["1/" + "7" * 19_000] * 300
        model["transitions"] = {o: {a: {} for a in pairs.ACTIONS} for o in pairs.OBSERVATIONS}
        model.pop("final", None)
    with pytest.raises(InputError, match="the product would pass the work limit"):
        check(document)


def _one_observation(kind, initial, **by_action):
    table = {"observations": ["o"], "actions": list(by_action), "transitions": {"o": by_action}}
    return {"kind": kind, "initial": initial, **table}


def _derived(environment, policy, words, **witnesses):
    query = {"prefixes": words, "suffixes": words, "length": 9, "delta": "1/20", "policy": policy}
    return derive(Node(environment), Node(query), Node({"precision": 160, **witnesses}))


def _coin_with_long_weights():
    heads = fmpq(10**9_000, 2 * 10**9_000 + 1)
    environment = _one_observation("environment", [1], a=[[1]], b=[[1]])
    return environment, _one_observation("policy", [1], a=[[heads]], b=[[1 - heads]])


def test_long_weights_are_charged_along_every_window():
    poisson = {"stationary": [1], "potential": [[0]]}
    with pytest.raises(TooMuchWork, match="the martingale radius"):
        _derived(*_coin_with_long_weights(), [["o/a"] * 6], poisson=poisson)


def test_a_long_epsilon_is_rounded_before_its_powers_are_summed():
    block = Block(2, *[tuple((0,) * length for length in range(65))] * 2)
    epsilon = fmpq(10**9_000, 2 * 10**9_000 + 1)
    square = _trivial_square(Query(block, 9, fmpq(1, 20), None), epsilon)
    assert 1 < square / (2 * sum(4**k for k in range(65)) ** 2) < 1 + fmpq(1, 10**6)
    assert square.height_bits() < 20_000


@pytest.mark.parametrize("long", ["denominators", "final"])
def test_the_sums_of_the_product_are_charged(long):
    size = 200
    row = {str(k): fmpq(1, 10**700 + k if long == "denominators" else size) for k in range(size)}
    environment, policy = (
        _one_observation(kind, [1] + [0] * (size - 1), a={"0": row})
        for kind in ("environment", "policy")
    )
    if long == "final":
        environment["final"] = [fmpq(1, 10**19_000)] * size
    with pytest.raises(TooMuchWork, match="the product"):
        _derived(environment, policy, [["o/a"]])


def test_the_checker_refuses_a_pair_without_a_causal_order(document):
    acting, _ = pairs.random_pair("action-first", seed=0)
    document["model"] = certify(acting, basis=Basis.up_to(acting.alphabet, 1, 0))._document["model"]
    assert "not stochastic" in check(json.loads(json.dumps(document))).reason


def test_a_deterministic_policy_has_mixing_and_no_radius():
    environment, _ = pairs.case()
    policy = pairs.policy_from([1], np.array([1, 0, 0, 1]).reshape(2, 2, 1, 1))
    certificate = certify(environment, policy=policy)
    assert check(certificate)
    assert certificate.radius is None
    assert certificate.summary()["mixing"]["sum_mu"] > 1
    assert any("ε = 0" in notice for notice in certificate.notices)


def test_a_periodic_product_has_a_radius_and_no_theorem_6():
    environment, _ = pairs.case()
    policy = pairs.policy_from([1, 0], np.array([[[[0, 0.5], [0.5, 0]]] * 2] * 2))
    certificate = certify(environment, policy=policy, basis=Basis.up_to(environment.alphabet, 1, 1))
    summary = certificate.summary()
    assert (summary["period"], summary["mixing"]) == (2, None)
    assert summary["controlled"]["theorem6"] is None
    assert check(certificate).radius < 0.1


def test_closed_classes_of_the_product_are_numbered_by_pair():
    environment, _ = pairs.case()
    policy = pairs.policy_from([0.5, 0.5], np.array([[np.eye(2) / 2] * 2] * 2))
    assert certify(environment, policy=policy).summary()["witness"] == {
        "closed_classes": [[0, 2], [1, 3]]
    }


@pytest.mark.parametrize("uniform", [True, False])
def test_a_signed_environment_goes_through_a_cone(uniform):
    environment, policy = pairs.case()
    question = {
        "policy": None if uniform else policy,
        "basis": Basis.up_to(environment.alphabet, 1, 1),
    }
    certificate = certify(pairs.disguised(environment), **question)
    assert check(certificate)
    assert "project.cones" in certificate.summary()["assumes"]
    assert certificate.radius == pytest.approx(certify(environment, **question).radius, rel=0.3)


def test_a_negative_word_refutes_an_environment():
    matrices = np.array([["1/2", "3/2"], ["1/2", "-1/2"]]).reshape(2, 2, 1, 1)
    environment = pairs.environment_from([1], matrices)
    witness = certify(environment).summary()["witness"]
    assert Fraction(witness["value"]) == environment.weight(witness["word"]) < 0

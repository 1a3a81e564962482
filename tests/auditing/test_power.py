"""Faults of data, samplers and learners are caught and explained, and right ones pass."""

import itertools
import re

import numpy as np
import pytest
from scipy import sparse

from tests.auditing import bugs, faults
from tests.controlled import pairs
from tests.paths import DATA, needs_data
from verified_spectral import (
    Automaton,
    Basis,
    InputError,
    audit,
    certify,
    hankel,
    learn,
    load,
    simulate,
    testing,
)
from verified_spectral.api.certification import certify_scenario
from verified_spectral.auditing import setup
from verified_spectral.auditing.result import audit_sentence
from verified_spectral.numerics.samplers import sampler


def first_fault(result):
    assert result.verdict == "violated"
    return result.summary()["evidence"]["faults"][0]


@pytest.mark.parametrize("name", [name for name in faults.FAULTS if "0.002" not in name])
def test_faulty_data_are_caught_and_true_data_pass(name):
    model, draw, length = faults.FAULTS[name]
    assert audit(model(), data=draw(length, 0), tests="eprocess").verdict == "violated"
    true = simulate(model(), min(length, 20_000), seed=1)
    assert audit(model(), data=true, tests="eprocess", delta=0.001).verdict == "passed"


def test_a_failure_names_the_step_the_lag_or_the_place():
    result = audit(faults.MOVES, data=[0, 0, 1, 2, 2, 0, 1])
    assert (
        audit_sentence(result)
        == "Violated: at position 6, '0' comes after '2', which the model rules out."
    )
    fault = first_fault(audit("coin", data=faults.echo(13)(20_000, 0)))
    assert "13 places" in fault["event"]
    assert (fault["observed"], fault["expected"]) == (pytest.approx(0.55, abs=0.015), 0.5)
    fault = first_fault(audit("casino", data=faults.burst(20_000, 0)))
    first, last = map(int, re.findall(r"\d+", fault["place"].replace(",", "")))
    assert 12_000 < first < 14_200 < last < 16_500


def test_a_failure_names_the_probability_that_is_off():
    draw = bugs.sampler_of("sticky", bugs.leaving_too_soon)
    fault = first_fault(audit("sticky", data=draw(100_000, 0)))
    assert "state 0 stays" in fault["event"]
    assert (fault["observed"], fault["expected"]) == pytest.approx((0.93, 0.95), abs=0.01)


def test_a_pass_says_what_was_tested_and_shares_the_rate(cli, tmp_path):
    cli("simulate", "sticky", "--length", 20_003, "--out", data := tmp_path / "data.txt")
    text = cli("audit", "sticky", "--data", data).out
    assert "lags up to 32" in text
    assert "could have come" not in text
    both = cli("audit", "sticky", "--data", data, "--json").json
    assert [(t["name"], t["verdict"]) for t in both["tests"]] == [
        ("hankel", "passed"),
        ("eprocess", "passed"),
    ]
    assert [t["false_alarm_rate"] for t in both["tests"]] == pytest.approx([0.025, 0.025])
    assert both["radius"] >= certify("sticky", length=20_000, delta=0.025).radius
    assert cli("audit", "sticky", "--data", data, "--tests", "hankel,nothing").code == 2
    assert cli("audit", "sticky", "--tests", "eprocess").code == 2


def test_a_large_sparse_chain_needs_no_certificate():
    size = 2_000
    rows = np.repeat(np.arange(size), 2)
    model = load(
        sparse.csr_array(
            (np.full(2 * size, 0.5), (rows, (rows * 2 + np.tile([0, 1], size)) % size))
        )
    )
    trajectory = simulate(model, 20_000, seed=0)
    assert audit(model, data=trajectory, tests="eprocess").verdict == "passed"
    trajectory[7_000] = (trajectory[7_000] + 9) % size
    assert first_fault(audit(model, data=trajectory, tests="eprocess"))["place"] == "position 7,001"


def test_a_shortened_basis_is_certified_for_its_own_windows(monkeypatch):
    def shortening(scenario, basis, length, **options):
        return certify_scenario(scenario, basis or Basis.up_to("ab", 1, 1), length, **options)

    monkeypatch.setattr(setup, "certify_scenario", shortening)
    request = setup.Request(model="sticky", data=simulate("sticky", 1_000, seed=0))
    assert setup.prepare(request).length == 999


def test_one_edge_of_a_large_alphabet_is_named():
    moves = np.array(ring := faults.ring(65).to_arrays()[1].sum(axis=0))
    moves[40, 39:42] = 0.05, 0.5, 0.45
    fault = first_fault(audit(ring, data=simulate(moves, 60_000, seed=0), tests="eprocess"))
    assert fault["event"] == "'39' comes after '40'"


def clickstream():
    rows = {
        "view": [[0.5, 0], [0.3, 0]],
        "cart": [[0, 0.1], [0, 0.2]],
        "checkout": [[0, 0], [0.1, 0]],
    }
    return load(
        {"alphabet": list(rows), "initial": [1, 0], "final": [0.4, 0.4], "transitions": rows}
    )


def test_sessions_with_a_symbol_deleted_fail_and_sorted_ones_pass():
    model = clickstream()
    symbols = simulate(model, 20_000, seed=0)
    sessions = [s[:-1].tolist() for s in np.split(symbols, np.flatnonzero(symbols == 3) + 1)][
        :5_000
    ]
    assert audit(model, strings=True, data=sorted(sessions)).verdict == "passed"
    deleted = [[symbol for symbol in session if symbol != 2] for session in sessions]
    assert "checkout" in first_fault(audit(model, strings=True, data=deleted))["event"]
    sessions[77] = [0, 2]
    assert (
        first_fault(audit(model, strings=True, data=sessions))["place"] == "sequence 78, position 2"
    )


def test_separate_trajectories_of_a_model_that_never_stops():
    pieces = [simulate(faults.MOVES, 50, seed=seed)[10:] for seed in range(100)]
    assert audit(faults.MOVES, data=pieces).verdict == "passed"
    pieces[4][-2:] = 2, 0
    assert first_fault(audit(faults.MOVES, data=pieces))["place"] == "sequence 5, position 40"


def left_to_right(stay):
    return faults.hmm3([1, 0, 0], [[0.9, 0.1, 0], [0, stay, 1 - stay], [0, 0, 1]])


def test_many_short_sequences_show_a_fault_though_their_start_is_unknown():
    def verdict(source, copies=1):
        draw = drawing(source)
        data = [draw(30, seed) for seed in range(600 // copies)] * copies
        return audit(faults.hmm3(), data=data, tests="eprocess", delta=0.001).verdict

    moves = np.vstack([[0.8, 0.17, 0.03], faults.MOVES[1:]])
    assert verdict(faults.hmm3(start=[0, 0.3, 0.7])) == "passed"
    assert verdict(faults.hmm3(moves=moves)) == "violated"
    assert verdict(faults.hmm3(), copies=2) == "violated"


def test_a_start_that_goes_with_the_length_is_no_violation():
    def result(length, **fault):
        short, long = (drawing(faults.hmm3(start=s, **fault)) for s in ([1, 0, 0], [0, 0, 1]))
        data = [short(1, seed) if seed % 2 else long(length, seed) for seed in range(2_000)]
        return audit(faults.hmm3(), data=data, tests="eprocess")

    assert audit_sentence(result(4)).startswith("Undecided. The data are off, unless")
    assert result(12, moves=np.full((3, 3), 1 / 3)).verdict == "violated"


def test_a_sampler_may_go_on_where_it_stopped():
    stream = iter(simulate("sticky", 50_000, seed=0))
    options = {"length": 500, "runs": 20, "tests": "eprocess"}
    result = audit("sticky", sampler=lambda n, _: list(itertools.islice(stream, n)), **options)
    assert result.verdict == "passed"


def test_starts_that_cost_too_much_are_no_pass():
    draw = drawing(load("clock"))
    data = [draw(20, seed) for seed in range(100)]
    assert "--from-start" in audit_sentence(audit("clock", data=data, tests="eprocess"))
    assert audit("clock", data=data, tests="eprocess", from_start=True).verdict == "passed"


def test_a_log_needs_no_states():
    environment, policy = pairs.case()
    for source, verdict in ((policy, "passed"), (None, "violated")):
        log = simulate(environment, 5_000, seed=0, policy=source)
        table = {"observation": log.symbols // 2, "action": log.symbols % 2}
        basis = Basis.up_to(environment.alphabet, 1, 1)
        assert audit(environment, policy=policy, data=table, basis=basis).verdict == verdict


@pytest.mark.parametrize("rank", [None, 2])
def test_a_learned_model_is_taken_as_exact(rank, tmp_path):
    learn(simulate("sticky", 30_000, seed=0), rank=rank).save(tmp_path / "model.json")
    result = audit(tmp_path / "model.json", data=simulate("sticky", 2_000, seed=1))
    assert result.verdict == "passed"
    assert any("takes it as exact" in notice for notice in result.notices)
    assert (
        audit(tmp_path / "model.json", data=simulate("coin", 2_000, seed=1)).verdict == "violated"
    )


@needs_data
def test_the_lambda_genome_is_not_its_own_model():
    [genome] = (DATA / "sequence").glob("*lambda*")
    assert audit(learn(genome, rank=4), data=genome).verdict == "violated"


def drawing(model):
    return sampler(model).sample


def test_evidence_adds_up_over_runs_and_the_audit_stops():
    wrong, calls = bugs.sampler_of("sticky", bugs.leaving_too_soon), itertools.count()
    result = audit("sticky", sampler=lambda n, seed: (next(calls), wrong(n, seed))[1], length=500)
    assert result.verdict == "violated"
    assert 5 < result.runs <= next(calls) < 150
    assert result.false_alarm_rate <= 0.001


def test_a_sampler_gives_the_same_audit_for_any_number_of_jobs():
    options = {"sampler": bugs.sampler_of("sticky", bugs.leaving_too_soon), "length": 2_000}
    assert audit("sticky", **options).summary() == audit("sticky", jobs=2, **options).summary()


@pytest.mark.parametrize("length", [20, 5_000])
def test_a_sampler_that_ignores_its_seed_fails(length):
    result = audit("casino", sampler=lambda n, _: simulate("casino", n, seed=0), length=length)
    assert (result.verdict, result.runs) == ("violated", 2)
    assert "ignores its seed" in audit_sentence(result)


def test_short_runs_show_the_last_symbol_and_the_states_that_are_left():
    def verdict(draw):
        return audit(
            left_to_right(0.9), sampler=draw, length=600, tests="eprocess", runs=20
        ).verdict

    right = drawing(left_to_right(0.9))
    assert verdict(right) == "passed"
    assert verdict(drawing(left_to_right(0.7))) == "violated"
    assert verdict(lambda n, seed: np.append(right(n - 1, seed), 2)) == "violated"


def test_a_right_sampler_that_cannot_be_repeated_gets_a_notice():
    seeds = itertools.count()
    result = audit(
        "coin", sampler=lambda n, _: simulate("coin", n, seed=next(seeds)), length=500, runs=5
    )
    assert "does not follow its seed" in " ".join(result.notices)


def test_the_start_is_tested_only_on_request():
    model, options = faults.hmm3(), {"length": 500, "runs": 5}
    elsewhere = drawing(faults.hmm3(start=[0.6, 0.2, 0.2]))
    testing.assert_sampler_passes(elsewhere, model, **options)
    testing.assert_sampler_passes(drawing(model), model, from_start=True, **options)
    with pytest.raises(AssertionError, match="at place 1 of a sequence"):
        testing.assert_sampler_passes(elsewhere, model, from_start=True, **options)
    late = faults.hmm3(start=[0, 0, 1])
    assert [
        audit(late, data=[0], from_start=s, tests="eprocess").verdict for s in (False, True)
    ] == [
        "undecided",
        "violated",
    ]


def hmmlearn_model(**options):
    model = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(
        3, n_features=4, init_params="", **options
    )
    model.startprob_, model.transmat_, model.emissionprob_ = (
        np.array(faults.START),
        faults.MOVES,
        faults.EMISSIONS,
    )
    return model


def test_the_sampler_of_hmmlearn_passes():
    peer = hmmlearn_model()
    testing.assert_sampler_passes(
        lambda n, seed: peer.sample(n, random_state=seed)[0], peer, length=3_000, runs=5
    )


def test_the_samplers_of_deeptime_pass():
    markov = pytest.importorskip("deeptime.markov")
    chain = markov.msm.MarkovStateModel(faults.MOVES)
    hidden = markov.hmm.HiddenMarkovModel(faults.MOVES, faults.EMISSIONS)
    testing.assert_sampler_passes(
        lambda n, seed: chain.simulate(n, seed=seed >> 1), faults.MOVES, length=5_000
    )
    # This one takes no seed, so it fails once in a thousand times at most.
    testing.assert_sampler_passes(lambda n, _: hidden.simulate(n)[1], faults.hmm3(), length=5_000)


def baum_welch(trajectory, basis):
    return hmmlearn_model(n_iter=3, implementation="scaling").fit(trajectory[:, None])


@pytest.mark.parametrize(
    ("model", "learner"),
    [
        ("sticky", bugs.of_rank(2)),
        ("casino", lambda trajectory, basis: learn(trajectory, rank=2)),
        ("clock", lambda trajectory, basis: load("clock")),
        (faults.hmm3(), baum_welch),
    ],
)
def test_a_right_learner_passes(model, learner):
    result = audit(model, learner=learner, length=30_000, runs=3)
    assert (result.verdict, result.violations, result.judged) == ("passed", 0, "long-run")
    assert result.radius == 2 * result.certificate.radius
    assert result.excess_loss == pytest.approx(0, abs=0.005)


def test_the_true_model_passes_though_its_start_is_far_from_the_average():
    options = {"learner": lambda *_: faults.hmm3(), "length": 300_000, "runs": 3}
    result = audit(faults.hmm3(), **options)
    assert (result.verdict, max(result.errors), result.excess_loss) == ("passed", 0, 0)


def independent(trajectory, basis):
    shares = np.bincount(trajectory) / len(trajectory)
    transitions = {s: [[p / 2] * 2] * 2 for s, p in zip(basis.alphabet, shares, strict=True)}
    return Automaton(alphabet=basis.alphabet, initial=[0.5, 0.5], transitions=transitions)


def test_a_learner_that_ignores_order_fails():
    result = audit("casino", learner=independent, length=10**6, runs=3)
    fresh = simulate("casino", 10**6, seed=9)
    entropy = -np.log(np.bincount(fresh) / len(fresh))[fresh].mean()
    excess = entropy + load("casino").log_probability(fresh) / len(fresh)
    assert (result.verdict, result.excess_loss) == ("violated", pytest.approx(excess, rel=0.15))
    assert (
        "ignores the order"
        in audit("casino", learner=independent, length=10**4, runs=3).notices[-1]
    )


@pytest.mark.parametrize(("model", "remedy"), [("casino", "runs"), (faults.ring(65), "words")])
def test_ignoring_order_is_no_pass_where_the_radius_cannot_see_it(model, remedy):
    with pytest.raises(AssertionError, match=f"Undecided.*longer {remedy}"):
        testing.assert_learner_passes(independent, model, length=50_000, runs=3)


def test_a_single_run_above_the_radius_is_no_pass():
    assert audit("even", learner=independent, length=20_000, runs=1).verdict == "undecided"


def test_a_sampler_that_also_returns_its_states_is_told_so():
    peer = hmmlearn_model()
    with pytest.raises(InputError, match="symbols alone"):
        audit(peer, sampler=lambda n, seed: peer.sample(n), length=9, tests="eprocess")


def test_a_reversible_fit_to_a_one_way_cycle_fails():
    def reversible(trajectory, basis):
        counts = np.bincount(3 * trajectory[:-1] + trajectory[1:], minlength=9).reshape(3, 3)
        return load((counts + counts.T) / (counts + counts.T).sum(axis=1, keepdims=True))

    cycle = [[0.5, 0.4, 0.1], [0.1, 0.5, 0.4], [0.4, 0.1, 0.5]]
    assert audit(cycle, learner=reversible, runs=3).verdict == "violated"


def test_learners_of_strings_and_of_environments():
    environment, policy = pairs.case()
    other = pairs.random_pair("observation-first", seed=0)[0]
    options = {"policy": policy, "basis": Basis.up_to(environment.alphabet, 2, 1), "runs": 3}
    assert (
        audit(environment, learner=lambda log, b: learn(log, rank=2, basis=b), **options).verdict
        == "passed"
    )
    assert (
        audit(environment, learner=lambda *_: other, length=10**6, **options).verdict == "violated"
    )
    options = {"strings": True, "length": 5_000, "runs": 3}
    result = audit(clickstream(), learner=lambda strings, _: learn(strings, rank=2), **options)
    assert (result.verdict, result.excess_loss) == ("passed", pytest.approx(0, abs=0.01))
    assert (
        audit(clickstream(), learner=lambda s, _: learn([[0, 1, 2]] * 20), **options).verdict
        == "violated"
    )


def test_the_long_run_test_needs_an_automaton():
    with pytest.raises(InputError, match="needs an automaton"):
        audit("coin", learner=hankel, tests=["long-run"], runs=3, length=100)

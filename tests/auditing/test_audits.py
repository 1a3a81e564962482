import json
import sys

import numpy as np
import pytest
from flint import fmpq
from scipy.stats import binom

from tests.auditing import bugs
from tests.brute_force import counted_block
from tests.paths import CASES, DATA, needs_data
from tests.reference import EXPECTED, reference_basis, reference_model
from verified_spectral import Automaton, Basis, audit, certify, hankel, learn, simulate, testing
from verified_spectral.auditing.binomial import least_violations, tails
from verified_spectral.auditing.result import rounded_up
from verified_spectral.cli import main


@pytest.mark.parametrize("name", ["sticky", "casino", "jordan"])
def test_our_pipeline_passes_with_the_recorded_quantile(name):
    result = audit(reference_model(name), basis=reference_basis(name), runs=300)
    assert result.verdict == "passed"
    assert result.error_q95 == pytest.approx(EXPECTED[name]["error_q95"], rel=0.15)
    learnable = name == "sticky"
    assert bool(result.prediction_errors) == learnable
    assert any("alone is judged" in notice for notice in result.notices) != learnable


@pytest.mark.parametrize(("runs", "delta"), [(2, 0.05), (20, 0.05), (200, 0.05), (500, 0.5)])
def test_the_binomial_tail_matches_scipy(runs, delta):
    ours = tails(runs, fmpq(round(delta * 100), 100))
    theirs = binom.sf(np.arange(runs + 2) - 1, runs, delta)
    assert [float(x) for x in ours] == pytest.approx(theirs, rel=1e-9, abs=1e-99)
    assert least_violations(ours) == np.argmax(theirs < 0.001)


def test_a_printed_bound_is_never_below_the_number():
    assert (rounded_up(0.123400000000004), rounded_up(0.05)) == ("0.1235", "0.05")


def test_a_few_violations_are_within_the_guarantee():
    def sometimes_wrong(every):
        calls = iter(range(1_000))
        return lambda trajectory, basis: hankel(trajectory, basis) + (next(calls) % every == 0)

    rare, common = (
        audit("coin", learner=sometimes_wrong(n), length=500, runs=100) for n in (10, 5)
    )
    assert (rare.verdict, rare.violations) == ("passed", 10)
    assert (common.verdict, common.violations) == ("violated", 20)
    assert 0 < rare.false_alarm_rate < 0.001 < rare.p_value


def test_a_bias_of_the_detectable_size_is_detected():
    size = audit("sticky", runs=10).detectable_error
    biased = audit("sticky", runs=10, learner=lambda x, basis: hankel(x, basis) + size / 7)
    assert biased.violations == 10


def test_a_block_of_nans_is_a_violation():
    summary = audit("coin", runs=5, learner=lambda _, basis: np.full(basis.shape, np.nan)).summary()
    assert (summary["verdict"], summary["error_q95"]) == ("violated", None)


def test_an_automaton_is_undecided_where_no_bound_on_predictions_holds():
    assert (
        audit("sticky", length=2_000, runs=3, learner=bugs.of_rank(2), tests="hankel").verdict
        == "undecided"
    )


def test_data_pass_from_a_start_that_the_model_finds_unlikely():
    model = reference_model("bursts")
    _, matrices, _ = model.to_arrays()
    other = Automaton(
        alphabet="ab", initial=[0, 1], transitions=dict(zip("ab", matrices, strict=True))
    )
    verdicts = {audit(model, data=simulate(other, 500, seed=seed)).verdict for seed in range(5)}
    assert verdicts == {"passed"}


def test_the_data_command(cli, tmp_path):
    data, short = tmp_path / "data.txt", tmp_path / "short.txt"
    cli("simulate", "sticky", "--length", 100_003, "--out", data)
    passed = cli("audit", "sticky", "--data", data, "--tests", "hankel", "--json")
    assert (passed.code, passed.json["false_alarm_rate"]) == (0, pytest.approx(0.05))
    assert passed.json["radius"] == certify("sticky").summary()["any_start_radius"]

    violated = cli("audit", "even", "--data", data, "--json")
    worst = violated.json["deviations"][0]
    text = data.read_text().replace(" ", "").replace("\n", "")
    seen = sum(text.startswith("".join(worst["word"]), start) for start in range(100_000))
    assert (violated.code, worst["observed"]) == (1, pytest.approx(seen / 100_000))
    assert " ".join(worst["word"]) in cli("audit", "even", "--data", data).out

    short.write_text("a b a a b b a b")
    assert cli("audit", "sticky", "--data", short).code == 3
    assert cli("audit", "sticky", "--data", data, "--length", 5).code == 2


def test_the_learner_command_imports_from_the_working_folder(cli, tmp_path, monkeypatch):
    (tmp_path / "my_learners.py").write_text(
        "from verified_spectral import hankel\n"
        "def chatty(x, basis):\n    print('hello')\n    return hankel(x, basis)\n"
        "def halved(x, basis):\n    return hankel(x, basis) / 2\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    good = cli("audit", "even", "--learner", "my_learners:chatty", "--runs", 5, "--json")
    assert (good.code, good.json["runs"], good.json["verdict"]) == (0, 5, "passed")
    assert cli("audit", "even", "--learner", "my_learners:halved", "--runs", 5).code == 1


def test_a_seed_gives_the_same_audit_for_any_number_of_jobs():
    one, two = (audit("even", length=5_000, runs=12, seed=3, jobs=jobs) for jobs in (1, 2))
    assert one.errors == two.errors != audit("even", length=5_000, runs=12, seed=4).errors


def test_the_probability_clock_is_learned_at_the_usual_rate():
    basis, lengths = Basis.up_to("ab", 3, 2), [10**4, 10**5, 10**6]
    audits = [audit("clock", basis=basis, length=length, runs=20) for length in lengths]
    assert {result.verdict for result in audits} == {"passed"}
    errors = [np.median(result.prediction_errors) for result in audits]
    assert np.polyfit(np.log(lengths), np.log(errors), 1)[0] == pytest.approx(-0.5, abs=0.1)


def test_independent_strings():
    def stopping(chance):
        rows = {"a": [[(1 - chance) / 4]], "b": [[3 * (1 - chance) / 4]]}
        return {"alphabet": ["a", "b"], "initial": [1], "final": [chance], "transitions": rows}

    result = audit(stopping(0.25), strings=True, length=2_000, runs=20)
    assert result.verdict == "passed"
    assert result.radius / 10 < result.error_q95 < result.radius
    only_empty = Basis("ab", prefixes=[""], suffixes=["", "aaaa"])
    assert (
        audit(stopping(0.01), strings=True, basis=only_empty, length=9, runs=3).verdict == "passed"
    )
    assert audit(stopping(0.25), strings=True, data=["", "ab"] * 500).verdict == "violated"


@needs_data
def test_pautomac_training_strings_fit_their_own_model_only(cli):
    folder = DATA / "pautomac"
    arguments = ["--strings", "--data", folder / "3.pautomac.train"]
    assert cli("audit", folder / "3.pautomac_model.txt", *arguments).code == 0
    assert cli("audit", folder / "24.pautomac_model.txt", *arguments).code == 1


def test_assertions_explain_their_failures():
    def by_definition(trajectory, basis):
        windows = len(trajectory) - basis.window + 1
        return counted_block(tuple(trajectory), basis, windows) / windows

    testing.assert_hankel_exact(by_definition, "even", length=200)
    testing.assert_data_fit(simulate("even", 5_000, seed=0), "even")
    with pytest.raises(AssertionError, match=r"(?s)Violated.*deviate most.*expected"):
        testing.assert_learner_passes(bugs.divided_by_words, "even", length=5_000)
    with pytest.raises(AssertionError, match="Violated"):
        testing.assert_sampler_passes(lambda n, seed: simulate("coin", n, seed=seed), "even")
    with pytest.raises(AssertionError, match="could not have failed"):
        testing.assert_learner_passes(hankel, "even", runs=2)
    with pytest.raises(AssertionError, match="vacuous"):
        testing.assert_learner_passes(hankel, "sticky", length=3)
    with pytest.raises(AssertionError, match=r"not within 0\.001"):
        testing.assert_certificate_holds(certify("even"), max_radius=0.001)


def test_data_are_taken_as_learn_takes_them():
    pandas = pytest.importorskip("pandas")
    trajectory = simulate("sticky", 3_000, seed=0)
    text = "".join("ab"[symbol] for symbol in trajectory)
    assert audit("sticky", data=text).errors == audit("sticky", data=trajectory).errors
    strings, stopping = [list(text[k : k + 3]) for k in range(900)], CASES / "stopping.json"
    column = pandas.Series(strings, index=range(5, 905))
    assert learn(column, rank=1) == learn(strings, rank=1)
    by_column, by_list = (audit(stopping, strings=True, data=d) for d in (column, strings))
    assert by_column.errors == by_list.errors


def test_what_a_learners_child_prints_stays_out_of_the_json(tmp_path, monkeypatch, capfd):
    (tmp_path / "noisy.py").write_text(
        "import os\nfrom verified_spectral import hankel\n"
        "def learner(x, basis):\n    os.system('echo noise')\n    return hankel(x, basis)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    main(["audit", "even", "--learner", "noisy:learner", "--runs", "3", "--json"])
    out, err = capfd.readouterr()
    assert (json.loads(out)["runs"], err.count("noise")) == (3, 3)


def test_a_complete_basis_is_the_one_that_certify_finds():
    result = audit("even", complete_basis=True, length=1_000, runs=3)
    assert (
        result.certificate.basis
        == certify("even", complete_basis=True).basis
        != certify("even").basis
    )

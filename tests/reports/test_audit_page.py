import itertools
import json
import os
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import verified_spectral as vs
from proofs_check.engine.ledger import shipped_claims
from tests.paths import CASES
from tests.reports.pages import HOSTILE, Page, shown
from verified_spectral.auditing import run as running
from verified_spectral.report import drawing
from verified_spectral.report.assumptions import THEOREMS

EVERY_PLOT = {"errors", "mixing", "spectrum"}
QUICK = ("--length", 4000, "--runs", 8)
SHORT_WORDS = ("--prefix-length", 1, "--suffix-length", 1)
HERE = "tests.reports.test_audit_page"


@pytest.fixture
def report(cli, tmp_path):
    def run(*arguments, code=0):
        outcome = cli("audit", *arguments, "--report", tmp_path / "page.html", "--json")
        assert outcome.code == code, outcome.err
        page = Page(tmp_path / "page.html")
        page.assert_self_contained()
        _title, _heading, answer, *_ = filter(None, page.text.splitlines())
        assert answer.lower().startswith(outcome.json["verdict"])
        page.json = outcome.json
        return page

    return run


@pytest.fixture
def model_file(tmp_path):
    def write(initial, transitions, **more):
        document = {"alphabet": list(transitions), "initial": initial, "transitions": transitions}
        (tmp_path / "model.json").write_text(json.dumps(document | more))
        return tmp_path / "model.json"

    return write


def numbers(cells):
    return [float(cell.replace(",", "")) for cell in cells]


def test_the_page_shows_the_audit_and_changes_nothing(cli, report):
    page = report("sticky", *QUICK)
    assert page.plotted == EVERY_PLOT
    assert page.json == cli("audit", "sticky", *QUICK, "--json").json
    assert page.source == report("sticky", *QUICK).source

    growth = page.columns("errors", "t")
    assert numbers(growth["t"]) == [62, 250, 1000, 4000]
    assert numbers(growth["95% of errors"])[-1] == pytest.approx(page.json["error_q95"], rel=1e-3)
    assert numbers(growth["median error"])[0] > 2 * numbers(growth["median error"])[-1]
    for row, length in enumerate(numbers(growth["t"])):
        radii = vs.certify("sticky", length=length).summary()["radius"]
        for name in ("theorem3", "sharpened", "variance", "martingale"):
            assert radii[name] <= numbers(growth[name])[row] <= 1.001 * radii[name]

    # The second eigenvalue of a two-state chain is its contraction: here 0.9.
    for k, bound in zip(*map(numbers, page.columns("mixing", "k").values()), strict=True):
        assert 0.9**k * (1 - 1e-12) <= bound <= 1.001 * 0.9**k

    basis = vs.Basis.up_to("ab", 1, 2)
    long_run = np.linalg.svd(vs.hankel(vs.simulate("sticky", 10**6, seed=1), basis))[1]
    assert numbers(page.columns("spectrum", "i")["model"]) == pytest.approx(long_run, abs=0.02)
    assert "cited.pinelis" in page.texts["assumptions"]


def biased(trajectory, basis):
    print("noise on standard output")
    return vs.hankel(trajectory, basis) + 0.2


def automaton(trajectory, basis):
    return vs.learn(trajectory, rank=2, basis=basis)


def fussy(trajectory, basis):
    assert len(trajectory) > 500, "<too short>"
    return vs.hankel(trajectory, basis)


def test_a_learner_is_the_one_measured_at_every_length(report):
    page = report("sticky", *QUICK, "--learner", f"{HERE}:biased", code=1)
    assert min(numbers(page.columns("errors", "t")["median error"])) > 1
    assert min(numbers(page.columns("words", "word")["difference"])) > 0.15


def broken(trajectory, basis):
    return np.full(basis.shape, np.nan)


@pytest.mark.filterwarnings("error")
def test_a_learner_that_returns_no_numbers_is_plotted(report):
    page = report("coin", *QUICK, "--learner", f"{HERE}:broken", code=1)
    assert "not finite" in page.texts["errors"]


def test_a_learner_of_automata_is_set_against_the_bound_on_predictions(report):
    page = report(
        "sticky",
        "--length",
        10**6,
        "--runs",
        4,
        "--learner",
        f"{HERE}:automaton",
        "--tests",
        "hankel",
    )
    bounds = page.columns("errors", "t")["predictions"]
    assert bounds[0] == "none"
    assert float(bounds[-2]) > float(bounds[-1]) >= page.json["radius"]


def test_a_learner_of_automata_is_set_against_twice_the_radius(report):
    page = report("sticky", *QUICK, "--learner", f"{HERE}:automaton")
    bounds = numbers(page.columns("errors", "t")["twice the radius"])
    assert bounds[-1] == pytest.approx(page.json["radius"], rel=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("ending", "code"), [("", 0), ("a" * 400, 1), ("aba", 1)])
def test_the_evidence_is_plotted_along_the_data(report, tmp_path, ending, code):
    text = "".join("ab"[symbol] for symbol in vs.simulate("even", 3000, seed=0)).rstrip("b")
    (tmp_path / "data.txt").write_text(text + ending)
    page = report("even", "--data", tmp_path / "data.txt", "--tests", "eprocess", code=code)
    assert page.plotted == {"evidence"}
    assert "project.eprocess" in page.texts["assumptions"]
    values = numbers(page.columns("evidence", "symbols")["evidence, in nats"])
    assert (max(values) > page.json["evidence"]["threshold"]) == bool(code)


def test_a_learner_that_refuses_short_data_keeps_its_page(report):
    page = report("sticky", *QUICK, "--learner", f"{HERE}:fussy")
    assert numbers(page.columns("errors", "t")["t"]) == [1000, 4000]
    assert "<too short>" in page.texts["errors"]


def test_shorter_audits_stop_when_time_is_up(report, monkeypatch):
    hourly = SimpleNamespace(monotonic=itertools.count(step=3600).__next__)
    monkeypatch.setattr("verified_spectral.report.growth.time", hourly)
    page = report("sticky", *QUICK)
    assert page.columns("errors", "t")["t"] == ["4,000"]
    assert "would take too long" in page.texts["errors"]


def test_an_exact_comparison_has_no_radii(report):
    page = report("even", *QUICK, "--learner", "verified_spectral:hankel", "--exact")
    assert page.plotted == {"mixing", "spectrum"}
    assert "No word deviates" in page.texts["words"]


def test_data_are_measured_on_their_beginnings(report, tmp_path):
    trajectory = vs.simulate("sticky", 8003, seed=0)
    np.save(tmp_path / "data.npy", trajectory)
    growth = report("sticky", "--data", tmp_path / "data.npy").columns("errors", "t")
    alone = vs.audit("sticky", data=trajectory[:2003])
    assert growth["t"][-2] == "2,000"
    assert float(growth["error"][-2]) == pytest.approx(alone.errors[0], rel=1e-3)
    assert float(growth["any start"][-2]) == pytest.approx(alone.radius, rel=1e-3)


def test_data_from_a_pipe_get_the_whole_page(report, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=("a b " * 2000,), daemon=True).start()
    page = report("sticky", "--data", pipe, code=1)
    assert len(page.columns("errors", "t")["t"]) == 4


def test_strings_need_no_mixing(report, model_file, tmp_path):
    model = model_file([1], {"0": [["1/4"]], "1": [["1/4"]], "$": [["1/2"]]}, end_symbol="$")
    page = report(model, "--strings", *QUICK)
    assert page.plotted == {"errors", "spectrum"}
    assert "theorem4" in page.columns("errors", "t")
    (tmp_path / "strings.txt").write_text("400 2\n" + "2 0 1\n" * 400)
    page = report(model, "--strings", "--data", tmp_path / "strings.txt", code=1)
    assert page.columns("errors", "t")["t"] == ["25", "100", "400"]


def test_under_a_policy(cli, report, tmp_path):
    model = CASES / "controlled/environment.json", "--policy", CASES / "controlled/policy.json"
    page = report(*model, *SHORT_WORDS, *QUICK)
    assert page.plotted == EVERY_PLOT
    assert "stated policy" in page.texts["assumptions"]
    cli("simulate", *model, "--length", 4001, "--out", tmp_path / "log.csv")
    growth = report(*model, *SHORT_WORDS, "--data", tmp_path / "log.csv").columns("errors", "t")
    assert numbers(growth["error"])[0] > numbers(growth["error"])[-1]


def test_a_signed_model_shows_the_mixing_in_its_cone(report):
    page = report("clock", *QUICK)
    assert page.plotted == EVERY_PLOT
    assert "project.cones" in page.texts["assumptions"]
    gamma = vs.certify("clock").summary()["mixing"]["gamma"][1]
    assert float(page.columns("mixing", "k")["μₖ is at most"][0]) == pytest.approx(gamma, rel=1e-3)


def test_a_periodic_chain_has_no_mixing_plot(report, model_file):
    page = report(model_file([1, 0], {"a": [[0, 1], [0, 0]], "b": [[0, 0], [1, 0]]}), *QUICK)
    assert page.plotted == {"errors", "spectrum"}
    assert "period 2" in page.texts["mixing"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("leak", ["1/2", "1e-30"])
def test_chains_that_mix_at_once_or_hardly_at_all(report, model_file, leak):
    stay = "1/2" if leak == "1/2" else "0." + "9" * 30
    model = model_file([1, 0], {"a": [[stay, leak], [0, 0]], "b": [[0, 0], [leak, stay]]})
    assert report(model, *QUICK, code=0 if leak == "1/2" else 3).plotted == EVERY_PLOT


def test_a_refuted_model_has_its_witness_and_no_plot(report):
    page = report(CASES / "signed/clock_over_1e-3.json", code=1)
    assert "negative weight" in page.text
    assert not page.plotted


def test_an_undecided_model_claims_nothing(report):
    page = report(CASES / "signed/hqmm_d3_r2.json", "--budget", "1e-9", code=3)
    assert "Nothing is claimed" in page.texts["assumptions"]
    assert not page.plotted


def test_a_single_window_is_undecided(report):
    assert report("coin", "--length", 1, "--runs", 1, code=3).plotted == EVERY_PLOT


def test_names_stay_text(report, model_file):
    model = model_file([1], {name: [["1/4"]] for name in HOSTILE})
    model = model.rename(model.with_name("<img src=x>$_$.json"))
    page = report(model, *QUICK, "--prefix-length", 1, "--suffix-length", 0)
    assert set(page.columns("words", "word")["word"]) == {"ε", *map(shown, HOSTILE)}
    assert f"Audit of {model}" in page.text


@pytest.mark.parametrize("name", HOSTILE[:3])
def test_names_stay_text_in_a_plot(name):
    page = Page(drawing.svg(lambda axes: axes.plot([0, 1], label=name), name))
    page.assert_self_contained()
    assert name in page.text
    assert ("aria-label", name) in page.attributes


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("absent/page.html", "does not exist"),
        (".", "a folder"),
        ("x" * 300, "too long"),
        ("model.json", "also uses"),
    ],
)
def test_a_bad_path_fails_before_the_work(cli, model_file, tmp_path, monkeypatch, path, cause):
    monkeypatch.setattr(running, "perform", None)
    model = model_file([1], {"a": [[1]]})
    before = model.read_text()
    outcome = cli("audit", model, "--report", tmp_path / path)
    assert outcome.code == 2
    assert cause in outcome.err
    assert (model.read_text(), os.listdir(tmp_path)) == (before, ["model.json"])


def test_every_result_that_a_page_names_is_in_the_ledger():
    assert THEOREMS.keys() <= shipped_claims().keys()

import math
from itertools import product

import numpy as np
import pytest

from tests.controlled import pairs
from tests.paths import DATA, needs_data
from verified_spectral import load
from verified_spectral.formats.data.logs import read_log

SMALL = ("--prefix-length", 1, "--suffix-length", 1)
# Listens until it hears one side twice running, then opens the other door.
GRAPH = "0 0 1 2\n1 0 3 0\n2 0 0 4\n3 2 0 0\n4 1 0 0\n"


@pytest.fixture
def log(cli, tmp_path):
    path = tmp_path / "log.csv"
    made = cli(
        "simulate", pairs.ENVIRONMENT, "--policy", pairs.POLICY, "--length", 30_000, "--out", path
    )
    assert made.code == 0
    return path


def keep_columns(path, count):
    lines = path.read_text().splitlines()
    path.write_text("\n".join(",".join(line.split(",")[:count]) for line in lines))


@pytest.mark.parametrize(
    ("columns", "options", "estimator"),
    [
        (4, ["--policy", pairs.POLICY], "states"),
        (4, [], "probabilities"),
        (3, [], "states"),
        (2, ["--policy", pairs.POLICY], "filtered"),
    ],
)
def test_learning_uses_what_the_log_has(cli, log, tmp_path, columns, options, estimator):
    keep_columns(log, columns)
    found = cli("learn", log, *options, "--out", tmp_path / "m.json", "--json").json
    assert (found["rank"], found["estimator"]) == (2, estimator)
    question = {"actions": ["move", "stay"], "history": ["hi/stay"] * 5}
    expected = load(pairs.ENVIRONMENT).predict(**question)
    assert load(tmp_path / "m.json").predict(**question) == pytest.approx(expected, abs=0.04)
    learned, true = (
        cli("score", m, log, "--json").json for m in (tmp_path / "m.json", pairs.ENVIRONMENT)
    )
    assert learned["log_likelihood"] == pytest.approx(true["log_likelihood"], rel=2e-3)


def test_algorithm_3_says_that_it_does_not_converge(cli, log, tmp_path):
    options = ("--policy", pairs.POLICY, "--estimator", "algorithm3", "--rank", 2)
    outcome = cli("learn", log, *options, "--out", tmp_path / "m.json")
    assert outcome.code == 0
    assert "does not converge" in outcome.err
    assert "none for this estimator" in outcome.out


def test_scores_are_the_exact_weights(cli, tmp_path):
    steps = [("lo", "stay"), ("hi", "move"), ("hi", "stay")]
    (tmp_path / "log.csv").write_text("\n".join(map(",".join, [("observation", "action"), *steps])))
    environment, policy = pairs.case()
    pairs.disguised(environment).save(tmp_path / "signed.json")
    for model in (pairs.ENVIRONMENT, tmp_path / "signed.json"):
        alone = cli("score", model, tmp_path / "log.csv", "--json").json
        assert alone["log_likelihood"] == pytest.approx(math.log(environment.weight(steps)))
    joint = cli(
        "score", pairs.ENVIRONMENT, tmp_path / "log.csv", "--policy", pairs.POLICY, "--json"
    )
    both = environment.weight(steps) * policy.weight(steps)
    assert joint.json["per_sequence"] == [pytest.approx(math.log(both))]


@pytest.mark.parametrize("columns", [2, 3, 4])
@pytest.mark.parametrize("command", ["learn", "score", "audit"])
def test_an_action_that_the_policy_could_not_take_names_its_row(cli, tmp_path, command, columns):
    graph, log = tmp_path / "g.pg", tmp_path / "log.csv"
    graph.write_text(GRAPH)
    assert cli("simulate", "tiger", "--policy", graph, "--length", 50, "--out", log).code == 0
    lines = log.read_text().splitlines()
    row = next(row for row in range(20, 50) if ",listen," in lines[row])
    lines[row] = lines[row].replace("listen", "open-left")
    log.write_text("\n".join(lines))
    keep_columns(log, columns)
    arguments = {
        "learn": (log, "--environment", "tiger", "--out", tmp_path / "m.json"),
        "score": ("tiger", log),
        "audit": ("tiger", "--data", log, "--tests", "hankel"),
    }
    outcome = cli(command, *arguments[command], "--policy", graph)
    assert outcome.code == 2
    assert f"row {row} (line {row + 1}): the policy could not have taken" in outcome.err
    assert not (tmp_path / "m.json").exists()
    if command == "audit":
        outcome = cli(command, *arguments[command][:3], "--policy", graph, *SMALL)
        assert (outcome.code, f"at row {row} (line {row + 1})," in outcome.out) == (1, True)


def test_a_graph_finds_its_names_in_a_full_log(cli, tmp_path):
    graph, log, out = tmp_path / "g.pg", tmp_path / "log.csv", tmp_path / "m.json"
    graph.write_text(GRAPH)
    exploring = ("--policy", graph, "--explore", 0.3)
    cli("simulate", "tiger", *exploring, "--length", 5_000, "--out", log)
    # Sorted, these names are no longer in the graph's order.
    log.write_text(log.read_text().replace("listen", "wait").replace("tiger-left", "west"))
    assert cli("learn", log, *exploring, "--out", out).code == 0
    assert load(out).alphabet[:2] == ("west/wait", "west/open-left")
    assert (
        "logged probability"
        in cli("learn", log, "--policy", graph, "--explore", 0.2, "--out", out).err
    )
    question = {"actions": ["wait", "wait"], "history": ["west/wait"]}
    expected = load(out).predict(**question)
    for columns in (3, 2):
        keep_columns(log, columns)
        outcome = cli("learn", log, *exploring, "--out", out)
        # The graph is its own mirror image, so left and right may swap; the weights do not.
        assert "and the actions wait, open-" in outcome.err
        assert "p is wrong" not in outcome.err
        assert load(out).predict(**question) == pytest.approx(expected)
    misstated = cli("learn", log, "--policy", graph, "--explore", 0.1, "--out", out)
    assert "p is wrong: are --policy and --explore" in misstated.err
    log.write_text("\n".join(log.read_text().splitlines()[:30]))
    assert "--environment" in cli("learn", log, *exploring, "--out", out).err


def test_an_impossible_action_names_its_row_though_the_log_lacks_another(cli, tmp_path):
    (tmp_path / "g.pg").write_text(GRAPH)
    rows = ["left,listen", "right,listen"] * 9 + ["left,open"]
    (tmp_path / "log.csv").write_text("\n".join(["observation,action", *rows]))
    options = ("--policy", tmp_path / "g.pg", "--out", tmp_path / "m.json")
    outcome = cli("learn", tmp_path / "log.csv", *options)
    assert "row 19 (line 20): the policy could not have taken" in outcome.err


def test_a_log_cannot_start_in_a_state_that_the_policy_never_reaches(cli, tmp_path):
    # State 1 is out of reach and never moves, which would bias an estimate called certified.
    stay, move = [["1/2", 0], [0, 1]], [["1/2", 0], [0, 0]]
    pairs.policy_from([1, 0], np.array([[stay, move]] * 2, dtype=object)).save(tmp_path / "p.json")
    (tmp_path / "log.csv").write_text("observation,action,state\n" + "lo,stay,1\nhi,stay,1\n" * 9)
    options = ("--policy", tmp_path / "p.json", "--out", tmp_path / "m.json")
    outcome = cli("learn", tmp_path / "log.csv", *options)
    assert "row 1 (line 2): the policy never reaches state 1" in outcome.err


def test_check_can_require_the_policy(cli, tmp_path):
    graph, path = tmp_path / "g.pg", tmp_path / "c.json"
    graph.write_text(GRAPH)
    exploring = ("--policy", graph, "--explore", 0.3)
    assert cli("certify", "tiger", *exploring, *SMALL, "--out", path).code == 0
    assert cli("check", path, *exploring).code == 0
    assert cli("check", path, "--model", "tiger", *exploring).code == 0
    for other in ([graph], [graph, "--explore", 0.31], [pairs.POLICY]):
        outcome = cli("check", path, "--model", "tiger", "--policy", *other)
        assert (outcome.code, "not about this policy" in outcome.out) == (1, True)
    cli("certify", "sticky", *SMALL, "--out", path)
    assert cli("check", path, *exploring).code == 1


def test_a_learned_environment_is_the_model_of_its_own_certificate(cli, log, tmp_path):
    learned, other, path = (tmp_path / name for name in ("m.json", "other.json", "c.json"))
    cli("learn", log, "--rank", 1, "--out", learned)
    cli("learn", log, "--rank", 2, "--out", other)
    assert cli("certify", learned, "--policy", pairs.POLICY, *SMALL, "--out", path).code == 0
    assert cli("check", path, "--model", learned, "--policy", pairs.POLICY).code == 0
    assert cli("check", path, "--model", other).code == 1


def test_the_default_basis_is_shortened_until_it_has_a_radius(cli, log, tmp_path, monkeypatch):
    monkeypatch.setattr("verified_spectral.checker.arithmetic.budget.MAX_STEP_WORK", 2 * 10**8)
    pair, path = (pairs.ENVIRONMENT, "--policy", pairs.POLICY, "--json"), tmp_path / "c.json"
    # The log's number of windows, at lengths (2, 1).
    length = ("--length", 29_998)
    outcome = cli("certify", *pair, *length, "--out", path)
    radius = outcome.json["radius"]["best"]
    assert "21 prefixes up to length 2, 5 suffixes up to length 1" in outcome.err
    assert cli("check", path, "--json").json["radius"] == pytest.approx(radius)
    assert cli("certify", *pair, "--suffix-length", 2).json["radius"]["martingale"] is None
    for source in ((*length, "--runs", 2), ("--data", log)):
        audit = cli("audit", *pair, *source, "--tests", "hankel").json
        assert (audit["verdict"], audit["radius"]) == ("passed", radius)


def test_a_state_that_the_controller_cannot_enter_names_its_row(cli, tmp_path):
    (tmp_path / "g.pg").write_text(GRAPH)
    (tmp_path / "log.csv").write_text("observation,action,state\n0,0,0\n0,0,1\n1,0,2\n")
    options = ("--policy", tmp_path / "g.pg", "--explore", 0.3, "--out", tmp_path / "m.json")
    assert cli("learn", tmp_path / "log.csv", *options).err.count("row 3 (line 4)") == 1


def test_data_are_audited_against_the_environment(cli, log, tmp_path):
    options = ("--policy", pairs.POLICY, "--data", log, *SMALL, "--json")
    assert cli("audit", pairs.ENVIRONMENT, *options).json["verdict"] == "passed"
    pairs.random_pair("observation-first", seed=0)[0].save(tmp_path / "other.json")
    assert cli("audit", tmp_path / "other.json", *options).json["verdict"] == "violated"
    keep_columns(log, 2)
    assert "'state'" in cli("audit", pairs.ENVIRONMENT, *options, "--tests", "hankel").json["error"]


def test_the_table_marks_the_printed_radius(cli, tmp_path):
    outcome = cli("certify", "tiger", *SMALL, "--out", tmp_path / "cert.json")
    [printed] = [line for line in outcome.out.splitlines() if "Theorem 6, printed" in line]
    assert "(refuted)" in printed
    assert cli("check", tmp_path / "cert.json", "--model", "tiger").code == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("tiger", "--explore", 0.1), "--explore needs --policy"),
        (("tiger", "--policy", "tiger"), "expected a policy"),
        ((pairs.ENVIRONMENT, "--policy", pairs.POLICY, "--explore", 2), "from 0 to 1"),
        (("casino", "--policy", pairs.POLICY), "actions"),
    ],
)
def test_misuse_is_explained(cli, tmp_path, arguments, message):
    outcome = cli("simulate", *arguments, "--length", 5, "--out", tmp_path / "log.csv")
    assert outcome.code == 2
    assert message in outcome.err


@needs_data
def test_the_tiger_is_learned_under_its_graph(cli, tmp_path):
    exploring = ("--policy", DATA / "pg" / "tiger.95-25240.pg", "--explore", 0.3)
    log, out = tmp_path / "log.csv", tmp_path / "m.json"
    cli("simulate", DATA / "pomdp" / "tiger.95.POMDP", *exploring, "--length", "1e6", "--out", log)
    assert len(read_log(log)) == 10**6
    assert cli("learn", log, *exploring, "--out", out, "--json").json["rank"] == 2
    tiger, learned = load("tiger"), load(out)
    for opening in product(tiger.observations, ("open-left", "open-right")):
        for plan in (*product(tiger.actions), *product(tiger.actions, repeat=2)):
            expected = tiger.predict(plan, history=[opening])
            assert learned.predict(plan, history=[opening]) == pytest.approx(expected, abs=0.015)

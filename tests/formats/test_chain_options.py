"""`--labels`, `--restart` and `--ctmc`, against values that are worked out by hand."""

import json
from fractions import Fraction as F

import pytest
from flint import fmpq, fmpq_mat

import verified_spectral as vs
from tests.paths import DATA, needs_data
from verified_spectral import InputError, invite, load
from verified_spectral.core.weighted import model_of

# From 0 the walk reaches the deadlock 2 with chance 1/7, the absorbing state 3 with 2/7, and the
# closed class {4, 5} with 4/7.
WALK = "dtmc\n0 0 1/8\n0 1 3/8\n0 4 1/2\n1 2 1/3\n1 3 2/3\n3 3 1\n4 5 1\n5 4 1\n"
STORM_LABELS = "#DECLARATION\ninit lost won end unused\n#END\n0 init\n2 lost end\n3 won end\n"
PRISM_LABELS = '# Labels\n0="init" 1="lost" 2="won" 3="end" 4="unused"\n0: 0\n2: 1 3\n3: 2 3\n'
# It spends 1/4 of its time in state 0, and half of its jumps enter that state.
SWITCH = "ctmc\n0 1 3\n1 0 1\n"


def long_run(automaton):
    """Each symbol's long-run probability, by exact linear algebra."""
    model, n = model_of(automaton), automaton.states
    system = model.dense(model.kernel).transpose()
    for state in range(n):
        system[state, state] -= 1
    for state in range(n):
        system[0, state] = 1
    law = system.solve(fmpq_mat(n, 1, [1] + [0] * (n - 1)))
    return {
        symbol: F(str(sum((law[i, 0] * weight for (i, _), weight in entries.items()), fmpq(0))))
        for symbol, entries in zip(model.alphabet, model.transitions, strict=True)
    }


def shares(automaton, outcomes):
    chances = long_run(automaton)
    return [chances[symbol] / sum(chances[each] for each in outcomes) for symbol in outcomes]


@pytest.fixture
def walk(saved):
    saved(STORM_LABELS, "walk.lab")
    return saved(WALK, "walk.tra")


def test_outcomes_have_the_probabilities_of_absorption(walk):
    chain = load(walk, restart=True)
    assert shares(chain, "234") == [F(1, 7), F(2, 7), F(4, 7)]
    assert chain.weight("1204") == F(3, 8) * F(1, 3) * F(1, 2)
    assert "2 absorbing states and 1 closed class of several" in chain.notices[-1]


def test_many_starts_and_ends_keep_the_process_and_a_linear_size():
    n = 40
    rows = [[0] * (2 * n) for _ in range(2 * n)]
    for i in range(n):
        rows[i][n + i], rows[i][n + (i + 1) % n], rows[n + i][n + i] = F(1, 3), F(2, 3), 1
    chain = load(rows, restart=True)
    plain = load(rows[:n] + [[F(1, 2 * n)] * (2 * n)] * n)
    assert len(model_of(chain).edges.codes) == 4 * n
    assert vs.compare(chain, plain)
    assert vs.compare(
        load(rows, restart=True, labels=[3, 50]),
        load(rows[:n] + [[F(1, 2 * n)] * (2 * n)] * n, labels="50,3"),
    )


@pytest.mark.parametrize("labels", [STORM_LABELS, PRISM_LABELS])
def test_a_step_emits_the_labels_of_the_state_that_it_enters(walk, saved, labels):
    saved(labels, "walk.lab")
    chain = load(walk, labels="won, end,unused", restart=True)
    assert chain.alphabet == ("other", "end", "end+won")
    assert chain.weight(["other", "end+won"]) == F(3, 8) * F(2, 3)
    assert shares(chain, ["end", "end+won"]) == [F(1, 3), F(2, 3)]
    assert chain == load(walk, labels=["end", "won"], restart=True)


def test_other_formats_take_a_label_file_or_their_states_names(saved):
    table = saved(",sun,rain,other\nsun,0.5,0.5,0\nrain,0,0,1\nother,1,0,0\n", "sky.csv")
    assert long_run(load(table, labels="other")) == {"other_": F(3, 4), "other": F(1, 4)}
    saved("#DECLARATION\nwet\n#END\n1 wet\n2 wet\n", "sky.lab")
    assert long_run(load(table, labels="wet")) == {"other": F(1, 2), "wet": F(1, 2)}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (SWITCH, "a.tra"),
        ("2 2\n0 1 3\n1 0 1\n", "a.tra"),
        ("ctmc\n0 0 -3\n0 1 3\n1 0 1\n1 1 -1\n", "a.tra"),
        ("-3,3\n1,-1\n", "a.csv"),
        ("[[0, 3], [1, 0]]", "a.json"),
    ],
)
def test_rates_give_shares_of_time_or_of_jumps(saved, refusal, text, name):
    path = saved(text, name)
    timed = load(path, ctmc="uniformised", strict=True)
    assert long_run(timed) == {"0": F(1, 4), "1": F(3, 4)}
    assert timed.weight("0") == (F(6, 306) + F(100, 306)) / 2
    assert load(path, ctmc="embedded", strict=True) == load([[0, 1], [1, 0]])
    if "-" not in text or name != "a.tra":
        assert "--ctmc" in refusal(load, path)


@pytest.mark.parametrize("ctmc", ["embedded", "uniformised"])
def test_a_race_of_rates_is_restarted(saved, ctmc):
    saved("0 init\n", "race.lab")
    path = saved("ctmc\n0 0 7\n0 1 2\n0 2 6\n3 0 1000\n", "race.tra")
    assert shares(load(path, ctmc=ctmc, restart=True), "12") == [F(1, 4), F(3, 4)]
    stays = load(path, ctmc=ctmc).weight("0")
    assert stays == {"embedded": F(7, 15), "uniformised": F(2, 102)}[ctmc]


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("sticky", {"restart": True}, "sticky: --restart: it applies to a Markov chain"),
        ("tiger", {"labels": "a"}, "--labels: it applies to a Markov chain"),
        (load([[1, 0], [0, 1]]), {"restart": True}, "has been read already"),
        ([[0, 1], [1, 0]], {"restart": True}, "never absorbed"),
        ([[0, 1], [1, 0]], {"labels": "done"}, "no label 'done'; without a .lab"),
        ([[0, 1], [1, 0]], {"labels": ""}, "expected names"),
        ([[0, 1], [1, 0]], {"ctmc": "jumps"}, "expected embedded or uniformised"),
        ([[0, 1], [1, 0]], {"ctmc": "embedded", "counts": True}, "either counts or rates"),
        ([[-3, 1], [3, -1]], {"ctmc": "embedded"}, "row 0: the diagonal is -3, but the rates"),
        ([[0, -1], [1, 0]], {"ctmc": "embedded"}, "the rate -1 is negative"),
        ([[0, 1], [0, 0.5]], {"restart": True}, "row 1: the probabilities sum to 0.5"),
        ([[0.5, 0.5], [0, 0]], {}, "give --restart"),
    ],
)
def test_an_option_is_never_ignored(source, options, words):
    with pytest.raises(InputError, match=words):
        load(source, **options)


def test_refusals_name_what_helps(cli, walk, saved, refusal):
    assert "(deadlocks): 2; give --restart" in refusal(load, walk)
    assert "(DTMC), not rates" in refusal(load, walk, ctmc="embedded")
    assert "its labels are 'end', 'init'" in refusal(load, walk, labels="End", restart=True)
    assert "--restart" in cli("certify", saved("1,0\n0,1\n", "two.csv")).out
    assert "--labels" in load(saved("dtmc\n" + _ring(101), "ring.tra")).notices[-1]


def test_labels_lift_the_limit_on_symbols(saved, refusal):
    path = saved("dtmc\n" + _ring(100_001), "ring.tra")
    assert "--labels" in refusal(load, path)
    assert load(path, labels="7").alphabet == ("other", "7")


def _ring(states):
    return "".join(f"{state} {(state + 1) % states} 1\n" for state in range(states))


def test_every_command_takes_the_options(cli, walk, tmp_path):
    options = "--labels", "won,end", "--restart", "--json"
    stored, data = tmp_path / "certificate.json", tmp_path / "data.txt"
    assert cli("certify", walk, *options, "--out", stored).code == 0
    assert json.loads(stored.read_text())["changes"] == {"labels": ["end", "won"], "restart": True}
    assert cli("check", stored, "--model", walk, *options).code == 0
    other = cli("check", stored, "--model", walk, "--restart")
    assert other.code == 1
    assert "--labels end,won --restart" in " ".join(other.out.split())
    assert "--model, which is not given" in cli("check", stored, *options).json["error"]
    assert cli("simulate", walk, *options, "--length", 3000, "--out", data).code == 0
    assert set(data.read_text().split()) == {"other", "end", "end+won"}
    assert cli("score", walk, data, *options).code == 0
    assert cli("audit", walk, "--data", data, *options).json["verdict"] == "passed"
    assert cli("compare", walk, stored, *options).code == 0
    assert cli("invite", "simulate", walk, "--restart", "--out", tmp_path / "lists.txt").code == 0
    assert cli("invite", "simulate", "ring", "--restart", "--out", tmp_path / "l.txt").code == 2


def test_every_function_takes_the_options(walk):
    options = {"labels": "won", "restart": True}
    certificate = vs.certify(walk, **options)
    assert vs.check(certificate, model=walk, **options)
    assert set(vs.simulate(walk, 100, seed=0, **options)) == {0, 1}
    assert vs.audit(walk, runs=3, length=10_000, **options).certificate.verdict == "certified"
    assert set(invite.load(walk, restart=True).words) == set("01234")


def test_compare_applies_an_option_where_it_can(saved):
    result = vs.compare(saved(SWITCH, "a.tra"), load([[0, 1], [1, 0]]), ctmc="embedded")
    assert result
    assert "--ctmc applies only to the first model." in result.notices
    with pytest.raises(InputError, match="--restart"):
        vs.compare("coin", "coin", restart=True)


@pytest.mark.parametrize("changes", [[], {"restart": "yes"}, {"ctmc": "x"}, {"labels": [1]}])
def test_a_malformed_record_is_refused(walk, tmp_path, changes):
    vs.certify(walk, restart=True, labels="won").save(tmp_path / "c.json")
    document = json.loads((tmp_path / "c.json").read_text()) | {"changes": changes}
    with pytest.raises(InputError, match="changes"):
        vs.check(document)


@needs_data
def test_the_restarted_die_is_fair():
    faces = ["one", "two", "three", "four", "five", "six"]
    die = load(DATA / "dtmc" / "storm_die.tra", labels=faces, restart=True)
    assert shares(die, faces) == [F(1, 6)] * 6
    # A throw takes 11/3 tosses on average, and one step more to start again.
    assert long_run(die)["six"] == F(3, 14) / 6


@needs_data
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("prism_dice.pm.exact", ["--restart"]),
        ("prism_dice.pm.rows", ["--restart"]),
        ("prism_dtmc-deadlocks", ["--restart"]),
        ("prism_lec3.pm", ["--restart"]),
        ("prism_poll2", ["--ctmc", "embedded"]),
        ("prism_poll2", ["--ctmc", "uniformised"]),
        ("storm_die", ["--restart", "--labels", "one,two,three,four,five,six"]),
        ("storm_dtmc_general", []),
    ],
)
def test_the_chains_of_prism_and_storm_are_certified(cli, tmp_path, name, options):
    path, stored = DATA / "dtmc" / f"{name}.tra", tmp_path / "certificate.json"
    if options:
        refused = cli("certify", path)
        assert refused.code in (1, 2)
        assert options[0] in refused.out + refused.err
    short = "--prefix-length", 1, "--suffix-length", 1
    found = cli("certify", path, *options, *short, "--json", "--out", stored)
    assert found.json["radius"]["best"] < 0.25
    assert cli("check", stored, "--model", path, *options).code == 0


@needs_data
def test_the_crowds_protocol_is_certified_from_sparse_witnesses():
    options = {"labels": "421", "restart": True}
    path = DATA / "dtmc" / "storm_crowds5_5.tra"
    certificate = vs.certify(path, **options)
    assert certificate.radius < 0.01
    assert vs.check(certificate, model=path, **options)


@needs_data
def test_a_decision_process_is_refused_as_one(refusal):
    assert "(MDP)" in refusal(load, DATA / "dtmc" / "prism_robot.tra", restart=True)

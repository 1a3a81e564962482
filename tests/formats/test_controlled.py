import gzip
import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.controlled import pairs
from tests.paths import DATA, needs_data
from verified_spectral import InputError, certify, load, simulate
from verified_spectral.automata.coupling import couple
from verified_spectral.checker.arithmetic.graph import closed_classes
from verified_spectral.core.weighted import model_of
from verified_spectral.formats.data.logs import is_log, read_log, write_log
from verified_spectral.formats.models.pomdp import parse_pomdp

HEAD = "states: s t\nactions: a b\nobservations: x y\n"
QUIET = "T: * identity\nO: * uniform\n"
POMDP = f"""# a comment
discount: 0.9 values: reward
{HEAD}start: 0.25 0.75
T: a
0.5 0.5 # inline
0.1 0.9
T: b : s reset
T: b : t : * 0.5
O: * : s 1 0
O: * : t : y
1.0
R: a : * : * : * -1
"""
GRAPH = "0 0 1 0\n1 1 X 0\n"
ALPHA = "0\n1.0 0\n\n1\n0 2e0\n"
LOG = "observation,action,state,probability\nlo,stay,0,0.6\nhi,move,1,0.4\nlo,stay,0,0.6\n"


def moves(environment):
    """T, as [action, from, to]."""
    return environment.to_arrays()[1].sum(axis=0)


def test_every_form_of_entry():
    initial, transitions, _ = parse_pomdp(POMDP).to_arrays()
    assert initial.tolist() == [0.25, 0.75]
    assert transitions.sum(axis=0).tolist() == [
        [[0.5, 0.5], [0.1, 0.9]],
        [[0.25, 0.75], [0.5, 0.5]],
    ]
    # The observation is that of the state entered.
    assert transitions[1, 0].tolist() == [[0, 0.5], [0, 0.9]]


def test_later_entries_overwrite_earlier_ones():
    environment = parse_pomdp(HEAD + QUIET + "T: a : 0 : 0 0.25\nT: a : 0 : 1 0.75")
    assert moves(environment).tolist() == [[[0.25, 0.75], [0, 1]], [[1, 0], [0, 1]]]
    assert environment.notices == ()


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("", [0.5, 0.5]),
        ("start: uniform", [0.5, 0.5]),
        ("start: 1", [0, 1]),
        ("start: 1 0", [1, 0]),
        ("start: t", [0, 1]),
        ("start: s t", [0.5, 0.5]),
        ("start include: 0", [1, 0]),
        ("start  exclude : s", [0, 1]),
    ],
)
def test_every_form_of_start(start, expected):
    assert parse_pomdp(f"{HEAD}{start}\n{QUIET}").to_arrays()[0].tolist() == expected


def test_names_may_be_keywords():
    text = "states: start T\nactions: R reset\nobservations: O\nstart: T\n"
    environment = parse_pomdp(text + "T: R : * : start 1\nT: reset : * reset\nO: * : * : O 1")
    assert moves(environment).tolist() == [[[1, 0], [1, 0]], [[0, 1], [0, 1]]]


def test_a_file_without_observations_shows_its_state():
    environment = parse_pomdp("states: 2 actions: 1 T: 0 uniform R: 0 : 0 : 1 5")
    assert environment.observations == ("0", "1")
    assert environment.to_arrays()[1][1, 0].tolist() == [[0, 0.5], [0, 0.5]]


def test_rounded_rows_are_scaled_unless_strict():
    text = HEAD + QUIET + "T: a : s 0.333 0.666"
    assert model_of(parse_pomdp(text)).transitions[0][0, 0] * 6 == 1
    assert "line 6" in parse_pomdp(text).notices[0]
    with pytest.raises(InputError, match="line 6"):
        parse_pomdp(text, strict=True)


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("O: a\n0.5 0.5\n0.4 0.7", r"line 8 \(O: a : t\).*1\.1"),
        ("OO: a : s : x 1", "line 6: 'OO:' is not part"),
        ("T: c : s : s 1", "line 6: there is no action 'c'"),
        ("T: a : 2 : 0 1", "line 6: there is no state '2'"),
        ("T: a\n1 0 0", "line 6: expected 4 numbers"),
        ("T: a : s\n1.5 -0.5", "line 7.*negative"),
        ("T: a : s 0,5 0,5", "line 6.*not a number"),
        ("R: a : * : * : * 1\nT a 1 0 0 1", "line 7.*not a number"),
        ("states: 3", "line 6.*already appears on line 1"),
        ("start exclude: s t", "line 6.*every state"),
        ("T: a :", "ends in the middle"),
    ],
)
def test_a_fault_names_its_line(tail, message):
    with pytest.raises(InputError, match=message):
        parse_pomdp(HEAD + QUIET + tail)


@pytest.mark.parametrize(
    "text",
    [
        "discount: + 0.9 discount: 0.5 states: 3 " + HEAD + QUIET + "R: a : * : * : * - 5",
        HEAD + "T:*identity O:*uniform R:a:s:1-1-2",
        HEAD + QUIET + "T:a:0:*0.0T:a:0:0 1.T:a:1 0 1e0",
    ],
)
def test_all_that_pomdp_solve_accepts(text):
    assert parse_pomdp(text) == parse_pomdp(HEAD + QUIET)


def test_surplus_numbers_are_not_read():
    with pytest.raises(InputError, match=r"line 6: expected 4 numbers .* found more"):
        parse_pomdp(HEAD + QUIET + "T: a " + "0.5 " * 5_000_000 + "unread")


def test_a_huge_dense_model_is_refused_before_it_is_built():
    with pytest.raises(InputError, match="more than"):
        parse_pomdp("states: 90000 actions: 1 observations: 1 T: * : * : * 0.1")


def test_a_graph_starts_in_the_best_node_for_the_start(tmp_path):
    (tmp_path / "g.pg").write_text(GRAPH)
    environment = parse_pomdp(POMDP)
    assert "node 0" in environment.under(load(tmp_path / "g.pg")).notices[0]
    (tmp_path / "g.alpha").write_text(ALPHA)
    for start, action in (("0.25 0.75", "b"), ("0.9 0.1", "a")):
        process = parse_pomdp(POMDP.replace("0.25 0.75", start)).under(load(tmp_path / "g.pg"))
        assert process.weight([f"x/{action}"]) + process.weight([f"y/{action}"]) == 1


def test_exploration_reaches_actions_that_the_graph_never_names(tmp_path):
    (tmp_path / "g.pg").write_text("0 0 0 -\n")
    coupled = couple(load("tiger"), load(tmp_path / "g.pg").exploring(0.3))
    assert Fraction(str(coupled.coupling.epsilon)) == Fraction(1, 10)
    assert "impossible" in coupled.origin.notices[0]


@pytest.mark.parametrize(
    ("graph", "alpha", "message"),
    [
        ("0 0 1 0\n1 1 0\n", None, "line 2.*4 entries"),
        ("0 0 2 0\n1 1 0 0\n", None, "line 1.*below 2"),
        ("0 0 0 0\n0 1 0 0\n", None, "line 2.*twice"),
        ("0 5 0 0\n", None, "action 5"),
        ("0 0 0 0 0\n", None, "3 observations"),
        (GRAPH, "1\n0 0\n1\n0 0\n", r"g\.alpha: line 1"),
    ],
)
def test_a_faulty_graph_is_refused(tmp_path, graph, alpha, message):
    (tmp_path / "g.pg").write_text(graph)
    if alpha:
        (tmp_path / "g.alpha").write_text(alpha)
    with pytest.raises(InputError, match=message):
        load("tiger").under(load(tmp_path / "g.pg"))


def test_json_rows_follow_the_rounding_rule():
    for path, given_name in (
        (pairs.ENVIRONMENT, "action 'stay'"),
        (pairs.POLICY, "observation 'lo'"),
    ):
        document = json.loads(path.read_text())
        row = document["transitions"]["lo"]["stay"][0]
        row[0] = str(Fraction(row[0]) + Fraction(1, 1000))
        assert "Scaled 1 rounded row" in load(document).notices[0]
        row[0] = "0.1"
        with pytest.raises(InputError, match=f"state 0 for the {given_name}"):
            load(document)


@pytest.mark.parametrize(
    "text",
    [
        LOG.replace("\n", "\r\n"),
        LOG.replace(",", ";").replace(".", ","),
        "\ufeffRun 7, Monday\n\n" + LOG.replace("observation", " Observation ") + ",,,\n",
        LOG.replace(",", "\t").replace("0.6", "60%"),
        'n,action,observation,probability,state\n"a\nb",stay,lo,3/5,0.0\n,move,hi,.4,1\n,stay,lo,.6,0',
    ],
)
def test_logs_as_people_save_them(tmp_path, text):
    (tmp_path / "log.csv").write_bytes(text.encode())
    assert is_log(tmp_path / "log.csv")
    log = read_log(tmp_path / "log.csv")
    assert [log.pair(step) for step in range(len(log))] == [
        ("lo", "stay"),
        ("hi", "move"),
        ("lo", "stay"),
    ]
    assert (log.states.tolist(), log.probabilities.tolist()) == ([0, 1, 0], [0.6, 0.4, 0.6])


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("lo,,0,0.5", "line 5: the action is missing"),
        ("lo,stay,,0.5", r"row 4 \(line 5\): the state is missing"),
        ("lo,stay,one,0.5", "line 5.*whole number"),
        ("lo,stay,0,1.5", "line 5.*not from 0 to 1"),
        ("lo,stay,0,0,5", "line 5.*more cells"),
        (LOG, "line 5: the header appears again"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, tail, message):
    (tmp_path / "log.csv").write_text(LOG + tail)
    with pytest.raises(InputError, match=message):
        read_log(tmp_path / "log.csv")


def test_names_that_look_alike_are_pointed_out(tmp_path):
    (tmp_path / "log.csv").write_text(LOG + "lo,Stay.,0,0.6")
    [notice] = read_log(tmp_path / "log.csv").notices
    assert "'Stay.', 'stay'" in notice


def test_a_log_reads_back_as_written(tmp_path):
    names = ['say "hi"', "a,b;c", "#1"]
    third = {name: [["1/3"]] for name in names}
    document = {"observations": names, "actions": names, "transitions": dict.fromkeys(names, third)}
    log = simulate({"kind": "environment", "initial": [1], **document}, 200, seed=0)
    for name in ("log.csv", "log.csv.gz"):
        write_log(tmp_path / name, [log])
        again = read_log(tmp_path / name)
        assert [again.pair(step) for step in range(200)] == [log.pair(step) for step in range(200)]
        assert np.array_equal(again.probabilities, log.probabilities)
    assert gzip.decompress((tmp_path / "log.csv.gz").read_bytes()).startswith(b"observation,")


@st.composite
def damaged(draw, text):
    pieces = st.sampled_from(
        [*':*#,;"-.\n 019eX[]{}é\0', "", "1e999", "9" * 30, "null", "T", "uniform"]
    )
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(pieces) + text[start + draw(st.sampled_from([0, 1, 1, 4, 30])) :]
    return text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.pomdp", POMDP),
        ("m.pg", GRAPH),
        ("m.alpha", ALPHA),
        ("m.csv", LOG),
        ("environment.json", json.dumps(json.loads(pairs.ENVIRONMENT.read_text()))),
        ("policy.json", json.dumps(json.loads(pairs.POLICY.read_text()))),
    ],
    ids=lambda value: value[:16],
)
@settings(max_examples=120)
@given(data=st.data())
def test_a_damaged_file_is_read_whole_or_refused_by_name(tmp_path_factory, name, text, data):
    folder = tmp_path_factory.getbasetemp() / f"damaged-{name}"
    folder.mkdir(exist_ok=True)
    (folder / "m.pg").write_text(GRAPH)
    (folder / name).write_text(data.draw(damaged(text)), encoding="utf-8")
    named = str(folder)
    try:
        if name.endswith("csv"):
            log = read_log(folder / name)
            assert len(log.lines) == len(log) > 0
            return
        model = load(folder / name.replace("alpha", "pg"))
    except InputError as error:
        named = error.file
    else:
        if model_of(model).has_probabilistic_form:
            others = len(model.actions if hasattr(model, "under") else model.observations)
            assert sum(model.weight([symbol]) for symbol in model.alphabet) == others
    assert named.startswith(str(folder))


@needs_data
def test_the_public_files():
    outcomes = {}
    for path in (DATA / "pomdp").iterdir():
        try:
            outcomes[path.stem] = len(closed_classes(model_of(load(path).under()).successors))
        except InputError as error:
            outcomes[path.stem] = error.place
    special = {"ejs7": "line 22 (O: 1 : 1)", "floatreset.v0": "line 41", "tag_avoid": 29}
    assert outcomes == dict.fromkeys(outcomes, 1) | special
    assert load(DATA / "pomdp" / "tiger.95.POMDP") == load("tiger")


@needs_data
def test_hallway_mixes_slowly():
    mixing = certify(DATA / "pomdp" / "hallway.pomdp").summary()["mixing"]
    assert mixing["sum_mu"] == pytest.approx(179.4, abs=0.1)


@needs_data
def test_the_tiger_under_its_graph():
    process = load("tiger").under(load(DATA / "pg" / "tiger.95-25240.pg"))
    assert list(map(len, closed_classes(model_of(process).successors))) == [50]


@pytest.mark.parametrize("reward", ["R: 0 : 1 5", "R: * : * : * : * -Inf"])
def test_an_unusual_reward_does_not_stop_the_reading(tmp_path, reward):
    path = tmp_path / "r.pomdp"
    path.write_text(f"states: 2 actions: 1 observations: 2 T: 0 uniform O: 0 identity {reward}")
    assert load(path).predict(["0"]) == {("0",): 0.5, ("1",): 0.5}

import pytest

from tests.paths import DATA, needs_data
from verified_spectral import load
from verified_spectral.core.weighted import model_of

MATRIX = [[0, 0.5, 0.5], [0, 0.75, 0.25], [0, 1, 0]]
STEPS = "0 1 0.5\n0 2 0.5\n1 1 0.75\n1 2 0.25\n2 1 1\n"


@pytest.mark.parametrize(
    "text",
    [
        "3 5\n" + STEPS,
        "# Transitions (DTMC)\r\n3 5\r\n" + STEPS.replace("0.5", "1/2").replace("0.25", "25e-2"),
        "3 5\n" + STEPS.replace("\n", " go\n"),
        "3 6\n" + STEPS.replace("2 1 1", "2 1 0.5 left\n2 1 0.5 right"),
        "3 5\n0 0.5:1 0.5:2\n1 0.75:1:go 0.25:2:go\n2 1:1\n",
        "dTmC\n0 0 0\n" + STEPS,
    ],
)
def test_each_dialect_gives_the_same_chain(saved, text):
    chain = load(saved(text, "chain.tra"), strict=True)
    assert chain == load(MATRIX)
    assert "starts uniformly" in chain.notices[0]


@pytest.mark.parametrize(
    "labels",
    ["#DECLARATION\ninit done\n#END\n1 done\n2 init done\n", '0="init" 1="done"\n1: 1\n2: 0 1\n'],
)
def test_the_label_file_gives_the_start(saved, labels):
    saved(labels, "chain.lab")
    chain = load(saved("dtmc\n" + STEPS, "chain.tra"))
    assert (chain.states, chain.weight("1"), chain.weight("12")) == (2, 1, 0.25)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ctmc\n" + STEPS, "CTMC"),
        ("# Transitions (CTMC)\n3 5\n" + STEPS, "CTMC"),
        ("2 2\n0 1 200\n1 0 0.5\n", "CTMC"),
        ("mdp\n0 0 1 1\n", "MDP"),
        ("2 2 2\n0 0 1 1\n1 0 0 1\n", "MDP"),
        ("4 5\n" + STEPS, "no row (deadlocks): 3"),
        ("3 6\n" + STEPS, "declares 6 steps, but it has 5"),
        ("2 5\n" + STEPS, "line 3: expected a state below 2"),
        ("dtmc\n" + STEPS + "2 1 1\n", "line 7: the step from 2 to 1 appears twice"),
        ("dtmc\n0 0 -1\n", "line 2: the probability -1 is negative"),
        ("dtmc\n0 99999999999 1\n", "below 1,000,000"),
        (STEPS, "expected 'dtmc' or the counts"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(saved, refusal, text, words):
    assert words in refusal(load, saved(text, "chain.tra"))


@needs_data
def test_files_of_prism_and_storm(refusal):
    folder = DATA / "dtmc"
    assert load(folder / "prism_dice.pm.exact.tra") == load(folder / "prism_dice.pm.rows.tra")
    assert load(folder / "storm_die.tra").weight(["1", "3", "7"]) == 0.125
    crowds = load(folder / "storm_crowds5_5.tra")
    assert crowds.states == 8607
    assert sum(map(len, model_of(crowds).transitions)) < 20_000
    for name, words in [("poll2", "CTMC"), ("robot", "MDP"), ("dtmc-deadlocks", "no row")]:
        assert words in refusal(load, folder / f"prism_{name}.tra")

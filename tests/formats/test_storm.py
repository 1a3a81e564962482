"""PRISM programs, and JANI and DRN files."""

import gzip
import json
import re
import shlex
import sys
from fractions import Fraction as F
from importlib.util import find_spec

import pytest

from tests.paths import ROOT
from verified_spectral import InputError, load
from verified_spectral.formats.models import storm

needs_storm = pytest.mark.skipif(not find_spec("stormpy"), reason="stormpy is not installed")

PROGRAM = """dtmc
const double p = 0.1;
module coin
  s : [0..2] init 0;
  [] s=0 -> p : (s'=1) + (1-p)/3 : (s'=2) + 2*(1-p)/3 : true;
endmodule
label "won" = s=1;
"""
RATES = """ctmc
module switch
  on : bool init false;
  [] !on -> 3 : (on'=true);
  [] on -> 1 : (on'=false);
endmodule
label "lit" = on;
"""
DRN = """// Two states
@type: DTMC
@parameters

@reward_models

@nr_states
2
@nr_choices
2
@model
state 0 init
\taction 0
\t\t0 : 0.1
\t\t1 : 9/10
state 1 won
\taction 0
\t\t0 : 1
"""


def _destination(location, chance):
    return {"location": location, "probability": {"exp": chance}}


JANI = json.dumps(
    {
        "jani-version": 1,
        "name": "coin",
        "type": "dtmc",
        "variables": [{"name": "won", "type": "bool", "transient": True, "initial-value": False}],
        "automata": [
            {
                "name": "coin",
                "locations": [
                    {"name": "a"},
                    {"name": "b", "transient-values": [{"ref": "won", "value": True}]},
                ],
                "initial-locations": ["a"],
                "edges": [
                    {
                        "location": "a",
                        "destinations": [_destination("a", 0.1), _destination("b", 0.9)],
                    },
                    {"location": "b", "destinations": [_destination("a", 1)]},
                ],
            }
        ],
        "system": {"elements": [{"automaton": "coin"}]},
    }
)


@pytest.mark.parametrize(("text", "form"), [(PROGRAM, "PRISM"), (DRN, "DRN"), (JANI, "JANI")])
def test_without_the_extra_the_message_names_it(saved, refusal, monkeypatch, text, form):
    monkeypatch.setitem(sys.modules, "stormpy", None)
    message = refusal(load, saved(text, "model.txt"))
    assert form in message
    assert "verified-spectral[storm]" in message


@needs_storm
def test_a_program_is_built_exactly(saved):
    path = saved(gzip.compress(PROGRAM.replace("\n", "\r\n").encode("utf-16")), "coin.pm.gz")
    chain = load(path, labels="won,deadlock", restart=True, strict=True)
    assert chain.weight(["deadlock+won", "other", "deadlock"]) == F(1, 10) * F(3, 10)


@needs_storm
@pytest.mark.parametrize(("text", "name"), [(DRN, "a.drn"), (JANI, "a.jani")])
def test_drn_and_jani_are_built_exactly(saved, text, name):
    chain = load(saved(text, name), labels="won", strict=True)
    assert chain.weight(["other", "won", "other"]) == F(9, 100)


@needs_storm
def test_what_storm_prints_stays_out_of_the_output(saved, capfd):
    from verified_spectral.cli import main

    # Storm warns about PRISM's way of writing rates.
    arguments = ["certify", str(saved(RATES, "a.sm")), "--ctmc", "uniformised", "--labels", "lit"]
    assert main([*arguments, "--json"]) == 0
    assert json.loads(capfd.readouterr().out)["verdict"] == "certified"


@needs_storm
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PROGRAM.replace(" = 0.1", ""), "have no value: 'p'; give --constants p=…"),
        (PROGRAM.replace("dtmc", "mdp"), "(MDP)"),
        (PROGRAM.replace("init 0;", "init 0"), "5:3"),
        (PROGRAM.replace("(s'=2)", "(s'=s+3)"), "out of its range"),
        (PROGRAM.replace("2*(1-p)/3", "0.5"), "sum to 0.9"),
        (RATES, "--ctmc"),
    ],
)
def test_a_faulty_program_is_refused_with_its_cause(saved, refusal, text, words):
    assert words in refusal(load, saved(text, "a.prism"))


@needs_storm
def test_open_constants_take_exact_values(saved, cli):
    closed, path = saved(PROGRAM, "a.pm"), saved(PROGRAM.replace(" = 0.1", ""), "open.pm")
    assert load(path, constants="p=1/3").weight(["1"]) == F(1, 3)
    assert cli("compare", path, closed, "--constants", "p = 0.1").code == 0
    assert cli("compare", path, closed, "--constants", "p=0.2").code == 1
    refused = cli("certify", path, "--constants", "p=0.1,q=2")
    assert "'q' is no constant that the file leaves open; those are 'p'" in refused.err


@pytest.mark.parametrize("constants", ["p", "p=", "p=1,", "", {"p": 1}])
def test_constants_are_names_with_values(constants):
    with pytest.raises(InputError, match="such as 'N=5"):
        load("coin", constants=constants)


def test_constants_need_a_program(saved, cli):
    for source in ("coin", [[1]], saved(DRN, "a.drn")):
        with pytest.raises(InputError, match="--constants: it applies to a PRISM program"):
            load(source, constants="p=1")
    assert "--model" in cli("check", saved("{}", "c.json"), "--constants", "p=1").err


def test_a_terminal_shows_that_a_model_is_being_read(saved, cli, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    path = saved("dtmc\n0 0 1\n", "[b]one.tra")
    assert "Reading [b]one.tra" in cli("certify", path).err
    # One bar at a time.
    assert "Reading" not in cli("compare", path, path).err


@needs_storm
def test_building_stops_at_the_limit_on_states(saved, refusal, monkeypatch):
    monkeypatch.setattr(storm, "MAX_STATES", 100)
    counter = "dtmc\nmodule m\n  s : [0..1000000000];\n  [] true -> (s'=s+1);\nendmodule\n"
    assert "more than 100 states" in refusal(load, saved(counter, "a.pm"))


@needs_storm
def test_the_guide_shows_real_output(tmp_path, monkeypatch, cli, capsys):
    monkeypatch.chdir(tmp_path)
    guide = (ROOT / "docs" / "guides" / "chains.md").read_text("utf-8")
    for name, program in re.findall(r"as `([\w.]+)`:\s+```prism\n(.*?)```", guide, re.DOTALL):
        (tmp_path / name).write_text(program)
    runs = re.findall(r"\$ verified-spectral (.*)\n([^$`]*)", guide)
    assert len(runs) == 3
    for command, quoted in runs:
        printed = cli(*shlex.split(command)).out
        assert [part for part in quoted.split("…\n") if part not in printed] == []
    exec(re.findall(r"```py\n(.*?)```", guide, re.DOTALL)[0], {})
    low, high = map(float, capsys.readouterr().out.split())
    assert high - 1e-6 < low <= 1 - (1 - F(1, 20) ** 3) ** 1000 <= high

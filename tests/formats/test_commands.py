"""Small inputs on which tools of this field have gone wrong, from the file to the answer."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from tests.paths import CASES
from verified_spectral import load, simulate
from verified_spectral.formats.data.loading import open_data
from verified_spectral.numerics.trajectories import CHUNK

COIN = '{"startprob": [1], "transmat": [[1]], "emissionprob": [[0.5, 0.5]]}'


@pytest.fixture
def certified(cli, saved):
    def run(table, *options):
        return cli("certify", saved(table, "chain.csv"), "--json", *options)

    return run


def test_rounded_thirds_are_repaired(certified, saved):
    table = "0.333,0.333,0.333\n" * 3
    outcome = certified(table)
    assert (outcome.code, outcome.json["mixing"]["mixing_time"]) == (0, [1, 1])
    assert any("Scaled 3 rounded rows" in notice for notice in outcome.json["notices"])
    assert load(saved(table)).weight("01") == Fraction(1, 9)
    assert certified(table, "--strict").code == 2


def test_decimals_that_sum_to_one_need_no_repair(certified, saved):
    table = "0.7,0.2,0.1\n0.1,0.7,0.2\n0.2,0.1,0.7\n"
    outcome = certified(table, "--strict")
    assert (outcome.code, load(saved(table)).notices) == (0, ())
    assert not any("round" in notice for notice in outcome.json["notices"])


def test_a_transposed_matrix_is_named_as_one(certified):
    outcome = certified(".9,.5\n.1,.5\n")
    assert outcome.code == 2
    assert "chain.csv: row 0 (line 1)" in outcome.err
    assert "columns sum to 1" in outcome.err


def test_two_closed_classes_are_named(certified):
    outcome = certified("0,.5,0,.5\n0,0,1,0\n0,1,0,0\n0,0,0,1\n")
    assert (outcome.code, outcome.json["verdict"]) == (1, "refuted")
    assert outcome.json["witness"] == {"closed_classes": [[1, 2], [3]]}


def test_a_cycle_has_a_period_and_two_radii(certified):
    summary = certified("0,1,0\n0,0,1\n1,0,0\n").json
    assert (summary["verdict"], summary["period"], summary["mixing"]) == ("certified", 3, None)
    radii = {name for name, radius in summary["radius"].items() if radius is not None}
    assert radii == {"variance", "martingale", "moment", "best"}


def test_a_nearly_periodic_chain_mixes_slowly(certified):
    mixing = certified(".01,.99\n.99,.01\n").json["mixing"]
    assert mixing["mixing_time"] == [35, 35]
    assert mixing["gamma"] == pytest.approx([0.98, 0.98])
    # μ_k = 0.98^k sums to 50.
    assert 50 <= mixing["sum_mu"] <= 51


def test_a_rare_switch_is_not_rounded_away(certified):
    low, high = certified("0.999999,1e-6\n1e-6,0.999999\n").json["mixing"]["mixing_time"]
    assert low <= 346_574 <= high <= 1.01 * low


def test_an_unknown_symbol_is_named_with_its_position(cli, saved):
    outcome = cli("score", saved(COIN, "coin.json"), saved("0 2", "data.txt"))
    assert outcome.code == 2
    assert "data.txt: line 1, position 2: the symbol '2'" in outcome.err


def test_a_long_sequence_does_not_underflow(cli, saved):
    outcome = cli("score", saved(COIN, "coin.json"), saved("01" * 550), "--json")
    assert outcome.json["log_likelihood"] == pytest.approx(-762.4619, abs=5e-5)


def test_names_with_spaces_and_commas_survive_every_command(cli, saved, tmp_path):
    chain = saved('"dry, warm",light rain\n0.9,0.1\n0.4,0.6\n', "chain.csv")
    data, learned = tmp_path / "data.txt.gz", tmp_path / "learned.json"
    assert cli("simulate", chain, "--length", 5000, "--out", data).code == 0
    assert cli("learn", data, "--rank", 2, "--out", learned).code == 0
    assert load(learned).alphabet == ("dry, warm", "light rain")
    entropy = -sum(p * math.log(q) for p, q in [(0.72, 0.9), (0.08, 0.1), (0.08, 0.4), (0.12, 0.6)])
    for model in (chain, learned):
        score = cli("score", model, data, "--json").json
        assert -score["log_likelihood"] / score["symbols"] == pytest.approx(entropy, abs=0.04)


@pytest.mark.parametrize(("model", "first"), [("sticky", 0), ("casino", 1)])
def test_a_simulated_array_holds_indices_or_numeric_names(cli, tmp_path, model, first):
    drawn = simulate(model, CHUNK + 5, seed=0)
    for name in ("data.npy", "data.npy.gz"):
        assert cli("simulate", model, "--length", len(drawn), "--out", tmp_path / name).code == 0
        read = open_data(tmp_path / name, alphabet=load(model).alphabet).read()
        assert np.array_equal(read, drawn)
    assert np.array_equal(np.load(tmp_path / "data.npy"), drawn + first)


def test_what_no_array_can_hold_is_refused(cli, saved):
    mixed, out = saved(COIN[:-1] + ', "alphabet": ["1", "x"]}', "m.json"), saved("old", "data.npy")
    for model, advice in ((mixed, "cannot name 'x'"), ("tiger", "write a .csv file")):
        outcome = cli("simulate", model, "--length", 10, "--out", out)
        assert (outcome.code, out.read_text()) == (2, "old")
        assert advice in outcome.err


@pytest.mark.parametrize("name", ["sticky", "tiger", None])
def test_a_model_is_no_certificate(cli, saved, name):
    path = saved(COIN, "model.json")
    if name:
        load(name).save(path)
    outcome = cli("check", path)
    assert outcome.code == 2
    assert "model.json: it looks like a model, not a certificate" in outcome.err


def test_a_repaired_model_names_only_the_states_that_it_keeps(cli, saved, tmp_path):
    document = {
        "alphabet": ["a", "b"],
        "states": ["unreachable", "silent", "kept"],
        "initial": [0, 1, 0.5],
        "final": [3, 0, 2],
        "transitions": {"a": {0: {0: 1}, 2: {2: 0.5}}, "b": {2: {2: 0.5}}},
    }
    model, repaired = saved(json.dumps(document), "model.json"), tmp_path / "repaired.json"
    assert cli("certify", model, "--repair", repaired).code == 0
    assert load(repaired).weight("ab") == Fraction(1, 4)
    assert json.loads(repaired.read_text())["states"] == ["kept"]


def test_a_certificate_is_a_model(cli, tmp_path):
    model = CASES / "pfa" / "even.json"
    assert cli("certify", model, "--out", tmp_path / "certificate.json").code == 0
    assert load(tmp_path / "certificate.json") == load(model)


def test_the_option_settles_an_ambiguous_file(cli, saved, tmp_path):
    arguments = ("learn", saved("10\n11\n" * 200), "--rank", 2, "--out", tmp_path / "model.json")
    assert "--symbols words" in cli(*arguments).err
    assert cli(*arguments, "--symbols", "words").code == 0
    assert load(tmp_path / "model.json").alphabet == ("10", "11")


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        ("1e999999999,0\n0,1\n", (), "exponent"),
        (".5,.5\n.5,.5\n", ("--prefix-length", 40), "limit of 4,200,000 entries"),
    ],
)
def test_past_a_limit_the_old_output_stays(certified, saved, table, options, words):
    out = saved("old", "certificate.json")
    outcome = certified(table, *options, "--out", out)
    assert (outcome.code, out.read_text()) == (2, "old")
    assert words in outcome.err

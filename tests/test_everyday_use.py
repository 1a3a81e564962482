"""What surrounds a command (pipes, encodings, file names), and values as Python users hold them."""

import gzip
import os
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import verified_spectral as vs
from tests.paths import CASES

MAIN = "import sys; from verified_spectral.cli import main; sys.exit(main())"


def started(*arguments, stdout=subprocess.PIPE, **variables):
    command = [sys.executable, "-c", MAIN, *arguments]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | variables, check=False
    )


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("model", "code"), [("0.5,0.5\n0.5,0.5\n", 0), ("1,0\n0,1\n", 1)])
def test_a_closed_pipe_keeps_the_verdict(model, code):
    Path("chain.csv").write_text(model)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        result = started("certify", "chain.csv", stdout=pipe)
    assert result.returncode == code
    assert b"Error" not in result.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_no_refutation():
    with open("/dev/full", "wb") as full:
        result = started("certify", "coin", "--json", stdout=full)
    assert result.returncode == 2
    assert b"standard output: cannot write it" in result.stderr


@pytest.mark.parametrize(("argument", "spelled"), [("coin", rb"\u03b3"), ("--help", rb"\u03b5")])
def test_greek_is_escaped_where_the_encoding_lacks_it(argument, spelled):
    result = started("certify", argument, PYTHONIOENCODING="cp1252")
    assert result.returncode == 0
    assert spelled in result.stdout


@pytest.mark.parametrize(
    "line",
    [
        "certify model.json --out model.json",
        "certify model.json --repair new.json --out new.json",
        "certify model.json --prefixes words --suffixes words --out words",
        "simulate model.json --length 5 --out ./model.json",
        "simulate tiger --policy policy.json --length 5 --out policy.json",
        "learn words --policy policy.json --out policy.json",
    ],
)
def test_no_output_replaces_an_input(cli, tmp_path, line):
    shutil.copy(CASES / "pfa" / "sticky.json", "model.json")
    shutil.copy(CASES / "controlled" / "policy.json", "policy.json")
    Path("words").write_text("\na\nb\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    outcome = cli(*line.split())
    assert outcome.code == 2
    assert "also uses that file" in outcome.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_certificate_named_gz_is_gzipped_and_checks(cli):
    cli("certify", "coin", "--out", "c.json.gz")
    assert gzip.decompress(Path("c.json.gz").read_bytes()).startswith(b"{")
    assert cli("check", "c.json.gz", "--model", "c.json.gz").code == 0


@pytest.mark.parametrize(
    ("line", "content"),
    [
        ("learn file --out m.json", "I: (state)\n\t(0) 1.0\nF: (state)\n\t(0) 0.5\n" * 3),
        ("certify file", "3 2\n2 0 1\n0\n3 1 1 0\n"),
    ],
)
def test_a_model_is_not_taken_for_data_nor_data_for_a_model(cli, line, content):
    Path("file").write_text(content)
    outcome = cli(*line.split())
    assert outcome.code == 2
    assert "are the arguments in order?" in outcome.err


def test_many_closed_classes_are_listed_in_json_alone(cli):
    np.save("chain.npy", np.eye(30))
    assert "{19} and 10 more" in cli("certify", "chain.npy").out
    assert len(cli("certify", "chain.npy", "--json").json["witness"]["closed_classes"]) == 30


@pytest.mark.parametrize("length", [np.float32(5), Fraction(5), 5.0])
def test_a_whole_number_may_have_any_type(length):
    assert len(vs.simulate("coin", length, seed=0)) == 5


@pytest.mark.parametrize("length", [np.float32(5.5), Fraction(11, 2), np.inf, np.nan, True])
def test_other_lengths_are_refused(length):
    with pytest.raises(vs.InputError, match="whole number"):
        vs.simulate("coin", length, seed=0)


def test_whole_floats_are_indices():
    model = vs.load("sticky")
    basis, indices = vs.Basis.up_to(model.alphabet, 1, 1), vs.simulate(model, 50, seed=0)
    assert np.array_equal(vs.hankel(indices.astype(float), basis), vs.hankel(indices, basis))
    with pytest.raises(vs.InputError, match="not in the alphabet"):
        model.log_probability(np.array([0, np.nan]))


def test_an_index_is_not_called_a_symbol():
    with pytest.raises(vs.InputError, match="the index 6 is not in the alphabet of 6 symbols"):
        vs.load("casino").log_probability([1, 6])

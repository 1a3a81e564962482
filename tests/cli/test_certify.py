import json
import os
import subprocess
import sys

import pytest

from tests.paths import CASES
from verified_spectral.common.files import replacing


def test_certify_then_check(cli, tmp_path):
    out = tmp_path / "certificate.json"
    certified = cli("certify", "sticky", "--target-error", "0.01", "--out", out)
    assert certified.code == 0
    assert certified.out.startswith("Certified: word frequencies from 100,000 windows")
    assert "7 prefixes up to length 2" in certified.err
    assert cli("check", out, "--model", CASES / "pfa" / "sticky.json").code == 0
    assert cli("check", out, "--model", "even").code == 1
    radius = cli("check", out, "--json").json["radius"]
    assert cli("check", out, "--max-radius", radius).code == 0
    assert cli("check", out, "--max-radius", radius * 0.999, "--json").json["verdict"] == "rejected"


def test_a_basis_from_files_equals_one_from_lengths(cli, tmp_path):
    (tmp_path / "words.txt").write_text("\nb\na\n")
    files = ["--prefixes", tmp_path / "words.txt", "--suffixes", tmp_path / "words.txt"]
    lengths = ["--prefix-length", 1, "--suffix-length", 1]
    assert (
        cli("certify", "even", *files, "--json").out
        == cli("certify", "even", *lengths, "--json").out
    )


def test_closed_classes_keep_the_numbers_of_the_file(cli, tmp_path):
    model, out = tmp_path / "model.json", tmp_path / "certificate.json"
    rows = [[1, 0, 0, 0], [0, 0, 0.5, 0.5], [0, 0, 1, 0], [0, 0, 0, 1]]
    model.write_text(
        json.dumps({"alphabet": ["a"], "initial": [0, 1, 0, 0], "transitions": {"a": rows}})
    )
    out.write_text("the old one")
    result = cli("certify", model, "--out", out, "--json")
    assert (result.code, result.json["witness"]) == (1, {"closed_classes": [[2], [3]]})
    assert "{2}, {3}" in cli("certify", model).out
    assert cli("audit", model).code == 1
    assert out.read_text() == "the old one"


def test_a_repaired_model_is_recorded_unless_strict(cli, tmp_path):
    chain, out = tmp_path / "chain.csv", tmp_path / "certificate.json"
    chain.write_text("0.333,0.333,0.333\n" * 3)
    assert cli("certify", chain, "--out", out).code == 0
    assert json.loads(out.read_text())["repaired"] is True
    assert cli("check", out, "--model", chain).code == 0
    assert cli("certify", chain, "--strict").code == 2


def test_a_learned_model_is_certified_only_after_repair(cli, tmp_path):
    data, learned, near, out = (tmp_path / name for name in ("data", "learned", "near", "out"))
    assert cli("simulate", "sticky", "--length", "1e5", "--out", data).code == 0
    assert cli("learn", data, "--rank", 2, "--out", learned).code == 0
    refused = cli("certify", learned)
    assert refused.code == 2
    assert "--repair" in refused.err
    repaired = cli("certify", learned, "--repair", near, "--out", out, "--json")
    assert repaired.json["mixing"]["sum_mu"] == pytest.approx(10, rel=0.2)
    assert repaired.json["repair"]
    assert cli("check", out, "--model", near).code == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["certify", "absent.json"], "absent.json"),
        (["certify", "coin", "--delta", "1"], "delta"),
        (["certify", "coin", "--delta", "nan"], "delta"),
        (["certify", "coin", "--length", "0"], "length"),
        (["certify", "coin", "--target-error", "-1"], "target error"),
        (["certify", "coin", "--prefix-length", "40"], "limit"),
        (["certify", "coin", "--prefixes", "x"], "go together"),
        (["certify", "coin", "--strings"], "no strings"),
        (["certify", "coin", "--budget", "0"], "budget"),
        (["certify", "coin", "--out", "absent/x.json"], "cannot write"),
        (["certify", "coin", "--policy", CASES / "controlled" / "policy.json"], "actions"),
        (["check", "absent.json"], "absent.json"),
        (["check", CASES], "cannot read"),
        (["audit", "coin", "--runs", "0"], "runs"),
        (["audit", "coin", "--exact"], "needs a learner"),
        (["audit", "coin", "--learner", "absent:f"], "cannot load"),
        (["audit", "coin", "--learner", "math"], "pkg.module:function"),
        (["audit", "coin", "--learner", "math:pi"], "expected a function"),
        (["audit", "coin", "--learner", "math:sqrt"], "raised TypeError"),
        (["audit", "coin", "--learner", "builtins:slice"], "expected a real array"),
    ],
)
def test_bad_input_gives_exit_2_and_the_cause(arguments, message, cli):
    result = cli(*arguments, "--json")
    assert result.code == 2
    assert message in result.err
    assert message in result.json["error"]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def interrupted():
        with replacing(tmp_path / "file") as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (os.listdir(tmp_path), (tmp_path / "file").read_text()) == (["file"], "old")


def test_help_and_check_load_no_heavy_library(cli, tmp_path):
    out = tmp_path / "certificate.json"
    cli("certify", "clock", "--out", out)
    script = f"""
import sys
from verified_spectral.cli import group, main
for name in group.list_commands(None):
    assert main([name, "--help"]) == 0
assert main(["--help"]) == main(["check", {str(out)!r}, "--model", "clock"]) == 0
sys.exit(" ".join({{"sympy", "cvxpy", "numba", "matplotlib"}} & set(sys.modules)) or 0)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_check_says_what_the_data_are(cli, tmp_path):
    out = tmp_path / "certificate.json"
    for options, data, phrase in (
        (["--strings"], "strings", "from 100,000 independent strings"),
        ([], "trajectory", "from 100,000 windows of one trajectory"),
    ):
        cli("certify", CASES / "stopping.json", *options, "--out", out)
        assert phrase in cli("check", out).out
        assert cli("check", out, "--json").json["data"] == data

import os
import shutil
import subprocess
import sys
import tracemalloc

import pytest

from tests.paths import CASES, ROOT
from verified_spectral import Basis, hankel, load, simulate

EVEN = CASES / "pfa" / "even.json"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_simulate_learn_and_score(cli):
    assert cli("simulate", EVEN, "--length", "2e4", "--seed", 3, "--out", "data.gz").code == 0
    truth = cli("score", EVEN, "data.gz", "--json").json
    expected = load(EVEN).log_probability(simulate(EVEN, 20_000, seed=3))
    assert truth["per_sequence"] == [truth["log_likelihood"]] == [pytest.approx(expected)]
    assert (truth["symbols"], truth["repairs"], truth["normalised"]) == (20_000, 0, None)

    learned = cli("learn", "data.gz", "--rank", 2, "--out", "m.json", "--json").json
    assert learned["rank"] == 2
    assert learned["singular_values"][1] > 3 * learned["singular_values"][2]
    scored = cli("score", "m.json", "data.gz", "--json")
    assert scored.json["log_likelihood"] == pytest.approx(expected, rel=0.02)
    assert f"At {scored.json['repairs']:,} of 20,000 positions" in scored.err
    assert cli("simulate", "m.json", "--length", 10, "--out", "more.txt").code == 0


def test_learn_says_when_the_ngram_wins(cli, tmp_path):
    (tmp_path / "data.txt").write_text("abc" * 100)
    printed = cli("learn", "data.txt", "--rank", 1, "--assume-sum-mu", 5, "--out", "m.json").out
    for part in ("singular values", "n = 2", "n-gram predicts", "If Σμ ≤ 5,", "says nothing"):
        assert part in printed


def test_probability_zero_is_null(cli, tmp_path):
    (tmp_path / "m.json").write_text(
        '{"alphabet": ["0", "1"], "initial": [1], "transitions": {"0": [[1]], "1": [[0]]}}'
    )
    (tmp_path / "strings.test").write_text("3 2\n2 0 0\n1 1\n0\n")
    scores = cli("score", "m.json", "strings.test", "--json").json
    assert (scores["log_likelihood"], scores["per_sequence"]) == (None, [0, None, 0])
    assert scores["normalised"] == [0.5, 0, 0.5]
    assert "first number 2, probability zero" in cli("score", "m.json", "strings.test").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["learn", "data.txt", "--rank", 0, "--out", "old"], "rank: must be at least 1"),
        (["learn", "data.txt", "--assume-sum-mu", 0.5, "--out", "old"], "μ₀ = 1"),
        (["learn", "data.txt", "--delta", 0.5, "--out", "old"], "needs --assume-sum-mu"),
        (["learn", "data.txt", "--out", "data.txt"], "also uses that file"),
        (["learn", "data.txt", "--out", "nowhere/m.json"], "folder does not exist"),
        (["score", CASES / "pfa" / "coin.json", "data.txt"], "not in the alphabet"),
        (["simulate", EVEN, "--length", 0, "--out", "old"], "at least 1"),
        (["simulate", "signed.json", "--length", 99, "--out", "old"], "not stochastic"),
    ],
)
def test_bad_input_loses_nothing(cli, tmp_path, arguments, cause):
    files = {
        "data.txt": "x y " * 20,
        "old": "kept",
        "signed.json": '{"alphabet": ["a", "b"], "initial": [1], '
        '"transitions": {"a": [[2]], "b": [[-1]]}}',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    outcome = cli(*arguments)
    assert outcome.code == 2
    assert cause in outcome.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_a_file_is_counted_in_memory_that_does_not_grow(cli):
    basis, peaks = Basis.up_to(load(EVEN).alphabet, 2, 2), []
    for length in (100, 3_000_000, 12_000_000):
        cli("simulate", EVEN, "--length", length, "--out", "data.txt")
        tracemalloc.start()
        hankel("data.txt", basis)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


@pytest.mark.parametrize("writable", [True, False])
def test_compiled_code_is_cached_where_it_can_be(tmp_path, writable):
    """A file in place of each cache folder stops even the superuser from writing there."""
    shutil.copy(ROOT / "verified_spectral" / "common" / "compiled.py", tmp_path)
    (tmp_path / "loop.py").write_text(
        "from compiled import compiled\n@compiled\ndef twice(x):\n    return 2 * x\n"
        "print(twice(21), len(twice.stats.cache_hits))"
    )
    (tmp_path / "home").touch()
    if not writable:
        (tmp_path / "__pycache__").touch()
    home = str(tmp_path / "home")
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    for hits in (0, 1) if writable else (0,):
        printed = subprocess.check_output([sys.executable, "loop.py"], env=environment, text=True)
        assert printed.split() == ["42", str(hits)]

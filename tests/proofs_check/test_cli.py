"""`proofs-check`, on the shipped claims and on a user's file."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from proofs_check.cli import main
from proofs_check.engine import lock
from tests.conftest import Outcome
from tests.paths import ROOT

OWN = """
from proofs_check import Claim, Enumeration, Vary

LIMIT = 10

def digits():
    return ({"i": i} for i in range(LIMIT))

def square(i):
    return i * i

def is_small(i, most=81):
    print("a user's own output")
    return square(i) <= most

SQUARES = Claim(
    id="mine.squares",
    source="Page 1",
    reading="A digit's square is at most 81.",
    evidence=Enumeration(cases=digits, holds=is_small),
    mutants=[Vary("80", most=80)],
)
"""


@pytest.fixture
def run(capsys):
    def call(*arguments):
        return Outcome(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return call


@pytest.fixture
def own(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(OWN, encoding="utf-8")
    return path


def test_one_claim_shows_its_statement_witness_repair_and_tree(run):
    outcome = run("spectral.lemma7")
    assert outcome.code == 0
    for part in ("is refuted", "Lemma 7", "μ₁ = 2/3", "lemma7.repaired (checked)", "└─ spectral."):
        assert part in outcome.out


def test_json_lists_the_claims_under_a_prefix(run):
    claims = run("cited", "--json").json["claims"]
    assert {claim["verdict"] for claim in claims} == {"cited"}
    assert all(claim["id"] and claim["source"] for claim in claims)
    (step,) = run("spectral.lemma2.last-step", "--json").json["claims"]
    assert step["verdict"] == "proved"
    assert r"\implies" in step["latex"]
    assert [mutant["refuted"] for mutant in step["mutants"]] == [True, True]


def test_an_unknown_id_names_its_neighbours(run):
    outcome = run("spectral.lema7")
    assert outcome.code == 2
    assert "spectral.lemma7" in outcome.err


def test_a_verdict_that_differs_from_the_shipped_lock_fails(run, tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "_FOLDER", shutil.copytree(lock._FOLDER, tmp_path / "locks"))
    path = lock.family_lock("spectral")
    before = path.read_text(encoding="utf-8")
    entries = json.loads(before)
    entries["spectral.lemma2.last-step"]["verdict"] = "checked"
    path.write_text(json.dumps(entries), encoding="utf-8")
    outcome = run("spectral.lemma2.last-step")
    assert outcome.code == 1
    assert "was checked and is now proved" in outcome.out
    assert run("spectral.lemma2.last-step", "--update-lock").code == 0
    assert path.read_text(encoding="utf-8") == before


def test_the_documented_example(run, own):
    page = (ROOT / "docs/guides/ledger.md").read_text(encoding="utf-8")
    own.write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8")
    outcome = run("--file", own, "--json")
    assert outcome.code == 1
    verdicts = {claim["id"]: claim["verdict"] for claim in outcome.json["claims"]}
    assert verdicts == {"mine.fast-chains": "checked", "mine.double": "refuted"}
    assert run("--file", own, "--update-lock").code == run("--file", own).code == 0


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("at most 81", "at most 100", "changed statement"),
        ("LIMIT = 10", "LIMIT = 10 - 1", "was not refuted"),
        ("range(LIMIT)", "range(5, LIMIT)", "changed statement"),
        ("most=81", "most=99", "changed statement"),
        ("i * i", "i * 9", "changed statement"),
        ("LIMIT = 10", "LIMIT = 11", "was checked and is now refuted"),
        ("mine.squares", "mine.other", "no longer in the ledger"),
        ("return i * i", "# Twice the factor.\n    return i  *  i", None),
    ],
)
def test_a_lock_notices_what_matters(run, own, old, new, problem):
    assert run("--file", own, "--update-lock").code == 0
    own.write_text(OWN.replace(old, new), encoding="utf-8")
    outcome = run("--file", own, "--json")
    assert outcome.code == (1 if problem else 0)
    assert problem is None or problem in " ".join(outcome.json["problems"])


HELPER = """
least = 2

class Digits:
    def all(self):
        found = []
        for i in range(least, 10):
            case = {"i": i}
            found.append(case)
        return found
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [("least = 2", "least = 9"), ("least, 10", "9, 10"), ("    found.append", "found.append")],
)
def test_a_lock_notices_fewer_cases_in_a_neighbouring_module(run, own, monkeypatch, old, new):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    text = OWN.replace('({"i": i} for i in range(LIMIT))', "neighbour.Digits().all()")
    own.write_text(f"import neighbour\n{text}", encoding="utf-8")
    helper = own.with_name("neighbour.py")
    helper.write_text(HELPER, encoding="utf-8")
    assert run("--file", own, "--update-lock").code == 0
    del sys.modules["neighbour"]
    helper.write_text(HELPER.replace(old, new), encoding="utf-8")
    problems = run("--file", own, "--json").json["problems"]
    del sys.modules["neighbour"]
    assert problems == ["mine.squares has a changed statement or check"]


@pytest.mark.parametrize(
    ("old", "new", "code"), [("most=80", "most=82", 1), ("i * i", "1 // 0", 3)]
)
def test_a_survivor_or_a_crash_is_never_locked(run, own, old, new, code):
    own.write_text(OWN.replace(old, new), encoding="utf-8")
    assert run("--file", own).code == code
    assert run("--file", own, "--update-lock").code == 1
    assert not own.with_suffix(".lock.json").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = (", "line 1: SyntaxError"),
        ("\nimport no_such_module", "line 2: ModuleNotFoundError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("x = 1", "no Claim"),
        (OWN.replace("mine.squares", "spectral.squares"), "are the ledger's"),
        (OWN.replace("mine.squares", "Squares"), "line 16"),
    ],
)
def test_a_bad_file_is_named(run, own, text, cause):
    own.write_text(text, encoding="utf-8")
    outcome = run("--file", own)
    assert outcome.code == 2
    assert "mine.py" in outcome.err
    assert cause in outcome.err


def test_a_missing_file_and_a_damaged_lock(run, own):
    assert run("--file", own.with_name("absent.py")).code == 2
    own.with_suffix(".lock.json").write_text("[1]", encoding="utf-8")
    assert "not a lock file" in run("--file", own).err


def test_help_loads_no_solver():
    script = "import sys, proofs_check.cli as c; c.main(['-h']); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0

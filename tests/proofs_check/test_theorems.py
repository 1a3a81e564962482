"""What the ledger shows of the Coq library when Coq is not run."""

import json
import re
import subprocess
import sys
import zipfile

import pytest

from proofs_check.cli import main
from proofs_check.engine.ledger import shipped_claims
from proofs_check.formal import build
from proofs_check.formal.theorems import theorems
from tests.paths import ROOT

SPECIFICATION = (build.LIBRARY / "Spec.v").read_text(encoding="utf-8")


@pytest.fixture
def without_coq(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def test_each_listed_id_is_a_claim_with_one_theorem():
    listed = [name for theorem in theorems() for name in theorem.claims]
    assert len(listed) == len(set(listed)) > 20
    assert set(listed) <= shipped_claims().keys()


def test_each_statement_is_read_whole_and_is_locked_with_an_example():
    locked = json.loads((build.LIBRARY / "lock.json").read_bytes())
    named = set(re.findall(r"Definition (\w+)_statement", SPECIFICATION))
    assert {theorem.name for theorem in theorems()} == named == locked.keys()
    for theorem in theorems():
        assert f"{theorem.statement}\n\n" in f"{SPECIFICATION}\n"
        assert "\n\n" not in theorem.statement
        assert theorem.example
        assert list(theorem.claims) == locked[theorem.name]["claims"]


def test_the_specification_has_no_proof_and_needs_only_the_standard_library():
    code = re.sub(r"\(\*.*?\*\)", "", SPECIFICATION, flags=re.DOTALL)
    assert not re.search(r"\b(Proof|Lemma|Theorem|Axiom|Spectral)\b", code)


@pytest.mark.usefixtures("without_coq")
def test_a_theorem_is_shown_but_never_called_rechecked(capsys, tmp_path):
    assert main(["cited", "--json", "--report", str(tmp_path / "page.html")]) == 0
    formal = {c["id"]: c["formal"] for c in json.loads(capsys.readouterr().out)["claims"]}
    assert formal["cited.fliess"] is None
    assert formal["cited.weyl"]["theorem"] == "Spectral.Rank.Weyl.weyl"
    assert formal["cited.weyl"]["statement"].endswith("Rabs (sigma' - sigma) <= r.")
    assert formal["cited.weyl"]["rechecked"] is False
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Spectral.Rank.Weyl.weyl</code>, not re-checked in this run" in page
    assert "(1 &lt;= n)%nat" in page

    main(["cited"])
    assert re.search(r"cited\.weyl +cited +citation +weyl +Weyl", capsys.readouterr().out)
    main(["cited.weyl"])
    detail = capsys.readouterr().out
    assert "not re-checked in this run" in detail
    assert formal["cited.weyl"]["statement"] in detail


@pytest.mark.usefixtures("without_coq")
def test_without_coq_the_message_says_what_to_install(capsys):
    assert main(["--formal"]) == 2
    assert "apt-get install coq libzarith-ocaml-dev" in capsys.readouterr().err


def test_the_wheel_has_the_sources_and_no_build_product(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        shipped = {
            name.removeprefix("proofs_check/formal/")
            for name in archive.namelist()
            if name.startswith("proofs_check/formal/") and not name.endswith(".py")
        }
    assert shipped == {"lock.json", *(path.as_posix() for path in build.sources())}

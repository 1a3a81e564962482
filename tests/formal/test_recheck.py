"""`--formal` fails on each way to cheat that Coq's own tools let through."""

import shutil

import pytest

from proofs_check.formal import build

FREEDMAN = "Probability/Freedman.v"
UNGUARDED = """Unset Guard Checking.
Fixpoint loop (n : nat) : False := loop n.
Set Guard Checking.
"""


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A copy of the library, which `--formal` reads in place of the real one."""
    if missing := build.missing_tools():
        pytest.skip(f"--formal needs {', '.join(missing)}")
    copy = shutil.copytree(
        build.LIBRARY, tmp_path / "formal", ignore=shutil.ignore_patterns("*.vo*")
    )
    monkeypatch.setattr(build, "LIBRARY", copy)
    return copy


@pytest.fixture
def problems(proofs_check):
    """What `--formal` finds wrong with one claim. It builds only the files that this one needs."""

    def run(*options):
        result = proofs_check("cited.freedman", "--formal", "--json", *options)
        [claim], found = result.json["claims"], result.json["problems"]
        assert claim["verdict"] == "cited"
        assert (result.code, claim["formal"]["rechecked"]) == ((1, False) if found else (0, True))
        return "\n".join(found)

    return run


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")


def prove_freedman(library, proof, before=""):
    """Gives Freedman's inequality another proof, and keeps the old one under another name."""
    heading = "Theorem freedman : freedman_statement."
    replace(
        library / FREEDMAN, heading, f"{before}{heading}\n{proof}\nLemma old : freedman_statement."
    )


def test_a_part_of_the_library_agrees_with_the_lock_of_the_whole(library, problems):
    assert problems() == ""


def test_admitted_fails(library, problems):
    prove_freedman(library, "Admitted.")
    found = problems()
    assert 'Spectral.Probability.Freedman.freedman under "Axioms"' in found
    assert "more than the four axioms: Freedman.freedman" in found


def test_a_new_axiom_fails(library, problems):
    prove_freedman(library, "Proof. destruct anything. Qed.", before="Axiom anything : False.\n")
    assert "more than the four axioms: Freedman.anything" in problems()


def test_a_disabled_guard_check_fails(library, problems):
    prove_freedman(library, "Proof. destruct (loop O). Qed.", before=UNGUARDED)
    found = problems()
    assert "Freedman.loop is assumed to be guarded" in found
    assert "unsafe (co)fixpoints" in found


def test_a_weakened_definition_fails(library, problems):
    """The statement reads as before and all compiles, but it now covers only coin tosses."""
    field = "only_tosses : forall z, (length (moves P z) <= 2)%nat"
    replace(library / "Spec.v", "(next P z m) }.", f"(next P z m);\n  {field} }}.")
    replace(library / "Examples/Walks.v", "wealth []]; cbn;", "wealth []|reflexivity]; cbn;")
    assert problems() == "the Coq theorem freedman has a changed statement or definition"


# The other faults are tried on a library of two files, which builds in a second.
SPECIFICATION = """Definition small (n : nat) := n < 2.
(** [cited.freedman] *)
Definition tiny_statement := forall n, small n -> n <> 5.
"""
PROOFS = """Require Import Spectral.Spec.
Theorem tiny : tiny_statement.
Proof. intros n H ->. repeat apply le_S_n in H. inversion H. Qed.
Example tiny_example : 1 <> 5.
Proof. apply tiny, le_n. Qed.
"""


@pytest.fixture
def tiny(library, problems, monkeypatch):
    for source in library.rglob("*.v"):
        source.unlink()
    (library / "Spec.v").write_text(SPECIFICATION)
    (library / "Proofs.v").write_text(PROOFS)
    monkeypatch.setattr("proofs_check.engine.runs.write_lock", lambda *arguments: None)
    assert problems("--update-lock") == ""
    return library


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        ("Proofs.v", "Example tiny_example", "Example other", "no `Example tiny_example`"),
        ("Proofs.v", "apply tiny, le_n", "discriminate", "no `Example tiny_example`"),
        (
            "Proofs.v",
            "1 <> 5.\nProof. apply tiny, le_n",
            "0 <> 5.\nProof. apply tiny, le_S, le_n",
            "a changed example",
        ),
        ("Proofs.v", ": tiny_statement", ": forall n, small n -> n <> 5", "does not prove"),
        ("Proofs.v", "inversion H.", "", "did not build"),
        ("Proofs.v", "Theorem", "Lemma unused : False. Admitted.\nTheorem", "Proofs.unused"),
        ("Proofs.v", "Theorem", "Unset Universe Checking.\nTheorem", "type-in-type"),
        (
            "Proofs.v",
            "Example tiny_example : 1 <> 5.\nProof.",
            "Require ProofIrrelevance.\nExample tiny_example : 1 <> 5.\n"
            "Proof. pose proof ProofIrrelevance.proof_irrelevance.",
            "axioms: ProofIrrelevance.proof_irrelevance",
        ),
        ("Spec.v", "[cited.freedman]", "[cited.freedman], [cited.weyl]", "for other claims"),
    ],
)
def test_other_faults_fail(tiny, problems, file, old, new, problem):
    replace(tiny / file, old, new)
    assert problem in problems()


def test_a_fault_is_never_locked(tiny, problems):
    locked = (tiny / "lock.json").read_text()
    replace(tiny / "Spec.v", "n < 2", "S n <= 2")
    replace(tiny / "Proofs.v", "inversion H. Qed.", "Admitted.")
    assert "Proofs.tiny" in problems("--update-lock")
    assert (tiny / "lock.json").read_text() == locked


def test_layout_and_comments_are_not_locked(tiny, problems):
    replace(tiny / "Spec.v", "n < 2", "(* Not two. *)\n  (lt n 2)")
    assert problems() == ""


def test_a_run_that_rechecks_nothing_is_undecided(library, proofs_check):
    result = proofs_check("cited.fliess", "--formal")
    assert result.code == 3
    assert "Coq re-checked nothing" in result.out

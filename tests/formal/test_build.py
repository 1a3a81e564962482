"""The cache of the proved checker. A library of one small file stands in for the real one."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from proofs_check.formal import build
from tests.paths import ROOT
from verified_spectral.common.errors import InputError

needs_coq = pytest.mark.skipif(bool(build.missing_tools()), reason="it needs Coq")

SOURCE = 'Require Extraction. Lemma l : {}. Proof. auto. Qed. Extraction "extracted.ml" negb.\n'


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    return tmp_path / "my cache" / "verified-spectral"


@pytest.fixture
def proof(tmp_path, monkeypatch):
    library = tmp_path / "library"
    (library / "Checker").mkdir(parents=True)
    shutil.copy(build.LIBRARY / "Makefile", library)
    (library / "driver.ml").touch()
    (library / "Checker" / "Extraction.v").write_text(SOURCE.format("True"))
    monkeypatch.setattr(build, "LIBRARY", library)
    return library / "Checker" / "Extraction.v"


def test_without_coq_it_says_what_to_install(proofs_check, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    stored = ROOT / "tests/compatibility/v1/certificate-orthant.json"
    outcome = proofs_check("--certificate", stored)
    assert outcome.code == 2
    assert "apt-get install coq libzarith-ocaml-dev" in outcome.err


@needs_coq
def test_it_is_built_once_for_each_state_of_the_sources(proof):
    notices = []
    first = build.checker_program(notices.append)
    assert build.checker_program(notices.append) == first
    assert len(notices) == 1
    proof.write_text(SOURCE.format("1 = 1"))
    assert build.checker_program() != first


@needs_coq
def test_builds_at_the_same_time_leave_one_program(proof, cache):
    with ThreadPoolExecutor(3) as pool:
        programs = {pool.submit(build.checker_program) for _ in range(3)}
    assert {program.result() for program in programs} == set(cache.iterdir())


@needs_coq
def test_a_proof_that_fails_leaves_no_program(proof, cache):
    proof.write_text(SOURCE.format("False"))
    with pytest.raises(InputError, match=r"(?s)did not build.*Extraction\.v"):
        build.checker_program()
    assert not list(cache.iterdir())


@needs_coq
def test_a_cache_that_cannot_be_written_is_named(proof, cache):
    cache.parent.touch()
    with pytest.raises(InputError, match="Set XDG_CACHE_HOME"):
        build.checker_program()

"""One clean run of `--formal` on the whole library. It leaves the proved checker in the cache."""

import io
import json
from contextlib import redirect_stdout

import pytest

from proofs_check.cli import main
from proofs_check.formal import build
from proofs_check.formal.theorems import theorems
from tests.paths import CASES

MODELS = sorted(set((CASES / "pfa").glob("*.json")) - {CASES / "pfa" / "expected.json"})


@pytest.fixture(scope="module")
def claims():
    # No skip: without Coq, `make formal` must fail and say what to install.
    build.require_tools()
    with redirect_stdout(io.StringIO()) as printed:
        code = main(["--formal", "--json"])
    document = json.loads(printed.getvalue())
    assert (document["problems"], code) == ([], 0)
    return document["claims"]


@pytest.fixture
def rechecked(claims):
    return {claim["id"] for claim in claims if claim["formal"] and claim["formal"]["rechecked"]}


def test_every_claim_that_the_specification_lists_is_rechecked(rechecked):
    assert rechecked == {name for theorem in theorems() for name in theorem.claims}


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
def test_all_that_a_certificate_assumes_is_rechecked(model, rechecked, cli):
    assumed = set(cli("certify", model, "--json").json["assumes"])
    assert "project.martingale" in assumed
    assert assumed - rechecked <= {"project.prediction"}


def test_the_results_for_signed_automata_are_rechecked(rechecked):
    assert {"spectral.lemma3", "spectral.lemma4", "spectral.theorem5"} <= rechecked


@pytest.mark.usefixtures("claims")
def test_the_checker_needs_no_second_build():
    assert build.checker_program(notify=pytest.fail).exists()

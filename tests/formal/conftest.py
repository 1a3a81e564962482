import json

import pytest

from proofs_check.cli import main
from proofs_check.formal import build
from proofs_check.formal.judgements import judge_all
from tests.conftest import Outcome
from tests.paths import ROOT


@pytest.fixture(scope="session")
def program():
    if missing := build.missing_tools():
        pytest.skip(f"the proved checker needs {', '.join(missing)}")
    return build.checker_program()


@pytest.fixture
def judge(program):
    """The judgement of a document or of a text, or the error that makes it malformed."""

    def run(certificate):
        text = certificate if isinstance(certificate, str) else json.dumps(certificate)
        [judgement] = judge_all(program, [text])
        return judgement

    return run


@pytest.fixture
def sticky():
    """A certificate with every claim that the first release made."""
    return json.loads((ROOT / "tests/compatibility/v1/certificate-orthant.json").read_text())


@pytest.fixture
def proofs_check(capsys):
    """Runs `proofs-check` in this process."""

    def run(*arguments):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run

import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

# These need Coq, so they run only when they are named, as in `make formal`.
collect_ignore = ["formal"]

# Two test workers share two cores; BLAS threads would only fight over them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs `verified-spectral` in this process."""
    from verified_spectral.cli import main

    def run(*arguments):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run

"""The proved checker's CPU time on a certificate, against the Python checker's.

Both start from the text. The proved one also pays for starting its process, and the Python one
also checks the claims that the other does not cover. Each time is the least of three.
"""

import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks._harness import Result, Skipped, best_time
from proofs_check.formal import build
from proofs_check.formal.judgements import judge_all
from tests.paths import ROOT
from tests.reference import EXPECTED, reference_certificate
from verified_spectral.checker import parse_json, verify

STORED = ("orthant", "slow", "periodic", "repaired-redundant")


def run() -> Iterator[Result]:
    if missing := build.missing_tools():
        raise Skipped(f"it needs {', '.join(missing)}")
    program = build.checker_program()
    with tempfile.TemporaryDirectory() as folder:
        for name in EXPECTED:
            reference_certificate(name).save(Path(folder, name))
            yield _ratio(name, program, Path(folder, name).read_text())
    for name in STORED:
        stored = ROOT / "tests" / "compatibility" / "v1" / f"certificate-{name}.json"
        yield _ratio(f"stored {name}", program, stored.read_text())


def _ratio(name: str, program: Path, text: str) -> Result:
    proved = min(_proved_time(program, text) for _ in range(3))
    python = best_time(lambda: verify(parse_json(text)))
    detail = f"{proved:.3f} s against {python:.3f} s"
    return Result(f"{name}: proved ÷ Python", proved / python, "×", at_most=20, detail=detail)


def _proved_time(program: Path, text: str) -> float:
    start = _children_time()
    [judgement] = judge_all(program, [text])
    assert judgement.accepted
    assert "radius.martingale" in judgement.verified
    return _children_time() - start


def _children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime

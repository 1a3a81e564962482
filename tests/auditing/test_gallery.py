import numpy as np
import pytest

from tests.auditing import bugs
from verified_spectral import Basis, audit, hankel, load


@pytest.mark.parametrize("case", bugs.GALLERY, ids=lambda case: f"{case.title}-{case.model}")
def test_the_verdict_on_each_bug(case):
    assert (case.audit(runs=4).verdict == "violated") == case.caught


@pytest.mark.parametrize(
    "counter", [bugs.chunk_borders_lost_and_renormalised, bugs.divided_by_symbols]
)
def test_the_exact_comparison_catches_what_statistics_miss(counter):
    result = audit("sticky", learner=counter, exact=True, length=bugs.LENGTH, runs=1)
    assert (result.verdict, result.judged) == ("violated", "exact")


def test_single_precision_is_exact_however_large_the_block():
    actions = [f"a{k}" for k in range(6)]
    transitions = {o: {a: [[chance]] for a in actions} for o, chance in (("x", 0.3), ("y", 0.7))}
    model = {"kind": "environment", "observations": ["x", "y"], "actions": actions}
    model = load(model | {"initial": [1], "transitions": transitions})
    options = {"basis": Basis.up_to(model.alphabet, 2, 2), "length": 2_000, "runs": 2}

    def single(log, basis):
        return hankel(log, basis).astype(np.float32)

    assert audit(model, learner=single, exact=True, **options).verdict == "passed"

"""Audits as assertions. Further options are those of `audit`.

An audit that could not have failed is a failure too, so that a test never passes by saying
nothing.
"""

from collections.abc import Callable
from typing import Any

from verified_spectral.api.checking import check
from verified_spectral.auditing import audit
from verified_spectral.auditing.result import (
    Audit,
    audit_sentence,
    details_of,
    deviation_table,
    fault_table,
    result_table,
    words_are_off,
)
from verified_spectral.automata import Basis
from verified_spectral.comparison.models import compare

# pytest then points at the user's line, not at ours.
__tracebackhide__ = True

# Enough runs to be significant at the usual δ, and few enough for a test suite.
_RUNS = 20


def assert_learner_passes(
    learner: Callable[[Any, Basis], object], model: object, **options: Any
) -> Audit:
    """`learner(trajectory, basis)` returns a block or an automaton within the certified bound."""
    options.setdefault("runs", _RUNS)
    return _passed(audit(model, learner=learner, **options))


def assert_sampler_passes(
    sampler: Callable[[int, int], Any], model: object, **options: Any
) -> Audit:
    """`sampler(length, seed)` draws the model's law; from any start, unless `from_start`."""
    options.setdefault("runs", _RUNS)
    return _passed(audit(model, sampler=sampler, **options))


def assert_data_fit(data: object, model: object, **options: Any) -> Audit:
    """No test finds a fault in `data`. True data fail with probability at most `delta`."""
    return _passed(audit(model, data=data, **options))


def assert_hankel_exact(
    estimator: Callable[[Any, Basis], object], model: object, **options: Any
) -> Audit:
    """`estimator(trajectory, basis)` equals `hankel` on the same trajectories, but for rounding."""
    options.setdefault("runs", 3)
    return _passed(audit(model, learner=estimator, exact=True, **options))


def assert_certificate_holds(
    certificate: Any, *, model: object = None, policy: object = None, max_radius: object = None
) -> None:
    """The checker accepts the certificate, as one about `model` with at most `max_radius`."""
    result = check(certificate, model=model, policy=policy, max_radius=max_radius)
    if not result:
        raise AssertionError(f"The certificate is rejected. {result.reason}.")


def assert_equivalent(first: object, second: object) -> None:
    """The two models, in any form that `load` takes, are exactly the same process."""
    if not (result := compare(first, second)):
        raise AssertionError("\n".join([str(result), *result.notices]))


def _passed(result: Audit) -> Audit:
    # Where there is an e-process, it passes only if it could have failed.
    has_power = result.detectable_error is not None or details_of(result).evidence is not None
    if result.verdict == "passed" and has_power:
        return result
    headline = audit_sentence(result)
    lines = ["This audit could not have failed." if result.verdict == "passed" else headline]
    lines += [f"  {name}: {value}" for name, value in result_table(result).rows]
    lines += [
        f"  {e} ({at}): {seen}, expected {due}" for e, at, seen, due in fault_table(result).rows
    ]
    if words_are_off(result):
        lines += ["The words that deviate most:"]
        lines += [
            f"  {w}: {seen}, expected {due}" for w, seen, due, _ in deviation_table(result).rows
        ]
    raise AssertionError("\n".join([*lines, *result.notices]))

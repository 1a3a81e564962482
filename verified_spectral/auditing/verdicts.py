"""From the outcomes of the runs, and a certificate, to a verdict."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from verified_spectral.api.certificate import Certificate, as_float, findings_of
from verified_spectral.auditing.binomial import least_violations, tails
from verified_spectral.auditing.result import Audit
from verified_spectral.auditing.trial import PREDICTED_LENGTH, Outcome
from verified_spectral.checker import Claims
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import directed_float

# Two correct counters differ by no more than rounding, in single precision too. One lost window
# in a million changes the block by more.
EXACT_TOLERANCE = 3e-7

_NO_RADIUS = "No certified radius applies to this audit."
_NO_PREDICTION_RADIUS = (
    "No bound on predictions holds at this length and basis: it needs a radius below σ_n/2."
)


def prediction_radius(claims: Claims) -> float | None:
    radii = claims.prediction_radius
    if radii is None:
        return None
    return as_float(
        max((radii[str(k + 1)] for k in range(PREDICTED_LENGTH)), key=lambda r: r.value)
    )


def judge_runs(
    certificate: Certificate, outcomes: Sequence[Outcome], any_start: bool, vacuous_from: float
) -> Audit:
    """One event of probability 1 − δ gives both the radius and the bound on predictions."""
    found = findings_of(certificate)
    claims, rank = found.claims, found.claims.rank or 0
    radius = as_float(claims.any_start_radius if any_start else claims.radius["best"])
    word_radius = None if any_start else prediction_radius(claims)
    blocks = tuple(o.block_error for o in outcomes if o.block_error is not None)
    words = tuple(o.prediction_error for o in outcomes if o.prediction_error is not None)
    if 0 < len(blocks) < len(outcomes):
        raise InputError("it returned arrays in some runs and automata in others", place="learner")
    audit = Audit("undecided", certificate, certificate.notices)
    if blocks:
        audit = replace(
            audit,
            radius=radius,
            errors=blocks,
            prediction_radius=word_radius,
            prediction_errors=words,
        )
    else:
        audit = replace(audit, judged="predictions", radius=word_radius, errors=words)
        vacuous_from = 1.0
    audit = replace(audit, deviations=outcomes[int(np.argmax(audit.errors))].deviations)
    if audit.radius is None:
        return replace(audit, _reason=_NO_RADIUS if blocks else _NO_PREDICTION_RADIUS)

    def too_few_states(outcome: Outcome) -> bool:
        # Under a bound on predictions the data show the rank, so a learner must reach it.
        return word_radius is not None and (outcome.states or rank) < rank

    def violates(outcome: Outcome) -> bool:
        pairs = (outcome.block_error, radius), (outcome.prediction_error, word_radius)
        exceeds = any(e is not None and r is not None and e > r for e, r in pairs)
        return exceeds or too_few_states(outcome)

    notices = list(audit.notices)
    if short := sum(map(too_few_states, outcomes)):
        notices.append(
            f"In {short} runs the learned automaton has fewer states than the rank, "
            f"{rank}, which the data show; each is a violation."
        )
    if blocks and words and word_radius is None:
        notices.append(f"{_NO_PREDICTION_RADIUS} The Hankel block alone is judged.")
    tail = tails(len(outcomes), found.query.delta)
    violations, needed = sum(map(violates, outcomes)), least_violations(tail)
    if needed > len(outcomes):
        notices.append("With so few runs no number of violations is significant; use more.")
    audit = replace(
        audit,
        notices=tuple(notices),
        violations=violations,
        p_value=directed_float(tail[violations], True),
        false_alarm_rate=directed_float(tail[needed], True),
        detectable_error=2 * audit.radius if needed <= len(outcomes) else None,
    )
    return _concluded(audit, violations >= needed, vacuous_from)


def judge_exactly(certificate: Certificate, outcomes: Sequence[Outcome]) -> Audit:
    errors = tuple(outcome.block_error or 0.0 for outcome in outcomes)
    violations = sum(error > EXACT_TOLERANCE for error in errors)
    return Audit(
        "violated" if violations else "passed",
        certificate,
        certificate.notices,
        judged="exact",
        radius=EXACT_TOLERANCE,
        errors=errors,
        violations=violations,
        false_alarm_rate=0.0,
        detectable_error=EXACT_TOLERANCE,
        deviations=outcomes[int(np.argmax(errors))].deviations,
    )


def judge_data(
    certificate: Certificate,
    outcome: Outcome,
    notices: Sequence[str],
    any_start: bool,
    vacuous_from: float,
) -> Audit:
    found = findings_of(certificate)
    radius = as_float(found.claims.any_start_radius if any_start else found.claims.radius["best"])
    error = outcome.block_error or 0.0
    audit = Audit(
        "undecided",
        certificate,
        (*certificate.notices, *notices),
        radius=radius,
        errors=(error,),
        deviations=outcome.deviations,
    )
    if radius is None:
        return replace(audit, _reason="No certified radius holds from every start state.")
    audit = replace(
        audit,
        violations=int(error > radius),
        false_alarm_rate=directed_float(found.query.delta, True),
        detectable_error=2 * radius,
    )
    return _concluded(audit, error > radius, vacuous_from)


def _concluded(audit: Audit, violated: bool, vacuous_from: float) -> Audit:
    if violated:
        return replace(audit, verdict="violated")
    if audit.radius is None or audit.radius >= vacuous_from:
        reason = "The radius is vacuous: no data could exceed it. Use a longer trajectory."
        return replace(audit, _reason=reason)
    return replace(audit, verdict="passed")

"""From the outcomes of the runs, and a certificate, to a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from flint import fmpq

from verified_spectral.api.certificate import Certificate, as_float, findings_of
from verified_spectral.auditing.binomial import least_violations, tails
from verified_spectral.auditing.result import Audit, Test, with_details
from verified_spectral.auditing.trial import PREDICTED_LENGTH, Outcome
from verified_spectral.checker import Claims
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import directed_float

# Two correct counters differ by no more than rounding, in single precision too. One lost window
# in a million changes the block by more.
EXACT_TOLERANCE = 3e-7

_NO_RADIUS = "No certified radius applies to this audit."
_NO_PREDICTION_RADIUS = (
    "No bound on predictions holds at this length and basis: the runs are too short to tell all "
    "the states from noise (the radius is not below σ_n/2)."
)


@dataclass(frozen=True)
class Limits:
    # Whether the data may start in any state.
    any_start: bool
    # No data could exceed a radius of this size.
    vacuous_from: float


def radius_of(claims: Claims, any_start: bool) -> float | None:
    return as_float(claims.any_start_radius if any_start else claims.radius["best"])


def prediction_radius(claims: Claims) -> float | None:
    radii = claims.prediction_radius
    if radii is None:
        return None
    return as_float(
        max((radii[str(k + 1)] for k in range(PREDICTED_LENGTH)), key=lambda r: r.value)
    )


def judge_runs(
    certificate: Certificate, outcomes: Sequence[Outcome], limits: Limits, runs: int, level: fmpq
) -> Audit:
    """The binomial test at `level`, on the first of `runs` runs or on all.

    One event of probability 1 − δ gives both the radius and the bound on predictions.
    """
    found, vacuous_from = findings_of(certificate), limits.vacuous_from
    claims, rank = found.claims, found.claims.rank or 0
    radius = radius_of(claims, limits.any_start)
    word_radius = None if limits.any_start else prediction_radius(claims)
    losses = [o.losses for o in outcomes if o.losses is not None]
    blocks = tuple(o.block_error for o in outcomes if o.block_error is not None)
    words = tuple(o.prediction_error for o in outcomes if o.prediction_error is not None)
    if any(0 < len(kind) < len(outcomes) for kind in (blocks, losses)):
        raise InputError("it returned arrays in some runs and automata in others", place="learner")
    audit = Audit("undecided", certificate, certificate.notices)
    if losses:
        # The truth is within the radius of the data's block, so a model that fits the data as
        # well is within twice the radius of the truth.
        radius, word_radius = radius and 2 * radius, None
        loss, orderless = np.mean(losses, axis=0).tolist()
        audit = with_details(audit, orderless_loss=orderless)
        audit = replace(audit, judged="long-run", radius=radius, errors=blocks, excess_loss=loss)
    elif blocks:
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
        return concluded(audit, "undecided", _NO_RADIUS if blocks else _NO_PREDICTION_RADIUS)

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
    tail = tails(runs, found.query.delta)
    violations, needed = sum(map(violates, outcomes)), least_violations(tail, level)
    if needed > runs:
        notices.append("With so few runs no number of violations is significant; use more.")
    audit = replace(
        audit,
        notices=tuple(notices),
        violations=violations,
        p_value=directed_float(tail[violations], True),
        false_alarm_rate=directed_float(tail[needed], True),
        detectable_error=2 * audit.radius if needed <= runs else None,
    )
    if violations < needed and len(outcomes) < runs:
        return concluded(audit, "undecided", None)
    if violations == runs < needed:
        reason = "The error was above the radius in every run, but so few runs prove nothing."
        return concluded(audit, "undecided", reason)
    return _judged(audit, violations >= needed, vacuous_from)


def judge_exactly(certificate: Certificate, outcomes: Sequence[Outcome]) -> Audit:
    errors = tuple(outcome.block_error or 0.0 for outcome in outcomes)
    violations = sum(error > EXACT_TOLERANCE for error in errors)
    audit = Audit(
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
    return concluded(audit, audit.verdict, None)


def judge_data(certificate: Certificate, outcome: Outcome, limits: Limits) -> Audit:
    found, error = findings_of(certificate), outcome.block_error or 0.0
    radius = radius_of(found.claims, limits.any_start)
    audit = Audit(
        "undecided",
        certificate,
        certificate.notices,
        radius=radius,
        errors=(error,),
        deviations=outcome.deviations,
    )
    if radius is None:
        return concluded(audit, "undecided", "No certified radius holds from every start state.")
    audit = replace(
        audit,
        violations=int(error > radius),
        false_alarm_rate=directed_float(found.query.delta, True),
        detectable_error=2 * radius,
    )
    return _judged(audit, error > radius, limits.vacuous_from)


def _judged(audit: Audit, violated: bool, vacuous_from: float) -> Audit:
    if not violated and (audit.radius is None or audit.radius >= vacuous_from):
        reason = "The radius is vacuous: no data could exceed it. Use a longer trajectory."
        return concluded(audit, "undecided", reason)
    return concluded(audit, "violated" if violated else "passed", None)


def concluded(audit: Audit, verdict: str, reason: str | None) -> Audit:
    name = "long-run" if audit.judged == "long-run" else "hankel"
    test = Test(name, verdict, audit.false_alarm_rate or 0.0)
    return with_details(replace(audit, verdict=verdict, tests=(test,)), reason=reason)

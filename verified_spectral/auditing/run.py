"""The audit itself: make the tests, and join their verdicts."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from flint import fmpq

from verified_spectral.api.certificate import findings_of
from verified_spectral.api.findings import all_vacuous
from verified_spectral.auditing import samplers, verdicts
from verified_spectral.auditing.binomial import LEVEL
from verified_spectral.auditing.eprocess.process import FIRST_BATCH, EProcess, Weakness
from verified_spectral.auditing.result import (
    Audit,
    Fault,
    Test,
    details_of,
    with_details,
    with_notices,
)
from verified_spectral.auditing.setup import EPROCESS, HANKEL, LONG_RUN, Setup
from verified_spectral.auditing.trial import Outcome, Trial
from verified_spectral.common.errors import Inapplicable, InputError
from verified_spectral.common.numbers import directed_float
from verified_spectral.common.wording import counted
from verified_spectral.core.basis import block_of
from verified_spectral.core.weighted import origin_of
from verified_spectral.numerics.forward import log_of
from verified_spectral.numerics.trajectories import reporting
from verified_spectral.scenarios import Data

_ROUNDING = 1e-9


def perform(setup: Setup) -> Audit:
    origin, certificate = origin_of(setup.scenario.model), setup.certificate
    found = findings_of(certificate)
    if found.witness and not (origin.learned and EPROCESS in setup.tests):
        judges = EPROCESS in setup.tests and "closed_classes" in found.witness
        notices = [
            *certificate.notices,
            *["--tests eprocess can still judge such a model."] * judges,
        ]
        return with_details(Audit("refuted", certificate, tuple(notices)), reason=found.reason)
    if setup.data is not None:
        audit = _audit_data(setup, setup.data)
    elif EPROCESS in setup.tests:
        audit = _audit_sampler(setup)
    else:
        audit = _audit_runs(setup)
    if origin.fitted:
        audit = with_notices(
            audit,
            "The model was itself learned, and the audit takes it as exact. Enough new data will "
            "show its sampling error as a fault, and its own training data pass too easily.",
        )
    return audit


def _audit_runs(setup: Setup) -> Audit:
    """Our own pipeline, a learner, or a sampler under the Hankel test alone."""
    request, certificate = setup.request, setup.certificate
    found, basis = findings_of(certificate), certificate.basis
    if found.derived is None:
        return _untested(setup, found.reason)
    usable = () in block_of(basis).inner_prefixes and () in basis.suffixes
    learns = request.learner is None and usable and found.claims.rank_length is not None
    trial = setup.trial(setup.length, found.claims.rank if learns else None)
    outcomes = setup.run(trial, request.runs, request.seed, advance=request.advance)
    if request.exact:
        return verdicts.judge_exactly(certificate, outcomes)
    if setup.tests == (LONG_RUN,) and outcomes[0].losses is None:
        raise InputError(f"the test {LONG_RUN} needs an automaton, not an array", place="learner")
    audit = _judge_runs(setup, trial, outcomes, LEVEL)
    if request.learner is None and not learns and not setup.scenario.strings:
        return with_notices(
            audit, "The block's rank is too low to learn from, so the Hankel block alone is judged."
        )
    if audit.judged == LONG_RUN and audit.verdict == "passed" and not setup.scenario.strings:
        return _unless_order_is_unseen(audit, trial)
    return audit


def _unless_order_is_unseen(audit: Audit, trial: Trial) -> Audit:
    """Where the radius would pass any order of symbols, a learner must show by its loss that it
    has learned some."""
    error, orderless = trial.standard.orderless_error(), details_of(audit).orderless_loss or 0.0
    matters = trial.standard.could_learn_order(orderless, trial.length)
    if error > (audit.radius or 0.0) or (error < _ROUNDING and not matters):
        return audit
    remedy = "longer runs" if error > _ROUNDING else "a basis with longer words"
    blind = (
        "At this length and basis, a learner that ignores the order of symbols would be within the "
        f"radius too. To tell them apart by the radius, use {remedy}."
    )
    if matters and not (audit.excess_loss or 0.0) < orderless / 2:
        reason = f"The learned models miss over half of what order is worth. {blind}"
        return verdicts.concluded(audit, "undecided", reason)
    return with_notices(audit, blind)


def _judge_runs(setup: Setup, trial: Trial, outcomes: Sequence[Outcome], level: fmpq) -> Audit:
    limits = verdicts.Limits(setup.any_start, _vacuous_from(setup, trial))
    return verdicts.judge_runs(setup.certificate, outcomes, limits, int(setup.request.runs), level)


def _vacuous_from(setup: Setup, trial: Trial) -> float:
    if all_vacuous(findings_of(setup.certificate).claims):
        return 0.0
    return setup.scenario.largest_error(trial.target, setup.certificate.basis)


def _untested(setup: Setup, reason: str | None) -> Audit:
    """The Hankel test, where it was not asked for or cannot be made."""
    tests = (Test(HANKEL, "undecided", 0.0),) * (setup.tests != (EPROCESS,))
    certificate = setup.certificate
    audit = Audit("undecided", certificate, certificate.notices, tests=tests)
    return with_details(audit, reason=reason if tests else None)


def _has_radius(setup: Setup) -> bool:
    return verdicts.radius_of(findings_of(setup.certificate).claims, setup.any_start) is not None


def _audit_data(setup: Setup, data: Data) -> Audit:
    found, refusal = findings_of(setup.certificate), None
    audit = _untested(setup, found.reason or "No certified radius holds for these data.")
    if _has_radius(setup) or (found.derived and EPROCESS not in setup.tests):
        try:
            block, trial = data.block(setup.certificate.basis), setup.trial(setup.length)
            limits = verdicts.Limits(setup.any_start, _vacuous_from(setup, trial))
            audit = verdicts.judge_data(setup.certificate, trial.of_block(block), limits)
        except InputError as error:
            if EPROCESS not in setup.tests:
                raise
            audit, refusal = _untested(setup, f"{error}."), error
    audit = with_details(with_notices(audit, *data.notices), subject=data.extent, runs=1)
    if EPROCESS not in setup.tests:
        return audit
    if audit.verdict == "undecided":
        # It could not have failed, so it needs no share.
        audit = replace(audit, tests=_untested(setup, None).tests)
    # The shares depend on the model and on the form of the data, never on their symbols.
    faulty = refusal is not None and not isinstance(refusal, Inapplicable)
    level = setup.delta / (2 if faulty or audit.verdict != "undecided" else 1)
    process = _process(setup, level)
    if isinstance(process, str):
        return _joined(audit, Test(EPROCESS, "undecided", 0.0), process)
    sequences = (reporting(chunks, setup.request.advance) for chunks in data.sequences())
    if setup.any_start and (data.strings or 0) > FIRST_BATCH:
        empty = np.empty(0, dtype=np.int64)
        process.add_sequences(np.concatenate([empty, *chunks]) for chunks in sequences)
    else:
        for chunks in sequences:
            process.add_sequence(chunks, burn_in=1 if setup.any_start else None)
    audit = _with_evidence(setup, audit, process, level, data.place, process.weakness())
    # A step that the model or its policy rules out is a violation, and any other misfit an error.
    if refusal and faulty and audit.verdict != "violated":
        raise refusal
    return replace(audit, violations=int(audit.verdict == "violated"))


def _audit_sampler(setup: Setup) -> Audit:
    request, scenario, basis = setup.request, setup.scenario, setup.certificate.basis
    trial = setup.trial(setup.length) if _has_radius(setup) else None
    level, runs = LEVEL / (2 if trial else 1), int(request.runs)
    process = _process(setup, level)
    if isinstance(process, str):
        return _joined(_audit_runs(setup), Test(EPROCESS, "undecided", 0.0), process)

    def runner(draw: samplers.Draw, first: int, last: int) -> list[samplers.Run]:
        return setup.run(draw, last, request.seed, first=first)

    test = samplers.SamplerTest(process, runner, from_start=request.from_start)
    draw = samplers.Draw(scenario, basis, scenario.sample_size(setup.length, basis), trial)
    test.read(draw, runs)
    made, subject = test.runs, f"{counted(test.runs, 'run')} of {counted(draw.size, 'symbol')}"
    # The long runs were judged before the short ones had cost anything.
    weakness = process.weakness()
    test.read_short(draw, runs)
    subject += f", and {test.runs - made:,} short ones" * (test.runs > made)
    audit = _untested(setup, findings_of(setup.certificate).reason or "No certified radius holds.")
    if trial:
        audit = _judge_runs(setup, trial, test.outcomes, level)
    if process.alarm is None and not test.is_reproducible(draw):
        audit = with_notices(
            audit,
            "The sampler does not follow its seed: one seed gave two different runs. Its law is "
            "tested all the same, but this audit cannot be repeated.",
        )
    audit = with_details(audit, subject=subject, runs=made)
    return _with_evidence(setup, audit, process, level, test.place, weakness)


def _process(setup: Setup, level: fmpq) -> EProcess | str:
    """The e-process at this false-alarm rate, or why there is none."""
    try:
        return EProcess(setup.scenario.process(), -log_of(level))
    except Inapplicable as error:
        return f"{error}."


def _with_evidence(
    setup: Setup,
    audit: Audit,
    process: EProcess,
    level: fmpq,
    place: Callable[[int, int], str],
    weakness: Weakness | None,
) -> Audit:
    evidence = process.evidence()
    faults = tuple(
        Fault(f.kind, f.event, place(f.first, f.last), f.observed, f.expected)
        for f in evidence.findings
    )
    if setup.request.sampler is not None:
        event = "the sampler ignores its seed, or part of it: a run equals an earlier one"
        faults = tuple(replace(f, event=event) if f.kind == "repetition" else f for f in faults)
    audit = with_details(audit, faults=faults, evidence=evidence)
    if origin_of(setup.scenario.model).learned and setup.any_start:
        audit = with_notices(
            audit,
            "Learned predictions are tested as `score` repairs them, from the model's own start.",
        )
    reason, is_empty = weakness or ("", False)
    verdict = "violated" if evidence.alarm else "undecided" if is_empty else "passed"
    if reason and verdict == "passed":
        audit = with_notices(audit, reason)
    return _joined(audit, Test(EPROCESS, verdict, directed_float(level, True) or 0.0), reason)


def _joined(audit: Audit, test: Test, reason: str) -> Audit:
    """Adds the e-process to the Hankel test. `reason` is why it is undecided, if it is."""
    if audit.verdict == "passed" and audit.detectable_error is None:
        audit = replace(audit, tests=(replace(audit.tests[0], verdict="undecided"),))
    tests = (*audit.tests, test)
    verdict = min((t.verdict for t in tests), key=["violated", "passed", "undecided"].index)
    reasons = [*filter(None, [details_of(audit).reason]), *[reason] * (test.verdict == "undecided")]
    if verdict != "undecided":
        audit = with_notices(audit, *(f"One test is undecided. {text}" for text in reasons))
    rate = sum(t.false_alarm_rate for t in tests)
    why = " ".join(reasons) if verdict == "undecided" else None
    return with_details(
        replace(audit, verdict=verdict, tests=tests, false_alarm_rate=rate), reason=why
    )

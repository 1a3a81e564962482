"""The audit itself: certify, gather errors, judge."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from verified_spectral.api.certification import (
    DEFAULT_DELTA,
    DEFAULT_LENGTH,
    Certificate,
    certifiable,
    certify,
)
from verified_spectral.auditing import sources, verdicts
from verified_spectral.auditing.experiment import Experiment
from verified_spectral.auditing.parallel import run_all
from verified_spectral.auditing.result import Audit
from verified_spectral.auditing.trial import Learner, Trial
from verified_spectral.automata import Automaton, Basis
from verified_spectral.automata.environment import Environment
from verified_spectral.common.arguments import DEFAULT_SECONDS, whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import block_of, checked_basis, string_basis
from verified_spectral.core.weighted import model_of

DEFAULT_RUNS = 200
MOST_RUNS = 1_000_000
MOST_WINDOWS = 10**11


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `audit`, and two that only the command line needs."""

    model: object
    basis: Basis | None = None
    length: int | None = None
    delta: object = DEFAULT_DELTA
    runs: int = DEFAULT_RUNS
    seed: int = 0
    jobs: int = 1
    scheduler: str | None = None
    policy: object = None
    strings: bool = False
    data: object = None
    learner: Learner | None = None
    sampler: Callable[[int, int], Any] | None = None
    exact: bool = False
    budget: float = DEFAULT_SECONDS
    symbols: str = "auto"
    advance: Callable[[int], None] | None = None


def perform(request: Request) -> Audit:
    subject = certifiable(request.model, request.policy)
    _require_consistent(request, subject)
    if request.strings:
        basis = string_basis(request.basis, model_of(subject))
    else:
        basis = checked_basis(request.basis, subject.alphabet)
    # `certify` may shorten an environment's default basis, which fixes the data's length.
    open_basis = request.basis is None and isinstance(subject, Environment)
    if open_basis and request.data is not None:
        basis = certify(subject, policy=request.policy, budget=request.budget).basis
        open_basis = False
    recorded = None if request.data is None else _recording(request, subject, basis)
    length = DEFAULT_LENGTH if request.length is None else request.length
    length = recorded.length if recorded else whole(length, "length", least=1, most=MOST_WINDOWS)
    runs = whole(request.runs, "runs", least=1, most=MOST_RUNS)
    certificate = certify(
        subject,
        basis=None if open_basis else basis,
        length=length,
        delta=request.delta,
        policy=request.policy,
        strings=request.strings,
        budget=request.budget,
    )
    if certificate.verdict != "certified":
        return Audit(
            certificate.verdict, certificate, certificate.notices, _reason=certificate._reason
        )
    basis = certificate.basis
    ours = recorded is None and request.learner is None
    rank = _learnable_rank(certificate) if ours else None
    experiment = experiment_for(request, subject, basis, length)
    trial = Trial(experiment, basis, rank=rank, learner=request.learner, exact=request.exact)
    if isinstance(subject, Environment) or request.strings:
        # These have one radius each, and blocks that `largest_error` does not describe.
        vacuous = {"martingale", "theorem4"} & set(certificate.summary()["vacuous"])
        vacuous_from = 0.0 if vacuous else math.inf
    else:
        vacuous_from = verdicts.largest_error(trial.target, basis)
    if recorded:
        outcome = trial.of_block(recorded.block, trial.target)
        return verdicts.judge_data(certificate, outcome, recorded.notices, vacuous_from)
    outcomes = run_all(
        trial,
        runs,
        seed=request.seed,
        jobs=request.jobs,
        scheduler=request.scheduler,
        advance=request.advance,
    )
    if request.exact:
        return verdicts.judge_exactly(certificate, outcomes)
    any_start = request.sampler is not None
    audit = verdicts.judge_runs(
        certificate, outcomes, any_start=any_start, vacuous_from=vacuous_from
    )
    if ours and rank is None and not request.strings:
        notice = "The block's rank is too low to learn from, so the Hankel block alone is judged."
        return replace(audit, notices=(*audit.notices, notice))
    return audit


def _require_consistent(request: Request, subject: Automaton | Environment) -> None:
    if request.data is not None:
        for name in ("learner", "sampler", "length"):
            if getattr(request, name) is not None:
                raise InputError("it does not go with data, which fix it", place=name)
    for name in ("learner", "sampler"):
        if not (getattr(request, name) is None or callable(getattr(request, name))):
            raise InputError("expected a function", place=name)
    if request.exact and request.learner is None:
        raise InputError("it needs a learner to compare with ours", place="exact")
    if request.sampler is not None and (request.strings or isinstance(subject, Environment)):
        raise InputError("it must draw one trajectory of a model with no actions", place="sampler")


def _learnable_rank(certificate: Certificate) -> int | None:
    claims, basis = certificate.summary(), certificate.basis
    usable = () in block_of(basis).inner_prefixes and () in basis.suffixes
    return claims["rank"] if usable and claims["rank_length"] is not None else None


def experiment_for(
    request: Request, subject: Automaton | Environment, basis: Basis, length: int
) -> Experiment:
    if isinstance(subject, Environment):
        from verified_spectral.auditing.controlled import controlled_experiment

        return controlled_experiment(subject, request.policy, basis, length)
    if request.strings:
        return sources.strings_experiment(subject, basis, length)
    return sources.trajectory_experiment(subject, basis, length, request.sampler)


def _recording(
    request: Request, subject: Automaton | Environment, basis: Basis
) -> sources.Recording:
    if isinstance(subject, Environment):
        from verified_spectral.auditing.controlled import logged_block

        return sources.Recording(*logged_block(subject, request.policy, request.data, basis))
    return sources.recording(request.data, basis, strings=request.strings, symbols=request.symbols)

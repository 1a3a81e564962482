"""The audit itself: certify, gather errors, judge."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from verified_spectral.api.certificate import Certificate, certifiable, findings_of
from verified_spectral.api.certification import certify_scenario
from verified_spectral.api.findings import all_vacuous
from verified_spectral.auditing import verdicts
from verified_spectral.auditing.parallel import run_all
from verified_spectral.auditing.result import Audit
from verified_spectral.auditing.trial import Learner, Outcome, Trial
from verified_spectral.checker import Claims
from verified_spectral.common.arguments import (
    DEFAULT_DELTA,
    DEFAULT_LENGTH,
    DEFAULT_RUNS,
    DEFAULT_SECONDS,
    whole,
)
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, block_of
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.samplers import Seed
from verified_spectral.scenarios import Data, Scenario, scenario_of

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
    advance: Callable[[int], None] = lambda done: None


@dataclass(frozen=True)
class Setup:
    """A request with its model loaded, its data opened and its certificate found."""

    request: Request
    scenario: Scenario
    certificate: Certificate
    data: Data | None
    # Our estimate from all the data.
    block: FloatArray | None

    @property
    def length(self) -> int:
        return findings_of(self.certificate).query.length

    def outcomes(
        self, trial: Trial, runs: int, seed: Seed, advance: Callable[[int], None] | None = None
    ) -> list[Outcome]:
        """Those of `runs` runs, or the one of the data's beginning."""
        if self.block is not None and trial.length == self.length:
            return [trial.of_block(self.block)]
        if self.data is not None:
            return [trial.of_block(self.data.block(self.certificate.basis, trial.length))]
        jobs, scheduler = self.request.jobs, self.request.scheduler
        return run_all(trial, runs, seed=seed, jobs=jobs, scheduler=scheduler, advance=advance)


def prepare(request: Request) -> Setup:
    scenario = scenario_of(certifiable(request.model), request.policy, strings=request.strings)
    _require_consistent(request)
    if request.sampler is not None:
        scenario = scenario.drawn_by(request.sampler)
    basis, delta, budget, data, block = request.basis, request.delta, request.budget, None, None
    if request.data is None:
        length = DEFAULT_LENGTH if request.length is None else request.length
        length = whole(length, "length", least=1, most=MOST_WINDOWS)
    else:
        # The number of windows depends on the basis, so that is settled first.
        if basis is None and scenario.shortens:
            basis = certify_scenario(scenario, None, DEFAULT_LENGTH, delta, budget).basis
        data = scenario.read(request.data, request.symbols)
        words = scenario.basis(basis)
        length, block = data.windows(words), data.block(words)
    certificate = certify_scenario(scenario, basis, length, delta, budget)
    return Setup(request, scenario, certificate, data, block)


def _require_consistent(request: Request) -> None:
    whole(request.runs, "runs", least=1, most=MOST_RUNS)
    if request.data is not None:
        for name in ("learner", "sampler", "length"):
            if getattr(request, name) is not None:
                raise InputError("it does not go with data, which fix it", place=name)
    for name in ("learner", "sampler"):
        if not (getattr(request, name) is None or callable(getattr(request, name))):
            raise InputError("expected a function", place=name)
    if request.exact and request.learner is None:
        raise InputError("it needs a learner to compare with ours", place="exact")


def perform(setup: Setup) -> Audit:
    request, scenario, certificate = setup.request, setup.scenario, setup.certificate
    found, basis = findings_of(certificate), certificate.basis
    if found.derived is None:
        return Audit(certificate.verdict, certificate, certificate.notices, _reason=found.reason)
    ours = setup.data is None and request.learner is None
    rank = _learnable_rank(found.claims, basis) if ours else None
    trial = Trial(scenario, basis, setup.length, rank, request.learner, request.exact)
    outcomes = setup.outcomes(trial, request.runs, request.seed, request.advance)
    if request.exact:
        return verdicts.judge_exactly(certificate, outcomes)
    vacuous_from = 0.0 if all_vacuous(found.claims) else scenario.largest_error(trial.target, basis)
    if setup.data is not None:
        notices, any_start = setup.data.notices, not scenario.strings
        return verdicts.judge_data(certificate, outcomes[0], notices, any_start, vacuous_from)
    audit = verdicts.judge_runs(certificate, outcomes, scenario.any_start, vacuous_from)
    if ours and rank is None and not scenario.strings:
        notice = "The block's rank is too low to learn from, so the Hankel block alone is judged."
        return replace(audit, notices=(*audit.notices, notice))
    return audit


def _learnable_rank(claims: Claims, basis: Basis) -> int | None:
    usable = () in block_of(basis).inner_prefixes and () in basis.suffixes
    return claims.rank if usable and claims.rank_length is not None else None

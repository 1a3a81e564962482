"""What an audit was asked, and all that is prepared before its tests begin."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from flint import fmpq

from verified_spectral.api.certificate import Certificate, certifiable, findings_of
from verified_spectral.api.certification import certify_scenario, completed_basis, no_certificate
from verified_spectral.auditing.parallel import run_all
from verified_spectral.auditing.trial import Learner, Trial
from verified_spectral.common.arguments import (
    DEFAULT_DELTA,
    DEFAULT_LENGTH,
    DEFAULT_RUNS,
    DEFAULT_SECONDS,
    probability,
    whole,
)
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis
from verified_spectral.core.weighted import origin_of
from verified_spectral.numerics.samplers import Seed
from verified_spectral.scenarios import Data, Scenario, scenario_of

Result = TypeVar("Result")

HANKEL, EPROCESS, LONG_RUN = "hankel", "eprocess", "long-run"
MOST_RUNS = 1_000_000
MOST_WINDOWS = 10**11


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `audit`, and two that only the command line needs."""

    model: object
    basis: Basis | None = None
    complete_basis: bool = False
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
    tests: str | Iterable[str] | None = None
    from_start: bool = False
    symbols: str = "auto"
    advance: Callable[[int], None] = lambda done: None


@dataclass(frozen=True)
class Setup:
    """A request with its model loaded, its data opened and its certificate found."""

    request: Request
    scenario: Scenario
    certificate: Certificate
    data: Data | None
    # For a learner with no tests named, both of its two: what it returns decides.
    tests: tuple[str, ...]
    delta: fmpq

    @property
    def length(self) -> int:
        return findings_of(self.certificate).query.length

    @property
    def any_start(self) -> bool:
        unknown = self.scenario.any_start if self.data is None else not self.scenario.strings
        return unknown and not self.request.from_start

    def trial(self, length: int, rank: int | None = None) -> Trial:
        basis, learner, exact = self.certificate.basis, self.request.learner, self.request.exact
        return Trial(self.scenario, basis, length, rank, learner, exact, LONG_RUN in self.tests)

    def run(
        self,
        task: Callable[[Any], Result],
        runs: int,
        seed: Seed,
        *,
        first: int = 0,
        advance: Callable[[int], None] | None = None,
    ) -> list[Result]:
        jobs, scheduler = self.request.jobs, self.request.scheduler
        return run_all(
            task, runs, seed=seed, first=first, jobs=jobs, scheduler=scheduler, advance=advance
        )


def prepare(request: Request) -> Setup:
    scenario = scenario_of(certifiable(request.model), request.policy, strings=request.strings)
    _require_consistent(request)
    tests, delta = _chosen_tests(request), probability(request.delta, "delta")
    if request.sampler is not None:
        scenario = scenario.drawn_by(request.sampler)
    basis, data, share = request.basis, None, delta
    notices: tuple[str, ...] = ()
    # Beside the e-process, this radius would take most of the time and catch little more.
    without = ("moment",) if EPROCESS in tests else ()
    if request.complete_basis:
        basis, notices = completed_basis(scenario, basis)
    if request.data is None:
        length = DEFAULT_LENGTH if request.length is None else request.length
        length = whole(length, "length", least=1, most=MOST_WINDOWS)
    else:
        share = delta / len(tests)
        data = scenario.read(request.data, request.symbols)
        length = max(1, data.windows(scenario.basis(basis)))
    certificate = no_certificate(scenario, basis, length, share, "No certificate was asked for.")
    if tests != (EPROCESS,):
        certify = partial(
            certify_scenario, scenario, delta=share, budget=request.budget, without=without
        )
        try:
            certificate = certify(basis, length)
            # A basis that was shortened has more windows in the same data.
            if data is not None and (windows := data.windows(certificate.basis)) > length:
                certificate = certify(certificate.basis, windows)
        except InputError as error:
            # Learned weights rarely sum to exactly 1, and the e-process does not need them to.
            if not (origin_of(scenario.model).learned and EPROCESS in tests):
                raise
            certificate = no_certificate(scenario, basis, length, share, f"{error.cause}.")
    certificate = replace(certificate, notices=(*certificate.notices, *notices))
    return Setup(request, scenario, certificate, data, tests, delta)


def _chosen_tests(request: Request) -> tuple[str, ...]:
    known: tuple[str, ...]
    if request.learner is not None and not request.exact:
        known, subject = (HANKEL, LONG_RUN), "a learner"
    elif request.learner is None and not (request.data is None and request.sampler is None):
        known, subject = (HANKEL, EPROCESS), "data or a sampler"
    else:
        known, subject = (HANKEL,), "an exact comparison" if request.exact else "our own pipeline"
    if (given := request.tests) is None:
        return known
    listed = given.split(",") if isinstance(given, str) else given
    names = {str(name).strip() for name in listed} if isinstance(listed, Iterable) else set()
    if not names or not names <= set(known) or names == {HANKEL, LONG_RUN}:
        choice = f" {'or' if LONG_RUN in known else 'and'} ".join(known)
        raise InputError(f"{subject} can take {choice}; found {given!r:.60}", place="tests")
    return tuple(name for name in known if name in names)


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

"""From a model to witnesses, and through the checker to a certificate."""

from collections.abc import Sequence

from verified_spectral.api.certificate import Certificate, certifiable
from verified_spectral.api.findings import Findings
from verified_spectral.checker import Query, TooMuchWork, no_claims
from verified_spectral.checker.arithmetic.budget import Progress
from verified_spectral.checker.inputs.limits import MAX_LENGTH
from verified_spectral.common.arguments import (
    DEFAULT_DELTA,
    DEFAULT_LENGTH,
    DEFAULT_SECONDS,
    positive,
    probability,
    seconds,
    whole,
)
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, block_of
from verified_spectral.formats.options import reading_options
from verified_spectral.scenarios import Scenario, scenario_of
from verified_spectral.witnesses.learning.complete_basis import Completed
from verified_spectral.witnesses.search import NoAnswer, Refutation, Search


def certify(
    model: object,
    *,
    basis: Basis | None = None,
    complete_basis: bool = False,
    length: int = DEFAULT_LENGTH,
    delta: object = DEFAULT_DELTA,
    target_error: object = None,
    policy: object = None,
    strings: bool = False,
    budget: float = DEFAULT_SECONDS,
    encoding: str | None = None,
    labels: str | Sequence[str] | None = None,
    restart: bool = False,
    ctmc: str | None = None,
) -> Certificate:
    """Certifies how a model mixes, and how far its estimated Hankel block can be from the mean.

    Args:
        model: Anything that `load` accepts.
        basis: The block's prefixes and suffixes; by default, the short words.
        complete_basis: Finds a small basis on which the long-run process has its full rank.
        length: The number of windows, or of strings.
        delta: The chance that a radius fails.
        target_error: Also finds the length at which each radius falls to this.
        policy: An environment's policy, or its path; by default, uniform actions.
        strings: Whether the data are independent strings, not one trajectory.
        budget: The seconds allowed for finding the cone of a signed model.
        encoding: The encoding of the text files; by default it is detected.
        labels, restart, ctmc: How a Markov chain is read, as for `load`.
    """
    with reading_options(encoding=encoding, labels=labels, restart=restart, ctmc=ctmc):
        scenario = scenario_of(certifiable(model), policy, strings=strings)
    return certify_scenario(
        scenario,
        basis,
        length,
        delta,
        budget,
        complete_basis=complete_basis,
        target_error=target_error,
    )


def completed_basis(scenario: Scenario, given: Basis | None) -> Completed:
    if given is not None:
        raise InputError("it finds the basis, so give none", place="--complete-basis")
    return scenario.complete_basis()


def no_certificate(
    scenario: Scenario, given: Basis | None, length: int, delta: object, reason: str
) -> Certificate:
    """An undecided certificate, where none is sought."""
    basis, model = scenario.basis(given), scenario.model
    query = Query(block_of(basis), length, probability(delta, "delta"), None, scenario.strings)
    return Certificate(
        "undecided", basis, model.notices, Findings(query, no_claims(model.states), reason=reason)
    )


def certify_scenario(
    scenario: Scenario,
    given: Basis | None,
    length: int,
    delta: object,
    budget: float,
    *,
    complete_basis: bool = False,
    target_error: object = None,
    progress: Progress | None = None,
    without: tuple[str, ...] = (),
) -> Certificate:
    """As `certify`. `progress` is told each costly step, and the radii `without` are not sought."""
    notices: tuple[str, ...] = ()
    if complete_basis:
        given, notices = completed_basis(scenario, given)
    basis, model = scenario.basis(given), scenario.model
    query = Query(
        block_of(basis),
        whole(length, "length", least=1, most=MAX_LENGTH),
        probability(delta, "delta"),
        None if target_error is None else positive(target_error, "target error"),
        scenario.strings,
    )
    search = Search(
        seconds(budget, "budget"),
        notices=[*model.notices, *notices],
        progress=progress,
        without=without,
    )
    try:
        found = scenario.certified(query, search, shorten=given is None)
    except (Refutation, NoAnswer, TooMuchWork) as stop:
        witness = stop.witness if isinstance(stop, Refutation) else None
        findings = Findings(query, no_claims(model.states), reason=str(stop), witness=witness)
        return Certificate(findings.verdict, basis, tuple(search.notices), findings)
    findings = Findings(found.derived.query, found.derived.claims, found.derived)
    basis, notices = found.shortened or basis, tuple(search.notices)
    return Certificate(findings.verdict, basis, notices, findings, found.document)

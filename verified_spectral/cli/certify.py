"""`verified-spectral certify`."""

from collections.abc import Sequence
from typing import Any

import click

from verified_spectral.api.certificate import certifiable, findings_of
from verified_spectral.api.findings import certificate_sentence, certificate_tables
from verified_spectral.automata import Automaton
from verified_spectral.checker import no_claims, render
from verified_spectral.cli import options
from verified_spectral.cli.controlled import PolicyChoice, policy_options
from verified_spectral.cli.output import (
    named_steps,
    print_json,
    print_notices,
    print_result,
    print_sentence,
)
from verified_spectral.cli.reading_options import encoding_option, model_options
from verified_spectral.cli.running import VERDICT_EXITS, Exit
from verified_spectral.common.arguments import DEFAULT_LENGTH
from verified_spectral.common.destinations import require_writable
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import directed_float
from verified_spectral.core.basis import describe
from verified_spectral.examples import names


@click.command("certify", epilog=f"Embedded examples: {', '.join(names())}.")
@click.argument("model")
@policy_options
@options.basis_options
@options.complete_basis_option
@options.length_option
@options.delta_option
@click.option(
    "--target-error", metavar="E", help="Also give the length that brings each radius to E."
)
@options.strings_option
@options.strict_option
@options.budget_option
@click.option(
    "--repair",
    metavar="FILE",
    help="Write a stochastic model near MODEL, such as a learned one, to FILE, and certify that.",
)
@click.option("--out", metavar="CERT", help="Write the certificate to this file.")
@model_options
@encoding_option
@options.json_option
def command(
    model: str,
    policy: PolicyChoice,
    basis: options.BasisChoice,
    complete_basis: bool,
    length: int | None,
    delta: str,
    target_error: str | None,
    strings: bool,
    strict: bool,
    budget: float,
    repair: str | None,
    out: str | None,
    as_json: bool,
) -> Exit:
    """Certify how MODEL mixes, and how long a trajectory must be to learn it.

    MODEL is a file or the name of an embedded example.
    """
    from verified_spectral.api.certification import certify_scenario  # loads numba
    from verified_spectral.scenarios import scenario_of

    require_writable(repair, out, inputs=[model, policy.policy, *basis.files])
    subject = certifiable(model, strict=strict)
    extra: dict[str, Any] = {}
    if repair is not None:
        from verified_spectral.cones import Undecided, nearby_stochastic  # loads cvxpy

        if not isinstance(subject, Automaton):
            raise InputError("it works on automata, not on environments", place="--repair")
        outcome = nearby_stochastic(subject, budget=budget)
        if isinstance(outcome, Undecided):
            return _unrepaired(outcome.tried, as_json=as_json)
        subject, extra["repair"], _ = outcome
    scenario = scenario_of(certifiable(subject), policy.load(strict=strict), strings=strings)
    words, length = basis.over(scenario.letters), DEFAULT_LENGTH if length is None else length
    with named_steps("Certifying") as step:
        certificate = certify_scenario(
            scenario,
            words,
            length,
            delta,
            budget,
            complete_basis=complete_basis,
            target_error=target_error,
            progress=step,
        )
    if certificate.verdict == "certified":
        if repair is not None:
            subject.save(repair)
        if out is not None:
            certificate.save(out)
    print_notices([f"The basis has {describe(certificate.basis)}.", *certificate.notices])
    if as_json:
        print_json(certificate.summary() | extra)
    else:
        found = findings_of(certificate)
        print_result(certificate_sentence(found), certificate_tables(found))
    return VERDICT_EXITS[certificate.verdict]


def _unrepaired(tried: Sequence[str], *, as_json: bool) -> Exit:
    reason = f"No stochastic model was found nearby. Tried: {'; '.join(tried)}."
    if as_json:
        claims = render(no_claims(), directed_float) | {"witness": None, "repair": None}
        print_json({"verdict": "undecided", **claims, "notices": [reason]})
    else:
        print_sentence(f"Undecided. {reason}")
    return Exit.UNDECIDED

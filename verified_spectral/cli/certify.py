"""`verified-spectral certify`."""

from collections.abc import Sequence
from typing import Any

import click

from verified_spectral.api.certificate_wording import (
    CONSTANT_HEADINGS,
    certificate_sentence,
    constant_rows,
    radius_table,
)
from verified_spectral.api.certification import (
    DEFAULT_LENGTH,
    Certificate,
    certifiable,
    certify,
)
from verified_spectral.automata import Automaton
from verified_spectral.checker import no_claims, render
from verified_spectral.cli import options
from verified_spectral.cli.controlled import PolicyChoice, policy_options
from verified_spectral.cli.output import print_json, print_notices, print_sentence, print_table
from verified_spectral.cli.running import VERDICT_EXITS, Exit
from verified_spectral.common.arguments import seconds
from verified_spectral.common.destinations import require_writable
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import directed_float
from verified_spectral.core.basis import describe
from verified_spectral.core.weighted import model_of
from verified_spectral.examples import names
from verified_spectral.formats import load


@click.command("certify", epilog=f"Embedded examples: {', '.join(names())}.")
@click.argument("model")
@policy_options
@options.basis_options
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
@options.json_option
def command(
    model: str,
    policy: PolicyChoice,
    basis: options.BasisChoice,
    length: int | None,
    delta: str,
    target_error: str | None,
    strings: bool,
    strict: bool,
    budget: str,
    repair: str | None,
    out: str | None,
    as_json: bool,
) -> Exit:
    """Certify how MODEL mixes, and how long a trajectory must be to learn it.

    MODEL is a file or the name of an embedded example.
    """
    require_writable(repair, out, inputs=[model, policy.policy, *basis.files])
    subject = certifiable(load(model, strict=strict))
    allowed = seconds(budget, "--budget")
    extra: dict[str, Any] = {}
    if repair is not None:
        from verified_spectral.cones import Undecided, nearby_stochastic  # loads cvxpy

        if not isinstance(subject, Automaton):
            raise InputError("it works on automata, not on environments", place="--repair")
        outcome = nearby_stochastic(subject, budget=allowed)
        if isinstance(outcome, Undecided):
            return _unrepaired(outcome.tried, as_json=as_json)
        subject, extra["repair"], _ = outcome
    certificate = certify(
        subject,
        basis=basis.for_model(model_of(subject), strings=strings),
        length=DEFAULT_LENGTH if length is None else length,
        delta=delta,
        target_error=target_error,
        policy=policy.load(strict=strict),
        strings=strings,
        budget=allowed,
    )
    if certificate.verdict == "certified":
        if repair is not None:
            subject.save(repair)
        if out is not None:
            certificate.save(out)
    return _show(certificate, as_json=as_json, extra=extra)


def _show(certificate: Certificate, *, as_json: bool, extra: dict[str, Any]) -> Exit:
    print_notices([f"The basis has {describe(certificate.basis)}.", *certificate.notices])
    if as_json:
        print_json(certificate.summary() | extra)
    else:
        print_sentence(certificate_sentence(certificate))
        if certificate.verdict == "certified":
            headings, rows = radius_table(certificate)
            if rows:
                print_table(headings, rows)
            print_table(CONSTANT_HEADINGS, constant_rows(certificate))
    return VERDICT_EXITS[certificate.verdict]


def _unrepaired(tried: Sequence[str], *, as_json: bool) -> Exit:
    reason = f"No stochastic model was found nearby. Tried: {'; '.join(tried)}."
    if as_json:
        print_json(
            {
                "verdict": "undecided",
                **render(no_claims(), directed_float),
                "witness": None,
                "notices": [reason],
                "repair": None,
            }
        )
    else:
        print_sentence(f"Undecided. {reason}")
    return Exit.UNDECIDED

"""`verified-spectral check`."""

import click

from verified_spectral.api.checking import checked, open_certificate
from verified_spectral.api.findings import promise
from verified_spectral.cli.controlled import PolicyChoice, required_policy_options
from verified_spectral.cli.options import json_option
from verified_spectral.cli.output import named_steps, print_json, print_notices, print_sentence
from verified_spectral.cli.reading_options import encoding_option, model_options
from verified_spectral.cli.running import Exit
from verified_spectral.formats.options import as_options


@click.command("check")
@click.argument("certificate", metavar="CERT")
@click.option("--model", help="Require that the certificate is about this model.")
@required_policy_options
@click.option("--max-radius", metavar="R", help="Require that its best radius is at most R.")
@model_options
@encoding_option
@json_option
def command(
    certificate: str, model: str | None, policy: PolicyChoice, max_radius: str | None, as_json: bool
) -> Exit:
    """Verify that the witnesses in CERT justify every one of its claims."""
    source = open_certificate(certificate)
    print_notices(source.notices)
    with named_steps("Checking") as step:
        result, derived = checked(source, model, policy.load(), max_radius, step)
    if as_json:
        verdict = "accepted" if result else "rejected"
        about = {"data": derived and derived.data, "length": derived and derived.query.length}
        print_json({"verdict": verdict, "reason": result.reason, "radius": result.radius} | about)
    elif not result:
        print_sentence(f"Rejected. {result.reason}.")
    else:
        print_sentence("Accepted: the witnesses justify every claim.")
        if derived and derived.changes.document():
            print_sentence(
                f"It records that its model was read with {as_options(derived.changes)}."
            )
        if derived and derived.claimed_radius is not None:
            print_sentence(f"So {promise(derived, derived.claimed_radius)}")
    return Exit.OK if result else Exit.REFUTED

"""`verified-spectral check`."""

import click

from verified_spectral.api.certification import check
from verified_spectral.cli.controlled import PolicyChoice, required_policy_options
from verified_spectral.cli.options import json_option
from verified_spectral.cli.output import print_json, print_sentence
from verified_spectral.cli.running import Exit


@click.command("check")
@click.argument("certificate", metavar="CERT")
@click.option("--model", help="Require that the certificate is about this model.")
@required_policy_options
@click.option("--max-radius", metavar="R", help="Require that its best radius is at most R.")
@json_option
def command(
    certificate: str, model: str | None, policy: PolicyChoice, max_radius: str | None, as_json: bool
) -> Exit:
    """Verify that the witnesses in CERT justify every one of its claims."""
    result = check(certificate, model=model, policy=policy.load(), max_radius=max_radius)
    if as_json:
        verdict = "accepted" if result else "rejected"
        print_json({"verdict": verdict, "reason": result.reason, "radius": result.radius})
    elif not result:
        print_sentence(f"Rejected. {result.reason}.")
    else:
        print_sentence(f"Accepted: the witnesses justify every claim.\n{result._detail}".strip())
    return Exit.OK if result else Exit.REFUTED

"""`simulate`: draw a trajectory and write it."""

import click

from verified_spectral.api.certificate import loaded_model
from verified_spectral.cli import controlled
from verified_spectral.cli.options import COUNT, json_option, seed_option
from verified_spectral.cli.output import print_json, print_notices, print_sentence, progress
from verified_spectral.cli.reading_options import encoding_option, model_options
from verified_spectral.common.arguments import whole
from verified_spectral.common.destinations import require_writable
from verified_spectral.common.wording import counted


@click.command("simulate")
@click.argument("model")
@controlled.policy_options
@click.option("--length", type=COUNT, required=True, help="The number of symbols.")
@seed_option
@click.option("--out", metavar="FILE", required=True, help="Text, or .npy; .gz compresses it.")
@model_options
@encoding_option
@json_option
def command(
    model: str, policy: controlled.PolicyChoice, length: int, seed: int, out: str, as_json: bool
) -> None:
    """Draw a trajectory from MODEL, a file or the name of an example."""
    from verified_spectral.scenarios import scenario_of  # loads numba

    whole(length, "--length", least=1, most=10**18)
    require_writable(out, inputs=[model, policy.policy])
    scenario = scenario_of(loaded_model(model), policy.load())
    with progress("Simulating", length) as advance:
        notices = scenario.write(out, length, seed, advance)
    print_notices(notices)
    if as_json:
        print_json({"symbols": length, "seed": seed, "out": out, "notices": notices})
    else:
        print_sentence(f"Wrote {counted(length, scenario.sample_unit)} to {out}.")

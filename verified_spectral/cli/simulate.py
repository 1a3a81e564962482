"""`simulate`: draw a trajectory and write it."""

import click

from verified_spectral.cli import controlled
from verified_spectral.cli.options import COUNT, json_option, seed_option
from verified_spectral.cli.output import print_json, print_notices, print_sentence, progress
from verified_spectral.common.arguments import whole
from verified_spectral.common.destinations import require_writable
from verified_spectral.common.wording import counted


@click.command("simulate")
@click.argument("model")
@controlled.policy_options
@click.option("--length", type=COUNT, required=True, help="The number of symbols.")
@seed_option
@click.option("--out", metavar="FILE", required=True, help="Text, or .npy; .gz compresses it.")
@json_option
def command(
    model: str, policy: controlled.PolicyChoice, length: int, seed: int, out: str, as_json: bool
) -> None:
    """Draw a trajectory from MODEL, a file or the name of an example."""
    from verified_spectral.automata import Automaton
    from verified_spectral.formats import load
    from verified_spectral.formats.data.array_trajectory import is_array_name, write_array
    from verified_spectral.formats.data.loading import write_trajectory
    from verified_spectral.numerics.trajectories import reporting
    from verified_spectral.numerics.weights import Kind, kind_of
    from verified_spectral.simulation import sampler

    whole(length, "--length", least=1, most=10**18)
    require_writable(out, inputs=[model, policy.policy])
    loaded = load(model)
    if policy.given or not isinstance(loaded, Automaton):
        controlled.simulate(loaded, policy, length=length, seed=seed, out=out, as_json=as_json)
        return
    notices = list(loaded.notices)
    if kind_of(loaded) is Kind.APPROXIMATE:
        notices.append(
            "The model is learned or not normalised, so its predictions are scaled to sum to 1, "
            "and repaired wherever they are not positive."
        )
    print_notices(notices)
    with progress("Simulating", length) as advance:
        chunks = reporting(sampler(loaded).chunks(length, seed), advance)
        if is_array_name(out):
            write_array(out, chunks, loaded.alphabet, length)
        else:
            write_trajectory(out, chunks, loaded.alphabet)
    if as_json:
        print_json({"symbols": length, "seed": seed, "out": out, "notices": notices})
    else:
        print_sentence(f"Wrote {counted(length, 'symbol')} to {out}.")

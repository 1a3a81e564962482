"""`verified-spectral compare`."""

import click

from verified_spectral.cli.options import json_option, seed_option
from verified_spectral.cli.output import print_json, print_notices, print_sentence, progress
from verified_spectral.cli.reading_options import encoding_option, model_options
from verified_spectral.cli.running import Exit
from verified_spectral.comparison.models import compare


@click.command("compare")
@click.argument("first", metavar="MODEL")
@click.argument("second", metavar="MODEL")
@model_options
@encoding_option
@seed_option
@json_option
def command(first: str, second: str, seed: int, as_json: bool) -> Exit:
    """Decide exactly whether two models are the same process. Exit 1 says that they are not."""
    with progress("Comparing", None):
        result = compare(first, second, seed=seed)
    if as_json:
        print_json(result.summary())
    else:
        print_notices(result.notices)
        print_sentence(str(result))
    return Exit.OK if result else Exit.REFUTED

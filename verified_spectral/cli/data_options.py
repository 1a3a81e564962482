"""The option of the commands that read a data file."""

import click

from verified_spectral.formats.data.layout import SYMBOL_MODES

symbols_option = click.option(
    "--symbols",
    type=click.Choice(SYMBOL_MODES),
    default="auto",
    show_default=True,
    help="Whether the data's symbols are words (separated, or one a line) or single characters.",
)

"""Options on how files are read. They take effect without reaching the command's callback."""

import click

from verified_spectral.formats.options import reading_options


def _choose(context: click.Context, option: click.Parameter, value: object) -> None:
    # The root context is closed even if a later argument is wrong.
    context.find_root().with_resource(reading_options(**{str(option.name): value}))


encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    expose_value=False,
    callback=_choose,
    help="The encoding of the text files, such as cp1251.  [default: detected]",
)

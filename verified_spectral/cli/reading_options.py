"""Options on how files are read. They take effect without reaching the command's callback."""

from functools import partial

import click

from verified_spectral.formats.options import reading_options


def _choose(context: click.Context, option: click.Parameter, value: object) -> None:
    # The root context is closed even if a later argument is wrong.
    context.find_root().with_resource(reading_options(**{str(option.name): value}))


_option = partial(click.option, expose_value=False, callback=_choose)

encoding_option = _option(
    "--encoding",
    metavar="NAME",
    help="The encoding of the text files, such as cp1251.  [default: detected]",
)
counts_option = _option(
    "--counts", is_flag=True, help="The model's rows are counts: divide each by its sum."
)
column_option = _option(
    "--column", metavar="NAME", help="The table's column of symbols, by name or counted from 1."
)
group_by_option = _option(
    "--group-by", metavar="NAME", help="The table's column that separates sequences."
)

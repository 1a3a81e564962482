"""Options on how files are read. They take effect without reaching the command's callback."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
from rich.markup import escape

from verified_spectral.checker.inputs.changes import CTMC_READINGS
from verified_spectral.cli.output import progress
from verified_spectral.common.display import printable
from verified_spectral.formats.options import reading_options

Command = TypeVar("Command", bound=Callable[..., Any])


def _choose(context: click.Context, option: click.Parameter, value: object) -> None:
    # The root context is closed even if a later argument is wrong.
    context.find_root().with_resource(reading_options(**{str(option.name): value}))


_option = partial(click.option, expose_value=False, callback=_choose)

encoding_option = _option(
    "--encoding",
    metavar="NAME",
    help="The encoding of the text files, such as cp1251.  [default: detected]",
)
column_option = _option(
    "--column", metavar="NAME", help="The table's column of symbols, by name or counted from 1."
)
group_by_option = _option(
    "--group-by", metavar="NAME", help="The table's column that separates sequences."
)
_MODEL_OPTIONS = (
    _option(
        "--ctmc",
        type=click.Choice(CTMC_READINGS),
        help="A Markov chain's weights are rates: follow its jumps, or its time.",
    ),
    _option("--restart", is_flag=True, help="On absorption, a Markov chain starts again."),
    _option(
        "--labels",
        metavar="A,B",
        help="A Markov chain emits the set of these labels that hold in the state that it enters.",
    ),
    _option(
        "--constants",
        metavar="N=5,P=0.1",
        help="The values that a PRISM program or a JANI model leaves open.",
    ),
    _option("--counts", is_flag=True, help="The model's rows are counts: divide each by its sum."),
)


def _reading(name: str) -> AbstractContextManager[object]:
    return progress(f"Reading {escape(printable(Path(name).name))}", None)


def model_options(command: Command) -> Command:
    """The options of every command that reads a model."""
    command = reading_options(showing=_reading)(command)
    for option in _MODEL_OPTIONS:
        command = option(command)
    return command

"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any

import click

from verified_spectral.checker.inputs.limits import MAX_LENGTH
from verified_spectral.cli.output import print_notices
from verified_spectral.common.arguments import (
    DEFAULT_DELTA,
    DEFAULT_LENGTH,
    DEFAULT_SECONDS,
    exact,
    seconds,
)
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, default_lengths
from verified_spectral.formats.data.layout import SYMBOL_MODES

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class _Count(click.ParamType):  # type: ignore[type-arg]
    """A whole number, which may be written 1000000, 1_000_000 or 1e6."""

    name = "integer"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            number = exact(str(value).replace("_", ""))
        except InputError as error:
            self.fail(str(error), param, ctx)
        if number.q != 1 or not 0 <= number <= MAX_LENGTH:
            self.fail(f"{value!r:.40} is not a whole number from 0 to 2^256", param, ctx)
        return int(number.p)


COUNT = _Count()

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
seed_option = click.option(
    "--seed", type=COUNT, default=0, show_default=True, help="Seed of the random numbers."
)
strict_option = click.option(
    "--strict", is_flag=True, help="Refuse rows that miss 1 by rounding, rather than scale them."
)
length_option = click.option(
    "--length", type=COUNT, help=f"Windows, or strings.  [default: {DEFAULT_LENGTH}]"
)
delta_option = click.option(
    "--delta",
    default=str(DEFAULT_DELTA),
    show_default=True,
    metavar="D",
    help="Chance that a radius fails.",
)
complete_basis_option = click.option(
    "--complete-basis", is_flag=True, help="Find a small basis that is enough to learn the model."
)
strings_option = click.option(
    "--strings", is_flag=True, help="The data are independent strings, not one trajectory."
)
budget_option = click.option(
    "--budget",
    default=f"{DEFAULT_SECONDS:g}",
    callback=lambda context, option, value: seconds(value, "--budget"),
    show_default=True,
    metavar="SECONDS",
    help="Time to find a cone.",
)
symbols_option = click.option(
    "--symbols",
    type=click.Choice(SYMBOL_MODES),
    default="auto",
    show_default=True,
    help="Whether the data's symbols are words (separated, or one a line) or single characters.",
)


@dataclass(frozen=True)
class BasisChoice:
    prefix_length: int | None
    suffix_length: int | None
    prefixes: str | None
    suffixes: str | None

    @property
    def files(self) -> tuple[str | None, str | None]:
        return self.prefixes, self.suffixes

    def over(self, alphabet: tuple[str, ...]) -> Basis | None:
        """The chosen basis, if any. A length that was not given is this alphabet's default."""
        if self == BasisChoice(None, None, None, None):
            return None
        if self.prefixes is None and self.suffixes is None:
            prefix_length, suffix_length = default_lengths(len(alphabet))
            return Basis.up_to(
                alphabet,
                prefix_length if self.prefix_length is None else self.prefix_length,
                suffix_length if self.suffix_length is None else self.suffix_length,
            )
        if self.prefixes is None or self.suffixes is None:
            raise click.UsageError("--prefixes and --suffixes go together.")
        if self.prefix_length is not None or self.suffix_length is not None:
            raise click.UsageError("Give the basis by lengths or by files, not both.")
        from verified_spectral.formats.data.basis import read_words
        from verified_spectral.formats.source import Source

        files = Source(self.prefixes), Source(self.suffixes)
        print_notices(notice for file in files for notice in file.notices)
        prefixes, suffixes = (read_words(file, alphabet) for file in files)
        return Basis(alphabet, prefixes=prefixes, suffixes=suffixes)


def grouped(name: str, record: type, *options: Decorator) -> Decorator:
    """Adds `options`, which reach the callback as one `record`, in the parameter `name`."""

    def decorate(callback: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(callback)
        def with_record(**values: Any) -> Any:
            chosen = record(*(values.pop(field.name, None) for field in fields(record)))
            return callback(**values, **{name: chosen})

        decorated: Callable[..., Any] = with_record
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


basis_options = grouped(
    "basis",
    BasisChoice,
    click.option("--prefix-length", type=COUNT, help="Use all prefixes up to this length."),
    click.option("--suffix-length", type=COUNT, help="Use all suffixes up to this length."),
    click.option("--prefixes", metavar="FILE", help="A prefix a line; an empty line is ε."),
    click.option("--suffixes", metavar="FILE", help="A suffix a line; an empty line is ε."),
)

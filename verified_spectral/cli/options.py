"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

from verified_spectral.checker.inputs.limits import MAX_LENGTH
from verified_spectral.checker.inputs.model import Model
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, default_lengths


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
    "--length", type=COUNT, help="Window positions t, or strings with --strings.  [default: 100000]"
)
delta_option = click.option(
    "--delta", default="0.05", show_default=True, metavar="D", help="Chance that a radius fails."
)
strings_option = click.option(
    "--strings", is_flag=True, help="The data are independent strings, not one trajectory."
)
budget_option = click.option(
    "--budget", default="60", show_default=True, metavar="SECONDS", help="Time to find a cone."
)


@dataclass(frozen=True)
class BasisChoice:
    prefix_length: int | None
    suffix_length: int | None
    prefixes: str | None
    suffixes: str | None

    @property
    def given(self) -> bool:
        return self != BasisChoice(None, None, None, None)

    @property
    def files(self) -> tuple[str | None, str | None]:
        return self.prefixes, self.suffixes

    def over(self, alphabet: tuple[str, ...]) -> Basis:
        """The chosen basis. A length that was not given is the default for this alphabet."""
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

        return Basis(
            alphabet,
            prefixes=read_words(self.prefixes, alphabet),
            suffixes=read_words(self.suffixes, alphabet),
        )

    def for_model(self, model: Model, *, strings: bool) -> Basis | None:
        """None leaves the choice to `certify`. Words of strings never hold the end symbol."""
        if not self.given:
            return None
        return self.over(tuple(s for s in model.alphabet if not strings or s != model.end_symbol))


def basis_options(callback: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the four options of BASIS, which reach the callback as `basis`, a `BasisChoice`."""

    @click.option("--prefix-length", type=COUNT, help="Use all prefixes up to this length.")
    @click.option("--suffix-length", type=COUNT, help="Use all suffixes up to this length.")
    @click.option("--prefixes", metavar="FILE", help="A prefix a line; an empty line is ε.")
    @click.option("--suffixes", metavar="FILE", help="A suffix a line; an empty line is ε.")
    @wraps(callback)
    def with_basis(**options: Any) -> Any:
        names = ("prefix_length", "suffix_length", "prefixes", "suffixes")
        basis = BasisChoice(*(options.pop(name) for name in names))
        return callback(basis=basis, **options)

    return with_basis

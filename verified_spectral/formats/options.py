"""The user's choices on how files are read. They hold for every file that a call opens."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from verified_spectral.common.errors import InputError


@dataclass(frozen=True)
class ReadingOptions:
    encoding: str | None = None
    # In a table of data, the column of symbols and the one that separates sequences.
    column: str | None = None
    group_by: str | None = None
    # Whether a model's rows are divided by their sums, whatever those are.
    counts: bool = False

    @property
    def names_columns(self) -> bool:
        return self.column is not None or self.group_by is not None

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), "utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            cause = f"{self.encoding!r:.40} is no text encoding; examples are utf-8 and cp1251"
            raise InputError(cause, place="encoding") from None


_CHOSEN: ContextVar[ReadingOptions | None] = ContextVar("reading options", default=None)


def chosen() -> ReadingOptions:
    """The options that hold at present."""
    return _CHOSEN.get() or ReadingOptions()


@contextmanager
def reading_options(**options: Any) -> Iterator[None]:
    """Sets fields of `ReadingOptions` inside a block. None and False leave a field as it is."""
    given = {
        name: value for name, value in options.items() if value is not None and value is not False
    }
    # A data frame's columns may be named by numbers.
    given |= {name: str(given[name]) for name in ("column", "group_by") if name in given}
    token = _CHOSEN.set(replace(chosen(), **given))
    try:
        yield
    finally:
        _CHOSEN.reset(token)

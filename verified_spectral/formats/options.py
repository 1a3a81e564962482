"""The user's choices on how files are read. They hold for every file that a call opens."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from verified_spectral.checker.inputs.changes import CTMC_READINGS, Changes
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Origin

_CONSTANTS = re.compile(r"[^,=]+=[^,=]+(,[^,=]+=[^,=]+)*")


@dataclass(frozen=True)
class ReadingOptions:
    encoding: str | None = None
    # In a table of data, the column of symbols and the one that separates sequences.
    column: str | None = None
    group_by: str | None = None
    # Whether a model's rows are divided by their sums, whatever those are.
    counts: bool = False
    # How a Markov chain is changed. The labels are sorted, so that their order names no symbol.
    labels: tuple[str, ...] = ()
    restart: bool = False
    ctmc: str | None = None
    # The values of a program's open constants, such as "N=5,p=0.1".
    constants: str | None = None
    # Shows that a model's file, whose name it takes, is being read.
    showing: Callable[[str], AbstractContextManager[object]] = nullcontext

    @property
    def changes(self) -> Changes:
        return Changes(self.ctmc, self.labels, self.restart)

    @property
    def names_columns(self) -> bool:
        return self.column is not None or self.group_by is not None

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), "utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            cause = f"{self.encoding!r:.40} is no text encoding; examples are utf-8 and cp1251"
            raise InputError(cause, place="encoding") from None
        if self.ctmc not in (None, *CTMC_READINGS):
            cause = f"expected {' or '.join(CTMC_READINGS)}, found {self.ctmc!r:.40}"
            raise InputError(cause, place="ctmc")
        if not isinstance(self.restart, bool):
            raise InputError(f"expected True or False, found {self.restart!r:.40}", place="restart")
        if self.constants is not None and not (
            isinstance(self.constants, str) and _CONSTANTS.fullmatch(self.constants)
        ):
            cause = f"expected values, such as 'N=5,p=0.1', found {self.constants!r:.40}"
            raise InputError(cause, place="constants")
        if self.ctmc and self.counts:
            raise InputError("the weights are either counts or rates; give --counts or --ctmc")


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
    if "labels" in given:
        given["labels"] = _label_names(given["labels"])
    with _choosing(replace(chosen(), **given)):
        yield


def without_changes(
    names: Iterable[str] = ("labels", "restart", "ctmc", "constants"),
) -> AbstractContextManager[None]:
    """Lifts options for Markov chains inside a block."""
    defaults = {name: getattr(ReadingOptions(), name) for name in names}
    return _choosing(replace(chosen(), **defaults))


def inapplicable(option: str, cause: str) -> InputError:
    """The error for an option for Markov chains that has nothing to change. Its place names it."""
    return InputError(cause, place=f"--{option}")


def require_changed_as_chosen(origin: Origin) -> None:
    """Refuses an option for Markov chains that the model of this `origin` was not read with."""
    made = (origin.changes or Changes()).document()
    for option, value in chosen().changes.document().items():
        if made.get(option) != value:
            cause = "it applies to a Markov chain: a matrix, or a file of PRISM or Storm"
            if origin.changes is not None:
                cause = "this chain has been read already; give the option with its file or matrix"
            raise inapplicable(option, cause)


def as_options(changes: Changes) -> str:
    """The options that ask for the `changes`, as they are typed."""
    typed = [f"--ctmc {changes.ctmc}"] * bool(changes.ctmc)
    typed += [f"--labels {','.join(changes.labels)}"] * bool(changes.labels)
    return " ".join(typed + ["--restart"] * changes.restart) or "no options"


def _label_names(labels: object) -> tuple[str, ...]:
    parts = labels.split(",") if isinstance(labels, str) else labels
    names = {str(part).strip(' "') for part in parts} if isinstance(parts, Iterable) else set()
    if not names or "" in names:
        raise InputError(f"expected names, such as 'a,b', found {labels!r:.40}", place="labels")
    return tuple(sorted(names))


@contextmanager
def _choosing(options: ReadingOptions) -> Iterator[None]:
    token = _CHOSEN.set(options)
    try:
        yield
    finally:
        _CHOSEN.reset(token)

"""Printing: results on standard output, notices and progress on standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.file_proxy import FileProxy
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from verified_spectral.cli.streams import as_written, write_line
from verified_spectral.common import display
from verified_spectral.common.display import printable


def print_json(document: object) -> None:
    write_line(json.dumps(document, allow_nan=False))


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        write_line(f"Notice: {printable(notice)}", err=True)


def print_sentence(sentence: str) -> None:
    write_line(printable(sentence))


def print_result(sentence: str, tables: Iterable[display.Table]) -> None:
    print_sentence(sentence)
    for table in tables:
        print_table(list(map(str, table.headings)), table.rows)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(_cell(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 160
    with console.capture() as capture:
        console.print(table)
    write_line("\n" + "\n".join(line.rstrip() for line in capture.get().splitlines()))


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A function that advances a bar, which shows only on a terminal."""
    with _bar() as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps: bar.advance(task, steps)


@contextmanager
def named_steps(description: str) -> Iterator[Callable[[str], None]]:
    """A function that shows, on a terminal, the name of the step under way."""
    with _bar() as bar:
        task = bar.add_task(description, total=None)
        yield lambda step: bar.update(task, description=f"{description}: {step}")


def _bar() -> Progress:
    console = Console(stderr=True)
    # A bar takes over standard error while it shows, and a second one would overwrite it.
    is_free = console.is_terminal and not isinstance(sys.stderr, FileProxy)
    return Progress(console=console, transient=True, disable=not is_free)


def _cell(value: object) -> Text:
    return Text(as_written(printable(str(value))))

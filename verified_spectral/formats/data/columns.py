"""A table of several columns, of which one holds the symbols and one may separate sequences."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile, zip_longest

import numpy as np

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.common.errors import InputError
from verified_spectral.formats.cells import unguarded
from verified_spectral.formats.data.sequences import StringsFile, TrajectoryFile
from verified_spectral.formats.data.symbols import Vocabulary
from verified_spectral.formats.limits import MAX_ROWS
from verified_spectral.formats.options import chosen
from verified_spectral.formats.tables import Header, Row, Table, find_header
from verified_spectral.formats.text import listed
from verified_spectral.numerics.trajectories import CHUNK, IndexArray

EMPTY_CELLS = "Skipped empty cells: the symbols on either side count as adjacent."

# What pandas and R call a column of row names.
_INDEX_NAME = re.compile(r"|unnamed: \d+(\.\d+)?|index|\.\.\.1", re.IGNORECASE)
_POSITION = re.compile(r"[1-9][0-9]*")


def read_columns(table: Table, alphabet: Sequence[str] | None) -> TrajectoryFile | StringsFile:
    """One trajectory or, with the option `group_by`, a string for each value of that column."""
    header, notices = _chosen_columns(table)
    groups: dict[str, int] = {}

    def codes(vocabulary: Vocabulary) -> Iterator[IndexArray]:
        def code(row: Row) -> int | None:
            if (fields := header.fields(row, required=("group", "row number"))) is None:
                return None
            if not (number := fields.get("row number", "0")).isdecimal():
                raise InputError(f"expected a row number, found {number!r:.40}", place=row.place)
            if not fields["symbol"]:
                notices[EMPTY_CELLS] = None
                return None
            group = groups.setdefault(fields.get("group", ""), len(groups))
            try:
                return group * MAX_SYMBOLS + vocabulary.number(unguarded(fields["symbol"]))
            except InputError as error:
                raise InputError(error.cause, place=row.place) from None

        values = (value for _, value in table.converted(code, after=header.row.line))
        while (chunk := np.fromiter(islice(values, CHUNK), np.int64)).size:
            yield chunk

    file = TrajectoryFile(table.source.name, alphabet, codes)
    file.notices += (*table.source.notices, *notices)
    if chosen().group_by is None:
        return file
    if file.length > MAX_ROWS:
        raise InputError(f"a table of several sequences may have {MAX_ROWS:,} rows")
    owners, symbols = np.divmod(file.read(), MAX_SYMBOLS)
    ends = np.cumsum(np.bincount(owners))[:-1]
    strings = np.split(symbols[np.argsort(owners, kind="stable")], ends)
    return StringsFile(file.alphabet, strings, file.notices)


def shape(cell: str) -> str:
    """The cell with 0 for each number in it, so that dates, or u1 and u2, are alike."""
    return re.sub(r"[-+]?\d+(\.\d*)?(e[-+]?\d+)?", "0", cell)


def is_numbering(cells: Sequence[str]) -> bool:
    """Whether the cells count up from 0, 1 or 2; a header may have taken the first number."""
    counts = ([str(first + n) for n in range(len(cells))] for first in (0, 1, 2))
    return len(cells) > 2 and list(cells) in counts


def _chosen_columns(table: Table) -> tuple[Header, dict[str, None]]:
    """The header, with the column "symbol" and perhaps "group" and "row number", and notices."""
    options = {"symbol": chosen().column, "group": chosen().group_by}
    given = {role: name for role, name in options.items() if name is not None}
    header = _header(table, [name for name in given.values() if not _POSITION.fullmatch(name)])
    rows = (row for row in table.top if row.line > header.row.line)
    body = [row.cells for row in rows if header.fields(row) is not None]
    header.columns = {role: header.position(name) for role, name in given.items()}
    others, numbered = [], None
    for column, name in enumerate(header.names):
        cells = [row[column] if column < len(row) else "" for row in body]
        if column in header.columns.values() or not any(cells):
            continue
        is_index = header.row.line and _INDEX_NAME.fullmatch(name) and len(set(cells)) == len(body)
        if is_numbering(cells):
            numbered = column
        elif not is_index:
            others.append(column)
    names = [header.names[column] or str(column + 1) for column in others]
    if "symbol" in given:
        notices = header.ignored_notices(names)
    elif len(others) == 1:
        header.columns["symbol"], notices = others[0], []
    else:
        raise InputError(
            f"it has the columns {listed(names or header.names, 12)}. Choose the symbols with "
            "--column, and separate sequences with --group-by. A log of actions names its columns "
            "'observation' and 'action'. To read every word, row after row, give --symbols words; "
            "to read each line whole, save it as one column of a .csv file"
        )
    if numbered is not None:
        header.columns["row number"] = numbered
    if _POSITION.fullmatch(given.get("symbol", "1")):
        top = f"below line {header.row.line}" if header.row.line else "from the first row on"
        notices.append(f"Read the symbols in column {header.columns['symbol'] + 1}, {top}.")
    return header, dict.fromkeys(notices)


def _header(table: Table, names: list[str]) -> Header:
    """The row that has these names; else the last at the top that is unlike those below it."""
    rows = table.top
    if names:
        return find_header(rows, names)

    def is_heading(position: int) -> bool:
        cells, below = rows[position].cells, zip_longest(*(r.cells for r in rows[position + 1 :]))
        shapes = ({shape(cell) for cell in column if cell} for column in below)
        alike = [cell for cell, usual in zip(cells, shapes, strict=False) if shape(cell) in usual]
        # pandas numbers the columns that have no name.
        is_named = alike == list(map(str, range(len(alike))))
        return len(cells) != table.width or (is_named and (cells[0] not in alike or len(alike) > 2))

    # A lone column that is chosen by its number has no header.
    candidates = range(min(len(rows) - 1, 10) if table.width > 1 else 0)
    count = len(list(takewhile(is_heading, candidates)))
    if count and len(rows[count - 1].cells) >= table.width - 1:
        return Header(rows[count - 1], rows[count:])
    return Header(Row(rows[count - 1].line if count else 0, ("",) * table.width), [])

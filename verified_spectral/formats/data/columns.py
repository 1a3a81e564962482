"""A table of several columns, of which one holds the symbols and one may separate sequences."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, takewhile, zip_longest

import numpy as np

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.common.errors import InputError
from verified_spectral.formats.cells import unguarded
from verified_spectral.formats.data.sequences import StringsFile, TrajectoryFile
from verified_spectral.formats.data.symbols import Vocabulary
from verified_spectral.formats.limits import MAX_ROWS
from verified_spectral.formats.options import chosen
from verified_spectral.formats.tables import Header, Row, Table, find_header
from verified_spectral.formats.text import as_whole, is_numbering, shape
from verified_spectral.numerics.trajectories import CHUNK, IndexArray

EMPTY_CELLS = "Skipped empty cells: the symbols on either side count as adjacent."

_POSITION = re.compile(r"[1-9][0-9]*")


def read_columns(table: Table, alphabet: Sequence[str] | None) -> TrajectoryFile | StringsFile:
    """One trajectory or, with the option `group_by`, a string for each value of that column."""
    header, notices = _chosen_columns(table)

    def values(convert: Callable[[dict[str, str]], int]) -> Iterator[IndexArray]:
        def value(row: Row) -> int | None:
            if (fields := header.fields(row, required=("group", "row number"))) is None:
                return None
            if not as_whole(number := fields.get("row number", "0")).isdecimal():
                raise InputError(f"expected a row number, found {number!r:.40}", place=row.place)
            if not fields["symbol"]:
                notices[EMPTY_CELLS] = None
                return None
            try:
                return convert(fields)
            except InputError as error:
                raise InputError(error.cause, place=row.place) from None

        found = chain.from_iterable(run for _, run in table.converted(value, after=header.row.line))
        while (chunk := np.fromiter(islice(found, CHUNK), np.int64)).size:
            yield chunk

    def scan(vocabulary: Vocabulary) -> Iterator[IndexArray]:
        return values(lambda fields: vocabulary.number(unguarded(fields["symbol"])))

    file = TrajectoryFile(table.source.name, alphabet, scan)
    file.notices += (*table.source.notices, *notices)
    if chosen().group_by is None:
        return file
    if file.length > MAX_ROWS:
        raise InputError(f"a table of several sequences may have {MAX_ROWS:,} rows")
    groups: dict[str, int] = {}
    vocabulary = Vocabulary(file.alphabet)

    def code(fields: dict[str, str]) -> int:
        group = groups.setdefault(fields["group"], len(groups))
        return group * MAX_SYMBOLS + vocabulary.number(unguarded(fields["symbol"]))

    owners, symbols = np.divmod(np.concatenate(list(values(code))), MAX_SYMBOLS)
    ends = np.cumsum(np.bincount(owners))[:-1]
    strings = np.split(symbols[np.argsort(owners, kind="stable")], ends)
    return StringsFile(file.alphabet, strings, file.notices)


def _chosen_columns(table: Table) -> tuple[Header, dict[str, None]]:
    """The header, with the column "symbol" and perhaps "group" and "row number", and notices."""
    options = {"symbol": chosen().column, "group": chosen().group_by}
    given = {role: name for role, name in options.items() if name is not None}
    header = _header(table, [name for name in given.values() if not _POSITION.fullmatch(name)])
    header.columns = {role: header.position(name) for role, name in given.items()}
    indices, others = header.unread()
    if "symbol" not in given:
        if len(others) != 1:
            raise InputError(_choice_of_columns(table, header, others or indices))
        header.columns["symbol"] = others[0]
    notices = header.unread_notices()
    if _POSITION.fullmatch(given.get("symbol", "1")):
        top = f"below line {header.row.line}" if header.row.line else "from the first row on"
        notices.append(f"Read the symbols in column {header.columns['symbol'] + 1}, {top}.")
    # A row without its number is a total or a footer.
    for column in indices:
        if is_numbering([row.cells[column] for row in header.body[:3] if row.cells[column:]]):
            header.columns["row number"] = column
    return header, dict.fromkeys(notices)


def _choice_of_columns(table: Table, header: Header, columns: list[int]) -> str:
    if len(columns) > max(len(table.top), 12):
        return (
            f"it has {len(columns):,} columns and few rows. A sequence goes down a column, for "
            "--column to choose: transpose the table. Or remove any header and index, and give "
            "--symbols words to read row after row"
        )
    return (
        f"it has the columns {header.listed(columns, 12)}. Choose the symbols with --column, and "
        "separate sequences with --group-by. A log of actions names its columns 'observation' and "
        "'action'. To read every word, row after row, give --symbols words; to read each line "
        "whole, save it as one column of a .csv file"
    )


def _header(table: Table, names: list[str]) -> Header:
    """The row that has these names; else the last at the top that is unlike those below it."""
    rows = table.top
    if names:
        return find_header(rows, names)

    def is_heading(position: int) -> bool:
        cells, below = rows[position].cells, zip_longest(*(r.cells for r in rows[position + 1 :]))
        if any(map(is_numbering, zip(*(row.cells for row in rows[position:]), strict=False))):
            return False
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
    return Header(Row(rows[count - 1].line if count else 0, ("",) * table.width), rows[count:])

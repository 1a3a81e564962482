"""A table of data: one column holds the symbols, and one may separate sequences."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.common.errors import InputError
from verified_spectral.formats.cells import unguarded
from verified_spectral.formats.data.sequences import StringsFile, TrajectoryFile
from verified_spectral.formats.data.symbols import Vocabulary
from verified_spectral.formats.limits import MAX_ROWS
from verified_spectral.formats.options import chosen
from verified_spectral.formats.tables import TABLE_SUFFIXES, Header, Row, Table, find_header
from verified_spectral.formats.text import as_whole, is_numbering, listed, recur, shape
from verified_spectral.numerics.trajectories import CHUNK, IndexArray

EMPTY_CELLS = "Skipped empty cells: the symbols on either side count as adjacent."
LONE_ZERO = "Read the first 0 as a symbol. If pandas wrote it as a header, give --column 0."
WITH_SPACES = "Read names with spaces as single symbols; --symbols words would split them."

_CHOICES = (
    "Choose the symbols with --column, and separate sequences with --group-by; if a sequence runs "
    "along a row, transpose the table. A log of actions names its columns 'observation' and "
    "'action'. To read every word, row after row, give --symbols words; to read each line whole, "
    "save it as one column of a .csv file"
)
_MOST_HEADINGS = 10
# In characters.
_LONG_ENOUGH_TO_REPEAT = 100
_POSITION = re.compile(r"[1-9][0-9]*")


def read_columns(table: Table, alphabet: Sequence[str] | None) -> TrajectoryFile | StringsFile:
    """One trajectory or, with the option `group_by`, a string for each value of that column."""
    header, notices = _chosen_columns(table, Vocabulary(alphabet))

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
    if table.source.suffix not in TABLE_SUFFIXES and " " in "".join(file.alphabet):
        file.notices += (WITH_SPACES,)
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


def _chosen_columns(table: Table, vocabulary: Vocabulary) -> tuple[Header, dict[str, None]]:
    """The header, with the column "symbol" and perhaps "group" and "row number", and notices."""
    options = {"symbol": chosen().column, "group": chosen().group_by}
    given = {role: name for role, name in options.items() if name is not None}
    names = [name for name in given.values() if not _POSITION.fullmatch(name)]
    header = find_header(table.top, names) if names else _unnamed_header(table, vocabulary)
    header.columns = {role: header.position(name) for role, name in given.items()}
    indices, others = header.unread()
    if "symbol" not in given:
        if len(others) != 1:
            columns = header.listed(others or indices, 12)
            raise InputError(f"it has the columns {columns}. {_CHOICES}")
        header.columns["symbol"] = column = others[0]
        if vocabulary.is_open:
            require_repeats([row.cells[column] for row in header.body if row.cells[column:]])
        if not header.row.line and _is_heading(table.top, table.width, vocabulary):
            raise InputError(
                f"{table.top[0].text!r:.40} may be a header or a symbol; give --column with its "
                f"name if it is a header, or else --column {column + 1}, or --symbols if a cell "
                "holds several symbols",
                place=table.top[0].place,
            )
    notices = header.unread_notices()
    if header.row.line and not names:
        notices.append(f"Skipped the header, down to line {header.row.line}.")
    elif [row.cells for row in table.top[:1]] == [("0",)] and not given:
        notices.append(LONE_ZERO)
    # A row without its number is a total or a footer.
    for column in indices:
        if is_numbering([row.cells[column] for row in header.body[:3] if row.cells[column:]]):
            header.columns["row number"] = column
    return header, dict.fromkeys(notices)


def require_repeats(cells: Sequence[str]) -> None:
    if len(set(cells)) == len(cells) and sum(map(len, cells)) >= _LONG_ENOUGH_TO_REPEAT:
        raise InputError(
            f"its values, such as {listed(cells, 3)}, do not repeat. If they are measurements, bin "
            "them. If each is a symbol, give --column; if each holds several, give --symbols"
        )


def _unnamed_header(table: Table, vocabulary: Vocabulary) -> Header:
    """The last heading, if it is as wide as the table. A lone column chosen by number has none."""
    rows, is_lone = table.top, table.width == 1 and chosen().column
    count = 0 if is_lone else count_headings(table, vocabulary)
    if count and len(rows[count - 1].cells) >= table.width - 1:
        return Header(rows[count - 1], rows[count:])
    return Header(Row(rows[count - 1].line if count else 0, ("",) * table.width), rows[count:])


def count_headings(table: Table, vocabulary: Vocabulary) -> int:
    """The titles and the header: rows at the top that stand out, above cells that recur."""
    rows, count = table.top, 0
    while count < _MOST_HEADINGS and _is_heading(rows[count:], table.width, vocabulary):
        row, count = rows[count], count + 1
        # Only a title, with its spaces or its blank line, can have another heading below it.
        if (
            " " not in row.text
            and len(row.cells) == table.width
            and rows[count].line == row.line + 1
        ):
            break
    below = [cell for row in rows[count:] for cell in row.cells if cell]
    are_symbols = len(below) > 1 and all(map(vocabulary.match, below))
    return count if are_symbols or recur(list(map(shape, below))) else 0


def _is_heading(rows: Sequence[Row], width: int, vocabulary: Vocabulary) -> bool:
    """Whether the first row's cells are unlike all below them."""
    if len(rows) < 2:
        return False
    cells, *below = (row.cells for row in rows)
    values = set(chain(*below))
    # pandas numbers the columns that have no name.
    if cells == ("0",):
        return "0" not in values and not vocabulary.match("0")
    shapes, filled = set(map(shape, values)), list(filter(None, cells))
    alike = [cell for cell in filled if shape(cell) in shapes or vocabulary.match(cell)]
    if alike and alike == list(map(str, range(len(alike)))):
        is_data = cells in below or is_numbering([row.cells[0] for row in rows])
        return (cells[0] != "0" and len(cells) == width) or (len(alike) > 2 and not is_data)
    # A title may hold a number.
    is_title = len(cells) != width and alike != filled and all(map(str.isdecimal, alike))
    return (is_title or not alike) and len(set(filled)) == len(filled)

"""The one reader of tables, as people and spreadsheets save them."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice, zip_longest
from statistics import mode
from typing import NamedTuple, NoReturn, TypeVar

from flint import fmpq

from verified_spectral.checker.inputs.parsing import Malformed, parse_number
from verified_spectral.common.errors import InputError
from verified_spectral.common.wording import counted
from verified_spectral.formats.limits import MAX_CELLS
from verified_spectral.formats.options import chosen
from verified_spectral.formats.source import Source
from verified_spectral.formats.text import content_lines, is_numbering, listed, shortened

Value = TypeVar("Value")

QUOTED = re.compile(r'"(?:[^"\n]|"")*+"')
DELIMITERS = "\t;|,"
TABLE_SUFFIXES = (".csv", ".tsv")

_EXCEL_DECLARATION = re.compile(r'\s*"?sep=([\t;|,])"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
# A row such as "0,4;0,6", which would also split evenly at its commas.
_DECIMAL_COMMAS = re.compile(r"^\d++(,\d++)?([ ;|\t]++\d++(,\d++)?)++$", re.MULTILINE)
_TOP_ROWS, _TOP_CELLS = 1_000, 50_000
_SAMPLE_LINES, _SAMPLE_WIDTH = 40, 1_000
_REMEMBERED_LINES, _REMEMBERED_WIDTH, _BATCH = 100_000, 200, 256
# What pandas and R call a column of row names.
_INDEX_NAME = re.compile(r"|unnamed: \d+(\.\d+)?|index|\.\.\.1", re.IGNORECASE)


class Row(NamedTuple):
    """The stripped cells of a row, the line on which it starts, and that line as it is written."""

    line: int
    cells: tuple[str, ...]
    text: str = ""

    @property
    def place(self) -> str:
        return f"line {self.line}"


class Table:
    """The rows of a text file that are not blank, titles and header included.

    Args:
        source: The file.
        delimiters: The marks that may separate cells.
        otherwise: What separates them if none of those does; " " stands for any white space.
        skipped: The number of lines at the top that are no part of it.
    """

    def __init__(
        self,
        source: Source,
        delimiters: str = DELIMITERS + " ",
        otherwise: str = " ",
        skipped: int = 0,
    ) -> None:
        self.source, self.skipped, known = source, skipped, source.delimiter
        if declaration := _EXCEL_DECLARATION.match(source.head):
            self.skipped, known = max(skipped, declaration[0].count("\n") + 1), declaration[1]
        self.delimiter = known or _delimiter(source.head, delimiters) or otherwise

    @cached_property
    def top(self) -> list[Row]:
        """The first rows, among which the header must be."""
        rows: list[Row] = []
        cells = 0
        for row in islice(self._rows(), _TOP_ROWS):
            rows.append(row)
            if (cells := cells + len(row.cells)) > _TOP_CELLS and len(rows) > 3:
                break
        return rows

    @cached_property
    def width(self) -> int:
        """The usual number of cells in a row."""
        return mode([len(row.cells) for row in reversed(self.top)] or [1])

    def rows(self) -> Iterator[Row]:
        """Each row. A table with too many cells is refused before the first."""
        blocks = self.source.blocks()
        if sum(block.count(self.delimiter) + block.count("\n") for block in blocks) > MAX_CELLS:
            raise InputError(f"it has more than {MAX_CELLS:,} cells")
        return self._rows()

    def _rows(self) -> Iterator[Row]:
        for first, rows in self.converted(lambda row: row):
            yield from (Row(line, row.cells, row.text) for line, row in enumerate(rows, first))

    def converted(
        self, convert: Callable[[Row], Value | None], after: int = 0
    ) -> Iterator[tuple[int, list[Value]]]:
        """The values of the rows below line `after`, but for None: a line, and those from it on.

        Data repeat a few lines many times over, so `convert` is not asked again for a recent one.
        """
        number = max(after, self.skipped) + 1
        lines = islice(chain.from_iterable(self._line_blocks()), number - 1, None)
        remembered: dict[str, Value] = {}
        while batch := list(islice(lines, _BATCH)):
            with suppress(KeyError):
                yield number, list(map(remembered.__getitem__, batch))
                number += len(batch)
                continue
            for line in (pending := iter(batch)):
                value, height = remembered.get(line), 1
                if value is None:
                    row, height = self._row(number, line, chain(pending, lines))
                    value = convert(row) if any(row.cells) else None
                    if value is not None and height == 1 and len(line) < _REMEMBERED_WIDTH:
                        remembered = remembered if len(remembered) < _REMEMBERED_LINES else {}
                        remembered[line] = value
                if value is not None:
                    yield number, [value]
                number += height

    def _line_blocks(self) -> Iterator[list[str]]:
        for block in self.source.blocks(whole_lines=True):
            if self.delimiter == " ":
                block = block.replace("\t", " ").replace("\xa0", " ")
            if block.count(self.delimiter) > MAX_CELLS:
                raise InputError(f"it has more than {MAX_CELLS:,} cells")
            yield block.removesuffix("\n").split("\n")

    def _row(self, number: int, line: str, rest: Iterator[str]) -> tuple[Row, int]:
        """The row that starts with `line`, and its number of lines, which it takes from `rest`."""

        def unclosed() -> NoReturn:
            raise InputError("a quotation mark is never closed", place=f"line {number}")

        first = line.rstrip(" ") + "\n" if self.delimiter == " " else line + "\n"
        lines = chain([first], (text + "\n" for text in rest), iter(unclosed, ""))
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        try:
            cells = tuple(sys.intern(cell.strip().strip("\ufeff\u200b")) for cell in next(reader))
        except csv.Error as error:
            raise InputError(f"it is not valid CSV: {error}", place=f"line {number}") from None
        return Row(number, cells, line), reader.line_num


def _delimiter(head: str, delimiters: str) -> str | None:
    lines = islice(content_lines(QUOTED.sub("_", head)), _SAMPLE_LINES)
    sample = "\n".join(line[:_SAMPLE_WIDTH] for _, line in lines)
    sample = _DECIMAL_COMMAS.sub(lambda row: row[0].replace(",", "."), sample)
    if set(delimiters.strip(" ")).isdisjoint(sample):
        return None
    from clevercsv import Sniffer  # slow to import

    dialect = Sniffer().sniff(sample, list(delimiters))
    return dialect.delimiter if dialect else None


def own_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """The columns that all rows reach, and whose cells mostly occur in no other column."""
    homes = Counter(cell for column in zip_longest(*rows) for cell in set(column) if cell)
    own = (sum(homes[cell] == 1 for cell in column) for column in zip(*rows, strict=False))
    return [column for column, count in enumerate(own) if 4 * count > 3 * len(rows)]


class Header:
    """The names of a table's columns, and in `columns` the position of each that is read."""

    def __init__(self, row: Row, below: Sequence[Row]) -> None:
        # numpy writes its header as a comment.
        if row.cells[0] == "#" and below and len(below[-1].cells) < len(row.cells):
            row = row._replace(cells=row.cells[1:])
        self.row, self.names, self.body = row, row.cells, below
        self.columns: dict[str, int] = {}
        # R writes no cell above the names of the rows.
        firsts = {r.cells[0] for r in below if len(r.cells) == len(row.cells) + 1 and r.cells[-1]}
        if below and len(firsts) == len(below):
            self.names = ("", *row.cells)

    def position(self, name: str) -> int:
        """The column of that name, in any letter case; or else of that number, counted from 1."""
        found = [c for c, cell in enumerate(self.names) if _plain(cell) == _plain(name)]
        if len(found) > 1:
            raise InputError(f"the column {name!r:.40} appears twice", place=self.row.place)
        if not found and name not in map(str, range(1, len(self.names) + 1)):
            raise InputError(f"there is no column {name!r:.40} among {listed(self.names, 12)}")
        return found[0] if found else int(name) - 1

    def fields(self, row: Row, required: Iterable[str] = ()) -> dict[str, str] | None:
        """The row's cells in `columns`, where `required` ones are not empty; None for a comment."""
        cells = row.cells
        is_full = 1 < len(cells) == len(self.names) and all(cells)
        if not is_full and cells[0].startswith(("#", "```") if self.names[1:] else ("# ", "```")):
            return None
        if cells == self.row.cells and not all(map(str.isdecimal, filter(None, cells))):
            raise InputError("the header appears again; are two files joined?", place=row.place)
        if any(cells[len(self.names) :]):
            cause = f"the row has more cells than the header's {len(self.names)}"
            raise InputError(f"{cause}; put quotes round a name with a separator", place=row.place)
        fields = {name: cells[c] if c < len(cells) else "" for name, c in self.columns.items()}
        for name in required:
            if fields.get(name) == "":
                raise InputError(f"the {name} is missing", place=row.place)
        return fields

    def unread(self) -> tuple[list[int], list[int]]:
        """The columns that hold something and are not read: indices, and the others."""
        body = [row.cells for row in self.body if self.fields(row) is not None]
        indices, others = [], []
        for column, name in enumerate(self.names):
            cells = [row[column] if column < len(row) else "" for row in body]
            if column in self.columns.values() or (body and not any(cells)):
                continue
            is_unnamed = self.row.line and _INDEX_NAME.fullmatch(name)
            if is_numbering(cells) or (is_unnamed and len(set(cells)) == len(body)):
                indices.append(column)
            else:
                others.append(column)
        return indices, others

    def listed(self, columns: Iterable[int], most: int = 6) -> str:
        """Some columns as --column takes them, for a message."""
        return listed((self.names[column] or column + 1 for column in columns), most)

    def unread_notices(self) -> list[str]:
        """A column that is not read may be the one that separates sequences."""
        indices, others = self.unread()
        notices = [f"Skipped the index in column {self.listed(indices)}."] if indices else []
        if others and chosen().group_by is None:
            notices.append(
                f"Ignored {counted(len(others), 'column')} ({self.listed(others)}), and read all "
                "rows as one sequence. If a column separates episodes or sequences, give it as "
                "--group-by."
            )
        return notices


def find_header(
    rows: Sequence[Row], required: Sequence[str], optional: Sequence[str] = ()
) -> Header:
    """The first row that has the `required` names, with their columns and any `optional` ones."""
    for index, row in enumerate(rows):
        names = set(map(_plain, row.cells))
        if names.issuperset(map(_plain, required)):
            header = Header(row, rows[index + 1 :])
            present = (name for name in (*required, *optional) if _plain(name) in names)
            header.columns = {name: header.position(name) for name in present}
            return header
    widest = max((row.cells for row in rows[:20]), key=len, default=())
    raise InputError(
        f"found no header with the columns {listed(required)}; it has {listed(widest, 12)}"
    )


def _plain(name: str) -> str:
    # numpy writes its header as a comment.
    return name.removeprefix("# ").casefold()


def cell_number(cell: str, place: str | None = None) -> fmpq:
    """A probability, exactly: 0.25, 0,25, 1/4, 2.5E-1 or 25%.

    A comma is always a decimal comma, since no probability has thousands.
    """
    text = shortened(cell.strip()).replace("−", "-").replace(",", ".")
    try:
        return parse_number(text[:-1].strip()) / 100 if text.endswith("%") else parse_number(text)
    except Malformed as error:
        raise InputError(str(error).replace(text, cell), place=place) from None

"""The one reader of tables, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, NoReturn, TypeVar

from flint import fmpq

from verified_spectral.checker.inputs.parsing import Malformed, parse_number
from verified_spectral.common.errors import InputError
from verified_spectral.formats.limits import MAX_CELLS
from verified_spectral.formats.source import Source
from verified_spectral.formats.text import content_lines, listed

Value = TypeVar("Value")

QUOTED = re.compile(r'"(?:[^"\n]|"")*+"')
DELIMITERS = "\t;|,"
# The header must be among this many rows.
TOP_ROWS = 200

_EXCEL_DECLARATION = re.compile(r'\s*"?sep=([\t;|,])"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_SAMPLE_LINES, _SAMPLE_WIDTH = 40, 1_000
_REMEMBERED_LINES, _REMEMBERED_WIDTH = 100_000, 200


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
    """

    def __init__(self, source: Source, delimiters: str = DELIMITERS, otherwise: str = ",") -> None:
        self._source = source
        declaration = _EXCEL_DECLARATION.match(source.head)
        self._skipped = declaration[0].count("\n") + 1 if declaration else 0
        found = declaration[1] if declaration else _delimiter(source.head, delimiters)
        self.delimiter = found or otherwise

    def rows(self) -> Iterator[Row]:
        """Each row, up to the limit on cells."""
        cells = 0
        for line, row in self.converted(lambda row: row):
            if (cells := cells + len(row.cells)) > MAX_CELLS:
                raise InputError(f"it has more than {MAX_CELLS:,} cells")
            yield Row(line, row.cells, row.text)

    def converted(
        self, convert: Callable[[Row], Value | None], after: int = 0
    ) -> Iterator[tuple[int, Value]]:
        """The line and the value of each row below line `after`, unless the value is None.

        Data repeat a few lines many times over, so `convert` is not asked again for a recent one.
        """
        after = max(after, self._skipped)
        lines = islice(enumerate(chain.from_iterable(self._line_blocks()), start=1), after, None)
        remembered: dict[str, Value] = {}
        for number, line in lines:
            if (value := remembered.get(line)) is None:
                row, is_one_line = self._row(number, line, lines)
                if not any(row.cells) or (value := convert(row)) is None:
                    continue
                if is_one_line and len(line) < _REMEMBERED_WIDTH:
                    remembered = remembered if len(remembered) < _REMEMBERED_LINES else {}
                    remembered[line] = value
            yield number, value

    def _line_blocks(self) -> Iterator[list[str]]:
        for block in self._source.blocks(whole_lines=True):
            if self.delimiter == " ":
                block = block.replace("\t", " ").replace("\xa0", " ")
            if block.count(self.delimiter) > MAX_CELLS:
                raise InputError(f"it has more than {MAX_CELLS:,} cells")
            yield block.removesuffix("\n").split("\n")

    def _row(self, number: int, line: str, rest: Iterator[tuple[int, str]]) -> tuple[Row, bool]:
        """The row that starts with `line`, and whether it ends there. If not, `rest` is used."""

        def unclosed() -> NoReturn:
            raise InputError("a quotation mark is never closed", place=f"line {number}")

        first = line.rstrip(" ") + "\n" if self.delimiter == " " else line + "\n"
        lines = chain([first], (text + "\n" for _, text in rest), iter(unclosed, ""))
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        try:
            cells = tuple(cell.strip().strip("\ufeff\u200b") for cell in next(reader))
        except csv.Error as error:
            raise InputError(f"it is not valid CSV: {error}", place=f"line {number}") from None
        return Row(number, cells, line), reader.line_num == 1


def _delimiter(head: str, delimiters: str) -> str | None:
    lines = islice(content_lines(QUOTED.sub("_", head)), _SAMPLE_LINES)
    sample = "\n".join(line[:_SAMPLE_WIDTH] for _, line in lines)
    if set(delimiters.strip(" ")).isdisjoint(sample):
        return None
    from clevercsv import Sniffer  # slow to import

    dialect = Sniffer().sniff(sample, list(delimiters))
    return dialect.delimiter if dialect else None


def find_header(
    rows: Sequence[Row], required: Sequence[str], optional: Sequence[str] = ()
) -> tuple[int, dict[str, int]]:
    """The index of the header among `rows`, and the column of each lower-case name in it."""
    for index, row in enumerate(rows[:TOP_ROWS]):
        names = [cell.casefold() for cell in row.cells]
        if set(required) <= set(names):
            present = [name for name in (*required, *optional) if name in names]
            if repeated := [name for name in present if names.count(name) > 1]:
                raise InputError(f"the column {repeated[0]!r} appears twice", place=row.place)
            return index, {name: names.index(name) for name in present}
    raise InputError(f"found no header with the columns {listed(required)}")


def cell_number(cell: str, place: str | None = None) -> fmpq:
    """A probability, exactly: 0.25, 0,25, 1/4, 2.5E-1 or 25%.

    A comma is always a decimal comma, since no probability has thousands.
    """
    text = cell.strip().replace("−", "-").replace(",", ".")
    try:
        return parse_number(text[:-1].strip()) / 100 if text.endswith("%") else parse_number(text)
    except Malformed as error:
        raise InputError(str(error).replace(text, cell), place=place) from None

"""CSV as people and spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from flint import fmpq

from verified_spectral.checker.inputs.parsing import Malformed, parse_number
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.formats.limits import MAX_CELLS
from verified_spectral.formats.text import listed, naming, numbered_lines, read_text, split_lines

# In order of preference: commas may be decimal commas, or part of a name.
_DELIMITERS = "\t;|,"
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 1_000_000
_EXCEL_DECLARATION = re.compile(r'\s*"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')
_PADDED_DELIMITER = re.compile(r"(?<![ \t])[ \t]*+([,;])[ \t]*")
_SPACED_DECIMAL_COMMAS = re.compile(r"\d+(,\d+)?( +\d+(,\d+)?)+")
_INVISIBLE = "\ufeff\u200b"


class Row(NamedTuple):
    """The stripped cells of a row, and the line on which it starts."""

    line: int
    cells: tuple[str, ...]

    @property
    def place(self) -> str:
        return f"line {self.line}"


def read_rows(path: PathLike) -> list[Row]:
    """Every row that is not blank, titles and header included."""
    with naming(path):
        return list(parse_rows(read_text(path)))


def parse_rows(text: str) -> Iterator[Row]:
    delimiter = find_delimiter(text)
    if declaration := _EXCEL_DECLARATION.match(text):
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    if delimiter == " ":
        text = text.replace("\t", " ").replace("\xa0", " ")
    if text.count(delimiter) + text.count("\n") > MAX_CELLS:
        raise InputError(f"it has more than {MAX_CELLS:,} cells")
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from split_lines(text)
        ended = True

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if ended:
                raise InputError("a quotation mark is never closed", place=f"line {line}")
            stripped = tuple(cell.strip().strip(_INVISIBLE) for cell in cells)
            if delimiter == " " and stripped[-1:] == ("",):
                stripped = stripped[:-1]
            if any(stripped):
                yield Row(line, stripped)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"it is not valid CSV: {error}", place=f"line {line}") from None


def find_delimiter(text: str) -> str:
    """The delimiter that gives the most lines the same number of cells; else a space."""
    if (declaration := _EXCEL_DECLARATION.match(text)) and declaration[1] in _DELIMITERS:
        return declaration[1]
    lines = [
        _PADDED_DELIMITER.sub(r"\1", _QUOTED.sub("_", line[:_SAMPLE_CHARACTERS]))
        for _, line in islice(numbered_lines(text), _SAMPLE_LINES)
        if not line.startswith("#")
    ]

    def agreement(delimiter: str) -> int:
        widths = Counter(line.count(delimiter) for line in lines if delimiter in line)
        return max(widths.values(), default=0)

    best = max(_DELIMITERS, key=agreement)
    spaced = all(map(_SPACED_DECIMAL_COMMAS.fullmatch, lines))
    # A title with a comma in it does not make a table of commas.
    only_in_title = agreement(best) == 1 and len(lines) > 2 and best not in lines[-1]
    return " " if spaced or only_in_title or not agreement(best) else best


def find_header(
    rows: Sequence[Row], required: Sequence[str], optional: Sequence[str] = ()
) -> tuple[int, dict[str, int]]:
    """The index of the header among `rows`, and the column of each lower-case name in it."""
    for index, row in enumerate(rows[:_SAMPLE_LINES]):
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

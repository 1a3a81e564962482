"""Finding a square matrix in a table, among titles, names, totals and remarks."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.common.errors import InputError
from verified_spectral.formats.data.symbols import MISSING
from verified_spectral.formats.options import chosen
from verified_spectral.formats.tables import Row
from verified_spectral.formats.text import as_whole, listed

# Tables show a dash or a dot for a step that never happens.
BLANKS = ("", "-", "–", "—", ".")

_NUMBER = re.compile(
    r"[-+−]?((\d++[.,]?\d*+|[.,]\d++)(e[-+−]?\d+|/\d+)?\s?%?|nan|inf)", re.IGNORECASE
)
_TOTAL = re.compile(r"((row|column|grand) )?(totals?|sums?):?", re.IGNORECASE)
_COLUMNS_FIRST = re.compile(r"to\s*[\\/|]\s*from", re.IGNORECASE)
_EDGES = "; a list of edges needs the header source,target,weight"
# Beside the matrix's own rows: titles, header and footers.
_MOST_ROWS = MAX_SYMBOLS + 1_000


@dataclass(frozen=True)
class Grid:
    """The matrix's cells are `row.cells[column]` for these rows and columns."""

    rows: list[Row]
    columns: list[int]
    row_names: list[str] | None
    column_names: list[str] | None
    header: Row | None
    notices: list[str]


def find_grid(table: Iterable[Row]) -> Grid:
    notices: list[str] = []
    above, rows, below = _split(_content_rows(table))
    if len(rows) > 1 and _is_total(_filled(rows[-1])[0]):
        notices.append(f"Skipped the totals on {rows.pop().place}.")
    header = None
    is_named = bool(above) and _filled(rows[0])[0] in _filled(above[-1])[-len(rows) :]
    if not is_named and _starts_with_numbered_header(rows):
        header = rows.pop(0)
    elif above and len(rows) <= len(_filled(above[-1])) <= max(len(row.cells) for row in rows):
        header = above.pop()
    if skipped := [row.line for row in (*above, *below)]:
        notices.append(f"Skipped text that is not part of the matrix, on line {listed(skipped)}.")

    columns = _used_columns(header, rows, notices)
    row_names = _take_row_names(header, rows, columns, notices)
    _require_square(rows, columns)
    column_names = _column_names(header, rows, columns) if header else None
    # Without names on the rows to confirm it, these might be a row of the matrix or a title.
    if header and not row_names:
        notices.append(
            f"Took {header.place} for the states' names: {listed(_filled(header))}. "
            "If it is a title, begin it with #."
        )
    return Grid(rows, columns, row_names, column_names, header, notices)


def _content_rows(table: Iterable[Row]) -> list[Row]:
    rows = list(islice(filter(_is_content, table), _MOST_ROWS + 1))
    if len(rows) > _MOST_ROWS:
        raise InputError(f"it has more than {MAX_SYMBOLS:,} rows; is it data, and not a model?")
    return rows


def _is_content(row: Row) -> bool:
    """Not a comment, nor the rule under a Markdown header. #DIV/0! is a spreadsheet's error."""
    is_comment = row.cells[0].startswith("#") and not re.fullmatch(r"#[A-Z/0]+[!?]?", row.cells[0])
    return not is_comment and not all(re.fullmatch(r"(:?-{3,}:?)?", cell) for cell in row.cells)


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell]


def _span(rows: list[Row]) -> range:
    """The columns from the first to the last that holds anything."""
    first = min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows)
    blank_ends = (next(i for i, cell in enumerate(reversed(row.cells)) if cell) for row in rows)
    return range(first, max(len(row.cells) - n for row, n in zip(rows, blank_ends, strict=True)))


def _is_total(label: str) -> bool:
    """pandas heads the margins of a table of counts by All."""
    return bool(_TOTAL.fullmatch(label)) or (label == "All" and chosen().counts)


def _is_numeric(row: Row) -> bool:
    """Whether half of the first cells are numbers: the rest may be a name, or damaged."""
    cells = list(islice((cell for cell in row.cells if cell not in BLANKS), 20))
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    # A mark for a missing value stands among numbers, where a later error will name it.
    marks = sum(cell.upper() in MISSING for cell in cells) if numbers else 0
    return 2 * numbers >= len(cells) - marks


def _split(rows: list[Row]) -> tuple[list[Row], list[Row], list[Row]]:
    """The rows above the numbers, the rows of numbers, and the rows below."""
    numeric = [index for index, row in enumerate(rows) if _is_numeric(row)]
    if not numeric:
        raise InputError(
            "it is in no known model format: expected JSON, a matrix of numbers, "
            "a PAutomaC model, or a .tra, .pomdp, .mtx, .npy or .npz file" + _EDGES
        )
    usual = Counter(len(rows[index].cells) for index in reversed(numeric)).most_common(1)[0][0]
    first = next((index for index in numeric if not _is_title(rows[index], usual)), numeric[0])
    last = numeric[-1] + 1
    for row in rows[last:]:
        if len(_filled(row)) >= max(len(_filled(rows[last - 1])), 2):
            cause = f"expected numbers, found {listed(_filled(row))}"
            raise InputError(cause + _EDGES * (len(row.cells) == 3), place=row.place)
    return rows[:first], rows[first:last], rows[last:]


def _is_title(row: Row, usual_cells: int) -> bool:
    """Such as "Year, 2024"."""
    return len(row.cells) <= 2 < usual_cells and not _NUMBER.fullmatch(_filled(row)[0])


def _starts_with_numbered_header(rows: list[Row]) -> bool:
    """Whether the first row is one too many, and its numbers can be the states' names."""
    first, rest = rows[0], rows[1:]
    if len(rest) < 2:
        return False
    span = _span(rest)
    names = _filled(first)
    if len(names) == len(rest) + 1 and not _NUMBER.fullmatch(names[0]):
        del names[0]
    if not len(names) == len(set(names)) == len(rest) <= len(span):
        return False
    if set(names) == {_cell(row, span.start) for row in rest}:
        return True
    return all(map(_may_be_name, names))


def _may_be_name(cell: str) -> bool:
    return as_whole(cell).removeprefix("-").isdecimal() or not _NUMBER.fullmatch(cell)


def _used_columns(header: Row | None, rows: list[Row], notices: list[str]) -> list[int]:
    """Without totals. A column that is blank throughout counts if the header names it."""
    columns = list(_span(rows))
    if header is None or len(header.cells) < len(rows[0].cells):
        return columns
    named = _span([header])
    columns = list(range(min(columns[0], named.start), max(columns[-1] + 1, named.stop)))
    if len(columns) > len(rows) and _is_total(label := _cell(header, columns[-1])):
        notices.append(f"Skipped the column {label!r}.")
        columns.pop()
    return columns


def _take_row_names(
    header: Row | None, rows: list[Row], columns: list[int], notices: list[str]
) -> list[str] | None:
    """Removes from `columns` those with names or remarks, and returns the names."""
    names, first = None, columns[0]
    for column in list(columns):
        if len(columns) <= len(rows):
            break
        if any(_NUMBER.fullmatch(_cell(row, column)) for row in rows):
            continue
        cells = [_cell(row, column) for row in rows]
        if not any(cells) and column != first:
            continue
        columns.remove(column)
        is_as_header = header is not None and set(cells) <= set(header.cells)
        if names is None and all(cells) and (column == first or is_as_header):
            names = cells
        elif any(cells):
            notices.append(f"Skipped column {column + 1}, which has no numbers.")
    if columns[0] == first and len(columns) == len(rows) + 1:
        cells = [_cell(row, columns[0]) for row in rows]
        are_names = all(map(_may_be_name, cells))
        is_as_header = header is not None and set(cells) <= set(header.cells)
        if all(cells) and len(set(cells)) == len(cells) and (are_names or is_as_header):
            del columns[0]
            return names or cells
    return names


def _require_square(rows: list[Row], columns: list[int]) -> None:
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        is_short = len(row.cells) < usual and len(row.cells) <= columns[-1]
        if is_short or (len(row.cells) > usual and len(columns) != len(rows)):
            cause = f"it has {len(row.cells)} cells, where other rows have {usual}"
            raise InputError(cause, place=row.place)
    if len(columns) != len(rows) or usual <= columns[-1]:
        found = sum(column < usual for column in columns)
        cause = f"expected a square matrix, found {len(rows):,} rows and {found:,} columns"
        if found == 2 * len(rows):
            cause += "; with decimal commas, separate the cells by semicolons"
        elif found == 3:
            cause += _EDGES
        raise InputError(cause, place=f"lines {rows[0].line} to {rows[-1].line}")
    if not any(_NUMBER.fullmatch(cell := row.cells[columns[0]]) or cell in BLANKS for row in rows):
        cause = f"expected a square matrix, found {len(rows)} rows and {len(rows) - 1} columns"
        raise InputError(f"{cause} of numbers", place=f"lines {rows[0].line} to {rows[-1].line}")


def _column_names(header: Row, rows: list[Row], columns: list[int]) -> list[str]:
    if any(map(_COLUMNS_FIRST.fullmatch, header.cells)):
        cause = "its corner says that each column is a state left; transpose the matrix"
        raise InputError(cause, place=header.place)
    # R writes no cell above the names of the rows.
    if len(_filled(header)) == len(rows):
        return _filled(header)
    names = [_cell(header, column) for column in columns]
    if not all(names):
        cause = f"expected a name for each of the {len(rows)} states, found {listed(names)}"
        raise InputError(cause, place=header.place)
    return names

"""The two layouts of a file of lists: a row for each item, or a line for each list."""

import re
import unicodedata
from collections.abc import Hashable
from itertools import islice, pairwise
from typing import NamedTuple

from verified_spectral.common.errors import InputError
from verified_spectral.common.wording import counted
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import QUOTED, Row, Table, find_header
from verified_spectral.formats.text import content_lines, listed, natural, numbered_lines

_REQUIRED = ("id", "listnum", "item")
_OPTIONAL = ("category", "group", "itemnum")
# Two of these on an early line make it a header, so that a table is never misread as lists.
_HEADINGS = frozenset(
    {*_REQUIRED, *_OPTIONAL, "rt", "list", "participant", "response", "subject", "trial", "word"}
)
_HEADER_LINES = 20
_MARKS = "\t;,"
_LIST_NUMBER = re.compile(r"(-?[0-9]+)(?:[.,]0*)?")
# A comment, or a Markdown fence.
_COMMENT = re.compile(r"\s*(#|```)")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b"))

# A row, and its cells by the name of their column.
Record = tuple[Row, dict[str, str]]


class RawList(NamedTuple):
    name: str
    participant: Hashable
    items: list[str]


class Selection(NamedTuple):
    category: tuple[str, ...]
    group: tuple[str, ...]


def folded(text: str) -> str:
    """In lower case, with single spaces, composed accents and letters of ordinary width."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_INVISIBLE)).lower().split())


def parse_lists(source: Source, selection: Selection) -> tuple[list[RawList], list[str]]:
    """The lists as they are written, and notices."""
    if any(_is_header(line) for _, line in islice(numbered_lines(source.head), _HEADER_LINES)):
        return _from_table(Table(source, otherwise=" "), selection)
    for column, wanted in selection._asdict().items():
        if wanted:
            raise InputError(f"it has one list a line, so there is no {column} to choose by")
    table = Table(source, _MARKS, " ")
    lines = [line for _, line in content_lines(QUOTED.sub("_", source.head)) if " " in line]
    if table.delimiter == "\t" and lines and not any("\t" in line for line in lines):
        table.delimiter = " "  # Some lines have tabs where others have spaces.
    return _from_lines(table)


def _is_header(line: str) -> bool:
    cells = set(re.split(r'[\s,;|"]+', line.lower())) - {""}
    # A list may well hold two such words among many others.
    found = cells & _HEADINGS
    return len(found) >= 2 and ("listnum" in found or "id" in found or 2 * len(found) >= len(cells))


def _from_table(table: Table, selection: Selection) -> tuple[list[RawList], list[str]]:
    rows = list(table.rows())
    start, columns = find_header(rows, _REQUIRED, _OPTIONAL)
    header = rows[start]
    notices = [f"Skipped {counted(start, 'line')} above the header."] if start else []
    body = [row for row in rows[start + 1 :] if not _is_aside(row, header)]
    if asides := len(rows) - start - 1 - len(body):
        notices.append(f"Skipped {counted(asides, 'row')} of comments or repeated headers.")
    records = [(row, _fields(row, header, columns)) for row in body]
    for column, wanted in selection._asdict().items():
        records = _selected(records, column, wanted, columns, notices)

    _standardise_list_numbers(records)
    notices += _padding_notices([row for row, _ in records], table.delimiter)

    lists: dict[tuple[str, ...], list[Record]] = {}
    previous, resumed = None, set()
    for row, fields in records:
        key = tuple(folded(fields.get(name, "")) for name in ("id", "listnum", "category", "group"))
        if key != previous and key in lists:
            resumed.add(key)
        lists.setdefault(key, []).append((row, fields))
        previous = key
    if resumed and "itemnum" not in columns:
        notices.append(
            f"Joined the scattered rows of {counted(len(resumed), 'list')} in file order."
        )
    return [_as_list(key[0], members) for key, members in lists.items()], notices


def _standardise_list_numbers(records: list[Record]) -> None:
    """1, 01 and 1.0 are one list. Lists may have names, but a name among numbers is a fault."""
    numbers = [_LIST_NUMBER.fullmatch(folded(fields["listnum"])) for _, fields in records]
    if 2 * sum(map(bool, numbers)) <= len(numbers):
        return
    for (row, fields), number in zip(records, numbers, strict=True):
        if number is None:
            cause = f"expected a whole number as listnum, found {fields['listnum']!r:.40}"
            raise InputError(cause, place=row.place)
        fields["listnum"] = number[1].lstrip("0") or "0"


def _padding_notices(rows: list[Row], delimiter: str) -> list[str]:
    """Counts the rows with spaces round a cell, which the reader of tables has removed."""
    written = (row.text.replace('"', "").split(delimiter) for row in rows if delimiter != " ")
    padded = sum(
        any(cell != cell.strip() and cell.strip() in row.cells for cell in cells)
        for row, cells in zip(rows, written, strict=False)
    )
    return [f"Trimmed stray spaces in {counted(padded, 'row')}."] if padded else []


def _is_aside(row: Row, header: Row) -> bool:
    is_comment = bool(_COMMENT.match(row.cells[0])) and sum(map(bool, row.cells)) < len(_REQUIRED)
    return is_comment or row.cells == header.cells


def _fields(row: Row, header: Row, columns: dict[str, int]) -> dict[str, str]:
    width = max(index for index, name in enumerate(header.cells) if name) + 1
    if any(row.cells[width:]):
        cause = "the row has more cells than the header; put quotes round an item with a comma"
        raise InputError(cause, place=row.place)
    fields = {name: row.cells[i] if i < len(row.cells) else "" for name, i in columns.items()}
    for name in ("id", "listnum"):
        if not fields[name]:
            raise InputError(f"the {name} is missing", place=row.place)
    for name, index in columns.items():
        if index >= len(row.cells) and name != "item":
            raise InputError(f"the row ends before its {name}", place=row.place)
    if "\n" in fields["item"] and fields["item"].count(",") >= len(_REQUIRED) - 1:
        raise InputError("a quotation mark runs on over other rows", place=row.place)
    return fields


def _selected(
    records: list[Record],
    column: str,
    wanted: tuple[str, ...],
    columns: dict[str, int],
    notices: list[str],
) -> list[Record]:
    if column not in columns or not records:
        if wanted and records:
            raise InputError(f"there is no column {column!r} to choose by")
        return records
    present = dict.fromkeys(folded(fields[column]) for _, fields in records)
    if not wanted:
        if column == "category" and len(present) > 1:
            cause = f"it has {len(present)} categories; choose with --category"
            raise InputError(f"{cause}: {listed(present, 20)}")
        return records
    chosen = set(map(folded, wanted))
    if missing := sorted(chosen - present.keys()):
        cause = f"no row has the {column} {missing[0]!r:.40}; there are {listed(present, 20)}"
        raise InputError(cause)
    kept = [record for record in records if folded(record[1][column]) in chosen]
    if others := len(records) - len(kept):
        names = listed(name for name in present if name not in chosen)
        notices.append(f"Left out {counted(others, 'row')} of another {column}: {names}.")
    return kept


def _as_list(participant: str, members: list[Record]) -> RawList:
    first = members[0][1]
    if "itemnum" in first:
        members = sorted(members, key=lambda member: _position(*member))
    name = f"{first['id']} list {first['listnum']}"
    return RawList(name, participant, [fields["item"] for _, fields in members])


def _position(row: Row, fields: dict[str, str]) -> int:
    return natural(fields["itemnum"], "an itemnum", 10**9, row.place)


def _from_lines(table: Table) -> tuple[list[RawList], list[str]]:
    every = {row.line: row for row in table.rows()}
    rows = [row for row in every.values() if not _COMMENT.match(row.text)]
    _require_one_separator(rows, table.delimiter)
    notices = _padding_notices(rows, table.delimiter)
    if comments := len(every) - len(rows):
        notices.append(f"Skipped {counted(comments, 'comment line')}.")
    lists = [RawList(row.place, row.line, _items(row)) for row in rows]
    if table.delimiter != " " and _is_headless_table([entry.items for entry in lists]):
        raise InputError("it looks like a row for each item, which needs a header: id,listnum,item")
    if single := [entry.name for entry in lists if len(entry.items) == 1]:
        notices.append(f"Read {counted(len(single), 'line')} as a single word: {listed(single)}.")
    blank = [n for n in range(min(every, default=0), max(every, default=0)) if n not in every]
    return lists + [RawList(f"line {number}", number, []) for number in blank], notices


def _items(row: Row) -> list[str]:
    if any("\n" in cell for cell in row.cells):
        raise InputError("a quotation mark is not closed on its line", place=row.place)
    # A spreadsheet pads the shorter lists with empty cells.
    return list(row.cells[: max(index for index, cell in enumerate(row.cells) if cell) + 1])


def _require_one_separator(rows: list[Row], delimiter: str) -> None:
    unsplit = {
        row.place: QUOTED.sub("_", row.text.strip())
        for row in rows
        if delimiter == " " or len(row.cells) == 1
    }
    for mark in ";,":
        if strays := [place for place, line in unsplit.items() if mark in line]:
            cause = f"words are separated by {mark!r} here, but by {delimiter!r} on other lines"
            raise InputError(cause, place=strays[0])
    split = [row.place for row in rows if row.place not in unsplit]
    spaced = [place for place, line in unsplit.items() if " " in line]
    if split and len(spaced) > len(split):
        cause = f"words are separated by {delimiter!r} here, but by spaces on {spaced[0]}"
        raise InputError(cause, place=split[0])


def _is_headless_table(rows: list[list[str]]) -> bool:
    """Rows of one width, which mostly repeat an id and a list number, and go on with words."""
    if len(rows) < 4 or len({len(row) for row in rows}) > 1 or len(rows[0]) < len(_REQUIRED):
        return False
    return (
        all(row[1].strip().isdecimal() for row in rows)
        and not all(cell.strip().isdecimal() for row in rows for cell in row[2:])
        and 2 * sum(row[:2] == after[:2] for row, after in pairwise(rows)) >= len(rows)
    )

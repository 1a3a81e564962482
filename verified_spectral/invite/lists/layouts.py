"""The two layouts of a file of lists: a row for each item, or a line for each list."""

import csv
import re
import unicodedata
from collections.abc import Hashable
from itertools import islice, pairwise
from typing import NamedTuple

from verified_spectral.common.errors import InputError
from verified_spectral.common.wording import counted
from verified_spectral.formats.tables import Row, find_delimiter, find_header, parse_rows
from verified_spectral.formats.text import listed, natural, numbered_lines

_REQUIRED = ("id", "listnum", "item")
_OPTIONAL = ("category", "group", "itemnum")
# Two of these on an early line make it a header, so that a table is never misread as lists.
_HEADINGS = frozenset(
    {*_REQUIRED, *_OPTIONAL, "rt", "list", "participant", "response", "subject", "trial", "word"}
)
_HEADER_LINES = 20
_MARKS = "\t;,"
_QUOTED = re.compile(r'"[^"\n]*"')
_LIST_NUMBER = re.compile(r"(-?[0-9]+)(?:[.,]0*)?")
# A comment, a Markdown fence, or Excel's declaration of the separator.
_COMMENT = re.compile(r"\s*(#|```|sep=.$)")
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


def parse_lists(text: str, selection: Selection) -> tuple[list[RawList], list[str]]:
    """The lists as they are written, and notices."""
    if not text.strip():
        return [], []
    if any(_is_header(line) for _, line in islice(numbered_lines(text), _HEADER_LINES)):
        return _from_table(text, selection)
    for column, wanted in selection._asdict().items():
        if wanted:
            raise InputError(f"it has one list a line, so there is no {column} to choose by")
    return _from_lines(text)


def _is_header(line: str) -> bool:
    cells = set(re.split(r'[\s,;|"]+', line.lower())) - {""}
    # A list may well hold two such words among many others.
    found = cells & _HEADINGS
    return len(found) >= 2 and ("listnum" in found or "id" in found or 2 * len(found) >= len(cells))


def _from_table(text: str, selection: Selection) -> tuple[list[RawList], list[str]]:
    rows = list(parse_rows(text))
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
    if padded := _count_padded(text, records):
        notices.append(f"Trimmed stray spaces in {counted(padded, 'row')}.")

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


def _count_padded(text: str, records: list[Record]) -> int:
    """The rows with spaces round a cell, which `parse_rows` has already removed."""
    delimiter, lines = find_delimiter(text), text.split("\n")
    raw = (_QUOTED.sub(_masked, lines[row.line - 1]).split(delimiter) for row, _ in records)
    return sum(any(cell != cell.strip() for cell in cells) for cells in raw)


def _masked(quoted: re.Match[str]) -> str:
    inside = quoted[0][1:-1]
    return "_" if inside == inside.strip() else "_ "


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


def _from_lines(text: str) -> tuple[list[RawList], list[str]]:
    every = list(enumerate(text.rstrip().split("\n"), start=1))
    lines = {number: line for number, line in every if not _COMMENT.match(line)}
    notices = []
    if comments := len(every) - len(lines):
        notices.append(f"Skipped {counted(comments, 'comment line')}.")
    separator = _separator(lines)
    lists = [
        RawList(f"line {number}", number, _items(line, separator, f"line {number}"))
        for number, line in lines.items()
    ]
    if separator != " " and _is_headless_table([entry.items for entry in lists if entry.items]):
        raise InputError("it looks like a row for each item, which needs a header: id,listnum,item")
    if single := [entry.name for entry in lists if len(entry.items) == 1]:
        notices.append(f"Read {counted(len(single), 'line')} as a single word: {listed(single)}.")
    return lists, notices


def _items(line: str, separator: str, place: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line
    try:
        items = next(csv.reader([line + "\n"], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"it is not valid CSV: {error}", place=place) from None
    if items and items[-1].endswith("\n"):
        raise InputError("a quotation mark is not closed on its line", place=place)
    # A spreadsheet pads the shorter lists with empty cells.
    while items and not items[-1].strip():
        items.pop()
    return items


def _separator(lines: dict[int, str]) -> str:
    """The mark that most lines have; a space if none has any."""
    bare = {number: _QUOTED.sub("_", line.strip()) for number, line in lines.items()}
    having = {mark: [n for n, line in bare.items() if mark in line] for mark in _MARKS + " "}
    whole = "".join(bare.values())
    best = max(_MARKS, key=lambda mark: (len(having[mark]), whole.count(mark)))
    marked = set(having[best])
    if not marked or (best == "\t" and marked.isdisjoint(having[" "]) and having[" "]):
        best, marked = " ", set()
    for mark in ";,":
        if strays := [number for number in having[mark] if number not in marked]:
            cause = f"words are separated by {mark!r} here, but by {best!r} on other lines"
            raise InputError(cause, place=f"line {strays[0]}")
    spaced = [number for number in having[" "] if number not in marked]
    if marked and len(spaced) > len(marked):
        cause = f"words are separated by {best!r} here, but by spaces on line {spaced[0]}"
        raise InputError(cause, place=f"line {min(marked)}")
    return best


def _is_headless_table(rows: list[list[str]]) -> bool:
    """Rows of one width, which mostly repeat an id and a list number, and go on with words."""
    if len(rows) < 4 or len({len(row) for row in rows}) > 1 or len(rows[0]) < len(_REQUIRED):
        return False
    return (
        all(row[1].strip().isdecimal() for row in rows)
        and not all(cell.strip().isdecimal() for row in rows for cell in row[2:])
        and 2 * sum(row[:2] == after[:2] for row, after in pairwise(rows)) >= len(rows)
    )

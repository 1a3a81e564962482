"""The two layouts of a file of lists: a row for each item, or a row for each list."""

import re
from collections import Counter
from collections.abc import Hashable
from itertools import islice, pairwise
from statistics import mode
from typing import NamedTuple

from verified_spectral.common.errors import InputError
from verified_spectral.common.wording import counted
from verified_spectral.formats.options import chosen
from verified_spectral.formats.source import Source
from verified_spectral.formats.spreadsheet import Frame
from verified_spectral.formats.tables import (
    QUOTED,
    TABLE_SUFFIXES,
    Header,
    Row,
    Table,
    find_header,
    own_columns,
)
from verified_spectral.formats.text import (
    as_whole,
    content_lines,
    folded,
    is_numbering,
    listed,
    natural,
    numbered_lines,
    recur,
    shape,
)

_REQUIRED = ("id", "listnum", "item")
_OPTIONAL = ("category", "group", "itemnum")
# Two of these on an early line make it a header, so that a table is never misread as lists.
_HEADINGS = frozenset(
    {*_REQUIRED, *_OPTIONAL, "rt", "list", "participant", "response", "subject", "trial", "word"}
)
_HEADER_LINES = 20
_SAMPLE_LINES, _FEWEST_LINES = 1_000, 4
_MARKS = "\t;,"
_LIST_NUMBER = re.compile(r"-?[0-9]+")
_WHOLE_LIST = re.compile(r"\w\w\W*[,;|].*\w\w\W*[,;|]|\w\W?, .*\w\W?, ")
# A comment, or a Markdown fence.
_COMMENT = re.compile(r"\s*(#|```)")

_HEADER_ADVICE = (
    "A row for each item needs a header: id,listnum,item, or names for --column and --group-by. "
    "For a row for each list, make the header word1,word2,… or id,word1,word2,…"
)

# A row, and its cells by the name of their column.
Record = tuple[Row, dict[str, str]]


class RawList(NamedTuple):
    name: str
    participant: Hashable
    items: list[str]


class Selection(NamedTuple):
    category: tuple[str, ...]
    group: tuple[str, ...]


def parse_lists(source: Source, selection: Selection) -> tuple[list[RawList], list[str]]:
    """The lists as they are written, and notices."""
    top = islice(numbered_lines(source.head), _HEADER_LINES)
    is_known = chosen().names_columns or isinstance(source, Frame)
    has_header = is_known or any(_is_header(line) for _, line in top)
    table = Table(source) if has_header else Table(source, _MARKS)
    if header := _wide_header(table.top):
        return _from_table(table, header, selection)
    if has_header:
        return _from_table(table, _long_header(table.top), selection)
    for column, wanted in selection._asdict().items():
        if wanted:
            raise InputError(f"it has one list a line, so there is no {column} to choose by")
    lines = [line for _, line in content_lines(QUOTED.sub("_", source.head)) if " " in line]
    if table.delimiter == "\t" and lines and not any("\t" in line for line in lines):
        table.delimiter = " "  # Some lines have tabs where others have spaces.
    return _from_lines(table)


def _is_header(line: str) -> bool:
    cells = set(re.split(r'[\s,;|"]+', line.lower())) - {""}
    # A list may well hold two such words among many others.
    found = cells & _HEADINGS
    if re.match(r'(?i)"?(id|participant|subject)(_?id)?"?[,;\t]', line):
        return True
    return len(found) >= 2 and ("listnum" in found or "id" in found or 2 * len(found) >= len(cells))


def _long_header(rows: list[Row]) -> Header:
    """A row for each item. With --group-by, that column is the id, and needs no listnum."""
    item, owner = chosen().column or "item", chosen().group_by
    try:
        header = find_header(
            rows, [owner, item] if owner else ["id", "listnum", item], ("listnum", *_OPTIONAL)
        )
    except InputError as error:
        advice = "--column names the column of words, and --group-by the one that separates lists"
        raise InputError(f"{error.cause}. {advice}", place=error.place) from None
    header.columns |= {"item": header.position(item), "id": header.position(owner or "id")}
    return header


def _wide_header(rows: list[Row]) -> Header | None:
    """A row for each list, under names that are numbered, such as Response_01 or V1."""
    for position, row in enumerate(rows[:_HEADER_LINES] if not chosen().names_columns else ()):
        header = Header(row, rows[position + 1 :])
        shapes = [shape(name.casefold()) for name in header.names]
        numbered = mode([name for name in shapes if "0" in name] or [""])
        columns = [column for column, name in enumerate(shapes) if name == numbered]
        if not numbered or len(columns) < max(2, len(shapes) / 2) or not header.body:
            continue
        below = {shape(r.cells[c].casefold()) for r in header.body for c in columns if r.cells[c:]}
        # Words may be numbered too. Above numbers, only pandas's empty corner shows a header.
        if numbered in below and (numbered != "0" or row.cells[0]):
            return None
        if re.fullmatch(r"(p|s|id|list|subj|subject|participant)[\W_]*0", numbered):
            raise InputError(
                "it seems to have a column for each list; transpose it", place=row.place
            )
        columns.sort(key=lambda column: int(re.sub(r"\D", "", header.names[column])[:18]))
        header.columns = {f"item {column}": column for column in columns}
        header.columns |= {name: shapes.index(name) for name in Selection._fields if name in shapes}
        others = [column for column in range(columns[0]) if column not in header.columns.values()]
        named = [column for column in others if shapes[column] in ("id", "participant", "subject")]
        if others:
            header.columns["id"] = (named or others)[0]
        return header
    return None


def _from_table(
    table: Table, header: Header, selection: Selection
) -> tuple[list[RawList], list[str]]:
    above = sum(row.line < header.row.line for row in table.top)
    notices = [f"Skipped {counted(above, 'line')} above the header."] if above else []
    body = [row for row in table.rows() if row.line > header.row.line]
    records = [(row, fields) for row in body if (fields := _fields(row, header))]
    if asides := len(body) - len(records):
        notices.append(f"Skipped {counted(asides, 'row')} of comments or repeated headers.")
    for column, wanted in selection._asdict().items():
        records = _selected(records, column, wanted, header.columns, notices)
    notices += _padding_notices([row for row, _ in records], table.delimiter)
    people = _participants({fields["id"] for _, fields in records}, notices)
    if "item" not in header.columns:
        notices.append(f"Read each row below line {header.row.line} as a list.")
        return [
            RawList(
                row.place,
                people[fields["id"]],
                _unpadded([cell for name, cell in fields.items() if name.startswith("item ")]),
            )
            for row, fields in records
        ], notices

    _standardise_list_numbers(records)
    lists: dict[tuple[str, ...], list[Record]] = {}
    previous, resumed = None, set()
    for row, fields in records:
        key = (
            people[fields["id"]],
            *(folded(fields.get(name, "")) for name in ("listnum", *Selection._fields)),
        )
        if key != previous and key in lists:
            resumed.add(key)
        lists.setdefault(key, []).append((row, fields))
        previous = key
    if resumed and "itemnum" not in header.columns:
        notices.append(
            f"Joined the scattered rows of {counted(len(resumed), 'list')} in file order."
        )
    return [_as_list(key[0], members) for key, members in lists.items()], notices


def _participants(ids: set[str], notices: list[str]) -> dict[str, str]:
    """Each id in lower case, unless that would join two participants."""
    counts = Counter(map(folded, ids))
    if alike := sorted(name for name in ids if counts[folded(name)] > 1):
        notices.append(f"The ids {listed(alike)} look alike, but are different participants.")
    return {name: name if counts[folded(name)] > 1 else folded(name) for name in ids}


def _standardise_list_numbers(records: list[Record]) -> None:
    """1, 01 and 1.0 are one list. Lists may have names, but a name among numbers is a fault."""
    numbers = [_LIST_NUMBER.fullmatch(as_whole(folded(fields["listnum"]))) for _, fields in records]
    if 2 * sum(map(bool, numbers)) <= len(numbers):
        return
    for (row, fields), number in zip(records, numbers, strict=True):
        if number is None:
            cause = f"expected a whole number as listnum, found {fields['listnum']!r:.40}"
            raise InputError(cause, place=row.place)
        fields["listnum"] = number[0].lstrip("0") or "0"


def _padding_notices(rows: list[Row], delimiter: str) -> list[str]:
    """Counts the rows with spaces round a cell, which the reader of tables has removed."""
    written = (row.text.replace('"', "").split(delimiter) for row in rows if delimiter != " ")
    padded = sum(
        any(cell != cell.strip() and cell.strip() in row.cells for cell in cells)
        for row, cells in zip(rows, written, strict=False)
    )
    return [f"Trimmed stray spaces in {counted(padded, 'row')}."] if padded else []


def _fields(row: Row, header: Header) -> dict[str, str] | None:
    """None for a repeated header and, as in SNAFU, for any row that begins with #."""
    if _COMMENT.match(row.cells[0]) or row.cells == header.row.cells:
        return None
    fields = header.fields(row, required=("id", "listnum")) or {}
    for name in _OPTIONAL:
        if header.columns.get(name, 0) >= len(row.cells):
            raise InputError(f"the row ends before its {name}", place=row.place)
    if "\n" in (item := fields.get("item", "")) and item.count(",") >= len(_REQUIRED) - 1:
        raise InputError("a quotation mark runs on over other rows", place=row.place)
    return {"id": row.place, "listnum": "0"} | fields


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
    asked = set(map(folded, wanted))
    if missing := sorted(asked - present.keys()):
        cause = f"no row has the {column} {missing[0]!r:.40}; there are {listed(present, 20)}"
        raise InputError(cause)
    kept = [record for record in records if folded(record[1][column]) in asked]
    if others := len(records) - len(kept):
        names = listed(name for name in present if name not in asked)
        notices.append(f"Left out {counted(others, 'row')} of another {column}: {names}.")
    return kept


def _as_list(participant: str, members: list[Record]) -> RawList:
    first = members[0][1]
    if "itemnum" in first:
        members.sort(
            key=lambda item: natural(
                as_whole(item[1]["itemnum"]), "an itemnum", 10**9, item[0].place
            )
        )
    name = f"{first['id']} list {first['listnum']}"
    return RawList(name, participant, [fields["item"] for _, fields in members])


def _from_lines(table: Table) -> tuple[list[RawList], list[str]]:
    every = {row.line: row for row in table.rows()}
    rows = [row for row in every.values() if not _COMMENT.match(row.text)]
    _require_one_separator(rows, table.delimiter)
    notices = _padding_notices(rows, table.delimiter)
    if comments := len(every) - len(rows):
        notices.append(f"Skipped {counted(comments, 'comment line')}.")
    lists = [RawList(row.place, row.line, _items(row)) for row in rows]
    filled = [entry.items for entry in lists if entry.items][:_SAMPLE_LINES]
    if 3 * sum(any(map(_WHOLE_LIST.search, items)) for items in filled) > len(filled):
        raise InputError("a cell seems to hold a whole list; give each word a cell of its own")
    numbered = _numbered_columns(filled)
    has_ids = numbered == [0] and len({shape(items[0]) for items in filled}) == 1
    if doubt := _doubt(filled, numbered, has_ids):
        # `simulate` may have written any lists that spaces separate.
        if numbered or table.delimiter != " " or table.source.suffix in TABLE_SUFFIXES:
            raise InputError(f"{doubt}. {_HEADER_ADVICE}")
        notices.append(f"Read each line as a list, but {doubt}. {_HEADER_ADVICE}.")
    if has_ids:
        notices.append("Read the first cell of each row as its participant.")
        lists = [RawList(name, items[0], items[1:]) for name, _, items in lists if items]
    elif filled and (is_numbering(filled[0]) or is_numbering([items[0] for items in filled])):
        notices.append(
            "The first row or column counts up. If it is a header or an index, remove it."
        )
    if single := [entry.name for entry in lists if len(entry.items) == 1]:
        notices.append(f"Read {counted(len(single), 'line')} as a single word: {listed(single)}.")
    blank = [n for n in range(min(every, default=0), max(every, default=0)) if n not in every]
    return lists + [RawList(f"line {number}", number, []) for number in blank], notices


def _items(row: Row) -> list[str]:
    if any("\n" in cell for cell in row.cells):
        raise InputError("a quotation mark is not closed on its line", place=row.place)
    return _unpadded(list(row.cells))


def _unpadded(items: list[str]) -> list[str]:
    """Spreadsheets pad the shorter lists with empty cells, and R with NA."""
    while items and items[-1] in ("", "NA"):
        items.pop()
    return items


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


def _numbered_columns(rows: list[list[str]]) -> list[int]:
    """The columns of numbers, or of ids such as p1 and p2, beside words of another form."""
    shapes = [list(map(shape, row)) for row in rows]
    words = {row[-1] for row in shapes}
    columns = enumerate(zip(*shapes, strict=False)) if len(rows) > 1 else ()
    return [c for c, column in columns if all("0" in s and s not in words for s in column)]


def _doubt(rows: list[list[str]], numbered: list[int], has_ids: bool) -> str | None:
    """Why the lines may be no lists, whose words recur in other lines and in other positions."""
    if len(rows) < _FEWEST_LINES:
        return None
    top, *body = rows
    words_recur = recur([word for row in body for word in row[1:]])
    is_even = set(map(len, body)) == {len(top)} != {1}
    for column in numbered or own_columns(body):
        cells = [row[column] for row in body]
        repeats = sum(cell == after for cell, after in pairwise(cells))
        is_grouped = is_even and 2 * repeats >= len(cells) and cells[0] != cells[-1]
        are_ids = numbered or (words_recur and len(set(cells)) == len(cells))
        if is_grouped or (are_ids and not has_ids):
            return f"column {column + 1} seems to hold no words: {listed(dict.fromkeys(cells), 3)}"
    is_apart = set(top).isdisjoint(word for row in body for word in row)
    if words_recur and is_apart and len(top) >= max(2, *map(len, body)):
        return f"the first line, {listed(top, 3)}, seems to be a header"
    return None

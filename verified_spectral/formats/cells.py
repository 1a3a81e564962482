"""Writing the cells of a CSV file, so that a spreadsheet shows each name as text."""

import re
from collections.abc import Iterable, Sequence

# A spreadsheet runs a cell that starts so as a formula, and the reader of lists skips a comment.
# An apostrophe in front prevents both.
_NEEDS_GUARD = re.compile(r"'*\s*[=+\-@#]")
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]')


def guarded(word: str) -> str:
    return f"'{word}" if _NEEDS_GUARD.match(word) else word


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell) else cell


def csv_text(rows: Iterable[Sequence[str | float]]) -> str:
    return "".join(",".join(map(csv_cell, row)) + "\n" for row in rows)


def csv_cell(value: str | float, *, quote: bool = False) -> str:
    if not isinstance(value, str):
        return repr(value)
    text = guarded(value)
    return '"' + text.replace('"', '""') + '"' if quote or _NEEDS_QUOTES.search(text) else text

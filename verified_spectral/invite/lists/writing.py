"""Writing lists and other tables of words, so that a spreadsheet shows each word as text."""

import os
import re
from collections.abc import Iterable, Sequence

from verified_spectral.common.files import PathLike, write_text

# A spreadsheet runs a cell that starts so as a formula, and the reader of lists skips a comment.
# An apostrophe in front prevents both.
_NEEDS_GUARD = re.compile(r"'*\s*[=+\-@#]")
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]')


def guarded(word: str) -> str:
    return f"'{word}" if _NEEDS_GUARD.match(word) else word


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell) else cell


def csv_text(rows: Iterable[Sequence[str | float]]) -> str:
    return "".join(",".join(map(_cell, row)) + "\n" for row in rows)


def write_lists(path: PathLike, lists: Sequence[Sequence[str]]) -> None:
    """One list a line; for a .csv file, SNAFU's layout with a participant for each list."""
    if os.fspath(path).lower().endswith(".csv"):
        rows = [(number, 0, word) for number, items in enumerate(lists, 1) for word in items]
        text = csv_text([("id", "listnum", "item"), *rows])
    else:
        # On one line, and in quotes, a word with spaces is one word even where it stands alone.
        words = {word: " ".join(word.split()) for items in lists for word in items}
        cells = {word: _cell(flat, quote=" " in flat) for word, flat in words.items()}
        text = "".join(" ".join(cells[word] for word in items) + "\n" for items in lists)
    write_text(path, text)


def _cell(value: str | float, *, quote: bool = False) -> str:
    if not isinstance(value, str):
        return repr(value)
    text = guarded(value)
    return '"' + text.replace('"', '""') + '"' if quote or _NEEDS_QUOTES.search(text) else text

"""The statements of Cassandra's .pomdp format. Line breaks mean nothing in it.

The text is cut at its colons, and the values between them are split only when they are needed.
So states and actions may be called `start` or `R`, and a surplus of values costs no time.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from verified_spectral.common.errors import InputError
from verified_spectral.formats.limits import MAX_CELLS

_PREAMBLE = ("discount", "values", "states", "actions", "observations")
_STARTS = ("start", "start include", "start exclude")
_TABLES = ("T", "O", "R")
_WORD = re.compile(r"\S+")
# As in pomdp-solve, a sign is a token of its own, and no space need follow a star or a number.
_NUMBER = re.compile(r"(?:[-+]\s*)?(?:[\d.]+(?:[eE][-+]?\d+)?(?=[-+])|\S+)")
_SELECTOR = re.compile(r"\*|\d+(?=[-+]\s*\d|uniform|identity|reset)|\S+")
_HEADING = re.compile(r"(?:[\d.]+(?=[TOR]\Z))?((?i:start\s+(?:in|ex)clude)|\S+)\Z")


class Word(NamedTuple):
    text: str
    line: int


class Statement(NamedTuple):
    """`heading : selector : … body`, where `body` is the text of the values."""

    heading: str
    line: int
    selectors: tuple[Word, ...]
    body: Word

    def values(self, most: int) -> list[Word]:
        """The values, of which only one past `most` is read."""
        is_numeric = self.heading in (*_TABLES, "discount")
        return list(islice(_words(self.body, _NUMBER if is_numeric else _WORD), most + 1))


def fault(where: Statement | Word, cause: str) -> InputError:
    return InputError(cause, place=f"line {where.line}")


def parse_statements(text: str) -> Iterator[Statement]:
    if text.count(":") > MAX_CELLS:
        raise InputError(f"it has more than {MAX_CELLS:,} colons")
    pieces = _pieces(re.sub("#.*", "", text))
    before, heading = _cut_heading(*next(pieces))
    if stray := next(_words(before, _WORD), None):
        cause = (
            f"did not expect {stray.text!r:.40} here; a statement is like 'T: action : state ...'"
        )
        raise fault(stray, cause)
    selectors: list[Word] = []
    for piece, is_last in pieces:
        if heading.text in _TABLES:
            if (name := _SELECTOR.search(piece.text)) is None:
                cause = (
                    "the file ends in the middle of a statement" if is_last else "expected a name"
                )
                raise fault(piece, cause)
            selectors.append(Word(name[0], piece.line + piece.text.count("\n", 0, name.start())))
            piece = Word(piece.text[name.end() :], selectors[-1].line)
            if not (is_last or _WORD.search(piece.text)):
                continue
        body, following = _cut_heading(piece, is_last)
        yield Statement(heading.text, heading.line, tuple(selectors), body)
        heading, selectors = following, []


def _pieces(text: str) -> Iterator[tuple[Word, bool]]:
    """The text between colons, and whether it is the last."""
    start, line = 0, 1
    while (end := text.find(":", start)) >= 0:
        yield Word(text[start:end], line), False
        start, line = end + 1, line + text.count("\n", start, end)
    yield Word(text[start:], line), True


def _cut_heading(piece: Word, is_last: bool) -> tuple[Word, Word]:
    """The piece without the next statement's heading, which ends it, and that heading."""
    text = piece.text.rstrip()
    found = _HEADING.search(text[-100:])
    if is_last:
        return piece, piece
    start = len(text) - len(found[1]) if found else len(text)
    name, line = " ".join(text[start:].split()), piece.line + text.count("\n", 0, start)
    if name not in _TABLES and (name := name.lower()) not in (*_PREAMBLE, *_STARTS):
        raise InputError(
            f"{text[start:] + ':'!r:.40} is not part of the .pomdp format, whose statements are "
            f"{', '.join(_PREAMBLE)}, start, T, O and R",
            place=f"line {line}",
        )
    return Word(text[:start], piece.line), Word(name, line)


def _words(body: Word, pattern: re.Pattern[str]) -> Iterator[Word]:
    line, position = body.line, 0
    for word in pattern.finditer(body.text):
        line, position = line + body.text.count("\n", position, word.start()), word.start()
        yield Word("".join(word[0].split()), line)

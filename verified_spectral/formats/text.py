"""Lines, whole numbers and messages, as all readers of text need them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from verified_spectral.common.errors import InputError


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Adds the file's name to an `InputError` that has none."""
    try:
        yield
    except InputError as error:
        raise error.in_file(file) from None


def split_lines(text: str) -> Iterator[str]:
    """Each line with its end, one at a time: a list of very many would dwarf the text."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number."""
    for number, line in enumerate(split_lines(text), start=1):
        if stripped := line.strip():
            yield number, stripped


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """As `numbered_lines`, without the lines that begin with #."""
    return ((number, line) for number, line in numbered_lines(text) if not line.startswith("#"))


def folded(text: str) -> str:
    """In lower case, with single spaces, composed accents and letters of ordinary width."""
    return " ".join(
        unicodedata.normalize("NFKC", re.sub("[\ufeff\u200b]", "", text)).lower().split()
    )


def natural(token: str, meaning: str, below: int, place: str) -> int:
    """An index or a count, written in decimal digits."""
    if not (token.isascii() and token.isdecimal()):
        raise InputError(f"expected {meaning}, a whole number, found {token!r:.40}", place=place)
    if len(token) > 18 or int(token) >= below:
        raise InputError(f"expected {meaning} below {below:,}, found {token:.40}", place=place)
    return int(token)


def listed(names: Iterable[object], most: int = 6) -> str:
    """The first few of some names, for a message."""
    shown = [f"{name!r:.40}" for name in islice(names, most + 1)]
    return ", ".join(shown[:most] + ["…"] * (len(shown) > most))

"""Lines, whole numbers and messages, as all readers of text need them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from verified_spectral.common.errors import InputError

# 3.0, 3,0, or numpy.savetxt's 3.000000000000000000e+00.
_DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]*([eE][-+]?[0-9]{1,2})?|,00?)")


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


def as_whole(cell: str) -> str:
    """A whole number that was saved as a float, in plain digits. Any other cell stays as it is."""
    if _DECIMAL.fullmatch(cell) and (number := float(cell.replace(",", "."))).is_integer():
        return str(int(number))
    return cell


def shortened(cell: str) -> str:
    """numpy.savetxt writes a float with 19 digits. Like any float, it stands for its shortest."""
    if len(cell) in (24, 25) and _DECIMAL.fullmatch(cell) and f"{float(cell):.18e}" == cell:
        return as_whole(repr(float(cell)))
    return cell


def shape(cell: str) -> str:
    """The cell with 0 for each number in it, so that dates, or u1 and u2, are alike."""
    return re.sub(r"[-+]?\d+(\.\d*)?(e[-+]?\d+)?", "0", cell)


def recur(cells: Sequence[str]) -> bool:
    """Whether the cells repeat as symbols do: at most half of them are new."""
    return 2 * len(set(cells)) <= len(cells)


def is_numbering(cells: Sequence[str]) -> bool:
    """Whether the cells count up from 0, 1 or 2; a header may have taken the first number."""
    counts = ([str(first + n) for n in range(len(cells))] for first in (0, 1, 2))
    return len(cells) > 2 and list(map(as_whole, cells)) in counts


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

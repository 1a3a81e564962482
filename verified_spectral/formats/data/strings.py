"""The string files of PAutomaC and SPiCe: `count alphabet`, then `length symbols…` a line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

import numpy as np

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.common.errors import InputError
from verified_spectral.formats.data.symbols import Vocabulary
from verified_spectral.formats.limits import MAX_STRINGS
from verified_spectral.formats.text import natural, numbered_lines
from verified_spectral.numerics.trajectories import IndexArray

_HEADER = re.compile(r"([1-9][0-9]{0,17})\s+[1-9][0-9]*")


@dataclass(frozen=True, eq=False)
class StringsFile:
    """Independent finite strings, as arrays of indices into `alphabet`, with no end symbol."""

    alphabet: tuple[str, ...]
    strings: list[IndexArray] = field(repr=False)
    notices: tuple[str, ...] = ()


def is_strings(head: str, name: str) -> bool:
    """Whether a file starts like a string file. A few wrong lines should not hide that."""
    lines = [line for _, line in islice(_content_lines(head), 200)]
    header = _HEADER.fullmatch(lines[0]) if len(lines) > 1 else None
    if header is None:
        return False
    if re.search(r"(?i)\.(train|test)(\.gz)?$|pautomac|spice", name):
        return True
    rows = [line.split() for line in lines[1:]]
    fitting = sum(row[0] == str(len(row) - 1) for row in rows)
    if int(header[1]) == len(rows) and fitting:
        return True
    # Two columns of numbers fit whenever the first is 1.
    return 2 * fitting > len(rows) and any(len(row) != 2 for row in rows)


def parse_strings(text: str, alphabet: Sequence[str] | None) -> StringsFile:
    lines = _content_lines(text)
    number, header = next(lines)
    written_count, written_size = header.split()
    count = natural(written_count, "a number of strings", MAX_STRINGS + 1, f"line {number}")
    # One place is kept for the end symbol.
    size = natural(written_size, "a number of symbols", MAX_SYMBOLS, f"line {number}")
    alphabet = tuple(alphabet or map(str, range(size)))
    vocabulary = Vocabulary(alphabet)

    @cache
    def index(token: str) -> int:
        return vocabulary.number(str(natural(token, "a symbol", size, "")))

    strings = []
    for number, line in islice(lines, count):
        length, *tokens = line.split()
        if length != str(len(tokens)):
            cause = f"it gives the length {length!r:.20}, but has {len(tokens)} symbols"
            raise InputError(cause, place=f"line {number}")
        string: list[int] = []
        try:
            string.extend(map(index, tokens))
        except InputError as error:
            place = f"line {number}, position {len(string) + 1}"
            raise InputError(error.cause, place=place) from None
        strings.append(np.array(string, dtype=np.int64))
    if (found := len(strings) + sum(1 for _ in lines)) != count:
        raise InputError(
            f"its header declares {count:,} strings, but it has {found:,}; if it is one "
            "trajectory, use --symbols words"
        )
    return StringsFile(alphabet, strings)


def _content_lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in numbered_lines(text) if not line.startswith("#"))

"""The string files of PAutomaC, SPiCe and Abbadingo: `count alphabet`, then a string a line."""

from collections.abc import Sequence
from functools import cache
from itertools import islice

import numpy as np

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.common.errors import InputError
from verified_spectral.formats.data.sequences import StringsFile
from verified_spectral.formats.data.symbols import Vocabulary
from verified_spectral.formats.limits import MAX_STRINGS
from verified_spectral.formats.recognition import is_labelled
from verified_spectral.formats.source import Source
from verified_spectral.formats.text import content_lines, listed, natural


def read_strings(source: Source, alphabet: Sequence[str] | None) -> StringsFile:
    lines = content_lines(source.text())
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

    top = [line.split() for _, line in islice(content_lines(source.head), 1, 200)]
    has_labels = sum(map(is_labelled, top)) > sum(row[0] == str(len(row) - 1) for row in top)
    strings, labels = [], set()
    for number, line in islice(lines, count):
        words = line.split()
        if has_labels and len(words) > 1:
            labels.add(words.pop(0))
        length, *tokens = words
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
    notices = source.notices
    if len(labels) > 1:
        notices.append(f"Ignored the labels {listed(sorted(labels))}: rejected strings count too.")
    return StringsFile(alphabet, strings, tuple(notices))

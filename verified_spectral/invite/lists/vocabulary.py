"""A file that fixes the vocabulary of a fit: a word a line."""

import csv

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.formats.cells import unguarded
from verified_spectral.formats.source import Source
from verified_spectral.formats.text import content_lines, folded, naming

_HEADERS = ("word", "words", "item", "items")


def read_vocabulary(path: PathLike) -> list[str]:
    """The different words in their order, in the lower case that lists are given."""
    words = []
    with naming(path):
        for number, line in content_lines(Source(path).text()):
            cells = [cell for cell in next(csv.reader([line[:10_000]])) if cell.strip()]
            if len(cells) > 1:
                cause = "expected one word; put one that has a comma in quotation marks"
                raise InputError(cause, place=f"line {number}")
            words += [folded(unguarded(cell)) for cell in cells]
    return list(dict.fromkeys(words[1:] if words and words[0] in _HEADERS else words))

"""A file that fixes the vocabulary of a fit: a word a line."""

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.formats.cells import unguarded
from verified_spectral.formats.recognition import recognise
from verified_spectral.formats.tables import Table
from verified_spectral.formats.text import folded, naming

_HEADERS = ("word", "words", "item", "items")


def read_vocabulary(path: PathLike) -> list[str]:
    """The different words in their order, in the lower case that lists are given."""
    words = []
    with naming(path):
        for row in Table(recognise(path, is_data=False)[0], ",", ",").rows():
            cells = [] if row.text.lstrip().startswith("#") else list(filter(None, row.cells))
            if len(cells) > 1:
                cause = "expected one word; put one that has a comma in quotation marks"
                raise InputError(cause, place=row.place)
            words += [folded(unguarded(cell)) for cell in cells]
    return list(dict.fromkeys(words[1:] if words and words[0] in _HEADERS else words))

"""A file that fixes the vocabulary of a fit: a word a line."""

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.formats.cells import unguarded
from verified_spectral.formats.recognition import recognise
from verified_spectral.formats.tables import Table
from verified_spectral.formats.text import as_whole, folded, is_numbering, naming

# The last two are what pandas and R put above a column without a name.
_HEADERS = ("word", "words", "item", "items", "0", "x")


def read_vocabulary(path: PathLike) -> list[str]:
    """The different words in their order, in the lower case that lists are given."""
    with naming(path):
        table = Table(recognise(path, is_data=False)[0], "\t;,", ",")
        rows = [row for row in table.rows() if not row.text.lstrip().startswith("#")]
        has_index = table.width == 2 and is_numbering([row.cells[0] for row in rows[1:]])
        words = []
        for row in rows:
            cells = list(filter(None, row.cells[has_index:]))
            if len(cells) > 1:
                cause = "expected one word; put one that has a comma in quotation marks"
                raise InputError(cause, place=row.place)
            words += [as_whole(folded(unguarded(cell))) for cell in cells]
    if has_index:
        has_header = not rows[0].cells[0].isdecimal()
    else:
        # Among numbers or letters, 0 and x are words.
        are_names = all(len(word) > 1 and not word.isdecimal() for word in words[1:])
        has_header = bool(words) and words[0] in _HEADERS and (len(words[0]) > 1 or are_names)
    return list(dict.fromkeys(words[has_header:]))

"""Writing lists of words."""

from collections.abc import Sequence

from verified_spectral.common.files import PathLike, suffix_of, write_text
from verified_spectral.formats.cells import csv_cell, csv_text, delimiter_for
from verified_spectral.formats.tables import TABLE_SUFFIXES


def write_lists(path: PathLike, lists: Sequence[Sequence[str]]) -> None:
    """One list a line; for a .csv or .tsv file, SNAFU's layout with a participant for each list."""
    delimiter = delimiter_for(path)
    if suffix_of(path) in TABLE_SUFFIXES:
        rows = [(number, 0, word) for number, items in enumerate(lists, 1) for word in items]
        text = csv_text([("id", "listnum", "item"), *rows], delimiter)
    else:
        # On one line, and in quotes, a word with spaces is one word even where it stands alone.
        words = {word: " ".join(word.split()) for items in lists for word in items}
        cells = {word: csv_cell(flat, quote=" " in flat) for word, flat in words.items()}
        text = "".join(" ".join(cells[word] for word in items) + "\n" for items in lists)
    write_text(path, text)

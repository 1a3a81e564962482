"""Writing a trajectory as symbols separated by white space."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from verified_spectral.common.files import PathLike, suffix_of, writing
from verified_spectral.formats.cells import delimiter_for, guarded
from verified_spectral.formats.data.symbols import SYMBOLS_PER_LINE, spelling
from verified_spectral.formats.tables import TABLE_SUFFIXES
from verified_spectral.formats.text import naming
from verified_spectral.numerics.trajectories import CHUNK, as_indices


def write_trajectory(path: PathLike, chunks: Iterable[Any], alphabet: Sequence[str]) -> int:
    """Writes arrays of indices as text, whole or not at all, and returns the number of symbols."""
    delimiter_for(path)
    if suffix_of(path) in TABLE_SUFFIXES:
        alphabet = [guarded(symbol) for symbol in alphabet]
    with naming(path):
        spellings = [spelling(symbol) for symbol in alphabet]
    # Each symbol before a space, and then each before a line end, padded with zero bytes.
    table = np.array([text + end for end in (b" ", b"\n") for text in spellings])
    step, count, last = min(CHUNK, 8 * CHUNK // table.itemsize), 0, 0
    with writing(path) as stream:
        for piece in (chunk[n : n + step] for chunk in chunks for n in range(0, len(chunk), step)):
            # The last symbol is held back: the file's end decides what follows it.
            indices = np.concatenate([[last], as_indices(piece, alphabet, count)])
            indices[-count % SYMBOLS_PER_LINE : -1 : SYMBOLS_PER_LINE] += len(alphabet)
            padded = table.take(indices[0 if count else 1 : -1]).tobytes()
            stream.write(padded.translate(None, b"\0"))
            count, last = count + len(piece), int(indices[-1])
        if count:
            # Alone and bare, it would read as characters run together.
            stream.write(spelling(alphabet[last], quoted=count == 1 < len(alphabet[last])) + b"\n")
    return count

"""Writing a trajectory as symbols separated by white space."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from verified_spectral.common.files import PathLike, suffix_of, writing
from verified_spectral.formats.cells import delimiter_for, guarded
from verified_spectral.formats.data.symbols import SYMBOLS_PER_LINE, spelling
from verified_spectral.formats.data.tokenizer import grouped, spell
from verified_spectral.formats.tables import TABLE_SUFFIXES
from verified_spectral.formats.text import naming
from verified_spectral.numerics.trajectories import CHUNK, as_indices


def write_trajectory(path: PathLike, chunks: Iterable[Any], alphabet: Sequence[str]) -> int:
    """Writes arrays of indices as text, whole or not at all, and returns the number of symbols."""
    delimiter_for(path)
    if suffix_of(path) in TABLE_SUFFIXES:
        alphabet = [guarded(symbol) for symbol in alphabet]
    with naming(path):
        speller = _Speller(alphabet)
    with writing(path) as stream:
        stream.writelines(speller.texts(chunks))
    return speller.symbols


class _Speller:
    def __init__(self, alphabet: Sequence[str]) -> None:
        self._alphabet = alphabet
        spellings = [spelling(symbol) + b" " for symbol in alphabet]
        self._lengths = np.array([len(text) for text in spellings], dtype=np.int64)
        self._groups = np.concatenate([grouped(text) for text in spellings])
        sizes = (self._lengths + 7) // 8
        self._firsts = np.cumsum(sizes) - sizes
        self.symbols = 0

    def texts(self, chunks: Iterable[Any]) -> Iterator[memoryview | bytes]:
        """The file in pieces, each valid until the next is asked for."""
        longest = int(self._lengths.max())
        step = min(CHUNK, 8 * CHUNK // longest)
        out = np.empty(step * longest + 8, dtype=np.uint8)
        # The last symbol is held back: the file's end decides what follows it.
        held, last = b"", 0
        for chunk in chunks:
            for start in range(0, len(chunk), step):
                piece = as_indices(chunk[start : start + step], self._alphabet, self.symbols)
                left = SYMBOLS_PER_LINE - self.symbols % SYMBOLS_PER_LINE
                size = spell(
                    piece, self._groups, self._firsts, self._lengths, left, SYMBOLS_PER_LINE, out
                )
                self.symbols, last = self.symbols + len(piece), int(piece[-1])
                cut = size - self._lengths[last]
                yield from (held, out[:cut].data)
                held = out[cut:size].tobytes()
        if self.symbols == 1 and len(self._alphabet[last]) > 1:
            # Alone and bare, it would read as characters run together.
            yield spelling(self._alphabet[last], quoted=True) + b"\n"
        elif held:
            yield held[:-1] + b"\n"

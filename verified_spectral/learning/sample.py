"""The data to learn from, as one trajectory that can be read again and again."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.common.errors import InputError
from verified_spectral.core.words import checked_alphabet, new_end_symbol
from verified_spectral.formats.data.loading import StringsFile, open_data
from verified_spectral.formats.options import chosen
from verified_spectral.formats.text import listed
from verified_spectral.numerics.trajectories import (
    CHUNK,
    IndexArray,
    as_indices,
    flat_array,
    in_chunks,
    unchecked_indices,
)

_FILE_NAME = re.compile(r".*\.(txt|csv|tsv|xlsx|dat|gz|fa|fna|fasta|npy|train|test)", re.IGNORECASE)


@dataclass(frozen=True)
class Sample:
    """Strings are joined in a fixed random order, with the end symbol before and after each."""

    alphabet: tuple[str, ...]
    length: int
    # Each call starts again, and gives arrays of valid indices.
    chunks: Callable[[], Iterator[IndexArray]]
    # The number of strings; None for a trajectory.
    strings: int | None = None
    notices: tuple[str, ...] = ()

    @property
    def end(self) -> int:
        """The index of the end symbol, or −1."""
        return -1 if self.strings is None else len(self.alphabet) - 1

    @property
    def end_symbol(self) -> str | None:
        return None if self.strings is None else self.alphabet[-1]

    @property
    def plain_alphabet(self) -> tuple[str, ...]:
        return self.alphabet if self.strings is None else self.alphabet[:-1]

    @property
    def symbols(self) -> int:
        """The length, without the end symbols."""
        return self.length if self.strings is None else self.length - self.strings - 1

    def first(self, count: int) -> IndexArray:
        symbols, filled = np.empty(min(count, self.length), dtype=np.int64), 0
        for chunk in self.chunks():
            piece = chunk[: len(symbols) - filled]
            symbols[filled : filled + len(piece)] = piece
            filled += len(piece)
            if filled == len(symbols):
                break
        return symbols


def sequences_of(
    data: Any, alphabet: tuple[str, ...] | None = None, symbols: str = "auto"
) -> Sample | StringsFile:
    """From a path, a sequence of symbols, or a list of such sequences.

    Without `alphabet`, integers stand for the symbols "0", "1", …, and names are sorted.
    """
    if is_path(data):
        file = open_data(data, alphabet=alphabet, symbols=symbols)
        if isinstance(file, StringsFile):
            return file
        return Sample(file.alphabet, file.length, file.chunks, notices=file.notices)
    if chosen().names_columns or len(getattr(data, "columns", ())) > 1:
        data = _from_frame(data)
    if not isinstance(data, Iterable) or isinstance(data, Mapping | Set):
        cause = f"expected a sequence of symbols or a path, found {type(data).__name__}"
        raise InputError(cause, place="trajectory")
    # A column of a data frame may hold lists.
    is_array = hasattr(data, "__array__") and getattr(data, "dtype", None) != np.dtype(object)
    if not isinstance(data, str) and not is_array and getattr(data, "ndim", 1) == 1:
        data = list(data)
        if any(_is_string(item) for item in data[:1]):
            return _from_strings(data, alphabet)
    if alphabet is None:
        data = _symbols(data)
        alphabet = _alphabet_of(data)
    indices = unchecked_indices(data, alphabet)
    return Sample(alphabet, len(indices), partial(_checked_chunks, indices, alphabet))


def _from_frame(frame: Any) -> list[Any]:
    """The chosen column of a data frame or a dictionary of columns, split by `group_by`."""
    is_frame = isinstance(frame, Mapping) or hasattr(frame, "columns")
    columns = {str(name): frame[name] for name in frame} if is_frame else {}
    column, group_by = chosen().column, chosen().group_by
    if column not in columns or group_by not in (None, *columns):
        cause = f"column, and group_by if given, must be among its columns: {listed(columns)}"
        raise InputError(cause, place="trajectory")
    symbols: list[Any] = np.asarray(columns[str(column)]).tolist()
    if group_by is None:
        return symbols
    strings: dict[object, list[Any]] = {}
    for group, symbol in zip(columns[group_by], symbols, strict=True):
        strings.setdefault(group, []).append(symbol)
    return list(strings.values())


def is_path(data: object) -> bool:
    if isinstance(data, str):
        return len(data) < 4096 and (os.path.isfile(data) or bool(_FILE_NAME.fullmatch(data)))
    return isinstance(data, os.PathLike)


def _is_string(item: object) -> bool:
    return isinstance(item, list | tuple | np.ndarray)


def _symbols(sequence: Any) -> Any:
    if isinstance(sequence, str):
        words = sequence.split()
        return words if " " in sequence.strip() else list("".join(words))
    if not hasattr(sequence, "__array__"):
        return sequence
    array = flat_array(sequence)
    return array if array.dtype.kind in "iu" else array.tolist()


def _alphabet_of(symbols: Any) -> tuple[str, ...]:
    if len(symbols) == 0:
        raise InputError("it has no symbols", place="trajectory")
    kinds = {int} if isinstance(symbols, np.ndarray) else set(map(type, symbols))
    if all(issubclass(kind, str) for kind in kinds):
        return checked_alphabet(sorted(set(symbols)))
    if not all(issubclass(kind, Integral) for kind in kinds):
        raise InputError("its symbols must be all integers or all strings", place="trajectory")
    largest = int(np.max(symbols))
    if largest >= MAX_SYMBOLS:
        raise InputError(
            f"integers are indices, and {largest} is past the limit of {MAX_SYMBOLS:,} symbols",
            place="trajectory",
        )
    return tuple(map(str, range(max(largest, 0) + 1)))


def _checked_chunks(indices: Any, alphabet: tuple[str, ...]) -> Iterator[IndexArray]:
    for start in range(0, len(indices), CHUNK):
        yield as_indices(indices[start : start + CHUNK], alphabet, start)


def _from_strings(strings: list[Any], alphabet: tuple[str, ...] | None) -> StringsFile:
    if not all(map(_is_string, strings)):
        raise InputError("expected all symbols, or all sequences of symbols", place="trajectory")
    alphabet = alphabet or _alphabet_of([s for string in strings for s in _symbols(string)])
    encoded = []
    for number, string in enumerate(strings, start=1):
        try:
            encoded.append(as_indices(string, alphabet))
        except InputError as error:
            raise InputError(str(error), place=f"string {number}") from None
    return StringsFile(alphabet, encoded)


def joined_sample(file: StringsFile) -> Sample:
    strings, notices = file.strings, file.notices
    alphabet = checked_alphabet([*file.alphabet, new_end_symbol(file.alphabet)])
    ending = np.array([len(alphabet) - 1])
    # A file may be sorted, and then its tail would be no fair sample to hold out.
    order = np.random.default_rng(0).permutation(len(strings))
    joined = np.concatenate([ending, *(part for i in order for part in (strings[i], ending))])
    return Sample(alphabet, len(joined), partial(in_chunks, joined), len(strings), notices)

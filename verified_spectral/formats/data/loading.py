"""Data files: one trajectory of any length, or many independent strings."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, Protocol

import numpy as np

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.formats.data.array_trajectory import ArrayTrajectory
from verified_spectral.formats.data.layout import SYMBOL_MODES
from verified_spectral.formats.data.strings import StringsFile, is_strings, parse_strings
from verified_spectral.formats.models.arrays import NPY_MAGIC
from verified_spectral.formats.text import (
    BLOCK_BYTES,
    listed,
    naming,
    read_text,
    reading,
    utf8_blocks,
    with_plain_newlines,
)
from verified_spectral.numerics.trajectories import IndexArray

__all__ = ["StringsFile", "TrajectoryFile", "open_data", "write_trajectory"]


class _Reader(Protocol):
    alphabet: tuple[str, ...]
    length: int
    notices: list[str]

    def chunks(self) -> Iterator[IndexArray]: ...


class TrajectoryFile:
    """A trajectory of `length` symbols, which is read again for each pass over it."""

    def __init__(self, name: PathLike, reader: _Reader) -> None:
        if reader.length == 0:
            raise InputError("it has no symbols")
        self._name = name
        self._reader = reader
        self.alphabet = reader.alphabet
        self.length = reader.length
        self.notices = tuple(reader.notices)

    def chunks(self) -> Iterator[IndexArray]:
        """Arrays of valid indices into `alphabet`; none is empty, and none is reused."""
        left = self.length
        with naming(self._name):
            for chunk in self._reader.chunks():
                left -= len(chunk)
                if left < 0:
                    break
                yield chunk
            if left:
                raise InputError("it changed while it was being read")

    def read(self) -> IndexArray:
        trajectory, filled = np.empty(self.length, dtype=np.int64), 0
        for chunk in self.chunks():
            trajectory[filled : filled + len(chunk)] = chunk
            filled += len(chunk)
        return trajectory

    def __repr__(self) -> str:
        return f"<TrajectoryFile: {self.length:,} symbols over {listed(self.alphabet)}>"


def open_data(
    path: PathLike, *, alphabet: Sequence[str] | None = None, symbols: str = "auto"
) -> TrajectoryFile | StringsFile:
    """Checks the whole file. Without `alphabet`, it is the sorted set of symbols that occur.

    `symbols` is "words" for separated symbols or one a line, and "characters" for symbols that
    are run together; either rules out a string file.
    """
    if symbols not in SYMBOL_MODES:
        raise InputError(f"expected one of {listed(SYMBOL_MODES)}", place="symbols")
    if os.path.isfile(path) or os.path.isdir(path) or not os.path.exists(path):
        with naming(path):
            return _open(path, path, alphabet, symbols)
    # A pipe can be read only once.
    folder = tempfile.TemporaryDirectory()
    try:
        copy = os.path.join(folder.name, "data")
        with reading(path) as source, open(copy, "wb") as target:
            shutil.copyfileobj(source, target)
        data = _open(copy, path, alphabet, symbols)
    except InputError as error:
        folder.cleanup()
        raise InputError(error.cause, file=path, place=error.place) from None
    weakref.finalize(data, folder.cleanup)
    return data


def write_trajectory(path: PathLike, chunks: Iterable[Any], alphabet: Sequence[str]) -> int:
    """Writes arrays of indices, whole or not at all, and returns the number of symbols.

    A path that ends in `.gz` is compressed.
    """
    from verified_spectral.formats.data.writing import write_symbols  # loads numba

    return write_symbols(path, chunks, alphabet)


def _open(
    path: PathLike, name: PathLike, alphabet: Sequence[str] | None, symbols: str
) -> TrajectoryFile | StringsFile:
    with reading(path) as stream:
        is_array = stream.read(len(NPY_MAGIC)) == NPY_MAGIC
    if is_array:
        return TrajectoryFile(name, ArrayTrajectory(path, alphabet))
    head = _head(path)
    if symbols == "auto" and is_strings(head, os.path.basename(name)):
        return parse_strings(read_text(path), alphabet)
    from verified_spectral.formats.data.trajectory import TextTrajectory  # loads numba

    return TrajectoryFile(name, TextTrajectory(path, head, alphabet, symbols))


def _head(path: PathLike) -> str:
    """The first lines, or the start of the first if it is very long."""
    content = b""
    with closing(utf8_blocks(path)) as blocks:
        for block in blocks:
            content += block
            if len(content) > BLOCK_BYTES:
                text = with_plain_newlines(content[:BLOCK_BYTES].decode(errors="ignore"))
                end = text.rfind("\n")
                return text[: end + 1] if 2 * end > len(text) else text
    return with_plain_newlines(content.decode(errors="replace"))

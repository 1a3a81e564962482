"""One trajectory in a `.npy` file of whole numbers or names, read and written in chunks."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike, suffix_of, writing
from verified_spectral.formats.data.sequences import TrajectoryFile
from verified_spectral.formats.data.symbols import Vocabulary
from verified_spectral.formats.source import Source
from verified_spectral.numerics.trajectories import CHUNK, IndexArray

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def read_array(source: Source, alphabet: Sequence[str] | None) -> TrajectoryFile:
    """The numbers are the symbols' names or, if the alphabet has no numbers, their indices."""
    names = dict(enumerate(alphabet)) if alphabet and _goes_by_index(alphabet) else {}

    def scan(vocabulary: Vocabulary) -> Iterator[IndexArray]:
        for preceding, chunk in _values(source):
            if (
                chunk.dtype.kind == "i" and chunk.min() >= 0 and chunk.max() < MAX_SYMBOLS
            ):  # spares a sort
                values, ranks = np.arange(chunk.max() + 1), chunk
            else:
                values, ranks = np.unique(chunk, return_inverse=True)
            indices = np.zeros(len(values), dtype=np.int64)
            for rank in np.flatnonzero(np.bincount(ranks)):
                try:
                    indices[rank] = vocabulary.number(names.get(values[rank], str(values[rank])))
                except InputError as error:
                    position = preceding + np.argmax(ranks == rank) + 1
                    raise InputError(error.cause, place=f"position {position}") from None
            yield indices[ranks]

    file = TrajectoryFile(source.name, alphabet, scan)
    if names and next(_values(source))[1].dtype.kind == "i":
        file.notices += ("Read the array's numbers as indices into the alphabet.",)
    return file


def _values(source: Source) -> Iterator[tuple[int, NDArray[Any]]]:
    """Chunks of the array, each with the number of values before it."""
    with source.opened() as stream:
        is_first = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        if (size := math.prod(shape)) != max(shape, default=0) or dtype.kind not in "biufSU":
            advice = "; save it with .astype(str)" if dtype.hasobject else ""
            cause = f"expected one row or column of symbols, found {dtype} {shape}"
            raise InputError(cause + advice)
        for start in range(0, size, CHUNK):
            count = min(size - start, CHUNK)
            values = np.frombuffer(stream.read(count * dtype.itemsize), dtype, count)
            if dtype.kind in "SU":
                if not all(values.tolist()):
                    raise InputError("a symbol is empty")
                yield start, values.astype(str)
                continue
            with np.errstate(invalid="ignore"):
                whole = values.astype(np.int64)
            if dtype.kind in "fu" and (wrong := np.flatnonzero(whole != values)).size:
                cause = f"expected a whole number, found {values[wrong[0]]}"
                raise InputError(cause, place=f"position {start + wrong[0] + 1}")
            yield start, whole


def is_array_name(path: PathLike) -> bool:
    return suffix_of(path) == ".npy"


def write_array(
    path: PathLike, chunks: Iterable[IndexArray], alphabet: Sequence[str], length: int
) -> None:
    """Writes `length` indices, whole or not at all, as the numbers that read back as them."""
    if _goes_by_index(alphabet):
        numbers = np.arange(len(alphabet), dtype="<i8")
    elif odd := [symbol for symbol in alphabet if not _PLAIN_INTEGER.fullmatch(symbol)]:
        raise InputError(
            f"an array would name these symbols by number, and cannot name {odd[0]!r:.40}; "
            "write a .txt file",
            file=path,
        )
    else:
        numbers = np.array([int(symbol) for symbol in alphabet], dtype="<i8")
    header = {"descr": numbers.dtype.str, "fortran_order": False, "shape": (length,)}
    with writing(path) as stream:
        npy.write_array_header_1_0(stream, header)
        for chunk in chunks:
            stream.write(numbers[chunk].data)


def _goes_by_index(alphabet: Sequence[str]) -> bool:
    return not any(symbol.isdecimal() for symbol in alphabet)

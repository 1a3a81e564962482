"""One trajectory in a `.npy` file of whole numbers, read and written in chunks."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike, writing
from verified_spectral.formats.data.symbols import Vocabulary, in_order
from verified_spectral.formats.models.arrays import read_npy_header
from verified_spectral.formats.text import reading
from verified_spectral.numerics.trajectories import CHUNK, IndexArray

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class ArrayTrajectory:
    """The numbers are the symbols' names or, if the alphabet has no numbers, their indices."""

    def __init__(self, path: PathLike, alphabet: Sequence[str] | None) -> None:
        self._path = path
        self.notices: list[str] = []
        self.length = 0
        by_index = alphabet is not None and _goes_by_index(alphabet)
        if by_index:
            self.notices.append("Read the array's numbers as indices into the alphabet.")
        vocabulary = Vocabulary(
            [str(index) for index in range(len(alphabet))] if alphabet and by_index else alphabet
        )
        found: set[int] = set()
        for chunk in self._values():
            for value in set(np.unique(chunk).tolist()) - found:
                try:
                    vocabulary.number(str(value))
                except InputError as error:
                    position = self.length + int(np.argmax(chunk == value)) + 1
                    raise InputError(error.cause, place=f"position {position}") from None
                found.add(value)
            self.length += len(chunk)
        self.alphabet = tuple(alphabet or in_order(vocabulary.index))
        vocabulary = vocabulary if alphabet else Vocabulary(self.alphabet)
        self._found = np.array(sorted(found), dtype=np.int64)
        self._indices = np.array([vocabulary.number(str(value)) for value in sorted(found)])

    def chunks(self) -> Iterator[IndexArray]:
        # Clipping keeps compiled loops in bounds even if the file has changed since.
        is_identity = np.array_equal(self._found, self._indices)
        for chunk in self._values():
            if is_identity:
                yield chunk.clip(0, len(self.alphabet) - 1)
            else:
                yield self._indices.take(np.searchsorted(self._found, chunk), mode="clip")

    def _values(self) -> Iterator[IndexArray]:
        with reading(self._path) as stream:
            shape, _, dtype = read_npy_header(stream)
            left = math.prod(shape)
            if left != max(shape, default=0) or dtype.kind not in "biuf":
                cause = f"expected one row or column of whole numbers, found {dtype} {shape}"
                raise InputError(cause)
            while left:
                count = min(left, CHUNK)
                content = stream.read(count * dtype.itemsize)
                if len(content) < count * dtype.itemsize:
                    raise InputError("the array is cut short")
                yield _whole(np.frombuffer(content, dtype), math.prod(shape) - left)
                left -= count


def is_array_name(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith((".npy", ".npy.gz"))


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


def _whole(values: NDArray[Any], preceding: int) -> IndexArray:
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int64)
    if values.dtype.kind in "fu" and (wrong := np.flatnonzero(whole != values)).size:
        cause = f"expected a whole number, found {values[wrong[0]]}"
        raise InputError(cause, place=f"position {preceding + wrong[0] + 1}")
    return whole

"""Trajectories as arrays of indices into an alphabet."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from verified_spectral.common.errors import InputError
from verified_spectral.core.words import encode_words

IndexArray = NDArray[np.int64]
Chunk = TypeVar("Chunk", bound=Sized)

# Symbols handled at a time: few enough to stay in the processor's cache.
CHUNK = 1 << 18


def flat_array(trajectory: Any) -> NDArray[Any]:
    """A one-dimensional array; hmmlearn's single column counts as one.

    Floats that are all whole, as `numpy.loadtxt` gives them, become integers.
    """
    array = np.asarray(trajectory)
    if array.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            integers = array.astype(np.int64)
        array = integers if np.array_equal(integers, array) else array
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        hint = "; give several sequences as a list of arrays" * (array.ndim == 2)
        cause = f"expected one dimension, found shape {array.shape}{hint}"
        raise InputError(cause, place="trajectory")
    return array


def unchecked_indices(trajectory: Any, alphabet: Sequence[str]) -> NDArray[np.integer[Any]]:
    """As `as_indices`, but an integer array is neither copied nor scanned."""
    if hasattr(trajectory, "__array__"):
        array = flat_array(trajectory)
        if array.dtype.kind in "iu":
            return array
        trajectory = array.tolist()
    return np.array(encode_words([trajectory], alphabet)[0], dtype=np.int64)


def as_indices(trajectory: Any, alphabet: Sequence[str], start: int = 0) -> IndexArray:
    """From indices, symbols or a string. `start` counts the symbols before it, for messages."""
    array = unchecked_indices(trajectory, alphabet)
    indices = np.ascontiguousarray(array, dtype=np.int64)
    # Read as unsigned, a negative index is a large one, so one scan finds both faults.
    unsigned = indices.view(np.uint64)
    if unsigned.max(initial=0) >= len(alphabet):
        position = int(np.argmax(unsigned >= len(alphabet)))
        raise InputError(
            f"the index {array[position]} is not in the alphabet of {len(alphabet):,} symbols",
            place=f"position {start + position + 1}",
        )
    return indices


def in_chunks(indices: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (indices[start : start + CHUNK] for start in range(0, len(indices), CHUNK))


def reporting(chunks: Iterable[Chunk], advance: Callable[[int], None]) -> Iterator[Chunk]:
    """The same chunks; `advance` is told the length of each once it has been used."""
    for chunk in chunks:
        yield chunk
        advance(len(chunk))

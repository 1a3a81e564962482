"""Models held in numpy arrays, and in `.npy` and `.npz` files, which are never unpickled."""

import io
import math
import warnings
import zipfile
import zlib
from collections.abc import Mapping
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from verified_spectral.automata.automaton import Automaton
from verified_spectral.checker.inputs.limits import MAX_BYTES
from verified_spectral.checker.inputs.model import Entries
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import exact_entries
from verified_spectral.formats.limits import MAX_CELLS
from verified_spectral.formats.models.chain import chain_automaton, require_state_count
from verified_spectral.formats.models.documents import document_automaton
from verified_spectral.formats.models.normalisation import require_few_weights
from verified_spectral.formats.models.rounding import Rounding
from verified_spectral.formats.text import listed

Array = NDArray[Any]

NPY_MAGIC = b"\x93NUMPY"
ZIP_MAGIC = b"PK\x03\x04"

_HEADER_FAULTS = (ValueError, TypeError, SyntaxError, TokenError, RecursionError)
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def matrix_chain(matrix: Any, rounding: Rounding) -> Automaton:
    """From a list of rows, a numpy array or a scipy sparse matrix."""
    if isinstance(matrix, list | tuple):
        return chain_automaton(exact_entries(matrix, "matrix", len(matrix)), len(matrix), rounding)
    states = _side(matrix.shape)
    if hasattr(matrix, "tocoo"):
        sparse = matrix.tocoo()
        entries = _entries(sparse.row, sparse.col, sparse.data)
    elif matrix.dtype.kind in "iuf":
        dense = np.asarray(matrix)
        require_few_weights(int(np.count_nonzero(dense)))
        sources, targets = np.nonzero(dense)
        entries = _entries(sources, targets, dense[sources, targets])
    else:
        require_few_weights(matrix.size)
        entries = exact_entries(np.asarray(matrix), "matrix", states)
    return chain_automaton(entries, states, rounding)


def read_npy(content: bytes, rounding: Rounding) -> Automaton:
    return matrix_chain(_array(content), rounding)


def read_npz(content: bytes, rounding: Rounding) -> Automaton:
    arrays = {name: _array(member, name) for name, member in _members(content).items()}
    if len(arrays) == 1:
        return matrix_chain(arrays.popitem()[1], rounding)
    if {"format", "shape", "data"} <= arrays.keys():
        return matrix_chain(_scipy_matrix(arrays), rounding)
    if sum(array.size for array in arrays.values()) > MAX_CELLS:
        raise InputError(f"its arrays have more than {MAX_CELLS:,} cells")
    fields = {name: array if array.ndim else array[()] for name, array in arrays.items()}
    if "transitions" in arrays:
        matrices = arrays["transitions"]
        if matrices.ndim != 3:
            raise InputError("expected the axes (symbol, from, to)", place="transitions")
        alphabet = fields.setdefault("alphabet", np.arange(len(matrices)))
        if np.shape(alphabet) != (len(matrices),):
            raise InputError(f"expected {len(matrices)} symbols, one a matrix", place="alphabet")
        require_few_weights(int(np.count_nonzero(matrices)))
        fields["transitions"] = dict(zip(map(str, alphabet), matrices, strict=True))  # type: ignore[assignment]
    return document_automaton(fields, rounding)


def read_npy_header(stream: IO[bytes] | io.BufferedIOBase) -> tuple[tuple[int, ...], bool, Any]:
    """(shape, whether in Fortran order, dtype), leaving the stream at the data."""
    try:
        with warnings.catch_warnings(action="ignore"):
            is_first = npy.read_magic(stream) == (1, 0)
            header = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(stream)
    except _HEADER_FAULTS:
        raise InputError("the array's header is damaged") from None
    shape, _, dtype = header
    if dtype.hasobject:
        raise InputError("the array holds pickled objects, which are never opened; save numbers")
    if dtype.kind not in "biufUS" or dtype.itemsize == 0:
        raise InputError(f"expected an array of real numbers, found {dtype!s:.40}")
    if any(not 1 <= size < 2**62 for size in shape) or len(shape) > 3:
        raise InputError(f"an array of shape {shape!s:.60} is empty or has too many axes")
    return header


def _array(content: bytes, name: str | None = None) -> Array:
    stream = io.BytesIO(content)
    try:
        shape, is_fortran, dtype = read_npy_header(stream)
    except InputError as error:
        raise InputError(error.cause, place=name) from None
    if math.prod(shape) * dtype.itemsize != len(content) - stream.tell():
        raise InputError(f"the data does not have the size of a {shape} array", place=name)
    array: Array = np.frombuffer(content, dtype, offset=stream.tell())
    if dtype.kind == "U" and array.view(f"{dtype.byteorder}u4").max() > 0x10FFFF:
        raise InputError("the array's text is not valid Unicode", place=name)
    return array.reshape(shape, order="F" if is_fortran else "C")


def _members(content: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.infolist()
            names = [member.filename for member in members]
            if not all(name.endswith(".npy") for name in names):
                raise InputError(
                    f"it is a zip archive of {listed(names, 3)}, not of numpy arrays; "
                    "save a spreadsheet as CSV"
                )
            if len(set(names)) < len(names):
                raise InputError("the archive has two arrays of the same name")
            if any(
                m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members
            ):
                raise InputError("the archive is not compressed as numpy compresses")
            if sum(member.file_size for member in members) > MAX_BYTES:
                raise InputError(f"unpacked, it is larger than the limit of {MAX_BYTES:,} bytes")
            # Asking for the declared size bounds the memory, whatever the member really holds.
            return {m.filename[:-4]: archive.open(m).read(m.file_size + 1) for m in members}
    except InputError:
        raise
    except _ZIP_FAULTS as error:
        raise InputError(f"the archive is damaged: {error!s:.80}") from None


def _scipy_matrix(arrays: Mapping[str, Array]) -> Any:
    """What `scipy.sparse.save_npz` wrote, with its indices checked before any is followed."""
    from scipy import sparse

    try:
        layout = str(arrays["format"].astype(str))
        shape = (_side(tuple(arrays["shape"].tolist())),) * 2
        if layout == "coo":
            places = arrays["coords"] if "coords" in arrays else (arrays["row"], arrays["col"])
            return sparse.coo_array((arrays["data"], tuple(places)), shape=shape)
        if layout not in ("csr", "csc"):
            raise ValueError(f"its layout is {layout!r:.20}, not csr, csc or coo")
        parts = tuple(arrays[name].copy() for name in ("data", "indices", "indptr"))
        matrix = getattr(sparse, f"{layout}_array")(parts, shape=shape)
        matrix.check_format(full_check=True)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"cannot read the sparse matrix: {error!s:.120}") from None
    return matrix


def _side(shape: tuple[int, ...]) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"expected a square matrix, found an array of shape {shape!s:.60}")
    require_state_count(shape[0])
    return shape[0]


def _entries(sources: Array, targets: Array, weights: Array) -> Entries:
    require_few_weights(len(weights))
    entries: Entries = {}
    for source, target, weight in zip(sources.tolist(), targets.tolist(), weights, strict=True):
        # scipy adds up entries that share a place.
        earlier = entries.get((source, target), 0)
        entries[source, target] = earlier + exact(weight, f"row {source}, column {target}")
    return entries

"""Models held in numpy arrays, and in `.npy` and `.npz` files, which are never unpickled."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verified_spectral.automata.automaton import Automaton
from verified_spectral.checker.inputs.edges import Edges
from verified_spectral.checker.inputs.model import Entries
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import exact_entries
from verified_spectral.formats.limits import MAX_CELLS, MAX_WEIGHTS
from verified_spectral.formats.models.documents import document_automaton
from verified_spectral.formats.models.normalisation import require_few_weights
from verified_spectral.formats.models.rounding import Rounding
from verified_spectral.formats.models.written_chain import WrittenChain, require_state_count
from verified_spectral.formats.source import Source, require_small

Array = NDArray[Any]


def matrix_chain(matrix: Any) -> WrittenChain:
    """From a list of rows, a numpy array or a scipy sparse matrix."""
    if isinstance(matrix, list | tuple):
        return WrittenChain(Edges.of([exact_entries(matrix, "matrix", len(matrix))]), len(matrix))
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
    return WrittenChain(Edges.of([entries]), states)


def read_arrays(source: Source, rounding: Rounding) -> Automaton | WrittenChain:
    """From an `.npy` or `.npz` file."""
    with source.opened():
        arrays = _arrays(source.start)
    if len(arrays) == 1:
        return matrix_chain(arrays.popitem()[1])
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
        fields["transitions"] = dict(zip(map(str, alphabet), matrices, strict=True))
    return document_automaton(fields, rounding)


def read_matrix_market(source: Source) -> WrittenChain:
    from scipy.io import mminfo, mmread

    content = source.text().rstrip().encode() + b"\n"
    with source.opened():
        rows, columns, entries, layout, *_ = mminfo(io.BytesIO(content))
        _side((rows, columns))
        if entries > (most := MAX_CELLS if layout == "array" else MAX_WEIGHTS):
            raise InputError(f"it has more than {most:,} entries")
        matrix = mmread(io.BytesIO(content))
    return matrix_chain(matrix)


def _arrays(content: bytes) -> dict[str, Any]:
    """Each array by its name, or the one sparse matrix."""
    loaded = np.load(io.BytesIO(content), allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return {"": _checked(loaded)}
    require_small(sum(member.file_size for member in loaded.zip.infolist()))
    if not {"format", "shape", "data"} <= set(loaded):
        return {name: _checked(loaded[name]) for name in loaded}
    from scipy.sparse import load_npz

    matrix = load_npz(io.BytesIO(content))
    if hasattr(matrix, "check_format"):
        # scipy's compiled code follows indices without checking them.
        matrix.check_format(full_check=True)
    return {"": matrix}


def _checked(array: Array | bytes) -> Array:
    if isinstance(array, bytes):
        raise InputError("it is a zip archive, but not of numpy arrays; unpack it")
    if array.dtype.kind == "U":  # Raises an error for text that is not Unicode.
        array.tobytes().decode("utf-32-be" if array.dtype.byteorder == ">" else "utf-32-le")
    if array.dtype.kind not in "biufUS":
        raise InputError(f"expected an array of real numbers, found {array.dtype!s:.40}")
    return array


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

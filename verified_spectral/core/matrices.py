"""Exact vectors and sparse square matrices, to and from the forms that users hold."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verified_spectral.checker.inputs.model import Entries, Model, positions
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError

FloatArray = NDArray[np.float64]

# A model with more dense entries than this, most of them zero, is written sparsely.
_MOST_DENSE_ENTRIES = 100_000


def exact_vector(values: object, place: str, size: int | None = None) -> tuple[fmpq, ...]:
    items = _as_list(values, place, size)
    return tuple(exact(value, f"{place}[{index}]") for index, value in enumerate(items))


def exact_entries(matrix: object, place: str, states: int) -> Entries:
    """From a list of rows, or from {from: {to: weight}}."""
    return {
        (source, target): weight
        for source, row in by_state(matrix, place, states)
        for target, value in by_state(row, f"{place}[{source}]", states)
        if (weight := exact(value, f"{place}[{source}][{target}]"))
    }


def by_state(values: object, place: str, states: int) -> Iterable[tuple[int, Any]]:
    """Each state with its item, from a list or from a dictionary at `place`."""
    if not isinstance(values, Mapping):
        return enumerate(_as_list(values, place, states))
    indexed = {}
    for key, value in values.items():
        text = str(key)
        if not (text.isdecimal() and len(text) < 10 and int(text) < states):
            raise InputError(f"{key!r:.40} is not a state from 0 to {states - 1}", place=place)
        if int(text) in indexed:
            raise InputError(f"state {int(text)} appears twice", place=place)
        indexed[int(text)] = value
    return indexed.items()


def _as_list(values: object, place: str, size: int | None) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"expected a list, found {values!r:.40}", place=place)
    items = list(values)
    if size is not None and len(items) != size:
        raise InputError(f"expected {size} items, one a state, found {len(items)}", place=place)
    return items


def to_float(value: fmpq) -> float:
    return float(float_vector([value])[0])


def float_vector(values: Iterable[fmpq]) -> FloatArray:
    try:
        return np.fromiter(map(float, values), dtype=np.float64)
    except OverflowError:
        raise InputError("a weight is too large for floating point") from None


def float_matrix(entries: Entries, states: int) -> FloatArray:
    matrix = np.zeros((states, states))
    matrix[positions(entries)] = float_vector(entries.values())
    return matrix


def float_arrays(model: Model) -> tuple[FloatArray, FloatArray, FloatArray]:
    matrices = [float_matrix(entries, model.states) for entries in model.transitions]
    return float_vector(model.initial), np.array(matrices), float_vector(model.final)


def matrix_documents(matrices: Sequence[Entries], states: int) -> list[Any]:
    """The JSON form of each matrix: lists of rows, unless the model is large and sparse."""
    dense_size = len(matrices) * states**2
    if dense_size > max(_MOST_DENSE_ENTRIES, 4 * sum(map(len, matrices))):
        return [_sparse_document(entries) for entries in matrices]
    indices = range(states)
    return [
        [[str(entries.get((i, j), 0)) for j in indices] for i in indices] for entries in matrices
    ]


def _sparse_document(entries: Entries) -> dict[str, dict[str, str]]:
    rows: dict[str, dict[str, str]] = {}
    for (source, target), weight in sorted(entries.items()):
        rows.setdefault(str(source), {})[str(target)] = str(weight)
    return rows


def decimal_law(shares: FloatArray, places: int, *, keep_zeros: bool) -> list[fmpq]:
    """Decimals next to `shares` that sum to exactly 1. No positive share becomes zero."""
    scale = 10**places
    units = np.maximum(np.rint(shares * scale).astype(np.int64), shares > 0 if keep_zeros else 1)
    units[np.argmax(units)] += scale - units.sum()
    return [fmpq(unit, scale) for unit in units.tolist()]

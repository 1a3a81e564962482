"""The prefix likelihood and its gradient, in floats."""

from array import array
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray, to_float
from verified_spectral.formats.models.rounding import TOLERANCE
from verified_spectral.invite.elimination import first_fault, log_likelihoods, row_sums
from verified_spectral.numerics.trajectories import IndexArray

# Rows may have been rounded for print. The law does not depend on their scale (Theorem 4).
_ROW_TOLERANCE = to_float(TOLERANCE)


@dataclass(frozen=True)
class Batch:
    """Lists of distinct states, end to end: list i is `items[bounds[i]:bounds[i + 1]]`."""

    items: IndexArray
    bounds: IndexArray

    @classmethod
    def of(cls, lists: Sequence[Sequence[int] | IndexArray]) -> "Batch":
        bounds = np.cumsum([0, *map(len, lists)], dtype=np.int64)
        return cls(np.fromiter(chain.from_iterable(lists), np.int64, bounds[-1]), bounds)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def lists(self) -> list[IndexArray]:
        return [self.items[start:end] for start, end in pairwise(self.bounds)]

    @property
    def owners(self) -> IndexArray:
        """The number of each item's list."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    def on_states(self, kept: NDArray[np.bool_]) -> "Batch":
        """The same lists without the other states, and with the kept ones numbered afresh."""
        stays = kept[self.items]
        before = np.concatenate([[0], np.cumsum(stays)])
        return Batch((np.cumsum(kept) - 1)[self.items[stays]], before[self.bounds])

    def starts(self, *, least: int) -> IndexArray:
        """Where the lists of at least this many items begin."""
        return self.bounds[:-1][np.diff(self.bounds) >= least]


def log_likelihood(matrix: ArrayLike, lists: Iterable[Sequence[int]]) -> FloatArray:
    """One prefix log-likelihood for each list, without the first item's term.

    `matrix[from][to]` is the transition matrix, and a list holds distinct state indices. An
    impossible list gives -inf, and one of fewer than two items gives 0.
    """
    weights = _checked_matrix(matrix)
    return batch_log_likelihood(weights, checked_batch(lists, len(weights)))


def gradient(matrix: ArrayLike, lists: Iterable[Sequence[int]]) -> FloatArray:
    """The derivative of the summed `log_likelihood` by β, where `matrix` is β's row softmax."""
    weights = _checked_matrix(matrix)
    values, slopes = batch_gradient(weights, checked_batch(lists, len(weights)))
    if np.isinf(values).any():
        place = f"lists[{np.argmin(values)}]"
        raise InputError("it has probability zero, so there is no gradient", place=place)
    return slopes


def batch_log_likelihood(weights: FloatArray, batch: Batch) -> FloatArray:
    items, no_slopes = batch.items, np.empty((0, 0))
    return log_likelihoods(weights, items, items, batch.bounds, no_slopes)


def batch_gradient(
    weights: FloatArray, batch: Batch, rows: IndexArray | None = None
) -> tuple[FloatArray, FloatArray]:
    """The log-likelihoods, and the derivative of their sum by the logarithm of each weight.

    `rows` gives each item's row, where `weights` holds only some rows of the chain.
    """
    rows = batch.items if rows is None else rows
    slopes = np.zeros_like(weights)
    values = log_likelihoods(weights, rows, batch.items, batch.bounds, slopes)
    # Scaling a row changes nothing, so the softmax's normaliser adds no term.
    slopes *= weights
    return values, slopes


def checked_batch(lists: Iterable[Sequence[int]], states: int) -> Batch:
    """The compiled loops check no index, so every user's list passes through here."""
    if not isinstance(lists, Iterable):
        raise InputError("expected lists of state indices", place="lists")
    items, bounds = array("q"), [0]
    for number, members in enumerate(lists):
        try:
            items.fromlist(members if type(members) is list else _in_order(members))
        except (TypeError, OverflowError):
            cause = f"expected a list of state indices, found {members!r:.40}"
            raise InputError(cause, place=f"lists[{number}]") from None
        bounds.append(len(items))
    batch = Batch(np.array(items, dtype=np.int64), np.array(bounds, dtype=np.int64))
    if (position := first_fault(batch.items, batch.bounds, states)) >= 0:
        cause = (
            f"state {items[position]} is repeated, but the walk emits a state only once"
            if 0 <= items[position] < states
            else f"{items[position]} is not a state from 0 to {states - 1}"
        )
        raise InputError(cause, place=f"lists[{batch.owners[position]}]")
    return batch


def _in_order(members: Any) -> list[int]:
    if isinstance(members, Set | Mapping):
        raise TypeError
    return list(members.tolist() if isinstance(members, np.ndarray) else members)


def _checked_matrix(matrix: ArrayLike) -> FloatArray:
    try:
        weights = np.ascontiguousarray(matrix, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError("expected a square matrix of numbers", place="matrix") from None
    if weights.ndim != 2 or not 0 < len(weights) == weights.shape[1]:
        raise InputError(f"expected a square matrix, found shape {weights.shape}", place="matrix")
    totals, negatives = row_sums(weights)
    if negatives:
        row, column = np.argwhere(~(weights >= 0))[0]
        cause = f"{weights[row, column]} is not a probability"
        raise InputError(cause, place=f"matrix[{row}][{column}]")
    wrong = np.flatnonzero(np.abs(totals - 1) > _ROW_TOLERANCE)
    if wrong.size:
        cause = f"the row sums to {totals[wrong[0]]:.6g}, not 1"
        if np.all(np.abs(weights.sum(axis=0) - 1) <= _ROW_TOLERANCE):
            cause += "; the columns do, so transpose it to [from][to]"
        raise InputError(cause, place=f"matrix[{wrong[0]}]")
    return weights

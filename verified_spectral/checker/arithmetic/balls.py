"""Matrices of Arb balls. Every operation on them encloses its exact result."""

from collections.abc import Iterable, Sequence

from flint import arb, arb_mat, fmpq

from ..inputs.model import Entries
from ..inputs.parsing import Rejected
from .rounding import root_up, upper


def column(values: Sequence[arb | fmpq]) -> arb_mat:
    """The `values` as a column."""
    return arb_mat(len(values), 1, [arb(value) for value in values])


def row(values: Sequence[arb | fmpq]) -> arb_mat:
    """The `values` as a row."""
    return column(values).transpose()


def identity(size: int) -> arb_mat:
    """The identity matrix of this `size`."""
    matrix = arb_mat(size, size)
    for index in range(size):
        matrix[index, index] = 1
    return matrix


def largest(values: Iterable[arb]) -> fmpq:
    """An upper bound on every absolute value."""
    ends = [value.abs_upper() for value in values]
    if not all(map(arb.is_finite, ends)):
        raise Rejected("a witness leads to a number that cannot be bounded")
    # The ends are exact, so they compare exactly.
    return upper(max(ends, default=arb(0)))


def frobenius(matrix: arb_mat) -> fmpq:
    """An upper bound on the Frobenius norm of `matrix`."""
    return root_up(sum((entry * entry for entry in matrix.entries()), arb(0)))


def spectral_norm(matrix: arb_mat) -> fmpq:
    """An upper bound, from ‖M‖^128 ≤ ‖(MMᵀ)^64‖_F. It is quick when M has few rows."""
    gram = matrix * matrix.transpose()
    for _ in range(6):
        gram *= gram
    size = frobenius(gram)
    return upper(arb(size).root(128)) if size else size


class Operator:
    """A sparse matrix, held as its non-zero columns."""

    def __init__(self, entries: Entries, states: int) -> None:
        self._targets = sorted({target for _, target in entries})
        position = {target: index for index, target in enumerate(self._targets)}
        self._matrix = arb_mat(states, len(self._targets))
        for (source, target), weight in entries.items():
            self._matrix[source, position[target]] = weight

    def __call__(self, vector: arb_mat) -> arb_mat:
        return self._matrix * column([vector[target, 0] for target in self._targets])

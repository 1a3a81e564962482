"""Between floats and exact matrices, and exact linear algebra for the search."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from flint import fmpq, fmpq_mat

from verified_spectral.core.matrices import FloatArray, float_vector


def floats(matrix: fmpq_mat) -> FloatArray:
    return float_vector(matrix.entries()).reshape(matrix.nrows(), matrix.ncols())


def rounded(values: FloatArray, bits: int) -> fmpq_mat:
    """The nearest multiples of 2^−bits; a vector becomes one row."""
    rows, unit = np.atleast_2d(values), fmpq(2) ** -bits
    return fmpq_mat(*rows.shape, [round(math.ldexp(x, bits)) * unit for x in rows.flat])


def simplest_near(value: fmpq, tolerance: fmpq) -> fmpq:
    """The first convergent of the continued fraction that is within the tolerance."""
    before, last, rest = (0, 1), (1, 0), value
    while True:
        whole = rest.floor()
        before, last = last, (whole * last[0] + before[0], whole * last[1] + before[1])
        if abs(fmpq(*last) - value) <= tolerance:
            return fmpq(*last)
        rest = 1 / (rest - whole)


def written(matrix: fmpq_mat) -> list[list[str]]:
    return [[str(entry) for entry in row] for row in matrix.tolist()]


def rows_of(matrix: fmpq_mat, indices: Iterable[int]) -> fmpq_mat:
    columns, chosen = matrix.ncols(), list(indices)
    return fmpq_mat(len(chosen), columns, [matrix[i, j] for i in chosen for j in range(columns)])


def stacked(matrices: Sequence[fmpq_mat]) -> fmpq_mat:
    entries = [entry for matrix in matrices for entry in matrix.entries()]
    return fmpq_mat(sum(matrix.nrows() for matrix in matrices), matrices[0].ncols(), entries)


def pivot_columns(echelon: fmpq_mat, rank: int) -> list[int]:
    return [next(j for j, x in enumerate(row) if x) for row in echelon.tolist()[:rank]]


def null_rows(matrix: fmpq_mat) -> fmpq_mat:
    """A basis, as rows, of the vectors v with Mv = 0."""
    echelon, rank = matrix.rref()
    pivots = pivot_columns(echelon, rank)
    free = sorted(set(range(matrix.ncols())) - set(pivots))
    basis = fmpq_mat(len(free), matrix.ncols())
    for index, column in enumerate(free):
        basis[index, column] = 1
        for row, pivot in enumerate(pivots):
            basis[index, pivot] = -echelon[row, column]
    return basis


def independent_rows(rows: FloatArray, order: Iterable[int], angle: float = 1e-7) -> list[int]:
    """The first rows, in this order, that are clearly independent of those before."""
    chosen: list[int] = []
    basis = np.zeros((0, rows.shape[1]))
    for index in order:
        rest = rows[index] - rows[index] @ basis.T @ basis
        if np.linalg.norm(rest) > angle * np.linalg.norm(rows[index]):
            chosen.append(int(index))
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
    return chosen[: rows.shape[1]]


def rounded_states(states: FloatArray, bits: int) -> fmpq_mat:
    """Short rational states for a space with β = e₀, where a state's first coordinate is 1."""
    return rounded(states / states[:, :1], bits)

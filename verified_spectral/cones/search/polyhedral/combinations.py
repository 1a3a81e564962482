"""Exact non-negative combinations of rows, guided by floating point."""

from contextlib import suppress

import numpy as np
from flint import fmpq, fmpq_mat

from verified_spectral.checker.cones.algebra import identity
from verified_spectral.cones.search.rational import floats, pivot_columns, rounded, rows_of, stacked
from verified_spectral.cones.solving import SolverError, nearest_combination
from verified_spectral.core.matrices import FloatArray

_CLEARLY_OUTSIDE = 1e-6


def combination(rows: fmpq_mat, approximate: FloatArray, target: fmpq_mat) -> list[fmpq] | None:
    """Weights c ≥ 0 with c·rows = target, or None. `approximate` is `rows` in floats."""
    point = floats(target).ravel()
    order = list(range(rows.nrows()))
    with suppress(SolverError):
        weights, distance = nearest_combination(approximate, point / (np.abs(point).max() or 1))
        if distance > _CLEARLY_OUTSIDE:
            return None
        order.sort(key=lambda index: -weights[index])
        support = order[: np.count_nonzero(weights)]
        if (found := _solved(rows, support, target, pivoting=False)) is not None:
            return found
    return _solved(rows, order, target, pivoting=True)


def _solved(
    rows: fmpq_mat, order: list[int], target: fmpq_mat, *, pivoting: bool
) -> list[fmpq] | None:
    """Solves on the first independent rows; then Bland's dual simplex removes negative weights."""
    tableau, rank = stacked([rows_of(rows, order), target]).transpose().rref()
    basis, last = pivot_columns(tableau, rank), len(order)
    if last in basis:
        return None
    while negative := [row for row in range(rank) if tableau[row, last] < 0]:
        leaving = min(negative, key=basis.__getitem__)
        entering = next((j for j in range(last) if tableau[leaving, j] < 0), None)
        if entering is None or not pivoting:
            return None
        step, pivot = identity(tableau.nrows()), tableau[leaving, entering]
        for row in range(rank):
            step[row, leaving] = 1 / pivot if row == leaving else -tableau[row, entering] / pivot
        tableau, basis[leaving] = step * tableau, entering
    weights = [fmpq(0)] * rows.nrows()
    for row, position in enumerate(basis):
        weights[order[position]] = tableau[row, last]
    return weights


def corrected_combinations(rows: fmpq_mat, targets: fmpq_mat, guess: FloatArray) -> fmpq_mat:
    """C with C·rows = targets exactly: the rounded guess, corrected on independent rows."""
    from scipy.linalg import qr

    frame = qr(floats(rows).T, mode="r", pivoting=True)[1][: rows.ncols()].tolist()
    weights = rounded(guess, 12 - round(np.log2(max(guess.min(), 1e-12))))
    correction = (targets - weights * rows) * rows_of(rows, frame).inv()
    return weights + correction * rows_of(identity(rows.nrows()), frame)

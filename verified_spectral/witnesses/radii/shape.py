"""The shape (Y, S) that makes the moment radius least, by quasi-Newton steps in floating point."""

from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import lapack
from threadpoolctl import threadpool_limits

from verified_spectral.core.matrices import FloatArray
from verified_spectral.witnesses.search import Search, Witness

# The value and its gradient, or None outside the domain.
Objective = Callable[[FloatArray], tuple[float, FloatArray] | None]

_SCALE = 2**24
# The weights of the barrier that keeps I + Y positive, times the number of entries.
_BARRIERS = (0.3, 0.03, 0.005)
# I + Y keeps its eigenvalues above this, which keeps S within the checker's limit.
_LEAST_EIGENVALUE = 1e-4
_STEPS, _MEMORY = 20, 8


def shape_witness(covariance: FloatArray, rows: int, search: Search) -> Witness:
    """Y and S for a block with this many `rows`, whose limit has this `covariance`."""
    size = len(covariance)
    values, vectors = np.linalg.eigh(covariance)
    kept = values > 1e-9 * abs(values).max()
    factor = vectors[:, kept] * np.sqrt(values[kept] / values[-1])
    forms = _Forms(rows, size // rows)
    free = np.zeros(forms.count)
    for number, barrier in enumerate(_BARRIERS if kept.any() else (), 1):
        search.budget.announce(f"the moment radius's shape, round {number} of {len(_BARRIERS)}")
        # The matrices are small, so on a busy machine BLAS's threads mostly wait for each other.
        with threadpool_limits(1):
            free = _minimise(partial(_objective, forms, factor, barrier / size), free)
    form = forms.matrix(np.rint(free * _SCALE))
    metric = np.identity(size) + form / _SCALE
    whitening = np.linalg.inv(np.linalg.cholesky(metric))
    # In this basis SΣSᵀ is diagonal, as S(I + Y)Sᵀ is, so the checker's row sums lose nothing.
    exact = np.linalg.eigh(whitening @ covariance @ whitening.T)[1].T @ whitening
    margin = 1 / _SCALE
    while True:
        matrix = np.rint(exact * (1 + margin) * _SCALE)
        excess = matrix @ metric @ matrix.T / _SCALE**2 - np.identity(size)
        shortfall = (abs(excess).sum(axis=1) - 2 * excess.diagonal()).max()
        if shortfall < -1e-8:
            return {
                "scale": _SCALE,
                "Y": form.astype(int).tolist(),
                "S": matrix.astype(int).tolist(),
            }
        margin = 1.2 * margin + shortfall


class _Forms:
    """The matrices Y with both symmetries. Each pair u < u′ and v < v′ gives one free number."""

    def __init__(self, rows: int, columns: int) -> None:
        (u, u2), (v, v2) = np.triu_indices(rows, 1), np.triu_indices(columns, 1)
        entry = np.arange(rows * columns).reshape(rows, columns)
        self._plus = entry[np.ix_(u, v)].ravel(), entry[np.ix_(u2, v2)].ravel()
        self._minus = entry[np.ix_(u, v2)].ravel(), entry[np.ix_(u2, v)].ravel()
        self._size, self.count = rows * columns, len(u) * len(v)

    def matrix(self, free: FloatArray) -> FloatArray:
        upper = np.zeros((self._size, self._size))
        upper[self._plus], upper[self._minus] = free, -free
        return upper + upper.T

    def gradient(self, of_matrix: FloatArray) -> FloatArray:
        """By the free numbers, given the upper triangle of the gradient by Y's entries."""
        return 2 * (of_matrix[self._plus] - of_matrix[self._minus])


def _objective(
    forms: _Forms, factor: FloatArray, barrier: float, free: FloatArray
) -> tuple[float, FloatArray] | None:
    """⅓·ln E(ξᵀ(I + Y)⁻¹ξ)³ − barrier·ln det(I + Y), for ξ of covariance factor·factorᵀ."""
    metric = forms.matrix(free)
    np.fill_diagonal(metric, 1 - _LEAST_EIGENVALUE)
    root, failed = lapack.dpotrf(metric)
    if failed:
        return None
    inverse = lapack.dpotri(root)[0]
    inverse += np.triu(inverse, 1).T
    solved = inverse @ factor
    inner = factor.T @ solved
    square = inner @ inner
    first, second, third = inner.trace(), square.trace(), (square * inner).sum()
    moment = first**3 + 6 * first * second + 8 * third
    slope = (first**2 + 2 * second) * np.identity(len(inner)) + 4 * first * inner + 8 * square
    gradient = -solved @ (slope / moment) @ solved.T - barrier * inverse
    value = np.log(moment) / 3 - 2 * barrier * np.log(root.diagonal()).sum()
    return float(value), forms.gradient(gradient)


def _minimise(objective: Objective, point: FloatArray) -> FloatArray:
    """L-BFGS. scipy's has no way to step back from a point outside the domain."""
    history: deque[tuple[FloatArray, FloatArray, float]] = deque(maxlen=_MEMORY)
    value, gradient = objective(point) or (0.0, np.zeros_like(point))
    for _ in range(_STEPS):
        direction, shares = -gradient, []
        for move, change, curvature in reversed(history):
            shares.append(np.vdot(move, direction) / curvature)
            direction -= shares[-1] * change
        if history:
            direction *= history[-1][2] / np.vdot(history[-1][1], history[-1][1])
        for (move, change, curvature), share in zip(history, reversed(shares), strict=True):
            direction += (share - np.vdot(change, direction) / curvature) * move
        if np.vdot(direction, gradient) > -1e-9:
            break
        while (found := objective(point + direction)) is None or found[0] > value:
            direction /= 2
        change = found[1] - gradient
        if (curvature := float(np.vdot(direction, change))) > 0:
            history.append((direction, change, curvature))
        point, (value, gradient) = point + direction, found
    return point

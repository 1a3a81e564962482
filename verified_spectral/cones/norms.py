"""The norms of a cone, by convex programming. They are floats, not certified numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verified_spectral.cones.kinds import (
    Cone,
    Polyhedral,
    Semidefinite,
    float_array,
    inside,
    standardiser,
)
from verified_spectral.cones.restricted import Restricted
from verified_spectral.cones.search.semidefinite.channels import ascend, split
from verified_spectral.cones.solving import solve
from verified_spectral.core.matrices import FloatArray


def beta_norm(cone: Cone, vector: ArrayLike) -> float:
    """‖v‖_β, the least r with −rβ ≤_K v ≤_K rβ."""
    import cvxpy as cp

    change, column = standardiser(cone), float_array(vector, "vector", cone.dimension)
    if isinstance(cone, Restricted):
        return beta_norm(cone.inner, cone.inner_vector(column))
    unit, scale = _scaled(change @ column)
    radius = cp.Variable()
    constraints = [inside(cone, radius * (change @ cone.final) + sign * unit) for sign in (1, -1)]
    return scale and scale * solve(cp.Problem(cp.Minimize(radius), constraints))


def dual_norm(cone: Cone, row: ArrayLike) -> float:
    """‖x‖_β,*, the largest x·v with ‖v‖_β ≤ 1."""
    import cvxpy as cp

    change, state = standardiser(cone), float_array(row, "row", cone.dimension)
    if isinstance(cone, Restricted):
        return dual_norm(cone.inner, cone.inner_row(state))
    unit, scale = _scaled(np.linalg.solve(change.T, state))
    vector = cp.Variable(cone.dimension)
    constraints = [inside(cone, change @ cone.final + sign * vector) for sign in (1, -1)]
    return scale and scale * solve(cp.Problem(cp.Maximize(unit @ vector), constraints))


def induced_norm(cone: Cone, matrix: ArrayLike) -> tuple[float, float]:
    """Lower and upper bounds on the largest ‖Mv‖_β with ‖v‖_β ≤ 1.

    They are equal unless the cone is semidefinite.
    """
    change = standardiser(cone)
    operator = float_array(matrix, "matrix", cone.dimension, cone.dimension)
    if isinstance(cone, Restricted):
        return induced_norm(cone.inner, cone.inner_matrix(operator))
    if isinstance(cone, Semidefinite):
        unit, scale = _scaled(operator)
        low = scale * ascend(cone, unit, traceless=False)[0]
        return low, max(low, scale * split(cone, unit, traceless=False)[0])
    # The norm is the largest ‖xM‖_β,* over the extreme states x.
    if isinstance(cone, Polyhedral):
        norm = max(dual_norm(cone, image) for image in cone.states @ operator)
    else:
        unit, scale = _scaled(change @ operator @ np.linalg.inv(change))
        norm = scale and scale * _round_induced_norm(unit)
    return norm, norm


def _round_induced_norm(matrix: FloatArray) -> float:
    """The states are (1, z) with ‖z‖ ≤ 1, and the dual norm of (a, b) is max(|a|, ‖b‖)."""
    import cvxpy as cp

    along = abs(matrix[0, 0]) + float(np.linalg.norm(matrix[1:, 0]))
    if not matrix[:, 1:].any():
        return float(along)
    # The S-lemma makes the maximum of a quadratic over the ball a semidefinite program.
    first = np.diag(np.eye(len(matrix))[0])
    square, multiplier = cp.Variable(), cp.Variable(nonneg=True)
    ball = 2 * first - np.eye(len(matrix))
    slack = square * first - matrix[:, 1:] @ matrix[:, 1:].T - multiplier * ball
    across = solve(cp.Problem(cp.Minimize(square), [slack >> 0]))
    return float(max(along, max(across, 0) ** 0.5))


def _scaled(values: NDArray[Any]) -> tuple[FloatArray, float]:
    """Solvers' tolerances are absolute, so they get entries of size 1."""
    scale = float(np.abs(values).max())
    return values / (scale or 1), scale

"""Bounds on the trace norm of a map on real symmetric matrices, in floating point."""

import numpy as np

from verified_spectral.checker.cones.semidefinite import cells
from verified_spectral.cones.kinds import Semidefinite, coordinates, inside, observable
from verified_spectral.cones.solving import solve
from verified_spectral.core.matrices import FloatArray

_STARTS = 24
_ROUNDS = 60


def channel_operator(order: int) -> FloatArray:
    """The linear map from a flattened Choi matrix to the flattened matrix of its channel."""
    pairs = cells(order)
    operator = np.zeros((len(pairs), len(pairs), order, order, order, order))
    for source, (i, j) in enumerate(pairs):
        for target, (k, m) in enumerate(pairs):
            operator[source, target, i, k, j, m] = operator[source, target, j, k, i, m] = 1
    return operator.reshape(len(pairs) ** 2, order**4)


def split(
    cone: Semidefinite, matrix: FloatArray, *, traceless: bool
) -> tuple[float, FloatArray, FloatArray]:
    """The least t, with the Choi matrices of P and N, for M = P − N and (P + N)β ⪯ tβ.

    With `traceless`, the equation need only hold on inputs of trace 0.
    """
    import cvxpy as cp

    size, operator = cone.dimension, channel_operator(cone.order)
    chois = [cp.Variable((cone.order**2,) * 2, PSD=True) for _ in range(2)]
    plus, minus = (
        cp.reshape(operator @ cp.vec(choi, order="C"), (size, size), order="C") for choi in chois
    )
    inputs = np.linalg.svd(cone.final[None])[2][1:] if traceless else np.eye(size)
    scale = float(np.abs(inputs @ matrix).max()) or 1.0
    bound = cp.Variable()
    constraints = [
        inputs @ (plus - minus) == inputs @ matrix / scale,
        inside(cone, bound * cone.final - (plus + minus) @ cone.final),
    ]
    value = solve(cp.Problem(cp.Minimize(bound), constraints))
    return value * scale, chois[0].value * scale, chois[1].value * scale


def ascend(cone: Semidefinite, matrix: FloatArray, *, traceless: bool) -> tuple[float, FloatArray]:
    """A large value of xMv over ‖x‖* ≤ 1 and ‖v‖ ≤ 1, and its v, by alternating between them."""
    rng = np.random.default_rng(0)
    copies = 2 - cone.final
    best = (0.0, cone.final)
    for vector in rng.normal(size=(_STARTS, cone.dimension)):
        value = -np.inf
        for _ in range(_ROUNDS):
            levels, axes = np.linalg.eigh(observable(cone.order, matrix @ vector))
            low, high = (coordinates(np.outer(axes[:, i], axes[:, i])) for i in (0, -1))
            state = (high - low) / 2 if traceless else high if levels[-1] > -levels[0] else -low
            levels, axes = np.linalg.eigh(observable(cone.order, state @ matrix * copies))
            vector = coordinates(axes * np.sign(levels) @ axes.T) * copies
            value, previous = float(np.abs(levels).sum()), value
            if value - previous < 1e-12:
                break
        if value > best[0]:
            best = value, vector
    return best

"""Rounded models whose symbols map an ellipsoid of states onto itself, as a qubit's do.

Such a model has no slack, so rounding pushes some state outside, and a long word then has a
negative weight. Noise a little larger than the rounding gives it back its cone.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verified_spectral.checker.inputs.model import Model, dot
from verified_spectral.common.arguments import exact
from verified_spectral.core.matrices import FloatArray, exact_entries, float_arrays

_MOST_STATES = 12
# The noise is 10⁻ᵏ for the first of these k that is enough.
_DIGITS = range(10, 2, -1)
# The equations for J must have one near solution, and no second.
_LARGEST_MISS = 1e-3
_LEAST_MARGIN = 1e-13


class Softened(NamedTuple):
    model: Model
    noise: float
    # J: the states have xJxᵀ ≥ 0.
    form: list[list[str]]


def softened(model: Model) -> Softened | None:
    """With probability `noise`, a step is a uniform symbol and a move to the centre instead."""
    if not 3 <= model.states <= _MOST_STATES:
        return None
    _, matrices, final = float_arrays(model)
    if (form := _kept_form(matrices)) is None:
        return None
    axis = np.linalg.solve(form, final)
    # Few digits, so that every machine reads the file as the same model.
    rounded = [exact(float(x)) for x in np.round(axis / np.abs(axis).max(), 4)]
    if axis @ final <= 0 or not (mass := dot(rounded, model.final)):
        return None
    for digits in _DIGITS:
        noisy = _with_noise(model, [x / mass for x in rounded], fmpq(1, 10**digits))
        initial, matrices, _ = float_arrays(noisy)
        if initial @ form @ initial > 0 and all(_has_slack(m, form) for m in matrices):
            return Softened(noisy, 10.0**-digits, [list(map(repr, row)) for row in form.tolist()])
    return None


def _kept_form(matrices: FloatArray) -> FloatArray | None:
    """J with one positive eigenvalue and AJAᵀ ≈ λJ for each symbol, where λⁿ = det² must hold."""
    size = matrices.shape[1]
    unit = np.eye(size**2)
    equations = [unit - unit.reshape(size, size, -1).transpose(1, 0, 2).reshape(unit.shape)]
    for matrix in matrices / np.linalg.norm(matrices, axis=(1, 2), keepdims=True).clip(1e-300):
        equations.append(np.kron(matrix, matrix) - abs(np.linalg.det(matrix)) ** (2 / size) * unit)
    _, misses, solutions = np.linalg.svd(np.vstack(equations), full_matrices=False)
    if not misses[-1] < min(_LARGEST_MISS, misses[-2] / 10) or misses[-2] < 1e-9:
        return None
    form = solutions[-1].reshape(size, size)
    for signed in (form + form.T, -form - form.T):
        *_, second, first = np.linalg.eigvalsh(signed)
        if second < -_LEAST_MARGIN and first > _LEAST_MARGIN:
            return np.asarray(signed)
    return None


def _with_noise(model: Model, centre: list[fmpq], noise: fmpq) -> Model:
    restart = np.outer(model.final, centre) * noise / len(model.alphabet)
    matrices = (np.array(model.dense(entries).tolist()) for entries in model.transitions)
    return replace(
        model,
        initial=tuple(np.array(model.initial) * (1 - noise) + np.array(centre) * noise),
        transitions=tuple(
            exact_entries(matrix * (1 - noise) + restart, "", model.states) for matrix in matrices
        ),
    )


def _has_slack(matrix: FloatArray, form: FloatArray) -> bool:
    """AJAᵀ − λJ is positive definite, for λ between the top two roots of the pencil."""
    image = matrix @ form @ matrix.T
    multiplier = np.sort(np.linalg.eigvals(np.linalg.solve(form, image)).real)[-2:].mean()
    margin = np.linalg.eigvalsh(image - multiplier * form)[0]
    return bool(margin > _LEAST_MARGIN * np.abs(image).max())

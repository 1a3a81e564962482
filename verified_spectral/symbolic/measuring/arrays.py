"""Operations on numpy arrays of floats, or of FLINT's fractions and balls."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_mat, fmpq

from verified_spectral.checker.arithmetic.rounding import lower, upper

Array = Any
Number = Any

BITS = 256
_POWERS_PER_DOUBLING = 64
_LARGEST_POWER, _LARGEST_FLOAT_POWER = 2**50, 2**27


class Interval(NamedTuple):
    """Bounds on a number. They are equal if it is known exactly."""

    low: Number
    high: Number


class Undefined(ArithmeticError):
    """A quantity has no finite value for this model, or none can be found."""


def is_rigorous(array: Array) -> bool:
    return bool(np.asarray(array).dtype == object)


def balls(array: Array) -> Array:
    """Fractions as balls, whose length does not grow in a long computation."""
    return np.frompyfunc(arb, 1, 1)(array) if is_rigorous(array) else array


def lows(array: Array) -> Array:
    return np.frompyfunc(lower, 1, 1)(array) if is_rigorous(array) else array


def highs(array: Array) -> Array:
    return np.frompyfunc(upper, 1, 1)(array) if is_rigorous(array) else array


def around(number: Number) -> Interval:
    return Interval(lows(number), highs(number))


def like(array: Array, values: Any) -> Array:
    """Whole numbers in the arithmetic of `array`."""
    if is_rigorous(array):
        return np.frompyfunc(lambda value: fmpq(int(value)), 1, 1)(values)
    return np.asarray(values, float)[()]


def largest(array: Array) -> Array:
    """The maximum along the last axis."""
    if not is_rigorous(array):
        return array.max(axis=-1)
    larger = np.frompyfunc(lambda a, b: a.max(b) if isinstance(a, arb) else max(a, b), 2, 1)
    return larger.reduce(array, axis=-1)


def after_steps(rows: Array, matrices: Array, steps: int) -> Array:
    """rows·matrices^steps, by repeated squaring."""
    while steps:
        if steps % 2:
            rows = rows @ matrices
        if steps := steps // 2:
            matrices = matrices @ matrices
    return rows


def powers(matrix: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Blocks of ever higher powers: their exponents, the gap before each, and the matrices.

    After the first ones they are evenly spaced in each doubling. For speed, floats take fewer
    of a large matrix, which only widens the intervals.
    """
    count, last = _POWERS_PER_DOUBLING, _LARGEST_POWER
    if not is_rigorous(matrix):
        count, last = count >> min(len(matrix) // 4, 3), _LARGEST_FLOAT_POWER
    exponents, stack = np.array([1]), balls(matrix)[None]
    block, previous = stack, 0
    while previous < last:
        yield like(matrix, exponents), like(matrix, np.diff(exponents, prepend=previous)), block
        previous = int(exponents[-1])
        if previous <= count:
            exponents, block = np.arange(previous + 1, 2 * previous + 1), stack @ stack[-1]
            stack = np.concatenate([stack, block])
        else:
            exponents, block = 2 * exponents, block @ block
    raise Undefined("the chain mixes too slowly")


def squared_norms(stack: Array) -> Array:
    """The square of each matrix's spectral norm."""
    if stack.shape[1] > stack.shape[2]:
        stack = stack.transpose(0, 2, 1)
    if not is_rigorous(stack):
        return np.linalg.eigvalsh(stack @ stack.transpose(0, 2, 1))[:, -1].clip(0)
    return np.array([_squared_norm(arb_mat(matrix.tolist())) for matrix in stack], object)


def _squared_norm(matrix: arb_mat) -> arb:
    """The largest eigenvalue of S = MMᵀ, from eigenvectors Q in floats.

    It is at least a Rayleigh quotient, and at most λ_max(QᵀSQ)/λ_min(QᵀQ), which Gershgorin bounds.
    """
    square = matrix * matrix.transpose()
    vectors = arb_mat(np.linalg.eigh(np.array(square.tolist(), float))[1].tolist())
    gram = np.array((vectors.transpose() * vectors).tolist())
    turned = np.array((vectors.transpose() * square * vectors).tolist())
    least = -largest(abs(gram).sum(axis=1) - 2 * gram.diagonal())
    if not least > 0:
        raise Undefined("the floats gave no basis of eigenvectors")
    return arb(largest(abs(turned).sum(axis=1)) / least).union(turned[-1, -1] / gram[-1, -1])

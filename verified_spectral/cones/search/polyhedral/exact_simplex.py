"""Exact states for a simplex with no slack, where rounding alone makes some weight negative."""

from typing import Any

import numpy as np
from flint import arb_mat, fmpq, fmpq_mat

from verified_spectral.checker import precision
from verified_spectral.checker.cones.algebra import Dense, column
from verified_spectral.cones.search.coordinates import spanning_vectors
from verified_spectral.cones.search.polyhedral.fitting import SimplexFit
from verified_spectral.cones.search.polyhedral.witness import Polytope, polytope
from verified_spectral.cones.search.rational import (
    floats,
    independent_rows,
    rounded,
    rounded_states,
    rows_of,
    simplest_near,
)
from verified_spectral.cones.solving import solve
from verified_spectral.core.matrices import FloatArray

_TOUCHING = 1e-6
_OPENING = 1e-3
_MOST_BITS = 1_600
_WEIGHT_BITS = range(20, 5, -2)


def exact_simplex(fit: SimplexFit, states: FloatArray) -> Polytope | None:
    """Opens every zero that can be opened, then solves for the rest exactly."""
    zeros = _forced_zeros(fit, states)
    for floor in (_OPENING, _OPENING / 30):
        opened = fit.descend(states, floor, zeros=zeros)
        opened = fit.descend(opened, 0, zeros=zeros)
        if fit.weights(opened).min() > -1e-9:
            touching = fit.weights(opened) < _TOUCHING
            if found := _solved(fit, opened, touching):
                return found
            break
    # That point was irrational. A model written by hand tends to lie where most weights vanish.
    for direction in (0, -1, 1):
        pressed = _pressed(fit, states, direction) if direction else states
        if found := _solved(fit, pressed, fit.weights(pressed) < _TOUCHING):
            return found
    return None


def from_short_weights(fit: SimplexFit, states: FloatArray) -> Polytope | None:
    """Reads the weights as short fractions, and solves for the states that have them.

    Where states behave alike the solution is a multiple root, on which Newton's method stalls.
    """
    exact, size = fit.space.exact, fit.space.size
    scales = fit.space.weight_scales(size)
    measured = rounded(fit.weights(states) * scales, 40)
    for bits in _WEIGHT_BITS:
        fit.deadline.check()
        entries = [simplest_near(entry, fmpq(1, 2**bits)) for entry in measured.entries()]
        weights = fmpq_mat(len(scales), size, entries)
        starts = range(0, len(scales) - 1, size)
        matrices = tuple(rows_of(weights, range(start, start + size)) for start in starts)
        twin = Dense(rows_of(weights, [len(scales) - 1]), column([1] * size), matrices)
        if twin.kernel * twin.final == twin.final:
            # V·A_wβ = M_w·1 for every word.
            ours, theirs = spanning_vectors(exact, twin)
            if found := polytope(fit.space, ours.solve(theirs).transpose()):
                return found
    return None


def _pressed(fit: SimplexFit, states: FloatArray, direction: int) -> FloatArray:
    """Swells or shrinks the simplex, and restores its weights, until it can go no further."""
    for step in [0.1] * 15 + [0.02] * 10 + [0.002] * 3:
        states = fit.descend(states + direction * step * (states - states.mean(axis=0)), 0, steps=8)
    return fit.descend(states, 0)


def _forced_zeros(fit: SimplexFit, states: FloatArray) -> Any:
    """The vanishing weights that no direction raises without lowering another."""
    import cvxpy as cp

    weights = fit.weights(states)
    zeros = weights < _TOUCHING
    if zeros.any():
        slopes = fit.jacobian(states, weights, zeros)
        slopes[np.abs(slopes) < _TOUCHING] = 0
        move = cp.Variable(slopes.shape[1], bounds=[-1, 1])
        gain = cp.Variable(len(slopes), bounds=[0, _OPENING])
        solve(cp.Problem(cp.Maximize(cp.sum(gain)), [slopes @ move + _TOUCHING >= gain]))
        zeros[zeros] = gain.value < _OPENING / 2
    return zeros


def _solved(fit: SimplexFit, states: FloatArray, zeros: Any) -> Polytope | None:
    """Pins the free coordinates to short numbers, and finds the others by Newton's method.

    The residuals are precise, so each step adds digits until continued fractions give the solution.
    """
    size = fit.space.size
    states = fit.descend(states, 0, zeros=zeros).copy()
    _, values, right = np.linalg.svd(_slopes(fit, states, zeros))
    freedom = right[np.count_nonzero(values > 1e-6) :].T
    pinned = independent_rows(freedom, np.flatnonzero(np.linalg.norm(freedom, axis=1) > 1e-2), 0.05)
    moving = np.setdiff1d(np.arange(len(freedom)), pinned)
    for row, position in (divmod(index, size - 1) for index in pinned):
        states[row, position + 1] = round(states[row, position + 1] * 2**20) / 2**20

    exact, bits, milestone = rounded_states(states, 60), 0, 100
    while True:
        fit.deadline.check()
        if bits < 100:
            inverse = np.linalg.pinv(_slopes(fit, floats(exact), zeros)[:, moving], rcond=1e-9)
        move = np.zeros(len(freedom))
        move[moving] = inverse @ _magnified_weights(fit, exact, bits)[zeros]
        gained = int(-np.log2(np.abs(move).max() + 2.0**-100))
        stalled = gained < 2 or bits + gained > _MOST_BITS
        if stalled or bits + gained > milestone:
            milestone *= 2
            if (found := _recognised(fit, exact, bits + gained)) or stalled:
                return found
        exact -= rounded(np.c_[np.zeros(size), move.reshape(size, -1)], gained + 60) / 2**bits
        bits += gained


def _slopes(fit: SimplexFit, states: FloatArray, zeros: Any) -> FloatArray:
    """How the vanishing weights change with the coordinates of V, but for its first column."""
    size = fit.space.size
    steps = fit.jacobian(states, fit.weights(states), zeros).reshape(-1, size, size)
    slopes = (steps @ np.linalg.inv(states).T)[:, :, 1:]
    return np.asarray(slopes.reshape(len(steps), size * (size - 1)))


def _magnified_weights(fit: SimplexFit, states: fmpq_mat, bits: int) -> FloatArray:
    """2^bits times the weights, so that those near 0 do not underflow."""
    exact, size = fit.space.exact, fit.space.size
    with precision(bits + 200):
        rows = arb_mat(states)
        inverse = rows.inv() * 2**bits
        images = [*(rows * arb_mat(matrix) for matrix in exact.matrices), arb_mat(exact.initial)]
        weights = [float(entry) for image in images for entry in (image * inverse).entries()]
    scales = fit.space.weight_scales(size)
    return np.asarray(np.reshape(weights, (-1, size)) / scales)


def _recognised(fit: SimplexFit, states: fmpq_mat, bits: int) -> Polytope | None:
    tolerance, entries = fmpq(2) ** (8 - bits), []
    for entry in states.entries():
        entries.append(simplest_near(entry, tolerance))
        # Any number has convergents with half its digits; a true one has fewer.
        if bits > 100 and 2 * entries[-1].q.bit_length() > bits - 24:
            return None
    return polytope(fit.space, fmpq_mat(states.nrows(), states.ncols(), entries))

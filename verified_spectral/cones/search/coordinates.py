"""A minimal automaton in coordinates that suit floating point, and the way there."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from verified_spectral.automata.minimisation import invariant_span
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.cones.algebra import Algebra, Dense, identity
from verified_spectral.checker.cones.spaces import restricted
from verified_spectral.cones.search.rational import floats, rounded, stacked, written
from verified_spectral.cones.solving import NUMERICAL_FAILURES, Deadline
from verified_spectral.core.matrices import FloatArray

_BALANCING_ROUNDS = 3
_BALANCED_ENOUGH = 1e4


@dataclass(frozen=True)
class Space:
    """The automaton on the space of states where a cone is sought.

    `exact` is the original restricted to the span of `forward`, then of `backward`.
    """

    exact: Dense
    forward: fmpq_mat | None = None
    backward: fmpq_mat | None = None

    @property
    def size(self) -> int:
        return self.exact.size

    @cached_property
    def initial(self) -> FloatArray:
        return floats(self.exact.initial).ravel()

    @cached_property
    def final(self) -> FloatArray:
        return floats(self.exact.final).ravel()

    @cached_property
    def matrices(self) -> FloatArray:
        return np.array([floats(matrix) for matrix in self.exact.matrices])

    @cached_property
    def kernel(self) -> FloatArray:
        return floats(self.exact.kernel)

    @cached_property
    def centre(self) -> FloatArray:
        """Mostly the long-run state, with a share of the first few so that none is left out."""
        soon, late = fmpq(9, 10), 1 - fmpq(1, 2**50)
        try:
            return (self._discounted_state(soon) + 9 * self._discounted_state(late)) / 10
        except ZeroDivisionError:
            return self.initial

    def _discounted_state(self, rate: fmpq) -> FloatArray:
        system = identity(self.size) - self.exact.kernel.transpose() * rate
        return floats(system.solve(self.exact.initial.transpose()) * (1 - rate)).ravel()

    @cached_property
    def frequencies(self) -> FloatArray:
        """Each symbol's probability at the centre, kept away from 0 for use as a scale."""
        return np.maximum(np.abs(self.centre @ self.matrices @ self.final), 1e-12)

    @cached_property
    def scaled_matrices(self) -> FloatArray:
        """So that a rare symbol counts as much as a common one."""
        return self.matrices / self.frequencies[:, None, None]

    def weight_scales(self, states: int) -> FloatArray:
        """A column that undoes that scaling in the rows of each M_σ, and leaves the last, a."""
        return np.append(np.repeat(self.frequencies, states), 1)[:, None]

    def rebased(self, vectors: fmpq_mat) -> "Space":
        """A state's new coordinates are its products with these rows, which span each A_wβ."""
        exact = restricted(self.exact.mirrored(), vectors, Algebra(Budget())).mirrored()
        backward = vectors if self.backward is None else vectors * self.backward
        return Space(exact, self.forward, backward)

    def document(self) -> dict[str, Any]:
        spans = {"forward": self.forward, "backward": self.backward}
        return {name: written(span) for name, span in spans.items() if span is not None}


def minimal_space(model: Dense) -> Space:
    space = Space(model)
    span = invariant_span(model.initial, model.matrices)
    if span.nrows() < model.size:
        space = Space(restricted(model, span, Algebra(Budget())), span)
    mirror = space.exact.mirrored()
    span = invariant_span(mirror.initial, mirror.matrices)
    return space.rebased(span) if span.nrows() < space.size else space


def spanning_vectors(model: Dense, twin: Dense | None = None) -> tuple[fmpq_mat, fmpq_mat]:
    """The first independent vectors A_wβ as rows, and the twin's vectors for the same words."""
    twin = twin or model
    ours, theirs = [model.final.transpose()], [twin.final.transpose()]
    for vector, partner in zip(ours, theirs, strict=True):
        for matrix, counterpart in zip(model.matrices, twin.matrices, strict=True):
            image = vector * matrix.transpose()
            if len(ours) < model.size and stacked([*ours, image]).rank() > len(ours):
                ours.append(image)
                theirs.append(partner * counterpart.transpose())
    return stacked(ours), stacked(theirs)


def balanced(space: Space, deadline: Deadline) -> Space:
    """Makes β = e₀, the centre nearly e₀, and the forward and backward Gramians equal."""
    if found := _balanced(space, deadline):
        return found
    # The basis defeats floating point. In this one, a state's coordinates are probabilities.
    natural = space.rebased(spanning_vectors(space.exact)[0])
    return _balanced(natural, deadline) or natural


def _balanced(space: Space, deadline: Deadline) -> Space | None:
    for _ in range(_BALANCING_ROUNDS if space.size > 1 else 0):
        deadline.check()
        try:
            vectors = _balancing_vectors(space)
            condition = float(np.linalg.cond(np.vstack([space.final, vectors])))
            bits = 10 + round(np.log2(min(condition, 1e18) / np.abs(vectors).max(axis=1).min()))
            change = stacked([space.exact.final.transpose(), rounded(vectors, bits)])
        except NUMERICAL_FAILURES:
            break
        if change.rank() < space.size:
            break
        space = space.rebased(change)
        if condition < _BALANCED_ENOUGH:
            return space
    return None


def _balancing_vectors(space: Space) -> FloatArray:
    centre, final = space.centre, space.final
    matrices = space.matrices / np.sqrt(space.frequencies)[:, None, None]
    forward = _gramian_root(np.array([space.initial, centre]), matrices, final)
    backward = _gramian_root(final[None], matrices.transpose(0, 2, 1), centre)
    forward -= np.outer(forward @ final, centre)
    backward -= np.outer(backward @ centre, final)
    _, values, right = np.linalg.svd(forward @ backward.T)
    values = np.maximum(values[: space.size - 1], 1e-20 * values[0])
    return np.asarray(right[: space.size - 1] @ backward / np.sqrt(values)[:, None])


def _gramian_root(rows: FloatArray, matrices: FloatArray, gauge: FloatArray) -> FloatArray:
    """R with RᵀR the mean over lengths of Σ_w (xA_w)ᵀ(xA_w), each scaled so that ‖R·gauge‖ = 1."""
    size, layers = len(gauge), []
    for _ in range(size + 10):
        rows = rows / np.linalg.norm(rows @ gauge)
        layers.append(rows)
        rows = np.asarray(np.linalg.qr((rows @ matrices).reshape(-1, size), mode="r"))
    return np.asarray(np.linalg.qr(np.vstack(layers), mode="r") / np.sqrt(len(layers)))

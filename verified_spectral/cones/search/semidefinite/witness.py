"""The witness of a semidefinite cone, from Kraus operators or from the weights in its basis."""

from contextlib import suppress
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.cones.algebra import Algebra, Dense, column, identity
from verified_spectral.checker.cones.semidefinite import SemidefiniteCone, cells, channel, order_of
from verified_spectral.checker.inputs.parsing import Node, Rejected
from verified_spectral.cones.kinds import Semidefinite
from verified_spectral.cones.search.candidates import Candidate
from verified_spectral.cones.search.coordinates import Space, minimal_space, spanning_vectors
from verified_spectral.cones.search.rational import rounded, written
from verified_spectral.cones.search.semidefinite.channels import ascend, channel_operator, split
from verified_spectral.cones.solving import SolverError, solve
from verified_spectral.core.matrices import FloatArray
from verified_spectral.formats.models.kraus import choi_matrix

# How many powers get a semidefinite program, by order; at order 2 the Frobenius bound is exact.
_PROGRAMS = {3: 60, 4: 16, 5: 4, 6: 1}
_BITS = 36


def from_kraus(model: Dense, operators: list[list[fmpq_mat]], order: int) -> "Densities | None":
    """The cone of ρ ↦ ΣKρKᵀ, if the model is that map, in its own basis or in another."""
    chois = [choi_matrix(symbol, order) for symbol in operators]
    trace = column([int(i == j) for i, j in cells(order)])
    space = Space(model) if model.size == trace.nrows() else minimal_space(model)
    if space.size != trace.nrows():
        return None
    if found := _densities(space, chois):
        return found
    # The two bases correspond through the vectors A_wβ.
    twin = Dense(space.exact.initial, trace, tuple(channel(choi, order) for choi in chois))
    ours, theirs = spanning_vectors(space.exact, twin)
    if theirs.rank() < space.size:
        return None
    return _densities(space.rebased(theirs.solve(ours)), chois)


def from_weights(model: Dense) -> "Densities | None":
    """The cone, if the model's coordinates are those of ρ and each map has slack to round."""
    import cvxpy as cp

    order = order_of(model.size)
    if order is None or order > max(_PROGRAMS):
        return None
    space, chois = Space(model), []
    for matrix, approximate in zip(model.matrices, space.matrices, strict=True):
        choi = cp.Variable((order**2,) * 2, symmetric=True)
        equation = channel_operator(order) @ cp.vec(choi, order="C") == approximate.ravel()
        solve(cp.Problem(cp.Maximize(cp.lambda_min(choi)), [equation]))
        near = rounded((choi.value + choi.value.T) / 2, _BITS)
        chois.append(near + _choi_of(matrix - channel(near, order), order))
    return _densities(space, chois)


def _choi_of(matrix: fmpq_mat, order: int) -> fmpq_mat:
    """A symmetric matrix whose channel is this one."""
    choi = fmpq_mat(order**2, order**2)
    for source, (i, j) in enumerate(cells(order)):
        for target, (k, m) in enumerate(cells(order)):
            for a, b, c, d in ((i, j, k, m), (j, i, k, m), (i, j, m, k), (j, i, m, k)):
                choi[order * a + c, order * b + d] = matrix[source, target] / (1 + (i != j))
    return choi


def _densities(space: Space, chois: list[fmpq_mat]) -> "Densities | None":
    cone = {"kind": "semidefinite", "choi": [written(choi) for choi in chois]}
    try:
        SemidefiniteCone(space.exact, Node(cone), Algebra(Budget()))
    except Rejected:
        return None
    return Densities(space, cone)


class Densities(Candidate):
    def __init__(self, space: Space, cone: dict[str, Any]) -> None:
        super().__init__(space, cone)
        self._kind = Semidefinite(order_of(space.size) or 0)
        self._programs_left = _PROGRAMS.get(self._kind.order, 0)

    def coefficient(self, power: FloatArray, *, first: bool) -> tuple[float, Any]:
        kind = self._kind
        scales = np.sqrt(2 - kind.final)
        traceless = np.eye(kind.dimension) - np.outer(kind.final, kind.final) / kind.order
        frobenius = np.linalg.norm(traceless @ (power * scales / scales[:, None]), 2)
        bound = float(frobenius * np.sqrt(kind.order / 2))
        if self._programs_left > 0:
            self._programs_left -= 1
            with suppress(SolverError):
                value, plus, minus = split(kind, power, traceless=True)
                return min(bound, value), [_semidefinite(plus), _semidefinite(minus)]
        return bound, None

    def probe(self) -> list[fmpq]:
        return list(rounded(ascend(self._kind, self.deflated, traceless=True)[1], 52).entries())


def _semidefinite(choi: FloatArray) -> list[list[str]]:
    """Rounds, and adds enough of the identity to cover the rounding and the solver's error."""
    choi = (choi + choi.T) / 2
    lift = len(choi) + int(max(0, -np.linalg.eigvalsh(choi)[0]) * 2**_BITS) + 1
    return written(rounded(choi, _BITS) + identity(len(choi)) * fmpq(lift, 2**_BITS))

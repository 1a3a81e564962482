"""From an exact form J to a Lorentz cone's witness."""

from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.cones.algebra import Algebra
from verified_spectral.checker.cones.lorentz import LorentzCone
from verified_spectral.checker.inputs.parsing import Node, Rejected
from verified_spectral.cones.kinds import round_coordinates
from verified_spectral.cones.search.candidates import Candidate
from verified_spectral.cones.search.coordinates import Space
from verified_spectral.cones.search.rational import floats, rounded, simplest_near, written
from verified_spectral.core.matrices import FloatArray


def ellipsoid(space: Space, form: fmpq_mat) -> "Ellipsoid | None":
    """The cone of this form, if it holds α and is invariant."""
    if form.rank() < space.size:
        return None
    algebra, inverse, multipliers = Algebra(Budget()), form.inv(), []
    for matrix in space.exact.matrices:
        multipliers.append(_multiplier(matrix * form * matrix.transpose(), form, inverse, algebra))
        if multipliers[-1] is None:
            return None
    cone = {"kind": "lorentz", "form": written(form), "multipliers": list(map(str, multipliers))}
    try:
        LorentzCone(space.exact, Node(cone), algebra)
    except Rejected:
        return None
    return Ellipsoid(space, cone, floats(form))


def _multiplier(
    image: fmpq_mat, form: fmpq_mat, inverse: fmpq_mat, algebra: Algebra
) -> fmpq | None:
    """λ ≥ 0 with AJAᵀ ⪰ λJ. Those that serve lie between the top two roots of the pencil."""
    pencil = inverse * image
    *_, low, high = np.sort(np.r_[0, np.linalg.eigvals(floats(pencil)).real])
    middle, reach = (
        fmpq(*float(x).as_integer_ratio()) for x in ((high + low) / 2, (high - low) / 4)
    )
    if algebra.is_semidefinite(image - form * (guess := simplest_near(middle, reach))):
        return guess
    # With no slack the two roots meet, and only that root serves.
    roots = [root for root, _ in pencil.charpoly().roots() if root >= 0]
    return next((root for root in roots if algebra.is_semidefinite(image - form * root)), None)


def round_block(power: FloatArray, change: FloatArray) -> FloatArray:
    """A^k on β⊥, in the coordinates where the states are the unit ball."""
    return np.asarray((change @ power @ np.linalg.inv(change))[1:, 1:])


class Ellipsoid(Candidate):
    def __init__(self, space: Space, cone: dict[str, Any], form: FloatArray) -> None:
        super().__init__(space, cone)
        self._change = round_coordinates(form, space.final)

    def coefficient(self, power: FloatArray, *, first: bool) -> tuple[float, Any]:
        return float(np.linalg.norm(round_block(power, self._change), 2)), None

    def probe(self) -> list[fmpq]:
        direction = np.linalg.svd(round_block(self.deflated, self._change))[2][0]
        vector = np.linalg.solve(self._change, np.r_[0, direction])
        return list(rounded(vector / np.abs(vector).max(), 52).entries())

"""A cone seen from coordinates in which it has no simple form, or does not fill the space."""

from typing import Any

import numpy as np

from verified_spectral.common.errors import InputError
from verified_spectral.cones.kinds import Cone, inside, standardiser
from verified_spectral.core.matrices import FloatArray

# A miss of this share of a vector's size is taken for rounding.
_TOLERANCE = 1e-7


class Restricted(Cone):
    """The cone `inner`, for a model whose states span the rows F and whose A_wβ span the rows B.

    A vector v is v′ there if Fv = Bᵀv′, and a row x = x′F is x′Bᵀ.
    """

    def __init__(
        self, inner: Cone, forward: FloatArray, backward: FloatArray, final: FloatArray
    ) -> None:
        self.kind, self.final, self.inner = inner.kind, final, inner
        self._forward, self._backward = forward, backward

    def inner_vector(self, vector: FloatArray) -> FloatArray:
        return _solved(self._backward.T, self._forward @ vector, "vector", "vectors A_wβ")

    def inner_row(self, row: FloatArray) -> FloatArray:
        return self._backward @ _solved(self._forward.T, row, "row", "states αA_w")

    def inner_matrix(self, matrix: FloatArray) -> FloatArray:
        images = (self._forward @ matrix).T
        on_states = _solved(self._forward.T, images, "matrix", "states αA_w").T
        return _solved(self._backward.T, on_states @ self._backward.T, "matrix", "vectors A_wβ")

    @property
    def _standardiser(self) -> FloatArray:
        return standardiser(self.inner)

    def _holds(self, standard: Any) -> Any:
        return inside(self.inner, standard)


def _solved(columns: FloatArray, target: FloatArray, place: str, span: str) -> FloatArray:
    solution = np.linalg.lstsq(columns, target, rcond=None)[0]
    if np.linalg.norm(columns @ solution - target) > _TOLERANCE * np.linalg.norm(target):
        cause = f"the model is not minimal, and the norm is defined only on the span of its {span}"
        raise InputError(cause, place=place)
    return np.asarray(solution)

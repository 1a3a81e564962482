"""The kinds of backward cone, each with the vector β that fixes its norms."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from verified_spectral.common.arguments import exact, whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray, to_float


def float_array(values: ArrayLike, name: str, *shape: int | None) -> FloatArray:
    """Numbers in any form that a model takes, of this shape; None stands for any length."""
    try:
        items = np.array(values, dtype=object)
    except ValueError:
        items = np.array(None)
    if items.ndim != len(shape) or any(
        found == 0 or wanted not in (None, found)
        for wanted, found in zip(shape, items.shape, strict=True)
    ):
        wanted = " × ".join(str(length or "n") for length in shape)
        raise InputError(f"expected {wanted} numbers", place=name)
    return np.array([to_float(exact(x, name)) for x in items.flat]).reshape(items.shape)


class Cone(ABC):
    """A proper cone K of column vectors, with β = `final` in its interior."""

    kind: str
    final: FloatArray

    @property
    def dimension(self) -> int:
        return len(self.final)

    @property
    @abstractmethod
    def _standardiser(self) -> FloatArray: ...

    @abstractmethod
    def _holds(self, standard: Any) -> Any: ...

    def __repr__(self) -> str:
        return f"<{type(self).__name__} cone in dimension {self.dimension}>"


class Polyhedral(Cone):
    """K = {v : states·v ≥ 0}.

    Args:
        states: Rows that span the space. Each is scaled so that xβ = 1.
        final: β; by default ones.
    """

    kind = "polyhedral"

    def __init__(self, states: ArrayLike, *, final: ArrayLike | None = None) -> None:
        rows = float_array(states, "states", None, None)
        size = rows.shape[1]
        self.final = np.ones(size) if final is None else float_array(final, "final", size)
        if (rows @ self.final <= 0).any():
            raise InputError("β is not inside the cone: some state has xβ ≤ 0", place="states")
        self.states = rows / (rows @ self.final)[:, None]
        if np.linalg.matrix_rank(self.states) < size:
            raise InputError("the states do not span the space", place="states")
        self._orthonormal, self._triangle = np.linalg.qr(self.states)

    @classmethod
    def orthant(cls, dimension: int) -> "Polyhedral":
        """The cone of a probabilistic automaton."""
        return cls(np.eye(whole(dimension, "dimension", least=1)))

    @property
    def _standardiser(self) -> FloatArray:
        return self._triangle

    def _holds(self, standard: Any) -> Any:
        return self._orthonormal @ standard >= 0


class Lorentz(Cone):
    """The dual of the states {x : xJxᵀ ≥ 0, xβ = 1}, where J is `form` and β is `final`."""

    kind = "lorentz"

    def __init__(self, form: ArrayLike, *, final: ArrayLike) -> None:
        self.final = float_array(final, "final", None)
        self.form = float_array(form, "form", self.dimension, self.dimension)
        if not np.allclose(self.form, self.form.T, rtol=1e-9, atol=0):
            raise InputError("expected a symmetric matrix", place="form")
        try:
            self._rounding = round_coordinates(self.form, self.final)
        except np.linalg.LinAlgError:
            cause = "J must be negative definite on β⊥, with βᵀJ⁻¹β > 0"
            raise InputError(cause, place="form") from None

    @property
    def _standardiser(self) -> FloatArray:
        return self._rounding

    def _holds(self, standard: Any) -> Any:
        import cvxpy as cp

        return cp.SOC(standard[0], standard[1:]) if self.dimension > 1 else standard >= 0


def round_coordinates(form: FloatArray, final: FloatArray) -> FloatArray:
    """S such that the states are (1, z)·S with ‖z‖ ≤ 1. Raises LinAlgError if J is unfit."""
    axis = np.linalg.solve(form, final)
    scale = axis @ final
    if not scale > 0:
        raise np.linalg.LinAlgError("βᵀJ⁻¹β is not positive")
    plane = np.linalg.svd(final[None])[2][1:]
    root = np.linalg.cholesky(-scale * plane @ form @ plane.T)
    return np.vstack([axis / scale, np.linalg.solve(root, plane)])


class Semidefinite(Cone):
    """The dual of the real density matrices ρ of this order; β is the trace.

    A state's coordinates are ρ_ij for i ≤ j, row by row.
    """

    kind = "semidefinite"

    def __init__(self, order: int) -> None:
        self.order = whole(order, "order", least=1, most=100)
        self.final = coordinates(np.eye(self.order))

    @property
    def _standardiser(self) -> FloatArray:
        return np.eye(self.dimension)

    def _holds(self, standard: Any) -> Any:
        import cvxpy as cp

        units = np.array([observable(self.order, unit).ravel() for unit in np.eye(self.dimension)])
        return cp.reshape(units.T @ standard, (self.order, self.order), order="C") >> 0


def coordinates(symmetric: FloatArray) -> FloatArray:
    """The entries on and above the diagonal, row by row."""
    return np.asarray(symmetric[np.triu_indices(len(symmetric))])


def observable(order: int, vector: FloatArray) -> FloatArray:
    """The symmetric matrix X with x·v = tr(ρX)."""
    matrix = np.zeros((order, order))
    matrix[np.triu_indices(order)] = vector
    return (matrix + matrix.T) / 2


def standardiser(cone: Cone) -> FloatArray:
    """The basis change S in which solvers see a well-scaled cone."""
    if not isinstance(cone, Cone):
        raise InputError("expected a Polyhedral, Lorentz or Semidefinite cone", place="cone")
    return cone._standardiser


def inside(cone: Cone, standard: Any) -> Any:
    """The cvxpy constraint v ∈ K, on the expression Sv."""
    return cone._holds(standard)

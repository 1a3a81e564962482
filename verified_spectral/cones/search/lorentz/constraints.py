"""What a Lorentz form J must satisfy, with the equalities that leave no slack kept exact."""

from dataclasses import dataclass, field, replace

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_poly

from verified_spectral.checker.cones.algebra import identity
from verified_spectral.checker.cones.semidefinite import cells
from verified_spectral.cones.search.coordinates import Space
from verified_spectral.cones.search.rational import floats, null_rows, rows_of, stacked


@dataclass(frozen=True)
class Condition:
    """sign·LJLᵀ − λ·RJRᵀ ⪰ 0. λ is 0 without R, and to be found where `multiplier` is None."""

    left: fmpq_mat
    sign: int = 1
    right: fmpq_mat | None = None
    multiplier: fmpq | None = None

    @property
    def is_point(self) -> bool:
        return self.right is None and self.sign > 0


@dataclass(frozen=True)
class Quadrics:
    conditions: list[Condition] = field(default_factory=list)
    # Rows e with Σ e_ij·J_ij = 0, over the entries with i ≤ j.
    equations: list[list[fmpq]] = field(default_factory=list)

    def touching(self, points: list[Condition]) -> "Quadrics":
        """The same, with these states on the boundary."""
        rest = [condition for condition in self.conditions if condition not in points]
        more = [row for point in points for row in _bilinear(point.left, point.left).tolist()]
        return replace(self, conditions=rest, equations=self.equations + more)


def quadrics(space: Space, *, conformal: bool) -> Quadrics | None:
    """With `conformal`, supposes that each symbol which might map the cone onto itself does."""
    exact, size = space.exact, space.size
    system, points, effects, supposed = Quadrics(), [exact.initial], [exact.final], False
    for matrix in exact.matrices:
        if (rank := matrix.rank()) == 1:
            reset = rows_of(matrix.rref()[0], [0])
            if not reset[0, 0]:
                return None
            points += [] if reset in points else [reset]
            effects.append(matrix * exact.final)
        elif rank > 1:
            rigid = _conformal_part(matrix) if conformal else None
            supposed = supposed or rigid is not None
            rows, multiplier = rigid or _rotating_part(matrix) or (None, None)
            rest = identity(size)
            if rows is not None:
                slack = _bilinear(rows * matrix, matrix) - _bilinear(rows, rest) * multiplier
                system.equations.extend(slack.tolist())
                rest = null_rows(rows)
            if rest.nrows():
                system.conditions.append(Condition(rest * matrix, 1, rest, multiplier))
    for effect in effects:
        # An effect is in K when J is negative on its kernel, but for a state where it touches.
        plane = null_rows(effect.transpose())
        if contact := next((x for x in points if not (x * effect)[0, 0]), None):
            system.equations.extend(_bilinear(contact, plane).tolist())
            plane = null_rows(stacked([effect.transpose(), contact]))
        if plane.nrows():
            system.conditions.append(Condition(plane, -1))
    free = [x for x in points if all((x * effect)[0, 0] for effect in effects)]
    system.conditions.extend(Condition(point) for point in free)
    return system if supposed or not conformal else None


def _bilinear(lefts: fmpq_mat, rights: fmpq_mat) -> fmpq_mat:
    """For each pair of rows x and y, the coefficients of xJyᵀ."""
    pairs = cells(lefts.ncols())
    return fmpq_mat(
        [
            [x[i] * y[j] + x[j] * y[i] if i < j else x[i] * y[i] for i, j in pairs]
            for x in lefts.tolist()
            for y in rights.tolist()
        ]
    )


def _squared_modulus(polynomial: fmpq_poly) -> fmpq | None:
    """The squared geometric mean of the roots' sizes, if it is rational."""
    degree, square = polynomial.degree(), (polynomial[0] / polynomial.leading_coefficient()) ** 2
    root = fmpq(square.p.root(degree), square.q.root(degree))
    return root if root and root**degree == square else None


def _conformal_part(matrix: fmpq_mat) -> tuple[fmpq_mat, fmpq] | None:
    """AJAᵀ = λJ needs λ^n = det², and eigenvalues that x ↦ λ/x permutes."""
    polynomial = matrix.charpoly()
    multiplier = _squared_modulus(polynomial)
    if multiplier is None or (matrix.inv() * multiplier).charpoly() != polynomial:
        return None
    return identity(matrix.nrows()), multiplier


def _rotating_part(matrix: fmpq_mat) -> tuple[fmpq_mat, fmpq] | None:
    """Where several eigenvalues have the largest size ρ: λ = ρ², with no slack on their rows."""
    sizes = np.sort(np.abs(np.linalg.eigvals(floats(matrix))))
    if sizes[-2] < sizes[-1] * (1 - 1e-9):
        return None
    largest = fmpq_poly([1])
    for factor, _ in matrix.charpoly().factor()[1]:
        if all(
            abs(float(abs(x)) - sizes[-1]) < 1e-7 * sizes[-1] for x, _ in factor.complex_roots()
        ):
            largest *= factor
    if largest.degree() < 1 or (multiplier := _squared_modulus(largest)) is None:
        return None
    value = fmpq_mat(matrix.nrows(), matrix.nrows())
    for coefficient in reversed(largest.coeffs()):
        value = value * matrix + identity(matrix.nrows()) * coefficient
    return null_rows(value.transpose()), multiplier

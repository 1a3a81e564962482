"""The search for a Lorentz cone: semidefinite programs, with each product λJ linearised."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq_mat

from verified_spectral.checker.cones.semidefinite import cells, symmetric
from verified_spectral.cones.kinds import round_coordinates
from verified_spectral.cones.search.coordinates import Space
from verified_spectral.cones.search.lorentz.constraints import Condition, Quadrics, quadrics
from verified_spectral.cones.search.lorentz.witness import Ellipsoid, ellipsoid, round_block
from verified_spectral.cones.search.rational import floats, null_rows, pivot_columns, rounded
from verified_spectral.cones.solving import NUMERICAL_FAILURES, Deadline, SolverError, solve
from verified_spectral.core.matrices import FloatArray

_INSIDE = 1e-7
_TOUCHING = 1e-5
_GAMMA_TOLERANCE = 0.004


def lorentz_cone(space: Space, deadline: Deadline, *, least_gamma: bool) -> Ellipsoid | None:
    """A cone in a space with β = e₀; with `least_gamma`, one with a small γ_β."""
    for conformal in (False, True):
        system = quadrics(space, conformal=conformal)
        while system is not None:
            try:
                found, system = _attempt(space, system, deadline, least_gamma)
            except NUMERICAL_FAILURES:
                break
            if found is not None:
                return found
    return None


def _attempt(
    space: Space, system: Quadrics, deadline: Deadline, least_gamma: bool
) -> tuple[Ellipsoid | None, Quadrics | None]:
    """A cone, or else a narrower system that is worth trying."""
    forms = _Forms(space.size, system)
    if forms.dimension <= 1:
        signed = (forms.exact(np.array([sign]), 0) for sign in (1, -1) if forms.dimension)
        return next(filter(None, (ellipsoid(space, form) for form in signed)), None), None
    program = _Program(space, system, forms, deadline)
    best = program.ascend(program.start(), 1.0 + _GAMMA_TOLERANCE, steps=8)
    if best.margin < -_TOUCHING:
        return None, None
    trail = program.faster_mixing(best) if least_gamma and best.margin > _INSIDE else [best]
    for point in sorted(trail, key=lambda point: _sum_mu(space, point.form)):
        for bits in (10, 16, 28, 44):
            form = forms.exact(forms.coordinates(point.form), bits)
            inside = program.assessed(floats(form)).margin > -_INSIDE
            if inside and (found := ellipsoid(space, form)):
                return found, None
    touching = [block.condition for block in program.blocks if block.touches(best.form)]
    return None, system.touching(touching) if touching else None


def _sum_mu(space: Space, form: FloatArray) -> float:
    with suppress(np.linalg.LinAlgError):
        block = round_block(space.kernel, round_coordinates(form, space.final))
        return float(sum(np.linalg.norm(np.linalg.matrix_power(block, k), 2) for k in range(30)))
    return np.inf


class _Forms:
    """The symmetric matrices that satisfy the exact equations."""

    def __init__(self, size: int, system: Quadrics) -> None:
        self._size, self.cells = size, tuple(np.array(cells(size)).T)
        count = len(self.cells[0])
        echelon, rank = fmpq_mat(system.equations or [[0] * count]).rref()
        self._free = sorted(set(range(count)) - set(pivot_columns(echelon, rank)))
        self._basis = null_rows(echelon)
        self.dimension = count - rank
        self.equations = np.linalg.qr(floats(echelon)[:rank].T)[0].T

    def coordinates(self, form: FloatArray) -> FloatArray:
        return np.asarray(form[self.cells][self._free])

    def exact(self, coordinates: FloatArray, bits: int) -> fmpq_mat:
        return symmetric((rounded(coordinates, bits) * self._basis).entries(), self._size)


class _Block:
    """A condition in floats, scaled so that its margin compares with the others'."""

    def __init__(self, condition: Condition) -> None:
        self.condition = condition
        left = floats(condition.left)
        self.free = condition.right is not None and condition.multiplier is None
        if condition.right is None:
            self.left = self.right = np.linalg.qr(left.T)[0].T
            self.multiplier = 0.0
            return
        orthonormal, triangle = np.linalg.qr(floats(condition.right).T)
        self.right, left = orthonormal.T, np.linalg.solve(triangle.T, left)
        if condition.multiplier is not None:
            self.left, self.multiplier = left / float(condition.multiplier) ** 0.5, 1.0
            return
        *_, second, radius = np.sort(np.abs(np.linalg.eigvals(left)))
        # The multiplier lies between the squares of the top two eigenvalues.
        self._least = (second / radius) ** 2
        axes, gains, _ = np.linalg.svd(left / radius)
        self.multiplier = max(second / radius, min(gains[1] / gains[0], 0.5) / 3)
        # Where the symbol contracts strongly the slack is of the order of λ, however small that is.
        weighting = axes.T / np.sqrt(gains**2 + self.multiplier)[:, None]
        self.left, self.right = weighting @ left / radius, weighting @ self.right

    def slack(self, form: Any, multiplier: Any) -> Any:
        image = self.condition.sign * (self.left @ form @ self.left.T)
        return image - multiplier * (self.right @ form @ self.right.T)

    def assessed(self, form: FloatArray) -> tuple[float, float]:
        """The largest margin over the multiplier, in which it is concave, and that multiplier."""
        from scipy.optimize import minimize_scalar

        def deficit(multiplier: float) -> float:
            return -float(np.linalg.eigvalsh(self.slack(form, multiplier))[0])

        if not self.free:
            return -deficit(self.multiplier), self.multiplier
        accuracy = {"xatol": 1e-9 * self.multiplier}
        best = minimize_scalar(deficit, bounds=(min(self._least, 1), 1), options=accuracy)
        return -best.fun, best.x

    def touches(self, form: FloatArray) -> bool:
        return self.condition.is_point and self.assessed(form)[0] < 10 * _TOUCHING


@dataclass(frozen=True)
class _Point:
    form: FloatArray
    multipliers: FloatArray
    margin: float


class _Program:
    """Maximises the least margin of the conditions, subject to a bound on γ_β."""

    def __init__(self, space: Space, system: Quadrics, forms: _Forms, deadline: Deadline) -> None:
        import cvxpy as cp

        self._chart, self._deadline = space, deadline
        self.blocks = [_Block(condition) for condition in system.conditions]
        size, count = space.size, len(self.blocks)
        self._form, margin = cp.Variable((size, size), symmetric=True), cp.Variable()
        self._previous = cp.Parameter((size, size), symmetric=True)
        self._multipliers, self._reach = cp.Parameter(count), cp.Parameter(count)
        self._gamma_squared = cp.Parameter()
        form, shifts, tail = self._form, cp.Variable(count), space.kernel[1:, 1:]
        constraints = [
            form[0, 0] - cp.trace(form[1:, 1:]) / (size - 1) == 2,
            form[0, 0] >= margin,
            cp.abs(shifts) <= self._reach,
            tail @ form[1:, 1:] @ tail.T - self._gamma_squared * form[1:, 1:] >> 0,
        ]
        if len(forms.equations):
            constraints.append(forms.equations @ form[forms.cells] == 0)
        for index, block in enumerate(self.blocks):
            slack = block.slack(form, self._multipliers[index])
            if block.free:
                slack -= shifts[index] * (block.right @ self._previous @ block.right.T)
            constraints.append(slack >> margin * np.eye(len(block.left)))
        self._problem = cp.Problem(cp.Maximize(margin), constraints)

    def start(self) -> _Point:
        multipliers = np.array([block.multiplier for block in self.blocks])
        return _Point(np.zeros((self._chart.size,) * 2), multipliers, -np.inf)

    def assessed(self, form: FloatArray) -> _Point:
        margins, multipliers = np.array([block.assessed(form) for block in self.blocks]).T
        return _Point(form, multipliers, float(margins.min()))

    def ascend(self, point: _Point, gamma: float, *, steps: int) -> _Point:
        """Trust-region steps, until the form is inside or the margin stops rising."""
        trust, point = 0.3, _Point(point.form, point.multipliers, -np.inf)
        self._gamma_squared.value = gamma**2
        for _ in range(steps):
            self._deadline.check()
            self._previous.value, self._multipliers.value = point.form, point.multipliers
            self._reach.value = trust * np.minimum(point.multipliers, 1 - point.multipliers)
            try:
                promised = solve(self._problem)
            except SolverError:
                trust /= 3
                if not any(block.free for block in self.blocks) or not point.form.any():
                    break
                continue
            trial, before = self.assessed(self._form.value), point.margin
            if trial.margin > before:
                point = trial
            else:
                trust /= 3
            hopeless = promised - before < max(_INSIDE, -before / 20)
            if point.margin > _INSIDE or hopeless:
                break
        return point

    def faster_mixing(self, point: _Point) -> list[_Point]:
        """The forms met in a bisection on γ_β."""
        tail, trail = self._chart.kernel[1:, 1:], [point]
        low = float(np.abs(np.linalg.eigvals(tail)).max())
        # Each program costs about n⁶, so large models stop sooner.
        for _ in range(8 if self._chart.size <= 12 else 3):
            change = round_coordinates(trail[-1].form, self._chart.final)
            high = float(np.linalg.norm(round_block(self._chart.kernel, change), 2))
            if high - low < _GAMMA_TOLERANCE * (1 - low) + 1e-7:
                break
            trial = self.ascend(trail[-1], (low + high) / 2, steps=3)
            if trial.margin > _INSIDE:
                trail.append(trial)
            else:
                low = (low + high) / 2
        return trail

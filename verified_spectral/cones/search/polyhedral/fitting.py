"""Fitting states V so that VA_σ = M_σV and α = aV with M_σ and a non-negative.

Both fits work in a space with β = e₀, so each state's first coordinate is 1.
"""

from typing import Any

import numpy as np

from verified_spectral.cones.search.coordinates import Space
from verified_spectral.cones.solving import Deadline
from verified_spectral.core.matrices import FloatArray


def random_states(count: int, size: int, rng: np.random.Generator) -> FloatArray:
    """A regular simplex, turned at random; with more states than dimensions, a shadow of one."""
    states = np.linalg.qr(np.c_[np.ones(count), rng.normal(size=(count, size - 1))])[0]
    return np.asarray(states / states[:, :1])


class SimplexFit:
    """As many states as dimensions, so that the weights are VA_σV⁻¹ and αV⁻¹."""

    def __init__(self, space: Space, deadline: Deadline) -> None:
        self.space, self.deadline = space, deadline
        self._matrices = space.scaled_matrices

    def weights(self, states: FloatArray) -> FloatArray:
        """The rows of each M_σ, then a."""
        images = (states @ self._matrices).reshape(-1, self.space.size)
        return np.asarray(np.vstack([images, self.space.initial]) @ np.linalg.inv(states))

    def jacobian(self, states: FloatArray, weights: FloatArray, chosen: Any) -> FloatArray:
        """How the chosen weights change with X, when the states become (I + X)V."""
        size = self.space.size
        rows, columns = np.nonzero(chosen)
        slopes = np.zeros((len(rows), size, size))
        slopes[np.arange(len(rows)), :, columns] = -weights[rows]
        inner = np.flatnonzero(rows < len(weights) - 1)
        symbols, sources = np.divmod(rows[inner], size)
        slopes[inner, sources] += weights[:-1].reshape(-1, size, size)[symbols, :, columns[inner]]
        # The rows of X sum to 0, which keeps Vβ = 1.
        slopes -= slopes.mean(axis=2, keepdims=True)
        return slopes.reshape(len(rows), size * size)

    def descend(
        self, states: FloatArray, floor: float, *, zeros: Any = False, steps: int = 60
    ) -> FloatArray:
        """Levenberg–Marquardt towards weights of at least `floor`, and of 0 at `zeros`."""

        def measured(states: FloatArray) -> tuple[FloatArray, FloatArray, float]:
            weights = self.weights(states)
            misses = np.where(zeros, weights, np.minimum(weights - floor, 0))
            return weights, misses, float((misses**2).sum())

        weights, misses, loss = measured(states)
        damping, history = 1e-2, [loss]
        for _ in range(steps):
            self.deadline.check()
            stalled = len(history) > 10 and loss > 0.9 * history[-10]
            if loss < 1e-28 or stalled or weights.min() > floor / 4 > 0:
                break
            chosen = (misses != 0) | zeros
            slopes = self.jacobian(states, weights, chosen)
            wide = len(slopes) < slopes.shape[1]
            gram = slopes @ slopes.T if wide else slopes.T @ slopes
            pull = misses[chosen] if wide else misses[chosen] @ slopes
            for _ in range(12):
                move = np.linalg.solve(gram + damping * np.eye(len(gram)), pull)
                trial = states - (move @ slopes if wide else move).reshape(states.shape) @ states
                if (outcome := measured(trial))[2] < loss:
                    break
                damping *= 4
            else:
                break
            states, (weights, misses, loss) = trial, outcome
            damping = max(damping / 4, 1e-12)
            history.append(loss)
        return states


class PolytopeFit:
    """Any number of states. Spare ones remove most of the local minima that trap a simplex.

    The weights are Z + (VA_σ − ZV)V⁺, which satisfy the equations for every Z.
    """

    def __init__(self, space: Space, deadline: Deadline, states: FloatArray) -> None:
        self._chart, self._deadline = space, deadline
        self._matrices = space.scaled_matrices
        self.states, count = states, len(states)
        self._free = np.full((len(self._matrices) * count + 1, count), 1 / count)
        # Makes a step in the states about as potent as one in Z.
        self._stretch = np.sqrt(count) / 2

    @property
    def weights(self) -> FloatArray:
        return self._evaluated(self.states, self._free)[0]

    def multipliers(self, states: FloatArray) -> FloatArray:
        """The weights for nearby states, without the scaling of each symbol."""
        scales = self._chart.weight_scales(len(states))
        return np.asarray(self._evaluated(states, self.weights)[0] * scales)

    def _evaluated(self, states: FloatArray, free: FloatArray) -> tuple[FloatArray, ...]:
        gram: Any = np.linalg.inv(states.T @ states)
        inverse = gram @ states.T
        images = (states @ self._matrices).reshape(-1, self._chart.size)
        residual = np.vstack([images, self._chart.initial]) - free @ states
        return free + residual @ inverse, residual, inverse, gram

    def _unpacked(self, point: FloatArray) -> tuple[FloatArray, FloatArray]:
        count, size = self.states.shape
        moving, free = np.split(point, [count * (size - 1)])
        moving = moving.reshape(count, -1) * self._stretch
        return np.c_[np.ones(count), moving], free.reshape(-1, count)

    def _loss(
        self, point: FloatArray, floor: float, mixing_weight: float
    ) -> tuple[float, FloatArray]:
        states, free = self._unpacked(point)
        count, size = states.shape
        weights, residual, inverse, gram = self._evaluated(states, free)
        misses = np.minimum(weights - floor, 0)
        loss, slope = float((misses**2).sum()), 2 * misses
        if mixing_weight:
            shares = self._chart.frequencies[:, None, None]
            value, pull = _slowness((weights[:-1].reshape(-1, count, count) * shares).sum(axis=0))
            loss += mixing_weight * value
            slope[:-1] += mixing_weight * (shares * pull).reshape(-1, count)
        by_residual, by_inverse = slope @ inverse.T, residual.T @ slope
        by_images = by_residual[:-1].reshape(-1, count, size) @ self._matrices.transpose(0, 2, 1)
        through = by_inverse.T @ gram
        by_states = by_images.sum(axis=0) - free.T @ by_residual
        by_states += through - states @ (inverse @ through) - inverse.T @ by_inverse @ inverse.T
        by_free = slope - by_residual @ states.T
        return loss, np.r_[by_states[:, 1:].ravel() * self._stretch, by_free.ravel()]

    def descend(self, floor: float, steps: int, *, mixing_weight: float = 0) -> None:
        """L-BFGS towards weights of at least `floor`; `mixing_weight` prices slow mixing."""
        from scipy.optimize import minimize

        def stop_when_inside(intermediate_result: Any) -> None:
            self._deadline.check()
            if not mixing_weight and intermediate_result.fun < floor**2 / 2:
                raise StopIteration

        start = np.r_[self.states[:, 1:].ravel() / self._stretch, self.weights.ravel()]
        result = minimize(
            self._loss,
            start,
            args=(floor, mixing_weight),
            jac=True,
            method="L-BFGS-B",
            callback=stop_when_inside,
            options={"maxiter": steps, "ftol": 1e-14, "gtol": 1e-12},
        )
        self.states, self._free = self._unpacked(result.x)


def _slowness(kernel: FloatArray) -> tuple[float, FloatArray]:
    """A smooth stand-in for μ₁ + μ₂ of a stochastic matrix, and its gradient."""
    first, by_kernel = _smooth_dobrushin(kernel)
    second, by_square = _smooth_dobrushin(kernel @ kernel)
    return first + second, by_kernel + by_square @ kernel.T + kernel.T @ by_square


def _smooth_dobrushin(kernel: FloatArray) -> tuple[float, FloatArray]:
    differences = kernel[:, None] - kernel
    sizes = np.sqrt(differences**2 + (0.01 / len(kernel)) ** 2)
    distances = sizes.sum(axis=2) / 2
    shares = np.exp(100 * (distances - distances.max()))
    gradient = (shares[:, :, None] * differences / sizes).sum(axis=1) / shares.sum()
    return float(distances.max() + np.log(shares.sum()) / 100), gradient

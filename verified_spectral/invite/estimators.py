"""The estimators of the transition matrix: the regularised MLE and the counting baselines."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from verified_spectral.core.matrices import FloatArray
from verified_spectral.invite.likelihood import Batch, batch_gradient, batch_log_likelihood
from verified_spectral.numerics.trajectories import IndexArray

_MOST_ITERATIONS = 2000
_MOST_EPOCHS = 200
_TOLERANCE = 1e-7
# SGD stops when the objective has moved this little over several epochs; one may be quiet by luck.
_SGD_TOLERANCE = 5e-5
_QUIET_EPOCHS = 5
_FIRST_RATES = (2.0, 1.0, 0.5, 0.25, 0.1, 0.03, 0.01)
# Keeps every weight a normal float, however far a line search strays.
_LEAST_LOGIT = -200.0
_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Estimate:
    matrix: FloatArray
    converged: bool = True


@dataclass(frozen=True)
class Objective:
    """Equation (6): −Σ log-likelihood + ½C‖δ‖², where row i of β is `centre` + δ_i."""

    batch: Batch
    centre: FloatArray
    penalty: float

    @property
    def states(self) -> int:
        return len(self.centre)

    def rows(self, offsets: FloatArray, states: IndexArray) -> FloatArray:
        """The transition probabilities of these states, from their rows of δ."""
        weights = offsets + self.centre
        diagonal = np.arange(len(states)), states
        weights[diagonal] = -np.inf
        weights -= weights.max(axis=1, keepdims=True)
        np.exp(np.maximum(weights, _LEAST_LOGIT, out=weights), out=weights)
        weights[diagonal] = 0.0
        weights /= weights.sum(axis=1, keepdims=True)
        return weights

    def matrix(self, offsets: FloatArray) -> FloatArray:
        return self.rows(offsets, np.arange(self.states))

    def value(self, offsets: FloatArray) -> float:
        return self._total(batch_log_likelihood(self.matrix(offsets), self.batch), offsets)

    def value_and_gradient(self, offsets: FloatArray) -> tuple[float, FloatArray]:
        values, slopes = batch_gradient(self.matrix(offsets), self.batch)
        return self._total(values, offsets), self.penalty * offsets - slopes

    def _total(self, values: FloatArray, offsets: FloatArray) -> float:
        return float(self.penalty / 2 * np.vdot(offsets, offsets) - values.sum())


def by_lbfgs(objective: Objective) -> Estimate:
    """The objective has several local optima; this is the one reached from δ = 0."""
    shape = (objective.states, objective.states)
    # An edge that is often taken has more curvature than C. Scaling for that halves the iterations
    # on a large vocabulary; the cap is for edges that are nearly certain, which have little.
    counts = pair_counts(objective.batch, objective.states)
    scale = (objective.penalty + np.minimum(counts / 2, 10 * objective.penalty)) ** -0.5

    def scaled(point: FloatArray) -> tuple[float, FloatArray]:
        value, slopes = objective.value_and_gradient(point.reshape(shape) * scale)
        return value, (slopes * scale).ravel()

    # The products are small, and on a busy machine BLAS's threads mostly wait for each other.
    with _THREADS.limit(limits=1):
        result = minimize(
            scaled,
            np.zeros(objective.states**2),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": _MOST_ITERATIONS, "maxcor": 5, "ftol": _TOLERANCE},
        )
    return Estimate(objective.matrix(result.x.reshape(shape) * scale), converged=result.status != 1)


def by_sgd(objective: Objective, seed: int) -> Estimate:
    """Averaged SGD with the rate γ₀(1 + γ₀at)^(−3/4), a = C/m; γ₀ is the best over one epoch."""
    descents = [_Descent(objective, rate, seed) for rate in _FIRST_RATES]
    descent = min(descents, key=_Descent.epoch)
    values: deque[float] = deque(maxlen=_QUIET_EPOCHS)
    for _ in range(_MOST_EPOCHS):
        values.append(descent.epoch())
        spread = max(values) - min(values)
        if len(values) == _QUIET_EPOCHS and spread <= _SGD_TOLERANCE * max(values[-1], 1.0):
            return Estimate(objective.matrix(descent.average))
    return Estimate(objective.matrix(descent.average), converged=False)


class _Descent:
    def __init__(self, objective: Objective, first_rate: float, seed: int) -> None:
        self.objective, self.first_rate = objective, first_rate
        self.random = np.random.default_rng(seed)
        self.offsets = np.zeros((objective.states, objective.states))
        self.average = self.offsets.copy()
        self.steps = 0

    def epoch(self) -> float:
        """One pass over the lists in random order; the objective at the average after it."""
        lists = self.objective.batch.lists()
        decay = self.objective.penalty / len(lists)
        for number in self.random.permutation(len(lists)):
            items = lists[number]
            rate = self.first_rate * (1 + self.first_rate * decay * self.steps) ** -0.75
            _, slopes = batch_gradient(
                self.objective.rows(self.offsets[items], items),
                Batch(items, np.array([0, len(items)])),
                np.arange(len(items)),
            )
            self.offsets[items] += rate * slopes
            # The penalty's step is implicit, which is stable for every C.
            self.offsets /= 1 + rate * decay
            self.steps += 1
            # Weights grow with t, so that the average forgets the start.
            self.average += 2 / (self.steps + 1) * (self.offsets - self.average)
        return self.objective.value(self.average)


def log_frequencies(batch: Batch, states: int) -> FloatArray:
    """The logarithm of the number of lists that hold each word; an unseen word counts as ½."""
    return np.log(np.maximum(np.bincount(batch.items, minlength=states), 0.5))


def first_item_law(batch: Batch, states: int) -> FloatArray:
    """π̂: the counts of first items, plus one."""
    counts = np.bincount(batch.items[batch.starts(least=1)], minlength=states) + 1.0
    return counts / float(counts.sum())


def pair_counts(batch: Batch, states: int) -> FloatArray:
    """How often each word directly follows each other, which is what RW counts."""
    return _counts(batch, np.flatnonzero(np.diff(batch.owners) == 0), states)


def first_pair_counts(batch: Batch, states: int) -> FloatArray:
    """How often each pair opens a list, which is what FE counts."""
    return _counts(batch, batch.starts(least=2), states)


def _counts(batch: Batch, positions: IndexArray, states: int) -> FloatArray:
    counts = np.zeros((states, states))
    np.add.at(counts, (batch.items[positions], batch.items[positions + 1]), 1.0)
    return counts


def smoothed(counts: FloatArray, smoothing: float) -> Estimate:
    weights = counts + smoothing
    np.fill_diagonal(weights, 0.0)
    return Estimate(weights / weights.sum(axis=1, keepdims=True))


def walk_log_likelihood(matrix: FloatArray, batch: Batch) -> FloatArray:
    """RW's own likelihood, which reads a list as the walk itself."""
    return np.array([np.log(matrix[items[:-1], items[1:]]).sum() for items in batch.lists()])


def avoiding_log_likelihood(matrix: FloatArray, batch: Batch) -> FloatArray:
    """The likelihood of a walk that never steps to a word that it has said."""
    values = walk_log_likelihood(matrix, batch)
    for number, items in enumerate(batch.lists()):
        rows = matrix[items[:-1]]
        steps, said = np.tril_indices(len(rows))
        rows[steps, items[said]] = 0.0
        values[number] -= np.log(rows.sum(axis=1)).sum()
    return values

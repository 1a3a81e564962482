"""Cross-validation split by participant: the choice of a constant, and held-out losses."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray
from verified_spectral.invite.estimators import Estimate
from verified_spectral.invite.likelihood import Batch, batch_log_likelihood
from verified_spectral.numerics.trajectories import IndexArray

FOLDS = 5
# The values tried for C, and for a baseline's smoothing. The choice may fall between two.
LADDER = (0.001, 0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Method:
    # From the lists, the number of states and the constant.
    estimate: Callable[[Batch, int, float], Estimate]
    log_likelihood: Callable[[FloatArray, Batch], FloatArray] = batch_log_likelihood


@dataclass(frozen=True)
class Interval:
    """A mean over lists, and its 95% confidence interval."""

    mean: float
    low: float
    high: float


class Folds:
    """Lists dealt into folds, so that all of a participant's lists fall in one."""

    def __init__(
        self,
        batch: Batch,
        participants: Sequence[Hashable],
        *,
        states: int,
        min_lists: int,
        seed: int,
    ) -> None:
        self.batch, self.states, self.min_lists = batch, states, min_lists
        numbers = {name: number for number, name in enumerate(dict.fromkeys(participants))}
        self.participants = np.array([numbers[name] for name in participants])
        self.count = min(FOLDS, len(numbers))
        order = np.random.default_rng(seed).permutation(len(numbers))
        self.fold_of: IndexArray = order[self.participants] % self.count

    def split(self, left_out: frozenset[int]) -> tuple[Batch, Batch, int]:
        """The training lists and all lists, on the words that training keeps; and their number."""
        training = ~np.isin(self.fold_of, list(left_out))
        counts = np.bincount(self.batch.items[training[self.batch.owners]], minlength=self.states)
        kept = counts >= self.min_lists
        if kept.sum() < 2:
            raise TooLittleData(f"fewer than two words are in {self.min_lists} training lists")
        everything = self.batch.on_states(kept)
        lists = everything.lists()
        return Batch.of([lists[i] for i in np.flatnonzero(training)]), everything, int(kept.sum())

    def interval(self, values: FloatArray, least: float = -np.inf) -> Interval:
        """Student's interval, with participants and not lists as the independent units.

        It is cut off at `least`, below which the true mean cannot be.
        """
        mean = float(values.mean())
        residuals = np.bincount(self.participants, weights=values - mean)
        people = len(residuals)
        error = np.sqrt(people / (people - 1) * (residuals @ residuals)) / len(values)
        margin = float(stdtrit(people - 1, (1 + CONFIDENCE) / 2) * error)
        return Interval(mean, max(least, mean - margin), mean + margin)


class TooLittleData(InputError):
    """The lists cannot be split so that every training set has something to fit."""


class Validation:
    """One method on the folds. No fit is made twice."""

    def __init__(self, folds: Folds, method: Method, advance: Callable[[int], None]) -> None:
        self.folds, self.method, self.advance = folds, method, advance
        self._known: dict[tuple[frozenset[int], float], FloatArray] = {}
        self.unconverged = 0

    def best_constant(self, *hidden: int) -> float:
        """The first minimum of the loss, downhill from 1; the `hidden` folds take no part."""

        def loss(rung: int) -> float:
            tested = (fold for fold in range(self.folds.count) if fold not in hidden)
            return sum(self._losses(fold, hidden, LADDER[rung]).sum() for fold in tested)

        start = best = LADDER.index(1.0)
        for step in (-1, 1):
            while 0 <= best + step < len(LADDER) and loss(best + step) < loss(best):
                best += step
            if best != start:
                break
        if best in (0, len(LADDER) - 1):
            return LADDER[best]
        rungs = (best - 1, best, best + 1)
        return _vertex([LADDER[rung] for rung in rungs], [loss(rung) for rung in rungs])

    def held_out(self, constant: float | None = None) -> FloatArray:
        """Each list's loss, by a fit and a choice of constant that never saw its participant."""
        losses = np.empty(len(self.folds.batch))
        for fold in range(self.folds.count):
            chosen = self.best_constant(fold) if constant is None else constant
            losses[self.folds.fold_of == fold] = self._losses(fold, (), chosen)
        return losses

    def _losses(self, fold: int, hidden: tuple[int, ...], constant: float) -> FloatArray:
        # The fit without folds a and b serves a's inner loop and b's, which halves the work.
        left_out = frozenset((fold, *hidden))
        if (left_out, constant) not in self._known:
            training, everything, states = self.folds.split(left_out)
            estimate = self.method.estimate(training, states, constant)
            self.unconverged += not estimate.converged
            self._known[left_out, constant] = -self.method.log_likelihood(
                estimate.matrix, everything
            )
            self.advance(1)
        return self._known[left_out, constant][np.flatnonzero(self.folds.fold_of == fold)]


def _vertex(constants: list[float], losses: list[float]) -> float:
    """The lowest point, to two digits, of a parabola in the logarithm through three rungs."""
    if max(losses) - losses[1] <= 1e-9 * abs(losses[1]):
        return constants[1]
    curvature, slope, _ = np.polyfit(np.log(constants), np.subtract(losses, losses[1]), 2)
    return float(f"{np.exp(-slope / (2 * curvature)):.2g}")

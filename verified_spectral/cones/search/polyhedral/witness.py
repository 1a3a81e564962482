"""From exact states to a polyhedral cone's witness: its multipliers, frames and probe."""

from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from verified_spectral.checker.arithmetic.graph import closed_classes, distances
from verified_spectral.checker.cones.algebra import column
from verified_spectral.cones.search.candidates import Candidate
from verified_spectral.cones.search.coordinates import Space
from verified_spectral.cones.search.polyhedral.combinations import (
    combination,
    corrected_combinations,
)
from verified_spectral.cones.search.rational import (
    floats,
    independent_rows,
    rounded,
    rows_of,
    stacked,
    written,
)
from verified_spectral.cones.solving import Deadline, SolverError, solve
from verified_spectral.core.matrices import FloatArray

# A frame costs the checker about m²n steps; these bound the steps for γ_β and for each later μ_k.
_FIRST_FRAME_WORK = 1_500_000
_LATER_FRAME_WORK = 60_000
_MOST_LATER_PROGRAMS = 200


def polytope(
    space: Space,
    states: fmpq_mat,
    *,
    guess: FloatArray | None = None,
    deadline: Deadline | None = None,
) -> "Polytope | None":
    """The cone on these states, if it holds α and is invariant. `guess` is nearly (M_σ…; a)."""
    count = states.nrows()
    if states.rank() < space.size:
        return None
    targets = stacked([*(states * matrix for matrix in space.exact.matrices), space.exact.initial])
    if count == space.size:
        weights = targets * states.inv()
    elif guess is not None:
        weights = corrected_combinations(states, targets, guess)
    else:
        rows, approximate = [], floats(states)
        for index in range(targets.nrows()):
            if deadline is not None:
                deadline.check()
            rows.append(combination(states, approximate, rows_of(targets, [index])))
            if rows[-1] is None:
                return None
        weights = fmpq_mat(rows)
    return Polytope(space, states, weights) if min(weights.entries()) >= 0 else None


class Polytope(Candidate):
    def __init__(self, space: Space, states: fmpq_mat, weights: fmpq_mat) -> None:
        *rows, start = weights.tolist()
        count = states.nrows()
        blocks = [rows[first : first + count] for first in range(0, len(rows), count)]
        successors = [
            {j for block in blocks for j, weight in enumerate(block[i]) if weight}
            for i in range(count)
        ]
        kept = sorted(distances(successors, [i for i in range(count) if start[i]]))
        if rows_of(states, kept).rank() < space.size:
            kept = list(range(count))
        self.states = rows_of(states, kept)
        self.closed_classes = sum(members[0] in kept for members in closed_classes(successors))
        cone: dict[str, Any] = {"kind": "polyhedral", "states": written(self.states)}
        if len(kept) > space.size:
            cone["initial"] = [str(start[i]) for i in kept]
            cone["multipliers"] = [[[str(m[i][j]) for j in kept] for i in kept] for m in blocks]
        super().__init__(space, cone)
        self._rows = floats(self.states)
        self._pairs = np.triu_indices(len(kept), 1)
        self._frames = {tuple(range(len(kept))): np.linalg.pinv(self._rows)}
        self._effect = np.zeros(space.size)
        self._programs_left = _MOST_LATER_PROGRAMS

    def _distances(self, images: FloatArray, frame: tuple[int, ...]) -> FloatArray:
        from scipy.spatial.distance import pdist

        return np.asarray(pdist(images @ self._frames[frame], "cityblock") / 2)

    def coefficient(self, power: FloatArray, *, first: bool) -> tuple[float, Any]:
        """Gives the worst pair of states its best frame, until that no longer helps."""
        count, size = self._rows.shape
        images, used = self._rows @ power, [tuple(range(count))]
        if count == 1:
            return 0.0, []
        bounds = self._distances(images, used[0])
        most = (_FIRST_FRAME_WORK if first else _LATER_FRAME_WORK) // (count**2 * size)
        attained, tolerance = 0.0, 1e-10 if first else 1e-3
        while bounds.max() > attained + tolerance:
            worst = int(bounds.argmax())
            difference = images[self._pairs[0][worst]] - images[self._pairs[1][worst]]
            frame, effect = self._best_frame(difference, first=first)
            spread = np.ptp(self._rows @ effect)
            if spread > 0.5 and np.ptp(images @ effect) / spread > attained:
                attained = np.ptp(images @ effect) / spread
                self._effect = effect if first else self._effect
            better = self._distances(images, frame)
            if better[worst] >= bounds[worst] - tolerance or len(used) > most:
                break
            used.append(frame)
            bounds = np.minimum(bounds, better)
        return float(bounds.max()), [list(frame) for frame in used]

    def _best_frame(
        self, difference: FloatArray, *, first: bool
    ) -> tuple[tuple[int, ...], FloatArray]:
        """The states that write this row with least ℓ₁ norm, and the effect that proves it."""
        if len(self._rows) > self.space.size and (first or self._programs_left > 0):
            self._programs_left -= not first
            problem, target, effect, limits = self._program
            target.value = difference / np.abs(difference).max()
            try:
                solve(problem)
                weights = np.abs(limits[0].dual_value - limits[1].dual_value)
                frame = tuple(sorted(independent_rows(self._rows, np.argsort(-weights))))
                self._frames[frame] = np.linalg.inv(self._rows[list(frame)])
                return frame, effect.value
            except (SolverError, np.linalg.LinAlgError):
                pass
        frame = min(self._frames, key=lambda key: np.abs(difference @ self._frames[key]).sum())
        return frame, self._frames[frame] @ (difference @ self._frames[frame] > 0)

    @cached_property
    def _program(self) -> tuple[Any, Any, Any, list[Any]]:
        import cvxpy as cp

        target, effect = cp.Parameter(self.space.size), cp.Variable(self.space.size)
        limits = [self._rows @ effect >= 0, self._rows @ effect <= 1]
        return cp.Problem(cp.Maximize(target @ effect), limits), target, effect, limits

    def probe(self) -> list[fmpq]:
        """The best effect, solved for exactly from the states where it is 0 or 1."""
        _ = self.checkpoints
        values = self._rows @ self._effect
        frame = independent_rows(self._rows, np.argsort(np.abs(values - values.round())))
        if len(frame) < self.space.size:
            return list(rounded(self._effect, 40).entries())
        levels = column(rounded(values[frame], 20).entries())
        return list(rows_of(self.states, frame).solve(levels).entries())

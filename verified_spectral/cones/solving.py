"""Calls to numerical solvers, which may fail. Only a solution reported as optimal is used."""

import time
import warnings
from contextlib import redirect_stdout
from io import StringIO
from typing import Any

import numpy as np

from verified_spectral.core.matrices import FloatArray

_ATTEMPTS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("CLARABEL", {"max_threads": 1}),
    ("CLARABEL", {"max_threads": 1, "tol_gap_abs": 1e-7, "tol_gap_rel": 1e-7, "tol_feas": 1e-7}),
    ("SCS", {"eps": 1e-7, "max_iters": 2_000}),
)


class SolverError(RuntimeError):
    """Every solver failed, or called its own solution inaccurate."""


# What a numerical step may raise on a model that does not suit it.
NUMERICAL_FAILURES = (SolverError, ValueError, ArithmeticError)


class OutOfTime(Exception):
    """The search's budget has run out."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self._end

    def check(self) -> None:
        if self.has_passed:
            raise OutOfTime


def solve(problem: Any) -> float:
    """The optimal value of a cvxpy problem, whose variables then hold a solution."""
    attempts = (("SCIPY", {}), *_ATTEMPTS) if problem.is_lp() else _ATTEMPTS
    for solver, options in attempts:
        try:
            # SCS prints its troubles, and standard output may be a JSON document.
            with warnings.catch_warnings(), redirect_stdout(StringIO()):
                warnings.simplefilter("ignore")
                problem.solve(solver=solver, warm_start=False, **options)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # a panic inside Clarabel is no `Exception`
            continue
        values = [problem.value, *(variable.value for variable in problem.variables())]
        if problem.status == "optimal" and all(
            value is not None and np.isfinite(value).all() for value in values
        ):
            return float(problem.value)
    raise SolverError("no solver found an accurate solution")


def nearest_combination(rows: FloatArray, target: FloatArray) -> tuple[FloatArray, float]:
    """The weights c ≥ 0 that bring c·rows nearest to the target, and the distance left."""
    from scipy.optimize import nnls

    try:
        weights, _ = nnls(rows.T, target, maxiter=30 * len(rows) + 100)
    except (RuntimeError, ValueError) as error:
        raise SolverError(str(error)) from None
    return weights, float(np.linalg.norm(weights @ rows - target))

"""Pipelines and data, set against certified quantities."""

from collections.abc import Callable
from typing import Any

from verified_spectral.api.certification import DEFAULT_DELTA
from verified_spectral.auditing.result import Audit
from verified_spectral.auditing.run import DEFAULT_RUNS, Request, perform
from verified_spectral.automata import Basis
from verified_spectral.common.arguments import DEFAULT_SECONDS


def audit(
    model: object,
    *,
    basis: Basis | None = None,
    length: int | None = None,
    delta: object = DEFAULT_DELTA,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    policy: object = None,
    strings: bool = False,
    data: object = None,
    learner: Callable[[Any, Basis], object] | None = None,
    sampler: Callable[[int, int], Any] | None = None,
    exact: bool = False,
    budget: float = DEFAULT_SECONDS,
) -> Audit:
    """Certifies `model`, simulates `runs` trajectories, and sets their errors against the radius.

    `length` is the number of windows, by default 100,000. Ours can be replaced by the user's
    `learner(trajectory, basis)`, which returns a block or an `Automaton`, or `sampler(symbols,
    seed)`. With `exact`, the learner's block must equal ours on the same trajectory. With `data`,
    a trajectory or its file, the question is whether the model could have produced it.
    """
    return perform(Request(**locals()))

"""Pipelines and data, set against certified quantities."""

from collections.abc import Callable
from typing import Any

from verified_spectral.auditing.result import Audit
from verified_spectral.auditing.run import Request, perform, prepare
from verified_spectral.automata import Basis
from verified_spectral.common.arguments import DEFAULT_DELTA, DEFAULT_RUNS, DEFAULT_SECONDS
from verified_spectral.formats.options import reading_options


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
    encoding: str | None = None,
    column: str | None = None,
    group_by: str | None = None,
) -> Audit:
    """Certifies a model, simulates it, and sets the errors of the runs against the radius.

    Args:
        model: Anything that `load` accepts.
        basis, delta, policy, strings, budget: As for `certify`.
        length: The windows, or strings, of each run; by default 100,000.
        runs: The number of runs.
        seed: The result depends on this alone, wherever the runs are made.
        jobs: The number of processes, or −1 for one a core.
        scheduler: The address of a Dask scheduler, whose workers make the runs.
        data: Data to test in place of runs, in any form that `learn` takes.
        learner: A `function(trajectory, basis)` that returns a block or an automaton.
        sampler: A `function(symbols, seed)` that returns a trajectory.
        exact: Whether the learner's block must equal ours on the same trajectory.
        encoding: The encoding of the text files; by default it is detected.
        column, group_by: In a table, the column of symbols, and the one that separates sequences.
    """
    arguments = dict(locals())
    reading = {name: arguments.pop(name) for name in ("encoding", "column", "group_by")}
    with reading_options(**reading):
        prepared = prepare(Request(**arguments))
    return perform(prepared)

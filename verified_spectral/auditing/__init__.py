"""Pipelines and data, set against certified quantities."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from verified_spectral.auditing.result import Audit
from verified_spectral.auditing.run import perform
from verified_spectral.auditing.setup import Request, prepare
from verified_spectral.automata import Basis
from verified_spectral.common.arguments import DEFAULT_DELTA, DEFAULT_RUNS, DEFAULT_SECONDS
from verified_spectral.formats.options import reading_options


def audit(
    model: object,
    *,
    basis: Basis | None = None,
    complete_basis: bool = False,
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
    tests: str | Iterable[str] | None = None,
    from_start: bool = False,
    encoding: str | None = None,
    labels: str | Sequence[str] | None = None,
    restart: bool = False,
    ctmc: str | None = None,
    column: str | None = None,
    group_by: str | None = None,
) -> Audit:
    """Tests data, a sampler or a learner against a model; with none of them, our own pipeline.

    Args:
        model: Anything that `load` accepts.
        basis, complete_basis, delta, policy, strings, budget: As for `certify`.
        length: The windows, or strings, of each run; by default 100,000.
        runs: The number of runs.
        seed: The result depends on this alone, wherever the runs are made.
        jobs: The number of processes, or −1 for one a core.
        scheduler: The address of a Dask scheduler, whose workers make the runs.
        data: Data to test in place of runs, in any form that `learn` takes.
        learner: A `function(trajectory, basis)` that returns a block or an automaton.
        sampler: A `function(symbols, seed)` that returns a trajectory.
        exact: Whether the learner's block must equal ours on the same trajectory.
        tests: Names among "hankel", "eprocess" and "long-run"; by default, those that apply.
        from_start: Whether the data or the sampler must start as the model does, not anywhere.
        encoding: The encoding of the text files; by default it is detected.
        labels, restart, ctmc: How a Markov chain is read, as for `load`.
        column, group_by: In a table, the column of symbols, and the one that separates sequences.
    """
    arguments = dict(locals())
    options = ("encoding", "labels", "restart", "ctmc", "column", "group_by")
    reading = {name: arguments.pop(name) for name in options}
    with reading_options(**reading):
        prepared = prepare(Request(**arguments))
    return perform(prepared)

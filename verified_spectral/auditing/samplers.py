"""A user's sampler under the e-process: the evidence adds up over runs, in their order."""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verified_spectral.auditing.eprocess.process import EProcess
from verified_spectral.auditing.trial import Outcome, Trial
from verified_spectral.core.basis import Basis
from verified_spectral.numerics.samplers import Seed
from verified_spectral.numerics.trajectories import in_chunks
from verified_spectral.scenarios import Scenario
from verified_spectral.scenarios.trajectory import users_seed

# The start shows only in a run's first symbols, so it is tested on many short runs.
SHORT_RUNS, SHORT_LENGTH = 2_000, 8
# The symbols of the runs that wait to be read.
_MOST_WAITING = 10**8
_LONGEST_BURN_IN = 2_000


@dataclass(frozen=True)
class Run:
    seed: int
    symbols: NDArray[Any]
    outcome: Outcome | None


@dataclass(frozen=True)
class Draw:
    """One run of `size` symbols, with its block's error if there is a `trial`."""

    scenario: Scenario
    basis: Basis
    size: int
    trial: Trial | None = None

    def __call__(self, seed: Seed) -> Run:
        symbols = self.scenario.sample(self.size, seed)
        outcome = (
            self.trial.of_block(self.scenario.estimate(symbols, self.basis)) if self.trial else None
        )
        small = symbols.astype(np.min_scalar_type(len(self.basis.alphabet)))
        return Run(users_seed(seed), small, outcome)


# It makes the runs of a task, from one number up to another.
Runner = Callable[[Draw, int, int], list[Run]]


class SamplerTest:
    def __init__(self, process: EProcess, runner: Runner, *, from_start: bool) -> None:
        self._process, self._runner, self._from_start = process, runner, from_start
        self.outcomes: list[Outcome] = []
        self._seeds: set[int] = set()
        # The symbols read before each run, and after the last.
        self._ends, self._digests = [0], [b""]

    @property
    def runs(self) -> int:
        return len(self._ends) - 1

    def read(self, draw: Draw, first: int, count: int) -> None:
        """Reads `count` runs, from the number `first`, or stops when the evidence is decisive."""
        process = self._process
        for run in self._runs(draw, first, first + count):
            self.outcomes += filter(None, [run.outcome])
            # Two of a million seeds will be equal, and then so are their runs.
            if run.seed in self._seeds:
                continue
            self._seeds.add(run.seed)
            burn_in = None if self._from_start else min(1 + draw.size // 4, _LONGEST_BURN_IN)
            process.add_sequence(in_chunks(run.symbols), burn_in=burn_in)
            self._digests.append(hashlib.sha256(run.symbols.data).digest())
            if self._digests[-1] == self._digests[-2]:
                process.add_repetition("the sampler ignores its seed: a run equals the one before")
            self._ends.append(process.steps)
            if process.alarm is not None:
                return

    def _runs(self, draw: Draw, first: int, last: int) -> Iterator[Run]:
        """In growing batches, so that few runs are wasted and few wait in memory."""
        done = first
        while done < last and self._process.alarm is None:
            batch = min(1 + (done - first) // 2, max(2, _MOST_WAITING // draw.size), last - done)
            yield from self._runner(draw, done, done + batch)
            done += batch

    def is_reproducible(self, draw: Draw) -> bool:
        """Whether the first seed gives the first run again."""
        [again] = self._runner(draw, 0, 1)
        return hashlib.sha256(again.symbols.data).digest() == self._digests[1]

    def place(self, first: int, last: int) -> str:
        start, end = (bisect_left(self._ends, step) for step in (first, last))
        if start < end:
            return f"runs {start:,} to {end:,}"
        first, last = (step - self._ends[end - 1] for step in (first, last))
        return f"run {end:,}, " + (
            f"position {last:,}" if first == last else f"positions {first:,} to {last:,}"
        )

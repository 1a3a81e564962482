"""A user's sampler under the e-process: the evidence adds up over runs, in their order."""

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

# Long runs hardly show how a run begins and ends, nor the states that it soon leaves for good.
# Each length of short runs, and how many of them there are for each long one, up to 20 long ones.
_SHORT_RUNS, _MOST_LONG_RUNS = {8: 20, 64: 5, 512: 1}, 20
# The shortest runs that test the start law.
_START_RUNS = 2_000
# The symbols of the runs that wait to be read.
_FEWEST_WAITING, _MOST_WAITING = 10**4, 10**8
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
        self._first_run: Run | None = None
        self._drawn = 0

    @property
    def runs(self) -> int:
        return len(self._process.ends) - 1

    def read(self, draw: Draw, count: int) -> None:
        burn_in = None if self._from_start else min(1 + draw.size // 4, _LONGEST_BURN_IN)
        for symbols in self._runs(draw, count):
            self._process.add_sequence(in_chunks(symbols), burn_in=burn_in)

    def read_short(self, long: Draw, long_runs: int) -> None:
        process = self._process
        counts = {size: n * min(long_runs, _MOST_LONG_RUNS) for size, n in _SHORT_RUNS.items()}
        if self._from_start:
            counts[min(counts)] = _START_RUNS
        for size, count in counts.items():
            draw = Draw(long.scenario, long.basis, min(size, long.size))
            if self._from_start:
                self.read(draw, count)
            elif process.has_cheap_starts:
                # A sampler may go on where it stopped, and then neighbouring runs start alike.
                runs = list(self._runs(draw, count))
                order = np.random.default_rng(0).permutation(len(runs))
                process.add_sequences(runs[k] for k in order)

    def _runs(self, draw: Draw, count: int) -> Iterator[NDArray[Any]]:
        """Until the alarm; in growing batches, so that few are wasted and few wait in memory."""
        first, last = self._drawn, self._drawn + count
        while (done := self._drawn) < last and self._process.alarm is None:
            wanted = 1 + max((done - first) // 2, _FEWEST_WAITING // draw.size)
            batch = min(wanted, max(2, _MOST_WAITING // draw.size), last - done)
            self._drawn += batch
            for run in self._runner(draw, done, done + batch):
                if self._process.alarm is not None:
                    return
                self.outcomes += filter(None, [run.outcome])
                self._first_run = self._first_run or run
                # Two of a million seeds will be equal, and then so are their runs.
                if run.seed not in self._seeds:
                    self._seeds.add(run.seed)
                    yield run.symbols

    def is_reproducible(self, draw: Draw) -> bool:
        """Whether the first seed gives the first run again."""
        [again] = self._runner(draw, 0, 1)
        return self._first_run is None or np.array_equal(again.symbols, self._first_run.symbols)

    def place(self, first: int, last: int) -> str:
        ends = self._process.ends
        start, end = (bisect_left(ends, step) for step in (first, last))
        if start < end:
            return f"runs {start:,} to {end:,}"
        first, last = (step - ends[end - 1] for step in (first, last))
        return f"run {end:,}, " + (
            f"position {last:,}" if first == last else f"positions {first:,} to {last:,}"
        )

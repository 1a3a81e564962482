"""More data of the kind that an audit judged: fresh runs, or the beginning of the user's file."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from verified_spectral.api.certification import certifiable
from verified_spectral.auditing.controlled import logged_block
from verified_spectral.auditing.experiment import Experiment, Seed
from verified_spectral.auditing.run import Request, experiment_for
from verified_spectral.auditing.sources import recording
from verified_spectral.automata import Automaton, Basis
from verified_spectral.automata.environment import Environment
from verified_spectral.automata.log import Log
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray
from verified_spectral.formats.data.loading import StringsFile, TrajectoryFile, open_data
from verified_spectral.learning.controlled.environment import as_log
from verified_spectral.numerics.counting import count_block
from verified_spectral.numerics.trajectories import IndexArray


@dataclass(frozen=True)
class Samples:
    request: Request
    basis: Basis

    @cached_property
    def subject(self) -> Automaton | Environment:
        return certifiable(self.request.model, self.request.policy)

    def experiment(self, length: int) -> Experiment:
        return experiment_for(self.request, self.subject, self.basis, length)

    def seed(self, length: int) -> Seed:
        """Runs at different lengths are independent of each other, and of the audit's own."""
        return np.random.SeedSequence([self.request.seed, length])

    def block(self, length: int) -> FloatArray:
        """Our estimate from the data's first `length` windows or strings, or from a fresh run."""
        if self.request.data is None:
            return self.experiment(length).own_block(self.seed(length))
        data, symbols = self._data, length + self.basis.window - 1
        if isinstance(data, StringsFile):
            return recording(data.strings[:length], self.basis, strings=True, symbols="auto").block
        if isinstance(data, TrajectoryFile):
            return count_block(_first_symbols(data.chunks(), symbols), self.basis)
        assert isinstance(self.subject, Environment)
        steps = _first_steps(data, symbols)
        return logged_block(self.subject, self.request.policy, steps, self.basis)[0]

    @cached_property
    def _data(self) -> Log | StringsFile | TrajectoryFile:
        path = self.request.data
        if not (isinstance(path, str | os.PathLike) and os.path.isfile(path)):
            raise InputError("the data are not a file that can be read again")
        if isinstance(self.subject, Environment):
            return as_log(path)
        return open_data(path, alphabet=self.basis.alphabet, symbols=self.request.symbols)


def _first_symbols(chunks: Iterable[IndexArray], count: int) -> Iterator[IndexArray]:
    for chunk in chunks:
        yield chunk[:count]
        if (count := count - len(chunk)) <= 0:
            return


def _first_steps(log: Log, count: int) -> Log:
    columns = {name: value for name, value in vars(log).items() if isinstance(value, np.ndarray)}
    return replace(log, **{name: column[:count] for name, column in columns.items()})  # type: ignore[arg-type]

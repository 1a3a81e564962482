"""One unbroken trajectory of an automaton."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from verified_spectral.automata import Automaton
from verified_spectral.automata.environment import Environment
from verified_spectral.automata.minimisation import minimise
from verified_spectral.checker import Query
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.weighted import Weighted, model_of
from verified_spectral.formats.data.array_trajectory import is_array_name, write_array
from verified_spectral.formats.data.writing import write_trajectory
from verified_spectral.learning.sample import Sample, is_path, sequences_of
from verified_spectral.numerics.counting import count_block
from verified_spectral.numerics.samplers import Sampler, Seed, sampler, seed_sequence
from verified_spectral.numerics.scoring import score_trajectory
from verified_spectral.numerics.trajectories import IndexArray, as_indices, in_chunks, reporting
from verified_spectral.numerics.weights import Kind, Weights, end_index, kind_of
from verified_spectral.scenarios.base import (
    Advance,
    Data,
    Learned,
    Scenario,
    Scored,
    WordValues,
    learned_from,
)
from verified_spectral.scenarios.expectation import average_weights, in_long_run
from verified_spectral.scenarios.sequences import SeparateTrajectories
from verified_spectral.witnesses.document import Certified
from verified_spectral.witnesses.learning.complete_basis import (
    Completed,
    complete_basis,
    require_small,
    stationary_row,
)
from verified_spectral.witnesses.search import Search

# A smaller model can afford its default basis.
_MOST_STATES_UNSHORTENED = 1_000


class TrajectoryData(Data):
    description = "one trajectory"

    def __init__(self, sample: Sample) -> None:
        self._sample, self.symbols, self.notices = sample, sample.length, sample.notices

    @property
    def alphabet(self) -> tuple[str, ...]:
        return self._sample.alphabet

    def trajectory(self, place: str) -> Sample:
        return self._sample

    def sequences(self) -> Iterator[Iterable[IndexArray]]:
        yield self._sample.chunks()

    def block(self, basis: Basis, length: int | None = None) -> FloatArray:
        count = self.symbols if length is None else length + basis.window - 1
        return count_block(self._first(count), basis)

    def _first(self, count: int) -> Iterator[IndexArray]:
        for chunk in self._sample.chunks():
            yield chunk[:count]
            if (count := count - len(chunk)) < 0:
                return

    def learn(self, rank: int | None, basis: Basis | None, advance: Advance) -> Learned:
        return learned_from(self._sample, rank, basis, advance)

    def score(self, model: Automaton | Environment, advance: Advance) -> Scored:
        chunks = self._sample.chunks
        scores = score_trajectory(model, lambda: reporting(chunks(), advance), self.symbols)
        return Scored(scores, (*model.notices, *self.notices))


class Trajectory(Scenario):
    model: Automaton

    def __init__(self, model: Automaton) -> None:
        self.model = model
        self.shortens = model.states > _MOST_STATES_UNSHORTENED

    @cached_property
    def sampler(self) -> Sampler:
        return sampler(self.model)

    def complete_basis(self) -> Completed:
        require_small(model := model_of(self.model))
        # A signed model may have an eigenvalue 1 that no word shows.
        model = model if model.has_probabilistic_form else minimise(model)
        return complete_basis(model, stationary_row(model))

    def certified(self, query: Query, search: Search, *, shorten: bool) -> Certified:
        from verified_spectral.witnesses.scenarios.trajectory import certify_trajectory

        return certify_trajectory(self.model, query, search, shorten=shorten and self.shortens)

    def expected(self, length: int) -> WordValues:
        return average_weights(model_of(self.model), length)

    def largest_error(self, target: FloatArray, basis: Basis) -> float:
        # For each pair of lengths, a window adds 1 to one entry or to none, and Ĥ averages such
        # blocks. That bounds the Frobenius norm of the error. The empty word's entry is always 1.
        rows = np.array([len(prefix) for prefix in basis.prefixes])
        columns = np.array([len(suffix) for suffix in basis.suffixes])
        layers = (target[rows == i][:, columns == j] for i in set(rows) for j in set(columns))
        most = (np.sum(layer**2) + max(0.0, 1 - 2 * layer.min()) for layer in layers)
        return float(np.sqrt(max(0.0, sum(most) - (rows[0] == 0 == columns[0]))))

    def process(self) -> Weighted:
        return self.model

    def symbols_of(self, sample: IndexArray) -> IndexArray:
        return sample

    def long_run(self, weights: Weights) -> tuple[Weights, Weights]:
        settled = in_long_run(weights)
        return settled, settled

    def sample(self, size: int, seed: Seed) -> Any:
        return self.sampler.sample(size, seed)

    def estimate(self, sample: IndexArray, basis: Basis) -> FloatArray:
        return count_block(in_chunks(sample), basis)

    def chunks(self, size: int, seed: Seed) -> Iterator[IndexArray]:
        """One trajectory, a piece at a time."""
        return self.sampler.chunks(size, seed)

    def fresh_block(self, basis: Basis, length: int, seed: Seed) -> FloatArray:
        return count_block(self.chunks(self.sample_size(length, basis), seed), basis)

    def write(self, path: str, size: int, seed: Seed, advance: Advance) -> Sequence[str]:
        chunks = reporting(self.chunks(size, seed), advance)
        if is_array_name(path):
            write_array(path, chunks, self.model.alphabet, size)
        else:
            write_trajectory(path, chunks, self.model.alphabet)
        return *self.model.notices, *self._doubts()

    def _doubts(self) -> Iterator[str]:
        """Why the symbols drawn may not follow the model's weights."""
        kind = kind_of(self.model)
        if kind is Kind.APPROXIMATE:
            yield (
                "The model is learned or not normalised, so its predictions are scaled to sum to "
                "1, and repaired wherever they are not positive."
            )
        elif kind is Kind.SIGNED:
            from verified_spectral.cones.search.decision import doubt_about  # loads the solvers

            yield from doubt_about(self.model)

    def drawn_by(self, sampler: Callable[[int, int], Any]) -> Scenario:
        return _UsersTrajectory(self.model, sampler)

    def read(self, source: Any, symbols: str = "auto") -> Data:
        found = sequences_of(source, self.model.alphabet, symbols)
        if isinstance(found, Sample):
            return TrajectoryData(found)
        if end_index(self.model) >= 0:
            raise InputError(
                "it holds strings: add --strings", file=source if is_path(source) else "data"
            )
        return SeparateTrajectories(found)


def users_seed(seed: Seed) -> int:
    """32 bits, since some libraries take no larger seed."""
    return int(seed_sequence(seed).generate_state(1)[0])


class _UsersTrajectory(Trajectory):
    any_start = True

    def __init__(self, model: Automaton, draw: Callable[[int, int], Any]) -> None:
        super().__init__(model)
        self._draw = draw

    def sample(self, size: int, seed: Seed) -> IndexArray:
        drawn = self._draw(size, users_seed(seed))
        if isinstance(drawn, tuple) and drawn and np.ndim(drawn[0]):
            cause = "it gave a tuple of arrays; return the symbols alone, without the states"
            raise InputError(cause, place="sampler")
        trajectory = as_indices(drawn, self.model.alphabet)
        if len(trajectory) != size:
            raise InputError(f"it gave {len(trajectory):,} symbols, not {size:,}", place="sampler")
        return trajectory

    def chunks(self, size: int, seed: Seed) -> Iterator[IndexArray]:
        return in_chunks(self.sample(size, seed))

"""What every way of drawing data offers: with a model in hand, and with data in hand."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from verified_spectral.automata import Automaton
from verified_spectral.automata.environment import Environment
from verified_spectral.checker import Query
from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.errors import InputError
from verified_spectral.common.wording import counted
from verified_spectral.core.basis import Basis, checked_basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.weighted import Weighted, origin_of, with_origin
from verified_spectral.learning.controlled.action_probabilities import Weighting
from verified_spectral.learning.pipeline import Validation, fit
from verified_spectral.learning.sample import Sample
from verified_spectral.numerics.samplers import Seed
from verified_spectral.numerics.scoring import Scores
from verified_spectral.numerics.trajectories import IndexArray
from verified_spectral.numerics.weights import Weights
from verified_spectral.witnesses.document import Certified
from verified_spectral.witnesses.learning.complete_basis import (
    Completed,
)
from verified_spectral.witnesses.search import Search

# It is told how many more symbols are done.
Advance = Callable[[int], None]
WordValues = Callable[[Sequence[Word]], FloatArray]


@dataclass(frozen=True)
class Learned:
    model: Automaton | Environment
    basis: Basis
    singular_values: tuple[float, ...] = ()
    validation: Validation | None = None
    # How the steps of a log were weighted.
    weighting: Weighting | None = None


def learned_from(
    sample: Sample, rank: int | None, basis: Basis | None, advance: Advance
) -> Learned:
    found = fit(sample, rank=rank, basis=basis, advance=advance)
    origin = replace(origin_of(found.automaton), notices=sample.notices)
    automaton = with_origin(found.automaton, origin)
    return Learned(automaton, found.basis, found.singular_values, found.validation)


@dataclass(frozen=True)
class Scored:
    scores: Scores
    notices: Sequence[str]
    # The part of a log's score that is ln P(actions | observations), if a policy is given.
    of_policy: float | None = None
    # A sentence on what the score covers.
    remark: str = ""


class Data(ABC):
    """Recorded data, which can be read any number of times."""

    description: ClassVar[str]
    unit: ClassVar[str] = "symbol"
    symbols: int
    # How many there are, unless the data are one sequence.
    strings: int | None = None
    notices: tuple[str, ...] = ()

    @property
    def extent(self) -> str:
        within = f" in {counted(self.strings, 'string')}" if self.strings else ""
        return counted(self.symbols, self.unit) + within

    def windows(self, basis: Basis) -> int:
        """The length t that a radius is about."""
        return self.strings or self.symbols - basis.window + 1

    def place(self, first: int, last: int) -> str:
        """Where these symbols of `sequences` are, counted from 1."""
        return f"position {last:,}" if first == last else f"positions {first:,} to {last:,}"

    def trajectory(self, place: str) -> Sample:
        """These data, for an option that takes only a plain trajectory."""
        raise InputError(f"it is for one trajectory, not for {self.description}", place=place)

    @property
    @abstractmethod
    def alphabet(self) -> tuple[str, ...]:
        """The symbols, as a basis for these data names them."""

    @abstractmethod
    def sequences(self) -> Iterator[Iterable[IndexArray]]:
        """Independent trajectories of the scenario's `process`, each in chunks."""

    @abstractmethod
    def block(self, basis: Basis, length: int | None = None) -> FloatArray:
        """Our estimate of the Hankel block, from the first `length` windows or from all."""

    @abstractmethod
    def learn(self, rank: int | None, basis: Basis | None, advance: Advance) -> Learned:
        """Chooses on held-out data whichever of `rank` and `basis` is not given."""

    @abstractmethod
    def score(self, model: Automaton | Environment, advance: Advance) -> Scored:
        """The log-likelihood under the model whose names the data were read with."""


class Scenario(ABC):
    """A model, and the way in which its data arise. It can be pickled."""

    # What the length t counts, and what `write` counts.
    unit: ClassVar[str] = "window"
    sample_unit: ClassVar[str] = "symbol"
    # What a radius takes for granted, in sentences.
    premises: ClassVar[tuple[str, ...]] = ()
    # Whether the data are many sequences, each from the model's own start.
    strings: ClassVar[bool] = False
    # Whether `sample` may start in any state.
    any_start: ClassVar[bool] = False
    model: Automaton | Environment

    @property
    def letters(self) -> tuple[str, ...]:
        """The symbols that a basis's words may hold."""
        return self.model.alphabet

    def basis(self, given: Basis | None) -> Basis:
        """`given` if it suits the model, or the default."""
        return checked_basis(given, self.model.alphabet)

    def complete_basis(self) -> Completed:
        """A small basis on which the long-run process has its full rank."""
        raise InputError(f"it is for a trajectory, not for {self.unit}s", place="--complete-basis")

    def sample_size(self, length: int, basis: Basis) -> int:
        """How much `sample` must draw for a length t."""
        return length + basis.window - 1

    def fresh_block(self, basis: Basis, length: int, seed: Seed) -> FloatArray:
        """Our estimate from one run."""
        return self.estimate(self.sample(self.sample_size(length, basis), seed), basis)

    def target(self, basis: Basis, length: int) -> FloatArray:
        """The mean of that estimate."""
        words = [prefix + suffix for prefix in basis.prefixes for suffix in basis.suffixes]
        return self.expected(length)(words).reshape(basis.shape)

    def largest_error(self, target: FloatArray, basis: Basis) -> float:
        """No data's block is further than this from the target."""
        return math.inf

    def drawn_by(self, sampler: Callable[[int, int], Any]) -> "Scenario":
        """The same, with a user's `sampler(symbols, seed)` in place of ours."""
        raise InputError("it must draw one trajectory of a model with no actions", place="sampler")

    def write(self, path: str, size: int, seed: Seed, advance: Advance) -> Sequence[str]:
        """Writes one trajectory in constant memory, and returns notices."""
        raise InputError(f"a file of {self.unit}s cannot be written", file=path)

    @abstractmethod
    def certified(self, query: Query, search: Search, *, shorten: bool) -> Certified:
        """Finds and checks the witnesses. With `shorten`, a shorter basis may be taken."""

    @abstractmethod
    def expected(self, length: int) -> WordValues:
        """The mean of our estimate of each word."""

    @abstractmethod
    def process(self) -> Weighted:
        """The automaton that generates all the data's symbols, one after another."""

    @abstractmethod
    def symbols_of(self, sample: Any) -> IndexArray:
        """What `sample` gave, as one trajectory of `process`."""

    @abstractmethod
    def long_run(self, weights: Weights) -> tuple[Weights, Weights]:
        """For any model of this kind: what its estimates tend to, and its own `process` by then."""

    @abstractmethod
    def sample(self, size: int, seed: Seed) -> Any:
        """One run's data, as `simulate` returns them and a user's learner receives them."""

    @abstractmethod
    def estimate(self, sample: Any, basis: Basis) -> FloatArray:
        """Our block from what `sample` gave."""

    @abstractmethod
    def read(self, source: object, symbols: str = "auto") -> Data:
        """Data that are said to have arisen in this way, from a file or from memory."""

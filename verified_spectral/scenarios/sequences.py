"""Data that are many sequences: strings that end, or separate trajectories."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from verified_spectral.automata import Automaton
from verified_spectral.automata.environment import Environment
from verified_spectral.common.errors import Inapplicable
from verified_spectral.common.wording import counted
from verified_spectral.core.basis import Basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.formats.data.loading import StringsFile
from verified_spectral.learning.sample import joined_sample
from verified_spectral.numerics.scoring import score_strings
from verified_spectral.numerics.trajectories import IndexArray, in_chunks
from verified_spectral.numerics.weights import end_index
from verified_spectral.scenarios.base import Advance, Data, Learned, Scored, learned_from


class StringsData(Data):
    description = "separate strings"

    def __init__(self, file: StringsFile, end: int = -1) -> None:
        """`end` is the symbol that `sequences` puts after each string."""
        self._file, self._end, self.notices = file, end, file.notices
        self.strings, self.symbols = len(file.strings), sum(map(len, file.strings))

    @property
    def alphabet(self) -> tuple[str, ...]:
        return self._file.alphabet

    @cached_property
    def _order(self) -> IndexArray:
        """A file may be sorted, and only in a random order are its strings independent."""
        return np.random.default_rng(0).permutation(len(self._file.strings))

    def sequences(self) -> Iterator[Iterable[IndexArray]]:
        yield in_chunks(with_ends([self._file.strings[k] for k in self._order], self._end))

    def place(self, first: int, last: int) -> str:
        if first < last:
            return f"{counted(last - first + 1, 'symbol')} of the shuffled sequences"
        lengths = np.array([len(self._file.strings[k]) + (self._end >= 0) for k in self._order])
        index = int(np.searchsorted(lengths.cumsum(), last))
        return f"sequence {self._order[index] + 1:,}, position {last - lengths[:index].sum():,}"

    def block(self, basis: Basis, length: int | None = None) -> FloatArray:
        return string_block(self._file.strings[:length], basis)

    def learn(self, rank: int | None, basis: Basis | None, advance: Advance) -> Learned:
        return learned_from(joined_sample(self._file), rank, basis, advance)

    def score(self, model: Automaton | Environment, advance: Advance) -> Scored:
        notices = [*model.notices, *self.notices]
        if end_index(model) < 0:
            notices.append("The model never stops, so each string is scored as a prefix.")
        return Scored(score_strings(model, self._file.strings), notices)


class SeparateTrajectories(StringsData):
    """Sequences of a model that never stops, each cut off after some symbols."""

    def sequences(self) -> Iterator[Iterable[IndexArray]]:
        return (in_chunks(self._file.strings[k]) for k in self._order)

    def block(self, basis: Basis, length: int | None = None) -> FloatArray:
        raise Inapplicable("The Hankel test is for one trajectory, and these are several")


def with_ends(strings: Sequence[IndexArray], end: int) -> IndexArray:
    ending = np.array([end])
    return np.concatenate([part for string in strings for part in (string, ending)])


def string_block(strings: Sequence[IndexArray], basis: Basis) -> FloatArray:
    window = basis.window
    counts = Counter(tuple(string.tolist()) for string in strings if len(string) <= window)
    rows = [[counts[prefix + suffix] for suffix in basis.suffixes] for prefix in basis.prefixes]
    return np.array(rows, dtype=np.float64) / len(strings)

"""Independent strings of an automaton that stops."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from verified_spectral.automata import Automaton
from verified_spectral.checker import Query
from verified_spectral.checker.inputs.model import apply
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, string_basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.weighted import Weighted, holding, model_of, origin_of
from verified_spectral.formats.data.loading import StringsFile, open_data
from verified_spectral.numerics.samplers import Seed
from verified_spectral.numerics.trajectories import IndexArray, as_indices
from verified_spectral.numerics.weights import Weights, end_index
from verified_spectral.scenarios.base import Data, Scenario, WordValues
from verified_spectral.scenarios.expectation import own_weights
from verified_spectral.scenarios.sequences import StringsData, string_block, with_ends
from verified_spectral.scenarios.trajectory import Trajectory
from verified_spectral.witnesses.document import Certified
from verified_spectral.witnesses.search import Search

_LONGEST_SAMPLE = 10**12


class Strings(Scenario):
    unit = "string"
    premises = ("The radius is for independent strings from the model.",)
    strings = True
    model: Automaton

    def __init__(self, model: Automaton) -> None:
        self.model, self._end, self._joined = model, end_index(model), Trajectory(model)

    @property
    def letters(self) -> tuple[str, ...]:
        return tuple(s for s in self.model.alphabet if s != model_of(self.model).end_symbol)

    def basis(self, given: Basis | None) -> Basis:
        return string_basis(given, model_of(self.model))

    def certified(self, query: Query, search: Search, *, shorten: bool) -> Certified:
        from verified_spectral.witnesses.scenarios.strings import certify_strings

        return certify_strings(self.model, query, search)

    def expected(self, length: int) -> WordValues:
        weights = own_weights(model_of(self.model))
        return lambda words: weights([(*word, self._end) for word in words])

    def process(self) -> Weighted:
        """Each string starts as the first did, wherever the model's own end symbol leads."""
        model, end = model_of(self.model), self._end
        stops, starts = (
            [(state, weight) for state, weight in enumerate(vector) if weight]
            for vector in (apply(model.transitions[end], model.final), model.initial)
        )
        restart = {(i, j): stop * start for i, stop in stops for j, start in starts}
        transitions = (*model.transitions[:end], restart, *model.transitions[end + 1 :])
        return holding(Weighted, replace(model, transitions=transitions), origin_of(self.model))

    def symbols_of(self, sample: Sequence[IndexArray]) -> IndexArray:
        return with_ends(sample, self._end)

    def long_run(self, weights: Weights) -> tuple[Weights, Weights]:
        return replace(weights, final=weights.transitions[self._end] @ weights.final), weights

    def sample_size(self, length: int, basis: Basis) -> int:
        return length

    def sample(self, size: int, seed: Seed) -> list[IndexArray]:
        self._require_restart()
        chunks, ends = [], 0
        for chunk in self._joined.chunks(_LONGEST_SAMPLE, seed):
            chunks.append(chunk)
            if (ends := ends + int(np.count_nonzero(chunk == self._end))) >= size:
                break
        symbols = np.concatenate(chunks)
        stops = np.flatnonzero(symbols == self._end)[:size].tolist()
        return [symbols[after + 1 : stop] for after, stop in zip([-1, *stops], stops, strict=False)]

    def _require_restart(self) -> None:
        """Strings cut from one trajectory are independent only if each starts as the first did."""
        model = model_of(self.model)
        entries = model.transitions[self._end]
        for source in {source for source, _ in entries}:
            row = [entries.get((source, target), 0) for target in range(model.states)]
            if row != [sum(row) * weight for weight in model.initial]:
                raise InputError("its end symbol does not lead back to the start", place="model")

    def estimate(self, sample: Sequence[IndexArray], basis: Basis) -> FloatArray:
        return string_block(sample, basis)

    def read(self, source: Any, symbols: str = "auto") -> Data:
        alphabet = self.model.alphabet
        if not isinstance(source, str | os.PathLike):
            # Here a list of texts is a list of strings, not of symbols.
            if not (strings := [as_indices(string, alphabet) for string in source]):
                raise InputError("there are no strings", place="data")
            return StringsData(StringsFile(alphabet, strings), self._end)
        found = open_data(source, alphabet=alphabet, symbols=symbols)
        if not isinstance(found, StringsFile):
            raise InputError("it holds one trajectory, not strings", file=source)
        return StringsData(found, self._end)

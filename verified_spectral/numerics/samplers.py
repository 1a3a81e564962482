"""Samplers: a model prepared once, to draw any number of trajectories."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Weighted, model_of, origin_of
from verified_spectral.core.words import spell
from verified_spectral.numerics.alias import AliasTable, walk
from verified_spectral.numerics.filtering import (
    Filter,
    plain_chances,
    plain_draws,
    really_negative,
    repaired_draws,
)
from verified_spectral.numerics.trajectories import CHUNK, IndexArray
from verified_spectral.numerics.weights import Edges, Kind, Weights, end_index, kind_of

Seed = int | np.random.SeedSequence
# Fills an array with the next symbols of one trajectory.
Stream = Callable[[IndexArray], None]

_SYMBOLS_SHOWN = 60


def seed_sequence(seed: Seed) -> np.random.SeedSequence:
    if isinstance(seed, np.random.SeedSequence):
        return seed
    return np.random.SeedSequence(whole(seed, "seed", least=0))


class Sampler(ABC):
    """A seed fixes one infinite trajectory; `sample` and `chunks` give its first symbols."""

    def sample(self, length: int, seed: Seed) -> IndexArray:
        length = whole(length, "length", least=0)
        fill = self._stream(np.random.SFC64(seed_sequence(seed)))
        try:
            trajectory = np.empty(length, dtype=np.int64)
        except (MemoryError, ValueError):
            raise InputError("so many symbols do not fit in memory", place="length") from None
        for start in range(0, length, CHUNK):
            fill(trajectory[start : start + CHUNK])
        return trajectory

    def chunks(self, length: int, seed: Seed) -> Iterator[IndexArray]:
        length = whole(length, "length", least=0)
        fill = self._stream(np.random.SFC64(seed_sequence(seed)))
        for start in range(0, length, CHUNK):
            chunk = np.empty(min(CHUNK, length - start), dtype=np.int64)
            fill(chunk)
            yield chunk

    @abstractmethod
    def _stream(self, bits: np.random.SFC64) -> Stream: ...


class _ChainSampler(Sampler):
    """Follows the hidden state of a non-negative model."""

    def __init__(self, automaton: Weighted) -> None:
        self._table = AliasTable.of(Edges.of(model_of(automaton)))

    def _stream(self, bits: np.random.SFC64) -> Stream:
        generator = np.array(bits.state["state"]["state"], dtype=np.uint64)
        row = self._table.start_row

        def fill(chunk: IndexArray) -> None:
            nonlocal row
            row = walk(self._table, row, generator, chunk)

        fill(np.empty(1, dtype=np.int64))  # the step into the first state
        return fill


class _SignedSampler(Sampler):
    """Draws each symbol from its probability given those before it."""

    def __init__(self, automaton: Weighted) -> None:
        self.filter = Filter.of(Weights.of(automaton))
        self.disturbed = self.filter.disturbed()
        self.alphabet, self.source = automaton.alphabet, origin_of(automaton).source

    def _stream(self, bits: np.random.SFC64) -> Stream:
        return _SignedStream(self, np.random.Generator(bits)).fill


class _SignedStream:
    """Rounding can make a zero probability negative, and an unusual run of symbols can magnify it.

    So before the model is blamed, a disturbed filter goes over the same symbols and must agree.
    """

    def __init__(self, sampler: _SignedSampler, generator: np.random.Generator) -> None:
        self._sampler, self._generator = sampler, generator
        self._state = sampler.filter.initial.copy()
        self._other_state = sampler.disturbed.initial.copy()
        self._doubted = False
        self._before = 0

    def fill(self, chunk: IndexArray) -> None:
        model, disturbed = self._sampler.filter, self._sampler.disturbed
        uniforms = self._generator.random(len(chunk))
        drawn, done = plain_draws(model, self._state, uniforms, chunk, 0), 0
        self._doubted |= drawn < len(chunk)
        while self._doubted:
            plain_chances(disturbed, self._other_state, chunk[done:drawn])
            if drawn == len(chunk):
                break
            self._require_rounding_error(chunk[:drawn])
            done = drawn
            drawn += plain_draws(model, self._state, uniforms[done:], chunk[done:], 1)
        else:
            # Until there is a doubt, the disturbed filter just starts each chunk from this state.
            self._other_state = self._state.copy()
        self._before += len(chunk)

    def _require_rounding_error(self, recent: IndexArray) -> None:
        sampler = self._sampler
        chances = sampler.filter.emissions @ self._state
        if not np.isfinite(chances).all():
            raise InputError("its weights overflow floating point", file=sampler.source)
        negative = really_negative(chances, sampler.disturbed.emissions @ self._other_state)
        if not negative.any():
            return
        symbol = int(np.argmax(negative))
        position, shown = self._before + len(recent), tuple(recent[-_SYMBOLS_SHOWN:])
        history = ("…" if position > len(shown) else "") + spell(shown, sampler.alphabet)
        raise InputError(
            f"the model is not stochastic: at position {position + 1:,}, after {history}, it gives "
            f"{sampler.alphabet[symbol]!r} the probability {chances[symbol]:.3g}",
            file=sampler.source,
        )


class _RepairingSampler(Sampler):
    """Draws from the repaired predictions that `score` uses."""

    def __init__(self, automaton: Weighted) -> None:
        self._filter = Filter.of(Weights.of(automaton))
        self._end = end_index(automaton)

    def _stream(self, bits: np.random.SFC64) -> Stream:
        generator, state = np.random.Generator(bits), self._filter.initial.copy()

        def fill(chunk: IndexArray) -> None:
            repaired_draws(self._filter, state, generator.random(len(chunk)), self._end, chunk)

        return fill


def sampler(automaton: Weighted) -> Sampler:
    """The fastest sampler that suits the model. It can be pickled, and shared between threads."""
    match kind_of(automaton):
        case Kind.NON_NEGATIVE:
            return _ChainSampler(automaton)
        case Kind.SIGNED:
            return _SignedSampler(automaton)
        case Kind.APPROXIMATE:
            return _RepairingSampler(automaton)

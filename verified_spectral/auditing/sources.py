"""Experiments on one trajectory and on independent strings, and the blocks of recorded data."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from verified_spectral.auditing.expectation import average_weights, own_weights
from verified_spectral.auditing.experiment import Experiment, Seed
from verified_spectral.automata import Automaton, Basis
from verified_spectral.checker.inputs.model import Model, Word
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.weighted import model_of
from verified_spectral.formats.data.loading import StringsFile, open_data
from verified_spectral.numerics.counting import count_block
from verified_spectral.numerics.trajectories import IndexArray, as_indices, in_chunks
from verified_spectral.simulation import sampler

_LONGEST_SAMPLE = 10**12


@dataclass(frozen=True)
class Recording:
    """The block of given data, from this many windows or strings."""

    block: FloatArray
    length: int
    notices: Sequence[str] = ()


def trajectory_experiment(
    automaton: Automaton, basis: Basis, length: int, draw: Callable[[int, int], Any] | None = None
) -> Experiment:
    """`draw(symbols, seed)` is a user's sampler, in place of ours."""
    symbols = length + basis.window - 1
    expected = average_weights(model_of(automaton), length)

    def estimate(trajectory: IndexArray) -> FloatArray:
        return count_block(in_chunks(trajectory), basis)

    if draw is not None:
        return Experiment(expected, partial(_drawn_by_user, draw, symbols, automaton), estimate)
    ours = sampler(automaton)
    return Experiment(
        expected,
        partial(ours.sample, symbols),
        estimate,
        stream=lambda seed: count_block(ours.chunks(symbols, seed), basis),
    )


def _drawn_by_user(
    draw: Callable[[int, int], Any], symbols: int, automaton: Automaton, seed: Seed
) -> IndexArray:
    # 32 bits, since some libraries take no larger seed.
    trajectory = as_indices(draw(symbols, int(seed.generate_state(1)[0])), automaton.alphabet)
    if len(trajectory) != symbols:
        raise InputError(f"it gave {len(trajectory):,} symbols, not {symbols:,}", place="sampler")
    return trajectory


def strings_experiment(automaton: Automaton, basis: Basis, count: int) -> Experiment:
    model = model_of(automaton)
    end = model.alphabet.index(str(model.end_symbol))
    weights, ours = own_weights(model), sampler(automaton)

    def draw(seed: Seed) -> list[IndexArray]:
        _require_restart(model, end)
        chunks, ends = [], 0
        for chunk in ours.chunks(_LONGEST_SAMPLE, seed):
            chunks.append(chunk)
            if (ends := ends + int(np.count_nonzero(chunk == end))) >= count:
                break
        symbols = np.concatenate(chunks)
        stops = np.flatnonzero(symbols == end)[:count].tolist()
        return [symbols[after + 1 : stop] for after, stop in zip([-1, *stops], stops, strict=False)]

    return Experiment(
        lambda words: weights([(*word, end) for word in words]), draw, partial(_string_block, basis)
    )


def _require_restart(model: Model, end: int) -> None:
    """Strings cut from one trajectory are independent only if each starts as the first did."""
    entries = model.transitions[end]
    for source in {source for source, _ in entries}:
        row = [entries.get((source, target), 0) for target in range(model.states)]
        if row != [sum(row) * weight for weight in model.initial]:
            raise InputError("its end symbol does not lead back to the start", place="model")


def _string_block(basis: Basis, strings: Sequence[IndexArray]) -> FloatArray:
    window = basis.window
    counts: Counter[Word] = Counter(tuple(s.tolist()) for s in strings if len(s) <= window)
    rows = [[counts[prefix + suffix] for suffix in basis.suffixes] for prefix in basis.prefixes]
    return np.array(rows, dtype=np.float64) / len(strings)


def recording(data: Any, basis: Basis, *, strings: bool, symbols: str) -> Recording:
    """`data` is a file, or what it would hold."""
    if not isinstance(data, str | os.PathLike):
        if strings:
            return _recorded_strings([as_indices(s, basis.alphabet) for s in data], basis)
        indices = as_indices(data, basis.alphabet)
        return _recorded_trajectory(in_chunks(indices), len(indices), basis)
    opened = open_data(data, alphabet=basis.alphabet, symbols=symbols)
    try:
        if isinstance(opened, StringsFile) != strings:
            raise InputError(
                "it holds one trajectory, not strings"
                if strings
                else "it holds strings: add --strings"
            )
        if isinstance(opened, StringsFile):
            return _recorded_strings(opened.strings, basis, opened.notices)
        return _recorded_trajectory(opened.chunks(), opened.length, basis, opened.notices)
    except InputError as error:
        raise error.in_file(data) from None


def _recorded_trajectory(
    chunks: Iterable[IndexArray], symbols: int, basis: Basis, notices: Sequence[str] = ()
) -> Recording:
    return Recording(count_block(chunks, basis), symbols - basis.window + 1, notices)


def _recorded_strings(
    strings: Sequence[IndexArray], basis: Basis, notices: Sequence[str] = ()
) -> Recording:
    if not strings:
        raise InputError("there are no strings", place="data")
    return Recording(_string_block(basis, strings), len(strings), notices)

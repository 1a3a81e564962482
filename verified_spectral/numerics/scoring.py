"""Log-probabilities of sequences, which never underflow."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from verified_spectral.checker.inputs.model import Model
from verified_spectral.core.hidden import HiddenSteps
from verified_spectral.core.weighted import Weighted, model_of
from verified_spectral.numerics.filtering import (
    Filter,
    plain_chances,
    really_negative,
    repaired_chances,
)
from verified_spectral.numerics.forward import ForwardTables, forward, log_of
from verified_spectral.numerics.trajectories import IndexArray, as_indices, in_chunks
from verified_spectral.numerics.weights import Edges, Kind, Weights, end_index, kind_of

# Each call goes through one sequence from its start, in chunks of valid indices.
Chunks = Callable[[], Iterable[IndexArray]]

# Floats are believed if no prediction of a signed model moves by this share when it is disturbed.
_TOLERANCE = 1e-8


class Score(NamedTuple):
    log_probability: float
    # The positions at which the model's predictions were not probabilities.
    repairs: int = 0


class _NotStochastic(Exception):
    """A signed model gave some word a negative weight, so its predictions need repair."""


class Scorer:
    """A model prepared once, to score any number of sequences."""

    def __init__(self, automaton: Weighted) -> None:
        self._automaton = automaton
        self.kind = kind_of(automaton)

    def score(self, chunks: Chunks) -> Score:
        if self.kind is Kind.NON_NEGATIVE:
            return Score(self._non_negative(chunks()))
        if self.kind is Kind.SIGNED:
            with suppress(_NotStochastic):
                return Score(self._signed(chunks))
        return repaired_score(self._filter, chunks(), end_index(self._automaton))

    def _non_negative(self, chunks: Iterable[IndexArray]) -> float:
        if isinstance(hidden := model_of(self._automaton).transitions, HiddenSteps):
            chunks = (np.column_stack([c, np.full(len(c), len(hidden))]).ravel() for c in chunks)
        log_shares = self._chain.log_initial.copy()
        return min(0.0, math.fsum(forward(self._chain, log_shares, chunk) for chunk in chunks))

    def _signed(self, chunks: Chunks) -> float:
        """In floats, unless a prediction is zero or has lost its digits to cancellation."""
        models = (self._filter, self._disturbed_filter)
        states = [model.initial.copy() for model in models]
        total = 0.0
        for chunk in chunks():
            (chances, least), (others, other_least) = map(
                plain_chances, models, states, [chunk] * 2
            )
            with np.errstate(invalid="ignore"):
                sure = np.abs(chances - others) < _TOLERANCE * chances
            reached = len(chunk) if sure.all() else int(np.argmin(sure)) + 1
            if really_negative(least[:reached], other_least[:reached]).any():
                raise _NotStochastic
            if not sure.all():
                return _signed_exactly(model_of(self._automaton), chunks())
            total += float(np.log(chances).sum())
        return total

    @cached_property
    def _chain(self) -> ForwardTables:
        model = model_of(self._automaton)
        if isinstance(model.transitions, HiddenSteps):
            return ForwardTables.in_two_steps(model.initial, model.transitions)
        return ForwardTables.of(Edges.of(model), len(model.alphabet))

    @cached_property
    def _filter(self) -> Filter:
        return Filter.of(Weights.of(self._automaton))

    @cached_property
    def _disturbed_filter(self) -> Filter:
        return self._filter.disturbed()


def repaired_score(model: Filter, chunks: Iterable[IndexArray], end: int) -> Score:
    state, total, repairs = model.initial.copy(), 0.0, 0
    for chunk in chunks:
        chances, repaired = repaired_chances(model, state, chunk, end)
        total, repairs = total + float(np.log(chances).sum()), repairs + repaired
    return Score(total, repairs)


def _signed_exactly(model: Model, chunks: Iterable[IndexArray]) -> float:
    matrices = [model.dense(entries).numer_denom() for entries in model.transitions]
    row, denominator = fmpq_mat([list(model.initial)]).numer_denom()
    final, final_denominator = fmpq_mat([[weight] for weight in model.final]).numer_denom()
    log_denominators = np.array([log_of(fmpq(scale)) for _, scale in matrices])
    log_denominator = log_of(fmpq(denominator * final_denominator))

    def product(word: Sequence[int]) -> Any:
        """Halving keeps the factors of equal size, where fast multiplication pays."""
        if len(word) == 1:
            return matrices[word[0]][0]
        return product(word[: len(word) // 2]) * product(word[len(word) // 2 :])

    # Stretches grow slowly, so that an impossible sequence is usually given up early.
    done = 0
    for chunk in chunks:
        while len(chunk):
            stretch, chunk = np.split(chunk, [1 + done // 64])
            row *= product(stretch.tolist())
            done += len(stretch)
            log_denominator += float(log_denominators[stretch].sum())
            weight = (row * final)[0, 0]
            if weight < 0:
                raise _NotStochastic
            if weight == 0:
                return -math.inf
    return log_of(fmpq((row * final)[0, 0])) - log_denominator


def log_probability(automaton: Weighted, trajectory: Any) -> float:
    indices = as_indices(trajectory, automaton.alphabet)
    return Scorer(automaton).score(lambda: in_chunks(indices)).log_probability


@dataclass(frozen=True)
class Scores:
    """The log-probability of each sequence of a file; −∞ for probability zero."""

    per_sequence: tuple[float, ...]
    symbols: int
    # How many next-symbol predictions were made, the end of each string included, and repaired.
    predictions: int
    repairs: int

    @property
    def log_likelihood(self) -> float:
        return math.fsum(self.per_sequence)

    @property
    def normalised(self) -> list[float] | None:
        """The probabilities divided by their sum, unless that is zero."""
        logarithms = np.array(self.per_sequence)
        if not np.isfinite(logarithms).any():
            return None
        shares = np.exp(logarithms - logarithms.max())
        return list((shares / shares.sum()).tolist())


def score_strings(automaton: Weighted, strings: Sequence[IndexArray]) -> Scores:
    """Each string from the start; followed by the end symbol, if the model has one."""
    scorer, end = Scorer(automaton), end_index(automaton)
    ending = np.array([end] if end >= 0 else [], dtype=np.int64)
    scores = [
        scorer.score(partial(in_chunks, np.concatenate([string, ending], dtype=np.int64)))
        for string in strings
    ]
    symbols = sum(map(len, strings))
    return Scores(
        tuple(score.log_probability for score in scores),
        symbols,
        symbols + len(ending) * len(strings),
        sum(score.repairs for score in scores),
    )


def score_trajectory(automaton: Weighted, chunks: Chunks, length: int | None = None) -> Scores:
    """`length`, where it is known, spares a pass over the chunks."""
    score = Scorer(automaton).score(chunks)
    length = sum(map(len, chunks())) if length is None else length
    return Scores((score.log_probability,), length, length, score.repairs)

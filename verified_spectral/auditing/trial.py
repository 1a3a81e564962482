"""One run of an audit: draw data, learn from them, and measure the error."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from verified_spectral.auditing.learners import Losses, Standard
from verified_spectral.auditing.result import Deviation
from verified_spectral.automata import Automaton, Basis
from verified_spectral.automata.environment import Environment
from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.words import words_up_to
from verified_spectral.formats import load
from verified_spectral.learning.spectral import factorise
from verified_spectral.numerics.samplers import Seed
from verified_spectral.numerics.weights import Weights
from verified_spectral.scenarios import Scenario

Learner = Callable[[Any, Basis], object]

# Learned automata are judged on the words up to this length.
PREDICTED_LENGTH = 2
_MOST_PREDICTED_WORDS = 4_000_000
_DEVIATIONS_SHOWN = 5


@dataclass(frozen=True)
class Outcome:
    """The errors of a block, of predictions, or of both."""

    deviations: tuple[Deviation, ...]
    block_error: float | None = None
    prediction_error: float | None = None
    states: int | None = None
    # If the block is a returned automaton's own, that automaton's excess loss.
    losses: Losses | None = None


class Trial:
    """Ours, at `rank` if there is one; or the user's `learner`, compared `exact`ly or not.

    A returned automaton is judged by its `long_run` block, or else on the words of two symbols.
    """

    def __init__(
        self,
        scenario: Scenario,
        basis: Basis,
        length: int,
        rank: int | None = None,
        learner: Learner | None = None,
        exact: bool = False,
        long_run: bool = False,
    ) -> None:
        self._scenario, self._basis, self.length = scenario, basis, length
        self._rank, self._learner, self._exact = rank, learner, exact
        self._long_run, self.standard = long_run, Standard(scenario, basis)
        self.target = scenario.target(basis, length)
        self._short_words: list[Word] = []
        if (rank or learner) and len(basis.alphabet) ** PREDICTED_LENGTH <= _MOST_PREDICTED_WORDS:
            self._short_words = list(words_up_to(len(basis.alphabet), PREDICTED_LENGTH))[1:]
            self._short_truth = scenario.expected(length)(self._short_words)

    def __call__(self, seed: Seed) -> Outcome:
        scenario, basis = self._scenario, self._basis
        if self._learner is None:
            return self._ours(scenario.fresh_block(basis, self.length, seed))
        data = scenario.sample(scenario.sample_size(self.length, basis), seed)
        reference = scenario.estimate(data, basis) if self._exact else None
        learned = _called(self._learner, data, basis)
        # A dictionary, or an estimator of hmmlearn, is a model too.
        is_model = isinstance(learned, dict) or hasattr(learned, "transmat_")
        model = load(learned) if is_model else learned
        if self._exact or not isinstance(model, Automaton | Environment):
            return self.of_block(_as_block(learned, basis), reference)
        if not self._long_run:
            return self._of_weights(self.standard.weights_of(model))
        block, losses = self.standard.measure(model, seed)
        # The radius is about the mean of this run's windows, which the start still affects.
        outcomes = self.of_block(block, self.standard.block), self.of_block(block)
        return replace(min(outcomes, key=lambda o: o.block_error or 0.0), losses=losses)

    def _ours(self, block: FloatArray) -> Outcome:
        outcome = self.of_block(block)
        if self._rank is None or not self._short_words:
            return outcome
        learned = self._of_weights(factorise(block, self._basis, self._rank).weights)
        return replace(outcome, prediction_error=learned.prediction_error, states=learned.states)

    def of_block(self, block: FloatArray, reference: FloatArray | None = None) -> Outcome:
        reference = self.target if reference is None else reference
        difference = block - reference
        error = np.linalg.norm(difference, 2) if np.isfinite(difference).all() else np.inf
        if self._exact:
            # Rounding acts on each entry alone, and weighted entries may pass 1.
            error = np.nan_to_num(np.max(abs(difference) / np.maximum(1, reference)), nan=np.inf)
        prefixes, suffixes = self._basis.prefixes, self._basis.suffixes

        def word_at(index: int) -> Word:
            return prefixes[index // len(suffixes)] + suffixes[index % len(suffixes)]

        return Outcome(self._deviations(block.ravel(), reference.ravel(), word_at), float(error))

    def _of_weights(self, weights: Weights) -> Outcome:
        states = len(weights.initial)
        if not self._short_words:
            raise InputError("there are too many symbols to judge an automaton", place="learner")
        with np.errstate(all="ignore"):
            after_one = weights.initial @ weights.transitions
            before_one = weights.transitions @ weights.final
            predicted = np.append(after_one @ weights.final, after_one @ before_one.T)
        errors = np.nan_to_num(np.abs(predicted - self._short_truth), nan=np.inf, posinf=np.inf)
        deviations = self._deviations(predicted, self._short_truth, self._short_words.__getitem__)
        return Outcome(deviations, prediction_error=float(errors.max()), states=states)

    def _deviations(
        self, observed: FloatArray, expected: FloatArray, word_at: Callable[[int], Word]
    ) -> tuple[Deviation, ...]:
        found: dict[Word, Deviation] = {}
        gaps = np.nan_to_num(np.abs(observed - expected), nan=np.inf)
        for index in np.argsort(-gaps, kind="stable").tolist():
            word = word_at(index)
            symbols = tuple(self._basis.alphabet[symbol] for symbol in word)
            found.setdefault(
                word, Deviation(symbols, observed[index].item(), expected[index].item())
            )
            if len(found) == _DEVIATIONS_SHOWN:
                break
        return tuple(found.values())


def _called(learner: Learner, data: Any, basis: Basis) -> object:
    try:
        return learner(data, basis)
    except (Exception, SystemExit) as error:
        frames: Sequence[traceback.FrameSummary] = traceback.extract_tb(error.__traceback__)[1:]
        where = f" at {frames[0].filename}, line {frames[0].lineno}" if frames else ""
        raise InputError(
            f"it raised {type(error).__name__}{where}: {error}", place="learner"
        ) from error


def _as_block(learned: object, basis: Basis) -> FloatArray:
    try:
        block = np.asarray(learned.toarray() if hasattr(learned, "toarray") else learned)
        if block.shape == basis.shape and block.dtype.kind != "c":
            return block.astype(np.float64)
        found = f"{type(learned).__name__} of shape {block.shape}"
    except (TypeError, ValueError):
        found = type(learned).__name__
    raise InputError(
        f"expected a real array of shape {basis.shape}, or an Automaton unless the comparison is "
        f"exact; found {found}",
        place="learner",
    )

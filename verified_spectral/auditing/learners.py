"""An automaton that a user's learner returned, set against the true model."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from verified_spectral.automata.minimisation import minimise
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.weighted import Weighted, holding, model_of
from verified_spectral.numerics.filtering import Filter
from verified_spectral.numerics.samplers import Seed, seed_sequence
from verified_spectral.numerics.scoring import repaired_score
from verified_spectral.numerics.trajectories import in_chunks
from verified_spectral.numerics.weights import Kind, Weights, end_index, kind_of
from verified_spectral.scenarios import Scenario

# The fresh symbols, and strings, on which each run's loss is measured.
_FRESH_SYMBOLS, _FRESH_STRINGS = 50_000, 5_000
# A fit by maximum likelihood loses half a nat for each parameter, and a spectral one several.
_NATS_A_PARAMETER = 20
# The fresh data measure no smaller loss.
_LEAST_LOSS = 1e-3


class Losses(NamedTuple):
    """Over the true model's, in nats a symbol."""

    learned: float
    # That of independent symbols with the right frequencies.
    orderless: float


class Standard:
    """The true model's long-run block and loss."""

    def __init__(self, scenario: Scenario, basis: Basis) -> None:
        self._scenario, self._basis = scenario, basis

    @cached_property
    def _truth(self) -> tuple[Weights, Weights]:
        return self._scenario.long_run(self.weights_of(self._scenario.model))

    @cached_property
    def block(self) -> FloatArray:
        return _block(self._truth[0], self._basis)

    def measure(self, learned: Weighted, seed: Seed) -> tuple[FloatArray, Losses]:
        """Its own long-run block, and its loss on fresh data."""
        scenario = self._scenario
        settled, process = scenario.long_run(self.weights_of(learned))
        size = _FRESH_STRINGS if scenario.strings else _FRESH_SYMBOLS
        fresh = scenario.symbols_of(scenario.sample(size, seed_sequence(seed).spawn(1)[0]))
        end = end_index(scenario.model) if scenario.strings else -1
        with np.errstate(all="ignore"):
            true, own = (
                repaired_score(Filter.of(weights), in_chunks(fresh), end).log_probability
                for weights in (self._truth[1], process)
            )
            # Not `scipy.stats.entropy`: its import would slow the start of every worker.
            entropy = special.entr(np.bincount(fresh) / len(fresh)).sum()
            orderless = float(entropy) + true / len(fresh)
            return _block(settled, self._basis), Losses((true - own) / len(fresh), orderless)

    def could_learn_order(self, orderless_loss: float, length: int) -> bool:
        """Whether order is worth far more than the sampling error of a fit to `length` symbols."""
        model = model_of(self._scenario.model)
        weights = sum(map(len, model.transitions))
        parameters = min(weights, model.states * (model.states + len(model.alphabet)))
        return orderless_loss > max(_NATS_A_PARAMETER * parameters / length, _LEAST_LOSS)

    def orderless_error(self) -> float:
        """The error of independent symbols with the right frequencies."""
        truth, one = self._truth[0], np.ones(1)
        shares = truth.initial @ truth.transitions @ truth.final
        block = _block(Weights(one, shares[:, None, None], one), self._basis)
        return float(np.linalg.norm(block - self.block, 2))

    def weights_of(self, model: Weighted) -> Weights:
        """In floats, with the symbols in the true model's order."""
        positions = _positions(model, self._scenario.model)
        if kind_of(model) is Kind.SIGNED:
            # A part that no word shows may still grow, and swamp the rest in floating point.
            model = holding(Weighted, minimise(model_of(model)))
        weights = Weights.of(model)
        transitions = np.zeros((len(self._basis.alphabet), model.states, model.states))
        np.add.at(transitions, positions, weights.transitions)
        return Weights(weights.initial, transitions, weights.final)


def _positions(learned: Weighted, truth: Weighted) -> list[int]:
    """A learner is given indices, so its symbols may be "0", "1", … in place of the names."""
    end, index = end_index(learned), {name: k for k, name in enumerate(truth.alphabet)}
    names = [name for k, name in enumerate(learned.alphabet) if k != end]
    numbered = names == [str(k) for k in range(min(len(names), len(index)))]
    named = [index[name] for name in names if name in index]
    found = list(range(len(names))) if numbered else named
    # Where the model's own names are such numbers, both readings must agree.
    if (
        len(found) < len(names)
        or (len(named) == len(names) and named != found)
        or end >= 0 > end_index(truth)
    ):
        cause = "its automaton's alphabet is not the basis's; pass the basis on to `learn`"
        raise InputError(cause, place="learner")
    return found if end < 0 else [*found[:end], end_index(truth), *found[end:]]


def _block(weights: Weights, basis: Basis) -> FloatArray:
    rows = np.array([weights.initial] * len(basis.prefixes))
    columns = np.array([weights.final] * len(basis.suffixes))
    for row, prefix in zip(rows, basis.prefixes, strict=True):
        for symbol in prefix:
            row[:] = row @ weights.transitions[symbol]
    for column, suffix in zip(columns, basis.suffixes, strict=True):
        for symbol in reversed(suffix):
            column[:] = weights.transitions[symbol] @ column
    block: FloatArray = rows @ columns.T
    return block

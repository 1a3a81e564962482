"""What a model predicts before each symbol, from its own start or from an unknown one."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from verified_spectral.auditing.eprocess.starts import on_reachable_states, start_bound
from verified_spectral.checker.inputs.model import Model, Word, apply, dot
from verified_spectral.common.compiled import compiled
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray, float_arrays, float_vector
from verified_spectral.core.weighted import Weighted, model_of, origin_of
from verified_spectral.core.words import spell
from verified_spectral.numerics.filtering import Filter, repaired_forecasts
from verified_spectral.numerics.trajectories import IndexArray
from verified_spectral.numerics.weights import Edges, Kind, Weights, end_index, kind_of

# A possible state or edge keeps at least this probability, so no product of two underflows.
LEAST = 1e-150
# The symbols that are kept to show that a step is impossible.
RECENT = 64
_MOST_ENTRIES = 1 << 19
# A signed model's predictions are trusted to this, times the size of its weights.
_ROUNDING = 2.0**-40
_CLEARLY_NEGATIVE = -1e-6


class Forecast(NamedTuple):
    """Step s predicts `symbols[k]` with `chances[k]`, for k from `firsts[s]` to `firsts[s + 1]`."""

    firsts: IndexArray
    symbols: IndexArray
    chances: FloatArray
    # The probability of the symbol that came, or more; 0 only if that symbol is impossible.
    taken: FloatArray


class Forecaster(ABC):
    def __init__(self, model: Model) -> None:
        self.model = model
        # The logarithm of all that the evidence is divided by, for states that were unknown.
        self.start_cost = 0.0

    @abstractmethod
    def begin(self, head: IndexArray | None) -> tuple[int, bool]:
        """Starts a sequence: in the model's start, or, given its first symbols, in any state.

        Returns how many of those symbols it used up, and whether the last of them was possible.
        """

    @abstractmethod
    def predict(self, symbols: IndexArray, recent: IndexArray) -> Forecast:
        """For one or more of the next `symbols`. `recent` came just before them."""

    def impossible_ending(self, word: Word) -> Word | None:
        """The shortest ending of `word` that has weight exactly zero from every state."""
        weights = list(self.model.final)
        for start in reversed(range(len(word))):
            weights = apply(self.model.transitions[word[start]], weights)
            if not any(weights):
                return word[start:]
        return None


def forecaster(model: Weighted) -> Forecaster:
    kind, source = kind_of(model), origin_of(model).source
    if kind is Kind.NON_NEGATIVE:
        return ChainForecaster(model_of(model))
    if kind is Kind.SIGNED:
        return _SignedForecaster(model_of(model), source)
    if not origin_of(model).learned:
        raise InputError("its weights do not sum to 1, so it predicts nothing", file=source)
    return _RepairedForecaster(model)


class Chain(NamedTuple):
    """A non-negative model in floats, with its edges in order of source and then of symbol."""

    sources: IndexArray
    symbols: IndexArray
    targets: IndexArray
    probabilities: FloatArray
    # An emission is the edges of one source and symbol. Each state's first emission, each
    # emission's first edge, and each emission's probability.
    first_emissions: IndexArray
    first_edges: IndexArray
    emissions: FloatArray


class ChainForecaster(Forecaster):
    """It knows exactly which states are possible, and spends time on those alone."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        edges, states, size = Edges.of(model), model.states, len(model.alphabet)
        order = np.lexsort((edges.symbols, edges.sources))
        sources, symbols, targets = edges.sources[order], edges.symbols[order], edges.targets[order]
        chances = np.maximum(float_vector(edges.probabilities), LEAST)[order]
        firsts = np.flatnonzero(np.diff(sources * size + symbols, prepend=-1))
        self.chain = Chain(
            sources,
            symbols,
            targets,
            chances,
            np.searchsorted(sources[firsts], np.arange(states + 1)),
            np.append(firsts, len(sources)),
            np.add.reduceat(chances, firsts),
        )
        self.initial = np.maximum(
            float_vector(edges.initial), [LEAST * (w > 0) for w in edges.initial]
        )
        # The edges again, in order of symbol.
        self.by_symbol = order = np.argsort(symbols, kind="stable")
        firsts = np.searchsorted(symbols[order], np.arange(size + 1))
        self.edges_by_symbol = firsts, sources[order], targets[order], chances[order]
        # As in a Markov chain, where an unknown start costs nothing.
        self.symbol_shows_state = len(np.unique(symbols * states + targets)) == len(
            np.unique(symbols)
        )
        self._entries = np.empty(_MOST_ENTRIES + size, np.int64), np.empty(_MOST_ENTRIES + size)
        self._scratch = np.zeros(states), np.full(size, -1), np.empty((2, states), dtype=np.int64)
        self.belief = self.initial.copy()

    def begin(self, head: IndexArray | None) -> tuple[int, bool]:
        used, bound = 0, self.initial
        if head is not None:
            used, bound = start_bound(*self.edges_by_symbol, len(bound), head, LEAST)
        if not bound.any():
            return used, False
        self.belief = bound / bound.sum()
        self.start_cost += max(0.0, math.log(bound.sum()))
        return used, True

    def predict(self, symbols: IndexArray, recent: IndexArray) -> Forecast:
        firsts, taken = np.zeros(len(symbols) + 1, dtype=np.int64), np.empty(len(symbols))
        outputs = firsts, *self._entries, taken
        steps = _chain_forecast(self.chain, self.belief, symbols, *outputs, *self._scratch)
        return Forecast(firsts, *self._entries, taken[:steps])


@compiled
def _chain_forecast(
    chain: Chain,
    belief: FloatArray,
    symbols: IndexArray,
    firsts: IndexArray,
    predicted: IndexArray,
    chances: FloatArray,
    taken: FloatArray,
    following: FloatArray,
    places: IndexArray,
    possible: IndexArray,
) -> int:
    """Stops after an impossible step, or when the entries run out, and returns the steps made."""
    _, labels, targets, probabilities, first_emissions, first_edges, emissions = chain
    # Unsigned indices spare the checks for negative ones, which would double the time.
    index, count, filled = np.uint64, 0, 0
    for state in range(len(belief)):
        if belief[state] > 0:
            possible[0, count] = state
            count += 1
    for step, symbol in enumerate(symbols):
        now, later, reached, chance = index(step & 1), index(~step & 1), 0, 0.0
        for rank in range(count):
            source = possible[now, rank]
            share, belief[index(source)] = belief[index(source)], 0.0
            first, last = first_emissions[index(source)], first_emissions[index(source + 1)]
            for emission in range(index(first), index(last)):
                label, mass = labels[index(first_edges[emission])], share * emissions[emission]
                if places[index(label)] < 0:
                    places[index(label)], predicted[filled], chances[filled] = filled, label, 0.0
                    filled += 1
                chances[index(places[index(label)])] += mass
                if label != symbol:
                    continue
                chance += mass
                for edge in range(
                    index(first_edges[emission]), index(first_edges[emission + index(1)])
                ):
                    target = index(targets[edge])
                    if following[target] == 0:
                        possible[later, reached] = target
                        reached += 1
                    following[target] += share * probabilities[edge]
        for entry in range(firsts[step], filled):
            places[predicted[entry]] = -1
        firsts[step + 1], taken[step], count = filled, chance, reached
        for rank in range(count):
            target = index(possible[later, rank])
            belief[target], following[target] = max(following[target] / chance, LEAST), 0.0
        if chance == 0 or filled > _MOST_ENTRIES:
            return step + 1
    return len(symbols)


class _SignedForecaster(Forecaster):
    """Floats never show that a step is impossible; exact arithmetic is asked when one seems so."""

    def __init__(self, model: Model, source: str | None) -> None:
        model, bounds = on_reachable_states(model, source)
        super().__init__(model)
        self._source, self._total = source, sum(bounds[1:], bounds[0])
        self._unknown = float_vector(bound / self._total for bound in bounds)
        self._initial, self._matrices, _ = float_arrays(model)
        self._emissions = self._matrices.sum(axis=2)
        self._tolerance = _ROUNDING * float(np.abs(self._matrices).sum(axis=(0, 2)).max())
        self._state = self._initial.copy()
        # Whether the sequence began in the model's start, which is the first state.
        self._from_start = True

    def begin(self, head: IndexArray | None) -> tuple[int, bool]:
        self._from_start = head is None
        self._state = self._initial.copy()
        if head is not None:
            self._forget()
        return 0, True

    def _forget(self) -> None:
        self._state = self._unknown.copy()
        self.start_cost += math.log(int(self._total.p)) - math.log(int(self._total.q))

    def predict(self, symbols: IndexArray, recent: IndexArray) -> Forecast:
        rows = _rows(symbols, len(self._emissions))
        weights = self._matrices, self._emissions
        steps, doubted = _signed_forecast(*weights, self._state, symbols, self._tolerance, rows)
        rows, symbols = np.nan_to_num(rows[:steps]), symbols[:steps]
        lowest = int(rows[-1].argmin())
        forecast = _dense_forecast(rows.clip(0, 1), symbols)
        forecast.taken[:] += self._tolerance
        if doubted:
            past = (*recent.tolist(), *symbols[:-1].tolist())[-RECENT:]
            self._is_zero((*past, lowest))
            forecast.taken[-1] *= not self._is_zero((*past, int(symbols[-1])))
            self._forget()
        return forecast

    def _is_zero(self, word: Word) -> bool:
        """Whether `word` is surely impossible here. A negative weight is an error."""
        weights = list(self.model.final)
        for start in reversed(range(len(word))):
            weights = apply(self.model.transitions[word[start]], weights)
            # Each state is one that the model reaches, so each of these is a probability.
            if min(weights) < 0:
                spelt = spell(word[start:], self.model.alphabet)
                cause = f"the model is not stochastic: {spelt} can get a negative weight"
                raise InputError(cause, file=self._source)
        is_whole = self._from_start and len(word) <= RECENT
        return not (dot(self.model.initial, weights) if is_whole else any(weights))


@compiled(reorder_sums=True)
def _signed_forecast(
    matrices: FloatArray,
    emissions: FloatArray,
    state: FloatArray,
    symbols: IndexArray,
    tolerance: float,
    rows: FloatArray,
) -> tuple[int, bool]:
    """Fills `rows`. Returns the steps made, and whether the last has lost its digits."""
    following = np.empty(len(state))
    for step in range(len(rows)):
        symbol, least = symbols[step], 0.0
        for other in range(len(emissions)):
            chance = 0.0
            for source in range(len(state)):
                chance += state[source] * emissions[other, source]
            rows[step, other], least = chance, min(least, chance)
        if not (rows[step, symbol] > tolerance and least > _CLEARLY_NEGATIVE):
            return step + 1, True
        following[:] = 0.0
        for source in range(len(state)):
            for target in range(len(state)):
                following[target] += state[source] * matrices[symbol, source, target]
        mass = following.sum()
        for target in range(len(state)):
            state[target] = following[target] / mass
    return len(rows), False


class _RepairedForecaster(Forecaster):
    """The repaired predictions of a learned model define a law only from its own start."""

    def __init__(self, model: Weighted) -> None:
        super().__init__(model_of(model))
        self._filter, self._end = Filter.of(Weights.of(model)), end_index(model)
        self._state = self._filter.initial.copy()

    def begin(self, head: IndexArray | None) -> tuple[int, bool]:
        self._state = self._filter.initial.copy()
        return 0, True

    def predict(self, symbols: IndexArray, recent: IndexArray) -> Forecast:
        rows = _rows(symbols, len(self.model.alphabet))
        repaired_forecasts(self._filter, self._state, symbols, self._end, rows)
        return _dense_forecast(rows, symbols[: len(rows)])


def _rows(symbols: IndexArray, size: int) -> FloatArray:
    return np.empty((min(len(symbols), 1 + _MOST_ENTRIES // size), size))


def _dense_forecast(rows: FloatArray, symbols: IndexArray) -> Forecast:
    steps, size = rows.shape
    every = np.tile(np.arange(size), steps)
    return Forecast(
        size * np.arange(steps + 1), every, rows.ravel(), rows[np.arange(steps), symbols]
    )

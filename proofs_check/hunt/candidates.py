"""A point of the search: a model, and the estimator's settings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from string import ascii_lowercase

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton
from verified_spectral.checker import Block
from verified_spectral.core.basis import Basis, block_of
from verified_spectral.symbolic.measuring.arrays import Array
from verified_spectral.symbolic.measuring.chain import Chain, eventual_pattern
from verified_spectral.symbolic.measuring.measurement import Measurement

# Weights have this many significant digits, so each float stands for a short decimal.
DIGITS = 5
# Beyond these, floats cannot be trusted to steer.
LEAST_CHANCE = 1e-6
LONGEST = 10**12
LEAST_DELTA = Fraction(1, 10**300)
_LONGEST_SIDE = 3
_MOST_WORDS = 81
# Confirming a second moment multiplies a matrix of 2n + 1 rows for each word.
_MOST_MOMENT_WORK = 200_000
_READS_SYMBOLS = frozenset(["eta", "L", "d", "m", "mean_square_error", "error_quantile"])


@dataclass(frozen=True)
class Scope:
    """What a claim ranges over."""

    max_states: int
    max_symbols: int
    reversible: bool
    mixing: bool
    # The quantities that it names.
    names: frozenset[str]
    # The user's own symbols for whole numbers, as in μ_k, each with its least value.
    indices: Mapping[str, int]
    # The values of t, δ or θ that a hypothesis fixes.
    fixed: Mapping[str, Fraction]

    @property
    def min_states(self) -> int:
        return min(2, self.max_states)

    @property
    def reads_symbols(self) -> bool:
        return bool(self.names & _READS_SYMBOLS)

    @property
    def reads_basis(self) -> bool:
        return bool(self.names & _READS_SYMBOLS - {"eta"})

    @property
    def reads_error(self) -> bool:
        return bool(self.names & {"mean_square_error", "error_quantile"})

    @property
    def reads_length(self) -> bool:
        return self.reads_error or "t" in self.names

    @property
    def reads_delta(self) -> bool:
        return bool(self.names & {"delta", "error_quantile"})

    @property
    def reads_theta(self) -> bool:
        return bool(self.names & {"C", "theta"})


@dataclass(frozen=True, eq=False)
class Candidate:
    """Weights are scaled to sum to 1 when they are used."""

    # flows[from, to]. The chain is reversible if this is symmetric.
    flows: Array
    # emissions[symbol, from, to].
    emissions: Array
    start: Array
    # The basis has all prefixes and suffixes up to these lengths.
    sides: tuple[int, int]
    length: int
    delta: Fraction
    # The log-odds of θ's place between |λ₂| and 1.
    theta_place: float
    indices: tuple[int, ...]

    @property
    def states(self) -> int:
        return len(self.flows)

    def size(self, scope: Scope) -> tuple[int, ...]:
        """How hard it is to read: its dimensions, then its digits, then its whole numbers."""
        weights = np.concatenate([part.ravel() for part in self._arrays(rigorous=True)])
        digits = sum(len(str(number)) for number in (*weights, *self.inputs(scope).values()))
        return self.states, len(self.emissions), *self.sides, digits, self.length, *self.indices

    def rounded(self, digits: int = DIGITS) -> "Candidate":
        flows, emissions, start = (
            significant(weights, digits) for weights in (self.flows, self.emissions, self.start)
        )
        return replace(self, flows=flows, emissions=emissions, start=start)

    def on_states(self, kept: Array) -> "Candidate":
        """Keeps these states. What led to a dropped one now stays where it is."""
        lost = np.delete(self.flows, kept, axis=1)[kept].sum(axis=1)
        return replace(
            self,
            flows=self.flows[np.ix_(kept, kept)] + np.diag(lost),
            emissions=self.emissions[:, kept][:, :, kept],
            start=self.start[kept] if self.start[kept].any() else np.ones(len(kept)),
        )

    def bypassing(self, state: int) -> "Candidate":
        """Drops a state. What led to it goes on to where it led, so no path is cut."""
        onward = np.where(np.arange(self.states) == state, 0, self.flows[state])
        flows = self.flows + np.outer(self.flows[:, state], onward) / (onward.sum() or 1)
        flows[:, state] = 0
        return replace(self, flows=flows).on_states(np.delete(range(self.states), state)).rounded()

    def with_fewer_symbols(self) -> "Candidate":
        merged = self.emissions[-2:].sum(axis=0, keepdims=True)
        return replace(self, emissions=np.concatenate([self.emissions[:-2], merged]))

    def is_within(self, scope: Scope) -> bool:
        symbols, totals = len(self.emissions), self.flows.sum(axis=1, keepdims=True)
        words = symbols ** sum(self.sides)
        return bool(
            scope.min_states <= self.states <= scope.max_states
            and 1 <= symbols <= scope.max_symbols
            and 0 <= min(self.sides) <= max(self.sides) <= _LONGEST_SIDE
            and sum(self.sides) >= 1
            and words <= _MOST_WORDS
            and (not scope.reads_error or words * (2 * self.states + 1) ** 3 <= _MOST_MOMENT_WORK)
            and 1 <= self.length <= LONGEST
            and LEAST_DELTA <= self.delta < 1
            and all(map(int.__le__, scope.indices.values(), self.indices))
            and self.start.any()
            and self.emissions.any(axis=0).all()
            and 1e-200 < totals.min() <= totals.max() < 1e200
            and not ((self.flows > 0) & (self.flows < LEAST_CHANCE * totals)).any()
            and (not scope.reversible or (self.flows == self.flows.T).all())
            and (not scope.mixing or eventual_pattern(self.flows).all())
        )

    def measurement(self, scope: Scope, *, rigorous: bool = False) -> Measurement:
        block = _block(len(self.emissions), self.sides)
        return Measurement(*self._arrays(rigorous), block, self.inputs(scope))

    def inputs(self, scope: Scope) -> dict[str, Fraction | int]:
        """t, δ, θ and the user's indices, by name."""
        chosen: dict[str, Fraction | int] = {"t": self.length, "delta": self.delta}
        chosen |= zip(scope.indices, self.indices, strict=True)
        if scope.reads_theta:
            chosen["theta"] = self._theta()
        return chosen | dict(scope.fixed)

    def automaton(self) -> Automaton:
        initial, matrices = self._arrays(rigorous=True)
        alphabet = ascii_lowercase[: len(matrices)]
        transitions = dict(zip(alphabet, matrices.tolist(), strict=True))
        return Automaton(alphabet=alphabet, initial=initial.tolist(), transitions=transitions)

    def basis(self) -> Basis:
        return _basis(len(self.emissions), self.sides)

    def _arrays(self, rigorous: bool) -> tuple[Array, Array]:
        weights = (self.flows, self.emissions, self.start)
        flows, emissions, start = map(_decimals, weights) if rigorous else weights
        kernel = flows / flows.sum(axis=1, keepdims=True)
        return start / start.sum(), kernel * emissions / emissions.sum(axis=0)

    def _theta(self) -> Fraction:
        """A short decimal near the chosen place."""
        gap = max(1 - Chain(self._arrays(False)[1].sum(axis=0)).second_modulus.high, 1e-12)
        above, below = (gap / (1 + math.exp(sign * self.theta_place)) for sign in (1, -1))
        digits = math.ceil(-math.log10(min(above, below) / 5))
        return 1 - round(Fraction(above), digits)


def significant(weights: Array, digits: int) -> Array:
    unit = 10.0 ** (np.floor(np.log10(np.where(weights > 0, weights, 1))) + 1 - digits)
    return np.round(weights / unit) * unit


def _decimals(weights: Array) -> Array:
    return np.frompyfunc(lambda w: fmpq(*Fraction(f"{w:.12g}").as_integer_ratio()), 1, 1)(weights)


@cache
def _basis(symbols: int, sides: tuple[int, int]) -> Basis:
    return Basis.up_to(ascii_lowercase[:symbols], *sides)


def _block(symbols: int, sides: tuple[int, int]) -> Block:
    return block_of(_basis(symbols, sides))

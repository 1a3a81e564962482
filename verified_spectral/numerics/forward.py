"""The forward algorithm for non-negative models.

Plain floats, rescaled every few symbols, serve nearly always. But one state's share of the mass
can fall below the range of floats, and later be the only one that explains the data. Before that
can happen, the loop goes over to logarithms, until the shares are close enough again.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verified_spectral.common.arguments import exact
from verified_spectral.common.compiled import compiled
from verified_spectral.core.hidden import HiddenSteps
from verified_spectral.core.matrices import FloatArray, float_vector
from verified_spectral.numerics.trajectories import IndexArray
from verified_spectral.numerics.weights import Edges

# A share above e^−350, times probabilities whose product is above it too, is a normal float.
_LEAST_LOG = -350.0
_LEAST = math.exp(_LEAST_LOG)
_LONGEST_STRIDE = 64
# Dense matrices are faster if this share of the entries, or more, is not zero.
_DENSE_SHARE = 1 / 6
# Four sums are formed at a time, so the states are padded to a multiple of this.
_LANES = 4
# The matrices of whole words are multiplied out beforehand, as far as they fit in the cache.
_MOST_WORD_ENTRIES = 40_000
_LONGEST_WORD = 8


class ForwardTables(NamedTuple):
    log_initial: FloatArray
    # The edges of symbol σ are those from firsts[σ] to firsts[σ + 1].
    firsts: IndexArray
    sources: IndexArray
    targets: IndexArray
    probabilities: FloatArray
    logarithms: FloatArray
    # The same edges as matrices [symbol, from, to], or no matrices if the model is sparse.
    matrices: FloatArray
    # The symbols between two rescalings; 0 if a single probability is too small for floats.
    stride: int
    # The matrices of all words of `span` symbols, by the number that each spells.
    word_matrices: FloatArray
    span: int

    @classmethod
    def of(cls, edges: Edges, symbols: int) -> "ForwardTables":
        logarithms = np.array([log_of(probability) for probability in edges.probabilities])
        places = edges.symbols, edges.sources, edges.targets
        return cls._of(
            edges.initial, symbols, places, float_vector(edges.probabilities), logarithms
        )

    @classmethod
    def in_two_steps(cls, initial: Sequence[fmpq], hidden: HiddenSteps) -> "ForwardTables":
        """A symbol only emits. One more, numbered after the others, then moves the state."""
        rows = hidden.rows
        emitted = sorted((s, q, p) for q, row in rows.items() for s, p in row.emissions.items())
        symbols, states, chances = zip(*emitted, strict=True)
        degrees = [len(row.targets) for row in rows.values()]
        places = (
            np.concatenate([symbols, np.full(sum(degrees), len(hidden))]),
            np.concatenate([states, np.repeat(list(rows), degrees)]),
            np.concatenate([states, *(np.array(row.targets) for row in rows.values())]),
        )
        groups = [(chances, fmpq(1)), *((row.weights, row.total) for row in rows.values())]
        logarithms = np.concatenate([_logs(weights) - log_of(total) for weights, total in groups])
        return cls._of(initial, len(hidden) + 1, places, np.exp(logarithms), logarithms)

    @classmethod
    def _of(
        cls,
        initial: Sequence[fmpq],
        symbols: int,
        places: tuple[IndexArray, IndexArray, IndexArray],
        probabilities: FloatArray,
        logarithms: FloatArray,
    ) -> "ForwardTables":
        """`places` has each edge's symbol, source and target, in order of symbol."""
        states = -(-len(initial) // _LANES) * _LANES
        dense = len(logarithms) >= _DENSE_SHARE * symbols * states**2
        matrices = np.zeros((symbols if dense else 0, states, states))
        if dense:
            matrices[places] = probabilities
        log_initial = np.full(states, -np.inf)
        log_initial[: len(initial)] = [log_of(weight) for weight in initial]
        stride = int(_LEAST_LOG / min(logarithms.min(), _LEAST_LOG / _LONGEST_STRIDE))
        words, span = matrices, 1
        while 0 < words.size * symbols <= _MOST_WORD_ENTRIES and span < min(stride, _LONGEST_WORD):
            words, span = (words[:, None] @ matrices).reshape(-1, states, states), span + 1
        return cls(
            log_initial,
            np.searchsorted(places[0], np.arange(symbols + 1)),
            *places[1:],
            probabilities,
            logarithms,
            matrices,
            stride - stride % span,
            words,
            span,
        )


def _logs(values: Sequence[fmpq] | Sequence[Decimal]) -> FloatArray:
    """The logarithms of positive `values`, through floats unless one is too small for them."""
    floats = float_vector(values)
    return np.log(floats) if floats.min() > _LEAST else np.array([log_of(exact(x)) for x in values])


def log_of(value: fmpq) -> float:
    """The logarithm of a non-negative rational of any size."""
    numerator, denominator = int(value.p), int(value.q)
    if numerator == 0:
        return -math.inf
    if abs(numerator.bit_length() - denominator.bit_length()) > 1000:
        return math.log(numerator) - math.log(denominator)
    if 2 * numerator > denominator:
        return math.log1p((numerator - denominator) / denominator)
    return math.log(numerator / denominator)


@compiled
def forward(chain: ForwardTables, log_shares: FloatArray, symbols: IndexArray) -> float:
    """The log-probability of `symbols` from the law exp(`log_shares`), which moves along."""
    total, position = 0.0, 0
    while position < len(symbols) and total > -np.inf:
        if chain.stride > 0 and _fit_in_floats(log_shares):
            part, steps = _in_floats(chain, log_shares, symbols[position:])
        else:
            steps = min(_LONGEST_STRIDE, len(symbols) - position)
            part = _in_logarithms(chain, log_shares, symbols[position : position + steps])
        total += part
        position += steps
    return total


@compiled
def _fit_in_floats(log_shares: FloatArray) -> bool:
    for log_share in log_shares:  # noqa: SIM110 (numba has no generator expressions)
        if -np.inf < log_share < _LEAST_LOG:
            return False
    return True


@compiled
def _in_floats(
    chain: ForwardTables, log_shares: FloatArray, symbols: IndexArray
) -> tuple[float, int]:
    """Goes on while no share is in danger, and returns the log-probability and the steps made."""
    states = len(log_shares)
    # Each step reads one row of `shares` and writes the other.
    shares = np.empty((2, states))
    for state in range(states):
        shares[0, state] = np.exp(log_shares[state])
    total, position, safe = 0.0, 0, True
    while safe and position < len(symbols):
        stretch = symbols[position : position + chain.stride]
        steps = len(stretch)
        if len(chain.matrices) == 0:
            _sparse_steps(chain, shares, stretch)
        elif steps == chain.stride:
            steps //= chain.span
            _dense_steps(chain.word_matrices, len(chain.matrices), chain.span, shares, stretch)
        else:
            _dense_steps(chain.matrices, len(chain.matrices), 1, shares, stretch)
        position += len(stretch)
        latest, mass = steps & 1, 0.0
        for state in range(states):
            mass += shares[latest, state]
        if mass == 0:
            return -np.inf, position
        total += np.log(mass)
        for state in range(states):
            shares[0, state] = shares[latest, state] / mass
            safe &= not 0 < shares[0, state] < _LEAST
    for state in range(states):
        log_shares[state] = np.log(shares[0, state])
    return total, position


@compiled(reorder_sums=True)
def _dense_steps(
    matrices: FloatArray, size: int, span: int, shares: FloatArray, symbols: IndexArray
) -> None:
    states = np.uint64(shares.shape[1])
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    for step in range(len(symbols) // span):
        code = 0
        for position in range(step * span, (step + 1) * span):
            code = code * size + symbols[position]
        word, old = np.uint64(code), np.uint64(step & 1)
        new = one - old
        for target in range(np.uint64(0), states, np.uint64(_LANES)):
            a = b = c = d = 0.0
            for source in range(states):
                share = shares[old, source]
                a += share * matrices[word, source, target]
                b += share * matrices[word, source, target + one]
                c += share * matrices[word, source, target + two]
                d += share * matrices[word, source, target + three]
            shares[new, target] = a
            shares[new, target + one] = b
            shares[new, target + two] = c
            shares[new, target + three] = d


@compiled
def _sparse_steps(chain: ForwardTables, shares: FloatArray, symbols: IndexArray) -> None:
    for position, symbol in enumerate(symbols):
        old, new = shares[position & 1], shares[1 - (position & 1)]
        new[:] = 0.0
        for edge in range(chain.firsts[symbol], chain.firsts[symbol + 1]):
            new[chain.targets[edge]] += old[chain.sources[edge]] * chain.probabilities[edge]


@compiled
def _in_logarithms(chain: ForwardTables, log_shares: FloatArray, symbols: IndexArray) -> float:
    following = np.empty(len(log_shares))
    total = 0.0
    for symbol in symbols:
        following[:] = -np.inf
        for edge in range(chain.firsts[symbol], chain.firsts[symbol + 1]):
            flow, target = log_shares[chain.sources[edge]], chain.targets[edge]
            if flow > -np.inf:
                following[target] = np.logaddexp(following[target], flow + chain.logarithms[edge])
        log_mass = -np.inf
        for log_share in following:
            log_mass = np.logaddexp(log_mass, log_share)
        if log_mass == -np.inf:
            return -np.inf
        total += log_mass
        for state in range(len(log_shares)):
            log_shares[state] = following[state] - log_mass
    return total

"""The least radius: the least r with P(‖Ĥ − H̄_t‖₂ > r) ≤ δ.

For a short trajectory it comes from the whole law. For a long one, Markov's inequality bounds it
from above, and it is at least the quantile of any lower bound on the error: that from the count
of one symbol, that on the trajectories which repeat one symbol, or that along one direction.
"""

import math
from functools import lru_cache
from itertools import product

import numpy as np

from verified_spectral.checker import Block
from verified_spectral.symbolic.measuring.arrays import (
    Array,
    Interval,
    Number,
    after_steps,
    around,
    balls,
    highs,
    like,
    lows,
    squared_norms,
)
from verified_spectral.symbolic.measuring.process import Counts
from verified_spectral.symbolic.measuring.projection import projected_quantile

# The whole law is used if the trajectories times the block's entries are at most this.
_MOST_ENTRIES = 15_000
# The law of a count is found step by step up to this length.
_LONGEST_COUNT = 200
_EXACT_COUNT = 32
_MOST_SYMBOLS_TRIED = 3


def error_quantile(counts: Counts, delta: Number) -> Interval:
    block, length = counts.block, counts.length
    if block.symbols == 1:
        return around(0 * delta)
    horizon = length + block.window - 1
    if horizon * math.log(block.symbols) <= math.log(_MOST_ENTRIES / block.entries):
        return _from_whole_law(counts, delta)
    is_short = length <= _LONGEST_COUNT
    tried = range(1 if block.symbols == 2 and is_short else min(block.symbols, _MOST_SYMBOLS_TRIED))
    by_count = [_from_count(counts, symbol, delta) for symbol in tried]
    is_one_count = block.symbols == 2 and block.entries <= 3 and _has_every_symbol(block)
    if is_one_count and block.window == 1 and is_short:
        return by_count[0]
    others = (_from_repeats(counts, delta), projected_quantile(counts, delta))
    low = max(*others, *(found.low for found in by_count))
    high = min(counts.mean_square_error.high / delta, like(delta, block.dimension))
    return Interval(low, max(low, _root(high).high))


def _quantile(values: Interval, masses: Array, delta: Number) -> Interval:
    """It grows with each value and each mass, so their ends give its ends."""

    def at(sizes: Array, chances: Array) -> Number:
        order = np.argsort(-sizes)
        (beyond,) = np.nonzero(np.cumsum(chances[order]) > delta)
        return max(sizes[order[beyond[0]]], 0 * delta) if len(beyond) else 0 * delta

    return Interval(at(values.low, lows(masses)), at(values.high, highs(masses)))


def _root(square: Number) -> Interval:
    return around(np.sqrt(balls(square)))


def _errors(counts: Counts, found: Array) -> Interval:
    """The squared error for each row of `found`, which holds a count for each word."""
    gaps = (like(counts.initial, found) - counts.means) / counts.length
    return around(squared_norms(gaps[:, _places(counts.block)]))


def _from_whole_law(counts: Counts, delta: Number) -> Interval:
    found, outcome = _outcomes(counts.block, counts.length)
    states, step = counts.initial[None], np.hstack(list(counts.matrices))
    while len(states) < len(outcome):
        states = (states @ step).reshape(-1, len(counts.initial))
    masses = like(step, np.zeros(len(found)))
    np.add.at(masses, outcome, states.sum(axis=1))
    possible = masses != 0
    square = _quantile(_errors(counts, found[possible]), masses[possible], delta)
    return Interval(_root(square.low).low, _root(square.high).high)


@lru_cache(maxsize=256)
def _outcomes(block: Block, length: int) -> tuple[Array, Array]:
    """The distinct counts of the block's words, and which of them each trajectory has."""
    paths = np.array(list(product(range(block.symbols), repeat=length + block.window - 1)))
    columns = [
        sum((paths[:, s : s + len(word)] == word).all(axis=1) for s in range(length))
        for word in block.multiplicity
    ]
    found, outcome = np.unique(np.transpose(columns), axis=0, return_inverse=True)
    return found, outcome.ravel()


@lru_cache(maxsize=256)
def _places(block: Block) -> Array:
    index = {word: place for place, word in enumerate(block.multiplicity)}
    return np.array([[index[u + v] for v in block.suffixes] for u in block.prefixes])


def _from_repeats(counts: Counts, delta: Number) -> Number:
    symbols, horizon = range(counts.block.symbols), counts.length + counts.block.window - 1
    masses = after_steps(counts.initial[None], balls(counts.matrices), horizon).sum(axis=(1, 2))
    found = [[counts.length * (set(word) <= {s}) for word in counts.words] for s in symbols]
    return _root(_quantile(_errors(counts, found), masses, delta).low).low - counts.noise


def _has_every_symbol(block: Block) -> bool:
    """Whether one row or column of the block holds each word of one symbol."""
    sides = (set(block.prefixes), set(block.suffixes))
    letters = {(symbol,) for symbol in range(block.symbols)}
    return any(() in one and letters <= other for one, other in (sides, sides[::-1]))


def _from_count(counts: Counts, symbol: int, delta: Number) -> Interval:
    """The quantile of the part of the error that the count of `symbol` forces."""
    if (symbol,) not in counts.words:
        return around(0 * delta)
    index, block = counts.words.index((symbol,)), counts.block
    counted = counts.matrices[symbol]
    others = counts.matrices.sum(axis=0) - counted
    if counts.length <= _LONGEST_COUNT:
        gaps = abs(like(delta, np.arange(counts.length + 1)) - counts.means[index])
        gap = _quantile(around(gaps), _law_of_count(counts, counted, others), delta)
    else:
        # If the symbol is rare, one occurrence is an error already. This gives only a lower end.
        absent = after_steps(balls(counts.initial), balls(others), counts.length).sum()
        is_likely = lows(1 - absent) - counts.noise > delta
        gap = around(max(lows(1 - counts.means[index]), 0 * delta) if is_likely else 0 * delta)
    # If one symbol's frequency is off by D, the k − 1 others in its row are off by −D together.
    square = like(delta, block.symbols) / (block.symbols - 1)
    factor = _root(square if _has_every_symbol(block) else like(delta, 1))
    return Interval(*(end * scale / counts.length for end, scale in zip(gap, factor, strict=True)))


def _law_of_count(counts: Counts, counted: Array, others: Array) -> Array:
    if counts.length > _EXACT_COUNT:
        counted, others = balls(counted), balls(others)
    states = like(counted, np.zeros((counts.length + 1, len(counted))))
    states[0] = counts.initial
    for seen in range(1, counts.length + 1):
        more = states[:seen] @ counted
        states[:seen] = states[:seen] @ others
        states[1 : seen + 1] += more
    return states.sum(axis=1)

"""An interpolated n-gram model as a probabilistic automaton, with a state for each context.

Smoothing gives every symbol a chance in every context, which would make the automaton dense. So
over a large alphabet the unigram's share is a state of its own: a step enters either the new
context, which emits only symbols seen after its last one, or that state. For bigrams this is the
same process. For longer contexts it forgets, on those rare steps, all but the last symbol.
"""

from typing import NamedTuple

import numpy as np
from flint import fmpq
from scipy import sparse

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.automata.structure import without_unreachable
from verified_spectral.checker.inputs.model import Entries, Model
from verified_spectral.core.matrices import FloatArray, decimal_law
from verified_spectral.core.weighted import model_of
from verified_spectral.learning.ngram import NgramCounter
from verified_spectral.numerics.trajectories import IndexArray

MOST_WEIGHTS = 2_000_000
# Up to this many weights, each context's row is written out whole.
_MOST_DENSE_WEIGHTS = 200_000
_PLACES = 12


class _Level(NamedTuple):
    """The seen contexts of one length. Each predicts by its row, plus a share of the unigram."""

    codes: IndexArray
    rows: sparse.csr_array
    unigram_shares: FloatArray


def ngram_automaton(
    counter: NgramCounter, strengths: tuple[float, ...], alphabet: tuple[str, ...], end: int
) -> Automaton | None:
    """The n-gram with a smoothing strength for each order up to n; None if it is too large."""
    size = len(alphabet)
    codes, counts = counter.at_order(1).items()
    smoothing = strengths[0] * len(codes)
    unigram = (np.bincount(codes, counts, size) + smoothing / size) / (counts.sum() + smoothing)
    levels = [_Level(np.zeros(1, dtype=np.int64), sparse.csr_array(unigram[None]), np.zeros(1))]
    shorter = _Level(levels[0].codes, sparse.csr_array((1, size)), np.ones(1))
    for order, strength in enumerate(strengths[1:], start=2):
        levels.append(
            shorter := _longer(shorter, *counter.at_order(order).items(), order, strength)
        )
        if 2 * sum(level.rows.nnz for level in levels) > MOST_WEIGHTS:
            return None
    rows = sparse.vstack([level.rows for level in levels], format="csr")
    shares = np.concatenate([level.unigram_shares for level in levels])
    if rows.shape[0] * size <= _MOST_DENSE_WEIGHTS:
        rows, shares = sparse.csr_array(rows + np.outer(shares, unigram)), np.zeros_like(shares)
    return _automaton(levels, rows, shares, alphabet, end)


def _longer(
    shorter: _Level, grams: IndexArray, counts: IndexArray, order: int, strength: float
) -> _Level:
    size = shorter.rows.shape[1]
    codes, contexts = np.unique(grams // size, return_inverse=True)
    smoothing = strength * np.bincount(contexts)
    totals = np.bincount(contexts, counts) + smoothing
    seen = sparse.csr_array(
        (counts / totals[contexts], (contexts, grams % size)), (len(codes), size)
    )
    parents, lent = np.searchsorted(shorter.codes, codes % size ** (order - 2)), smoothing / totals
    rows = seen + sparse.diags_array(lent) @ shorter.rows[parents]
    return _Level(codes, rows, lent * shorter.unigram_shares[parents])


def _automaton(
    levels: list[_Level],
    rows: sparse.csr_array,
    shares: FloatArray,
    alphabet: tuple[str, ...],
    end: int,
) -> Automaton:
    """State 0 is the empty context, which predicts by the unigram."""
    size, longest = len(alphabet), len(levels) - 1
    contexts = [(length, code) for length, x in enumerate(levels) for code in x.codes.tolist()]
    states = {context: state for state, context in enumerate(contexts)}
    # A string starts after a context of end symbols alone.
    start = 0 if end < 0 else states[longest, end * sum(size**k for k in range(longest))]

    def following(length: int, code: int, symbol: int) -> int:
        code = code * size + symbol
        suffixes = ((k, code % size**k) for k in range(min(length + 1, longest), -1, -1))
        return start if symbol == end else next(states[s] for s in suffixes if s in states)

    def entering(state: int) -> dict[int, fmpq]:
        share = fmpq(int(np.ceil(shares[state] * 10**6)), 10**6 + 1)
        return {state: 1 - share, 0: share} if share else {state: fmpq(1)}

    arrivals = [entering(state) for state in range(len(contexts))]
    transitions: tuple[Entries, ...] = tuple({} for _ in alphabet)
    for state, context in enumerate(contexts):
        row = slice(rows.indptr[state], rows.indptr[state + 1])
        chances = decimal_law(rows.data[row] / rows.data[row].sum(), _PLACES, keep_zeros=False)
        for symbol, chance in zip(rows.indices[row].tolist(), chances, strict=True):
            for target, share in arrivals[following(*context, symbol)].items():
                transitions[symbol][state, target] = chance * share
    initial = tuple(arrivals[start].get(state, fmpq(0)) for state in range(len(contexts)))
    ones, end_symbol = (fmpq(1),) * len(contexts), None if end < 0 else alphabet[end]
    model = Model(alphabet, initial, ones, transitions, end_symbol)
    return automaton_of(model_of(without_unreachable(automaton_of(model))))

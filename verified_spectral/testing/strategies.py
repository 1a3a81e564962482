"""Hypothesis strategies, which shrink towards few states, few symbols and simple fractions."""

import string
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from verified_spectral.automata import Automaton, Basis
from verified_spectral.checker.inputs.limits import MAX_WORD_LENGTH
from verified_spectral.common.arguments import whole
from verified_spectral.core.words import checked_alphabet
from verified_spectral.formats import load_automaton
from verified_spectral.numerics.samplers import sampler
from verified_spectral.numerics.trajectories import IndexArray

_WEIGHTS = st.sampled_from([1, 2, 3, 5, 20])
# The weight of staying in a state, and that of moving on to the next one.
_HOLDS = st.sampled_from([0, 0, 0, 10, 100, 1000])
_DRIFTS = st.sampled_from([1, 1, 3, 10])
# A larger model is always sparse, which keeps the number of draws within Hypothesis's limit.
_MOST_DENSE_STATES = 8
_MOST_EXTRA_EDGES = 150


def automata(
    *,
    max_states: int = 4,
    max_symbols: int = 3,
    mixing: bool = True,
    min_states: int = 1,
    reversible: bool = False,
) -> st.SearchStrategy[Automaton]:
    """Probabilistic automata with simple fractions: fast and slow, drifting, sparse and dense.

    Args:
        max_states: The most states, up to 100.
        max_symbols: The most symbols, up to 26.
        mixing: Whether every state is reachable, and the chain has one closed class and no
            period. Otherwise any structure can occur.
        min_states: The fewest states.
        reversible: Whether the hidden chain is reversible. With `mixing` it is irreducible too.
    """
    most = whole(max_states, "max_states", least=1, most=100)
    state_counts = st.sampled_from(
        range(whole(min_states, "min_states", least=1, most=most), most + 1)
    )
    symbol_counts = st.integers(1, whole(max_symbols, "max_symbols", least=1, most=26))

    @st.composite
    def automaton(draw: st.DrawFn) -> Automaton:
        states, alphabet = draw(state_counts), string.ascii_lowercase[: draw(symbol_counts)]
        flows = _flows(draw, states, len(alphabet), mixing, reversible)
        start = np.zeros(states, object)
        start[0 if mixing else draw(st.integers(0, states - 1))] = 1
        for state in draw(st.lists(st.integers(0, states - 1), max_size=3)):
            start[state] += draw(_WEIGHTS)
        written = np.frompyfunc(lambda weight, total: str(Fraction(weight, total)), 2, 1)
        matrices = written(flows, flows.sum(axis=(0, 2))[:, None]).tolist()
        arguments = {
            "alphabet": list(alphabet),
            "initial": written(start, start.sum()).tolist(),
            "transitions": dict(zip(alphabet, matrices, strict=True)),
        }
        # Hypothesis prints what `builds` made as a call, so a failing example can be pasted.
        return draw(st.builds(Automaton, **{name: st.just(v) for name, v in arguments.items()}))

    return automaton()


def _flows(draw: st.DrawFn, states: int, symbols: int, mixing: bool, reversible: bool) -> Any:
    """Whole weights by symbol, source and target. Those of a reversible chain are in balance."""
    flows = np.zeros((symbols, states, states), object)
    any_state, any_symbol = st.integers(0, states - 1), st.integers(0, symbols - 1)
    drift, goes_back = draw(_DRIFTS), draw(st.booleans())
    # In balance, a drift is a weight that grows along the path.
    scales = [drift**state if reversible else 1 for state in range(states)]

    def add(source: int, target: int, weight: int) -> None:
        for edge in sorted(
            {(source, target), (target, source)} if reversible else {(source, target)}
        ):
            flows[draw(any_symbol), *edge] += weight * scales[min(edge)]

    if mixing:
        # A path through all the states, into one that can stay where it is.
        for state in range(states):
            add(state, min(state + 1, states - 1), 1 if reversible else drift)
            if goes_back and not reversible:
                add(state, (state - 1) % states, 1)
    dense = [states * states * symbols] * 2 * (states <= _MOST_DENSE_STATES)
    extra = draw(st.sampled_from([0, 1, states, *dense]))
    for _ in range(min(extra, _MOST_EXTRA_EDGES)):
        add(draw(any_state), draw(any_state), draw(_WEIGHTS))
    hold = draw(_HOLDS)
    for state in range(states):
        if not flows[:, state].any():
            add(state, draw(any_state), 1)
        if hold:
            add(state, state, hold * draw(st.integers(0, 3)))
    return flows


def bases(alphabet: Iterable[object], *, max_length: int = 2) -> st.SearchStrategy[Basis]:
    """All words up to some lengths, or arbitrary sets of words."""
    symbols = checked_alphabet(alphabet)
    longest = whole(max_length, "max_length", least=1, most=MAX_WORD_LENGTH)
    words = st.lists(st.integers(0, len(symbols) - 1), max_size=longest).map(tuple)
    sets = st.lists(words, min_size=1, max_size=6)
    arbitrary = st.tuples(sets, sets).filter(lambda pair: any(pair[0] + pair[1]))
    return st.one_of(
        st.builds(Basis.up_to, st.just(symbols), st.integers(1, longest), st.integers(0, longest)),
        arbitrary.map(lambda pair: Basis(symbols, prefixes=pair[0], suffixes=pair[1])),
    )


def trajectories(
    model: object, *, min_length: int = 10, max_length: int = 1_000
) -> st.SearchStrategy[IndexArray]:
    """Arrays of symbol indices that the model produces."""
    shortest = whole(min_length, "min_length", least=0)
    lengths = st.integers(shortest, whole(max_length, "max_length", least=shortest))
    return st.builds(sampler(load_automaton(model)).sample, lengths, st.integers(0, 2**32 - 1))

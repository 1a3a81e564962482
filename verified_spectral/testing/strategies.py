"""Hypothesis strategies, which shrink towards few states, few symbols and simple fractions."""

import string
from collections.abc import Iterable
from fractions import Fraction

from hypothesis import strategies as st

from verified_spectral.automata import Automaton, Basis
from verified_spectral.checker.inputs.limits import MAX_WORD_LENGTH
from verified_spectral.common.arguments import whole
from verified_spectral.core.words import checked_alphabet
from verified_spectral.formats import load_automaton
from verified_spectral.numerics.samplers import sampler
from verified_spectral.numerics.trajectories import IndexArray

_WEIGHTS = st.sampled_from([0, 1, 0, 2, 3, 5, 20])


def automata(
    *, max_states: int = 4, max_symbols: int = 3, mixing: bool = True
) -> st.SearchStrategy[Automaton]:
    """Probabilistic automata with small fractions and many zeros.

    With `mixing`, every state is reachable and the chain has one closed class and no period.
    Without it, any structure can occur.
    """
    state_counts = st.integers(1, whole(max_states, "max_states", least=1, most=100))
    symbol_counts = st.integers(1, whole(max_symbols, "max_symbols", least=1, most=26))

    @st.composite
    def automaton(draw: st.DrawFn) -> Automaton:
        states, alphabet = draw(state_counts), string.ascii_lowercase[: draw(symbol_counts)]
        size = states * len(alphabet)

        def distribution(size: int, forced: Iterable[int] = ()) -> list[Fraction]:
            weights = draw(st.lists(_WEIGHTS, min_size=size, max_size=size))
            for index in forced:
                weights[index] += 1
            if not any(weights):
                weights[draw(st.integers(0, size - 1))] = 1
            return [Fraction(weight, sum(weights)) for weight in weights]

        def needed_edges(state: int) -> list[int]:
            # A path through all the states, into one that can stay where it is.
            symbol = draw(st.integers(0, len(alphabet) - 1))
            return [symbol * states + min(state + 1, states - 1)] if mixing else []

        rows = [distribution(size, needed_edges(state)) for state in range(states)]
        return Automaton(
            alphabet=alphabet,
            initial=distribution(states, [0] if mixing else []),
            transitions={
                symbol: [row[index * states : (index + 1) * states] for row in rows]
                for index, symbol in enumerate(alphabet)
            },
        )

    return automaton()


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

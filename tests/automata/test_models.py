from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from verified_spectral import Automaton, Basis, InputError, load
from verified_spectral.automata.automaton import automaton_of
from verified_spectral.automata.minimisation import minimise
from verified_spectral.checker.arithmetic.graph import closed_classes, period
from verified_spectral.core.weighted import model_of
from verified_spectral.core.words import words_up_to
from verified_spectral.testing import automata
from verified_spectral.witnesses.learning.ranks import hankel_ranks

graphs = st.integers(1, 7).flatmap(
    lambda n: st.lists(
        st.sets(st.integers(0, n - 1), min_size=1, max_size=2), min_size=n, max_size=n
    )
)


@given(graphs)
def test_closed_classes_and_period_match_matrix_powers(successors):
    size = len(successors)
    edges = np.array([[j in targets for j in range(size)] for targets in successors])
    powers = [np.linalg.matrix_power(edges, k) for k in range(3 * size + 1)]
    reach = [frozenset(np.flatnonzero(row).tolist()) for row in np.any(powers, axis=0)]
    expected = {reach[i] for i in range(size) if all(i in reach[j] for j in reach[i])}
    found = closed_classes(successors)
    assert found == sorted(map(sorted, expected))
    for states in found:
        returns = [k for k, power in enumerate(powers) if power[states[0], states[0]]]
        assert period(successors, states) == np.gcd.reduce(returns)


@given(automata(max_states=4, max_symbols=2, mixing=False))
def test_minimisation_keeps_the_weights_and_reaches_the_hankel_rank(automaton):
    smaller = automaton_of(minimise(model_of(automaton)))
    words = list(words_up_to(len(automaton.alphabet), automaton.states - 1))
    block = [[automaton.weight(u + v) for v in words] for u in words]
    assert block == [[smaller.weight(u + v) for v in words] for u in words]
    assert smaller.states == sympy.Matrix(block).rank() == hankel_ranks(model_of(automaton))[0]


@given(automata(mixing=False), st.integers(0, 3))
def test_the_words_of_each_length_sum_to_one(automaton, length):
    assert sum(map(automaton.weight, product(automaton.alphabet, repeat=length))) == 1


def test_floats_stand_for_their_decimals():
    model = Automaton(alphabet="ab", initial=[1], transitions={"a": [[0.1]], "b": [["9/10"]]})
    assert model.weight("ab") == Fraction(9, 100)


@pytest.mark.parametrize("states", [2, 60])
def test_a_saved_model_loads_unchanged_whether_dense_or_sparse(states, tmp_path):
    model = load(np.roll(np.eye(states), 1, axis=1))
    model.save(tmp_path / "model.json")
    assert load(tmp_path / "model.json") == model


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"alphabet": "aa"}, "appears twice"),
        ({"alphabet": "ab"}, "'b' has no matrix"),
        ({"initial": ["x"]}, r"initial\[0\].*not a number"),
        ({"initial": [float("nan")]}, "not a number"),
        ({"transitions": {"a": [[1, 0]]}}, "expected 1 items"),
        ({"transitions": {"a": {"3": {"0": 1}}}}, "not a state"),
    ],
)
def test_bad_weights_are_named(change, message):
    with pytest.raises(InputError, match=message):
        Automaton(**{"alphabet": "a", "initial": [1], "transitions": {"a": [[1]]}} | change)


def test_a_basis_is_in_shortlex_order():
    basis = Basis("ab", prefixes=["ba", "", "b", ["a", "b"]], suffixes=["a"])
    assert basis.prefixes == ((), (1,), (0, 1), (1, 0))
    assert (basis.shape, basis.window) == ((4, 1), 3)


@pytest.mark.parametrize("lengths", [(40, 2), (0, 0), (-1, 1), (1.5, 1)])
def test_an_unusable_basis_is_refused(lengths):
    with pytest.raises(InputError):
        Basis.up_to("ab", *lengths)

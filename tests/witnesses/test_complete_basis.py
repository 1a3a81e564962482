"""The complete basis, against the ranks of blocks that are listed in full."""

from fractions import Fraction
from itertools import product

import pytest
import sympy
from hypothesis import given, settings

from tests.checker.sparse.chains import queue
from tests.paths import DATA, needs_data
from verified_spectral import Automaton, Basis, InputError, certify, load, testing
from verified_spectral.automata.minimisation import PRIME
from verified_spectral.core.basis import block_of
from verified_spectral.core.weighted import model_of
from verified_spectral.scenarios import scenario_of


def long_run_rank(automaton, prefixes, suffixes):
    model = model_of(automaton)
    matrices = [sympy.Matrix(model.dense(m).tolist()).applyfunc(str) for m in model.transitions]
    matrices = [matrix.applyfunc(sympy.Rational) for matrix in matrices]
    [fixed] = (sum(matrices[1:], matrices[0]) - sympy.eye(model.states)).T.nullspace()

    def weight(word):
        return sum(sympy.prod((matrices[symbol] for symbol in word), start=fixed.T))

    return sympy.Matrix([[weight(u + v) for v in suffixes] for u in prefixes]).rank()


@settings(max_examples=15)
@given(testing.automata(max_states=3, max_symbols=2))
def test_the_basis_has_the_full_rank_and_no_shorter_one_has(automaton):
    def up_to(length):
        return [
            w for k in range(length + 1) for w in product(range(len(automaton.alphabet)), repeat=k)
        ]

    basis, _ = scenario_of(automaton).complete_basis()
    inner, everything = block_of(basis).inner_prefixes, up_to(automaton.states - 1)
    rank = long_run_rank(automaton, everything, everything)
    assert long_run_rank(automaton, inner, basis.suffixes) == rank
    assert len(basis.suffixes) <= 2 * rank
    assert len(basis.prefixes) <= 2 * rank * (len(basis.alphabet) + 1)
    if rank > 1:
        assert long_run_rank(automaton, up_to(len(inner[-1]) - 1), everything) < rank
        assert long_run_rank(automaton, everything, up_to(len(basis.suffixes[-1]) - 1)) < rank


def test_it_serves_where_the_default_basis_is_too_small(cli):
    assert "--complete-basis" in cli("certify", "jordan").err
    found = cli("certify", "jordan", "--complete-basis", "--json").json
    assert (found["rank"], found["rank_length"] is not None) == (3, True)


def test_it_prefers_a_common_symbol_to_the_first():
    # The rare symbol tells the states apart too, with a σ₂ that is 10⁻⁶ times as small.
    rare = Fraction(1, 10**6)
    chain = [[Fraction(9, 10), Fraction(1, 10)], [Fraction(1, 10), Fraction(9, 10)]]
    emissions = [
        [rare, Fraction(9, 10) - rare, Fraction(1, 10)],
        [0, Fraction(1, 10), Fraction(9, 10)],
    ]
    model = load({"startprob": [1, 0], "transmat": chain, "emissionprob": emissions})
    assert certify(model, complete_basis=True).summary()["sigma_n"] > 0.05


def test_a_part_that_fades_gets_an_exact_reason():
    transitions = {"a": [[0, 1], [0, "1/2"]], "b": [[0, 0], [0, "1/2"]]}
    model = Automaton(alphabet="ab", initial=[1, 0], transitions=transitions)
    [notice, *_] = certify(model, complete_basis=True).notices
    assert "exactly 1. From its own start the model has rank 2" in notice


def test_it_goes_with_no_other_basis():
    with pytest.raises(InputError, match="give none"):
        certify("coin", complete_basis=True, basis=Basis.up_to("ab", 1, 1))


@needs_data
@pytest.mark.parametrize(("name", "rank"), [("network.pomdp", 7), ("cheese.95.POMDP", 11)])
def test_a_public_pomdp_gets_sigma_and_a_radius(name, rank):
    found = certify(DATA / "pomdp" / name, complete_basis=True).summary()
    assert (found["rank"], found["sigma_n"] > 0, found["radius"]["best"] > 0) == (rank, True, True)


def test_a_rank_that_only_very_long_words_show_is_refused_with_that_cause():
    # Only 70 steps without a `b` tell the far end from its neighbour.
    with pytest.raises(InputError, match="rank 71, which only words of 71 symbols show"):
        certify(queue(71), complete_basis=True)


def test_a_difference_that_vanishes_modulo_the_prime_still_counts():
    near = Fraction(1, 2) + Fraction(PRIME, 2**64)
    stay = [[Fraction(3, 4), Fraction(1, 4)], [Fraction(1, 4), Fraction(3, 4)]]
    emissions = [[Fraction(1, 2), Fraction(1, 2)], [near, 1 - near]]
    model = load({"startprob": [1, 0], "transmat": stay, "emissionprob": emissions})
    basis, [notice] = scenario_of(model).complete_basis()
    assert "exactly 2" in notice
    assert long_run_rank(model, block_of(basis).inner_prefixes, basis.suffixes) == 2

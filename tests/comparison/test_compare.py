"""`compare` against enumeration, and its divergence rate against closed forms."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.paths import ROOT
from verified_spectral import Automaton, InputError, Policy, compare, load, testing
from verified_spectral.comparison import divergence, equivalence
from verified_spectral.cones import find_cone

HALF = Fraction(1, 2)


def coin(heads, alphabet="ht"):
    weights = dict(zip(alphabet, (Fraction(heads), 1 - Fraction(heads)), strict=True))
    return Automaton(
        alphabet=alphabet, initial=[1], transitions={s: [[w]] for s, w in weights.items()}
    )


def ring(states, last=HALF, order=None):
    """It emits `a` or `b` fairly, but in its last state."""
    name = order or list(range(states))
    chance = [*[HALF] * (states - 1), last]
    return Automaton(
        alphabet="ab",
        initial=[int(state == name[0]) for state in range(states)],
        transitions={
            symbol: {
                name[i]: {name[(i + 1) % states]: chance[i] if symbol == "a" else 1 - chance[i]}
                for i in range(states)
            }
            for symbol in "ab"
        },
    )


@st.composite
def sparse_integer_automata(draw):
    states = draw(st.integers(1, 3))
    vector = st.lists(st.sampled_from([0, 0, 0, 1, 1, -1]), min_size=states, max_size=states)
    matrix = st.lists(vector, min_size=states, max_size=states)
    return Automaton(
        alphabet="ab",
        initial=draw(vector),
        final=draw(vector),
        transitions={"a": draw(matrix), "b": draw(matrix)},
    )


@given(sparse_integer_automata(), sparse_integer_automata())
def test_the_witness_is_the_first_word_that_enumeration_finds(first, second):
    # Automata that agree on the words shorter than their total number of states agree on all.
    lengths = range(first.states + second.states)
    words = (word for length in lengths for word in product(range(2), repeat=length))
    expected = next((w for w in words if first.weight(w) != second.weight(w)), None)
    assert equivalence.first_difference(first._model, second._model) == expected


def test_a_difference_of_1e_minus_40_after_thirty_symbols_is_found(monkeypatch):
    monkeypatch.setattr(divergence, "_LONGEST_RUN", 2**14)
    last = HALF + Fraction(1, 10**40)
    result = compare(coin(HALF, "ab"), ring(30, last))
    assert result.witness == (("a",) * 30, (HALF**30, HALF**29 * last))
    assert (result.divergence_rate, result.audit_length) == (None, None)


def test_other_states_and_other_coordinates_are_the_same_process():
    order = np.random.default_rng(0).permutation(40).tolist()
    assert compare(ring(40, Fraction(1, 3)), ring(40, Fraction(1, 3), order))
    assert compare(ring(7), coin(HALF, "ba"))
    hidden = load(ROOT / "tests/cases/signed/hidden_hmm3.json")
    testing.assert_equivalent(hidden, find_cone(hidden).probabilistic)


@pytest.mark.parametrize("heads", [0.9, 0.55, 0.505])
def test_the_rate_between_coins(heads):
    rate = heads * math.log(2 * heads) + (1 - heads) * math.log(2 - 2 * heads)
    result = compare(coin(HALF), coin(str(heads)))
    assert result.divergence_rate == pytest.approx(rate, rel=0.25)
    assert 1 < result.audit_length * rate / math.log(1000) < 3


def test_a_symbol_that_the_first_model_lacks_is_an_impossible_step():
    weights = {"h": [["0.499"]], "t": [["0.5"]], "edge": [["0.001"]]}
    result = compare(coin(HALF), Automaton(alphabet=weights, initial=[1], transitions=weights))
    assert result.divergence_rate == math.inf
    # The median of a geometric law is ln 2 ÷ 0.001.
    assert 250 < result.audit_length < 1_800


def test_models_that_share_no_symbol_are_pointed_out():
    assert "share none" in compare(coin(HALF), coin(HALF, "01")).notices[0]


def test_a_start_law_alone_has_no_rate():
    def cycle(start):
        transitions = {"a": [[0, 1], [0, 0]], "b": [[0, 0], [1, 0]]}
        return Automaton(alphabet="ab", initial=start, transitions=transitions)

    result = compare(cycle([1, 0]), cycle([0, 1]))
    assert result.witness == (("a",), (1, 0))
    assert result.divergence_rate is None
    assert "early in a run" in result.notices[-1]


def test_strings_end_alike_under_any_name():
    def stopping(end):
        transitions = {"a": [["1/2"]], end: [["1/2"]]}
        document = {"alphabet": ["a", end], "initial": [1], "transitions": transitions}
        return document | {"end_symbol": end}

    assert compare(stopping("$"), stopping("stop"))


def test_environments_and_policies():
    tiger = load("tiger")
    uniform = Policy.uniform(tiger.observations, tiger.actions)
    assert compare(tiger, "tiger")
    assert compare(uniform, uniform.exploring(0.3))
    assert not compare(uniform, Policy.uniform(tiger.observations, tiger.actions[:2]))
    with pytest.raises(InputError, match="environment, and the second automaton"):
        compare(tiger, "coin")


def test_too_much_work_is_refused_but_an_early_difference_is_not(monkeypatch):
    monkeypatch.setattr(equivalence, "MOST_ENTRIES", 5_000)
    with pytest.raises(InputError, match="too large to compare"):
        compare(ring(60), ring(61))
    assert compare(ring(2_000), coin("1/3", "ab")).witness.word == ("a",)


def test_the_command(cli, tmp_path):
    coin("1/3").save(tmp_path / "third.json")
    coin("1/4").save(tmp_path / "quarter.json")
    same = cli("compare", "sticky", "sticky", "--json")
    assert (same.code, same.json["equivalent"], same.json["witness"]) == (0, True, None)
    other = cli("compare", tmp_path / "third.json", tmp_path / "quarter.json", "--json")
    assert (other.code, other.json["equivalent"]) == (1, False)
    assert other.json["witness"] == {"word": ["h"], "values": ["1/3", "1/4"]}


def test_the_assertion_names_the_word():
    with pytest.raises(AssertionError, match="apart is 'h': the first model gives it 1/3"):
        testing.assert_equivalent(coin("1/3"), coin("1/4"))

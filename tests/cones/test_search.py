from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from tests.cones.models import (
    EXPECTED,
    annotated,
    case,
    clock,
    hidden,
    hidden_markov,
    matrix,
    named,
    quantum,
    random_probabilistic,
    solved,
)
from verified_spectral.automata import Automaton
from verified_spectral.checker.cones.algebra import Dense, column
from verified_spectral.checker.mixing.rates import sum_bound
from verified_spectral.common.errors import InputError
from verified_spectral.cones import Found, Refuted, Undecided, find_cone
from verified_spectral.cones.search.decision import ConeSearch
from verified_spectral.cones.solving import Deadline
from verified_spectral.core.weighted import model_of
from verified_spectral.core.words import words_up_to

STOCHASTIC = [name for name, entry in EXPECTED.items() if entry["stochastic"]]
EMISSIONS = [["9/10", "1/10"], ["1/5", "4/5"], ["1/2", "1/2"]]


def assert_equivalent(first, second):
    for word in words_up_to(len(first.alphabet), 3):
        assert first.weight(word) == second.weight(word)


@pytest.mark.parametrize("name", STOCHASTIC)
def test_a_stochastic_case_is_certified_from_its_weights(name):
    found, cones = solved(name), EXPECTED[name]["cones"]
    reference = min(Fraction(cone["gamma_beta"][1]) for cone in cones)
    low, high = found.gamma
    assert EXPECTED[name]["lambda2_float"] - 1e-8 <= low <= high <= reference + Fraction(1, 20)
    assert high - low < 1e-8
    if any("unique" in cone["label"] for cone in cones):
        assert abs(high - reference) < 1e-6
    assert found.automaton.states == EXPECTED[name]["minimal_dimension"]
    assert_equivalent(found.automaton, case(name))
    assert (found.probabilistic is None) == name.startswith("clock")
    if found.probabilistic is not None:
        assert model_of(found.probabilistic).has_probabilistic_form
        assert_equivalent(found.probabilistic, case(name))


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - STOCHASTIC))
def test_a_case_that_is_not_stochastic_gives_its_first_negative_word(name):
    expected = EXPECTED[name]
    word, value = expected["first_negative_word"], Fraction(expected["first_negative_value"])
    assert solved(name) == Refuted(tuple(word), value)


def test_the_same_model_gives_the_same_witness():
    assert find_cone(case("hidden_hmm3")).witness == solved("hidden_hmm3").witness


@pytest.mark.parametrize(
    ("states", "symbols", "density"), [(2, 2, 1), (7, 2, 1), (6, 3, 0.5), (8, 3, 0.15), (5, 2, 0.3)]
)
def test_a_hidden_probabilistic_automaton_is_found_again(states, symbols, density):
    model = random_probabilistic(states, symbols, density, seed=states)
    found = find_cone(hidden(model))
    kernel = named(model).to_arrays()[1].sum(axis=0)
    assert found.gamma[1] <= np.abs(kernel[:, None] - kernel).sum(axis=2).max() / 2 + 0.05
    assert_equivalent(found.probabilistic, named(model))


def test_a_sparse_chain_whose_states_share_their_symbols():
    moves = model_of(named(random_probabilistic(6, 1, 0.45, seed=3)))
    emissions = [[1, 0], [0, 1]] * 3
    model = hidden_markov(moves.dense(moves.kernel).tolist(), emissions)
    assert_equivalent(find_cone(hidden(model)).probabilistic, named(model))


@pytest.mark.parametrize("states", [3, 6])
def test_a_lazy_cycle_with_one_marked_state(states):
    moves = (np.eye(states) + np.roll(np.eye(states), 1, axis=1)) / 2
    model = hidden_markov(moves.tolist(), [[1, 0]] + [[0, 1]] * (states - 1))
    assert_equivalent(find_cone(hidden(model)).probabilistic, named(model))


@pytest.mark.parametrize("amplitude", ["1/2", "0.99999", "1"])
def test_a_clock_has_a_lorentz_cone_and_no_polytope(amplitude):
    found = find_cone(hidden(clock("7/10", "5/13", "12/13", amplitude)))
    assert (found.cone.kind, found.probabilistic) == ("lorentz", None)


def test_a_clock_that_is_barely_too_wide_is_refuted_by_a_long_word():
    automaton = hidden(clock("7/10", "5/13", "12/13", "1.0001"))
    refuted = find_cone(automaton)
    assert len(refuted.word) > 300
    assert automaton.weight(refuted.word) == refuted.value < 0


def test_a_negative_word_too_long_to_find_leaves_it_undecided():
    outcome = find_cone(hidden(clock("7/10", "5/13", "12/13", 1 + fmpq(1, 10**30))))
    assert isinstance(outcome, Undecided)
    assert "a Lorentz cone" in outcome.tried


def test_a_word_of_weight_zero_with_weighty_extensions_is_followed():
    steps = {"a": [[1, 0], [1, 0]], "b": [[0, 1], [-1, 0]]}
    automaton = Automaton(alphabet="ab", initial=[1, 0], final=[1, 0], transitions=steps)
    assert find_cone(automaton) == Refuted(("b", "b"), Fraction(-1))


def test_one_kraus_operator_a_symbol_needs_the_conformal_equations():
    assert find_cone(hidden(quantum(2, 1, seed=0)[0])).cone.kind == "lorentz"


@given(seed=st.integers(0, 10**6), digits=st.integers(1, 30), length=st.integers(1, 8))
def test_no_automaton_with_a_negative_word_is_certified(seed, digits, length):
    """Subtracts just enough of a process that emits only b to make b…b negative."""
    model = random_probabilistic(2 + seed % 2, 2, 0.8, seed)
    word, size = "b" * length, model.size
    share = fmpq(*named(model).weight(word).as_integer_ratio()) + fmpq(1, 10**digits)
    blocks = tuple(
        matrix([*([*row, 0] for row in each.tolist()), [0] * size + [symbol]])
        for symbol, each in enumerate(model.matrices)
    )
    initial = matrix([[*model.initial.entries(), -share]]) / (1 - share or 1)
    automaton = hidden(Dense(initial, column([1] * (size + 1)), blocks), seed)
    if share < 1:
        assert automaton.weight(word) < 0
        outcome = ConeSearch(automaton, Deadline(60)).run(thorough=False)
        assert not isinstance(outcome, Found)
        assert isinstance(outcome, Undecided) or automaton.weight(outcome.word) == outcome.value < 0


@pytest.mark.parametrize("digits", [3, 12, 40])
def test_a_weight_just_below_zero_is_not_rounded_away(digits):
    tiny = fmpq(1, 10**digits)
    steps = (matrix([[0, "1/2"], [-tiny, 0]]), matrix([["1/2", 0], [fmpq(1, 3) + tiny, "2/3"]]))
    automaton = hidden(Dense(matrix([[1, 0]]), column([1, 1]), steps))
    assert automaton.weight("aa") < 0
    assert not isinstance(find_cone(automaton), Found)


@pytest.mark.parametrize(
    "model",
    [
        hidden_markov([[0, 1, 0], [0, 0, 1], [1, 0, 0]], EMISSIONS),
        hidden_markov([[1, 0], [0, 1]], EMISSIONS[:2], ["1/2", "1/2"]),
    ],
    ids=["periodic", "mixture"],
)
def test_a_process_that_does_not_mix_is_certified_with_no_decay(model):
    found = find_cone(hidden(model))
    assert found.gamma is None
    assert_equivalent(found.probabilistic, named(model))


def test_a_slow_chain_gets_its_sum_from_few_powers():
    moves = [["0.999999", "0.000001"], ["0.000002", "0.999998"]]
    checkpoints = find_cone(hidden(hidden_markov(moves, EMISSIONS[:2])))._geometry.decay.checkpoints
    assert len(checkpoints) < 300
    assert 1 <= sum_bound(checkpoints) * fmpq(3, 10**6) <= fmpq(102, 100)


def test_redundant_states_are_removed_by_a_witness():
    model = hidden_markov([["1/2", "1/2", 0], ["1/4", "3/4", 0], [0, 0, 1]], [EMISSIONS[0]] * 3)
    found = find_cone(hidden(model))
    assert set(found.witness["space"]) == {"forward", "backward"}
    assert (found.automaton.states, found.gamma) == (1, (0, 0))


def test_non_negative_weights_keep_the_orthant_whatever_their_final_weights():
    steps = {"a": [["1/2", 0, 7], [0, 0, 0], [0, 0, 5]], "b": [[0, "1/4", 0], [2, 0, 0], [0, 0, 0]]}
    automaton = Automaton(alphabet="ab", initial=[1, 0, 3], final=[1, 2, 0], transitions=steps)
    found = find_cone(automaton)
    assert found.gamma == (Fraction(1, 2), Fraction(1, 2))
    assert model_of(found.probabilistic).transitions[1] == {(0, 1): fmpq(1, 2), (1, 0): 1}


@pytest.mark.parametrize(
    ("name", "cone"),
    [(name, cone) for name in STOCHASTIC for cone in EXPECTED[name]["cones"]],
    ids=lambda value: value if isinstance(value, str) else value["type"],
)
def test_a_supplied_cone_has_the_reference_coefficients(name, cone):
    found = find_cone(annotated(case(name), cone=cone), budget=0)
    reference = [Fraction(bound) for bound in cone["gamma_beta"]]
    assert found.gamma == pytest.approx(reference, abs=2e-6)
    if cone["type"] == "polyhedral":
        assert list(found.gamma) == reference
    checkpoints = dict(found._geometry.decay.checkpoints)
    for power, text in cone.get("mu", {}).items():
        assert (
            0 <= checkpoints[int(power)] - fmpq(*Fraction(text).as_integer_ratio()) < fmpq(1, 900)
        )


def test_kraus_operators_serve_a_model_in_another_basis():
    model, kraus = quantum(3, 1, seed=1)
    found = find_cone(annotated(hidden(model), kraus=kraus))
    assert found.cone.kind == "semidefinite"
    assert_equivalent(found.automaton, named(model))


def test_a_semidefinite_cone_with_slack_needs_no_operators():
    automaton = annotated(named(quantum(2, 4, seed=0)[0]), cone={"type": "psd"})
    assert find_cone(automaton, budget=0).cone.kind == "semidefinite"


def test_a_cone_that_is_not_invariant_is_ignored_with_a_notice():
    cone = {"type": "lorentz", "J": [[1, 0, 0], [0, -1, 0], [0, 0, -2]]}
    found = find_cone(annotated(case("clock_slack"), cone=cone))
    assert found.gamma == solved("clock_slack").gamma
    assert "Ignored the Lorentz cone" in found.notices[0]


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        ({"cone": "round"}, "cone: expected an object"),
        ({"cone": {"type": "round"}}, "cone.type: expected 'polyhedral'"),
        ({"cone": {"type": "lorentz"}}, "the field 'J' is missing"),
        ({"cone": {"type": "lorentz", "J": [[1, 1, 0]] * 3}}, "cone.J: expected a symmetric"),
        ({"cone": {"type": "polyhedral", "states": [[1, 2]]}}, r"states\[0\]: expected 3 items"),
        ({"kraus": {"a": [[["x"]]], "b": []}}, "is not a number"),
        ({"kraus": {"a": []}}, "the field 'b' is missing"),
    ],
)
def test_a_cone_that_cannot_be_read_is_bad_input(annotations, message):
    with pytest.raises(InputError, match=f"^model.json: .*{message}"):
        find_cone(annotated(case("clock_slack"), **annotations))


@pytest.mark.parametrize("budget", [-1, float("nan"), "long", True])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(InputError, match="budget"):
        find_cone(case("clock_slack"), budget=budget)


def test_no_budget_leaves_it_undecided():
    assert find_cone(case("clock_slack"), budget=0) == Undecided(["no more, as the budget ran out"])


@pytest.mark.parametrize("initial", [[2], [0], [-1]])
def test_weights_that_do_not_sum_to_one_are_refused(initial):
    automaton = Automaton(alphabet="a", initial=initial, transitions={"a": [[1]]})
    with pytest.raises(InputError, match="do not sum to 1"):
        find_cone(automaton)


@pytest.mark.parametrize("scale", [fmpq(10) ** 40, fmpq(10) ** -400])
def test_the_scale_of_a_coordinate_does_not_matter(scale):
    model = Dense.of(model_of(case("clock_tangent_hidden")))
    change = matrix([[1, 0, 0], [0, scale, 0], [0, 0, 1]])
    matrices = tuple(change.inv() * each * change for each in model.matrices)
    found = find_cone(named(Dense(model.initial * change, change.inv() * model.final, matrices)))
    assert float(found.gamma[1]) == pytest.approx(13**0.5 / 5)

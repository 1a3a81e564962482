import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.cones.models import EXPECTED, case, solved
from verified_spectral.common.errors import InputError
from verified_spectral.cones import (
    Lorentz,
    Polyhedral,
    Semidefinite,
    beta_norm,
    dual_norm,
    induced_norm,
)

SLACK = 1e-6
few = settings(max_examples=10)


def numbers(*shape):
    return arrays(np.float64, shape, elements=st.integers(-50, 50).map(lambda x: x / 10))


@pytest.fixture(scope="module", params=["square_rank3", "clock_tangent_hidden", "hqmm_d3_r2"])
def real(request):
    """A model's weights and its cone, for each kind."""
    initial, matrices, final = case(request.param).to_arrays()
    given_cone = EXPECTED[request.param]["cones"][0]
    if given_cone["type"] == "polyhedral":
        return initial, matrices, Polyhedral(given_cone["states"], final=final)
    if given_cone["type"] == "lorentz":
        return initial, matrices, Lorentz(given_cone["J"], final=final)
    return initial, matrices, Semidefinite(3)


@few
@given(numbers(4), numbers(4, 4))
def test_on_the_orthant_they_are_the_usual_norms(vector, matrix):
    cone = Polyhedral.orthant(4)
    assert beta_norm(cone, vector) == pytest.approx(np.abs(vector).max())
    assert dual_norm(cone, vector) == pytest.approx(np.abs(vector).sum())
    assert induced_norm(cone, matrix) == pytest.approx([np.abs(matrix).sum(axis=1).max()] * 2)


@few
@given(numbers(3, 3))
def test_on_density_matrices_they_are_the_spectral_and_trace_norms(square):
    matrix, cone, cells = square + square.T, Semidefinite(3), np.triu_indices(3)
    sizes = np.abs(np.linalg.eigvalsh(matrix))
    assert dual_norm(cone, matrix[cells]) == pytest.approx(sizes.sum(), rel=SLACK)
    vector = (2 * matrix - np.diag(np.diag(matrix)))[cells]
    assert beta_norm(cone, vector) == pytest.approx(sizes.max(), rel=SLACK)


@few
@given(numbers(3, 3))
def test_the_round_cone_agrees_with_a_fine_polygon_and_with_order_two(matrix):
    angles = np.linspace(0, 2 * np.pi, 2000)
    images = np.c_[np.ones(2000), np.cos(angles), np.sin(angles)] @ matrix
    expected = max(np.abs(images[:, 0]).max(), np.linalg.norm(images[:, 1:], axis=1).max())
    cone = Lorentz(np.diag([1, -1, -1]), final=[1, 0, 0])
    assert induced_norm(cone, matrix) == pytest.approx([expected] * 2, rel=1e-4)
    bloch = np.array([[1, 1, 0], [0, 0, 2], [1, -1, 0]])
    low, high = induced_norm(Semidefinite(2), bloch @ matrix @ np.linalg.inv(bloch))
    assert low == pytest.approx(expected, rel=1e-3)
    assert high >= expected * (1 - SLACK)


@few
@given(data=st.data(), factor=st.sampled_from([-3, 1e-12, 1e12]))
def test_the_norm_axioms_and_holders_inequality(real, data, factor):
    cone = real[2]
    first, second = data.draw(numbers(2, cone.dimension))
    for norm in (beta_norm, dual_norm):
        size = norm(cone, first)
        assert (size > 0) == first.any()
        assert norm(cone, factor * first) / abs(factor) == pytest.approx(size, rel=SLACK)
        assert norm(cone, first + second) <= (size + norm(cone, second)) * (1 + SLACK)
    assert abs(first @ second) <= dual_norm(cone, first) * beta_norm(cone, second) * (1 + SLACK)


@settings(max_examples=4)
@given(data=st.data())
def test_the_induced_norm_is_a_norm_that_bounds_both_actions(real, data):
    cone = real[2]
    first, second = data.draw(numbers(2, cone.dimension, cone.dimension))
    vector = data.draw(numbers(cone.dimension))
    (low, high), other = induced_norm(cone, first), induced_norm(cone, second)[1]
    assert (low > 0) == first.any()
    assert induced_norm(cone, -2 * first) == pytest.approx([2 * low, 2 * high], rel=1e-3)
    high *= 1 + SLACK
    assert induced_norm(cone, first + second)[0] <= high + other * (1 + SLACK)
    assert beta_norm(cone, first @ vector) <= high * beta_norm(cone, vector)
    assert dual_norm(cone, vector @ first) <= high * dual_norm(cone, vector)


@few
@given(word=st.lists(st.integers(0, 4), max_size=6))
def test_lemma_3(real, word):
    initial, matrices, cone = real
    product = np.eye(cone.dimension)
    for symbol in word:
        product = product @ matrices[symbol % len(matrices)]
    assert beta_norm(cone, product @ cone.final) <= 1 + SLACK
    weight = initial @ product @ cone.final
    assert dual_norm(cone, initial @ product) == pytest.approx(weight, rel=1e-5, abs=1e-12)


def test_a_stochastic_kernel_has_norm_one(real):
    assert induced_norm(real[2], real[1].sum(axis=0)) == pytest.approx([1, 1], abs=1e-5)


def test_a_found_cone_is_in_the_coordinates_of_its_automaton():
    found = solved("hidden_hmm3")
    assert dual_norm(found.cone, found.automaton.to_arrays()[0]) == pytest.approx(1)
    assert repr(found).startswith("<Found: ")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Polyhedral([[1, 0], [1]]), "states: expected n × n numbers"),
        (lambda: Polyhedral([[1, 0], [2, 0]]), "do not span"),
        (lambda: Polyhedral([[1, 0], [0, -1]]), "not inside"),
        (lambda: Lorentz(np.eye(2), final=[1, 0]), "negative definite"),
        (lambda: Lorentz([[1, 1], [0, -1]], final=[1, 0]), "symmetric"),
        (lambda: Semidefinite(0), "order"),
        (lambda: beta_norm(Semidefinite(2), [1, 2]), "vector: expected 3 numbers"),
        (lambda: dual_norm(Semidefinite(1), [float("nan")]), "not a number"),
        (lambda: induced_norm("orthant", [[1]]), "cone: expected"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()

"""Certified values against brute force, on automata small enough to enumerate."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests import brute_force
from tests.reference import reference_model
from verified_spectral import Automaton, Basis, certify, load
from verified_spectral.checker import precision
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.checker.radii.martingale import increment_bounds
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.checker.radii.variance import variance_of
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.core.basis import block_of
from verified_spectral.core.weighted import model_of
from verified_spectral.scenarios.expectation import average_weights
from verified_spectral.testing import automata, bases
from verified_spectral.witnesses.radii.poisson import poisson_witness
from verified_spectral.witnesses.search import Search

small = automata(max_states=3, max_symbols=2)


@st.composite
def problems(draw, models=small, max_length=2):
    automaton = draw(models)
    return automaton, draw(bases(automaton.alphabet, max_length=max_length))


def fraction(value):
    return Fraction(str(value))


def poisson_of(automaton, basis, noise=0.0):
    """The witness that the search finds, spoiled by seeded noise: any witness must be sound."""
    witness = poisson_witness(model_of(automaton), 1, 1, Search())
    random = np.random.default_rng(0)
    for values in (witness["stationary"], *witness["potential"]):
        values[:] = [str(Fraction(x) + Fraction(f"{noise * random.normal():.3f}")) for x in values]
    return Poisson(model_of(automaton), block_of(basis), Node(witness), Budget()), witness


@given(automata())
def test_mixing_constants_enclose_the_exact_coefficients(automaton):
    mixing = certify(automaton, basis=Basis.up_to(automaton.alphabet, 1, 0)).summary()["mixing"]
    mu = brute_force.mixing_coefficients(automaton, 40)
    assert mixing["gamma"][0] <= mu[1] <= mixing["gamma"][1]
    assert sum(mu) <= mixing["sum_mu"] <= 1.02 * sum(mu) / (1 - mu[-1])
    constant, theta = Fraction(mixing["C"]), Fraction(mixing["theta"])
    assert all(value <= constant * theta**k for k, value in enumerate(mu))

    kernel = sum(brute_force.exact_arrays(automaton)[1])
    [fixed] = (sympy.Matrix(kernel.T) - sympy.eye(len(kernel))).nullspace()
    stationary = np.array([fraction(weight / sum(fixed)) for weight in fixed])
    power, steps = np.eye(len(kernel), dtype=int).astype(object), 0
    while abs(power - stationary).sum(axis=1).max() > Fraction(1, 2):
        power, steps = power @ kernel, steps + 1
    assert mixing["mixing_time"] == [steps, steps]


@given(small)
def test_eta_bounds_the_true_eta(automaton):
    assert brute_force.eta(automaton, 5) <= certify(automaton).summary()["mixing"]["eta"]


@given(problems(), st.integers(1, 5), st.sampled_from([0, 0.1]))
def test_the_expected_block_and_its_mass_and_bias(problem, length, noise):
    automaton, basis = problem
    mean = brute_force.mean_block(brute_force.block_law(automaton, basis, length), length)
    words = [u + v for u, v in product(basis.prefixes, basis.suffixes)]
    ours = average_weights(model_of(automaton), length)(words)
    assert ours == pytest.approx(mean.ravel().astype(float), abs=1e-12)
    with precision(200):
        poisson, _ = poisson_of(automaton, basis, noise)
        centre = np.array([float(poisson.centres[poisson.column[word]]) for word in words])
        assert mean.sum() <= fraction(poisson.mass(length))
        assert np.linalg.norm(ours - centre) <= float(poisson.bias(length)) + 1e-12


def mean_square_error(automaton, basis, length):
    blocks = brute_force.block_law(automaton, basis, length)
    mean = brute_force.mean_block(blocks, length)
    return sum(
        chance * ((counts / Fraction(length) - mean) ** 2).sum() for counts, chance in blocks
    )


@given(problems(), st.integers(1, 7), st.sampled_from([0, 0.1]))
def test_the_variance_bound_holds_for_any_witness(problem, length, noise):
    with precision(200):
        bound = variance_of(poisson_of(*problem, noise)[0]).root_mean_square(length)
    assert mean_square_error(*problem, length) <= fraction(bound) ** 2


@settings(max_examples=25)
@given(problems())
def test_the_variance_rate_is_the_asymptotic_variance(problem):
    """Short lengths hide a wrong rate behind the boundary term, so it is compared directly."""
    automaton, basis = problem
    _, matrices, _ = automaton.to_arrays()
    windows = list(product(range(len(matrices)), repeat=basis.window))
    pairs = list(product(windows, range(automaton.states)))
    step = np.array(
        [[matrices[y[-1], q, r] * (x[1:] == y[:-1]) for y, r in pairs] for x, q in pairs]
    )
    counts = np.array([brute_force.counted_block(x, basis, 1).ravel() for x, _ in pairs])
    unit = np.eye(len(pairs))
    stationary = np.linalg.solve((unit - step + 1).T, np.ones(len(pairs)))
    centred = counts - stationary @ counts
    summed = np.linalg.solve(unit - step + stationary, centred)
    expected = stationary @ (centred * (2 * summed - centred)).sum(axis=1)
    with precision(200):
        rate = variance_of(poisson_of(automaton, basis)[0]).rate
    assert float(rate) == pytest.approx(expected, rel=1e-8, abs=1e-9)


@settings(max_examples=30)
@given(problems(), st.sampled_from([0, 0.1]))
def test_martingale_bounds_match_the_definition(problem, noise):
    """g is built by summing over futures, and D as φ + g less its conditional mean."""
    automaton, basis = problem
    with precision(200):
        poisson, witness = poisson_of(automaton, basis, noise)
        steps = increment_bounds(poisson, Labels.plain(model_of(automaton)), Budget())
    _, matrices, _ = automaton.to_arrays()
    window, unit = basis.window, np.eye(automaton.states, dtype=int)

    def mean_window(seen, state):
        futures = brute_force.law(automaton, window - len(seen), unit[state]).items()
        return sum(float(p) * brute_force.counted_block(seen + w, basis, 1) for w, p in futures)

    fresh = np.array([mean_window((), state) for state in range(automaton.states)])
    p, potential = (np.vectorize(lambda x: float(Fraction(x)))(witness[key]) for key in witness)
    centre = np.tensordot(p, fresh, 1)
    pairs = [
        (context, state)
        for context in product(range(len(matrices)), repeat=window - 1)
        for state in range(automaton.states)
        if np.linalg.multi_dot([unit, unit, *matrices[list(context)]])[:, state].any()
    ]
    g = {
        (context, state): np.tensordot(potential[state], fresh, 1)
        + sum(mean_window(context[j:], state) - centre for j in range(window - 1))
        for context, state in pairs
    }
    variances, increments, residuals = [], [], []
    for context, state in pairs:
        moves = [
            (chance, brute_force.counted_block(word, basis, 1) - centre + g[word[1:], target])
            for (symbol, target), chance in np.ndenumerate(matrices[:, state])
            if chance and (word := (*context, symbol))
        ]
        mean = sum(chance * value for chance, value in moves)
        variances.append(sum(chance * np.sum((value - mean) ** 2) for chance, value in moves))
        increments += [np.linalg.norm(value - mean) for _, value in moves]
        residuals.append(np.linalg.norm(mean - g[context, state]))
    certified = np.array([float(x) for x in (*steps.variances, steps.increment, steps.potential)])
    true = np.array([*variances, max(increments), max(map(np.linalg.norm, g.values()))])
    assert np.all(true <= certified)
    assert max(residuals) <= float(steps.residual) + 1e-12
    assert noise or certified == pytest.approx(true, rel=0.01, abs=0.01)


def assert_radii_hold(automaton, basis, length):
    blocks = brute_force.block_law(automaton, basis, length)
    mean = brute_force.mean_block(blocks, length)
    starts = np.eye(automaton.states, dtype=int)
    others = [brute_force.block_law(automaton, basis, length, start) for start in starts]
    tails = []
    for delta in ("0.9", "0.3", "0.01"):
        summary = certify(automaton, basis=basis, length=length, delta=delta).summary()
        for radius in filter(None, summary["radius"].values()):
            tails.append(brute_force.tail(blocks, mean, length, radius) / Fraction(delta))
        for law in others:
            radius = summary["any_start_radius"]
            tails.append(brute_force.tail(law, mean, length, radius) / Fraction(delta))
    assert max(tails) <= 1
    return max(tails)


@settings(max_examples=20)
@given(problems(automata(max_states=3, max_symbols=2, mixing=False), 1), st.integers(1, 16))
def test_every_radius_holds_under_the_exact_law_of_the_error(problem, length):
    automaton, basis = problem
    automaton = load(automaton)
    summary = certify(automaton, basis=basis).summary()
    assume(summary["verdict"] == "certified" and summary["states"] == automaton.states)
    assert_radii_hold(automaton, basis, length)


@pytest.mark.parametrize("name", ["coin", "even", "bursts"])
def test_radii_hold_at_lengths_where_they_can_be_exceeded(name):
    automaton = reference_model(name)
    basis = Basis(automaton.alphabet, prefixes=["a"], suffixes=[""])
    assert assert_radii_hold(automaton, basis, 100) > 0


def test_the_variance_radius_holds_for_a_signed_automaton():
    clock = load("clock")
    basis = Basis(clock.alphabet, prefixes=["a"], suffixes=["", "b"])
    summary = certify(clock, basis=basis, length=25, delta="0.5").summary()
    assert summary["mixing"]["cone"] == "lorentz"
    assert mean_square_error(clock, basis, 25) <= summary["radius"]["variance"] ** 2 / 2


def test_theorem_4_holds_under_the_exact_law():
    """Each string is ε or a, so the block is fixed by one binomial count."""
    model = load(
        {"alphabet": ["a"], "initial": [1, 0], "final": ["1/4", 1]}
        | {"transitions": {"a": [[0, "3/4"], [0, 0]]}}
    )
    count, basis = 200, Basis.up_to("a", 1, 1)
    radius = certify(model, basis=basis, length=count, delta="0.3", strings=True).radius
    exponent = sympy.nsolve(sympy.sympify("2*c/(exp(c) - c - 1) - 3/10"), 4)
    assert radius == pytest.approx(float((3.5 * exponent / count) ** 0.5 + 2 * exponent / 600))
    spread = np.linalg.norm([[1, -1], [-1, 0]], 2)
    far = [k for k in range(count + 1) if abs(k / count - 0.25) * spread > radius]
    assert 0 < sum(sympy.binomial(count, k) * 0.25**k * 0.75 ** (count - k) for k in far) <= 0.3


def test_an_automaton_built_in_python_loses_its_unreachable_states():
    transitions = {"a": [[1, 0, 0], [0, 0, 1], [0, 1, 0]]}
    summary = certify(Automaton(alphabet="a", initial=[1, 0, 0], transitions=transitions)).summary()
    assert (summary["verdict"], summary["states"]) == ("certified", 1)

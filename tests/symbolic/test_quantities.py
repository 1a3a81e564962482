"""Each quantity against its definition: by enumeration, by plain powers, or by simulation."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tests import brute_force
from verified_spectral import Automaton, Basis, InputError, load
from verified_spectral.core.basis import block_of
from verified_spectral.symbolic import Family
from verified_spectral.symbolic import quantities as q
from verified_spectral.symbolic.measuring import quantile
from verified_spectral.symbolic.measuring.measurement import Measurement
from verified_spectral.testing import automata, bases

COIN = load("coin")
SLOW = Family.two_state(sympy.Rational(1, 100), sympy.Rational(3, 100)).at({})


def assert_holds(found, value, width=1e-9):
    slack = 1e-9 * max(abs(value), 1)
    assert found.low - slack <= value <= found.high + slack
    assert found.high - found.low <= width * max(abs(value), 1)


def errors_and_masses(model, basis, length):
    blocks = brute_force.block_law(model, basis, length)
    mean = np.array(brute_force.mean_block(blocks, length), float)
    gaps = [np.array(block, float).reshape(mean.shape) / length - mean for block, _ in blocks]
    return gaps, [mass for _, mass in blocks]


def true_quantile(model, basis, length, delta):
    gaps, masses = errors_and_masses(model, basis, length)
    beyond = 0
    for size, mass in sorted(zip([np.linalg.norm(g, 2) for g in gaps], masses, strict=True))[::-1]:
        if (beyond := beyond + mass) > delta:
            return size
    raise AssertionError


@settings(max_examples=25)
@given(automata(min_states=2, max_symbols=1))
def test_mixing_against_plain_powers(model):
    kernel = model.to_arrays()[1][0]
    second = np.sort(abs(np.linalg.eigvals(kernel)))[-2]
    law = np.linalg.matrix_power(kernel, 2**24)[0]
    law /= law.sum()
    assert_holds(q.evaluate(q.least_stationary, model), law.min())
    assert float(q.evaluate(q.relaxation_time, model).low) == pytest.approx(1 / (1 - second), 1e-3)
    exact = brute_force.mixing_coefficients(model, 4)[3]
    assert q.evaluate(q.mu(3), model) == (exact, exact)
    if second > 0.995:
        return
    powers = [np.eye(len(kernel))]
    for _ in range(6000):
        powers.append(powers[-1] @ kernel)
    powers = np.array(powers)
    mu = abs(powers[:, :, None] - powers[:, None]).sum(axis=3).max(axis=(1, 2)) / 2
    assert_holds(q.evaluate(q.sum_mu, model), mu.sum(), width=0.02)
    distances = abs(powers - law).sum(axis=2).max(axis=1) / 2
    time = int(np.argmax(distances <= 0.25 + 1e-12))
    assert q.evaluate(q.mixing_time, model) == (time, time)
    theta = round((1 + second) / 2, 4)
    steps = np.flatnonzero(mu > 1e-9)
    assert_holds(q.evaluate(q.C, model, theta=theta), max(mu[steps] / theta**steps), width=0.05)
    if law.min() > 1e-9:
        reversed_powers = powers.transpose(0, 2, 1) * law / law[:, None]
        values = np.sort(np.linalg.eigvals(reversed_powers @ powers).real)[1:, -2]
        gap = max((1 - values) / np.arange(1, len(powers)))
        assert_holds(q.evaluate(q.pseudo_spectral_gap, model), gap, width=0.02)


@settings(max_examples=25)
@given(automata(max_states=3, max_symbols=2, mixing=False), st.integers(1, 5), st.data())
def test_the_estimator_against_every_trajectory(model, length, data):
    basis = data.draw(bases(model.alphabet))
    delta = data.draw(st.sampled_from([Fraction(1, 2), Fraction(1, 20), Fraction(1, 10**4)]))
    setting = {"basis": basis, "length": length, "delta": delta}
    gaps, masses = errors_and_masses(model, basis, length)
    square = sum(float(mass) * (gap**2).sum() for gap, mass in zip(gaps, masses, strict=True))
    assert_holds(q.evaluate(q.mean_square_error, model, **setting), square, width=0)
    mass = brute_force.mean_block(brute_force.block_law(model, basis, length), length).sum()
    assert q.evaluate(q.m, model, **setting) == (mass, mass)
    truth = true_quantile(model, basis, length, delta)
    assert_holds(q.evaluate(q.error_quantile, model, **setting), truth, width=1e-6)


@pytest.mark.parametrize("longest_count", [200, 0], ids=["by steps", "by transform"])
@settings(max_examples=8)
@given(automata(max_states=2, mixing=False), st.integers(1, 4), st.data())
def test_the_bounds_for_long_trajectories_hold_on_short_ones(longest_count, model, length, data):
    basis = data.draw(bases(model.alphabet, max_length=1))
    delta = data.draw(st.sampled_from([Fraction(1, 2), Fraction(1, 20), Fraction(1, 10**4)]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(quantile, "_MOST_ENTRIES", 1)
        patch.setattr(quantile, "_LONGEST_COUNT", longest_count)
        found = q.evaluate(q.error_quantile, model, basis=basis, length=length, delta=delta)
    assert_holds(found, true_quantile(model, basis, length, delta), width=10)


@pytest.mark.parametrize(("length", "share"), [(150, 1 - 1e-9), (1000, 0.97), (10**12, 0.98)])
@pytest.mark.parametrize("delta", [0.3, 0.05, 1e-4])
def test_the_quantile_of_a_coin_against_the_binomial(length, share, delta):
    truth = 2**0.5 * (stats.binom.isf(delta / 2, length, 0.5) / length - 0.5)
    basis = Basis.up_to("ab", 0, 1)
    found = q.evaluate(q.error_quantile, COIN, basis=basis, length=length, delta=delta)
    assert share * truth <= found.low <= truth * (1 + 1e-9)
    assert found.high >= truth * (1 - 1e-9)


def test_the_quantile_of_a_symbol_that_most_runs_lack():
    rare, length, delta = Fraction(1, 10**5), 1000, Fraction(1, 1000)
    model = Automaton(alphabet="ab", initial=[1], transitions={"a": [[rare]], "b": [[1 - rare]]})
    basis, truth = Basis.up_to("ab", 0, 1), 2**0.5 * (1 / length - 1e-5)
    found = q.evaluate(q.error_quantile, model, basis=basis, length=length, delta=delta)
    floats = Measurement(*model.to_arrays()[:2], block_of(basis), {"t": length, "delta": delta})
    assert [floats.named("error_quantile").low, float(found.low)] == pytest.approx([truth] * 2)


@pytest.mark.parametrize(("sides", "share"), [((1, 1), 0.85), ((2, 2), 0.8), ((3, 3), 0.65)])
def test_the_quantile_of_long_words_against_simulation(sides, share):
    basis, length = Basis.up_to("ab", *sides), 2000
    block, paths = block_of(basis), np.random.default_rng(0).integers(2, size=(1000, length + 6))
    starts = {(): np.ones((1000, length), bool)}
    for word in sorted(block.multiplicity, key=len)[1:]:
        starts[word] = starts[word[:-1]] & (paths[:, len(word) - 1 :][:, :length] == word[-1])
    gaps = {word: found.mean(axis=1) - 0.5 ** len(word) for word, found in starts.items()}
    errors = np.array([[gaps[u + v] for v in block.suffixes] for u in block.prefixes])
    truth = np.quantile(np.linalg.norm(errors, 2, axis=(0, 1)), 0.95)
    found = q.evaluate(q.error_quantile, COIN, basis=basis, length=length, delta="1/20")
    assert share * truth <= found.low <= 1.05 * truth


@settings(max_examples=15)
@given(automata(max_states=3, max_symbols=2))
def test_eta_against_its_definition(model):
    found = q.evaluate(q.eta, model)
    truth = brute_force.eta(model, 7)
    assert truth <= found.high
    # η_{s,t} ≤ μ_{t−s−1} bounds what a longer horizon adds, if μ_k has all but vanished.
    if q.evaluate(q.mu(2), model).high == 0:
        assert found.low <= truth


def test_mu_is_one_until_all_rows_meet():
    # On Wielandt's graph, that takes ⌈((n − 1)² + 1)/2⌉ steps.
    kernel = np.roll(np.eye(16, dtype=int), 1, axis=1).astype(object)
    kernel[-1, :2] = Fraction(1, 7), Fraction(6, 7)
    model = Automaton(alphabet="a", initial=[1] + [0] * 15, transitions={"a": kernel})
    assert q.evaluate(q.mu(112), model) == (1, 1)
    assert q.evaluate(q.mu(113), model).high < 1


def test_eta_is_attained_when_symbols_name_the_edges():
    moves = [[Fraction(9, 10), Fraction(1, 10)], [Fraction(1, 10), Fraction(9, 10)]]
    edges = {
        f"{i}{j}": np.outer(np.eye(2, dtype=int)[i], np.eye(2, dtype=int)[j]) * moves[i][j]
        for i in range(2)
        for j in range(2)
    }
    model = Automaton(alphabet=edges, initial=[1, 0], transitions=edges)
    assert_holds(q.evaluate(q.eta, model), 6, width=1e-6)


@pytest.mark.parametrize("name", sorted(q.NAMES))
def test_floats_agree_with_the_rigorous_values(name):
    model, basis = load("jordan"), Basis.up_to("ab", 1, 1)
    inputs = {"t": 500, "delta": Fraction(1, 20), "theta": Fraction(3, 5)}
    floats = Measurement(*model.to_arrays()[:2], block_of(basis), inputs).named(name)
    setting = {"basis": basis, "length": 500, "theta": "3/5"}
    found = q.evaluate(sympy.Symbol(name), model, **setting)
    tolerance = 0.2 if name == "error_quantile" else 1e-6
    assert list(floats) == pytest.approx([float(end) for end in found], rel=tolerance)


def test_expressions_are_exact_where_they_can_be():
    assert q.evaluate(q.relaxation_time * q.least_stationary, SLOW) == (Fraction(25, 4),) * 2
    assert q.evaluate(sympy.sqrt(q.sum_mu) - 0.5, SLOW) == (Fraction(9, 2),) * 2
    assert q.evaluate(sympy.ceiling(q.sum_mu * sympy.log(16)), SLOW) == (70, 70)
    assert_holds(q.evaluate(sympy.log(q.sum_mu, 2, evaluate=False), SLOW), np.log2(25))
    assert_holds(q.evaluate(q.mu(q.mixing_time * 100), SLOW), 0.96**2700)
    assert_holds(q.evaluate((q.gamma - 2) ** 2 - abs(q.gamma - 1), SLOW), 1.04**2 - 0.04)


@pytest.mark.parametrize(
    ("expression", "model", "setting", "cause"),
    [
        (q.gamma, "clock", {}, "expected probabilities"),
        (sympy.Symbol("tau"), "coin", {}, "not one of the quantities"),
        (sympy.sin(q.gamma), "coin", {}, "cannot be evaluated"),
        (q.gamma <= 1, "coin", {}, "expected a sympy expression"),
        (1 / q.gamma, "coin", {}, "denominator"),
        (q.mu(q.gamma), "sticky", {}, "whole number"),
        (q.C, "jordan", {"theta": "1/2"}, "above |λ₂|"),
        (q.error_quantile, "coin", {"delta": 1}, "between 0 and 1"),
        (q.sum_mu, Family.two_state(1, 1).at({}), {}, "does not mix"),
    ],
)
def test_bad_input(expression, model, setting, cause):
    with pytest.raises(InputError, match=cause):
        q.evaluate(expression, model, **setting)

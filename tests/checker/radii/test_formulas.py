"""The checker's formulas against the sympy statement, and both against the paper."""

import math
from dataclasses import replace

import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from verified_spectral.checker.learning.singular_values import Spectrum
from verified_spectral.checker.radii import theorem3 as checker
from verified_spectral.checker.radii.martingale import bernstein
from verified_spectral.checker.radii.poisson import Falling
from verified_spectral.checker.radii.theorem6 import Theorem6, sure_radius
from verified_spectral.symbolic import formulas

NAMES = ("L", "d", "m", "C", "theta", "S", "t", "delta", "epsilon", "kappa")


def both_statements(L, d, m, C, theta, S, t, delta, epsilon, kappa):
    """For each formula, sympy's value and the checker's."""
    values = dict(zip(NAMES, (L, d, m, C, theta, S, t, delta, epsilon, kappa), strict=True))
    values |= {"b": m, "W": S, "x": C, "m_tilde": m, "m_bar": S, "C_bar": S, "theta_bar": delta}
    point = {getattr(formulas, name): sympy.Rational(str(v)) for name, v in values.items()}
    controlled = Theorem6(L, d, epsilon, kappa, t, delta, (C, theta), (S, delta), m, S)
    bounds = {
        "entry_radius": checker.entry_radius(L, C, theta, t, delta),
        "theorem3_radius": checker.Theorem3(L, d, Falling(m), C, theta).radius(t, delta),
        "sharpened_radius": checker.Sharpened(L, d, Falling(m), S).radius(t, delta),
        "bernstein_radius": bernstein(m, S, C),
        "theorem6_radius": controlled.printed(),
    }
    return {
        name: (getattr(formulas, name).xreplace(point).evalf(50), sympy.Rational(str(bound)))
        for name, bound in bounds.items()
    }


def fractions(low, high):
    return st.integers(low, high).map(lambda thousandths: fmpq(thousandths, 1000))


@given(
    st.integers(1, 6),
    st.integers(1, 50),
    fractions(1, 9000),
    fractions(1000, 9000),
    fractions(1, 999),
    fractions(1000, 99_000),
    st.integers(1, 10**9),
    fractions(1, 999),
    fractions(250, 500),
    fractions(4001, 9000),
)
def test_the_checker_rounds_the_sympy_statement_up(L, d, m, C, theta, S, t, delta, epsilon, kappa):
    for exact, bound in both_statements(L, d, m, C, theta, S, t, delta, epsilon, kappa).values():
        assert -1e-45 < bound / exact - 1 < 1e-9


# L = 4, d = 9, m = 2, C = 2, θ = ½, S = 4.5, t = 100, δ = ¼, ε = ½ and κ = 4. So C/(θ(1 − θ)) = 8,
# and √((1 + 3/100)·ln 4/200) = 0.0844950647.
@pytest.mark.parametrize(
    ("name", "worked_out"),
    [
        ("entry_radius", 4 * 8 * 0.0844950647),
        ("theorem3_radius", (2 + 8**0.5) * 0.2 + 2 * 4 * 8 * 3 * 0.0844950647),
        ("sharpened_radius", 0.5**0.5 + 4 * 5.5 * 3 * 0.0844950647),
        ("bernstein_radius", 4 / 3 + (16 / 9 + 18) ** 0.5),
        ("theorem6_radius", (32 / 75) ** 0.5 + 230.4**0.5 + 128 * (0.18 * 1.3862943611) ** 0.5),
    ],
)
def test_both_match_values_worked_out_from_the_paper(name, worked_out):
    half = fmpq(1, 2)
    found = both_statements(4, 9, fmpq(2), fmpq(2), half, 9 * half, 100, half**2, half, fmpq(4))
    assert [float(value) for value in found[name]] == pytest.approx([worked_out] * 2, rel=1e-8)


@pytest.mark.parametrize("length", [1, 2, 100])
def test_theorem_6_is_repaired_by_one_factor(length):
    """At t = 1 this δ has 32·t·ln(1/δ) just below 1."""
    epsilon, kappa, delta = fmpq(1, 3), fmpq(5), fmpq(9_693, 10_000)
    rates = (fmpq(2), fmpq(1, 4)), (fmpq(3), fmpq(1, 5))
    theorem = Theorem6(3, 7, epsilon, kappa, length, delta, *rates, fmpq(2), fmpq(3))
    assert float(sure_radius(3, 7, epsilon, kappa, length)) == pytest.approx(
        7**0.5 * 27 / (0.4 * length)
    )
    last = 2 / (3 / 16) * 27 * (14 * -math.log(0.9693) / length) ** 0.5
    if length == 1:
        assert theorem.repaired() is None
        assert replace(theorem, delta=fmpq(9_692, 10_000)).repaired() is not None
    else:
        assert float(theorem.repaired() - theorem.printed()) == pytest.approx(last / 0.4 - last)


def test_the_bound_on_predictions_is_that_of_the_proof():
    spectrum = Spectrum(2, fmpq(1, 2), None, (fmpq(3), fmpq(5)))
    # r = 1/12 gives κ = 1/5 and λ = 6.2.
    by_hand = {1: 6.2 + 4, 2: 6.2**2 + 4 * (3 + 6.2), 3: 6.2**3 + 4 * (9 + 3 * 6.2 + 6.2**2)}
    found = spectrum.prediction_radii(fmpq(1, 12))
    assert {k: float(r) * 12 * 0.96**0.5 for k, r in found.items()} == pytest.approx(by_hand)
    assert spectrum.prediction_radii(fmpq(1, 4)) is None
    assert spectrum.prediction_radii(fmpq(249, 1_000))

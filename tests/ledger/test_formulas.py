"""The checker's formulas against the sympy statement, and both against the paper."""

import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from verified_spectral.checker.radii import theorem3 as checker
from verified_spectral.checker.radii.martingale import bernstein
from verified_spectral.checker.radii.poisson import Falling
from verified_spectral.checker.radii.theorem6 import Theorem6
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

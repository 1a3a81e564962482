"""Closed forms against matrix powers, and derivations against the printed forms."""

import doctest
from functools import cache

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

from tests.paths import ROOT
from verified_spectral import Basis, InputError
from verified_spectral.symbolic import Family, derive, formulas, leading_term

p, q, k = sympy.symbols("p q k")
KERNELS = {
    "two states": [[1 - p, p], [q, 1 - q]],
    "path": [[1 - p, p, 0], [q, 1 - 2 * q, q], [0, p, 1 - p]],
    "rotation": [[1 - p, p, 0], [0, 1 - p, p], [p, 0, 1 - p]],
    "jordan": [[1 - p, p, 0], [0, 1 - p, p], [0, 0, 1]],
    "nilpotent": [[0, p, 1 - p], [0, p, 1 - p], [p, 0, 1 - p]],
    "cubic": [[1 - p, p, 0, 0], [0, 1 - q, q, 0], [0, 0, 0, 1], ["1/2", "1/2", 0, 0]],
}
CHAIN = Family.two_state(p, q)


@cache
def solved(name):
    kernel = KERNELS[name]
    family = Family(alphabet="a", initial=[1] + [0] * (len(kernel) - 1), transitions={"a": kernel})
    return family, family.mixing(), family.mixing_coefficient(k), family.mixing_coefficient(2)


def dobrushin(matrix):
    return np.abs(matrix[:, None] - matrix[None]).sum(axis=2).max() / 2


@pytest.mark.parametrize("name", KERNELS)
@settings(max_examples=6)
@given(st.integers(1, 19), st.integers(1, 9))
def test_closed_forms_against_matrix_powers(name, first, second):
    family, mixing, general, square = solved(name)
    point = {p: Rational(first, 20), q: Rational(second, 20)}
    kernel = family.at(point).to_arrays()[1][0]
    mu = [dobrushin(np.linalg.matrix_power(kernel, step)) for step in range(200)]
    assert float(square.subs(point)) == pytest.approx(mu[2], abs=1e-12)
    assert (general is None) == (name in ("nilpotent", "cubic"))
    if general is not None:
        assert complex(general.subs(point).subs(k, 5).evalf()) == pytest.approx(mu[5], abs=1e-12)
    if all(condition.subs(point) for condition in mixing.conditions):
        constant, theta, total = (
            float(x.subs(point)) for x in (mixing.C, mixing.theta, mixing.sum_mu)
        )
        assert all(value <= constant * theta**step + 1e-12 for step, value in enumerate(mu))
        assert sum(mu) <= total + 1e-9
    else:
        assert name == "nilpotent"


@pytest.mark.parametrize(("kind", "factor"), [("sharpened", 144), ("theorem3", 576), ("entry", 8)])
def test_the_sample_size_inverts_the_radius_and_grows_as_derived(kind, factor):
    size = CHAIN.sample_size(kind=kind)
    point = {p: Rational(1, 10**8), q: Rational(3, 10**8), formulas.delta: Rational(1, 20)}
    point[formulas.error] = Rational(1, 100)
    length = size.subs(point).evalf(30)
    assert float(CHAIN.radius(kind=kind).subs(point).subs(formulas.t, length)) == pytest.approx(
        0.01
    )
    growth = leading_term(size, vanishing=[p, q])
    assert growth == factor * sympy.log(1 / formulas.delta) / (formulas.error * (p + q)) ** 2
    assert float(growth.subs(point) / length) == pytest.approx(1, rel=1e-3)


def test_the_mass_of_a_partial_basis_covers_every_start():
    radius = CHAIN.radius(Basis("ab", prefixes=["a"], suffixes=["b"]))
    point = {p: Rational(1, 4), q: Rational(1, 4), formulas.t: 1, formulas.delta: 1}
    # At δ = 1 only the mean is left: L = 2, S = 2, and ab has probability at most p.
    assert radius.subs(point) == sympy.sqrt(11) / 2


def test_leading_terms_choose_the_right_branch():
    assert leading_term(1 / (1 - sympy.Max(abs(1 - p), abs(1 - 2 * p))), vanishing=[p]) == 1 / p
    assert leading_term(abs(p**2 - p) + p**3, vanishing=[p]) == p


@pytest.mark.parametrize("name", ["lemma2", "equation5", "theorem2", "theorem3", "theorem6"])
def test_derivations_compare_with_the_paper(name):
    derivation = derive(name)
    halves = (formulas.theta, formulas.theta_bar, formulas.delta, formulas.epsilon)
    point = dict.fromkeys(derivation.printed.free_symbols, 3) | dict.fromkeys(
        halves, Rational(1, 2)
    )
    expected = {"equation5": 0, "theorem2": 0, "theorem6": -1}.get(name, 1)
    assert sympy.sign(derivation.difference.subs(point).evalf()) == expected
    assert sympy.latex(derivation.derived) in derivation.latex()


def family_of(kernel, initial=(1, 0)):
    return Family(alphabet="a", initial=initial, transitions={"a": kernel})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: family_of([[p, q], [0, 1]]), "row 0 sums to p \\+ q"),
        (lambda: family_of([[2, -1], [0, 1]]).mixing(), "signed"),
        (lambda: family_of([[1], [0, 1]]), "equal length"),
        (lambda: family_of([[1]]), "each state"),
        (lambda: family_of([[1, 0], [0, 1]], initial=3), "initial"),
        (lambda: family_of([[0, 1], [1, 0]]).mixing(), "does not mix"),
        (lambda: family_of([[p, 1 - p]] * 2).radius(kind="theorem3"), "θ is 0"),
        (lambda: Family.two_state(p, sympy.Symbol("t")), "rename"),
        (lambda: CHAIN.at({p: 1}), "no value for q"),
        (lambda: CHAIN.at({p: 2, q: 0}), "negative"),
        (lambda: CHAIN.radius(kind="best"), "expected one of"),
        (lambda: CHAIN.mixing_coefficient(-1), "at least 0"),
        (lambda: derive("theorem7"), "expected one of"),
        (lambda: leading_term(p, vanishing=[q]), "vanishing"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_documented_examples():
    page = ROOT / "docs/guides/symbolic.md"
    result = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed

"""Inequalities and identities, and the traps that make a machine prove something false."""

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Eq, Max, Rational, exp, log, sqrt

from proofs_check import Identity, RealInequality, Summation
from proofs_check.engine import polynomials
from proofs_check.engine.evaluation import Undefined, truth
from verified_spectral import InputError

x, y, k = sympy.symbols("x y k", real=True)
n = sympy.Symbol("n")
A, B = (sympy.MatrixSymbol(name, n, n) for name in "AB")
beta = sympy.MatrixSymbol("beta", n, 1)
SWAP = {A: sympy.Matrix([[0, 1], [1, 0]]), beta: sympy.Matrix([1, 1])}
AT_ONE = {A: sympy.eye(2), B: sympy.eye(2), x: 1}


@pytest.mark.parametrize(
    ("hypotheses", "show", "verdict"),
    [
        ([x >= 0, y >= 0], sqrt(x + y) <= sqrt(x) + sqrt(y), "proved"),
        ([x > 0, y > 0], sqrt(x + y) >= sqrt(x) + sqrt(y), "refuted"),
        # With r ≥ 0 and r² = x as mere hypotheses, each of these would pass.
        ([x < 0], sqrt(x) <= -5 * y, "refuted"),
        ([], sqrt(x) + x + 1 > 0, "refuted"),
        ([sqrt(x) > 1], x > 1, "open"),
        ([x >= 0], 1 / x + 1 > 0, "refuted"),
        ([x < 0], 1 / x < 0, "proved"),
        ([x < 0], 1 / x > 0, "refuted"),
        ([sympy.Ne(x, 0)], 1 / x < 1, "refuted"),
        ([x > 1, x < 0], x > 5, "open"),
        ([x > 0, x < 1], log(1 / x) > 0, "proved"),
        ([x > 0], log(x) >= 0, "refuted"),
        ([x > 0], exp(x) <= 1 + 2 * x, "refuted"),
        ([x > 0, x < 1, k >= 0], x**k <= 1, "proved"),
        ([], abs(x + y) <= 2 * Max(abs(x), abs(y)), "proved"),
        ([], sympy.Min(x, y) >= x, "refuted"),
        ([x > 0], x ** (1 / (x - 1)) > 1 - x, "refuted"),
        # Contradictory, though not by tangent lines.
        ([Eq(x, 2), log(x) > Rational(9, 10)], log(x) > Rational(4, 5), "open"),
        ([x > 0, x < 1, Eq(y, log(1 / x))], y > 0, "proved"),
        ([x >= 0], Eq(sqrt(x), sympy.Symbol("#1", real=True)), "refuted"),
        ([], sympy.sin(x) <= 2 + y**2 + x**2, "open"),
        # Each argument counts, and a formula with an unknown part is not decided.
        ([x > 0], log(x, 2, evaluate=False) <= x - 1, "refuted"),
        ([x > 1], log(x, Rational(1, 2), evaluate=False) > 0, "refuted"),
        ([x > 1], log(x, 2, evaluate=False) > 0, "proved"),
        ([x > 1, y > 0], log(x, y, evaluate=False) <= x, "refuted"),
        ([], sympy.Ge(Max(x, evaluate=False), 0, evaluate=False), "refuted"),
        ([x > 0], type("log10", (log,), {})(x) <= x - 1, "open"),
        ([], sympy.Xor(x > 0, y > 0), "open"),
        ([sympy.Equivalent(x > 0, y > 0)], x * y >= 0, "open"),
        ([], sympy.Piecewise((x, x > 0), (-x, True)) >= y, "open"),
    ],
)
def test_inequality(hypotheses, show, verdict):
    assert RealInequality(given=hypotheses, show=show).examine().verdict == verdict


@given(st.lists(st.integers(-4, 4), min_size=4, max_size=4))
def test_the_solver_agrees_with_a_discriminant(numbers):
    a, b, c, shift = numbers
    quadratic = a * x**2 + b * x + c
    evidence = RealInequality(
        given=[y > shift], show=sympy.Ge(quadratic / (y - shift), 0, evaluate=False)
    )
    holds = a >= 0 and c >= 0 and b * b <= 4 * a * c
    outcome = evidence.examine()
    assert outcome.verdict == ("proved" if holds else "refuted")
    if not holds:
        assert quadratic.subs(x, Rational(outcome.witness.get("x", 0))) < 0


def test_a_logarithm_is_evaluated_in_its_base():
    assert not truth(log(x, 2, evaluate=False) <= x - 1, {x: Rational(3, 2)})
    assert truth(log(x) <= x - 1, {x: Rational(3, 2)})


def test_a_spent_budget_is_open(monkeypatch):
    monkeypatch.setattr(polynomials, "_ATTEMPTS", [(0, 1)])
    assert RealInequality(given=[x > 1], show=x**3 > x).examine().verdict == "open"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"given": [sympy.Symbol("p", positive=True) > 0], "show": x > 0}, "already True"),
        ({"show": sympy.Symbol("p", integer=True) > x}, "carries assumptions"),
        ({"show": x == y}, "sympy.Eq"),
        ({"given": [sympy.Symbol("x") > 1], "show": x > y}, "two different symbols"),
        ({"show": x > 0.1}, "float"),
        ({"show": x + 1}, "expected a sympy relation"),
        ({"show": x > 0, "using": ["spectral.lemma2"]}, "has a formula"),
    ],
)
def test_a_statement_that_hides_something_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        RealInequality(**fields)


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"left": (x**2 - 1) / (x - 1), "right": x + 1}, "open"),
        ({"left": (x**2 - 1) / (x - 1), "right": x + 1, "given": [x > 1]}, "proved"),
        ({"left": (x + y) ** 2, "right": x**2 + y**2}, "refuted"),
        ({"left": sympy.Matrix([[x, 1]]) * y, "right": sympy.Matrix([[x * y, y]])}, "proved"),
        ({"left": (A * B).T, "right": B.T * A.T}, "proved"),
        ({"left": (A * B).T, "right": A.T * B.T}, "refuted"),
        ({"left": (A + B) ** 2, "right": A**2 + 2 * A * B + B**2}, "refuted"),
        ({"left": A / x * x**2, "right": x * A + B / y - B / y}, "proved"),
        ({"left": (x**2 - 1) / (x - 1) * A, "right": (x + 1) * A}, "open"),
        ({"left": ((x**2 - 1) / (x - 1) * A + B) ** 2, "right": ((x + 1) * A + B) ** 2}, "open"),
        ({"left": x * A * B, "right": A, "rules": [(A * B, A / x)], "instance": AT_ONE}, "open"),
    ],
)
def test_identity(fields, verdict):
    assert Identity(**fields).examine().verdict == verdict


def test_rules_apply_transposed_and_need_an_instance():
    fixed = {"rules": [(A * beta, beta)], "instance": SWAP}
    assert Identity(left=beta.T * (A.T) ** 3, right=beta.T, **fixed).examine().verdict == "proved"
    # True of the instance, but not of every matrix that meets the rule.
    assert Identity(left=beta.T * A, right=beta.T, **fixed).examine().verdict != "proved"
    impossible = [
        (A * beta, beta),
        (A * beta, beta + B * beta),
        (beta.T * B * beta, sympy.Identity(1)),
    ]
    assert Identity(left=A * beta, right=beta, rules=impossible).examine().verdict == "open"


@pytest.mark.parametrize(
    ("total", "verdict"),
    [(k * (k - 1) / 2, "proved"), (k * (k + 1) / 2, "refuted"), (k * (k - 1) / 2 + 1, "refuted")],
)
def test_summation(total, verdict):
    assert Summation(term=k, index=k, total=total).examine().verdict == verdict


def test_a_sum_cannot_skip_a_pole():
    term, total = 1 / (k - 2) - 1 / (k - 3), 1 / (k - 3) + Rational(1, 3)
    assert Summation(term=term, index=k, total=total).examine().verdict == "open"
    with pytest.raises(InputError, match="none may be excluded"):
        Summation(term=term, index=k, total=total, given=[k > 5])
    with pytest.raises(InputError, match="expected a symbol"):
        Summation(term=term, index=k**2, total=total)


def test_shapes_must_agree():
    one, unit = sympy.Identity(1), sympy.Identity(n)
    with pytest.raises(InputError, match="differ in shape"):
        Identity(left=beta.T * beta, right=unit, rules=[(beta.T * beta, one)])
    with pytest.raises(InputError, match="must have the shape"):
        Identity(left=beta * beta.T, right=unit, instance={beta: sympy.eye(2)})


def test_evaluation_is_exact_or_says_that_it_is_not():
    assert truth(Eq(sqrt(x) * sqrt(y), 4), {x: 2, y: 8})
    assert truth(sqrt(x) > y, {x: 10**40 + 1, y: 10**20})
    for point in ({x: 0.25, y: 0}, {x: -1, y: 0}):
        with pytest.raises(Undefined):
            truth(sqrt(x) > y, point)

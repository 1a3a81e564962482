"""Inequalities with exp, log and powers. mpmath's intervals judge what is proved."""

import random
from functools import cache

import pytest
import sympy
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import iv
from sympy import Rational, exp, log

from proofs_check import RealInequality
from proofs_check.engine import exponentials
from tests.proofs_check.evidence.textbook import STEPS, x, y

FUNCTIONS = {
    "exp": iv.exp,
    "log": iv.log,
    "sqrt": iv.sqrt,
    "cosh": lambda u: (iv.exp(u) + iv.exp(-u)) / 2,
    "ceiling": lambda u: iv.mpf(int(u.b) + 1),
    "E": iv.e,
    "pi": iv.pi,
    "Q": lambda p, q: iv.mpf(p) / q,
}


@cache
def interval_function(expression):
    fractions = {r: sympy.Function("Q")(r.p, r.q) for r in expression.atoms(Rational) if r.q > 1}
    return compile(str(expression.xreplace(fractions)), "formula", "eval")


def sign(relation, point):
    """1 if intervals show the relation, −1 if they show its opposite, and otherwise 0."""
    gap = eval(interval_function(relation.lhs - relation.rhs), FUNCTIONS | point)
    side = int(iv.mpf(gap).a > 0) - int(iv.mpf(gap).b < 0)
    return {"==": -abs(side), "<": -side, "<=": -side}.get(relation.rel_op, side)


def points_meeting(hypotheses, show, count):
    names = sorted({str(s) for relation in (*hypotheses, show) for s in relation.free_symbols})
    generator = random.Random(0)
    for _ in range(count):
        sizes = (generator.choice([-1, 1, 1, 1]) * 2 ** generator.uniform(-5, 4) for _ in names)
        point = dict(zip(names, map(iv.mpf, sizes), strict=True))
        if all(sign(hypothesis, point) > 0 for hypothesis in hypotheses):
            yield point


@pytest.mark.parametrize("name", STEPS)
def test_a_usual_step_is_proved_and_its_false_variant_refuted(name):
    hypotheses, step, variant = STEPS[name]
    assert RealInequality(given=hypotheses, show=step).examine().verdict == "proved"
    assert RealInequality(given=hypotheses, show=variant).examine().verdict == "refuted"
    signs = [sign(step, point) for point in points_meeting(hypotheses, step, 300)]
    assert signs
    assert -1 not in signs


def _positive(parts):
    return st.one_of(
        st.builds(lambda a, b: a + b, parts, parts),
        st.builds(lambda a, b: a * b, parts, parts),
        st.builds(lambda a, b: a / b, parts, parts),
        st.builds(lambda a: log(1 + a), parts),
        st.builds(lambda a, b: a**b, parts, st.sampled_from([y, -y, Rational(1, 2)])),
        st.builds(lambda a: exp(-a), parts),
    )


POSITIVE = st.recursive(st.sampled_from([x, y, exp(x), Rational(2)]), _positive, max_leaves=3)


def test_random_claims_are_proved_only_if_true_and_refuted_only_if_false(monkeypatch):
    monkeypatch.setattr("proofs_check.evidence.inequality._STRATEGIES", [(True, 50_000)])
    hypotheses, verdicts = [x > 0, y > 0, y < 1], []

    @settings(max_examples=60)
    @given(POSITIVE, POSITIVE, POSITIVE)
    def check(left, right, extra):
        show = sympy.Le(left, right + extra, evaluate=False)
        outcome = RealInequality(given=hypotheses, show=show).examine()
        verdicts.append(outcome.verdict)
        if outcome.verdict == "proved":
            assert all(sign(show, point) >= 0 for point in points_meeting(hypotheses, show, 60))
        if outcome.verdict == "refuted":
            at = {name: Rational(number) for name, number in outcome.witness.items()}
            assert sign(show, {name: iv.mpf(r.p) / r.q for name, r in at.items()}) <= 0

    check()
    assert min(verdicts.count("proved"), verdicts.count("refuted")) >= 5


EXPONENTS = st.builds(
    lambda size, shift: fmpq(size, 2**shift), st.integers(-999, 999), st.integers(3, 30)
)


@settings(max_examples=200)
@given(EXPONENTS, EXPONENTS, EXPONENTS)
def test_no_fact_fails_on_the_graph(a, b, c):
    with ctx.workprec(2000):
        e, f = arb(a).exp(), arb(b).exp()
        assert all(bound(a, e) for bound in exponentials.BOUNDS)
        if a != b and a != -b:
            assert exponentials.increasing(a, e, b, f)
            assert exponentials.increasing_reflected(a, e, b, f)
            assert exponentials.above_tangent(a, e, b, f)
            assert exponentials.above_reflected_tangent(a, e, b, f)
            assert exponentials.near_chord(a, e, b, f, c, arb(c).exp())
            assert exponentials.near(b, *exponentials.enclosure(f, 12), a, e)


@pytest.mark.parametrize(
    ("hypotheses", "show", "verdict"),
    [
        # Defined after all, so none of these may be refuted.
        ([], sympy.Implies(x > 0, log(x) <= x), "proved"),
        ([x < 0, sympy.Eq(y, 2)], x**y > 0, "open"),
        ([], x**30 + x**2 >= y - abs(y), "proved"),
        ([x > 1], log(log(x)) <= x, "proved"),
        ([x > 0], log(log(x)) <= x, "refuted"),
        ([x > 0, x < 1], x**1000000 < 1, "proved"),
        ([x > 50], exp(exp(x)) <= x, "refuted"),
    ],
)
def test_domains_and_large_numbers(hypotheses, show, verdict):
    assert RealInequality(given=hypotheses, show=show).examine().verdict == verdict

"""The closed form of the mean-square constant, against simulation and against exact moments."""

import time
from functools import cache

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Matrix, Rational, diag

import verified_spectral as vs
from verified_spectral import Basis, InputError
from verified_spectral.symbolic import Family, formulas, leading_term, quantities

p, q, u, phi = sympy.symbols("p q u phi")
BASIS = Basis.up_to("ab", 1, 1)


def hidden_markov(leave, back, **options):
    moves = Matrix([[1 - leave, leave], [back, 1 - back]])
    transitions = {"a": diag(1 - u, u) * moves, "b": diag(u, 1 - u) * moves}
    return Family(alphabet="ab", initial=[1, 0], transitions=transitions, **options)


def clock(scale, cosine, sine):
    turn = scale * Matrix([[1, 0, 0], [0, cosine, sine], [0, -sine, cosine]])
    start, final = Matrix([[2, 2, 0]]) / 3, Matrix([2, 1, 0]) / 2
    transitions = {"a": turn, "b": (final - turn * final) * start}
    return Family(alphabet="ab", initial=list(start), final=list(final), transitions=transitions)


FAMILIES = {
    "chain": lambda: Family.two_state(p, q),
    "hidden": lambda: hidden_markov(p, q),
    "periodic": lambda: hidden_markov(1, 1),
    "clock": lambda: clock(p, Rational(3, 5), Rational(4, 5)),
    "turning clock": lambda: clock(Rational(1, 2), (1 - q**2) / (1 + q**2), 2 * q / (1 + q**2)),
}
CHANCES = st.integers(2, 10).map(lambda twentieths: Rational(twentieths, 20))


@cache
def solved(name):
    family = FAMILIES[name]()
    return family, family.mean_square_constant(BASIS)


def simulated_constant(model, seed, runs=1500, length=400):
    """t times the variance over runs, by filtering, which needs no weight to be positive."""
    initial, matrices, final = model.to_arrays()
    generator, states, symbols = np.random.default_rng(seed), np.tile(initial, (runs, 1)), []
    for draws in generator.random((length + 1, runs)):
        is_b = draws >= states @ matrices[0] @ final
        states = np.where(is_b[:, None], states @ matrices[1], states @ matrices[0])
        states /= (states @ final)[:, None]
        symbols.append(is_b)
    single = [np.equal(symbols, letter) for letter in (False, True)]
    entries = [found[:-1] for found in single] * 2
    entries += [first[:-1] & second[1:] for first in single for second in single]
    return length * sum(entry.mean(axis=0).var() for entry in entries)


@pytest.mark.parametrize("name", FAMILIES)
@settings(max_examples=4)
@given(CHANCES, CHANCES, CHANCES, st.integers(0, 2**32))
def test_simulation_agrees_at_drawn_parameters(name, first, second, noise, seed):
    family, constant = solved(name)
    point = {p: first, q: second, u: noise}
    # The standard error is under 4%.
    assert simulated_constant(family.at(point), seed) == pytest.approx(
        float(constant.subs(point)), rel=0.2
    )


@settings(max_examples=3)
@given(CHANCES, CHANCES)
def test_it_is_the_limit_of_the_exact_mean_square_error(switch, noise):
    family, point, length = hidden_markov(p, p), {p: switch, u: noise}, 10**12
    found = quantities.evaluate(quantities.mean_square_error, family.at(point), length=length)
    assert float(found.low * length) == pytest.approx(
        float(family.mean_square_constant().subs(point)), rel=1e-9
    )


def test_the_two_state_hmm_takes_a_few_lines():
    constant = hidden_markov(p, p).mean_square_constant()
    assert len(str(constant)) < 300
    assert leading_term(constant, vanishing=[p]).has(1 / p)


def test_an_angle_may_be_a_symbol():
    constant = clock(Rational(1, 2), sympy.cos(phi), sympy.sin(phi)).mean_square_constant(BASIS)
    assert not constant.has(sympy.sin)
    assert constant.subs(sympy.cos(phi), Rational(3, 5)) == solved("clock")[1].subs(p, "1/2")


@pytest.mark.parametrize(("kind", "tolerance"), [("variance", 0.002), ("martingale", 0.05)])
def test_the_leading_terms_are_those_of_the_certified_radii(kind, tolerance):
    family, point = solved("hidden")[0], {p: Rational(1, 10), q: Rational(1, 5), u: Rational(1, 4)}
    summary = vs.certify(family.at(point), basis=BASIS, length=10**10, target_error=1e-4).summary()
    point |= {formulas.t: 10**10, formulas.delta: Rational(1, 20), formulas.error: 1e-4}
    radius, size = family.radius(BASIS, kind=kind), family.sample_size(BASIS, kind=kind)
    assert 1 <= summary["radius"][kind] / radius.subs(point) <= 1 + tolerance
    assert 1 <= summary["sample_size"][kind] / size.subs(point) <= 1 + 2 * tolerance


def test_the_moment_radius_tends_to_its_leading_term_or_less(monkeypatch):
    family, point = solved("hidden")[0], {p: Rational(1, 10), q: Rational(1, 5), u: Rational(1, 4)}
    setting = point | {formulas.t: 10**12, formulas.delta: Rational(1, 20)}
    leading = family.radius(BASIS, kind="moment").subs(setting)
    best = min(float(leading.subs(formulas.order, order)) for order in range(2, 20, 2))

    def certified():
        return vs.certify(family.at(point), basis=BASIS, length=10**12).summary()["radius"][
            "moment"
        ]

    assert 0.6 * best <= certified() <= best
    monkeypatch.setattr("verified_spectral.witnesses.radii.moment.MOST_SHAPED_ENTRIES", 0)
    assert 1 <= certified() / best <= 1.002


def test_a_long_result_says_so():
    with pytest.raises(InputError, match=r"\d+ terms, too many to read .*limit is 20"):
        hidden_markov(p, q, max_terms=20).mean_square_constant()


def test_slow_work_stops_at_its_limit():
    weights = Matrix(5, 4, sympy.symbols("w:20"))
    kernel = weights.row_join(sympy.ones(5, 1) - weights * sympy.ones(4, 1))
    family = Family(alphabet="a", initial=[1, 0, 0, 0, 0], transitions={"a": kernel}, seconds=0.2)
    start = time.process_time()
    with pytest.raises(InputError, match=r"no closed form was found in 0\.2 s"):
        family.radius(power=8)
    assert time.process_time() - start < 20


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: solved("clock")[0].mixing(), "signed family"),
        (lambda: solved("clock")[0].radius(kind="theorem3"), "signed family"),
        (lambda: hidden_markov(0, 0).mean_square_constant(), "several stationary laws"),
        (lambda: hidden_markov(p, q, final=[1]), "for each state"),
        (lambda: hidden_markov(p, q, final=[1, 2]), "row 0 sums to"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_table_holds_the_constant_and_the_radii():
    family, symbols_only = solved("chain")[0], vs.Basis.up_to("ab", 0, 1)
    table = family.latex(symbols_only)
    assert sympy.latex(family.mean_square_constant(symbols_only)) in table
    assert table.count(r"\tabularnewline") == 7


def test_a_long_constant_can_break_across_lines():
    row = solved("chain")[0].latex().splitlines()[4]
    assert row.endswith(r") / ((p + q)^{3})$ \tabularnewline")
    assert r"\left" not in row

"""Evidence from cases, and how verdicts combine."""

import sys
from fractions import Fraction

import pytest
import sympy
from hypothesis import strategies as st

from proofs_check import (
    Argument,
    Citation,
    Claim,
    Counterexample,
    Enumeration,
    Mutant,
    Property,
    RealInequality,
    Scale,
    Vary,
    Weaken,
    judge,
    observed,
)
from verified_spectral import InputError

x, y = sympy.symbols("x y", real=True)


def below(i, limit=10):
    return i < limit


def digits():
    return ({"i": i} for i in range(10))


EVIDENCE = {
    "proved": RealInequality(given=[x > 1], show=x**2 > x),
    "cited": Citation(reference="A book", show=y > 2),
    "checked": Enumeration(cases=digits, holds=below),
    "tested": Property(strategies=lambda: {"i": st.integers(0, 9)}, holds=below),
    "open": Argument(text="It is clear."),
    "refuted": Counterexample(at={"i": 10}, control={"i": 9}, holds=below),
}


def claim(name, evidence, **fields):
    evidence = EVIDENCE.get(evidence, evidence)
    return Claim(id=f"test.{name}", source="A test", reading=name, evidence=evidence, **fields)


def judged(subject):
    return judge([subject])[subject.id]


@pytest.mark.parametrize(
    ("join", "steps", "verdict"),
    [
        *((name, [], name) for name in EVIDENCE),
        ("proved", ["proved", "proved"], "proved"),
        ("proved", ["proved", "cited"], "conditional"),
        ("proved", ["cited", "checked"], "checked"),
        ("checked", ["proved"], "checked"),
        ("proved", ["checked", "tested"], "tested"),
        ("open", ["proved"], "open"),
        ("proved", ["open"], "open"),
        ("proved", ["refuted"], "open"),
        ("refuted", ["open"], "refuted"),
    ],
)
def test_a_claim_is_as_weak_as_its_weakest_step(join, steps, verdict):
    below_it = [claim(f"step{index}", kind) for index, kind in enumerate(steps)]
    assert judged(claim("parent", join, steps=below_it)).verdict == verdict


def test_a_repair_replaces_a_step_only_where_it_is_listed():
    repair = claim("repair", "checked")
    slip = claim("slip", "refuted", repair=repair)
    assert judged(claim("parent", "proved", steps=[slip])).verdict == "open"
    assert judged(claim("parent", "proved", steps=[slip, repair])).verdict == "checked"


def test_a_false_premise_is_not_replaced():
    repair = claim("repair", "proved")
    false = claim("false", RealInequality(show=y > 2), repair=repair)
    parent = claim("parent", RealInequality(using=[false], show=y > 1), steps=[repair])
    assert judged(parent).verdict == "open"


def test_premises_are_steps_and_conditions():
    book = claim("book", "cited")
    middle = claim("middle", RealInequality(using=[book], show=y > 1))
    top = judged(claim("top", RealInequality(using=[middle], show=y > 0)))
    assert (top.verdict, top.conditions) == ("conditional", ("test.book",))
    assert judged(claim("gap", RealInequality(using=[book], show=y > 3))).verdict == "open"


def test_a_premise_is_used_only_under_its_hypotheses():
    premise = claim("premise", "proved")
    assert judged(claim("top", RealInequality(using=[premise], show=x**2 > x))).verdict == "open"


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        (Enumeration(cases=lambda: [], holds=below), "no case"),
        (Enumeration(cases=digits, holds=lambda i: None), "no case"),
        (Enumeration(cases=lambda: [{"i": 0.5}], holds=below), "float"),
        (Enumeration(cases=digits, holds=lambda i: observed(True, half=i / 2)), "float"),
        (Enumeration(cases=digits, holds=lambda i: 1 // i > 5), "ZeroDivisionError"),
        (Enumeration(cases=digits, holds=lambda i: sys.exit(0)), "SystemExit"),
        (Enumeration(cases=digits, holds=lambda i: i + 1), "must return True"),
        (Property(strategies=lambda: {"i": st.just(0)}, holds=lambda i: 1 // i > 0), "crashed"),
        (Property(strategies=lambda: {"i": st.just(0)}, holds=lambda i: None), "no trial"),
        (Counterexample(at={"i": 1}, control={}, holds=below), "does not contradict"),
        (Counterexample(at={"i": 11}, control={"i": 12}, holds=below), "control"),
        (Counterexample(at={"i": 10.5}, control={"i": 1}, holds=below), "float"),
    ],
)
def test_a_check_that_shows_nothing_is_open(evidence, cause):
    found = judged(claim("subject", evidence))
    assert found.verdict == "open"
    assert cause in found.outcome.detail


def test_witnesses_are_small_and_show_what_was_compared():
    search = Property(strategies=lambda: {"i": st.integers(0, 10**6)}, holds=below)
    assert search.examine().witness == {"i": "10"}
    measured = Enumeration(cases=digits, show=x < 1, measure=lambda i: {x: Fraction(i, 3)})
    assert measured.examine().witness == {"i": "3", "x": "1"}


def test_only_a_counterexample_kills_a_mutant():
    mutants = [Vary("lower", limit=9), Vary("higher", limit=11), Vary("broken", limit="ten")]
    mutants.append(Mutant("more cases", cases=lambda: [{"i": 10}]))
    found = judged(claim("digits", "checked", mutants=mutants))
    assert [mutant.refuted for mutant in found.mutants] == [True, False, False, True]
    mutants = [
        Weaken(x > 1),
        Weaken(x > 1, to=x > 2),
        Weaken(x > 7),
        Scale(by=sympy.Rational(1, 2)),
    ]
    found = judged(claim("square", "proved", mutants=mutants))
    assert [mutant.refuted for mutant in found.mutants] == [True, False, False, True]


def test_malformed_claims_are_refused():
    with pytest.raises(InputError, match="two claims"):
        judge([claim("twin", "proved"), claim("twin", "cited")])
    with pytest.raises(InputError, match="lower-case"):
        claim("Not An Id", "proved")
    with pytest.raises(InputError, match="steps: expected Claim"):
        claim("parent", "proved", steps=["spectral.lemma2"])

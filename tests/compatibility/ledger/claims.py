"""A user's claims, one for each kind of evidence. The first release wrote the lock beside them."""

from fractions import Fraction

import sympy

from proofs_check import (
    Argument,
    Citation,
    Claim,
    Counterexample,
    Enumeration,
    Identity,
    Property,
    RealInequality,
    Scale,
    Summation,
    Vary,
    Weaken,
    claim,
)
from verified_spectral import load
from verified_spectral.testing import automata

S, eta, k, x = sympy.symbols("S eta k x", real=True)
COIN = load("coin")


def digits():
    return ({"i": i} for i in range(10))


def is_below(i, limit=10):
    return i < limit


def is_certain(model, length):
    return model.weight(model.alphabet[:1] * length) == Fraction(1)


EVIDENCE = {
    "inequality": RealInequality(
        given=[S <= 2], using=[claim("spectral.lemma2.sum")], show=eta <= 3
    ),
    "identity": Identity(left=(x + 1) ** 2, right=x**2 + 2 * x + 1),
    "summation": Summation(term=k, index=k, total=k * (k - 1) / 2),
    "enumeration": Enumeration(cases=digits, holds=is_below),
    "property": Property(
        strategies=lambda: {"model": automata()},
        holds=lambda model: is_certain(model, 0),
        trials=3,
    ),
    "counterexample": Counterexample(
        at={"model": COIN, "length": 1}, control={"length": 0}, holds=is_certain
    ),
    "citation": Citation(reference="A book", show=sympy.log(x) <= x),
    "argument": Argument(text="It is clear."),
}
MUTANTS = {
    "inequality": [Weaken(S <= 2, to=S <= 3)],
    "identity": [Scale(by=2)],
    "enumeration": [Vary("a lower limit", limit=9)],
}
CLAIMS = [
    Claim(
        id=f"mine.{name}",
        source="My notes",
        reading=f"The {name}.",
        evidence=evidence,
        mutants=MUTANTS.get(name, ()),
    )
    for name, evidence in EVIDENCE.items()
]

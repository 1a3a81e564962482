"""What `verified_spectral.symbolic` derives, against the printed forms and exact arithmetic."""

from functools import cache
from typing import Any

from flint import fmpq
from sympy import Eq, Rational, log, symbols

from proofs_check import Claim, Enumeration, Identity, RealInequality, Scale, Vary
from proofs_check.engine.evaluation import value
from proofs_check.exact.automata import Weighted, weighted
from proofs_check.exact.cases import every
from proofs_check.statements.symbols import GEOMETRIC, RATE, SIZES, in_exponent
from verified_spectral.symbolic import Family, derive, formulas, leading_term
from verified_spectral.symbolic.formulas import L, S, delta, epsilon, error, kappa, t, x

_SOURCE = "Symbolic derivations"
p, q = symbols("p q", real=True)


def _comparison(name: str, reading: str, given: list[Any], show: Any, *mutants: Any) -> Claim:
    return Claim(
        id=f"project.symbolic.{name}",
        source=_SOURCE,
        reading=reading,
        evidence=RealInequality(given=given, show=show),
        mutants=mutants or [Scale(by=Rational(1, 2))],
    )


def _sides(name: str) -> tuple[Any, Any]:
    derivation = derive(name)
    printed = formulas.sharpened_radius if derivation.printed is None else derivation.printed
    return in_exponent(derivation.derived), in_exponent(printed)


def _at_most(name: str) -> Any:
    derived, printed = _sides(name)
    return derived <= printed


def _equal(name: str) -> Any:
    return Eq(*_sides(name), evaluate=False)


def _theorem6_gap() -> Any:
    """At L = 1, where t windows read t symbols."""
    derived, printed = (side.subs(L, 1) for side in _sides("theorem6"))
    third = sum(term for term in printed.args if term.has(x))
    return Eq(derived - printed, third / (kappa * epsilon - 1), evaluate=False)


_DOMAIN = [*SIZES, *GEOMETRIC]
_CONTROLLED = [epsilon > 0, kappa * epsilon > 1, t >= 1, formulas.d >= 1, x > 0, *RATE]

_COMPARISONS = (
    _comparison(
        "lemma2", "The derived η is at most the printed one.", GEOMETRIC, _at_most("lemma2")
    ),
    _comparison(
        "equation5", "The derived mean square is the printed one.", _DOMAIN, _equal("equation5")
    ),
    _comparison("theorem2", "The derived radius is the printed one.", _DOMAIN, _equal("theorem2")),
    _comparison(
        "theorem3",
        "The derived radius is at most the printed one.",
        _DOMAIN,
        _at_most("theorem3"),
        Scale(by=Rational(1, 4)),
    ),
    _comparison(
        "sharpened",
        "The derived sharpened radius is the stated one.",
        [*SIZES, S >= 1],
        _equal("sharpened"),
    ),
    _comparison(
        "theorem6",
        "At L = 1, the derived radius exceeds the printed one by its third term over κε − 1.",
        _CONTROLLED,
        _theorem6_gap(),
    ),
)


@cache
def two_state() -> Family:
    return Family.two_state(p, q)


def two_state_at(leave: Any, back: Any) -> Weighted:
    return weighted("1 0", f"{1 - leave} {leave}; 0 0", f"0 0; {back} {1 - back}")


def _closed_form_is_exact(leave: fmpq, back: fmpq, shift: int = 0) -> bool:
    model = two_state_at(leave, back)
    mixing, point = two_state().mixing(), {p: leave, q: back}
    return all(model.mu(k + shift) == value(mixing.C * mixing.theta**k, point) for k in range(1, 5))


_RATE = Claim(
    id="project.symbolic.two-state.rate",
    source=_SOURCE,
    reading="For the two-state chain, the derived θ is |1 − p − q|.",
    evidence=RealInequality(show=Eq(two_state().mixing().theta, abs(1 - p - q), evaluate=False)),
    mutants=[Scale(by=p)],
)

_FIFTHS = [fmpq(step, 5) for step in range(6)]

_TWO_STATE = Claim(
    id="project.symbolic.two-state",
    source=_SOURCE,
    reading="For the two-state chain, μ_k is exactly the derived Cθ^k.",
    evidence=Enumeration(cases=every(leave=_FIFTHS, back=_FIFTHS), holds=_closed_form_is_exact),
    steps=[_RATE],
    mutants=[Vary("μ_{k+1}", shift=1)],
)

_GROWTH = Claim(
    id="project.symbolic.two-state.growth",
    source=_SOURCE,
    reading="On the default basis, where L = 4 and d = 18, the derived sample size of the "
    "sharpened radius e has the leading term L²·d·ln(1/δ)/(2e²(p + q)²) as p + q → 0.",
    evidence=Identity(
        left=leading_term(two_state().sample_size(), vanishing=[p, q]),
        right=4**2 * 18 * log(1 / delta) / (2 * error**2 * (p + q) ** 2),
        given=[p > 0, q > 0, delta > 0, error > 0],
    ),
    mutants=[Scale(by=p + q)],
)

CLAIMS = (*_COMPARISONS, _TWO_STATE, _GROWTH)

"""Theorem 2, from Appendix D."""

from math import comb

from flint import fmpq
from sympy import Eq, Rational, log, sqrt

from proofs_check import (
    Claim,
    Counterexample,
    Enumeration,
    RealInequality,
    Scale,
    Substitute,
    Weaken,
    observed,
)
from proofs_check.engine.evaluation import Point, value
from proofs_check.evidence import Expression
from proofs_check.evidence.cases import Observation
from proofs_check.exact import processes
from proofs_check.exact.automata import Word, words
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import root
from proofs_check.statements.spectral.cesaro import ALGORITHM_2
from proofs_check.statements.spectral.concentration import INVERTED, SCALES
from proofs_check.statements.spectral.mixing import LEMMA_2
from proofs_check.statements.symbols import (
    DEVIATION,
    GEOMETRIC,
    SUMMABLE,
    T,
    eta,
    in_exponent,
    k,
    lipschitz,
    mean,
    quantile,
    u,
    v,
)
from verified_spectral.symbolic.formulas import C, L, delta, entry_radius, eta_bound, t, theta

HORIZON = Eq(T, t + L - 1)
_RADIUS = in_exponent(entry_radius)
_LAST_DISPLAY = sqrt(t + L - 1) * L / t * eta_bound * sqrt(log(1 / delta) / (2 * t))

WINDOWS = Claim(
    id="spectral.theorem2.windows",
    source="Appendix D",
    reading="The windows of length L that cover position k start in a range of at most L places.",
    evidence=RealInequality(
        given=[u <= k, k <= u + L - 1, v <= k, k <= v + L - 1], show=v - u + 1 <= L
    ),
    mutants=[Substitute(L, L - 1)],
)


def _entry_lipschitz(word: Word, length: int) -> Point:
    square = processes.lipschitz_square("ab", (("",), (word,)), length)
    return {lipschitz: root(square), L: len(word), t: length}


_LIPSCHITZ = Claim(
    id="spectral.theorem2.lipschitz",
    source="Appendix D",
    reading="Changing one symbol moves Ĥ(u, v) by at most |uv|/t.",
    evidence=Enumeration(
        cases=every(word=[w for size in (1, 2, 3) for w in words("ab", size)], length=[1, 3, 5]),
        show=lipschitz <= L / t,
        measure=_entry_lipschitz,
    ),
    steps=[WINDOWS],
    mutants=[Scale(by=Rational(9, 10))],
)


def _coin_tail_is_small(
    length: int, failure: fmpq, radius: Expression, window: int = 1, strict: bool = True
) -> Observation:
    """For a fair coin, which mixes with C = 1 and θ = ½; the word is a, or empty."""
    bound = value(radius, {t: length, L: window, C: 1, theta: fmpq(1, 2), delta: failure})
    gaps = {heads: window * (fmpq(heads, length) - fmpq(1, 2)) for heads in range(length + 1)}
    beyond = (heads for heads, gap in gaps.items() if (gap > bound if strict else gap >= bound))
    tail = fmpq(sum(comb(length, heads) for heads in beyond), 2**length)
    return observed(tail <= failure, threshold=bound, probability=tail)


def _last_display_holds(length: int, delta: fmpq) -> Observation:
    return _coin_tail_is_small(length, delta, _LAST_DISPLAY)


def _main_text_holds(length: int, word: Word, delta: fmpq) -> Observation:
    return _coin_tail_is_small(length, delta, entry_radius, len(word), strict=False)


_REWRITING = Claim(
    id="spectral.theorem2.last-display.repaired",
    source="Appendix D, repaired",
    reading="Given c ≤ L/t and Lemma 2's bound on η, Theorem 1 adds to the mean at most the "
    "radius that the theorem states. That is the last display without the extra 1/√t.",
    evidence=RealInequality(
        given=[*SCALES, *GEOMETRIC, L >= 0, t >= 1, HORIZON, lipschitz <= L / t, eta <= eta_bound],
        show=DEVIATION <= _RADIUS,
    ),
    mutants=[Scale(by=1 / sqrt(t))],
)

_SLIP = Claim(
    id="spectral.theorem2.last-display",
    source="Proof of Theorem 2, last display",
    reading="An entry exceeds its mean by (√(t + |uv| − 1)·|uv|/t)·(C/(θ(1 − θ)))·√(ln(1/δ)/(2t)) "
    "with probability at most δ, as transcribed.",
    evidence=Counterexample(
        at={"length": 22, "delta": fmpq(1, 2500)},
        control={"length": 4},
        holds=_last_display_holds,
    ),
    note="The model is a fair coin, with C = 1 and θ = ½, and the word is one symbol. The display "
    "has one factor 1/√t too many; the theorem does not.",
    repair=_REWRITING,
)

THEOREM_2 = Claim(
    id="spectral.theorem2",
    source="Theorem 2, as in Appendix D",
    reading="For a (C, θ)-mixing probabilistic automaton and L = |uv|, Ĥ(u, v) − H̄_t(u, v) is "
    "greater than (LC/(θ(1 − θ)))·√((1 + (L − 1)/t)·ln(1/δ)/(2t)) with probability at most δ; and "
    "likewise for the other tail.",
    evidence=RealInequality(
        given=[*SCALES, *GEOMETRIC, SUMMABLE, L >= 0, t >= 1, HORIZON, Eq(mean, 0)],
        using=[INVERTED, LEMMA_2, _LIPSCHITZ, _REWRITING],
        show=quantile <= _RADIUS,
    ),
    steps=[ALGORITHM_2, _SLIP],
    mutants=[Weaken(_LIPSCHITZ), Scale(by=theta)],
)

MAIN_TEXT = Claim(
    id="spectral.theorem2.main-text",
    source="Theorem 2, as in Section 3.3",
    reading="Theorem 2 holds with “at least the radius”, as transcribed, in place of “greater "
    "than the radius”.",
    evidence=Counterexample(
        at={"length": 1, "word": "", "delta": fmpq(1, 2)},
        control={"word": "a"},
        holds=_main_text_holds,
    ),
    note="For the empty word, the deviation and the radius are both 0. The supplement states the "
    "theorem with the strict inequality.",
    repair=THEOREM_2,
)

CLAIMS = (THEOREM_2, MAIN_TEXT)

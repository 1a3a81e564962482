"""Theorem 6, its counterexamples and its repair."""

from flint import arb, fmpq
from sympy import Rational, sqrt

from proofs_check import (
    Claim,
    Counterexample,
    Enumeration,
    RealInequality,
    Scale,
    Substitute,
    Summation,
    Weaken,
    observed,
)
from proofs_check.engine.evaluation import Number, Point, value
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids, processes
from proofs_check.exact.cases import every
from proofs_check.exact.control import Coupled, couplings
from proofs_check.exact.matrices import root, total
from proofs_check.statements.spectral import control_algebra
from proofs_check.statements.spectral.control import EXPECTATION, smoothing
from proofs_check.statements.spectral.control_moments import MEAN_SQUARE
from proofs_check.statements.symbols import (
    DEVIATION,
    GEOMETRIC,
    T,
    eta,
    k,
    lipschitz,
    quantile,
    r,
    u,
    v,
    w,
)
from verified_spectral.symbolic import formulas
from verified_spectral.symbolic.formulas import (
    C,
    C_bar,
    L,
    d,
    delta,
    epsilon,
    eta_bound,
    kappa,
    m_bar,
    m_tilde,
    t,
    theta,
    theta_bar,
    x,
)

# In the inequalities, w stands for ε^L and r for 1/(κε).
_DISCOUNT = [w > 0, r > 0, r < 1, t >= 1, d >= 1]
_SURE = sqrt(d) / (t * w * (1 - r))
_THIRD = eta_bound / w * sqrt(2 * d * x / t)
_LENGTH = 3

_WEIGHTS = Claim(
    id="spectral.theorem6.step1.weights",
    source="Appendix E, step 1",
    reading="With r = 1/(κε) and w = ε^L, the bounds r^s/w on the first N terms sum to "
    "(1 − r^N)/(w(1 − r)).",
    evidence=Summation(
        term=r**k / w, index=k, total=(1 - r**k) / (w * (1 - r)), given=[w > 0, r > 0, r < 1]
    ),
    mutants=[Scale(by=1 - r)],
)


def _spread(pair: Coupled, basis: grids.Basis, product: fmpq) -> Point:
    """How far apart any two estimates are, and any one from its mean."""
    damping, counts = smoothing(pair, product), processes.multiplicity(basis)
    window = processes.window(basis)
    trajectories = pair.environment.words(_LENGTH + window - 1)
    estimates = [{y: pair.estimate(z, y, _LENGTH, damping) for y in counts} for z in trajectories]
    targets = {word: pair.target(word, _LENGTH, damping) for word in counts}
    ranges = (c * max(e[y] for e in estimates) ** 2 for y, c in counts.items())
    errors = (total(c * (e[y] - targets[y]) ** 2 for y, c in counts.items()) for e in estimates)
    sizes = {lipschitz: total(ranges), quantile: max(errors)}
    sizes[u] = total(c * targets[y] ** 2 for y, c in counts.items())
    roots: dict[object, Number] = {name: root(s) for name, s in sizes.items()}
    return {**roots, d: counts.total(), t: _LENGTH, w: pair.exploration**window, r: 1 / product}


def _within_sure_radius(name: str, source: str, reading: str, show: object) -> Claim:
    return Claim(
        id=f"spectral.theorem6.{name}",
        source=source,
        reading=reading,
        evidence=Enumeration(
            cases=every(pair=couplings, basis=grids.BASES[:2], product=[fmpq(101, 100), fmpq(3)]),
            show=show,
            measure=_spread,
        ),
        steps=[control_algebra.TERMS, _WEIGHTS, control_algebra.SHORTER_WORDS, EXPECTATION],
        mutants=[Scale(by=Rational(1, 5))],
    )


_LIPSCHITZ = _within_sure_radius(
    "step1",
    "Appendix E, step 1",
    "‖Ĥ − H̃_t‖₂ has Lipschitz constant at most 2√d/(tε^L(1 − 1/(κε))). Here d is |U||V|, which "
    "can be more than Theorem 3's d.",
    lipschitz <= 2 * _SURE,
)
SURE = _within_sure_radius(
    "sure",
    "Theorem 6, repaired",
    "Each entry of Ĥ lies between 0 and 1/(tε^L(1 − 1/(κε))). So on every trajectory, "
    "‖Ĥ − H̃_t‖_F ≤ √d/(tε^L(1 − 1/(κε))), with d = |U||V|.",
    quantile <= _SURE,
)
VACUOUS = _within_sure_radius(
    "vacuous",
    "Theorem 6, repaired",
    "The same bound holds for ‖H̃_t‖_F itself, so the repaired radius is never smaller than the "
    "block that it is to locate.",
    u <= _SURE,
)

_DOMINATES = Claim(
    id="spectral.theorem6.dominates",
    source="Theorem 6, repaired",
    reading="If 32·t·ln(1/δ) ≥ 1, the third term with its factor restored is at least the bound "
    "that holds on every trajectory.",
    evidence=RealInequality(
        given=[*GEOMETRIC, *_DISCOUNT, 32 * t * x >= 1], show=_THIRD / (1 - r) >= _SURE
    ),
    mutants=[Weaken(32 * t * x >= 1, to=33 * t * x >= 1), Scale(by=1 - r)],
)

REPAIRED = Claim(
    id="spectral.theorem6.repaired",
    source="Theorem 6, repaired",
    reading="Divide the third term by 1 − 1/(κε). For δ ≤ 0.96, or whenever 32·t·ln(1/δ) ≥ 1, the "
    "bound then holds, even on every trajectory. It says nothing, since H̃_t itself is smaller.",
    evidence=RealInequality(
        given=[*GEOMETRIC, *_DISCOUNT, 32 * t * x >= 1, u >= 0, v >= 0],
        using=[SURE, _DOMINATES],
        show=quantile <= sqrt(u) + sqrt(v) + _THIRD / (1 - r),
    ),
    mutants=[Weaken(SURE), Substitute(r, 0)],
    note="In the formula, u and v are the radicands of the first two terms, w is ε^L and r is "
    "1/(κε). The proof avoids step 2.7, which is open.",
)


def _last_step(product: fmpq, restored: bool = False) -> Point:
    """With t = T = d = ε^L = C = 1, θ = ½ and ln(1/δ) = 2."""
    point = {t: 1, T: 1, d: 1, w: 1, C: 1, theta: fmpq(1, 2), x: 2, r: 1 / product}
    point |= {eta: value(eta_bound, point), lipschitz: value(2 * _SURE, point)}
    # The third term is divided by w, so a smaller w stands for the restored factor.
    return point | ({w: 1 - 1 / product} if restored else {})


_LAST_STEP = Claim(
    id="spectral.theorem6.step3",
    source="Proof of Theorem 6, step 3",
    reading="With step 1's Lipschitz constant c, η·c·√(t·ln(1/δ)/2) is at most the theorem's third "
    "term.",
    evidence=Counterexample(
        at={"product": fmpq(2)},
        control={"restored": True},
        show=DEVIATION <= _THIRD,
        measure=_last_step,
    ),
    note="`product` is κε, x is ln(1/δ) and w is ε^L. The factor 1/(1 − 1/(κε)) of step 1 is "
    "dropped.",
    repair=Claim(
        id="spectral.theorem6.step3.repaired",
        source="Appendix E, step 3, repaired",
        reading="With step 1's Lipschitz constant c and Lemma 4's bound on η, η·c·√(t·ln(1/δ)/2) "
        "is at most the third term divided by 1 − 1/(κε).",
        evidence=RealInequality(
            given=[
                *GEOMETRIC,
                *_DISCOUNT,
                x > 0,
                eta >= 1,
                eta <= eta_bound,
                lipschitz <= 2 * _SURE,
            ],
            show=DEVIATION.subs(T, t) <= _THIRD / (1 - r),
        ),
        mutants=[Scale(by=1 - r)],
    ),
)


def _event_is_rare(
    largest: Number, target: Number, chance: Number, point: Point, restored: bool
) -> Observation:
    """`largest` is the estimate on an event of this chance, and no other deviates more.

    With one state, both processes mix with C = 1 and θ = ½.
    """
    half = fmpq(1, 2)
    point = {**point, C: 1, C_bar: 1, theta: half, theta_bar: half, d: 1, m_tilde: target}
    radius = formulas.theorem6_radius
    if restored:
        radius = radius.subs(C, C / (1 - 1 / (kappa * epsilon)))
    threshold, excess = value(radius, point), chance / value(delta, point)
    return observed(
        not (largest - target > threshold and excess > 1),
        threshold=threshold,
        **{"deviation on the event": largest - target, "its probability over δ": excess},
    )


def _average_power(ratio: fmpq, length: int) -> arb:
    return (1 - arb(ratio) ** length) / ((1 - ratio) * length)


def _holds_with_many_actions(
    actions: int, least: fmpq, product: fmpq, length: int, failure: str, restored: bool = False
) -> Observation | None:
    """The event is that the likely action is not taken in the first t − 1 steps."""
    if actions * least > 1 or product <= 1:
        return None
    point = {L: 0, t: length, epsilon: least, kappa: product / least, m_bar: 1}
    return _event_is_rare(
        _average_power(1 / product, length),
        _average_power(actions * least / product, length),
        arb((actions - 1) * least) ** (length - 1),
        {**point, delta: _power(failure)},
        restored,
    )


def _holds_with_a_long_word(
    chance: fmpq, window: int, product: fmpq, length: int, failure: str, restored: bool = False
) -> Observation:
    """The event is that only a is observed."""
    largest, word = _average_power(1 / product, length), arb(chance) ** window
    point = {L: window, t: length, epsilon: 1, kappa: product, m_bar: word, delta: _power(failure)}
    event = arb(chance) ** (length + window - 1)
    return _event_is_rare(largest, largest * word, event, point, restored)


def _power(text: str) -> fmpq:
    base, exponent = text.split("^")
    return fmpq(base) ** int(exponent)


_STATEMENT = (
    "‖Ĥ − H̃_t‖₂ exceeds √(m̃/(tε^L(1 − 1/(κε)²))) + √((2m̄/(tε^(2L)))·(L + C̄/(1 − θ̄))) + "
    "(C/(θ(1 − θ)ε^L))·√(2d·ln(1/δ)/t) with probability at most δ."
)

THEOREM_6 = Claim(
    id="spectral.theorem6",
    source="Theorem 6",
    reading=f"For Algorithm 3, {_STATEMENT}",
    evidence=Counterexample(
        at={
            "actions": 100,
            "least": fmpq(199, 20_000),
            "product": fmpq(100_001, 100_000),
            "length": 20_000,
            "failure": "2^-440",
        },
        control={"restored": True},
        holds=_holds_with_many_actions,
    ),
    steps=[_LIPSCHITZ, MEAN_SQUARE, _LAST_STEP],
    note="There is one state and one observation, U = V = {ε}, C = C̄ = 1 and θ = θ̄ = ½. Every "
    "action but one has probability ε (`least`); `product` is κε and `failure` is δ. The event is "
    "that the remaining action is not taken in t − 1 steps.",
    repair=REPAIRED,
)

USUAL_DELTA = Claim(
    id="spectral.theorem6.usual-delta",
    source="Theorem 6, at δ = 0.01",
    reading="Theorem 6 holds at least for δ ≥ 0.01.",
    evidence=Counterexample(
        at={
            "actions": 1_000_000,
            "least": fmpq(24_999, 25_000_000_000),
            "product": fmpq(200_001, 200_000),
            "length": 100_000,
            "failure": "10^-2",
        },
        control={"restored": True},
        holds=_holds_with_many_actions,
    ),
    note="The model is that of `spectral.theorem6`, with more actions.",
    repair=REPAIRED,
)

LONG_WORD = Claim(
    id="spectral.theorem6.long-word",
    source="Theorem 6, with one action",
    reading="Theorem 6 holds at least when there is only one action.",
    evidence=Counterexample(
        at={
            "chance": fmpq(199, 200),
            "window": 500,
            "product": fmpq(60_001, 60_000),
            "length": 30_000,
            "failure": "2^-225",
        },
        control={"restored": True},
        holds=_holds_with_a_long_word,
    ),
    note="Each observation is a with this `chance`, U = {ε}, V = {a^L} for L = `window`, `product` "
    "is κ and `failure` is δ. The event is that only a is observed.",
    repair=REPAIRED,
)

CLAIMS = (THEOREM_6, VACUOUS, USUAL_DELTA, LONG_WORD)

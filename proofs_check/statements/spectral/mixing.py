"""Lemmas 2 and 6, from Appendix A. Lemmas 4 and 8 reuse the checks, with other cones."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from flint import fmpq
from sympy import Rational, symbols

from proofs_check import (
    Claim,
    Counterexample,
    Enumeration,
    Identity,
    RealInequality,
    Scale,
    Substitute,
    Summation,
    Vary,
    Weaken,
    observed,
)
from proofs_check.engine.evaluation import Point
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids, processes
from proofs_check.exact.automata import Weighted, weighted
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import total
from proofs_check.statements.spectral.matrix_symbols import (
    ONE,
    STOCHASTIC,
    ZERO,
    P,
    Q,
    alpha,
    alpha_1,
    beta,
    effect,
    nu,
)
from proofs_check.statements.symbols import GEOMETRIC, RATE, SUMMABLE, eta, k, r, u, v, w, y
from verified_spectral.symbolic.formulas import C, S, eta_bound, theta

Models = Callable[[], Iterable[Weighted]]

HORIZON = 5
_pair, _mu, _norm = symbols("eta_ij mu norm", real=True)

_SERIES = Claim(
    id="spectral.lemma2.geometric-series",
    source="Appendix A",
    reading="The first N terms of Cθ^k sum to C(1 − θ^N)/(1 − θ).",
    evidence=Summation(
        term=C * theta**k, index=k, total=C * (1 - theta**k) / (1 - theta), given=RATE
    ),
    mutants=[Scale(by=theta)],
)

GEOMETRIC_BOUND = Claim(
    id="spectral.lemma2.geometric-bound",
    source="Appendices A and D",
    reading="So if μ_k ≤ Cθ^k, every partial sum S of the μ_k is at most C/(1 − θ).",
    evidence=RealInequality(
        given=[C > 0, *RATE, C * (1 - theta**k) / (1 - theta) >= S], show=SUMMABLE
    ),
    steps=[_SERIES],
    mutants=[Scale(by=theta), Weaken(C > 0)],
)

LAST_STEP = Claim(
    id="spectral.lemma2.last-step",
    source="Appendix A, last display",
    reading="If C ≥ 1 and 0 < θ < 1, then 1 + C/(1 − θ) ≤ C/(θ(1 − θ)).",
    note="The paper asks only for C > 0, but μ₀ = 1 forces C ≥ 1.",
    evidence=RealInequality(given=GEOMETRIC, show=1 + C / (1 - theta) <= eta_bound),
    mutants=[Weaken(C >= 1, to=C > 0), Scale(by=theta)],
)

_PRINTED_SUM = Claim(
    id="spectral.lemma2.printed-sum",
    source="Appendix A, last display",
    reading="For a partial sum u of the θ^k, 1 + Cu ≤ (C/θ)(1 + θu).",
    evidence=RealInequality(given=GEOMETRIC, show=1 + C * u <= C / theta * (1 + theta * u)),
    mutants=[Weaken(C >= 1, to=C > 0)],
)

HOLDER = Claim(
    id="spectral.lemma2.holder",
    source="Appendices A and D",
    reading="Hölder's inequality for ℓ₁ and ℓ∞ survives one more coordinate, which is the step of "
    "its induction.",
    evidence=RealInequality(
        given=[abs(y) <= w * r, abs(v) <= r], show=abs(y + u * v) <= (w + abs(u)) * r
    ),
    mutants=[Weaken(abs(v) <= r, to=v <= r)],
)

_CENTRING = Claim(
    id="spectral.lemma2.centring",
    source="Appendix A, repaired",
    reading="If νβ = 0 and Pβ = β, an event's vector v may be centred: νPv = ½·νP(2v − β).",
    evidence=Identity(
        left=nu * P * effect,
        right=nu * P * (2 * effect - beta) / 2,
        rules=[(P * beta, beta), (nu * beta, ZERO)],
        instance=STOCHASTIC,
    ),
    mutants=[Weaken((nu * beta, ZERO))],
    note="The proof uses this for a difference ν of states, and 2v − β has norm at most 1.",
)


def _is_largest_gap(model: Weighted, horizon: int, factor: fmpq) -> Observation | None:
    """Compares η_{1,2} with the largest difference in probability over all events Z."""
    rivals = list(processes.rival_futures(model, horizon, 1, 2))
    futures = model.words(horizon - 1)
    events = [event for size in range(len(futures) + 1) for event in combinations(futures, size)]
    gaps = [
        abs(total(one.get(z, fmpq(0)) - other.get(z, fmpq(0)) for z in event))
        for one, other in rivals
        for event in events
    ]
    if not gaps:
        return None
    exact, formula = processes.pair_coefficient(model, horizon, 1, 2), factor * max(gaps)
    return observed(exact == formula, eta_12=exact, formula=formula)


_EVENTS = Claim(
    id="spectral.lemma2.total-variation.repaired",
    source="Appendix A, repaired",
    reading="η_{i,j} is the supremum over events Z, with no factor ½. The ½ that the proof needs "
    "comes from centring A_Zβ at β/2.",
    evidence=Enumeration(
        cases=every(model=grids.probabilistic, horizon=[2, 3]),
        holds=_is_largest_gap,
        options={"factor": fmpq(1)},
    ),
    steps=[_CENTRING],
    mutants=[Vary("with the factor ½", factor=fmpq(1, 2))],
)

_HALVED_EVENTS = Claim(
    id="spectral.lemma2.total-variation",
    source="Appendices A and C, the formula for η_{i,j}",
    reading="η_{i,j} is half of the supremum, over events Z, of the difference of Z's two "
    "conditional probabilities.",
    evidence=Counterexample(
        at={
            "model": weighted("1/2 1/2", "1 0; 0 0", "0 0; 0 1"),
            "horizon": 2,
            "factor": fmpq(1, 2),
        },
        control={"factor": fmpq(1)},
        holds=_is_largest_gap,
    ),
    note="Total variation is half the ℓ₁ distance, which is the whole supremum over events. The "
    "next inequality has a factor 2 to spare, so Lemmas 2 and 4 stand.",
    repair=_EVENTS,
)


def _pair_and_mu(model: Weighted, places: tuple[int, int], lag: int = 1) -> Point:
    now, later = places
    return {
        _pair: processes.pair_coefficient(model, HORIZON, now, later),
        _mu: model.mu(later - now - lag),
    }


def _eta_and_sum(model: Weighted, horizon: int) -> Point:
    return {eta: processes.eta(model, horizon), S: processes.sum_of_mu(model, horizon - 1)}


def eta_from_mu(lemma: str, source: str, models: Models, steps: Sequence[Claim]) -> Claim:
    pairs = Claim(
        id=f"{lemma}.pair",
        source=source,
        reading="η_{i,j} ≤ μ_{j−i−1}.",
        evidence=Enumeration(
            cases=every(model=models, places=list(combinations(range(1, HORIZON + 1), 2))),
            show=_pair <= _mu,
            measure=_pair_and_mu,
        ),
        steps=[_HALVED_EVENTS, _EVENTS, *steps],
        mutants=[Vary("μ_{j−i}", lag=0), Scale(by=Rational(4, 5))],
    )
    return Claim(
        id=f"{lemma}.sum",
        source=source,
        reading="η ≤ 1 + Σ_{k≥0} μ_k, which is sharper than the lemma.",
        evidence=Enumeration(
            cases=every(model=models, horizon=[2, HORIZON]), show=eta <= 1 + S, measure=_eta_and_sum
        ),
        steps=[pairs],
        mutants=[Substitute(S, S - 1)],
    )


def geometric_eta(summed: Claim, source: str, reading: str) -> Claim:
    return Claim(
        id=summed.id.removesuffix(".sum"),
        source=source,
        reading=reading,
        evidence=RealInequality(
            given=[*GEOMETRIC, SUMMABLE], using=[summed, LAST_STEP], show=eta <= eta_bound
        ),
        steps=[GEOMETRIC_BOUND, _PRINTED_SUM],
        mutants=[Weaken(summed), Weaken(C >= 1, to=C > 0)],
        note="With two or more states, μ₀ = 1 gives C ≥ 1. With one state the supremum is empty, "
        "and C ≥ 1 must be assumed.",
    )


ETA_SUM = eta_from_mu("spectral.lemma2", "Appendix A", grids.probabilistic, [HOLDER])
LEMMA_2 = geometric_eta(
    ETA_SUM,
    "Lemma 2",
    "If a probabilistic automaton has μ_k ≤ Cθ^k for all k, then η ≤ C/(θ(1 − θ)).",
)


def _is_within_bound(model: Weighted, factor: fmpq, rate: fmpq) -> Observation:
    exact, bound = processes.eta(model, HORIZON), factor / (rate * (1 - rate))
    return observed(exact <= bound, eta=exact, bound=bound)


_ONE_STATE = Claim(
    id="spectral.lemma2.one-state",
    source="Lemmas 2 and 4, in the special case of one state",
    reading="Any C > 0 with μ_k ≤ Cθ^k for all k gives η ≤ C/(θ(1 − θ)).",
    evidence=Counterexample(
        at={"model": weighted("1", "1/2", "1/2"), "factor": fmpq(1, 8), "rate": fmpq(1, 2)},
        control={"factor": fmpq(1)},
        holds=_is_within_bound,
    ),
    note="With one state there are no two starts, so μ_k is a supremum over the empty set and "
    "every C meets the hypothesis. But η is never below 1. Here `factor` is C and `rate` is θ.",
    repair=Claim(
        id="spectral.lemma2.one-state.repaired",
        source="Lemmas 2 and 4, repaired",
        reading="Assume C ≥ 1, as μ₀ = 1 forces with two or more states. The bound is then at "
        "least 1, which is the η of one state.",
        evidence=RealInequality(given=GEOMETRIC, show=eta_bound >= 1),
        mutants=[Weaken(C >= 1, to=C > 0)],
    ),
)

FACTORING = Claim(
    id="spectral.lemma6.factoring",
    source="Appendices A and C",
    reading="With P = A^s′ and Q = A^(s−s′), a state u takes P − βαQP to a difference of two "
    "states, times P.",
    evidence=Identity(
        left=alpha_1 * (P - beta * alpha * Q * P),
        right=(alpha_1 - alpha * Q) * P,
        rules=[(alpha_1 * beta, ONE)],
        instance=STOCHASTIC,
    ),
    mutants=[Weaken((alpha_1 * beta, ONE)), Substitute(P, P.T)],
)


def _distance_and_mu(model: Weighted, steps: int, extra: int) -> Point:
    gap = model.kernel**steps - model.final * model.state_after(steps + extra)
    return {_norm: model.cone.induced_norm(gap), _mu: model.mu(steps)}


def distance_to_rank_one(models: Models) -> Enumeration:
    return Enumeration(
        cases=every(model=models, steps=range(4), extra=[0, 1, 3]),
        show=_norm <= 2 * _mu,
        measure=_distance_and_mu,
    )


LEMMA_6 = Claim(
    id="spectral.lemma6",
    source="Lemma 6",
    reading="For a probabilistic automaton and s ≥ s′, ‖A^s′ − βαA^s‖_∞ ≤ 2μ_s′.",
    evidence=distance_to_rank_one(grids.probabilistic),
    steps=[FACTORING],
    mutants=[Scale(by=Rational(99, 100))],
)

CLAIMS = (LEMMA_2, _ONE_STATE, LEMMA_6)

"""Lemmas 1 to 3: what a finite expected log-likelihood Q* says of a chain's edges and classes."""

import sympy
from flint import arb, fmpq

from proofs_check import (
    Citation,
    Claim,
    Counterexample,
    Enumeration,
    RealInequality,
    Substitute,
    Vary,
    Weaken,
    observed,
)
from proofs_check.evidence import Expression
from proofs_check.evidence.cases import Observation
from proofs_check.statements.invite.chains import leaky, pairs
from proofs_check.statements.invite.law import THEOREM_5
from proofs_check.statements.invite.theta import Theta

# For a chain θ beside θ*: its least weight on the support of θ*, its least probability of a list
# that θ* can emit, ‖θ − θ*‖₁, and Q*(θ*) − Q*(θ).
least_weight, least_probability, distance, divergence = sympy.symbols(
    "least_weight least_probability distance divergence", real=True
)

Point = dict[Expression, object]


def logarithm(value: fmpq) -> fmpq | arb:
    return fmpq(0) if value == 1 else arb(value).log()


def least_values(truth: Theta, rival: Theta, a1: bool = True) -> Point | None:
    if a1 and not truth.meets_a1:
        return None
    return {
        least_weight: min(rival.weights[index] for index in truth.support),
        least_probability: min(rival.law.get(items, fmpq(0)) for items in truth.law),
    }


def _explains(truth: Theta, rival: Theta) -> bool:
    """Q*(θ) > −∞."""
    return truth.law.keys() <= rival.law.keys()


def _has_same_structure(truth: Theta, rival: Theta) -> bool:
    return truth.support <= rival.support and truth.decomposition == rival.decomposition


LEMMA_1 = Claim(
    id="invite.lemma1",
    source="Lemma 1",
    reading="Under A1 (π* > 0 and P* strongly connected), θ has every edge of θ* exactly when it "
    "gives every list of θ* a positive probability, that is, when Q*(θ) > −∞.",
    note="The supplement never defines A1. This meaning of it is our reading, from its uses.",
    evidence=Enumeration(
        cases=pairs,
        show=sympy.And(
            sympy.Implies(least_weight > 0, least_probability > 0),
            sympy.Implies(least_probability > 0, least_weight > 0),
        ),
        measure=least_values,
    ),
    mutants=[Vary("without A1", a1=False)],
)


def _structure_decides(truth: Theta, rival: Theta, classes: bool = True) -> Observation | None:
    if not all(truth.initial):
        return None
    structure = _has_same_structure(truth, rival) if classes else truth.support <= rival.support
    lost = sorted(truth.law.keys() - rival.law.keys())
    return observed(structure == _explains(truth, rival), impossible_lists=lost)


LEMMA_1_REDUCIBLE_REPAIRED = Claim(
    id="invite.lemma1.reducible.repaired",
    source="Lemma 1, for reducible chains",
    reading="If π* > 0, then Q*(θ) > −∞ exactly when θ has every edge of θ* and the same "
    "decomposition.",
    evidence=Enumeration(cases=pairs, holds=_structure_decides),
    mutants=[Vary("the decompositions may differ", classes=False)],
)

LEMMA_1_REDUCIBLE = Claim(
    id="invite.lemma1.reducible",
    source="Lemma 1, if carried to the reducible chains that Lemmas 3 and 4 discuss",
    reading="If θ has every edge of θ*, then every list of θ* is possible under θ.",
    evidence=Counterexample(
        at={"truth": leaky(fmpq(0)), "rival": leaky(fmpq(1, 2)), "classes": False},
        control={"truth": leaky(fmpq(1, 3))},
        holds=_structure_decides,
    ),
    repair=LEMMA_1_REDUCIBLE_REPAIRED,
    note="A further edge can open a closed class, so that a list which was complete must go on. "
    "Lemma 1 itself assumes A1, and is unaffected.",
)

p, q = sympy.symbols("p q", real=True)
_KL_TERM = p * sympy.log(p / q)

LEMMA_2_DIVERGENCE = Claim(
    id="invite.lemma2.divergence",
    source="Proof of Lemma 2",
    reading="For a list of probability p under θ* and q ≠ p under θ, p·ln p − p·ln q is the term "
    "p·ln(p/q) of KL(θ* ‖ θ), and that is greater than p − q.",
    evidence=RealInequality(
        given=[p > 0, q > 0, sympy.Ne(p, q)],
        show=sympy.Eq(p * sympy.log(p) - p * sympy.log(q), _KL_TERM) & (p - q < _KL_TERM),
    ),
    mutants=[Weaken(sympy.Ne(p, q)), Substitute(p - q, 0)],
    note="So Q*(θ) = Q*(θ*) − KL(θ* ‖ θ): the printed “∝ −KL” means up to an additive constant.",
)

GIBBS = Claim(
    id="invite.cited.gibbs",
    source="Gibbs' inequality",
    reading="The Kullback–Leibler divergence of two different laws is positive.",
    evidence=Citation(reference="Cover and Thomas, Elements of Information Theory, chapter 2"),
)


def _divergence(truth: Theta, rival: Theta, a1: bool = True) -> Point | None:
    if (a1 and not truth.meets_a1) or not _explains(truth, rival):
        return None
    return {
        distance: sum(abs(x - y) for x, y in zip(truth.weights, rival.weights, strict=True)),
        divergence: sum(p * logarithm(p / rival.law[items]) for items, p in truth.law.items()),
    }


LEMMA_2 = Claim(
    id="invite.lemma2",
    source="Lemma 2",
    reading="Under A1, θ* is the only maximiser of Q*.",
    evidence=Enumeration(
        cases=pairs, show=sympy.Implies(distance > 0, divergence > 0), measure=_divergence
    ),
    steps=[LEMMA_1, LEMMA_2_DIVERGENCE, GIBBS, THEOREM_5],
    mutants=[Vary("without A1", a1=False)],
)


def _finite_likelihood_finds_structure(
    truth: Theta, rival: Theta, any_start: bool = False
) -> bool | None:
    if not (any_start or all(truth.initial)) or not _explains(truth, rival):
        return None
    return _has_same_structure(truth, rival)


LEMMA_3_REPAIRED = Claim(
    id="invite.lemma3.repaired",
    source="Lemma 3, with π* > 0",
    reading="If π* > 0, then once every list of θ* has been seen, each θ of finite likelihood, and "
    "so the MLE, has every edge of θ* and the same decomposition.",
    evidence=Enumeration(cases=pairs, holds=_finite_likelihood_finds_structure),
    mutants=[Vary("π* may have zeros", any_start=True)],
)


def _maximiser_finds_structure(truth: Theta, maximiser: Theta) -> Observation | None:
    # Where there is one list only, a chain that gives it probability 1 is an MLE for every m.
    if len(truth.law) > 1 or maximiser.law != truth.law:
        return None
    return observed(
        _has_same_structure(truth, maximiser),
        law=truth.law,
        true_classes=truth.decomposition.closed_classes,
        fitted_classes=maximiser.decomposition.closed_classes,
    )


_CYCLE = Theta.of([1, 0, 0], [[0, 1, 0], [0, 0, 1], [1, 0, 0]])

LEMMA_3 = Claim(
    id="invite.lemma3",
    source="Lemma 3, read as holding without A1",
    reading="For large m, the MLE has every edge of θ* and the same decomposition, even if π* is 0 "
    "at some states.",
    evidence=Counterexample(
        at={"truth": _CYCLE, "maximiser": Theta.of([1, 0, 0], [[0, 1, 0], [0, 0, 1], [0, 1, 0]])},
        control={"maximiser": _CYCLE},
        holds=_maximiser_finds_structure,
    ),
    repair=LEMMA_3_REPAIRED,
    note="The lemma does not repeat A1, but the lemmas around it assume A1, and this chain breaks "
    "it. The supplement never defines A1; our reading is that π* > 0 and P* is strongly connected. "
    "Under that reading the lemma holds.",
)

CLAIMS = (LEMMA_1, LEMMA_1_REDUCIBLE, LEMMA_2, LEMMA_3)

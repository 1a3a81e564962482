"""Lemmas 4 to 6 and Theorem 6, in the repaired order: Lemma 5, then 4, then 6.

Assume A1, and let a subsequence of the MLEs θ̂ tend to θ′. Each formula is about an arbitrary list
that θ* can emit and an arbitrary small ε > 0, and holds, almost surely, from some point of the
subsequence on. The passages to the limit are cited; z3 checks the inequalities that join them.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import sympy
from flint import fmpq

from proofs_check import (
    Citation,
    Claim,
    Counterexample,
    Enumeration,
    RealInequality,
    Scale,
    Vary,
    Weaken,
    observed,
)
from proofs_check.engine.evaluation import number
from proofs_check.evidence.cases import Observation
from proofs_check.statements.invite import chains, oracles
from proofs_check.statements.invite.chains import leaky
from proofs_check.statements.invite.law import THEOREM_2, THEOREM_3
from proofs_check.statements.invite.supports import (
    LEMMA_1,
    LEMMA_2,
    Point,
    distance,
    divergence,
    least_probability,
    least_values,
    least_weight,
    logarithm,
)
from proofs_check.statements.invite.theta import Theta
from verified_spectral.checker.inputs.model import Word

# The list's probability under θ* and its frequency; its log-probability under θ̂ and under θ′;
# and the logarithm of its probability over π_i P_ij, where it starts with (i, j).
p, frequency, log_fit, log_limit, log_ratio = sympy.symbols(
    "p frequency log_fit log_limit log_ratio", real=True
)
# Q*(θ*), Q̂(θ*) and Q̂(θ̂). Then Q*(θ′) is `expected` − `divergence`.
expected, sample_true, sample_fit = sympy.symbols("expected sample_true sample_fit", real=True)
epsilon, lists, least_determinant = sympy.symbols("epsilon lists least_determinant", real=True)

_IS_MAXIMISER = sample_fit >= sample_true
# No term of Q̂ is positive, so Q̂ is at most any one of them.
_SETTING = [
    epsilon > 0,
    epsilon < p,
    log_fit <= 0,
    frequency <= 1,
    sample_fit <= frequency * log_fit,
    _IS_MAXIMISER,
]
_ABOVE_FLOOR = log_fit - log_ratio >= (expected - epsilon) / (p - epsilon)

LARGE_NUMBERS = Claim(
    id="invite.cited.slln",
    source="Displays (11) and (12)",
    reading="Each list's frequency tends to its probability, and Q̂(θ*) to Q*(θ*).",
    evidence=Citation(
        reference="Kolmogorov's strong law of large numbers",
        show=sympy.And(abs(frequency - p) <= epsilon, abs(sample_true - expected) <= epsilon),
    ),
    note="As transcribed, (12) has j < J₂; the proof needs and uses j > J₂.",
)


def _lists() -> Iterator[dict[str, Any]]:
    for chain in (*chains.loopless(3), *chains.loopless(4)):
        yield from ({"chain": chain, "items": items} for items in chain.law)


def _ratio_to_first_edge(chain: Theta, items: Word, edge: int = 0) -> Point | None:
    if len(items) < edge + 2:
        return None
    bound = chain.initial[items[0]] * chain.matrix[items[edge]][items[edge + 1]]
    return {log_ratio: logarithm(chain.law[items] / bound)} if bound else None


FIRST_EDGE = Claim(
    id="invite.lemma5.first-edge",
    source="Repaired proof of Lemma 5",
    reading="Without self-loops, a list that starts with (i, j) has probability at most π_i P_ij.",
    evidence=Enumeration(cases=_lists, show=log_ratio <= 0, measure=_ratio_to_first_edge),
    mutants=[Vary("the second edge bounds it too", edge=1)],
)

FLOOR = Claim(
    id="invite.lemma5.floor",
    source="Repaired proof of Lemma 5",
    reading="Since Q̂(θ̂) ≥ Q̂(θ*), the first edge (i, j) of each list of θ* has "
    "log(π̂_i P̂_ij) ≥ (Q*(θ*) − ε)/(p − ε), where p is that list's probability.",
    evidence=RealInequality(given=_SETTING, using=[LARGE_NUMBERS, FIRST_EDGE], show=_ABOVE_FLOOR),
    mutants=[Weaken(_IS_MAXIMISER), Weaken(FIRST_EDGE), Weaken(LARGE_NUMBERS)],
)

CLOSED = Claim(
    id="invite.cited.closed",
    source="Repaired proof of Lemma 5",
    reading="A lower bound on a sequence is one on its limit. Under A1 each edge of θ* starts a "
    "list, so floors under all first edges keep θ′ positive on the support of θ*.",
    evidence=Citation(
        reference="limits preserve weak inequalities",
        show=sympy.Implies(_ABOVE_FLOOR, least_weight > 0),
    ),
)

LEMMA_5 = Claim(
    id="invite.lemma5",
    source="Lemma 5",
    reading="Under A1, a limit θ′ of MLEs has every edge of θ*, and so Q*(θ′) > −∞.",
    evidence=RealInequality(
        given=_SETTING,
        using=[FLOOR, CLOSED, LEMMA_1],
        show=sympy.And(least_weight > 0, least_probability > 0),
    ),
    mutants=[Weaken(FLOOR), Weaken(LEMMA_1)],
    note="The printed proof cites Lemma 4, whose proof needs this lemma. This one does not.",
)


def _contains_its_centre(limit: Theta) -> Observation:
    radius = min(limit.weights)
    return observed(radius > 0, radius=radius)


weight, limit_weight, radius = sympy.symbols("weight limit_weight radius", real=True)
_INSIDE = abs(weight - limit_weight) < radius

NEIGHBOURHOOD_REPAIRED = Claim(
    id="invite.lemma4.neighbourhood.repaired",
    source="Proof of Lemma 4, the set Θ′",
    reading="Take as radius the least positive entry of θ′. Every θ within it has the edges of θ′.",
    evidence=RealInequality(given=[radius <= limit_weight, _INSIDE], show=weight > 0),
    mutants=[Weaken(_INSIDE, to=abs(weight - limit_weight) <= radius)],
)

NEIGHBOURHOOD = Claim(
    id="invite.lemma4.neighbourhood",
    source="Proof of Lemma 4, the set Θ′",
    reading="The sequence enters Θ′, the chains within less than min_i θ′_i of θ′.",
    evidence=Counterexample(
        at={"limit": Theta.of([1, 1], [[0, 1], [1, 0]])},
        control={"limit": Theta.of([1, 1], [[1, 1], [1, 1]])},
        holds=_contains_its_centre,
    ),
    repair=NEIGHBOURHOOD_REPAIRED,
    note="The diagonal of P is zero, so that radius is always 0 and Θ′ is empty.",
)


def _is_continuous_at(leak: fmpq, items: Word) -> Observation:
    """Along θ_ε, by formula (3) with ε a symbol. P is linear in ε."""
    low, high = (sympy.Matrix(leaky(fmpq(end)).matrix).applyfunc(str) for end in (0, 1))
    matrix = low + epsilon * (high - low)
    probability = sympy.Rational(1, len(low.row(0)))
    for k in range(1, len(items)):
        visited = list(items[:k])
        escape = sympy.eye(k) - matrix[visited, visited]
        probability *= escape.solve(matrix[visited, items[k]])[-1]
    limit = number(sympy.limit(probability, epsilon, sympy.Rational(str(leak))))
    value = leaky(leak).law.get(items, fmpq(0))
    return observed(limit == value, limit=limit, value=value)


def _least_determinant(truth: Theta, rival: Theta, a1: bool = True) -> Point | None:
    values = least_values(truth, rival, a1)
    if values is None:
        return None
    proper = (s for size in rival.states[1:] for s in combinations(rival.states, size))
    return values | {least_determinant: min(oracles.escape_matrix(rival, s).det() for s in proper)}


CONTINUITY_REPAIRED = Claim(
    id="invite.lemma4.continuity.repaired",
    source="Proof of Lemma 4, step 2",
    reading="Under A1, at a chain with every edge of θ*, I − Q is invertible for every proper set "
    "of states. So the likelihood is continuous there; by Lemma 5, proved first, θ′ is one.",
    evidence=Enumeration(
        cases=chains.pairs,
        show=sympy.Implies(least_weight > 0, least_determinant > 0),
        measure=_least_determinant,
    ),
    mutants=[Vary("without A1", a1=False)],
)

CONTINUITY = Claim(
    id="invite.lemma4.continuity",
    source="Proof of Lemma 4, step 2",
    reading="A limit of chains with the edges and the decomposition of θ* has them too, so a "
    "list's probability passes to the limit.",
    evidence=Counterexample(
        at={"leak": fmpq(0), "items": (0, 1, 2)},
        control={"leak": fmpq(1, 2)},
        holds=_is_continuous_at,
    ),
    repair=CONTINUITY_REPAIRED,
    note="In the witness, π is uniform, P₀₁ = P₂₀ = 1, P₁₀ = 1 − leak and P₁₂ = leak. An edge can "
    "vanish in the limit. That this does not happen to MLEs is Lemma 5, whose printed proof cites "
    "Lemma 4. Both lemmas stand once Lemma 5 is proved first.",
)

_CONVERGES = abs(log_fit - log_limit) <= epsilon

RATIONAL = Claim(
    id="invite.cited.continuous",
    source="Repaired proof of Lemma 4",
    reading="A rational function is continuous where its denominator is not zero, and its "
    "logarithm where it is positive. Under A1 a list holds every state, so (1) is such a function.",
    evidence=Citation(
        reference="Cramer's rule, and the continuity of quotients and of the logarithm",
        show=sympy.Implies(sympy.And(least_determinant > 0, least_probability > 0), _CONVERGES),
    ),
)

LEMMA_4 = Claim(
    id="invite.lemma4",
    source="Lemma 4",
    reading="Under A1, the probability of each list of θ* under θ̂ tends to that under θ′.",
    evidence=RealInequality(
        given=_SETTING, using=[LEMMA_5, CONTINUITY_REPAIRED, RATIONAL], show=_CONVERGES
    ),
    steps=[THEOREM_2, THEOREM_3, NEIGHBOURHOOD, NEIGHBOURHOOD_REPAIRED, CONTINUITY],
    mutants=[Weaken(LEMMA_5), Weaken(CONTINUITY_REPAIRED)],
    note="The printed proof fails at two steps. The lemma stands, after Lemma 5.",
)

# θ* emits finitely many lists; take the one whose term differs most.
_ERROR = abs(sample_fit - (expected - divergence))
_BY_WORST_LIST = [lists >= 1, lists * abs(frequency * log_fit - p * log_limit) >= _ERROR]
_ERROR_BOUND = lists * epsilon * (1 + abs(log_limit))

LEMMA_6 = Claim(
    id="invite.lemma6",
    source="Lemma 6",
    reading="Under A1, Q̂(θ̂) tends to Q*(θ′): it is a finite sum, and each of its terms converges.",
    evidence=RealInequality(
        given=[*_SETTING, *_BY_WORST_LIST],
        using=[LARGE_NUMBERS, LEMMA_4],
        show=_ERROR <= _ERROR_BOUND,
    ),
    mutants=[Weaken(LEMMA_4), Scale(by=sympy.Rational(1, 2))],
)

# ε is arbitrary. If Q*(θ′) were below Q*(θ*), a small ε would make the errors less than the gap.
_SMALL_ENOUGH = sympy.Implies(divergence > 0, _ERROR_BOUND + epsilon < divergence)

THEOREM_6 = Claim(
    id="invite.theorem6",
    source="Theorem 6",
    reading="Under A1, every limit θ′ of MLEs is θ*. The chains form a compact set, so the MLE "
    "is consistent.",
    evidence=RealInequality(
        given=[*_SETTING, *_BY_WORST_LIST, _SMALL_ENOUGH],
        using=[LARGE_NUMBERS, LEMMA_6, LEMMA_2],
        show=distance <= 0,
    ),
    mutants=[Weaken(LEMMA_2), Weaken(LEMMA_6)],
    note="This is about the global maximiser without a penalty. `invite.fit` finds a local one.",
)

CLAIMS = (LEMMA_5, LEMMA_4, LEMMA_6, THEOREM_6)

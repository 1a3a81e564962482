"""Sections 3.1 and 3.2: Lemma 1, Remark 1 and Algorithm 2."""

from flint import fmpq
from sympy import ImmutableMatrix, Matrix, Rational

from proofs_check import (
    Claim,
    Counterexample,
    Enumeration,
    Identity,
    RealInequality,
    Scale,
    Vary,
    Weaken,
    observed,
)
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids, processes
from proofs_check.exact.automata import Weighted, weighted
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import is_irreducible, stationary, total
from proofs_check.statements import cited
from proofs_check.statements.spectral.background import FORGETFUL, STICKY, irreducible_is_minimal
from proofs_check.statements.symbols import u, v
from verified_spectral.symbolic.formulas import t


def all_models() -> tuple[Weighted, ...]:
    return *grids.probabilistic(), *grids.signed()


def _marginal_is_a_power(model: Weighted, steps: int, extra: int = 0) -> bool:
    return all(
        total(model.weight(past + word) for past in model.words(steps))
        == model.weight_after(steps + extra, word)
        for word in model.words_up_to(2)
    )


_MARGINAL = Claim(
    id="spectral.lemma1.marginal",
    source="Section 3.1",
    reading="The sum of f(uw) over all words u of length s is αA^s·A_wβ.",
    evidence=Enumeration(cases=every(model=all_models, steps=range(4)), holds=_marginal_is_a_power),
    mutants=[Vary("A^(s+1)", extra=1)],
)

_CONVEX = Claim(
    id="spectral.lemma1.convex",
    source="Section 3.1",
    reading="A running average of probabilities is a probability.",
    evidence=RealInequality(
        given=[t >= 1, u >= 0, u <= 1, v >= 0, v <= 1],
        show=((t * u + v) / (t + 1) >= 0) & ((t * u + v) / (t + 1) <= 1),
    ),
    mutants=[Weaken(v <= 1)],
)


def _average_is_computed(model: Weighted, length: int, shift: int = 0) -> bool:
    averaged = model.averaged(length + shift)
    pasts = model.words_up_to(length - 1)
    return averaged.has_backward_cone and all(
        total(model.weight(past + word) for past in pasts) / length == averaged.weight(word)
        for word in model.words_up_to(2)
    )


CESARO = Claim(
    id="spectral.lemma1.cesaro",
    source="Lemma 1; Section 4",
    reading="The Cesàro average f̄_t is computed by the same automaton started at ᾱ_t, which is "
    "again probabilistic, or stochastic with the same cone.",
    evidence=Enumeration(
        cases=every(model=all_models, length=[1, 2, 4]), holds=_average_is_computed
    ),
    steps=[_MARGINAL, _CONVEX],
    mutants=[Vary("an average over t + 1 steps", shift=1)],
)


def _rank_is_kept(model: Weighted, length: int, in_the_limit: bool = False) -> bool | None:
    law = stationary(model.kernel)
    if in_the_limit and law is not None:
        return model.started_at(law).hankel_rank == model.hankel_rank
    return model.averaged(length).hankel_rank == model.hankel_rank


SAME_RANK = Claim(
    id="spectral.lemma1.repaired",
    source="Lemma 1, repaired",
    reading="f̄_t is computed by the automaton started at ᾱ_t, and for every finite t its Hankel "
    "matrix has the rank of f's. So that automaton is minimal if the original is.",
    evidence=Enumeration(
        cases=every(model=grids.probabilistic, length=[2, 3, 4, 6]), holds=_rank_is_kept
    ),
    steps=[CESARO, cited.FLIESS],
    mutants=[Vary("t = ∞", in_the_limit=True)],
)

LEMMA_1 = Claim(
    id="spectral.lemma1",
    source="Lemma 1",
    reading="f̄_t is computed by the automaton started at ᾱ_t, and that automaton is minimal if "
    "the original is irreducible.",
    evidence=Counterexample(
        at={"model": weighted("1 0", "1/2 1/2; 1/2 1/2"), "length": 2},
        control={"model": STICKY},
        holds=irreducible_is_minimal,
    ),
    note="Only the last sentence fails. The Cesàro identity, which the rest of the paper uses, "
    "holds.",
    repair=SAME_RANK,
)


def _has_one_stationary_law(model: Weighted, irreducible_only: bool = True) -> bool | None:
    if irreducible_only and not is_irreducible(model.kernel):
        return None
    return stationary(model.kernel) is not None


REMARK_1 = Claim(
    id="spectral.remark1",
    source="Remark 1",
    reading="An irreducible automaton has one stationary law, and averaging keeps its rank.",
    evidence=Enumeration(cases=every(model=grids.probabilistic), holds=_has_one_stationary_law),
    steps=[SAME_RANK],
    mutants=[Vary("reducible automata too", irreducible_only=False)],
)

_start = ImmutableMatrix([[1 + (t - 1) / 2, (t - 1) / 2]]) / t
_emit = ImmutableMatrix([[1, 1], [0, 0]]) * Rational(1, 2)

_DETERMINANT = Claim(
    id="spectral.remark1.determinant",
    source="Remark 1, a counterexample",
    reading="For the automaton that emits its state and then draws it afresh, the block of H̄_t "
    "on {ε, a} has determinant −(t + 1)/(4t²).",
    evidence=Identity(
        left=Matrix(2, 2, lambda i, j: sum(_start * _emit ** (i + j))).det(),
        right=-(t + 1) / (4 * t**2),
        given=[t >= 1],
    ),
    mutants=[Scale(by=t)],
    note="So σ₂ falls like 1/t.",
)


def _limit_keeps_rank(model: Weighted) -> Observation | None:
    law = stationary(model.kernel)
    if law is None or not is_irreducible(model.kernel) or model.hankel_rank < model.size:
        return None
    limit = model.started_at(law).hankel_rank
    return observed(limit == model.size, rank=model.size, **{"stationary rank": limit})


def _nears_stationary(model: Weighted, length: int, power: int = 1) -> bool | None:
    law = stationary(model.kernel)
    if law is None:
        return None
    averaged, limit = model.averaged(length), model.started_at(law)
    allowed = processes.sum_of_mu(model, length) / fmpq(length) ** power
    return all(abs(averaged.weight(w) - limit.weight(w)) <= allowed for w in model.words_up_to(2))


LEARNING = Claim(
    id="spectral.remark1.learning",
    source="Remark 1, read as a condition for learning",
    reading="For a minimal, irreducible automaton, H̄_t keeps its rank as t → ∞, so that a "
    "shrinking error suffices to learn it.",
    evidence=Counterexample(
        at={"model": FORGETFUL}, control={"model": STICKY}, holds=_limit_keeps_rank
    ),
    steps=[_DETERMINANT],
    note="The remark is right for each finite t. But here σ₂(H̄_t) falls like 1/t, faster than the "
    "error of 1/√t, so the second state is never seen.",
    repair=Claim(
        id="spectral.remark1.learning.repaired",
        source="Remark 1, repaired",
        reading="Each entry of H̄_t is within Σμ_k/t of the stationary one. So σ_n(H̄_t) stays "
        "away "
        "from 0 when the automaton started at its stationary law is minimal.",
        evidence=Enumeration(
            cases=every(model=grids.probabilistic, length=[1, 3, 10]), holds=_nears_stationary
        ),
        steps=[cited.WEYL],
        mutants=[Vary("Σμ_k/t²", power=2)],
    ),
)


def _is_unbiased(model: Weighted, basis: grids.Basis, length: int, averaged: bool = True) -> bool:
    target = model.averaged(length if averaged else 1).hankel(*basis)
    return bool(processes.expected_estimate(model, basis, length) == target)


ALGORITHM_2 = Claim(
    id="spectral.algorithm2",
    source="Algorithm 2",
    reading="Ĥ(u, v), the share of the first t positions at which uv starts, has expectation "
    "H̄_t(u, v).",
    evidence=Enumeration(
        cases=every(model=all_models, basis=grids.BASES, length=[3]), holds=_is_unbiased
    ),
    steps=[CESARO],
    mutants=[Vary("H in place of H̄_t", averaged=False)],
    note="The transcription lacks the algorithm's formula; this one is from Section 3.4.",
)

CLAIMS = (LEMMA_1, REMARK_1, LEARNING, ALGORITHM_2)

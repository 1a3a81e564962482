"""Appendix C and Theorem 5: the mixing and concentration of signed automata."""

from itertools import combinations

from flint import fmpq_mat
from sympy import Rational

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
from proofs_check.exact import grids
from proofs_check.exact.automata import Weighted, chain
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import dobrushin, matrix, rows, scalar, second_modulus, total
from proofs_check.statements.spectral import eigenvalues, mixing
from proofs_check.statements.spectral.geometry import EXISTENCE, FIXED_FINAL, LEMMA_3
from proofs_check.statements.spectral.matrix_symbols import (
    ONE,
    STOCHASTIC,
    ZERO,
    A,
    Q,
    alpha,
    alpha_1,
    beta,
    nu,
)
from proofs_check.statements.spectral.matrixwise import matrix_radius
from proofs_check.statements.spectral.variance import mean_square
from proofs_check.statements.symbols import r, u, v, w

ETA_SUM = mixing.eta_from_mu("spectral.lemma4", "Appendix C", grids.signed, [LEMMA_3])
LEMMA_4 = mixing.geometric_eta(
    ETA_SUM,
    "Lemma 4",
    "If a stochastic automaton has μ_k ≤ Cθ^k for all k, in the norm of some backward cone, then "
    "η ≤ C/(θ(1 − θ)).",
)

_ON_ROWS = Claim(
    id="spectral.lemma7.invariance.repaired",
    source="Proof of Lemma 7, repaired",
    reading="If νᵀβ = 0, then νᵀAβ = 0.",
    evidence=Identity(
        left=nu * A * beta,
        right=ZERO,
        rules=[(A * beta, beta), (nu * beta, ZERO)],
        instance=STOCHASTIC,
    ),
    mutants=[Weaken((A * beta, beta))],
)


def _columns_keep_the_sum(kernel: fmpq_mat, difference: fmpq_mat) -> Observation | None:
    image = total((kernel * difference.transpose()).entries())
    return None if total(difference.entries()) else observed(image == 0, **{"(Aν)ᵀβ": image})


INVARIANCE = Claim(
    id="spectral.lemma7.invariance",
    source="Proof of Lemma 7",
    reading="If νᵀβ = 0, then (Aν)ᵀβ = 0.",
    evidence=Counterexample(
        at={"kernel": matrix("1 0; 1 0"), "difference": matrix("1 -1")},
        control={"kernel": eigenvalues.SYMMETRIC},
        holds=_columns_keep_the_sum,
    ),
    note="States are rows, so A acts on them from the right.",
    repair=_ON_ROWS,
)

_PRODUCT = Claim(
    id="spectral.lemma7.induction",
    source="Proof of Lemma 7",
    reading="If k steps shrink a norm by u and one more by r, then k + 1 steps shrink it by ur.",
    evidence=RealInequality(given=[r >= 0, v <= u, w <= r * v], show=w <= u * r),
    mutants=[Weaken(r >= 0)],
)


def _all_chains() -> list[Weighted]:
    return [*map(chain, grids.kernels()), *grids.signed()]


def _gamma_bounds_mu(model: Weighted, steps: int, on_rows: bool = True) -> bool:
    gamma = model.cone.contraction(model.kernel if on_rows else model.kernel.transpose())
    return bool(model.mu(steps) <= gamma**steps)


GAMMA = Claim(
    id="spectral.lemma7.repaired",
    source="Lemma 7 and Remark 4, repaired",
    reading="Define γ_β with νᵀA in place of Aν. Then γ_β = μ₁, and μ_k ≤ γ_β^k.",
    evidence=Enumeration(cases=every(model=_all_chains, steps=[1, 2, 3]), holds=_gamma_bounds_mu),
    steps=[_ON_ROWS, _PRODUCT],
    mutants=[Vary("the transpose lost", on_rows=False)],
)


def _printed_gamma_bounds_mu(kernel: fmpq_mat) -> Observation:
    """On the orthant, the ν of norm 1 that sum to 0 are mixtures of the (e_i − e_j)/2."""
    gamma, mu = dobrushin(kernel.transpose()), dobrushin(kernel)
    return observed(mu <= gamma, **{"γ_β": gamma, "μ₁": mu})


LEMMA_7 = Claim(
    id="spectral.lemma7",
    source="Lemma 7",
    reading="μ_k ≤ γ_β^k, where γ_β is the largest ‖Aν‖_{β,*}/‖ν‖_{β,*} with νᵀβ = 0.",
    evidence=Counterexample(
        at={"kernel": matrix("0 0 1; 1/3 1/3 1/3; 1/3 1/3 1/3")},
        control={"kernel": eigenvalues.SYMMETRIC},
        holds=_printed_gamma_bounds_mu,
    ),
    steps=[INVARIANCE],
    note="The cone is the orthant. A transpose is missing from the definition of γ_β.",
    repair=GAMMA,
)

REMARK_4 = Claim(
    id="spectral.remark4",
    source="Remark 4, first part",
    reading="If a stochastic automaton has |λ₂| < 1, there is a C with μ_k ≤ C|λ₂|^k for all k.",
    evidence=eigenvalues.REMARK_2.evidence,
    note="This is Remark 2 again, since a probabilistic automaton is stochastic.",
    repair=eigenvalues.ABOVE_THE_EIGENVALUE,
)


def _printed_gamma_is_a_rate(kernel: fmpq_mat) -> Observation:
    """μ_k is at least |λ₂|^k, so no rate is below |λ₂|."""
    gamma, modulus = dobrushin(kernel.transpose()), second_modulus(kernel)
    return observed(not gamma < modulus, **{"γ_β": gamma, "|λ₂|": modulus})


REMARK_4_GAMMA = Claim(
    id="spectral.remark4.gamma",
    source="Remark 4, second part",
    reading="If γ_β < 1, defined with Aν, there is a C with μ_k ≤ C·γ_β^k for all k.",
    evidence=Counterexample(
        at={"kernel": matrix("0 1/3 2/3; 1/3 1/3 1/3; 2/3 0 1/3")},
        control={"kernel": eigenvalues.SYMMETRIC},
        holds=_printed_gamma_is_a_rate,
    ),
    note="μ_k is at least |λ₂|^k, and here γ_β is below |λ₂|. The definition is that of Lemma 7, "
    "and lacks the same transpose.",
    repair=GAMMA,
)


def _difference_contracts(
    kernel: fmpq_mat, first: fmpq_mat, second: fmpq_mat
) -> Observation | None:
    model = chain(kernel)
    if max(map(model.cone.dual_norm, (first, second))) > 1:
        return None
    left = model.cone.dual_norm((first - second) * kernel)
    right = model.mu(1) * model.cone.dual_norm(first - second)
    return observed(left <= right, left=left, right=right)


def _balanced_differences_contract(model: Weighted, steps: int, balanced: bool = True) -> bool:
    states = rows(model.cone.states)
    ball = [
        *states,
        *(-state for state in states),
        *((a - b) / 2 for a, b in combinations(states, 2)),
    ]
    return all(
        model.cone.dual_norm(gap * model.kernel**steps)
        <= model.mu(steps) * model.cone.dual_norm(gap)
        for gap in (a - b for a, b in combinations(ball, 2))
        if not balanced or scalar(gap * model.final) == 0
    )


_BALANCE = Claim(
    id="spectral.lemma8.balance",
    source="Proof of Lemma 8, repaired",
    reading="The two vectors that the proof compares, u and (uβ)·αQ, have the same product with β.",
    evidence=Identity(
        left=alpha_1 * beta * alpha * Q * beta,
        right=alpha_1 * beta,
        rules=[(Q * beta, beta), (alpha * beta, ONE)],
        instance=STOCHASTIC,
    ),
    mutants=[Weaken((Q * beta, beta))],
)

_BALANCED = Claim(
    id="spectral.lemma8.contraction.repaired",
    source="Proof of Lemma 8, repaired",
    reading="If u₁ᵀβ = u₂ᵀβ, then ‖(u₁ − u₂)ᵀA^k‖_{β,*} ≤ μ_k·‖u₁ − u₂‖_{β,*}. The proof's two "
    "vectors meet that condition.",
    evidence=Enumeration(
        cases=every(model=grids.signed, steps=[1, 2]), holds=_balanced_differences_contract
    ),
    steps=[_BALANCE],
    mutants=[Vary("without u₁ᵀβ = u₂ᵀβ", balanced=False)],
)

_UNBALANCED = Claim(
    id="spectral.lemma8.contraction",
    source="Proof of Lemma 8, last display",
    reading="For all u₁ and u₂ of dual norm at most 1, ‖(u₁ − u₂)ᵀA^k‖_{β,*} ≤ μ_k·‖u₁ − "
    "u₂‖_{β,*}.",
    evidence=Counterexample(
        at={"kernel": matrix("1/2 1/2; 1/2 1/2"), "first": matrix("1 0"), "second": matrix("-1 0")},
        control={"second": matrix("0 1")},
        holds=_difference_contracts,
    ),
    note="μ_k governs only differences that are orthogonal to β. The lemma itself holds.",
    repair=_BALANCED,
)

LEMMA_8 = Claim(
    id="spectral.lemma8",
    source="Lemma 8",
    reading="For any backward cone and s ≥ s′, ‖A^s′ − βαA^s‖_β ≤ 2μ_s′.",
    evidence=mixing.distance_to_rank_one(grids.signed),
    steps=[mixing.FACTORING, LEMMA_3, _UNBALANCED, _BALANCED],
    mutants=[Scale(by=Rational(99, 100))],
)

MEAN_SQUARE = mean_square("spectral.theorem5", "Section 4.2", grids.signed, [LEMMA_3, LEMMA_8])

THEOREM_5 = Claim(
    id="spectral.theorem5",
    source="Theorem 5",
    reading="Theorem 3's bound holds for a stochastic automaton that is (C, θ)-mixing in the norm "
    "of some backward cone.",
    evidence=matrix_radius(LEMMA_4, MEAN_SQUARE),
    steps=[EXISTENCE, FIXED_FINAL, mixing.GEOMETRIC_BOUND],
    mutants=[Weaken(LEMMA_4)],
)

CLAIMS = (LEMMA_4, REMARK_4, REMARK_4_GAMMA, LEMMA_7, LEMMA_8, THEOREM_5)

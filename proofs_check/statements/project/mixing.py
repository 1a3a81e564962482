"""Mixing from a few powers, and the sharpened radius."""

from itertools import combinations

from flint import fmpq, fmpq_mat
from sympy import sqrt

from proofs_check import Claim, Enumeration, Identity, RealInequality, Substitute, Vary, Weaken
from proofs_check.exact import grids, processes
from proofs_check.exact.automata import Weighted, chain
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import dobrushin, stationary, total
from proofs_check.statements.spectral import matrixwise, mixing, signed, variance
from proofs_check.statements.spectral.concentration import INVERTED, SCALES
from proofs_check.statements.spectral.entrywise import HORIZON
from proofs_check.statements.spectral.matrix_symbols import STOCHASTIC, A, P, alpha
from proofs_check.statements.symbols import (
    DEVIATION,
    SIZES,
    eta,
    in_exponent,
    lipschitz,
    quantile,
    r,
    u,
    v,
    w,
)
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.checker.mixing import rates as checker
from verified_spectral.symbolic import formulas
from verified_spectral.symbolic.formulas import C, L, S, d, t, x

_TERMS = 24


def _chains() -> list[Weighted]:
    return [*map(chain, grids.kernels()[::3]), *grids.signed()[::3]]


def _is_submultiplicative(model: Weighted, overlap: int = 0) -> bool:
    steps = range(overlap, 4)
    return model.mu(1) <= 1 and all(
        model.mu(j + k - overlap) <= model.mu(j) * model.mu(k) for j in steps for k in steps
    )


_PRODUCTS = Claim(
    id="project.mixing.submultiplicative",
    source="Theory: mixing",
    reading="μ_{j+k} ≤ μ_j·μ_k and μ₁ ≤ 1.",
    evidence=Enumeration(cases=every(model=_chains), holds=_is_submultiplicative),
    steps=[signed.GAMMA],
    mutants=[Vary("μ_{j+k−1} ≤ μ_j·μ_k", overlap=1)],
)

_SUM = Claim(
    id="project.mixing.sum",
    source="Theory: mixing",
    reading="If S ≤ u + rS and r < 1, then S ≤ u/(1 − r).",
    evidence=RealInequality(given=[r < 1, u + r * S >= S], show=u / (1 - r) >= S),
    mutants=[Weaken(r < 1, to=(r < 1) | (r > 1)), Substitute(r, r**2)],
    note="A partial sum S of the μ_k is at most u + rS, where u sums the first K and r = μ_K.",
)

_RATE = Claim(
    id="project.mixing.rate",
    source="Theory: mixing",
    reading="If μ_k = u is at most C·v for v = θ^k, and μ_K = r is at most w = θ^K, then ur is at "
    "most Cθ^(k+K).",
    evidence=RealInequality(given=[u >= 0, r >= 0, u <= C * v, r <= w], show=u * r <= C * v * w),
    mutants=[Weaken(r <= w)],
    note="Since μ_{k+K} ≤ ur, the bound spreads from the first K powers to all.",
)


def _rounded_down_brackets(kernel: fmpq_mat, unit: int, deficits: int = 2) -> bool:
    power = kernel**2
    table = [[fmpq((entry * unit).floor(), unit) for entry in row] for row in power.tolist()]
    bound = 1 - min(total(map(min, a, b)) for a, b in combinations(table, 2))
    deficit = max(1 - total(row) for row in table)
    return bool(dobrushin(power) <= bound <= dobrushin(power) + deficits * deficit)


_ROUNDING = Claim(
    id="project.mixing.rounding",
    source="Theory: mixing",
    reading="If 0 ≤ M ≤ A^k, then 1 − min_{i,j} Σ_l min(M_il, M_jl) is at least μ_k, and too large "
    "by at most twice the greatest deficit of a row.",
    evidence=Enumeration(
        cases=every(kernel=grids.kernels, unit=[3, 8]), holds=_rounded_down_brackets
    ),
    mutants=[Vary("once the deficit", deficits=1)],
)

_TELESCOPE = Claim(
    id="project.mixing.telescope",
    source="Theory: mixing",
    reading="p − pA^(k+1) is p − pA^k plus (p − pA)A^k, where P = A^k commutes with A.",
    evidence=Identity(
        left=alpha - alpha * P * A,
        right=(alpha - alpha * P) + (alpha - alpha * A) * P,
        rules=[(A * P, P * A)],
        instance=STOCHASTIC,
    ),
    mutants=[Weaken((A * P, P * A))],
)


def _is_near_stationary(kernel: fmpq_mat, with_sum: bool = True) -> bool | None:
    model, law = chain(kernel), stationary(kernel)
    if law is None or model.mu(4) == 1:
        return None
    series = processes.sum_of_mu(model, 4) / (1 - model.mu(4)) if with_sum else 1
    guess, norm = model.initial, model.cone.dual_norm
    return bool(norm(guess - law) <= series * norm(guess - guess * kernel))


_STATIONARY = Claim(
    id="project.mixing.stationary",
    source="Theory: mixing",
    reading="For any law p, ‖p − π‖₁ ≤ S·‖p − pA‖₁.",
    evidence=Enumeration(cases=every(kernel=grids.kernels), holds=_is_near_stationary),
    steps=[_TELESCOPE],
    mutants=[Vary("without S", with_sum=False)],
)


def _checker_covers_all_powers(model: Weighted, powers: list[int], early: int = 0) -> bool | None:
    checkpoints = [(power, model.mu(power + early)) for power in powers]
    series = checker.sum_bound(checkpoints)
    if series is None:
        return None
    constant, rate = checker.envelope(checkpoints, Node({"power": powers[-1], "theta": "1/100"}))
    return processes.sum_of_mu(model, _TERMS) <= series and all(
        model.mu(k) <= constant * rate**k for k in range(_TERMS)
    )


MIXING = Claim(
    id="project.mixing",
    source="Theory: mixing",
    reading="If μ_K < 1, then Σμ_k ≤ (Σ_{r<K} μ_r)/(1 − μ_K), and μ_k ≤ Cθ^k for any θ with "
    "θ^K ≥ μ_K and C = max_{r<K} μ_r/θ^r. The checker's values, from a few powers, meet both.",
    evidence=Enumeration(
        cases=every(model=_chains, powers=[[1], [1, 2, 3], [2, 8]]),
        holds=_checker_covers_all_powers,
    ),
    steps=[_PRODUCTS, _SUM, _RATE, _ROUNDING, _STATIONARY],
    mutants=[Vary("each bound claimed one power early", early=1)],
)

_RADIUS = in_exponent(formulas.sharpened_radius)

_TAIL = Claim(
    id="project.sharpened.deviation",
    source="Theory: the sharpened radius",
    reading="With η ≤ 1 + S, Theorem 1 adds at most L(1 + S)·√((1 + (L − 1)/t)·d·ln(1/δ)/(2t)).",
    evidence=RealInequality(
        given=[*SCALES, *SIZES, HORIZON, lipschitz <= L * sqrt(d) / t, eta <= 1 + S],
        show=L * (1 + S) * sqrt(d) * sqrt((1 + (L - 1) / t) * x / (2 * t)) >= DEVIATION,
    ),
    mutants=[Substitute(S, S - 1)],
)

SHARPENED = Claim(
    id="project.sharpened",
    source="Theory: the sharpened radius",
    reading="With S ≥ Σμ_k, √((2L − 1 + 4S)·m/t) + L(1 + S)·√((1 + (L − 1)/t)·d·ln(1/δ)/(2t)) is a "
    "radius, for probabilistic and for signed automata.",
    evidence=RealInequality(
        given=[*SCALES, *SIZES, S >= 1, HORIZON, *matrixwise.DIMENSION],
        using=[INVERTED, mixing.ETA_SUM, matrixwise.LIPSCHITZ, variance.MEAN_SQUARE, _TAIL],
        show=quantile <= _RADIUS,
    ),
    steps=[signed.ETA_SUM, signed.MEAN_SQUARE],
    mutants=[Weaken(mixing.ETA_SUM), Weaken(matrixwise.LIPSCHITZ)],
)


def _error_is_within(model: Weighted, basis: grids.Basis, share: int = 1) -> bool:
    dimension = min(len(basis[0]) * len(basis[1]), 2 * processes.layers(basis))
    return all(
        share * square <= dimension for _, square in processes.square_errors(model, basis, 1)
    )


TRIVIAL = Claim(
    id="project.vacuous",
    source="Theory: setting",
    reading="The error never exceeds √d, so a radius of √d or more says nothing.",
    evidence=Enumeration(
        cases=every(model=grids.probabilistic, basis=grids.BASES), holds=_error_is_within
    ),
    mutants=[Vary("√(d/2)", share=2)],
)

CLAIMS = (MIXING, SHARPENED, TRIVIAL)

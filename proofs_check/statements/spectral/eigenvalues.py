"""Remark 2 and Corollary 1: mixing constants from the second eigenvalue."""

from flint import arb, fmpq, fmpq_mat
from sympy import ImmutableMatrix, ZeroMatrix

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
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import (
    diagonal,
    dobrushin,
    frobenius_square,
    identity,
    is_positive_definite,
    is_reversible,
    matrix,
    ones,
    second_modulus,
    stationary,
    total,
)
from proofs_check.statements import cited
from proofs_check.statements.spectral.matrix_symbols import UNIT, Q, n
from proofs_check.statements.spectral.mixing import LEMMA_2
from proofs_check.statements.symbols import k, r, u, v, w

NILPOTENT = matrix("0 1/2 1/2; 0 1/2 1/2; 1/2 0 1/2")
SYMMETRIC = matrix("3/4 1/4; 1/4 3/4")
_BIRTH_AND_DEATH = matrix("4/5 1/5 0; 4/5 0 1/5; 0 4/5 1/5")
_LONGEST_WAIT = 12


def _contracts_at(kernel: fmpq_mat, margin: fmpq) -> bool | None:
    """Some μ_K ≤ θ^K, for a θ at least `margin` above |λ₂|; then μ_k ≤ Cθ^k for all k."""
    modulus = second_modulus(kernel)
    rates = (fmpq(step, 16) for step in range(16))
    rate = next((rate for rate in rates if rate >= modulus + margin), None)
    if rate is None:
        return None
    return any(dobrushin(kernel ** (2**j)) <= rate ** (2**j) for j in range(_LONGEST_WAIT))


ABOVE_THE_EIGENVALUE = Claim(
    id="spectral.remark2.repaired",
    source="Remarks 2 and 4, repaired",
    reading="For every θ strictly between |λ₂| and 1 there is a C with μ_k ≤ Cθ^k for all k.",
    evidence=Enumeration(
        cases=every(kernel=grids.kernels), holds=_contracts_at, options={"margin": fmpq(1, 32)}
    ),
    steps=[cited.GELFAND],
    mutants=[Vary("θ = |λ₂|", margin=fmpq(0))],
)


def has_constant(kernel: fmpq_mat) -> Observation | None:
    """Decides whether μ_k/|λ₂|^k is bounded, for a kernel whose other eigenvalues are equal."""
    law, size = stationary(kernel), kernel.nrows()
    if law is None:
        return None
    value = (total(kernel[i, i] for i in range(size)) - 1) / (size - 1)
    nilpotent = (kernel - value * identity(size)) * (identity(size) - ones(size) * law)
    if any((nilpotent**2).entries()):
        return None
    shown: dict[str, object] = {"λ₂": value, "μ₁": dobrushin(kernel)}
    if value:
        ratios = [dobrushin(kernel**step) / abs(value) ** step for step in (1, 10, 100, 300)]
        shown["μ_k/|λ₂|^k at k = 1, 10, 100, 300"] = ratios
    return observed(not any(nilpotent.entries()), **shown)


REMARK_2 = Claim(
    id="spectral.remark2",
    source="Remark 2",
    reading="If |λ₂| < 1, there is a C with μ_k ≤ C|λ₂|^k for all k.",
    evidence=Counterexample(
        at={"kernel": NILPOTENT}, control={"kernel": SYMMETRIC}, holds=has_constant
    ),
    note="Here λ₂ = 0 but μ₁ > 0. The remark holds when A is diagonalisable.",
    repair=ABOVE_THE_EIGENVALUE,
)

_GROWTH = Claim(
    id="spectral.remark2.jordan.growth",
    source="Remark 2, a counterexample",
    reading="If Q² = 0, then (I + kQ)·r(I + Q) = r(I + (k + 1)Q).",
    evidence=Identity(
        left=(UNIT + k * Q) * r * (UNIT + Q),
        right=r * (UNIT + (k + 1) * Q),
        rules=[(Q * Q, ZeroMatrix(n, n))],
        instance={Q: ImmutableMatrix([[0, 1], [0, 0]])},
    ),
    mutants=[Weaken((Q * Q, ZeroMatrix(n, n)))],
    note="By induction, the k-th power of r(I + Q) is r^k(I + kQ). So its norm over r^k grows "
    "without bound, unless Q = 0.",
)

JORDAN = Claim(
    id="spectral.remark2.jordan",
    source="Remark 2, for λ₂ ≠ 0",
    reading="If 0 < |λ₂| < 1, there is a C with μ_k ≤ C|λ₂|^k for all k.",
    evidence=Counterexample(
        at={"kernel": matrix("0 0 1; 1/2 0 1/2; 1/2 1/2 0")},
        control={"kernel": SYMMETRIC},
        holds=has_constant,
    ),
    steps=[_GROWTH],
    note="λ₂ has a Jordan block, so the ratio grows linearly in k.",
    repair=ABOVE_THE_EIGENVALUE,
)


def _weighted_bound(kernel: fmpq_mat, steps: int, uniform: bool = False) -> bool | None:
    """2π_min·μ_k² ≤ λ^2k. In L²(π), y ≤ λ^2k unless y − (A − 1π)^2k is positive definite."""
    law = stationary(kernel)
    if law is None or not is_reversible(kernel):
        return None
    size = kernel.nrows()
    level = (fmpq(1, size) if uniform else 2 * min(law.entries())) * dobrushin(kernel**steps) ** 2
    gap = level * identity(size) - (kernel - ones(size) * law) ** (2 * steps)
    return not is_positive_definite(diagonal(law.entries()) * gap)


def _reversible_kernels() -> list[fmpq_mat]:
    """The grid's, and every walk on a path of three states in fifths."""
    fifths = [fmpq(step, 5) for step in range(1, 6)]
    paths = (
        fmpq_mat([[1 - up, up, 0], [down, 1 - down - on, on], [0, back, 1 - back]])
        for up in fifths
        for back in fifths
        for down in fifths
        for on in fifths
        if down + on <= 1
    )
    return [kernel for kernel in (*grids.kernels(), *paths) if is_reversible(kernel)]


_TWO_STARTS = Claim(
    id="spectral.corollary1.two-starts",
    source="Corollary 1, repaired",
    reading="In L²(1/π), half the difference of two point masses has norm at most 1/√(2π_min).",
    evidence=RealInequality(given=[w > 0, u >= w, v >= w], show=(1 / u + 1 / v) / 4 <= 1 / (2 * w)),
    mutants=[Scale(by=w)],
)

REVERSIBLE = Claim(
    id="spectral.corollary1.repaired",
    source="Corollary 1, repaired",
    reading="An irreducible, reversible chain has μ_k ≤ |λ₂|^k/√(2π_min). So Lemma 2 applies with "
    "C = 1/√(2π_min), and any θ > 0 that is at least |λ₂|.",
    evidence=Enumeration(
        cases=every(kernel=_reversible_kernels, steps=[1, 2, 5]), holds=_weighted_bound
    ),
    steps=[_TWO_STARTS, LEMMA_2],
    mutants=[Vary("C = √n", uniform=True)],
)


def _eta_within_root_n(kernel: fmpq_mat, horizon: int) -> Observation | None:
    """If each symbol names the edge taken, x_j shows the state after j − 1 steps.

    Every state can end the first edge, so η_{1,j} is at least μ_{j−2}.
    """
    modulus = second_modulus(kernel)
    if not is_reversible(kernel) or not 0 < modulus < 1:
        return None
    least = 1 + total(dobrushin(kernel**steps) for steps in range(horizon - 1))
    bound = arb(kernel.nrows()).sqrt() / (modulus * (1 - modulus))
    return observed(not least > bound, **{"|λ₂|": modulus, "η, at least": least, "bound": bound})


COROLLARY_1 = Claim(
    id="spectral.corollary1",
    source="Corollary 1",
    reading="For an aperiodic, irreducible and reversible chain, η ≤ √n/(|λ₂|(1 − |λ₂|)).",
    evidence=Counterexample(
        at={
            "kernel": matrix("3999/4000 1/4000 0; 1/10 3599/4000 1/4000; 0 1/10 9/10"),
            "horizon": 100,
        },
        control={"kernel": SYMMETRIC},
        holds=_eta_within_root_n,
    ),
    note="The chain starts uniformly, and each symbol names the edge taken. The constant √n is "
    "right for a uniform stationary law; in general it depends on the rarest state.",
    repair=REVERSIBLE,
)


def _mu_within_root_n(kernel: fmpq_mat) -> Observation | None:
    if not is_reversible(kernel):
        return None
    mu, square = dobrushin(kernel), kernel.nrows() * second_modulus(kernel) ** 2
    return observed(mu**2 <= square, **{"μ₁": mu, "nλ₂²": square})


ROOT_N = Claim(
    id="spectral.corollary1.mu",
    source="Proof of Corollary 1",
    reading="For an aperiodic, irreducible and reversible chain, μ_k ≤ √n·|λ₂|^k.",
    evidence=Counterexample(
        at={"kernel": _BIRTH_AND_DEATH}, control={"kernel": SYMMETRIC}, holds=_mu_within_root_n
    ),
    note="The change from ℓ₁ to ℓ₂ ignores that the stationary law is not uniform.",
    repair=REVERSIBLE,
)


def _l2_contracts(
    kernel: fmpq_mat, difference: fmpq_mat, on_rows: bool = False
) -> Observation | None:
    if not is_reversible(kernel) or total(difference.entries()):
        return None
    image = difference * (kernel if on_rows else kernel.transpose())
    ratio, square = (
        frobenius_square(image) / frobenius_square(difference),
        second_modulus(kernel) ** 2,
    )
    return observed(ratio <= square, **{"ratio of squared norms": ratio, "λ₂²": square})


def _weighted_l2_contracts(kernel: fmpq_mat, weighted: bool = True) -> bool | None:
    law, size = stationary(kernel), kernel.nrows()
    if law is None:
        return None
    scale = diagonal([1 / entry if weighted else fmpq(1) for entry in law.entries()])
    centred = (identity(size) - ones(size) * law) * kernel
    level = second_modulus(kernel) ** 2
    differences = (
        fmpq_mat([a]) - fmpq_mat([b]) for a in grids.laws(size, 2) for b in [law.entries()]
    )
    return not any(
        (nu * centred * scale * (nu * centred).transpose())[0, 0]
        > level * (nu * scale * nu.transpose())[0, 0]
        for nu in differences
    )


_IN_L2_PI = Claim(
    id="spectral.corollary1.l2.repaired",
    source="Proof of Corollary 1, repaired",
    reading="For a reversible chain and ν summing to 0, νA is at most |λ₂| times as long as ν in "
    "the norm √(Σν_i²/π_i).",
    evidence=Enumeration(cases=every(kernel=_reversible_kernels), holds=_weighted_l2_contracts),
    mutants=[Vary("the plain ℓ₂ norm", weighted=False)],
)

L2_FORMULA = Claim(
    id="spectral.corollary1.l2",
    source="Proof of Corollary 1",
    reading="For a reversible chain, λ₂ is the largest ‖Aν‖₂/‖ν‖₂ over ν summing to 0.",
    evidence=Counterexample(
        at={"kernel": matrix("1/3 2/3; 1/3 2/3"), "difference": matrix("1 -1")},
        control={"kernel": SYMMETRIC},
        holds=_l2_contracts,
    ),
    note="`difference` is ν. A reversible kernel is self-adjoint in L²(π), but not in ℓ₂.",
    repair=_IN_L2_PI,
)

L2_TRANSPOSED = Claim(
    id="spectral.corollary1.l2-transposed",
    source="Proof of Corollary 1, with νᵀA for Aν",
    reading="For a reversible chain, λ₂ is the largest ‖νᵀA‖₂/‖ν‖₂ over ν summing to 0.",
    evidence=Counterexample(
        at={"kernel": _BIRTH_AND_DEATH, "difference": matrix("1 0 -1")},
        options={"on_rows": True},
        control={"kernel": SYMMETRIC, "difference": matrix("1 -1")},
        holds=_l2_contracts,
    ),
    note="`difference` is ν. A transpose does not mend the formula.",
    repair=_IN_L2_PI,
)

CLAIMS = (REMARK_2, JORDAN, COROLLARY_1, ROOT_N, L2_FORMULA, L2_TRANSPOSED)

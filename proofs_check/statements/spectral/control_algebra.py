"""The algebra inside Theorem 6's proof, in Appendix E. All of it holds."""

from proofs_check import Claim, Identity, RealInequality, Scale, Substitute, Weaken
from proofs_check.statements.spectral.matrix_symbols import A_w, P, alpha, alpha_1, beta
from proofs_check.statements.symbols import k, r, u, v, w
from verified_spectral.symbolic.formulas import L, epsilon, kappa, t

TERMS = Claim(
    id="spectral.theorem6.step1.terms",
    source="Appendix E, step 1",
    reading="If two histories have policy probabilities u and v of at least w = ε^(s+|w|), their "
    "weights add up to at most 2/w.",
    evidence=RealInequality(given=[w > 0, u >= w, v >= w], show=1 / u + 1 / v <= 2 / w),
    mutants=[Weaken(v >= w, to=v > 0)],
)

SHORTER_WORDS = Claim(
    id="spectral.theorem6.step1.shorter-words",
    source="Appendix E, steps 1, 2.2 and 2.6",
    reading="A word of length k ≤ L has ε^(L−k) ≤ 1, so ε^L may stand for its ε^k in a "
    "denominator.",
    evidence=RealInequality(
        given=[epsilon > 0, epsilon <= 1, k <= L], show=epsilon ** (L - k) <= 1
    ),
    mutants=[Weaken(k <= L)],
)

SQUARES = Claim(
    id="spectral.theorem6.step2.2.squares",
    source="Appendix E, step 2.2",
    reading="For u = f_A(Σ^s w)/κ^s, a probability, and the step's factor v ≥ 1, (v − 1)·u² ≤ v·u.",
    evidence=RealInequality(given=[u >= 0, u <= 1, v >= 1], show=(v - 1) * u**2 <= v * u),
    mutants=[Weaken(u <= 1)],
)

FACTORED = Claim(
    id="spectral.theorem6.step2.3.factored",
    source="Equation (10)",
    reading="With P the kernel's power between two windows, and r the bound on their weight, "
    "r·αA_wPA_wβ − αA_wβ·α₁A_wβ is αA_w(rP − βα₁)A_wβ.",
    evidence=Identity(
        left=r * alpha * A_w * P * A_w * beta - (alpha * A_w * beta) * (alpha_1 * A_w * beta),
        right=alpha * A_w * (r * P - beta * alpha_1) * A_w * beta,
    ),
    mutants=[Substitute(r, 1)],
)

POWERS = Claim(
    id="spectral.theorem6.step2.5.powers",
    source="Appendix E, steps 2.4 and 2.5",
    reading="With k actions, k ≤ 1/ε < κ gives (k/κ)^t·(kε)^L ≤ 1 for all t and L.",
    evidence=RealInequality(
        given=[k >= 1, epsilon > 0, k * epsilon <= 1, kappa * epsilon > 1, t >= 0, L >= 0],
        show=(k / kappa) ** t * (k * epsilon) ** L <= 1,
    ),
    mutants=[Scale(by=1 / (k + 1))],
)

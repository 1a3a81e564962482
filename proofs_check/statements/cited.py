"""Published results that the proofs rely on, with the consequence of each that they use."""

from sympy import Implies, symbols

from proofs_check import Citation, Claim
from proofs_check.evidence import Relation
from proofs_check.statements.symbols import frobenius_square, mean, quantile, spectral_square
from verified_spectral.symbolic.formulas import W, b, delta, order, x

# The least r that the norm of a martingale's sum passes with probability at most 2e^−x, and that
# a scalar martingale's sum passes with probability at most e^−x₁.
vector_sum, scalar_sum = symbols("M_vector M_scalar", real=True)
# A bound on the vector martingale's summed conditional variances. Its failure is counted elsewhere.
variance_sum = symbols("Q", real=True)
# The scalar martingale's largest increment, its total variance and its exponent.
span, scalar_variance, scalar_exponent = symbols("s Omega x_1", real=True)
# A singular value of a matrix, the same of its estimate, and the spectral norm of their difference.
sigma, sigma_hat, noise = symbols("sigma sigmahat noise", real=True)
# The m-th root of the m-th moment of the error.
moment_norm = symbols("E_m", real=True)


def _cited(name: str, source: str, reading: str, reference: str, show: Relation = None) -> Claim:
    evidence = Citation(reference=reference, show=show)
    return Claim(id=f"cited.{name}", source=source, reading=reading, evidence=evidence)


PINELIS = _cited(
    "pinelis",
    "Pinelis (1994)",
    "For martingale differences in a Hilbert space with ‖D_k‖ ≤ b, "
    "P(‖Σ D_k‖ ≥ r and Σ E[‖D_k‖² | past] ≤ W) ≤ 2·exp(−r²/(2W + 2br/3)).",
    "I. Pinelis, Optimum bounds for the distributions of martingales in Banach spaces, Annals of "
    "Probability 22 (1994): Bennett's inequality for 2-smooth spaces, in Bernstein's form, "
    "for the martingale stopped before its variance passes W",
    Implies(variance_sum <= W, vector_sum**2 <= x * (2 * W + 2 * b * vector_sum / 3)),
)
FREEDMAN = _cited(
    "freedman",
    "Freedman (1975)",
    "For real martingale differences at most b, P(Σ D_k ≥ r and Σ Var(D_k | past) ≤ W) ≤ "
    "exp(−r²/(2W + 2br/3)).",
    "D. Freedman, On tail probabilities for martingales, Annals of Probability 3 (1975), in "
    "Bernstein's form",
    scalar_sum**2 <= scalar_exponent * (2 * scalar_variance + 2 * span * scalar_sum / 3),
)
WEYL = _cited(
    "weyl",
    "Weyl (1912)",
    "Adding E to a matrix moves each singular value by at most ‖E‖₂.",
    "Weyl's inequality for singular values",
    abs(sigma_hat - sigma) <= noise,
)
FLIESS = _cited(
    "fliess",
    "Fliess (1974)",
    "The least number of states of an automaton for f is the rank of f's Hankel matrix.",
    "M. Fliess, Matrices de Hankel (1974), as quoted in Section 2 of the paper",
)
GELFAND = _cited(
    "gelfand",
    "Gelfand (1941)",
    "In any norm, ‖M^k‖^(1/k) tends to the spectral radius of M.",
    "Gelfand's formula",
)
JENSEN = _cited(
    "jensen",
    "Jensen's inequality",
    "The square of a mean is at most the mean of the square.",
    "Jensen's inequality, for the square",
    mean**2 <= spectral_square,
)
FROBENIUS = _cited(
    "frobenius",
    "Cauchy–Schwarz inequality",
    "The spectral norm is at most the Frobenius norm.",
    "the Cauchy–Schwarz inequality, row by row",
    spectral_square <= frobenius_square,
)
MARKOV = _cited(
    "markov",
    "Markov's inequality",
    "P(‖Ĥ − H̄‖² > y) ≤ E‖Ĥ − H̄‖²/y.",
    "Markov's inequality",
    quantile**2 * delta <= spectral_square,
)
MARKOV_MOMENT = _cited(
    "markov-moment",
    "Markov's inequality",
    "P(‖Ĥ − H̄‖^m > y) ≤ E‖Ĥ − H̄‖^m/y.",
    "Markov's inequality",
    quantile * delta ** (1 / order) <= moment_norm,
)
HOELDER = _cited(
    "hoelder",
    "Hölder's and Minkowski's inequalities",
    "‖fg‖_r ≤ ‖f‖_p·‖g‖_q if 1/r = 1/p + 1/q, and each ‖·‖_p with p ≥ 1 is a norm.",
    "Hölder's and Minkowski's inequalities",
)
SELBERG = _cited(
    "selberg",
    "Selberg's majorant",
    "Selberg's trigonometric polynomial of degree K for an interval of the circle is at least that "
    "interval's indicator everywhere.",
    "H. L. Montgomery, Ten Lectures on the Interface between Analytic Number Theory and Harmonic "
    "Analysis (1994), Chapter 1",
)

CLAIMS = (
    PINELIS,
    FREEDMAN,
    WEYL,
    FLIESS,
    GELFAND,
    JENSEN,
    FROBENIUS,
    MARKOV,
    MARKOV_MOMENT,
    HOELDER,
    SELBERG,
)

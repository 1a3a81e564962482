"""The symbols that steps share. A symbol means the same in a step and in the claim it serves."""

from sympy import log, sqrt, symbols

from proofs_check.evidence import Expression, Relation
from verified_spectral.symbolic.formulas import C, L, S, d, delta, m, t, theta, x

# For the error g of an estimate: the least r with P(g > r) ≤ δ, the mean of g, and a bound on its
# Lipschitz constant.
quantile, mean, lipschitz = symbols("quantile mean c", real=True)
# E‖Ĥ − H̄‖², in the spectral and in the Frobenius norm.
spectral_square, frobenius_square = symbols("E_2 E_F", real=True)
# η, and the number of symbols that g reads.
eta, T = symbols("eta T", real=True)
# Arbitrary reals, for pointwise inequalities and the steps of inductions.
k, r, u, v, w, y, z = symbols("k r u v w y z", real=True)

RATE = [theta > 0, theta < 1]
GEOMETRIC = [C >= 1, *RATE]
SIZES = [L >= 1, t >= 1, d >= 1, m >= 0, x > 0]
# The hypothesis μ_k ≤ Cθ^k, summed; `spectral.lemma2.geometric-bound` justifies it.
SUMMABLE = C / (1 - theta) >= S
# Theorem 1's addition to the mean.
DEVIATION = lipschitz * eta * sqrt(T * x / 2)


def in_exponent(formula: Expression | Relation) -> Expression:
    """With x for ln(1/δ), which leaves only real algebra."""
    return formula.subs(log(1 / delta), x)

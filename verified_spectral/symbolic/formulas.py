"""The bounds in sympy, in the paper's letters. The checker states its own, and tests compare them.

The symbols are only real. Were they declared positive, sympy would turn a hypothesis such as
`C > 0` into True, and a proof could no longer see it.
"""

from typing import Any

from sympy import Symbol, exp, expand, factorial, log, sqrt, symbols

__all__ = [
    "C",
    "C_bar",
    "L",
    "S",
    "W",
    "b",
    "bernstein_radius",
    "d",
    "delta",
    "entry_radius",
    "epsilon",
    "error",
    "eta_bound",
    "kappa",
    "m",
    "m_bar",
    "m_tilde",
    "martingale_radius",
    "mean_square_bound",
    "moment_radius",
    "order",
    "sharpened_radius",
    "t",
    "theorem3_radius",
    "theorem4_radius",
    "theorem6_radius",
    "theta",
    "theta_bar",
    "variance_radius",
    "x",
]

# sympy has no type information; the name says what is meant.
Expression = Any

# μ_k ≤ Cθ^k, and Σμ_k ≤ S.
C, theta, S = symbols("C theta S", real=True)
# The longest word, the effective dimension, the probability mass and the number of windows.
L, d, m, t = symbols("L d m t", real=True)
# The probability of failure, and the radius that a sample size is to reach.
delta, error = symbols("delta e", real=True)
# Bernstein's inequality: the largest increment, the total variance and the exponent.
b, W, x = symbols("b W x", real=True)
# Theorem 6: exploration, smoothing, two masses, and the mixing under the uniform policy.
epsilon, kappa, m_tilde, m_bar = symbols("epsilon kappa mtilde mbar", real=True)
C_bar, theta_bar = symbols("Cbar thetabar", real=True)
# The variance radius: V = t²·E‖Ĥ − h‖²_F is at most ϱt² + at + e + 2B√V.
residual, rate, offset, boundary = symbols("varrho a e B", real=True)
# The martingale radius: Γ ≥ ‖g‖, the largest and the average variance, and ψ's span and noise.
potential, v_max, v_bar, span, omega = symbols("Gamma v_max vbar s omega", real=True)
# The variance, exponent and share of δ that bound the sum of the variances.
W_1, x_1, delta_1 = symbols("Omega x_1 delta_1", real=True)
# The moment radius: its even order m, and an x at which `moment_excess` is not negative.
order, moment_root = symbols("order x_m", real=True)

_deviation = sqrt((1 + (L - 1) / t) * log(1 / delta) / (2 * t))

# Lemmas 2 and 4.
eta_bound = C / (theta * (1 - theta))
# Equation (5).
mean_square_bound = (2 * L - 1 + 4 * C / (1 - theta)) * m / t
# Theorem 2, for a word of length L.
entry_radius = L * eta_bound * _deviation
# Theorems 3 and 5.
theorem3_radius = (sqrt(L) + sqrt(2 * C / (1 - theta))) * sqrt(2 * m / t) + (
    2 * L * eta_bound * sqrt(d) * _deviation
)
sharpened_radius = sqrt((2 * L - 1 + 4 * S) * m / t) + L * (1 + S) * sqrt(d) * _deviation
bernstein_radius = b * x / 3 + sqrt((b * x / 3) ** 2 + 2 * x * W)
variance_root = boundary + sqrt(boundary**2 + residual * t**2 + rate * t + offset)
variance_radius = variance_root / (t * sqrt(delta))
# W and x are those of either case below.
martingale_radius = (bernstein_radius + 4 * potential) / t + 2 * residual
average_variance = t * v_bar + span + bernstein_radius.subs({b: span, W: W_1, x: x_1})
worst_case = {W: t * v_max, x: log(2 / delta)}
average_case = {W_1: t * omega, x_1: log(1 / delta_1), x: log(2 / (delta - delta_1))}
moment_radius = moment_root / (t * delta ** (1 / order))
# For t strings. It fails with probability at most `theorem4_tail`.
theorem4_radius = sqrt(2 * x * m / t) + 2 * x / (3 * t)
theorem4_tail = 2 * x / (exp(x) - x - 1)
# As printed, and false: see `spectral.theorem6` in the ledger.
theorem6_radius = (
    sqrt(m_tilde / (t * epsilon**L * (1 - 1 / (kappa * epsilon) ** 2)))
    + sqrt(2 * m_bar / (t * epsilon ** (2 * L)) * (L + C_bar / (1 - theta_bar)))
    + eta_bound / epsilon**L * sqrt(2 * d * log(1 / delta) / t)
)


def moment_excess(degree: int) -> Expression:
    """The left side of the moment radius's condition less its right, at the order `degree`.

    Its other symbols are t, kappa_2, kappa_3, … and B_1, B_2, …
    """
    variable, powers = Symbol("lambda"), range(1, degree + 1)
    cumulants = sum(Symbol(f"kappa_{j}") * variable**j for j in powers[1:])
    ends = 1 + sum(Symbol(f"B_{j}") * variable**j for j in powers)

    def exponential(series: Expression) -> Expression:
        return 1 + sum(series**i / factorial(i) for i in powers)

    right = exponential(t * cumulants + 2 * Symbol("B_1") * variable) * ends
    right += exponential(moment_root * variable) * (ends - 1)
    return moment_root**degree / factorial(degree) - expand(right).coeff(variable, degree)

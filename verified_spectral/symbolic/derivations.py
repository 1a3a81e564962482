"""The paper's bounds worked out from their ingredients, beside the printed forms."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy
from sympy import sqrt

from verified_spectral.common.errors import InputError
from verified_spectral.symbolic import formulas
from verified_spectral.symbolic.formulas import C, Expression, L, S, d, delta, m, t, theta

Steps = list[tuple[str, Expression]]


@dataclass(frozen=True, repr=False)
class Derivation:
    """`steps` names each intermediate bound; the last of them is the result."""

    name: str
    steps: tuple[tuple[str, Expression], ...]
    printed: Expression | None

    @property
    def derived(self) -> Expression:
        return self.steps[-1][1]

    @property
    def difference(self) -> Expression | None:
        """Printed minus derived: zero if they agree, and positive where the paper has slack."""
        if self.printed is None:
            return None
        gap = self.printed - self.derived
        return sympy.factor(gap) if gap.is_rational_function() else gap

    def latex(self) -> str:
        rows = (rf"\text{{{label}}} &: {sympy.latex(bound)}" for label, bound in self._rows())
        return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"

    def _rows(self) -> Steps:
        return [*self.steps, *([] if self.printed is None else [("as printed", self.printed)])]

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"

    def __repr__(self) -> str:
        return "\n".join([self.name, *(f"  {label}: {bound}" for label, bound in self._rows())])


def derive(name: str) -> Derivation:
    """Derives the bound `name`: lemma2, equation5, theorem2, theorem3, sharpened or theorem6."""
    if not isinstance(name, str) or name not in _DERIVATIONS:
        raise InputError(f"expected one of {', '.join(_DERIVATIONS)}, found {name!r:.40}")
    steps, printed = _DERIVATIONS[name]
    return Derivation(name, tuple(steps()), printed)


def geometric_series(first: Expression, ratio: Expression) -> Expression:
    """The sum of first·ratio^k over k ≥ 0, for a ratio strictly between 0 and 1."""
    k, shrinkage = sympy.Dummy("k", integer=True), sympy.Dummy("shrinkage", positive=True)
    total = sympy.summation((1 / (1 + shrinkage)) ** k, (k, 0, sympy.oo))
    return first / sympy.expand(sympy.cancel(1 / total.subs(shrinkage, 1 / ratio - 1)))


def deviation(lipschitz: Expression, eta: Expression) -> Expression:
    """What Theorem 1 adds to the mean: its tail exp(−2ε²T/η²) = δ, solved for εT."""
    step, horizon, exponent = (sympy.Dummy(name, positive=True) for name in ("step", "T", "x"))
    tail = sympy.exp(-2 * step**2 * horizon)
    (root,) = sympy.solve(sympy.Eq(sympy.log(tail), -exponent), step)
    # t windows read t + L − 1 symbols.
    meanings = {horizon: t * (1 + (L - 1) / t), exponent: sympy.log(1 / delta)}
    return lipschitz * t * eta * sqrt(((root * horizon / t) ** 2).xreplace(meanings))


def _from_sum_of_mu(later_steps: Callable[[Expression], Steps]) -> Steps:
    """Sums Cθ^k, and goes on with the steps that use that sum."""
    sum_mu = geometric_series(C, theta)
    return [("sum of the mixing coefficients", sum_mu), *later_steps(sum_mu)]


def _eta(sum_mu: Expression) -> Steps:
    return [("eta, one more than that sum", 1 + sum_mu)]


def _mean_square(sum_mu: Expression) -> Steps:
    """In units of m/t, each window adds its own variance, and twice each later covariance."""
    lag = sympy.Dummy("lag", integer=True)
    overlapping = sympy.summation(sympy.Integer(1), (lag, 1, L - 1))
    disjoint = 2 * sum_mu
    return [
        ("covariances of overlapping windows, over m/t", overlapping),
        ("covariances of disjoint windows, over m/t", disjoint),
        ("mean square error", (1 + 2 * (overlapping + disjoint)) * m / t),
    ]


def _theorem2() -> Steps:
    lipschitz = L / t
    return [
        ("eta, from Lemma 2", formulas.eta_bound),
        ("Lipschitz constant of one entry", lipschitz),
        ("radius, by inverting the tail", deviation(lipschitz, formulas.eta_bound)),
    ]


def _matrix_radius(sum_mu: Expression, eta: Expression = formulas.eta_bound) -> Steps:
    # One symbol lies in L windows, and each changes by at most √d.
    lipschitz = L * sqrt(d) / t
    mean_square = _mean_square(sum_mu)
    tail = deviation(lipschitz, eta)
    return [
        ("eta", eta),
        ("Lipschitz constant", lipschitz),
        *mean_square,
        ("deviation, by inverting the tail", tail),
        ("radius", sqrt(mean_square[-1][1]) + tail),
    ]


def _theorem6() -> Steps:
    """The paper's route. Its bound on the mean is not established: see step 2.7 in the ledger."""
    discount, weight = 1 / (formulas.kappa * formulas.epsilon), formulas.epsilon**-L
    entry = geometric_series(weight, discount) / t
    squares = geometric_series(weight, discount**2) * formulas.m_tilde / t
    mixing = L + geometric_series(formulas.C_bar, formulas.theta_bar)
    crosses = 2 * weight**2 * mixing * formulas.m_bar / t
    lipschitz = 2 * sqrt(d) * entry
    tail = deviation(lipschitz, formulas.eta_bound)
    return [
        ("largest entry", entry),
        ("Lipschitz constant", lipschitz),
        ("squared terms, as in step 2.2", squares),
        ("cross terms, as in step 2.6", crosses),
        ("deviation, by inverting the tail", tail),
        ("radius", sqrt(squares) + sqrt(crosses) + tail),
    ]


_DERIVATIONS: dict[str, tuple[Callable[[], Steps], Expression | None]] = {
    "lemma2": (lambda: _from_sum_of_mu(_eta), formulas.eta_bound),
    "equation5": (lambda: _from_sum_of_mu(_mean_square), formulas.mean_square_bound),
    "theorem2": (_theorem2, formulas.entry_radius),
    "theorem3": (lambda: _from_sum_of_mu(_matrix_radius), formulas.theorem3_radius),
    "sharpened": (lambda: _matrix_radius(S, 1 + S), None),
    "theorem6": (_theorem6, formulas.theorem6_radius),
}

"""Named quantities of a probabilistic automaton and of its estimator, as sympy symbols.

A relation between them is a claim for `proofs_check.ForAllModels`, and `evaluate` gives their
values for one model. docs/guides/claims.md defines each.
"""

from fractions import Fraction

import sympy

from verified_spectral.checker import Model, precision
from verified_spectral.checker.inputs.limits import MAX_LENGTH
from verified_spectral.common.arguments import DEFAULT_DELTA, DEFAULT_LENGTH, probability, whole
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import to_fraction
from verified_spectral.core.basis import Basis, block_of, checked_basis
from verified_spectral.core.weighted import model_of
from verified_spectral.formats import load_automaton
from verified_spectral.symbolic.formulas import C, Expression, L, d, delta, m, t, theta
from verified_spectral.symbolic.measuring.arrays import BITS, Array, Interval, Undefined
from verified_spectral.symbolic.measuring.chain import Chain
from verified_spectral.symbolic.measuring.expressions import enclose, mu, unknown_part
from verified_spectral.symbolic.measuring.measurement import MEASURED, Measurement, exact_arrays

__all__ = [
    "C",
    "L",
    "d",
    "delta",
    "error_quantile",
    "eta",
    "evaluate",
    "gamma",
    "least_stationary",
    "m",
    "mean_square_error",
    "mixing_time",
    "mu",
    "pseudo_spectral_gap",
    "relaxation_time",
    "states",
    "sum_mu",
    "t",
    "theta",
]

states, gamma, sum_mu, eta = sympy.symbols("states gamma sum_mu eta", real=True)
mixing_time, relaxation_time = sympy.symbols("mixing_time relaxation_time", real=True)
pseudo_spectral_gap = sympy.Symbol("pseudo_spectral_gap", real=True)
least_stationary = sympy.Symbol("least_stationary", real=True)
mean_square_error, error_quantile = sympy.symbols("mean_square_error error_quantile", real=True)

NAMES = frozenset([*MEASURED, t.name, delta.name, theta.name])
_LATEX = {
    states: "n",
    sum_mu: r"\Sigma\mu",
    mixing_time: r"t_{\mathrm{mix}}",
    relaxation_time: r"t_{\mathrm{rel}}",
    pseudo_spectral_gap: r"\gamma_{\mathrm{ps}}",
    least_stationary: r"\pi_{\min}",
    mean_square_error: r"\mathrm{MSE}",
    error_quantile: r"r_{\delta}",
}
MAX_STATES = 32
# Second moments multiply a matrix of 2n + 1 rows for each word.
_MOST_MOMENT_WORK = 2_000_000


def evaluate(
    expression: Expression,
    model: object,
    *,
    basis: Basis | None = None,
    length: int = DEFAULT_LENGTH,
    delta: object = DEFAULT_DELTA,
    theta: object = None,
) -> Interval:
    """Fractions `low` and `high` between which an expression in the quantities lies.

    They are equal if the value is known exactly.

    Args:
        expression: A quantity, or a sympy expression in several.
        model: A probabilistic automaton of at most 32 states, or what `load` takes.
        basis: The estimator's prefixes and suffixes; by default, those of `certify`.
        length: t, the number of windows.
        delta: The probability with which the error may pass `error_quantile`.
        theta: The rate for `C`. By default γ, or if γ is 0 or 1, halfway from |λ₂| to 1.
    """
    expression = checked_expression(expression, "expression")
    names = {symbol.name for symbol in expression.free_symbols}
    if unknown := names - NAMES:
        raise InputError(f"{min(unknown)} is not one of the quantities", place="expression")
    automaton = load_automaton(model)
    initial, matrices = _probabilistic_arrays(model_of(automaton))
    block = block_of(checked_basis(basis, automaton.alphabet))
    work = len(block.multiplicity) * (2 * len(initial) + 1) ** 3
    if names & {mean_square_error.name, error_quantile.name} and work > _MOST_MOMENT_WORK:
        raise InputError("it has too many words for this many states; use fewer", place="basis")
    inputs: dict[str, Fraction | int] = {"delta": to_fraction(probability(delta, "delta"))}
    inputs["t"] = whole(length, "length", least=1, most=MAX_LENGTH)
    with precision(BITS):
        try:
            if names & {"C", "theta"}:
                rate = _usual_rate(Chain(matrices.sum(axis=0))) if theta is None else theta
                inputs["theta"] = to_fraction(probability(rate, "theta"))
            found = enclose(expression, Measurement(initial, matrices, block, inputs))
        except Undefined as error:
            raise InputError(f"it has no value: {error}", place=f"{expression!s:.60}") from None
    return Interval(*map(to_fraction, found))


def latex(formula: Expression) -> str:
    """`formula` in LaTeX, with each quantity's usual notation."""
    return str(sympy.latex(formula, symbol_names=_LATEX))


def checked_expression(expression: Expression, place: str) -> Expression:
    """`expression` with each float as its decimal, if every part of it can be evaluated."""
    if not isinstance(expression, sympy.Expr):
        raise InputError(f"expected a sympy expression, found {expression!r:.60}", place=place)
    decimals = {number: sympy.Rational(str(number)) for number in expression.atoms(sympy.Float)}
    expression = expression.xreplace(decimals)
    if (unknown := unknown_part(expression)) is not None:
        cause = "use arithmetic, powers, exp, log, Abs, Max, Min, floor and ceiling"
        raise InputError(f"{unknown!s:.60} cannot be evaluated; {cause}", place=place)
    return expression


def _probabilistic_arrays(model: Model) -> tuple[Array, Array]:
    if model.states > MAX_STATES:
        raise InputError(f"it has more than {MAX_STATES} states; use `certify`", place="model")
    initial, matrices = exact_arrays(model)
    totals = {initial.sum(), *model.final, *matrices.sum(axis=(0, 2))}
    if any(total != 1 for total in totals) or min(initial.min(), matrices.min()) < 0:
        raise InputError("expected probabilities, with rows that sum to 1", place="model")
    return initial, matrices


def _usual_rate(chain: Chain) -> Fraction:
    chain.require_mixing()
    if 0 < chain.gamma.high < 1:
        return to_fraction(chain.gamma.high)
    gap = (1 - chain.second_modulus.high) / 2
    return 1 - Fraction(f"{float(gap):.3g}")

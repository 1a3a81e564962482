"""How a bound grows as some of its parameters vanish."""

from collections.abc import Iterable
from functools import reduce

import sympy

from verified_spectral.common.errors import InputError
from verified_spectral.symbolic.formulas import Expression


def leading_term(expression: Expression, *, vanishing: Iterable[Expression]) -> Expression:
    """The term whose ratio to an expression tends to 1 as some of its symbols vanish.

    Args:
        expression: A sympy expression, such as a radius or a sample size.
        vanishing: The symbols that fall to 0, from above and in a fixed proportion.
    """
    symbols = list(vanishing) if isinstance(vanishing, Iterable) else [vanishing]
    if not isinstance(expression, sympy.Expr):
        raise InputError("expected a sympy expression", place="expression")
    if not symbols or not all(symbol in expression.free_symbols for symbol in symbols):
        names = ", ".join(sorted(map(str, expression.free_symbols)))
        raise InputError(f"expected some of the symbols {names}", place="vanishing")
    scale = sympy.Dummy("scale", positive=True)
    direction = {symbol: sympy.Dummy(symbol.name, positive=True) for symbol in symbols}
    scaled = expression.xreplace({symbol: scale * size for symbol, size in direction.items()})
    coefficient, _ = _one_branch_near_zero(scaled, scale).leadterm(scale)
    return sympy.factor(coefficient).xreplace({size: name for name, size in direction.items()})


def _one_branch_near_zero(expression: Expression, scale: Expression) -> Expression:
    """Replaces each |a| and max(a, b) by the branch that it takes for a small `scale`."""

    def magnitude(part: Expression) -> Expression:
        if part == 0:
            return part
        return sympy.sign(sympy.factor(sympy.together(part).leadterm(scale)[0])) * part

    def larger(first: Expression, second: Expression) -> Expression:
        return (first + second + magnitude(first - second)) / 2

    def one_branch(part: Expression) -> Expression:
        if isinstance(part, sympy.Abs) and part.has(scale):
            return magnitude(*part.args)
        if isinstance(part, sympy.Max) and part.has(scale):
            return reduce(larger, part.args)
        return part

    return sympy.bottom_up(expression, one_branch)

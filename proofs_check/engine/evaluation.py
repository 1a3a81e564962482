"""The truth of a sympy relation at a point: exact where it is rational, in Arb balls elsewhere.

This shares nothing with the solver, so it can confirm the solver's counterexamples.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from numbers import Rational
from typing import Any, TypeAlias

import sympy
from flint import arb, fmpq, fmpz

from proofs_check.engine.grammar import HYPERBOLIC, unknown_in_relation
from proofs_check.evidence import Expression, Relation
from verified_spectral.checker import precision

Number: TypeAlias = fmpq | arb
Point = Mapping[Expression, object]

_PRECISION = 256
# A longer power of a fraction is enclosed in a ball.
_LONGEST_POWER_BITS = 2**20
# A wider ball around 0 comes from huge numbers, on which sympy could work without end.
_WIDEST_TIE = fmpq(1, 10**6)
_ACCEPTED_SIGNS = {
    "<": {-1},
    "<=": {-1, 0},
    "==": {0},
    "!=": {-1, 1},
    ">=": {0, 1},
    ">": {1},
}


class Undefined(ArithmeticError):
    """An expression has no real value at the point, or a comparison cannot be decided there."""


def truth(relation: Relation, point: Point) -> bool:
    """Whether `relation` holds where its symbols have the exact values in `point`."""
    if (unknown := unknown_in_relation(relation)) is not None:
        raise Undefined(f"{unknown} has no exact value here")
    if relation in (sympy.true, sympy.false):
        return bool(relation)
    if isinstance(relation, sympy.And):
        return all(truth(part, point) for part in relation.args)
    if isinstance(relation, sympy.Or):
        return any(truth(part, point) for part in relation.args)
    if isinstance(relation, sympy.Not):
        return not truth(relation.args[0], point)
    if isinstance(relation, sympy.Implies):
        return not truth(relation.args[0], point) or truth(relation.args[1], point)
    with precision(_PRECISION):
        gap = value(relation.lhs, point) - value(relation.rhs, point)
    return _sign(gap, relation, point) in _ACCEPTED_SIGNS[relation.rel_op]


def value(expression: Expression, point: Point) -> Number:
    """`expression` at `point`: a fraction, or a ball at the current precision."""
    if expression.is_Symbol:
        return number(point[expression])
    if expression.is_Rational:
        return number(expression)
    if expression is sympy.E:
        return arb(1).exp()
    if expression is sympy.pi:
        return arb.pi()
    parts: list[Any] = [value(part, point) for part in expression.args]
    if expression.is_Add:
        return number(sum(parts))
    if expression.is_Mul:
        return number(math.prod(parts))
    if expression.is_Pow:
        return _power(*parts)
    if isinstance(expression, sympy.Abs):
        return number(abs(parts[0]))
    if isinstance(expression, sympy.Max | sympy.Min):
        return _extreme(parts, 1 if isinstance(expression, sympy.Max) else -1)
    if isinstance(expression, sympy.floor | sympy.ceiling):
        return _rounded(parts[0], up=isinstance(expression, sympy.ceiling))
    if isinstance(expression, sympy.exp) or type(expression) in HYPERBOLIC:
        power = fmpq(1) if parts[0] == 0 else arb(parts[0]).exp()
        return number(HYPERBOLIC.get(type(expression), number)(power))
    if isinstance(expression, sympy.log) and all(part > 0 for part in parts):
        logarithm, *base = (fmpq(0) if part == 1 else arb(part).log() for part in parts)
        return logarithm * _power(base[0], fmpq(-1)) if base else logarithm
    raise Undefined(f"{expression} has no exact value here")


def number(quantity: Any) -> Number:
    """`quantity` as a fraction or a ball. A float is refused, since it is not exact."""
    if isinstance(quantity, fmpq | arb):
        return quantity
    if isinstance(quantity, fmpz):
        return fmpq(quantity)
    if isinstance(quantity, Rational | Fraction):
        return fmpq(int(quantity.numerator), int(quantity.denominator))
    if isinstance(quantity, sympy.Expr) and quantity.is_number:
        return value(quantity, {})
    raise Undefined(f"expected an exact number, found {type(quantity).__name__}")


def rational(quantity: fmpq | fmpz) -> Expression:
    return sympy.Rational(int(quantity.numerator), int(quantity.denominator))


def _symbolic(quantity: Any) -> Expression:
    return rational(quantity) if isinstance(quantity, fmpq | fmpz) else sympy.sympify(quantity)


def _power(base: Number, exponent: Number) -> Number:
    if isinstance(exponent, fmpq) and exponent.q == 1:
        if exponent < 0 and not (base > 0 or base < 0):
            raise Undefined("a denominator is zero")
        is_long = (
            isinstance(base, fmpq) and base.height_bits() * abs(exponent) > _LONGEST_POWER_BITS
        )
        return (arb(base) if is_long else base) ** int(exponent.p)
    if base == 0 and exponent > 0:
        return fmpq(0)
    if not base > 0:
        raise Undefined("a root of a negative number")
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q == 2:
        root = fmpq(base.p.isqrt(), base.q.isqrt())
        if root**2 == base:
            return _power(root, 2 * exponent)
    return arb(base) ** arb(exponent)


def _rounded(quantity: Number, *, up: bool) -> Number:
    whole: Any = quantity.ceil() if up else quantity.floor()
    return number(whole.unique_fmpz() if isinstance(whole, arb) and whole.is_exact() else whole)


def _extreme(parts: list[Any], sign: int) -> Number:
    best = sign * parts[0]
    for part in parts[1:]:
        both_exact = isinstance(best, fmpq) and isinstance(part, fmpq)
        best = max(best, sign * part) if both_exact else arb(best).max(arb(sign * part))
    return number(sign * best)


def _sign(gap: Number, relation: Relation, point: Point) -> int:
    if gap > 0 or gap < 0 or gap == 0:
        return int(gap > 0) - int(gap < 0)
    if not abs(gap) < _WIDEST_TIE:
        raise Undefined(f"the two sides of {relation} are too large to compare")
    # A ball cannot show that two irrational numbers are equal; algebra sometimes can.
    known = (symbol for symbol in relation.free_symbols if not isinstance(point[symbol], arb))
    exact = {symbol: _symbolic(point[symbol]) for symbol in known}
    if sympy.simplify((relation.lhs - relation.rhs).xreplace(exact)) == 0:
        return 0
    raise Undefined(f"the two sides of {relation} cannot be told apart")

"""A sympy expression in interval arithmetic, with floats or with fractions rounded outward."""

import math
from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import Any, Protocol

import sympy
from flint import arb, fmpq

from verified_spectral.checker import Rejected
from verified_spectral.symbolic.formulas import Expression
from verified_spectral.symbolic.measuring.arrays import Interval, Number, Undefined, around

# A longer power of a fraction is enclosed in a ball.
_LONGEST_POWER_BITS = 2**16


class Values(Protocol):
    def number(self, numerator: int, denominator: int) -> Number: ...

    def named(self, name: str) -> Interval: ...

    def mu(self, steps: int) -> Interval: ...


class mu(sympy.Function):  # type: ignore[misc]
    """μ_k, the largest total variation between two rows of A^k. μ₀ is 1."""

    nargs = 1
    is_real = True


def enclose(expression: Expression, values: Values) -> Interval:
    """Raises `Undefined` unless `expression` has a real value throughout the intervals."""
    try:
        return _enclose(expression, values)
    except (ArithmeticError, ValueError, Rejected) as error:
        raise Undefined(str(error)) from None


def unknown_part(expression: Expression) -> Expression | None:
    """The first part that `enclose` cannot evaluate, or None."""
    for part in sympy.preorder_traversal(expression):
        is_leaf = part.is_Symbol or part.is_Rational or part in (sympy.E, sympy.pi)
        if not is_leaf and type(part) not in (*_OPERATIONS, mu):
            return part
    return None


def _enclose(expression: Expression, values: Values) -> Interval:
    if expression.is_Symbol:
        return values.named(expression.name)
    if expression.is_Rational:
        return Interval(*[values.number(expression.p, expression.q)] * 2)
    if not expression.args:
        constant = arb.pi() if expression is sympy.pi else arb(1).exp()
        return around(constant if isinstance(values.number(1, 1), fmpq) else float(constant))
    parts = [_enclose(part, values) for part in expression.args]
    if not isinstance(expression, mu):
        return Interval(*_OPERATIONS[type(expression)](*parts))
    fewest, most = map(int, parts[0])
    if (fewest, most) != parts[0] or fewest < 0:
        raise Undefined("μ_k needs a whole number k ≥ 0; use ceiling or floor")
    latest = values.mu(most)
    return latest if fewest == most else Interval(latest.low, values.mu(fewest).high)


def _hull(operation: Callable[..., Number], *parts: Interval) -> Interval:
    """For an operation that is monotone in each argument, so that its extremes are at corners."""
    corners = [around(operation(*corner)) for corner in product(*map(set, parts))]
    return Interval(min(corner.low for corner in corners), max(corner.high for corner in corners))


def _times(first: Interval, second: Interval) -> Interval:
    products = [one * other for one in first for other in second]
    return Interval(min(products), max(products))


def _power(base: Interval, exponent: Interval) -> Interval:
    if base.low <= 0 <= base.high and exponent.low < 0:
        raise Undefined("a denominator may be zero")
    if base.low < 0 and not exponent.low == exponent.high == int(exponent.low):
        raise Undefined("a root of a negative number")
    is_even = base.low < 0 and int(exponent.low) % 2 == 0
    return _hull(_number_power, _magnitude(base) if is_even else base, exponent)


def _number_power(base: Number, exponent: Number) -> Number:
    if not isinstance(base, fmpq):
        return math.pow(base, exponent)
    if base == 0 or base == 1:
        return base if exponent else fmpq(1)
    if exponent.q == 2 and (root := fmpq(base.p.isqrt(), base.q.isqrt())) ** 2 == base:
        base, exponent = root, 2 * exponent
    is_short = base.height_bits() * abs(exponent) <= _LONGEST_POWER_BITS
    return base ** int(exponent) if exponent.q == 1 and is_short else arb(base) ** arb(exponent)


def _magnitude(part: Interval) -> Interval:
    return Interval(max(part.low, -part.high, 0 * part.low), max(-part.low, part.high))


def _exponential(number: Number) -> Number:
    if not isinstance(number, fmpq):
        return math.exp(number)
    return arb(number).exp()


def _logarithm(part: Interval, base: Interval | None = None) -> Interval:
    if part.low <= 0:
        raise Undefined("a logarithm of a number that may not be positive")
    natural = _hull(lambda x: arb(x).log() if isinstance(x, fmpq) else math.log(x), part)
    minus_one = Interval(*[0 * part.low - 1] * 2)
    return natural if base is None else _times(natural, _power(_logarithm(base), minus_one))


def _floor(number: Number) -> Number:
    return fmpq(number.floor()) if isinstance(number, fmpq) else float(math.floor(number))


_OPERATIONS: dict[type, Any] = {
    sympy.Add: lambda *parts: Interval(*map(sum, zip(*parts, strict=True))),
    sympy.Mul: lambda *parts: reduce(_times, parts),
    sympy.Max: lambda *parts: Interval(*map(max, zip(*parts, strict=True))),
    sympy.Min: lambda *parts: Interval(*map(min, zip(*parts, strict=True))),
    sympy.Pow: _power,
    sympy.Abs: _magnitude,
    sympy.exp: lambda part: _hull(_exponential, part),
    sympy.log: _logarithm,
    sympy.floor: lambda part: Interval(*map(_floor, part)),
    sympy.ceiling: lambda part: Interval(*(-_floor(-end) for end in part)),
}

"""True facts about the graph of exp, from which z3 is given those that its last answer broke.

Every exponential, logarithm and variable power is a point (a, e) with e = exp(a): exp(u) is
(u, exp u), log(u) is (log u, u), and b^p is (p·log b, b^p). A fact is a function of such
coordinates. Given fractions it returns a boolean, and given sympy expressions a relation.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import combinations, permutations
from typing import Any, NamedTuple

import sympy
from flint import arb, fmpq

from proofs_check.engine.evaluation import rational
from proofs_check.evidence import Expression, Relation
from verified_spectral.checker import precision

# Beyond this, exp(a) has too many digits to be worth writing down.
_LARGEST_EXPONENT = 1000
_PRECISIONS = (6, 12, 24, 48, 96, 192)


class GraphPoint(NamedTuple):
    exponent: Expression
    power: Expression


def increasing(a: Any, e: Any, b: Any, f: Any) -> Any:
    return ((a < b) | (e >= f)) & ((a > b) | (e <= f)) & ((a <= b) | (e > f)) & ((a >= b) | (e < f))


def increasing_reflected(a: Any, e: Any, b: Any, f: Any) -> Any:
    """The same between (a, e) and (−b, 1/f)."""
    return increasing(a + b, e * f, 0, 1)


def above_tangent(a: Any, e: Any, b: Any, f: Any) -> Any:
    """exp is strictly convex, so it lies above its tangent at b."""
    tangent = f * (1 + a - b)
    return (e >= tangent) & ((e > tangent) | ((a <= b) & (a >= b)))


def above_reflected_tangent(a: Any, e: Any, b: Any, f: Any) -> Any:
    """The same between (a, e) and (−b, 1/f), each way round."""
    return (e * f >= 1 + a + b) & (e * f * (1 - a - b) <= 1)


def near_chord(a: Any, e: Any, b: Any, f: Any, c: Any, g: Any) -> Any:
    """Hoeffding's lemma: the chord from a to b, at c − (b − a)²/8, is at most exp(c).

    It holds beyond the chord's ends too, as log(1 − p + p·exp x) bends by at most ¼ for every p.
    """
    step = b - a
    return step**2 * (g - e) >= step * (c - a - step**2 / 8) * (f - e)


def _has_sign_of(a: Any, remainder: Any) -> Any:
    return ((a <= 0) | (remainder > 0)) & ((a >= 0) | (remainder < 0))


def _exp_pade_2_2(a: Any, e: Any) -> Any:
    return _has_sign_of(a, e * (12 - 6 * a + a**2) - (12 + 6 * a + a**2))


def _log_pade_2_2(a: Any, e: Any) -> Any:
    return _has_sign_of(a, a * (e**2 + 4 * e + 1) - 3 * (e**2 - 1))


# Taylor and Padé bounds at 0, the simplest first. Each remainder is a power of a times an
# integral of a positive function, which fixes its sign.
BOUNDS: tuple[Callable[[Any, Any], Any], ...] = (
    lambda a, e: _has_sign_of(a, e - 1 - a - a**2 / 2),
    lambda a, e: _has_sign_of(a, 2 + a - e * (2 - a)),
    lambda a, e: _has_sign_of(a, a * (e + 1) - 2 * (e - 1)),
    lambda a, e: _has_sign_of(a, e**2 - 1 - 2 * a * e),
    lambda a, e: e >= 1 + a + a**2 / 2 + a**3 / 6,
    lambda a, e: e * (6 - 2 * a) <= 6 + 4 * a + a**2,
    lambda a, e: a * (4 * e + 2) <= (e - 1) * (e + 5),
    lambda a, e: a * e * (4 + 2 * e) >= (e - 1) * (5 * e + 1),
    lambda a, e: a**2 * e <= (e - 1) ** 2,
    _exp_pade_2_2,
    _log_pade_2_2,
    lambda a, e: _has_sign_of(a, e - 1 - a - a**2 / 2 - a**3 / 6 - a**4 / 24),
    lambda a, e: e >= 1 + a + a**2 / 2 + a**3 / 6 + a**4 / 24 + a**5 / 120,
)


def near(centre: Any, low: Any, high: Any, a: Any, e: Any) -> Any:
    """Bounds that are tight at a = `centre`, given low ≤ exp(centre) ≤ high."""
    step = a - centre
    return (e >= low * (1 + step)) & (e * (1 - step) <= high)


def chord_facts(points: Collection[GraphPoint]) -> Iterator[Relation]:
    """Hoeffding's lemma where it is likely meant: the chord's weights are free of its length."""
    for first, second in combinations(points, 2):
        step = sympy.expand(second.exponent - first.exponent)
        for third in points if step.free_symbols else ():
            weight = sympy.cancel((third.exponent - first.exponent) / step - step / 8)
            if not weight.has(*step.free_symbols):
                yield near_chord(*first, *second, *third)


def broken_facts(values: Mapping[GraphPoint, tuple[fmpq, fmpq]]) -> Iterator[Iterator[Relation]]:
    """The facts that fail at these values of the points, in groups from the simplest on."""

    def broken(fact: Callable[..., Any], groups: Any) -> Iterator[Relation]:
        for points in groups:
            if not fact(*(number for point in points for number in values[point])):
                yield fact(*(coordinate for point in points for coordinate in point))

    yield broken(increasing, combinations(values, 2))
    yield broken(increasing_reflected, combinations(values, 2))
    yield broken(above_tangent, permutations(values, 2))
    yield from (broken(bound, combinations(values, 1)) for bound in BOUNDS[:6])
    yield broken(above_reflected_tangent, combinations(values, 2))
    yield from (broken(bound, combinations(values, 1)) for bound in BOUNDS[6:])
    yield (fact(*point) for point, pair in values.items() if (fact := _numerical_fact(*pair)))


def _numerical_fact(a: fmpq, e: fmpq) -> Callable[[Any, Any], Relation] | None:
    """A fact with few digits that (a, e) breaks, unless it is very nearly on the graph."""
    for bits in _PRECISIONS:
        with precision(2 * bits + 20):
            for place in (arb(a), arb(e).log()):
                if not abs(place) < _LARGEST_EXPONENT:
                    continue
                centre = fmpq((place.mid() * 2**bits).floor().unique_fmpz(), 2**bits)
                numbers = (centre, *enclosure(arb(centre).exp(), 2 * bits))
                if not near(*numbers, a, e):
                    return partial(near, *map(rational, numbers))
    return None


def enclosure(number: arb, bits: int) -> tuple[fmpq, fmpq]:
    """Fractions of about this many bits below and above `number`."""
    with precision(bits):
        ends = (number.lower().man_exp(), number.upper().man_exp())
    low, high = (mantissa * fmpq(2) ** int(exponent) for mantissa, exponent in ends)
    return low, high

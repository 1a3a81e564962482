"""For each radius: a record of random constants, and the sympy formula at the same constants.

A twin takes `draw`, which gives positive rationals of any size, with t and δ. It returns the
checker's `Bound`, the radius, and the radius from any start or None.
"""

from functools import cache

import mpmath
import sympy
from flint import fmpq

from verified_spectral.checker.radii.martingale import AverageVariance, Martingale
from verified_spectral.checker.radii.moment import Moment
from verified_spectral.checker.radii.poisson import Falling
from verified_spectral.checker.radii.theorem3 import Sharpened, Theorem3
from verified_spectral.checker.radii.theorem4 import Theorem4
from verified_spectral.checker.radii.variance import Variance
from verified_spectral.symbolic import formulas as f


def real(value):
    return mpmath.mpf(int(value.p)) / int(value.q) if isinstance(value, fmpq) else mpmath.mpf(value)


@cache
def _compiled(expression):
    symbols = list(expression.free_symbols)
    return symbols, sympy.lambdify(symbols, expression, "mpmath")


def value(expression, point):
    symbols, function = _compiled(expression)
    return function(*(real(point[symbol]) for symbol in symbols))


def _mixing_point(draw, t, delta):
    mass = Falling(draw(), draw(), most=draw())
    window, dimension = (1 + int(draw().ceil()) % 9 for _ in range(2))
    m = min(mass.most, mass.limit + mass.transient / t)
    return (window, dimension, mass), {f.L: window, f.d: dimension, f.m: m, f.t: t, f.delta: delta}


def theorem3(draw, t, delta):
    (sizes, point), constant, theta = _mixing_point(draw, t, delta), draw(), 1 / (1 + draw())
    radius = value(f.theorem3_radius, point | {f.C: constant, f.theta: theta})
    return Theorem3(*sizes, constant, theta), radius, None


def sharpened(draw, t, delta):
    (sizes, point), total = _mixing_point(draw, t, delta), draw()
    return Sharpened(*sizes, total), value(f.sharpened_radius, point | {f.S: total}), None


def variance(draw, t, delta):
    point = {symbol: draw() for symbol in (f.residual, f.rate, f.offset, f.boundary)}
    bias = Falling(draw(), draw())
    radius = value(f.variance_radius, point | {f.t: t, f.delta: delta})
    return Variance(*point.values(), bias), radius, radius + real(bias.limit + bias.transient / t)


_WORST = f.martingale_radius.xreplace(f.worst_case)
_AVERAGE = f.martingale_radius.xreplace({f.W: f.average_variance}).xreplace(f.average_case)


def martingale(draw, t, delta):
    constants = {symbol: draw() for symbol in (f.b, f.potential, f.residual, f.v_max)}
    of_psi = {symbol: draw() for symbol in (f.v_bar, f.span, f.omega)}
    point = constants | of_psi | {f.t: t, f.delta: delta}
    average = [value(_AVERAGE, point | {f.delta_1: delta / parts}) for parts in (3, 10, 50)]
    radius = min(value(_WORST, point), *average)
    return Martingale(*constants.values(), AverageVariance(*of_psi.values())), radius, radius


_EXCESS = {order: f.moment_excess(order) for order in (2, 4)}


def moment(draw, t, delta):
    spreads = {order: draw() for order in _EXCESS}
    cumulants, ends = [draw(), draw()], [draw() for _ in range(4)]
    point = {f.t: t, f.delta: delta}
    point |= dict(zip(sympy.symbols("kappa_3:5 B_1:5"), cumulants + ends, strict=True))

    def radius(order):
        known = point | {sympy.Symbol("kappa_2"): spreads[order] / 2, f.order: order}
        low, high = mpmath.mpf(0), mpmath.mpf(10) ** 5
        for _ in range(75):
            middle = (low + high) / 2
            holds = value(_EXCESS[order], known | {f.moment_root: middle}) > 0
            low, high = (low, middle) if holds else (middle, high)
        return value(f.moment_radius, known | {f.moment_root: low}) * (1 + mpmath.mpf(2) ** -20)

    least = min(map(radius, spreads))
    return Moment(spreads, cumulants, [fmpq(1), *ends]), least, least


def theorem4(draw, t, delta):
    def excess(x):
        return mpmath.log(value(f.theorem4_tail, {f.x: x}) / real(delta))

    mass, root = draw(), mpmath.findroot(excess, (1, 60), solver="anderson")
    exponent = mpmath.ceil(root * 2**40) / 2**40
    return Theorem4(mass), value(f.theorem4_radius, {f.x: exponent, f.m: mass, f.t: t}), None


TWINS = {
    twin.__name__: twin for twin in (theorem3, sharpened, variance, martingale, moment, theorem4)
}
# How far above its twin a radius may be. The moment radius solves an equation by bisection.
TOLERANCES = dict.fromkeys(TWINS, 1e-40) | {"moment": 2**-30}

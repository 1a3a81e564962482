"""Usual steps with exp, log and powers: the hypotheses, the step, and a false variant of it."""

from sympy import E, Eq, Le, Rational, ceiling, cosh, exp, log, pi, sqrt, symbols

a, b, d, g, n, p, t, x, y, delta, eps, tau = symbols("a b d g n p t x y delta eps tau", real=True)
HALF = Rational(1, 2)
RISK = [delta > 0, delta < 1]


def numbers(smaller, larger):
    return Le(smaller, larger, evaluate=False)


STEPS = {
    "geometric decay": (
        [g > 0, g < 1, t >= 0],
        (1 - g) ** t <= exp(-g * t),
        (1 - g) ** t <= exp(-2 * g * t),
    ),
    "sample size": (
        [*RISK, eps > 0, n >= log(2 / delta) / (2 * eps**2)],
        2 * exp(-2 * n * eps**2) <= delta,
        2 * exp(-n * eps**2) <= delta,
    ),
    "mixing time": (
        [tau > 0, eps > 0, p > 0, t >= tau * log(1 / (eps * p))],
        exp(-t / tau) / p <= eps,
        exp(-t / tau) / p <= eps / 2,
    ),
    "compound growth": (
        [t >= 1, x >= 0, x <= 1 / (2 * t)],
        (1 + x) ** t - 1 <= 2 * t * x,
        (1 + x) ** t - 1 <= t * x,
    ),
    "quadratic bound": ([x >= 0, x <= 1], exp(x) <= 1 + x + x**2, exp(x) <= 1 + x + x**2 * 7 / 10),
    "ln 2": ([], numbers(log(2), Rational(7, 10)), numbers(log(2), Rational(693, 1000))),
    "e and pi": ([], numbers(pi**E, exp(pi)), numbers(exp(pi), pi**E)),
    "twenty digits": (
        [],
        numbers(log(2), Rational(69314718055994530942, 10**20)),
        numbers(log(2), Rational(69314718055994530941, 10**20)),
    ),
    "increasing": ([x > 0, y > x], log(x) < log(y), log(x) + 1 < log(y)),
    "log of a product": (
        [x > 0, y > 0],
        Eq(log(x * y), log(x) + log(y)),
        Eq(log(x + y), log(x) + log(y)),
    ),
    "exp of a sum": ([], Eq(exp(x + y), exp(x) * exp(y)), Eq(exp(x * y), exp(x) * exp(y))),
    "power of a power": ([x > 0], Eq((x**a) ** b, x ** (a * b)), Eq((x**a) ** b, x ** (a + b))),
    "larger exponent": ([x >= 1, a <= b], x**a <= x**b, x**a < x**b),
    "larger base": ([x >= 0, y >= x, a > 0], x**a <= y**a, x**a <= y),
    "Taylor for exp": ([x >= 0], exp(x) >= 1 + x + x**2 / 2, exp(x) >= 1 + x + x**2),
    "Taylor for log": ([x >= 0], log(1 + x) >= x - x**2 / 2, log(1 + x) >= x - x**2 / 3),
    "cubic for log": (
        [x > -1],
        log(1 + x) <= x - x**2 / 2 + x**3 / 3,
        log(1 + x) <= x - x**2 / 2 + x**3 / 4,
    ),
    "chord": ([x >= 0, x <= HALF], 1 - x >= exp(-2 * x), 1 - x >= exp(-x * 4 / 3)),
    "exact chord": ([x >= 0, x <= 1], exp(x) <= 1 + (E - 1) * x, exp(x) <= 1 + x * 17 / 10),
    "Bernoulli": ([x > -1, t >= 1], (1 + x) ** t >= 1 + t * x, (1 + x) ** t >= 1 + t**2 * x),
    "limit for e": ([n > 0], (1 + 1 / n) ** n <= E, (1 + 1 / n) ** n <= Rational(27, 10)),
    "log against a line": ([x > 0], log(x) <= x / E, log(x) <= x / 3),
    "log against a root": ([x > 0], log(x) <= sqrt(x), log(x) <= sqrt(x) * 7 / 10),
    "entropy": ([x > 0], x * log(x) >= -1 / E, x * log(x) >= Rational(-1, 3)),
    "Gibbs": ([x > 0, y > 0], x * log(x / y) >= x - y, x * log(x / y) >= 0),
    "concave": (
        [x > 0, y > 0],
        log((x + y) / 2) >= (log(x) + log(y)) / 2,
        log((x + y) / 2) > (log(x) + log(y)) / 2,
    ),
    "convex": (
        [p >= 0, p <= 1],
        exp(p * x + (1 - p) * y) <= p * exp(x) + (1 - p) * exp(y),
        exp(p * x + (1 - p) * y) <= (exp(x) + exp(y)) / 2,
    ),
    "Bennett to Bernstein": (
        [x >= 0],
        (1 + x) * log(1 + x) - x >= x**2 / (2 + 2 * x / 3),
        (1 + x) * log(1 + x) - x >= x**2 / (2 + x / 2),
    ),
    "Bernstein's moment": (
        [x >= 0, x < 3],
        exp(x) - 1 - x <= x**2 / (2 * (1 - x / 3)),
        exp(x) - 1 - x <= x**2 / (2 * (1 - x / 4)),
    ),
    "union bound": (
        [*RISK, d >= 1, n > 0, eps >= sqrt(log(2 * d / delta) / (2 * n))],
        2 * d * exp(-2 * n * eps**2) <= delta,
        3 * d * exp(-2 * n * eps**2) <= delta,
    ),
    "absorbed constant": (
        [delta > 0, delta <= HALF**2],
        sqrt(log(4 / delta)) <= sqrt(2 * log(1 / delta)),
        sqrt(log(5 / delta)) <= sqrt(2 * log(1 / delta)),
    ),
    "rounded steps": (
        [g > 0, g < 1, eps > 0, eps < 1, t >= ceiling(log(1 / eps) / g)],
        (1 - g) ** t <= eps,
        (1 - g) ** t <= eps / 2,
    ),
    "halving": (
        [eps > 0, t >= log(1 / eps, 2)],
        2**-t <= eps,
        2**-t <= eps**2,
    ),
    "zero base": ([g >= 0, g <= 1, t >= 0], (1 - g) ** t <= exp(-g * t), (1 - g) ** t > 0),
    "high power": (
        [g > 0, g < 1],
        (1 - g) ** 100 <= exp(-100 * g),
        (1 - g) ** 100 <= exp(-101 * g),
    ),
    "cosh": ([], cosh(x) >= 1 + x**2 / 2, cosh(x) >= 1 + x**2),
    "sub-Gaussian sign": ([], cosh(x) <= exp(x**2 / 2), cosh(x) <= exp(x**2 * 499 / 1000)),
    "Hoeffding's lemma": (
        [p >= 0, p <= 1],
        p * exp((1 - p) * x) + (1 - p) * exp(-p * x) <= exp(x**2 / 8),
        p * exp((1 - p) * x) + (1 - p) * exp(-p * x) <= exp(x**2 / 9),
    ),
    "high root": ([x >= 1], log(x) <= 100 * x ** Rational(1, 100), log(x) <= x ** Rational(1, 100)),
    "means": (
        [x > 0, y > 0, a >= 0, a <= 1],
        x**a * y ** (1 - a) <= a * x + (1 - a) * y,
        x**a * y ** (1 - a) <= (x + y) / 2,
    ),
}

"""The radii, stated once for the checker. Each result is an upper bound on the formula.

`window` is L, `dimension` d, `mass` m and `length` t. Every radius falls as t grows.
"""

from collections.abc import Callable

from flint import arb, fmpq

from ..arithmetic.rounding import root_up, upper
from ..inputs.limits import MAX_LENGTH
from ..inputs.parsing import Rejected

Radius = Callable[[int], fmpq]


def log_inverse(delta: fmpq) -> fmpq:
    return upper(arb(1 / delta).log())


def _deviation(window: int, length: int, delta: fmpq) -> fmpq:
    """Theorem 1's deviation of an average whose Lipschitz constant times η is 1/t."""
    return root_up((1 + fmpq(window - 1, length)) * log_inverse(delta) / (2 * length))


def entry_radius(window: int, constant: fmpq, theta: fmpq, length: int, delta: fmpq) -> fmpq:
    """Theorem 2, for one tail of one entry."""
    return window * constant / (theta * (1 - theta)) * _deviation(window, length, delta)


def theorem3_radius(
    window: int, dimension: int, mass: fmpq, constant: fmpq, theta: fmpq, length: int, delta: fmpq
) -> fmpq:
    """Theorems 3 and 5, as printed."""
    spread = root_up(fmpq(window)) + root_up(2 * constant / (1 - theta))
    tail = 2 * root_up(fmpq(dimension)) * entry_radius(window, constant, theta, length, delta)
    return spread * root_up(2 * mass / length) + tail


def sharpened_radius(
    window: int, dimension: int, mass: fmpq, sum_mu: fmpq, length: int, delta: fmpq
) -> fmpq:
    """Theorem 3's proof with Σμ in place of its geometric bound, and no spare factor."""
    lipschitz = window * root_up(fmpq(dimension))
    tail = lipschitz * (1 + sum_mu) * _deviation(window, length, delta)
    return root_up((2 * window - 1 + 4 * sum_mu) * mass / length) + tail


def bernstein(increment: fmpq, variance: fmpq, exponent: fmpq) -> fmpq:
    """The r at which r² / (2·variance + 2·increment·r/3) equals the exponent."""
    drift = increment * exponent / 3
    return drift + root_up(drift**2 + 2 * exponent * variance)


def theorem4_exponent(delta: fmpq) -> fmpq:
    """A c with 2c / (e^c − c − 1) ≤ δ, within 2⁻⁴⁰ of the least. The ratio falls as c grows."""
    unit = fmpq(1, 2**40)

    def suffices(steps: int) -> bool:
        c = arb(steps * unit)
        return bool(2 * c < (c.exp() - c - 1) * delta)

    steps = least(suffices)
    if steps is None:
        raise Rejected("query.delta: it is too small for Theorem 4")
    return steps * unit


def theorem4_radius(mass: fmpq, exponent: fmpq, strings: int) -> fmpq:
    return root_up(2 * exponent * mass / strings) + 2 * exponent / (3 * strings)


def least(holds: Callable[[int], bool], limit: int = MAX_LENGTH) -> int | None:
    """A k ≥ 1 such that `holds` is true at k and, unless k is 1, false at k − 1."""
    high = 1
    while not holds(high):
        high *= 2
        if high > limit:
            return None
    low = high // 2
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high

"""Outward rounding: from Arb balls to rationals, and from rationals to short ones."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock

from flint import arb, ctx, fmpq

from ..inputs.limits import MAX_LENGTH
from ..inputs.parsing import Rejected

SIGNIFICANT_DIGITS = 12
_LARGEST_BINARY_EXPONENT = 200_000
# FLINT has one precision for the whole process, so threads take turns.
_PRECISION_LOCK = RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Balls have this many `bits` inside the block. That affects their width, never their truth."""
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield


def upper(ball: arb | fmpq) -> fmpq:
    """A rational that is at least every number in the ball."""
    if isinstance(ball, fmpq):
        return ball
    if not ball.is_finite():
        raise Rejected("a witness leads to a number that cannot be bounded")
    mantissa, exponent = ball.upper().man_exp()
    if exponent < -_LARGEST_BINARY_EXPONENT:
        # Too small to write out: give up the digits, upwards.
        shift = min(-_LARGEST_BINARY_EXPONENT - int(exponent), mantissa.bit_length() + 1)
        mantissa, exponent = (mantissa >> shift) + 1, -_LARGEST_BINARY_EXPONENT
    if exponent > _LARGEST_BINARY_EXPONENT:
        raise Rejected("a witness leads to a number that is too large to bound")
    return mantissa * fmpq(2) ** int(exponent)


def lower(ball: arb | fmpq) -> fmpq:
    """A rational that is at most every number in the `ball`."""
    return -upper(-ball)


def root_up(square: arb | fmpq) -> fmpq:
    """An upper bound on the root of a quantity that is known to be non-negative."""
    return upper(arb(max(upper(square), fmpq(0))).sqrt())


def log_inverse(chance: fmpq) -> fmpq:
    """An upper bound on ln(1/`chance`)."""
    return upper(arb(1 / chance).log())


def round_up(value: fmpq, digits: int = SIGNIFICANT_DIGITS) -> fmpq:
    """`value` itself if it is a short fraction, or else a decimal just above it."""
    if abs(value.p) < 10**digits and value.q < 10**digits:
        return value
    if fmpq(99, 100) < abs(value) < 1:
        # For a rate, the distance from 1 is what matters.
        return value.round() + round_up(value - value.round(), digits)
    magnitude = len(str(abs(value.p))) - len(str(value.q))
    unit = fmpq(10) ** (magnitude - digits)
    return (value / unit).ceil() * unit


def round_down(value: fmpq, digits: int = SIGNIFICANT_DIGITS) -> fmpq:
    """The mirror image of `round_up`."""
    return -round_up(-value, digits)


def least(holds: Callable[[int], bool], limit: int = MAX_LENGTH) -> int | None:
    """A k from 1 to `limit` such that `holds` is true at k and, unless k is 1, false at k − 1."""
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

"""Numbers as users receive them: fractions, and floats and text rounded in a stated direction."""

import math
import sys
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

from flint import fmpq


def directed_float(value: fmpq, up: bool) -> float | None:
    """A float on the given side of `value`, as a binary number and as printed; None if too big."""
    exact = to_fraction(value)
    if abs(exact) >= sys.float_info.max / 2:
        return None
    candidate, sign = float(exact), 1 if up else -1
    while min(sign * (Fraction(form) - exact) for form in (candidate, repr(candidate))) < 0:
        candidate = math.nextafter(candidate, sign * math.inf)
    return candidate


def directed_text(value: fmpq, up: bool, digits: int = 4) -> str:
    """A few significant digits, with more where they would all be nines."""
    if 0 < 1 - value < fmpq(1, 100):
        digits += min(len(str((1 / (1 - value)).floor())) - 1, 40)
    context = Context(prec=digits, rounding=ROUND_CEILING if up else ROUND_FLOOR)
    rounded = context.divide(Decimal(int(value.p)), Decimal(int(value.q))).normalize(context)
    return f"{rounded:,f}" if -6 < rounded.adjusted() < 9 else f"{rounded:e}"


def finite_or_none(value: float | None) -> float | None:
    """For JSON, which has no infinity and no NaN."""
    return value if value is not None and math.isfinite(value) else None


def to_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))

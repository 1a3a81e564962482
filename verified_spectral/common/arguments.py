"""Checks of the arguments that users pass to public functions."""

import math
from decimal import Decimal
from numbers import Integral, Rational, Real

import numpy as np
from flint import fmpq

from verified_spectral.checker.inputs.parsing import Malformed, parse_number
from verified_spectral.common.errors import InputError

DEFAULT_LENGTH = 100_000
DEFAULT_DELTA = 0.05
DEFAULT_RUNS = 200
# The time allowed for finding a cone.
DEFAULT_SECONDS = 60.0


def exact(value: object, place: str | None = None) -> fmpq:
    """`value` as an exact rational. A float stands for its shortest decimal, so 0.1 is 1/10."""
    if isinstance(value, fmpq):
        return value
    if isinstance(value, bool) or not isinstance(value, str | Decimal | Real):
        raise InputError(f"expected a number, found {value!r:.60}", place=place)
    if isinstance(value, Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, np.floating):
        # numpy's `str` follows its print options, which may drop digits.
        value = np.format_float_scientific(value)
    try:
        return parse_number(str(value).strip())
    except Malformed as error:
        raise InputError(str(error), place=place) from None


def whole(value: object, name: str, *, least: int, most: int | None = None) -> int:
    """`value` as an integer within bounds; a float such as 1e6 is accepted if it is whole."""
    if isinstance(value, Real) and not isinstance(value, Integral) and _is_whole(value):
        value = math.floor(value)
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"expected a whole number, found {value!r:.60}", place=name)
    if int(value) < least:
        raise InputError(f"must be at least {least}, found {value}", place=name)
    if most is not None and int(value) > most:
        raise InputError(f"must be at most {most:,}", place=name)
    return int(value)


def _is_whole(value: Real) -> bool:
    return (isinstance(value, Rational) or math.isfinite(value)) and value == math.floor(value)


def probability(value: object, name: str) -> fmpq:
    """`value` as an exact number strictly between 0 and 1."""
    number = exact(value, name)
    if not 0 < number < 1:
        raise InputError(f"must be strictly between 0 and 1, found {value}", place=name)
    return number


def seconds(value: object, name: str) -> float:
    """A positive time; anything past a year counts as a year."""
    return float(min(positive(value, name), fmpq(365 * 86_400)))


def positive(value: object, name: str) -> fmpq:
    number = exact(value, name)
    if number <= 0:
        raise InputError(f"must be positive, found {value}", place=name)
    return number

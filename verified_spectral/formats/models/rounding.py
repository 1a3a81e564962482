"""Rows of probabilities that miss 1: a small miss is rounding, a large one is a mistake."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import TypeVar

from flint import fmpq

from verified_spectral.checker.arithmetic.budget import Budget, TooMuchWork
from verified_spectral.checker.arithmetic.sums import summing_work
from verified_spectral.checker.inputs.limits import MAX_DIGITS
from verified_spectral.common.errors import InputError
from verified_spectral.common.wording import counted
from verified_spectral.formats.options import chosen

Key = TypeVar("Key")

TOLERANCE = fmpq(5, 1000)


def is_nearly_one(total: fmpq) -> bool:
    return bool(abs(total - 1) <= TOLERANCE)


def shown(number: fmpq, digits: int = 6) -> str:
    """A number for a message, however large or small."""
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    rounded = context.divide(Decimal(str(number.p)), Decimal(str(number.q))).normalize(context)
    return f"{rounded:f}" if -5 < rounded.adjusted() < 12 else f"{rounded:e}"


def require_non_negative(weight: fmpq, place: str) -> fmpq:
    if weight < 0:
        raise InputError(f"the probability {shown(weight)} is negative", place=place)
    return weight


def require_nearly_one(total: fmpq, place: str, hint: str = "") -> None:
    if not is_nearly_one(total):
        cause = f"the probabilities sum to {shown(total)}, not 1"
        raise InputError(f"{cause}; {hint}" if hint else cause, place=place)


@contextmanager
def within_work_limit(place: str) -> Iterator[None]:
    """Turns the refusal to sum the weights at `place` into an input error."""
    try:
        yield
    except TooMuchWork as error:
        raise InputError(f"{error}; round the weights to decimals", place=place) from None


def total_of(weights: Collection[fmpq], place: str) -> fmpq:
    """The sum of the `weights` at `place`, or a quick refusal if that is too much work."""
    with within_work_limit(place):
        summing_work(weights, Budget())
    return sum(weights, fmpq(0))


class Rounding:
    """Scales the rounded rows of one model, and keeps count for a single notice."""

    def __init__(self, *, strict: bool) -> None:
        self.strict, self._are_counts = strict, chosen().counts
        self._rows = 0
        self._worst = (fmpq(0), "")

    def divisor(self, total: fmpq, place: str, hint: str = "") -> fmpq:
        """Admits the row at `place`, whose sum is `total`; the caller divides by the result."""
        if total != 1 and not (self._are_counts and total > 0):
            require_nearly_one(total, place, hint)
            if self.strict:
                cause = f"the probabilities sum to {_near_one(total)}; strict reading scales no row"
                raise InputError(cause, place=place)
            if total.height_bits() > MAX_DIGITS * math.log2(10):
                cause = f"the sum is not 1, and is too long to scale by ({MAX_DIGITS:,} digits)"
                raise InputError(f"{cause}; round the weights to decimals", place=place)
            self._rows += 1
            if abs(total - 1) > abs(self._worst[0]):
                self._worst = (total - 1, place)
        return total

    def row(self, weights: Sequence[fmpq], place: str, hint: str = "") -> list[fmpq]:
        """A probability vector that sums to exactly 1."""
        total = self._total(weights, place, hint)
        return list(weights) if total == 1 else [weight / total for weight in weights]

    def sparse_row(
        self, weights: Mapping[Key, fmpq], place: str, hint: str = ""
    ) -> dict[Key, fmpq]:
        return dict(zip(weights, self.row(list(weights.values()), place, hint), strict=True))

    def _total(self, weights: Collection[fmpq], place: str, hint: str) -> fmpq:
        require_non_negative(min(weights, default=fmpq(0)), place)
        return self.divisor(total_of(weights, place), place, hint)

    @property
    def repaired(self) -> bool:
        return self._rows > 0

    @property
    def notices(self) -> tuple[str, ...]:
        if not self.repaired:
            return ()
        miss, place = self._worst
        rows = counted(self._rows, "rounded row")
        return (
            f"Scaled {rows} to sum to 1 (the furthest off, {place}, summed to "
            f"{_near_one(1 + miss)}). Results are for the repaired model.",
        )


def _near_one(total: fmpq) -> str:
    if abs(total - 1) >= fmpq(1, 10**5):
        return shown(total, 7)
    return f"1 {'+' if total > 1 else '-'} {shown(abs(total - 1), 2)}"

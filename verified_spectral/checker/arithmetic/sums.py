"""The work of adding fractions, whose common denominator can be far longer than any of them."""

from collections.abc import Collection

from flint import fmpq, fmpz

from . import costs
from .budget import Budget

SUMMING = "summing a row with so many different denominators"
# Under a common denominator of this many bits, an addition costs about as much as reading a term.
_SHORT_BITS = 16_384


def has_short_denominator(terms: Collection[fmpq]) -> bool:
    """Whether any sum of the `terms` is too cheap to be charged."""
    common = fmpz(1)
    for denominator in {term.q for term in terms}:
        if (common := common.lcm(denominator)).bit_length() > _SHORT_BITS:
            return False
    return True


def summing_work(terms: Collection[fmpq], budget: Budget) -> int:
    """The work of adding the `terms`. Raises `TooMuchWork` as soon as it passes the `budget`."""
    if has_short_denominator(terms):
        return 0
    denominators = {term.q for term in terms}
    bits = sum(int(term.q.bit_length()) for term in terms) // len(terms)
    common, work = fmpz(1), 0
    for denominator in denominators:
        common = common.lcm(denominator)
        work = costs.long_sum(len(terms), bits, int(common.bit_length()) // 64)
        budget.require(work, SUMMING)
    return work

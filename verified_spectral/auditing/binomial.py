"""The exact binomial test on the number of violations."""

from flint import arb, fmpq

from verified_spectral.checker import precision
from verified_spectral.checker.arithmetic.rounding import upper

LEVEL = fmpq(1, 1_000)
_NEGLIGIBLE = fmpq(1, 10**100)


def tails(runs: int, chance: fmpq) -> list[fmpq]:
    """P(X ≥ k) for k = 0 … runs + 1, rounded up in the 30th digit or beyond."""
    with precision(160):
        term, odds = arb(chance) ** runs, arb((1 - chance) / chance)
        tail, found = arb(0), [fmpq(0)]
        for count in range(runs, -1, -1):
            tail += term
            # Far tails matter to nobody, and their exact digits would be many.
            found.append(_NEGLIGIBLE if tail < _NEGLIGIBLE else min(upper(tail), fmpq(1)))
            term *= odds * count / (runs - count + 1)
    return found[::-1]


def least_violations(tail: list[fmpq], level: fmpq = LEVEL) -> int:
    """How many violations make the verdict `violated`; one more than the runs, if none do."""
    return next(count for count, chance in enumerate(tail) if chance < level)

"""The likely mistake in a square matrix whose rows do not sum to 1."""

from flint import fmpq

from verified_spectral.checker.arithmetic.sums import has_short_denominator
from verified_spectral.checker.inputs.model import Entries
from verified_spectral.formats.models.rounding import is_nearly_one


def matrix_hint(entries: Entries, states: int) -> str:
    if not has_short_denominator(entries.values()):
        return ""
    if all(map(is_nearly_one, sums(entries, states, axis=1))):
        return "the columns sum to 1, so transpose the matrix: a row holds the steps from a state"
    rows = sums(entries, states, axis=0)
    if all(is_nearly_one(total / 100) for total in rows):
        return "if these are percentages, --counts divides each row by its sum"
    if all(weight.q == 1 for weight in entries.values()) and max(rows) > 1:
        return "if these are counts, --counts divides each row by its sum; if rates, give --ctmc"
    return ""


def sums(entries: Entries, states: int, *, axis: int) -> list[fmpq]:
    """The sum of each row (axis 0) or of each column (axis 1)."""
    totals = [fmpq(0)] * states
    for pair, weight in entries.items():
        totals[pair[axis]] += weight
    return totals

"""By how much a relation holds, given intervals for its quantities."""

from typing import NamedTuple

import sympy

from proofs_check.evidence import Expression, Relation
from verified_spectral.symbolic.measuring.arrays import Interval, Number
from verified_spectral.symbolic.measuring.expressions import enclose
from verified_spectral.symbolic.measuring.measurement import Measurement

# In floats, a strict inequality must hold by more than the first, and a tie is within the second.
CLEAR = 1e-7
_TIE = 1e-11
_UNDERFLOW = 1e-250


class Margin(NamedTuple):
    # For positive sides of a ≤ b it is (b − a)/(b + a), at the least favourable ends.
    size: Number
    # Whether it holds throughout the intervals. For floats this is only a guess.
    holds: bool


def margin(relation: Relation, values: Measurement, *, negated: bool = False) -> Margin:
    """The margin of `relation`, or of its negation."""
    kind, parts = type(relation), relation.args
    if kind is sympy.Not:
        return margin(parts[0], values, negated=not negated)
    if not relation.is_Relational:
        flips = [kind is sympy.Implies and index == 0 for index in range(len(parts))]
        margins = [
            margin(p, values, negated=negated != f) for p, f in zip(parts, flips, strict=True)
        ]
        return _joined(margins, needs_all=(kind is sympy.And) != negated)
    left, right = (enclose(side, values) for side in parts)
    is_strict = (relation.rel_op in ("<", ">", "!=")) != negated
    below, above = _below(left, right, is_strict), _below(right, left, is_strict)
    if relation.rel_op in ("==", "!="):
        return _joined([below, above], needs_all=not is_strict)
    return below if (relation.rel_op in ("<", "<=")) != negated else above


def ratio(failure: Number) -> Number:
    """The smaller side over the larger, from the margin of a comparison's negation."""
    return max(0, (1 + failure) / (1 - failure))


def sides(relation: Relation) -> list[Expression]:
    return [side for part in sorted(relation.atoms(sympy.Rel), key=str) for side in part.args]


def _joined(margins: list[Margin], *, needs_all: bool) -> Margin:
    sizes, truths = zip(*margins, strict=True)
    return Margin(min(sizes), all(truths)) if needs_all else Margin(max(sizes), any(truths))


def _below(smaller: Interval, larger: Interval, is_strict: bool) -> Margin:
    low, high = smaller.high, larger.low
    gap, scale, is_float = high - low, abs(high) + abs(low), isinstance(low, float)
    # 0 ≤ 0 holds with any constant, so it is far from failing.
    size = gap / scale if scale > (_UNDERFLOW if is_float else 0) else 0 * gap - int(is_strict)
    if high < 0 <= low:
        # The quotient is −1 throughout here, which would leave nothing to climb on.
        size += high / (1 - high)
    if is_float:
        return Margin(size, size > CLEAR if is_strict else size >= -_TIE)
    return Margin(size, gap > 0 if is_strict else gap >= 0)

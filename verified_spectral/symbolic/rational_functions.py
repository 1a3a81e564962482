"""Quotients of polynomials in FLINT, which cancels and factors far faster than sympy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from verified_spectral.common.errors import InputError
from verified_spectral.symbolic.budget import REMEDY, require_readable
from verified_spectral.symbolic.formulas import Expression

Polynomial = Any

# One call of FLINT cannot be interrupted, so its operands are limited.
_MOST_TERMS = 20_000
# A factor with more terms is rewritten, if at most this share of them is left.
_SHORT, _WORTHWHILE = 4, 0.85


@dataclass(frozen=True)
class Quotient:
    """In lowest terms, with a denominator whose leading coefficient is 1."""

    top: Polynomial
    bottom: Polynomial

    def __add__(self, other: "Quotient") -> "Quotient":
        common = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom / common, other.bottom / common
        return _reduced(self.top * theirs + other.top * mine, self.bottom * theirs)

    def __sub__(self, other: "Quotient") -> "Quotient":
        return self + other * -1

    def __mul__(self, other: "Quotient | int") -> "Quotient":
        if isinstance(other, int):
            return _reduced(self.top * other, self.bottom)
        return _reduced(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: "Quotient") -> "Quotient":
        return _reduced(self.top * other.bottom, self.bottom * other.top)

    def __bool__(self) -> bool:
        return bool(self.top != 0)


def _reduced(top: Polynomial, bottom: Polynomial) -> Quotient:
    if max(len(top), len(bottom)) > _MOST_TERMS:
        raise InputError(f"a step towards the closed form has over {_MOST_TERMS:,} terms; {REMEDY}")
    common = top.gcd(bottom)
    common *= (bottom / common).leading_coefficient()
    return Quotient(top / common, bottom / common)


class Field:
    """The rational functions of the symbols in `weights`, and of other parts such as cos φ."""

    def __init__(self, weights: Sequence[Expression]) -> None:
        field, quotients = sympy.sfield([*weights, sympy.Dummy()], domain=sympy.QQ)
        self._variables = field.symbols
        self._ring = fmpq_mpoly_ctx.get([f"x{i}" for i in range(len(field.symbols))], "lex")
        self.elements = [
            _reduced(self._polynomial(quotient.numer), self._polynomial(quotient.denom))
            for quotient in quotients[:-1]
        ]

    def factored(self, quotient: Quotient, max_terms: int) -> Expression:
        """`quotient` in sympy, if its factors have at most `max_terms` terms in all."""
        quotient = _reduced(*map(self._without_squared_sines, (quotient.top, quotient.bottom)))
        (above, tops), (below, bottoms) = quotient.top.factor(), quotient.bottom.factor()
        factors = [*tops, *((factor, -count) for factor, count in bottoms)]
        shortened = [(*self._shortened(factor), count) for factor, count in factors]
        require_readable(sum(len(factor) for factor, _, _ in shortened), max_terms)
        powers = (
            part**count
            for factor, meanings, count in shortened
            for part in _expression(factor, meanings)
        )
        return sympy.Mul(sympy.Rational(str(above / below)), *powers)

    def _shortened(self, polynomial: Polynomial) -> tuple[Polynomial, list[Expression]]:
        """In terms of 1 − x, 1 − 2x or 1 − x − y, wherever that saves many terms.

        Returns the new polynomial, and what each of its variables stands for.
        """
        meanings, variables = list(self._variables), self._ring.gens()
        while len(polynomial) > _SHORT:
            options = []
            for index, (x, meaning) in enumerate(zip(variables, meanings, strict=True)):
                changes = [(1 - x, 1 - meaning), ((1 - x) / 2, 1 - 2 * meaning)]
                others = (pair for pair in zip(variables, meanings, strict=True) if pair[0] != x)
                changes += [(1 - x - y, 1 - meaning - other) for y, other in others]
                for old, new in changes if polynomial.degrees()[index] > 0 else []:
                    changed = polynomial.compose(*variables[:index], old, *variables[index + 1 :])
                    options.append((changed, [*meanings[:index], new, *meanings[index + 1 :]]))
            best = min(options, key=lambda option: len(option[0]))
            if len(best[0]) > _WORTHWHILE * len(polynomial):
                break
            polynomial, meanings = best
        return polynomial, meanings

    def _without_squared_sines(self, polynomial: Polynomial) -> Polynomial:
        known = dict(zip(self._variables, self._ring.gens(), strict=True))
        for part, sine in known.items():
            if isinstance(part, sympy.sin) and (cosine := known.get(sympy.cos(*part.args))):
                while (division := divmod(polynomial, sine**2))[0]:
                    polynomial = division[0] * (1 - cosine**2) + division[1]
        return polynomial

    def _polynomial(self, polynomial: Expression) -> Polynomial:
        terms = {
            powers: fmpq(int(c.numerator), int(c.denominator)) for powers, c in polynomial.items()
        }
        return self._ring.from_dict(terms)


def _expression(
    polynomial: Polynomial, meanings: Sequence[Expression]
) -> tuple[Expression, Expression]:
    """A number and a sum. Terms with the same power of one variable are factored together."""
    terms = polynomial.to_dict()

    def grouped_by(index: int) -> list[Expression]:
        groups: dict[int, dict[tuple[int, ...], fmpq]] = {}
        for powers, size in terms.items():
            groups.setdefault(powers[index], {})[powers] = size
        factored = (polynomial.context().from_dict(group).factor() for group in groups.values())
        return [
            sympy.Mul(sympy.Rational(str(size)), *(_sum(f, meanings) ** n for f, n in factors))
            for size, factors in factored
        ]

    used = [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]
    sums = [sympy.Add(*grouped_by(index)) for index in used if len(terms) > _SHORT]
    size, rest = min([_sum(polynomial, meanings), *sums], key=lambda e: len(str(e))).primitive()
    return size, rest


def _sum(polynomial: Polynomial, meanings: Sequence[Expression]) -> Expression:
    terms = (
        sympy.Mul(sympy.Rational(str(size)), *map(sympy.Pow, meanings, map(int, powers)))
        for powers, size in polynomial.to_dict().items()
    )
    return sympy.Add(*terms)

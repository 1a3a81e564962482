"""Matrix expressions as polynomials in non-commuting letters, so that no dimension is fixed."""

from collections import defaultdict
from collections.abc import Sequence

import sympy

from proofs_check.evidence import Expression
from verified_spectral.common.errors import InputError

# A product of matrices, and what it may be replaced by.
Rule = tuple[Expression, Expression]
# Each letter is a matrix symbol and whether it is transposed.
Monomial = tuple[tuple[Expression, bool], ...]
Polynomial = dict[Monomial, Expression]

_MOST_REWRITES = 10_000


def vanishes(left: Expression, right: Expression, rules: Sequence[Rule]) -> bool:
    """Whether the rules rewrite left − right to zero. False does not show that they differ."""
    rewrites = [
        (_monomial(product, flipped), _expanded(value, flipped))
        for product, value in rules
        for flipped in (False, True)
    ]
    pending = [*_expanded(left).items(), *((w, -c) for w, c in _expanded(right).items())]
    reduced: Polynomial = defaultdict(int)
    for _ in range(_MOST_REWRITES):
        if not pending:
            return all(sympy.cancel(coefficient) == 0 for coefficient in reduced.values())
        word, coefficient = pending.pop()
        matches = (
            (word[:start], value, word[start + len(pattern) :])
            for pattern, value in rewrites
            for start in range(len(word))
            if word[start : start + len(pattern)] == pattern
        )
        if match := next(matches, None):
            before, value, after = match
            pending += [(before + w + after, coefficient * c) for w, c in value.items()]
        else:
            reduced[word] += coefficient
    return False


def _monomial(product: Expression, flipped: bool) -> Monomial:
    terms = _expanded(product, flipped)
    if list(terms.values()) != [1] or () in terms:
        raise InputError(f"a rule must start with a product of matrices, not {product}")
    return next(iter(terms))


def _expanded(expression: Expression, flipped: bool = False) -> Polynomial:
    if isinstance(expression, sympy.MatrixSymbol):
        return {((expression, flipped),): sympy.Integer(1)}
    if isinstance(expression, sympy.Transpose):
        return _expanded(expression.arg, not flipped)
    if isinstance(expression, sympy.ZeroMatrix):
        return {}
    if isinstance(expression, sympy.Identity):
        return {(): sympy.Integer(1)}
    if isinstance(expression, sympy.MatAdd):
        total: Polynomial = defaultdict(int)
        for part in expression.args:
            for word, coefficient in _expanded(part, flipped).items():
                total[word] += coefficient
        return total
    if isinstance(expression, sympy.MatMul):
        return _product(expression.args[::-1] if flipped else expression.args, flipped)
    if isinstance(expression, sympy.MatPow) and expression.exp.is_Integer and expression.exp >= 0:
        return _product([expression.base] * int(expression.exp), flipped)
    if not expression.is_Matrix and not expression.atoms(sympy.MatrixSymbol):
        return {(): expression}
    raise InputError(f"{expression} is not a polynomial in matrices; name it and give a rule")


def _product(factors: Sequence[Expression], flipped: bool) -> Polynomial:
    product: Polynomial = {(): sympy.Integer(1)}
    for factor in factors:
        earlier, product = product, defaultdict(int)
        for later, scale in _expanded(factor, flipped).items():
            for word, coefficient in earlier.items():
                product[word + later] += coefficient * scale
    return product

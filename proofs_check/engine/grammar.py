"""The formulas that the solver and the evaluator understand. Any other is left undecided."""

from collections.abc import Callable
from typing import Any

import sympy

from proofs_check.evidence import Expression, Relation

# Each as a function of the exponential of its argument.
HYPERBOLIC: dict[type, Callable[[Any], Any]] = {
    sympy.cosh: lambda power: (power + 1 / power) / 2,
    sympy.sinh: lambda power: (power - 1 / power) / 2,
    sympy.tanh: lambda power: 1 - 2 / (power * power + 1),
}
_COMPARISONS = (sympy.Lt, sympy.Le, sympy.Eq, sympy.Ne, sympy.Ge, sympy.Gt)
_CONNECTIVES = (sympy.And, sympy.Or, sympy.Not, sympy.Implies)
# Each function with the numbers of arguments that it may have, or None for any number.
_FUNCTIONS = {
    sympy.Add: None,
    sympy.Mul: None,
    sympy.Max: None,
    sympy.Min: None,
    sympy.Pow: (2,),
    sympy.Abs: (1,),
    sympy.exp: (1,),
    sympy.log: (1, 2),
    sympy.floor: (1,),
    sympy.ceiling: (1,),
    **dict.fromkeys(HYPERBOLIC, (1,)),
}


def unknown_in_relation(relation: Relation) -> Expression | None:
    """The first part of `relation` that is not understood, or None if there is none."""
    if relation is sympy.true or relation is sympy.false:
        return None
    if type(relation) not in _CONNECTIVES + _COMPARISONS:
        return relation
    search = unknown_in_relation if type(relation) in _CONNECTIVES else unknown_in_expression
    return next((found for found in map(search, relation.args) if found is not None), None)


def unknown_in_expression(expression: Expression) -> Expression | None:
    """The same for a real number. Types must match exactly: a subclass may mean something else."""
    if expression.is_Symbol or expression.is_Rational or expression in (sympy.E, sympy.pi):
        return None
    counts = _FUNCTIONS.get(type(expression), ())
    if counts is not None and len(expression.args) not in counts:
        return expression
    parts = map(unknown_in_expression, expression.args)
    return next((found for found in parts if found is not None), None)

"""The formulas that the solver and the evaluator understand. Any other is left undecided."""

import sympy

from proofs_check.evidence import Expression, Relation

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
    if expression.is_Symbol or expression.is_Rational or expression is sympy.E:
        return None
    counts = _FUNCTIONS.get(type(expression), ())
    if counts is not None and len(expression.args) not in counts:
        return expression
    parts = map(unknown_in_expression, expression.args)
    return next((found for found in parts if found is not None), None)

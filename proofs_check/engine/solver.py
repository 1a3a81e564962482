"""Real arithmetic in z3, with every domain condition proved before it is relied on.

A root is a new variable r with r ≥ 0 and r² = e. That would prove anything where e < 0, so e ≥ 0
is proved first from the hypotheses so far; denominators and logarithms are treated alike.
"""

import operator
from functools import reduce
from typing import Any

import sympy
import z3

from proofs_check.engine.grammar import unknown_in_expression, unknown_in_relation
from proofs_check.evidence import Expression, Relation

# In z3's own count of steps, not in seconds, so that a busy machine gives the same verdicts.
# nlsat is sensitive to the order of the variables: several short attempts beat one long one.
_ATTEMPTS = [(seed, steps) for steps in (40_000, 400_000) for seed in range(6)] + [(0, 4_000_000)]
_DIGITS = 12
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Undecided(Exception):
    """The solver ran out of steps, or the statement is beyond real arithmetic."""


class OutsideDomain(Exception):
    """The hypotheses allow a point at which an expression has no value."""

    def __init__(self, condition: Relation, point: dict[Expression, Expression]) -> None:
        super().__init__(f"the hypotheses do not give {condition}")
        self.condition = condition
        self.point = point


class Reals:
    """A growing list of hypotheses about real symbols."""

    def __init__(self) -> None:
        self._context = z3.Context()
        self._facts: list[Any] = []
        self._variables: dict[Expression, Any] = {}
        self._stand_ins: dict[Expression, Expression] = {}
        self._nonzero: set[Expression] = set()
        # Logarithms, exponentials and variable powers, of which z3 is told only simple facts.
        self.transcendentals: list[Expression] = []

    def assume(self, relation: Relation) -> None:
        """Adds `relation`, which must be defined wherever the earlier hypotheses hold."""
        self._facts.append(self._condition(relation))

    def example(self, relation: Relation = sympy.true) -> dict[Expression, Expression] | None:
        """A point that meets the hypotheses and `relation`, or None if there is none.

        An irrational coordinate is rounded, so the caller must confirm the point.
        """
        goal = self._condition(relation)
        for seed, steps in _ATTEMPTS:
            nlsat = z3.With("qfnra-nlsat", shuffle_vars=seed > 0, seed=seed, ctx=self._context)
            solver = nlsat.solver()
            solver.set(rlimit=steps)
            solver.add(*self._facts, goal)
            answer = solver.check()
            if answer == z3.unsat:
                return None
            if answer == z3.sat:
                return self._point(solver.model())
        raise Undecided("z3 did not decide it within its budget of steps")

    def require_defined(self, expression: Expression) -> None:
        """Raises `OutsideDomain` unless the hypotheses give `expression` a real value."""
        _refuse(unknown_in_expression(expression))
        self._rational_function(expression)

    def _require(self, condition: Relation) -> None:
        point = self.example(sympy.Not(condition))
        if point is not None:
            raise OutsideDomain(condition, point)

    def _point(self, model: Any) -> dict[Expression, Expression]:
        point = {}
        for symbol, variable in self._variables.items():
            if symbol not in self._stand_ins.values():
                found = model.eval(variable, model_completion=True)
                found = found.approx(_DIGITS) if z3.is_algebraic_value(found) else found
                point[symbol] = sympy.Rational(found.as_fraction())
        return point

    def _condition(self, relation: Relation) -> Any:
        _refuse(unknown_in_relation(relation))
        if relation in (sympy.true, sympy.false):
            return z3.BoolVal(bool(relation), self._context)
        connectives = {sympy.And: z3.And, sympy.Or: z3.Or, sympy.Not: z3.Not}
        if connective := (connectives | {sympy.Implies: z3.Implies}).get(type(relation)):
            return connective(*(self._condition(part) for part in relation.args))
        gap = self._rational_function(relation.lhs) - self._rational_function(relation.rhs)
        numerator, denominator = sympy.fraction(sympy.together(gap))
        if relation.rel_op not in ("==", "!="):
            # Multiply through by the denominator's square, leaving out what is known positive.
            for factor in sympy.Mul.make_args(denominator):
                base, exponent = factor.as_base_exp()
                if exponent % 2 and self.example(base <= 0) is not None:
                    numerator *= base
        return _COMPARISONS[relation.rel_op](self._polynomial(numerator), 0)

    def _rational_function(self, expression: Expression) -> Expression:
        """The same value, with a stand-in for each part that is not +, × or ÷."""
        if expression.is_Symbol:
            self._variable(expression)
        if expression.is_Symbol or expression.is_Rational:
            return expression
        if expression.is_Add or expression.is_Mul:
            return expression.func(*map(self._rational_function, expression.args))
        if isinstance(expression, sympy.log) and len(expression.args) == 2:
            number, base = (sympy.log(part, evaluate=False) for part in expression.args)
            inverse = sympy.Pow(base, -1, evaluate=False)
            return self._rational_function(number) * self._rational_function(inverse)
        if expression.is_Pow and expression.exp.is_Rational:
            base, exponent = expression.args
            if exponent < 0 and base not in self._nonzero:
                self._require(sympy.Ne(base, 0))
                self._nonzero.add(base)
            if exponent.q == 1:
                return self._rational_function(base) ** exponent
            root = sympy.Pow(base, sympy.Rational(1, exponent.q), evaluate=False)
            return self._stand_in(root) ** exponent.p
        return self._stand_in(expression)

    def _stand_in(self, expression: Expression) -> Expression:
        if expression not in self._stand_ins:
            # The extra assumption sets it apart from a statement's symbol of the same name.
            symbol = sympy.Symbol(f"#{len(self._variables)}", real=True, stand_in=True)
            self._variable(symbol)
            self._stand_ins[expression] = symbol
            for fact in self._facts_about(expression, symbol):
                self.assume(fact)
        return self._stand_ins[expression]

    def _facts_about(self, expression: Expression, symbol: Expression) -> list[Relation]:
        parts = expression.args
        if expression.is_Pow and expression.exp.is_Rational:
            self._require(parts[0] >= 0)
            return [symbol >= 0, sympy.Eq(symbol**expression.exp.q, parts[0])]
        if isinstance(expression, sympy.Abs | sympy.Max | sympy.Min):
            options = (parts[0], -parts[0]) if isinstance(expression, sympy.Abs) else parts
            beyond = operator.le if isinstance(expression, sympy.Min) else operator.ge
            is_one = sympy.Or(*(sympy.Eq(symbol, option) for option in options))
            return [is_one, *(beyond(symbol, option) for option in options)]
        self.transcendentals.append(expression)
        if isinstance(expression, sympy.log):
            self._require(parts[0] > 0)
            return [symbol <= parts[0] - 1, symbol >= 1 - 1 / parts[0]]
        if isinstance(expression, sympy.exp):
            return [symbol > 0, symbol >= 1 + parts[0], symbol * (1 - parts[0]) <= 1]
        if expression.is_Pow:
            self._require(parts[0] > 0)
            # The product below could cancel a pole of the exponent.
            self.require_defined(parts[1])
            growth = (parts[0] - 1) * parts[1]
            return [
                symbol > 0,
                sympy.Implies(growth <= 0, symbol <= 1),
                sympy.Implies(growth >= 0, symbol >= 1),
            ]
        raise Undecided(f"{expression} is beyond real arithmetic")

    def _variable(self, symbol: Expression) -> Any:
        if symbol not in self._variables:
            self._variables[symbol] = z3.Real(f"x{len(self._variables)}", self._context)
        return self._variables[symbol]

    def _polynomial(self, expression: Expression) -> Any:
        if expression.is_Symbol:
            return self._variable(expression)
        if expression.is_Rational:
            return z3.Q(expression.p, expression.q, self._context)
        if expression.is_Pow and expression.exp.is_Integer and expression.exp > 0:
            return reduce(operator.mul, [self._polynomial(expression.base)] * int(expression.exp))
        if expression.is_Add or expression.is_Mul:
            combine = operator.add if expression.is_Add else operator.mul
            return reduce(combine, map(self._polynomial, expression.args))
        raise Undecided(f"{expression} is not a polynomial")


def _refuse(unknown: Expression | None) -> None:
    if unknown is not None:
        raise Undecided(f"{unknown} is beyond real arithmetic")

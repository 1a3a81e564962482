"""Polynomial constraints over the reals, decided by z3 within a budget."""

import operator
from functools import reduce
from typing import Any

import sympy
import z3

from proofs_check.evidence import Expression

# In z3's own count of steps, not in seconds, so that a busy machine gives the same verdicts.
# nlsat is sensitive to the order of the variables: several short attempts beat one long one.
_ATTEMPTS = [(seed, steps) for steps in (40_000, 400_000) for seed in range(6)] + [(0, 4_000_000)]
# All the attempts for one statement together.
STEPS = 12_000_000
# z3 counts a product of huge polynomials as one step, so an attempt also has a limit of time.
_MILLISECONDS = 20_000
_SPENT = "z3 did not decide it within its budget of steps"
_DIGITS = 12
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_CONNECTIVES = {sympy.And: z3.And, sympy.Or: z3.Or, sympy.Not: z3.Not, sympy.Implies: z3.Implies}

# A z3 formula.
Constraint = Any


class Undecided(Exception):
    """The solver ran out of steps, or the statement is beyond real arithmetic."""


class Polynomials:
    """Builds and solves constraints on sympy symbols, in at most about `steps` of z3's steps."""

    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._context = z3.Context()
        self._variables: dict[Expression, Any] = {}
        self._is_spent = False

    def declare(self, symbol: Expression) -> Any:
        """The variable for `symbol`. Every solution has a value for each declared symbol."""
        if symbol not in self._variables:
            self._variables[symbol] = z3.Real(f"x{len(self._variables)}", self._context)
        return self._variables[symbol]

    def constant(self, holds: bool) -> Constraint:
        return z3.BoolVal(holds, self._context)

    def compared(self, polynomial: Expression, sign: str) -> Constraint:
        """`polynomial` against 0, where `sign` is a comparison such as "<="."""
        return _COMPARISONS[sign](self._term(polynomial), 0)

    def joined(self, connective: type, parts: list[Constraint]) -> Constraint:
        """`parts` under sympy's And, Or, Not or Implies."""
        return _CONNECTIVES[connective](*parts)

    def solution(self, constraints: list[Constraint]) -> dict[Expression, Expression] | None:
        """Values that meet the constraints, or None if none do. Irrational ones are rounded."""
        for seed, steps in _ATTEMPTS:
            answer, solver = self._attempt(constraints, seed, steps)
            if answer != z3.unknown:
                return self._values(solver.model()) if answer == z3.sat else None
        raise Undecided(_SPENT)

    def are_plainly_contradictory(self, constraints: list[Constraint]) -> bool:
        """Whether one short attempt shows that no values meet the constraints."""
        return bool(self._attempt(constraints, *_ATTEMPTS[0])[0] == z3.unsat)

    def _attempt(self, constraints: list[Constraint], seed: int, steps: int) -> tuple[Any, Any]:
        if self._is_spent:
            raise Undecided(_SPENT)
        nlsat = z3.With("qfnra-nlsat", shuffle_vars=seed > 0, seed=seed, ctx=self._context)
        solver = nlsat.solver()
        solver.set(rlimit=steps, timeout=_MILLISECONDS)
        solver.add(*constraints)
        try:
            answer = solver.check()
        except z3.Z3Exception:
            return z3.unknown, solver
        used = dict(iter(solver.statistics())).get("rlimit count", 0)
        self._is_spent = used > self._steps or solver.reason_unknown() == "timeout"
        return answer, solver

    def _values(self, model: Any) -> dict[Expression, Expression]:
        values = {}
        for symbol, variable in self._variables.items():
            found = model.eval(variable, model_completion=True)
            found = found.approx(_DIGITS) if z3.is_algebraic_value(found) else found
            values[symbol] = sympy.Rational(found.as_fraction())
        return values

    def _term(self, expression: Expression) -> Any:
        if expression.is_Symbol:
            return self.declare(expression)
        if expression.is_Rational:
            return z3.Q(expression.p, expression.q, self._context)
        if expression.is_Pow and expression.exp.is_Integer and expression.exp > 0:
            return reduce(operator.mul, [self._term(expression.base)] * int(expression.exp))
        if expression.is_Add or expression.is_Mul:
            combine = operator.add if expression.is_Add else operator.mul
            return reduce(combine, map(self._term, expression.args))
        raise Undecided(f"{expression} is not a polynomial")

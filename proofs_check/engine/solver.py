"""Statements about real numbers as polynomial constraints, with a new symbol for each other part.

A root is a new symbol r with r ≥ 0 and r² = e. That would prove anything where e < 0, so e ≥ 0
is proved first from the hypotheses so far; denominators and logarithms are treated alike.

Logarithms of products and exponentials of sums are split, so that the functional equations hold
by construction. All else that z3 knows of them comes from `exponentials`.
"""

from collections.abc import Iterator
from itertools import islice

import sympy
from flint import arb

from proofs_check.engine.evaluation import Undefined, number, rational, truth, value
from proofs_check.engine.exponentials import (
    BOUNDS,
    GraphPoint,
    broken_facts,
    chord_facts,
    enclosure,
)
from proofs_check.engine.grammar import HYPERBOLIC, unknown_in_expression, unknown_in_relation
from proofs_check.engine.polynomials import STEPS, Constraint, Polynomials, Undecided
from proofs_check.evidence import Expression, Relation

Values = dict[Expression, Expression]

# How often z3 is asked again, with the facts that its last answer broke.
_ROUNDS = 60
_FACTS_PER_ROUND = 3
# Many Taylor bounds together overwhelm z3, so in this round each is tried alone.
_ROUND_OF_SINGLE_BOUNDS = 4
# A higher power is not multiplied out.
_LARGEST_DEGREE = 200
# With a higher root z3 can run for minutes, past its budget and its limit of time.
_LARGEST_ROOT = 12
# exp(pa/q) is tied to exp(a) by an equation if neither p nor q is larger.
_LARGEST_MULTIPLE = 24
_LARGEST_PRIME_SOUGHT = 1000


class OutsideDomain(Exception):
    """The hypotheses allow a point at which an expression has no value."""

    def __init__(self, condition: Relation, point: Values) -> None:
        super().__init__(f"the hypotheses do not give {condition}")
        self.condition = condition
        self.point = point


class Reals:
    """A growing list of hypotheses about real symbols.

    Args:
        split_sums: Whether exp(a + b) becomes exp(a)·exp(b). That adds symbols, which only hinder
            a proof that rests on convexity.
        steps: z3's budget for everything that is asked of this object.
    """

    def __init__(self, *, split_sums: bool = True, steps: int = STEPS) -> None:
        self._split_sums = split_sums
        self._polynomials = Polynomials(steps)
        self._hypotheses: list[Relation] = []
        self._facts: list[Constraint] = []
        self._symbols: set[Expression] = set()
        self._translated: Values = {}
        self._known_positive: set[Expression] = set()
        self._graph: dict[GraphPoint, None] = {}
        # Each expression with its logarithm, where one of the two is a new symbol.
        self._logarithms: Values = {}
        # Each root's symbol, with what it is a root of and the degree.
        self._roots: dict[Expression, tuple[Expression, int]] = {}
        self._count = 0

    @property
    def is_algebraic(self) -> bool:
        """Whether there is no exponential, logarithm or variable power so far."""
        return not self._graph

    def assume(self, relation: Relation) -> None:
        """Adds `relation`, which must be defined wherever the earlier hypotheses hold."""
        self._facts.append(self._translated_relation(relation))
        self._hypotheses.append(relation)

    def require_defined(self, expression: Expression) -> None:
        """Raises `OutsideDomain` unless the hypotheses give `expression` a real value."""
        _refuse(unknown_in_expression(expression))
        self._rational_function(expression)

    def examples(self, relation: Relation = sympy.true) -> Iterator[Values]:
        """Points that come ever closer to meeting the hypotheses and `relation`.

        The caller must confirm a point. If the points come to an end, it is proved that there is
        none. Otherwise `Undecided` is raised in the end.
        """
        goal, learned = self._translated_relation(relation), dict[Relation, Constraint]()
        for chord in map(self._constraint, chord_facts(self._graph)):
            if self._polynomials.are_plainly_contradictory([*self._facts, goal, chord]):
                return
        for round_ in range(_ROUNDS):
            constraints = [*self._facts, *learned.values(), goal]
            if round_ == _ROUND_OF_SINGLE_BOUNDS and self._one_bound_contradicts(constraints):
                return
            if (values := self._polynomials.solution(constraints)) is None:
                return
            yield {symbol: values[symbol] for symbol in self._symbols}
            if self.is_algebraic:
                break
            if not round_ and self._add_logarithms_of_sides([*self._hypotheses, relation]):
                continue
            if not (facts := self._broken_facts(values, learned)):
                break
            learned |= {fact: self._constraint(fact) for fact in facts}
        raise Undecided("z3 found no proof, and no counterexample that could be confirmed exactly")

    def _one_bound_contradicts(self, constraints: list[Constraint]) -> bool:
        return any(
            self._polynomials.are_plainly_contradictory(
                [*constraints, *(self._constraint(bound(*point)) for point in self._graph)]
            )
            for bound in BOUNDS
        )

    def _broken_facts(self, values: Values, known: dict[Relation, Constraint]) -> list[Relation]:
        try:
            numbers = {p: (value(p.exponent, values), value(p.power, values)) for p in self._graph}
        except Undefined:
            return []
        for group in broken_facts(numbers):
            # Rounding can make a known fact seem broken.
            unknown = (fact for fact in group if fact not in known and fact is not sympy.true)
            if facts := list(islice(unknown, _FACTS_PER_ROUND)):
                return facts
        return []

    def _require(self, condition: Relation) -> None:
        failure = negation(condition)
        for point in self.examples(failure):
            if self.is_algebraic or meets([*self._hypotheses, failure], point):
                raise OutsideDomain(condition, point)

    def _is_positive(self, function: Expression) -> bool:
        """Whether the facts so far show at once that a rational function is positive."""
        if function in self._known_positive:
            return True
        if self._polynomials.solution([*self._facts, self._constraint(function <= 0)]) is None:
            self._known_positive.add(function)
        return function in self._known_positive

    def _translated_relation(self, relation: Relation) -> Constraint:
        _refuse(unknown_in_relation(relation))
        return self._constraint(relation, translate=True)

    def _constraint(self, relation: Relation, *, translate: bool = False) -> Constraint:
        """Unless `translate` is set, both sides must be rational functions that are defined."""
        if relation is sympy.true or relation is sympy.false:
            return self._polynomials.constant(bool(relation))
        if not relation.is_Relational:
            parts = [self._constraint(part, translate=translate) for part in relation.args]
            return self._polynomials.joined(type(relation), parts)
        left, right = map(self._rational_function, relation.args) if translate else relation.args
        numerator, denominator = sympy.fraction(sympy.together(left - right))
        if relation.rel_op not in ("==", "!="):
            # Multiply through by the denominator's square, leaving out what is known positive.
            for factor in sympy.Mul.make_args(denominator):
                base, exponent = factor.as_base_exp()
                if exponent % 2 and not self._is_positive(base):
                    numerator *= base
        return self._polynomials.compared(numerator, relation.rel_op)

    def _rational_function(self, expression: Expression) -> Expression:
        """The same value, with a new symbol for each part that is not +, × or ÷."""
        if expression.is_Symbol:
            self._polynomials.declare(expression)
            self._symbols.add(expression)
        if expression.is_Symbol or expression.is_Rational:
            return expression
        if expression not in self._translated:
            self._translated[expression] = self._translation(expression)
        return self._translated[expression]

    def _translation(self, expression: Expression) -> Expression:
        kind, parts = type(expression), [self._rational_function(p) for p in expression.args]
        if expression.is_Add or expression.is_Mul:
            return self._joined(kind(*parts))
        if expression.is_Pow:
            return self._power(*expression.args)
        if kind is sympy.log and len(parts) == 2:
            top, bottom = (sympy.log(part, evaluate=False) for part in expression.args)
            return self._rational_function(top) * self._power(bottom, sympy.Integer(-1))
        if kind is sympy.log:
            self._require(sympy.Gt(expression.args[0], 0, evaluate=False))
            return self._logarithm(parts[0])
        if kind is sympy.exp or expression is sympy.E:
            return self._exponential(parts[0] if parts else sympy.Integer(1))
        if kind in HYPERBOLIC:
            power, _ = (self._exponential(sign * parts[0]) for sign in (1, -1))
            return HYPERBOLIC[kind](power)
        symbol = self._new_symbol()
        self._add(*_definition(expression, parts, symbol))
        return symbol

    def _joined(self, product: Expression) -> Expression:
        """Unless sums are split, a product of exponentials is the exponential of a sum."""
        factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(product)]
        if (
            self._split_sums
            or len(factors) < 2
            or any(f not in self._logarithms for f, _ in factors)
        ):
            return product
        return self._exponential(sum(count * self._logarithms[f] for f, count in factors))

    def _power(self, base: Expression, exponent: Expression) -> Expression:
        inner, power = self._rational_function(base), self._rational_function(exponent)
        is_short = exponent.is_Rational and abs(exponent.p) <= _LARGEST_DEGREE
        if is_short and exponent.q <= _LARGEST_ROOT:
            if exponent < 0:
                self._require(sympy.Ne(base, 0, evaluate=False))
            if exponent.q == 1:
                return inner**exponent
            self._require(sympy.Ge(base, 0, evaluate=False))
            return self._root(inner, exponent.q) ** exponent.p
        self._require((base > 0) | (sympy.Eq(base, 0) & (exponent >= 0)))
        if self._is_positive(inner):
            return self._exponential(power * self._logarithm(inner))
        # 0^p is 0, except that 0^0 is 1. Where the base is 0, 1 takes its place in the logarithm.
        positive, result, is_zero = self._new_symbol(), self._new_symbol(), sympy.Eq(inner, 0)
        self._add(sympy.Eq(positive, inner) | is_zero, sympy.Eq(positive, 1) | ~is_zero)
        usual = self._exponential(power * self._logarithm(positive))
        vanishes = is_zero & (power > 0)
        self._add(sympy.Eq(result, usual) | vanishes, sympy.Eq(result, 0) | ~vanishes)
        return result

    def _root(self, inner: Expression, degree: int) -> Expression:
        for symbol, meaning in self._roots.items():
            if meaning == (inner, degree):
                return symbol
        symbol = self._new_symbol()
        self._roots[symbol] = (inner, degree)
        self._add(symbol >= 0, sympy.Eq(symbol**degree, inner))
        return symbol

    def _logarithm(self, positive: Expression) -> Expression:
        """A sum over the factors whose signs are known. The other factors stay together."""
        constant, factors = _factored(positive)
        primes = sympy.factorrat(abs(constant), limit=_LARGEST_PRIME_SOUGHT)
        total = sum(
            n * self._factor_logarithm(sympy.Integer(p)) for p, n in primes.items() if p > 1
        )
        rest = sympy.sign(constant)
        for factor, count in factors:
            if sign := next((sign for sign in (1, -1) if self._is_positive(sign * factor)), 0):
                total += count * self._factor_logarithm(sign * factor)
                rest *= sympy.Integer(sign) ** count
            else:
                rest *= factor**count
        total = sympy.sympify(total if rest.is_number else total + self._factor_logarithm(rest))
        self._add_point(total, positive)
        return total

    def _factor_logarithm(self, factor: Expression) -> Expression:
        if factor in self._roots:
            inner, degree = self._roots[factor]
            return self._logarithm(inner) / degree
        if factor not in self._logarithms:
            self._logarithms[factor] = self._new_symbol()
            self._add_point(self._logarithms[factor], factor)
        return self._logarithms[factor]

    def _exponential(self, exponent: Expression) -> Expression:
        """A product over the terms of `exponent`."""
        terms = sympy.Add.make_args(sympy.expand(exponent)) if self._split_sums else [exponent]
        product = sympy.Mul(*(self._term_exponential(term) for term in terms if term != 0))
        self._add_point(exponent, product)
        return product

    def _term_exponential(self, term: Expression) -> Expression:
        """A power of a known exponential if possible, or else a new symbol."""
        ratios = {power: sympy.cancel(term / known) for power, known in self._logarithms.items()}
        related = {
            power: ratio
            for power, ratio in ratios.items()
            if ratio.is_Rational and max(abs(ratio.p), ratio.q) <= _LARGEST_MULTIPLE
        }
        for power, ratio in related.items():
            if ratio.q == 1:
                return power**ratio
        symbol = self._new_symbol()
        self._logarithms[symbol] = term
        self._add_point(term, symbol)
        self._add(*(sympy.Eq(symbol**r.q, power**r.p) for power, r in related.items()))
        return symbol

    def _add_point(self, exponent: Expression, power: Expression) -> None:
        point = GraphPoint(exponent, power)
        if point not in self._graph and exponent != 0:
            self._graph[GraphPoint(sympy.Integer(0), sympy.Integer(1))] = self._graph[point] = None
            self._add(power > 0, power >= 1 + exponent, power * (1 - exponent) <= 1)
            if exponent.is_Rational and abs(exponent) < 1000:
                self._add(*_within(arb(number(exponent)).exp(), power))
            if power.is_Rational:
                self._add(*_within(arb(number(power)).log(), exponent))

    def _add_logarithms_of_sides(self, relations: list[Relation]) -> bool:
        """Lets z3 take logarithms in each comparison of products that has a factor with one."""
        size = len(self._graph)
        comparisons = {part for relation in relations for part in relation.atoms(sympy.Rel)}
        for comparison in sorted(comparisons, key=str):
            sides = [self._rational_function(side) for side in comparison.args]
            factors = {factor for side in sides for factor, _ in _factored(side)[1]}
            if factors & self._logarithms.keys() and all(map(self._is_positive, sides)):
                for side in sides:
                    self._logarithm(side)
        return len(self._graph) > size

    def _new_symbol(self) -> Expression:
        # The extra assumption sets it apart from a statement's symbol of the same name.
        symbol = sympy.Symbol(f"#{self._count}", real=True, stand_in=True)
        self._count += 1
        self._polynomials.declare(symbol)
        return symbol

    def _add(self, *facts: Relation) -> None:
        for fact in facts:
            self._facts.append(self._constraint(fact))


def negation(relation: Relation) -> Relation:
    """Unevaluated, so that sympy's floating-point comparison of numbers decides nothing."""
    return sympy.Not(relation, evaluate=False)


def meets(relations: list[Relation], point: Values) -> bool:
    """Whether exact evaluation confirms every relation at `point`."""
    try:
        return all(truth(relation, point) for relation in relations)
    except (Undefined, KeyError):
        return False


def _definition(expression: Expression, parts: list[Expression], new: Expression) -> list[Relation]:
    """What z3 is told of the symbol `new`, which stands for `expression` with these arguments."""
    kind = type(expression)
    if expression is sympy.pi:
        return _within(arb.pi(), new)
    if kind is sympy.floor:
        return [new <= parts[0], new > parts[0] - 1]
    if kind is sympy.ceiling:
        return [new >= parts[0], new < parts[0] + 1]
    options = (parts[0], -parts[0]) if kind is sympy.Abs else parts
    beyond = sympy.Le if kind is sympy.Min else sympy.Ge
    is_one = sympy.Or(*(sympy.Eq(new, option) for option in options))
    return [is_one, *(beyond(new, option) for option in options)]


def _within(constant: arb, symbol: Expression) -> list[Relation]:
    low, high = map(rational, enclosure(constant, 30))
    return [symbol >= low, symbol <= high]


def _factored(function: Expression) -> tuple[Expression, list[tuple[Expression, int]]]:
    """A rational function as a number, and irreducible polynomials with their powers."""
    constant, rest = sympy.factor(function).as_coeff_Mul()
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(rest) if factor != 1)
    return constant, list(powers)


def _refuse(unknown: Expression | None) -> None:
    if unknown is not None:
        raise Undecided(f"{unknown} is beyond real arithmetic")

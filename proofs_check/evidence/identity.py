"""Identities, proved by sympy: between scalars, explicit matrices, or matrices of any size."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import sympy

from proofs_check.engine.counterexample_text import described
from proofs_check.engine.evaluation import Undefined, truth
from proofs_check.engine.free_algebra import Rule, vanishes
from proofs_check.engine.polynomials import Undecided
from proofs_check.engine.solver import OutsideDomain
from proofs_check.engine.verdicts import Outcome, Verdict
from proofs_check.evidence import Evidence, Expression, Relation
from proofs_check.evidence.formula import (
    assuming,
    implication,
    in_order,
    require_distinct,
    require_met,
    require_plain,
    require_relation,
)
from verified_spectral.common.errors import InputError

Instance = Mapping[Expression, Expression]

_TRIAL_POINTS = 60
_TRIAL_DIMENSION = 2
_TRIAL_VALUES = ("1/2", "1/3", "2", "1/5", "3", "3/4", "1", "-1", "1/7", "5")


@dataclass(frozen=True, kw_only=True, eq=False)
class Identity(Evidence):
    """Two expressions are equal wherever the hypotheses hold.

    Args:
        left, right: Scalars or matrices. Sides made of `MatrixSymbol`s are compared as
            non-commutative polynomials, so the proof holds in every dimension.
        given: Hypotheses about the scalars.
        rules: Hypotheses about the matrices, as (product, value), such as (A * beta, beta).
        instance: Matrices that meet the rules. It shows that they can be met, and lets a false
            identity be refuted.
    """

    kind = "identity"

    left: Expression
    right: Expression
    given: Sequence[Relation] = ()
    rules: Sequence[Rule] = ()
    instance: Instance | None = None

    def __post_init__(self) -> None:
        for name in ("left", "right"):
            object.__setattr__(self, name, sympy.sympify(getattr(self, name), strict=False))
            require_plain(getattr(self, name), name)
        for index, hypothesis in enumerate(self.given):
            require_relation(hypothesis, f"given[{index}]")
        for left, right in ((self.left, self.right), *self.rules):
            if getattr(left, "shape", None) != getattr(right, "shape", None):
                raise InputError("the two sides differ in shape", place=f"{left} = {right}")
        require_distinct([*self._sides, *self.given])
        _require_shapes(self.instance or {})

    @property
    def _sides(self) -> list[Expression]:
        return [self.left, self.right, *(side for rule in self.rules for side in rule)]

    @property
    def _is_abstract(self) -> bool:
        return bool(self.left.atoms(sympy.MatrixSymbol) | self.right.atoms(sympy.MatrixSymbol))

    @property
    def formula(self) -> Relation | None:
        if self.left.is_Matrix or self._is_abstract:
            return None
        equation = sympy.Eq(self.left, self.right, evaluate=False)
        return sympy.Implies(sympy.And(*self.given), equation)

    @property
    def formal(self) -> str:
        rules = [f"{product} = {value}" for product, value in self.rules]
        return implication([*map(str, self.given), *rules], f"{self.left} = {self.right}", "⟹")

    @property
    def latex(self) -> str:
        *rules, equation = (
            " = ".join(map(sympy.latex, sides)) for sides in (*self.rules, (self.left, self.right))
        )
        return implication([*map(sympy.latex, self.given), *rules], equation, r"\implies")

    def examine(self) -> Outcome:
        try:
            reals = assuming(self.given)
            require_met(self.given)
            for side in self._sides:
                for scalar in _scalars(side):
                    reals.require_defined(scalar)
        except (Undecided, OutsideDomain) as error:
            return Outcome(Verdict.OPEN, str(error))
        point = next(self._points(), None)
        if self.rules and point is None:
            return Outcome(Verdict.OPEN, "no instance shows that the rules can be met")
        if self._is_abstract and vanishes(self.left, self.right, self.rules):
            return Outcome(Verdict.PROVED, "for matrices of every size, by sympy")
        if not self._is_abstract and all(map(_is_zero, _entries(self.left - self.right))):
            return Outcome(Verdict.PROVED, "for all values, by sympy")
        for point in self._points():
            left, right = (_at(side, point) for side in (self.left, self.right))
            if _differ(left, right):
                witness = described(in_order(point) | {"left": left, "right": right})
                return Outcome(Verdict.REFUTED, "the two sides differ here", witness)
        return Outcome(Verdict.OPEN, "sympy neither proved it nor found a counterexample")

    def _points(self) -> Iterator[Instance]:
        """Small points that meet every hypothesis."""
        parts = (*self._sides, *self.given)
        symbols = sorted({s for part in parts for s in part.free_symbols}, key=str)
        generator = random.Random(0)
        instance = dict(self.instance or {})
        sizes = _sizes(instance)
        for trial in range(_TRIAL_POINTS):
            # The instance as given, then with some of its matrices drawn afresh.
            kept = (s for s in instance if not (trial and s.is_Matrix and generator.random() < 0.3))
            point = {symbol: instance[symbol] for symbol in kept}
            for symbol in symbols:
                point.setdefault(symbol, _draw(symbol, sizes, generator))
            try:
                if all(truth(hypothesis, point) for hypothesis in self.given) and all(
                    (_at(product, point) - _at(value, point)).is_zero_matrix
                    for product, value in self.rules
                ):
                    yield point
            except Undefined:
                continue


@dataclass(frozen=True, kw_only=True, eq=False)
class Summation(Evidence):
    """A closed form for the sum of the first N terms, proved by induction on N.

    Args:
        term: The term at `index`, which runs from 0 to N − 1.
        index: A symbol.
        total: The sum, with `index` standing for N.
        given: Hypotheses about the other symbols.
    """

    kind = "identity"

    term: Expression
    index: Expression
    total: Expression
    given: Sequence[Relation] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.index, sympy.Symbol):
            raise InputError(f"expected a symbol, found {self.index!r:.60}", place="index")
        for place, hypothesis in enumerate(self.given):
            require_relation(hypothesis, f"given[{place}]")
            if self.index in hypothesis.free_symbols:
                cause = f"the induction passes every {self.index} from 0, so none may be excluded"
                raise InputError(cause, place=f"given[{place}]")

    @property
    def equation(self) -> Relation:
        count = sympy.Symbol("N")
        series = sympy.Sum(self.term, (self.index, 0, count - 1))
        return sympy.Eq(series, self.total.subs(self.index, count), evaluate=False)

    @property
    def formal(self) -> str:
        return implication(map(str, self.given), str(self.equation), "⟹")

    @property
    def latex(self) -> str:
        return implication(map(sympy.latex, self.given), sympy.latex(self.equation), r"\implies")

    def examine(self) -> Outcome:
        at = [self.total.subs(self.index, place) for place in (0, self.index, self.index + 1)]
        given = [*self.given, self.index >= 0]
        base = Identity(left=at[0], right=sympy.Integer(0), given=self.given).examine()
        if base.verdict is not Verdict.PROVED:
            return base
        step = Identity(left=at[2], right=at[1] + self.term, given=given)
        outcome = step.examine()
        if outcome.verdict is Verdict.PROVED:
            return Outcome(Verdict.PROVED, "for every number of terms, by induction in sympy")
        # Only a whole number of terms refutes a sum.
        for count in range(5):
            small = Identity(
                left=step.left, right=step.right, given=given, instance={self.index: count}
            ).examine()
            if small.verdict is Verdict.REFUTED:
                return small
        return Outcome(Verdict.OPEN, "the step of the induction was not proved")


def _entries(expression: Expression) -> list[Expression]:
    return list(expression) if isinstance(expression, sympy.MatrixBase) else [expression]


def _scalars(expression: Expression) -> list[Expression]:
    """The largest scalar parts, in which any pole or root lies."""
    if isinstance(expression, sympy.MatrixBase) or not expression.is_Matrix:
        return _entries(expression)
    if isinstance(expression, sympy.MatAdd | sympy.MatMul | sympy.MatPow | sympy.Transpose):
        return [scalar for part in expression.args for scalar in _scalars(part)]
    return []


def _is_zero(expression: Expression) -> bool:
    """Whether it simplifies to 0. Poles may cancel, since the hypotheses exclude them."""
    return bool(sympy.cancel(sympy.expand(expression)) == 0 or sympy.simplify(expression) == 0)


def _sizes(point: Instance) -> dict[Expression, int]:
    return {
        size: known
        for symbol, matrix in point.items()
        if symbol.is_Matrix
        for size, known in zip(symbol.shape, matrix.shape, strict=True)
    }


def _require_shapes(instance: Instance) -> None:
    """Matrices of other shapes could meet rules that the declared ones cannot."""
    sizes = _sizes(instance)
    for symbol, matrix in instance.items():
        if symbol.is_Matrix and matrix.shape != tuple(
            size if size.is_Integer else sizes[size] for size in symbol.shape
        ):
            raise InputError(f"{symbol} must have the shape {symbol.shape}", place="instance")


def _draw(symbol: Expression, sizes: Mapping[Expression, int], generator: random.Random) -> object:
    if not symbol.is_Matrix:
        return sizes.get(symbol) or sympy.Rational(generator.choice(_TRIAL_VALUES))
    shape = (
        size if size.is_Integer else sizes.get(size, _TRIAL_DIMENSION) for size in symbol.shape
    )
    return sympy.ImmutableMatrix(*shape, lambda _row, _column: generator.randint(-2, 3))


def _at(expression: Expression, point: Instance) -> Expression:
    if isinstance(expression, sympy.MatrixBase) or not expression.is_Matrix:
        return expression.xreplace({symbol: sympy.sympify(v) for symbol, v in point.items()})
    if expression in point:
        return sympy.ImmutableMatrix(point[expression])
    if isinstance(expression, sympy.Identity | sympy.ZeroMatrix):
        sizes = _sizes(point)
        shape = (n if n.is_Integer else sizes.get(n, _TRIAL_DIMENSION) for n in expression.shape)
        return sympy.eye(*shape) * int(isinstance(expression, sympy.Identity))
    return expression.func(*(_at(part, point) for part in expression.args)).doit().as_explicit()


def _differ(left: Expression, right: Expression) -> bool:
    try:
        return any(
            truth(sympy.Ne(gap, 0, evaluate=False), {})
            for gap in _entries(left - right)
            if gap != 0
        )
    except Undefined:
        return False

"""What inequalities and identities share: checks of their formulas and of their hypotheses."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import sympy

from proofs_check.engine.polynomials import Undecided
from proofs_check.engine.solver import Reals, Values, meets
from proofs_check.evidence import Expression, Relation
from verified_spectral.common.errors import InputError

_GUESSES_EACH_ROUND, _LAST_GUESSES = 15, 500
_SIMPLE_NUMBERS = ("1", "11/10", "3/2", "2", "3", "5", "10", "100", "10000", "-1", "-2", "-10")


def require_relation(relation: Relation, place: str) -> None:
    require_boolean(relation, place)
    require_plain(relation, place)


def require_boolean(relation: Relation, place: str) -> None:
    if isinstance(relation, bool) or relation is sympy.true or relation is sympy.false:
        raise InputError(
            f"it is already {relation}, so the relation is lost. Use symbols with no assumption "
            "but real=True, sympy.Eq in place of ==, and sympy.Le(a, b, evaluate=False) to "
            "compare two numbers",
            place=place,
        )
    if not isinstance(relation, sympy.logic.boolalg.Boolean) or relation.is_Symbol:
        raise InputError(f"expected a sympy relation, found {relation!r:.60}", place=place)


def require_plain(expression: Expression, place: str) -> None:
    if expression.atoms(sympy.Float):
        raise InputError("it holds a float; write sympy.Rational(1, 2) for 0.5", place=place)
    for symbol in sorted(expression.free_symbols, key=str):
        if symbol.is_Symbol and not symbol.is_Matrix and not _is_plain(symbol):
            cause = f"{symbol} carries assumptions, which sympy applies unseen; put them in `given`"
            raise InputError(cause, place=place)


def _is_plain(symbol: Expression) -> bool:
    plain = (sympy.Symbol(symbol.name), sympy.Symbol(symbol.name, real=True))
    return any(symbol.assumptions0 == other.assumptions0 for other in plain)


def require_distinct(parts: Iterable[Expression]) -> None:
    """Refuses two symbols of one name. They print alike, so the statement shown would mislead."""
    names: dict[str, Expression] = {}
    for symbol in (s for part in parts for s in part.free_symbols if not s.is_Matrix):
        if names.setdefault(str(symbol), symbol) != symbol:
            cause = "two different symbols have this name; create each with real=True"
            raise InputError(cause, place=str(symbol))


def assuming(hypotheses: Iterable[Relation], reals: Reals | None = None) -> Reals:
    """Adds the hypotheses to `reals`. Each must be defined where those before it hold."""
    reals = reals or Reals()
    for hypothesis in hypotheses:
        reals.assume(hypothesis)
    return reals


def require_met(hypotheses: Sequence[Relation]) -> None:
    """Raises `Undecided` unless some point meets the hypotheses, which else prove anything."""
    reals = assuming(hypotheses)
    if reals.is_algebraic:
        found = next(reals.examples(), None)
    else:
        try:
            found = confirmed_example(reals, hypotheses, sympy.true)
        except Undecided:
            raise Undecided("no point could be confirmed to meet the hypotheses") from None
    if found is None:
        raise Undecided("the hypotheses contradict each other")


def confirmed_example(
    reals: Reals, hypotheses: Sequence[Relation], goal: Relation
) -> Values | None:
    """A point at which exact evaluation confirms the hypotheses of `reals`, and `goal`.

    Returns None if it is proved that there is none, and raises `Undecided` if neither is shown.
    """
    relations, generator = [*hypotheses, goal], random.Random(0)
    symbols = sorted({s for relation in relations for s in relation.free_symbols}, key=str)
    latest: Values = {}

    def confirmed(start: Values, count: int) -> Values | None:
        # z3's points tend to lie on a boundary, where rounding spoils them, so others are guessed.
        points = chain([start], (_guess(symbols, start, generator) for _ in range(count)))
        completed = (p for point in points for p in (point, _defined(hypotheses, point)))
        return next((point for point in completed if meets(relations, point)), None)

    try:
        for latest in reals.examples(goal):
            if (found := confirmed(latest, _GUESSES_EACH_ROUND)) is not None:
                return found
    except Undecided:
        if (found := confirmed(latest, _LAST_GUESSES)) is not None:
            return found
        raise
    return None


def _guess(symbols: Sequence[Expression], start: Values, generator: random.Random) -> Values:
    """Each coordinate is that of `start`, or near it, or a simple number."""
    point = {}
    for symbol in symbols:
        simple = sympy.Rational(generator.choice(_SIMPLE_NUMBERS))
        old = start.get(symbol, simple)
        moved = old * (1 + sympy.Rational(generator.randint(-9, 9), 10 ** generator.randint(1, 4)))
        point[symbol] = generator.choice([old, moved, simple, 1 / simple])
    return point


def _defined(hypotheses: Sequence[Relation], point: Values) -> Values:
    """A symbol that an equation defines, as in x = log(1/δ), takes its exact value."""
    point = dict(point)
    for equation in (h for h in hypotheses if isinstance(h, sympy.Eq)):
        symbol, meaning = equation.args if equation.lhs.is_Symbol else equation.args[::-1]
        if symbol.is_Symbol:
            point[symbol] = meaning.xreplace(point)
    return point


def implication(hypotheses: Iterable[str], conclusion: str, arrow: str) -> str:
    given = ", ".join(hypotheses)
    return f"{given} {arrow} {conclusion}" if given else conclusion


def in_order(point: Mapping[Expression, object]) -> dict[str, object]:
    return {str(symbol): point[symbol] for symbol in sorted(point, key=str)}

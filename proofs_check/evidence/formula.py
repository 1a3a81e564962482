"""What inequalities and identities share: checks of their formulas and of their hypotheses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import sympy

from proofs_check.engine.evaluation import Undefined, truth
from proofs_check.engine.solver import Reals, Undecided
from proofs_check.evidence import Expression, Relation
from verified_spectral.common.errors import InputError

_MARGIN = sympy.Rational(1, 1000)


def require_relation(relation: Relation, place: str) -> None:
    if isinstance(relation, bool) or relation is sympy.true or relation is sympy.false:
        raise InputError(
            f"it is already {relation}, so the relation is lost. Use symbols with no assumption "
            "but real=True, and sympy.Eq in place of ==",
            place=place,
        )
    if not isinstance(relation, sympy.logic.boolalg.Boolean) or relation.is_Symbol:
        raise InputError(f"expected a sympy relation, found {relation!r:.60}", place=place)
    require_plain(relation, place)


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


def assuming(hypotheses: Iterable[Relation]) -> Reals:
    """Each hypothesis must be defined where those before it hold, and all hold at some point."""
    reals = Reals()
    for hypothesis in hypotheses:
        reals.assume(hypothesis)
    if reals.example() is None:
        raise Undecided("the hypotheses contradict each other")
    return reals


def require_met(hypotheses: Sequence[Relation]) -> None:
    """Confirms a point that meets them, since z3 can miss a contradiction among logarithms."""
    if assuming(hypotheses).transcendentals and not any(
        meets(hypotheses, sympy.true, _defined(hypotheses, point))
        for point in candidates(hypotheses, sympy.true)
    ):
        raise Undecided("no point could be confirmed to meet the hypotheses")


def _defined(
    hypotheses: Sequence[Relation], point: dict[Expression, Expression]
) -> dict[Expression, Expression]:
    """A symbol that an equation defines, as in x = log(1/δ), takes its exact value."""
    point = dict(point)
    for equation in (h for h in hypotheses if isinstance(h, sympy.Eq)):
        symbol, meaning = equation.args if equation.lhs.is_Symbol else equation.args[::-1]
        if symbol.is_Symbol:
            point[symbol] = meaning.xreplace(point)
    return point


def meets(
    hypotheses: Sequence[Relation], goal: Relation, point: dict[Expression, Expression]
) -> bool:
    try:
        return all(truth(relation, point) for relation in (*hypotheses, goal))
    except (Undefined, KeyError):
        return False


def candidates(
    hypotheses: Sequence[Relation], failure: Relation
) -> Iterator[dict[Expression, Expression]]:
    """Points that may meet `hypotheses` and `failure`. Each must still be confirmed exactly."""
    reals = assuming(hypotheses)
    first = reals.example(failure)
    if first is None:
        return
    yield first
    if failure.is_Relational and failure.rel_op not in ("==", "!="):
        failure = failure.gts - failure.lts > _MARGIN
        if clear := reals.example(failure):
            yield clear
    inside = sorted({s for atom in reals.transcendentals for s in atom.free_symbols}, key=str)
    guesses = (sympy.Rational(guess) for guess in ("1/2", "2", "1/100", "100", "-1"))
    for pinned in ({s: first[s] for s in inside}, *(dict.fromkeys(inside, g) for g in guesses)):
        values = {atom: atom.xreplace(pinned).evalf(15) for atom in reals.transcendentals}
        if inside and all(number.is_real for number in values.values()):
            near = [sympy.Eq(atom, sympy.Rational(number)) for atom, number in values.items()]
            fixed = [sympy.Eq(symbol, number) for symbol, number in pinned.items()]
            if point := reals.example(sympy.And(failure, *fixed, *near)):
                yield point


def implication(hypotheses: Iterable[str], conclusion: str, arrow: str) -> str:
    given = ", ".join(hypotheses)
    return f"{given} {arrow} {conclusion}" if given else conclusion


def in_order(point: Mapping[Expression, object]) -> dict[str, object]:
    return {str(symbol): point[symbol] for symbol in sorted(point, key=str)}

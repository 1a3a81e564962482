"""A statement about every probabilistic automaton, attacked by a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from fractions import Fraction

import sympy

from proofs_check.engine.counterexample_text import described, interval_text
from proofs_check.engine.verdicts import Outcome, Verdict
from proofs_check.evidence import Evidence, Expression, Relation
from proofs_check.evidence.formula import implication, require_boolean
from proofs_check.hunt.candidates import LONGEST, Candidate, Scope
from proofs_check.hunt.margins import ratio, sides
from proofs_check.hunt.search import Search
from verified_spectral.checker import precision
from verified_spectral.common.arguments import probability, whole
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import to_fraction
from verified_spectral.symbolic import quantities
from verified_spectral.symbolic.measuring.arrays import BITS
from verified_spectral.symbolic.measuring.expressions import enclose
from verified_spectral.symbolic.measuring.measurement import CRUDE_ABOVE

_CONNECTIVES = (sympy.And, sympy.Or, sympy.Not, sympy.Implies)
_RATIO_DIGITS = 4


@dataclass(frozen=True, kw_only=True, eq=False)
class ForAllModels(Evidence):
    """A relation between `symbolic.quantities` holds for every model and every estimator.

    A search looks for a counterexample, and failing that, for the tightest model.

    Args:
        show: The sympy relation. A model on which it has no value is passed over.
        given: Hypotheses, as relations between the same quantities.
        reversible: Whether only reversible chains count.
        mixing: Whether only irreducible, aperiodic chains count.
        max_states: The most states to try, up to 32.
        max_symbols: The most symbols to try, up to 9.
        trials: The number of models to try.
        seed: Another seed gives another search.
    """

    kind = "all models"
    # It has no check of the user's own in which a slip could hide, and it reports its slack.
    needs_mutant = False

    show: Relation
    given: Sequence[Relation] = ()
    reversible: bool = False
    mixing: bool = True
    max_states: int = 16
    max_symbols: int = 4
    trials: int = 3000
    seed: int = 0

    def __post_init__(self) -> None:
        listed = self.given if isinstance(self.given, Sequence) else [self.given]
        checked = {
            "show": _checked(self.show, "show"),
            "given": tuple(_checked(part, f"given[{index}]") for index, part in enumerate(listed)),
            "max_states": whole(self.max_states, "max_states", least=1, most=quantities.MAX_STATES),
            "max_symbols": whole(self.max_symbols, "max_symbols", least=1, most=9),
            "trials": whole(self.trials, "trials", least=1),
            "seed": whole(self.seed, "seed", least=0),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        self._scope()

    @property
    def formula(self) -> Relation | None:
        """None for reversible chains, since a later step could not see that hypothesis."""
        return None if self.reversible else sympy.Implies(sympy.And(*self.given), self.show)

    @property
    def formal(self) -> str:
        return implication(map(str, self.given), str(self.show), "⟹")

    @property
    def latex(self) -> str:
        given, show = map(quantities.latex, self.given), quantities.latex(self.show)
        return implication(given, show, r"\implies")

    def examine(self) -> Outcome:
        return self._search(simplify=True)

    def examine_as_mutant(self) -> Outcome:
        return self._search(simplify=False)

    def _search(self, *, simplify: bool) -> Outcome:
        scope = self._scope()
        result = Search(self.show, self.given, scope, self.seed).run(self.trials, simplify=simplify)
        if (best := result.best) is None:
            cause = (
                f"no model of up to {self.max_states} states was confirmed to meet the hypotheses "
                "and give each side a value"
            )
            return Outcome(Verdict.OPEN, cause)
        if suspect := result.suspect:
            crude = " or ".join(sorted(scope.names & CRUDE_ABOVE))
            cause = f"it may fail on this model, but the upper bound on {crude} is too wide to tell"
            return Outcome(Verdict.OPEN, cause, self._values(suspect, scope))
        model, values = best.candidate.automaton(), self._values(best.candidate, scope)
        if best.fails:
            return Outcome(Verdict.REFUTED, "it fails on this model", values, model=model)
        if result.is_doubtful:
            return Outcome(
                Verdict.OPEN, "floats find failures that exact arithmetic cannot confirm"
            )
        chains = "reversible chains" if self.reversible else "models"
        detail = (
            f"no counterexample among {result.trials:,} {chains} of up to {self.max_states} states"
        )
        if result.passed_over:
            detail += f"; {result.passed_over:,} more were passed over, as a side had no value"
        if self.max_states == model.states > scope.min_states:
            detail += "; the tightest has the most states allowed, so larger ones may break it"
        tightest = _rounded_down(ratio(Fraction(best.score)))
        return Outcome(Verdict.TESTED, detail, values, result.trials, model=model, ratio=tightest)

    def _values(self, candidate: Candidate, scope: Scope) -> dict[str, str]:
        """The model, the settings that the claim reads, and each quantity and side."""
        inputs = candidate.inputs(scope)
        is_read = {"t": scope.reads_length, "delta": scope.reads_delta}
        shown: dict[str, object] = {"model": candidate.automaton()}
        shown |= {"basis": candidate.basis()} if scope.reads_basis else {}
        shown |= {name: _short(value) for name, value in inputs.items() if is_read.get(name, True)}
        lines = described(shown)
        relations = (self.show, *self.given)
        named = {part for r in relations for part in r.atoms(sympy.Symbol, quantities.mu)}
        with precision(BITS):
            values = candidate.measurement(scope, rigorous=True)
            for part in (*sorted(named, key=str), *sides(self.show)):
                if not part.is_Rational:
                    lines.setdefault(str(part), interval_text(*enclose(part, values)))
        return lines

    def _scope(self) -> Scope:
        relations = (self.show, *self.given)
        symbols = sorted({s for relation in relations for s in relation.free_symbols}, key=str)
        steps = {s for r in relations for mu in r.atoms(quantities.mu) for s in mu.free_symbols}
        own = [symbol for symbol in symbols if symbol.name not in quantities.NAMES]
        if unknown := [symbol.name for symbol in own if symbol not in steps]:
            names = ", ".join(sorted(quantities.NAMES - {"S"}, key=str.lower))
            raise InputError(f"{unknown[0]} is not one of the quantities: {names} and mu(k)")
        return Scope(
            max_states=self.max_states,
            max_symbols=self.max_symbols,
            reversible=bool(self.reversible),
            mixing=bool(self.mixing),
            names=frozenset(symbol.name for symbol in symbols),
            indices={symbol.name: int(bool(symbol.is_positive)) for symbol in own},
            fixed=_fixed_inputs(self.given),
        )


def _checked(relation: Relation, place: str) -> Relation:
    require_boolean(relation, place)
    if type(relation) in _CONNECTIVES:
        return relation.func(*(_checked(part, place) for part in relation.args))
    if not relation.is_Relational:
        raise InputError("join comparisons only with And, Or, Not and Implies", place=place)
    parts = (quantities.checked_expression(side, place) for side in relation.args)
    return relation.func(*parts, evaluate=False)


def _fixed_inputs(given: Sequence[Relation]) -> dict[str, Fraction]:
    """A search would never hit an equation such as δ = 1/20, so it is imposed."""
    fixed: dict[str, Fraction] = {}
    for hypothesis in (part for relation in given for part in sympy.And.make_args(relation)):
        if isinstance(hypothesis, sympy.Eq):
            symbol, number = sorted(hypothesis.args, key=lambda side: side.is_Rational is True)
            if number.is_Rational and str(symbol) in ("t", "delta", "theta"):
                fixed[str(symbol)] = _input(str(symbol), number)
    return fixed


def _input(name: str, number: Expression) -> Fraction:
    if name == "t":
        return Fraction(whole(number, "t", least=1, most=LONGEST))
    return to_fraction(probability(number, name))


def _short(number: Fraction | int) -> str:
    """Exactly, as a fraction or as a decimal."""
    decimal = f"{float(number):.15g}"
    return min(str(number), decimal, key=len) if Fraction(decimal) == number else str(number)


def _rounded_down(number: Fraction) -> float:
    return float(Context(_RATIO_DIGITS, ROUND_FLOOR).divide(number.numerator, number.denominator))

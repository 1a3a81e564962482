"""Evidence from cases: every one of a finite family, random ones, or a single counterexample."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from proofs_check.engine.counterexample_text import described
from proofs_check.engine.evaluation import Point, truth
from proofs_check.engine.verdicts import Outcome, Verdict
from proofs_check.evidence import Evidence, Relation
from proofs_check.evidence.formula import in_order, require_relation
from verified_spectral.common.errors import InputError

Case = Mapping[str, Any]


@dataclass(frozen=True)
class Observation:
    holds: bool
    values: Mapping[str, object]


def observed(holds: bool, /, **values: object) -> Observation:
    """A result for `holds` to return, with values to show in a counterexample.

    Args:
        holds: Whether the statement is true in this case.
        values: The values that were compared, by name.
    """
    return Observation(_boolean(holds), values)


@dataclass(frozen=True, kw_only=True, eq=False)
class _OnCases(Evidence):
    """The statement is `holds(**case)`, or else `show` at the values `measure(**case)`.

    Either function returns None for a case outside the statement's hypotheses.
    """

    holds: Callable[..., bool | Observation | None] | None = None
    show: Relation | None = None
    measure: Callable[..., Point | None] | None = None
    # Further keywords for either function; a `Vary` mutant sets them.
    options: Case = field(default_factory=dict)

    def __post_init__(self) -> None:
        by_formula = self.show is not None
        if by_formula != callable(self.measure) or by_formula == callable(self.holds):
            raise InputError("give a function `holds`, or a relation `show` and a `measure`")
        if by_formula:
            require_relation(self.show, "show")

    @property
    def formula(self) -> Relation | None:
        return self.show

    def _observe(self, case: Case) -> Observation | None:
        if self.holds is not None:
            found = self.holds(**case, **self.options)
            return found if found is None or isinstance(found, Observation) else observed(found)
        point = self.measure(**case, **self.options) if self.measure else None
        if point is None or self.show is None:
            return None
        used = {symbol: point[symbol] for symbol in self.show.free_symbols}
        return Observation(truth(self.show, used), in_order(used))


@dataclass(frozen=True, kw_only=True, eq=False)
class Enumeration(_OnCases):
    """The statement holds, in exact arithmetic, on every case of a finite family.

    Args:
        cases: A function that yields each case as a dictionary of keywords.
        holds: Says whether the statement is true of a case; None skips the case.
        show: In place of `holds`, a sympy relation.
        measure: With `show`, gives the value of each of its symbols for a case.
        options: Further keywords for `holds` or `measure`.
    """

    kind = "enumeration"

    cases: Callable[[], Iterable[Case]]

    def examine(self) -> Outcome:
        count = 0
        for case in self.cases():
            found = self._observe(case)
            if found is None:
                continue
            if _has_float([*case.values(), *found.values.values()]):
                return Outcome(Verdict.OPEN, "a case holds a float, so it is not exact")
            if not found.holds:
                return _refuted(case, found)
            count += 1
        if not count:
            return Outcome(Verdict.OPEN, "no case meets the hypotheses")
        return Outcome(Verdict.CHECKED, f"exactly, on {count:,} cases", cases=count)


@dataclass(frozen=True, kw_only=True, eq=False)
class Property(_OnCases):
    """Hypothesis finds no counterexample.

    Args:
        strategies: A function that returns a strategy for each keyword of a case.
        trials: The number of cases to try.
        holds, show, measure, options: The statement, as for `Enumeration`.
    """

    kind = "property"

    strategies: Callable[[], Mapping[str, Any]]
    trials: int = 50

    def examine(self) -> Outcome:
        return self._search(shrink=True)

    def examine_as_mutant(self) -> Outcome:
        return self._search(shrink=False)

    def _search(self, *, shrink: bool) -> Outcome:
        import hypothesis

        passed = 0

        @hypothesis.seed(0)
        @hypothesis.settings(
            max_examples=self.trials,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate] + [hypothesis.Phase.shrink] * shrink,
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(hypothesis.strategies.fixed_dictionaries(dict(self.strategies())))
        def trial(case: Case) -> None:
            nonlocal passed
            found = self._observe(case)
            if found is None:
                hypothesis.reject()
            if not found.holds:
                raise _Failed(_refuted(case, found))
            passed += 1

        try:
            trial()
        except _Failed as failure:
            return failure.outcome
        except hypothesis.errors.Unsatisfiable:
            return Outcome(Verdict.OPEN, "no trial meets the hypotheses")
        return Outcome(Verdict.TESTED, f"no counterexample in {passed:,} trials", cases=passed)


@dataclass(frozen=True, kw_only=True, eq=False)
class Counterexample(_OnCases):
    """The statement fails in one case, which is recomputed exactly on each run.

    Args:
        at: The case, as a dictionary of keywords.
        control: Changes to the case that make the statement true. They show that the check is
            able to pass.
        holds, show, measure, options: The statement, as for `Enumeration`.
    """

    kind = "counterexample"
    needs_mutant = False

    at: Case
    control: Case

    def examine(self) -> Outcome:
        found, control = self._observe(self.at), self._observe({**self.at, **self.control})
        if found is None or found.holds:
            return Outcome(Verdict.OPEN, "the counterexample does not contradict the statement")
        if _has_float([*self.at.values(), *found.values.values()]):
            return Outcome(Verdict.OPEN, "the counterexample holds a float, so it is not exact")
        if control is None or not control.holds:
            return Outcome(Verdict.OPEN, "the statement does not hold at the control either")
        return _refuted(self.at, found)


class _Failed(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def _refuted(case: Case, found: Observation) -> Outcome:
    return Outcome(Verdict.REFUTED, "it fails here", described({**case, **found.values}))


def _boolean(answer: Any) -> bool:
    """Refuses an array or a number, which has a truth value but is probably a mistake."""
    if not isinstance(answer, bool | np.bool_) and type(answer).__name__ not in (
        "BooleanTrue",
        "BooleanFalse",
    ):
        raise InputError(f"`holds` must return True, False or None, not {answer!r:.60}")
    return bool(answer)


def _has_float(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_float, value))
    return isinstance(value, float | np.floating) or (
        isinstance(value, np.ndarray) and value.dtype.kind in "fc"
    )

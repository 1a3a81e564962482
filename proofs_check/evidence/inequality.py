"""A statement about real numbers, decided by z3."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from proofs_check.engine.claims import Claim
from proofs_check.engine.counterexample_text import described
from proofs_check.engine.solver import OutsideDomain, Undecided
from proofs_check.engine.verdicts import Outcome, Verdict
from proofs_check.evidence import Evidence, Relation
from proofs_check.evidence.formula import (
    assuming,
    candidates,
    implication,
    in_order,
    meets,
    require_distinct,
    require_met,
    require_relation,
)
from verified_spectral.common.errors import InputError


@dataclass(frozen=True, kw_only=True, eq=False)
class RealInequality(Evidence):
    """A relation is defined and true for all real values that meet the hypotheses.

    Args:
        show: The sympy relation.
        given: The hypotheses. Each must be defined wherever those before it hold.
        using: Claims whose formulas are further hypotheses. They become steps of the claim,
            which is how an inequality joins steps into a theorem.
    """

    kind = "real inequality"

    show: Relation
    given: Sequence[Relation] = ()
    using: Sequence[Claim] = ()

    def __post_init__(self) -> None:
        require_relation(self.show, "show")
        for index, hypothesis in enumerate(self.given):
            require_relation(hypothesis, f"given[{index}]")
        for index, premise in enumerate(self.using):
            if not isinstance(premise, Claim) or premise.evidence.formula is None:
                raise InputError("expected a claim that has a formula", place=f"using[{index}]")
        require_distinct([self.show, *self._hypotheses])

    @property
    def _hypotheses(self) -> list[Relation]:
        return [*self.given, *(premise.evidence.formula for premise in self.using)]

    @property
    def premises(self) -> tuple[Claim, ...]:
        return tuple(self.using)

    @property
    def formula(self) -> Relation:
        return sympy.Implies(sympy.And(*self.given), self.show)

    @property
    def formal(self) -> str:
        return implication(map(str, self.given), str(self.show), "⟹")

    @property
    def latex(self) -> str:
        return implication(map(sympy.latex, self.given), sympy.latex(self.show), r"\implies")

    def examine(self) -> Outcome:
        try:
            return self._decide()
        except (Undecided, OutsideDomain) as error:
            return Outcome(Verdict.OPEN, str(error))

    def _decide(self) -> Outcome:
        hypotheses, failure = self._hypotheses, sympy.Not(self.show)
        try:
            if assuming(hypotheses).example(failure) is None:
                require_met(hypotheses)
                return Outcome(Verdict.PROVED, "for all real values, by z3")
        except OutsideDomain as error:
            if not meets(hypotheses, sympy.Not(error.condition), error.point):
                raise
            return Outcome(Verdict.REFUTED, str(error), described(in_order(error.point)))
        for point in candidates(hypotheses, failure):
            if meets(hypotheses, failure, point):
                return Outcome(Verdict.REFUTED, "it fails here", described(in_order(point)))
        raise Undecided("z3 found no proof, and no counterexample that could be confirmed exactly")

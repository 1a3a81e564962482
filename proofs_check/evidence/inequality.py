"""A statement about real numbers, decided by z3."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from proofs_check.engine.claims import Claim
from proofs_check.engine.counterexample_text import described
from proofs_check.engine.evaluation import Undefined, truth
from proofs_check.engine.polynomials import STEPS, Undecided
from proofs_check.engine.solver import OutsideDomain, Reals, Values, meets, negation
from proofs_check.engine.verdicts import Outcome, Verdict
from proofs_check.evidence import Evidence, Relation
from proofs_check.evidence.formula import (
    assuming,
    confirmed_example,
    implication,
    in_order,
    require_distinct,
    require_met,
    require_relation,
)
from verified_spectral.common.errors import InputError

# Whether to split exponentials of sums, and z3's budget. Most proofs are short in one of the ways.
_STRATEGIES = ((True, STEPS // 40), (False, STEPS // 4), (True, STEPS))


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
        reals = Reals()
        for split_sums, steps in _STRATEGIES:
            if not split_sums and reals.is_algebraic:
                continue
            reals = Reals(split_sums=split_sums, steps=steps)
            try:
                return self._decide(reals)
            except OutsideDomain as error:
                return Outcome(Verdict.OPEN, str(error))
            except Undecided as error:
                cause = str(error)
        return Outcome(Verdict.OPEN, cause)

    def _decide(self, reals: Reals) -> Outcome:
        hypotheses, show = self._hypotheses, self.show
        while isinstance(show, sympy.Implies):
            hypotheses.append(show.args[0])
            show = show.args[1]
        assuming(hypotheses, reals)
        try:
            point = confirmed_example(reals, hypotheses, negation(show))
        except OutsideDomain as error:
            point = dict.fromkeys(show.free_symbols, sympy.Integer(1)) | error.point
            if not meets([*hypotheses, negation(error.condition)], point) or _has_value(
                show, point
            ):
                raise
            return Outcome(Verdict.REFUTED, str(error), described(in_order(point)))
        if point is not None:
            return Outcome(Verdict.REFUTED, "it fails here", described(in_order(point)))
        require_met(self._hypotheses)
        return Outcome(Verdict.PROVED, "for all real values, by z3")


def _has_value(relation: Relation, point: Values) -> bool:
    """Whether it can be evaluated after all, as (−1)^k can for a whole k."""
    try:
        truth(relation, point)
    except Undefined:
        return False
    return True

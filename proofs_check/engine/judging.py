"""From evidence to verdicts: a claim is no stronger than its weakest step."""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from proofs_check.engine.claims import Claim, closure
from proofs_check.engine.mutants import Mutant
from proofs_check.engine.verdicts import Outcome, Verdict, weakest


@dataclass(frozen=True)
class MutantOutcome:
    description: str
    outcome: Outcome

    @property
    def refuted(self) -> bool:
        """A crash or a spent budget is open, and does not count."""
        return self.outcome.verdict is Verdict.REFUTED


@dataclass(frozen=True, repr=False)
class Judgement:
    """A claim's verdict, and how it came about."""

    claim: Claim
    verdict: Verdict
    # The result of the claim's own evidence, which joins its steps if it has any.
    outcome: Outcome
    steps: tuple["Judgement", ...]
    mutants: tuple[MutantOutcome, ...]
    # The ids of the cited results that it rests on.
    conditions: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Judgement: {self.claim.id} is {self.verdict}>"


def judge(
    claims: Iterable[Claim], *, advance: Callable[[int], None] | None = None
) -> dict[str, Judgement]:
    """Computes the verdict of each claim, and of its steps and its repair.

    Args:
        claims: The claims to judge.
        advance: Called with 1 after each claim, to show progress.

    Returns:
        The judgements, by id.
    """
    everything = closure(claims)
    judged: dict[str, Judgement] = {}

    def visit(claim: Claim) -> Judgement:
        if claim.id not in judged:
            judged[claim.id] = _judgement(claim, tuple(map(visit, claim.steps)))
            if advance:
                advance(1)
        return judged[claim.id]

    return {name: visit(claim) for name, claim in everything.items()}


def is_replaced(step: Judgement, parent: Claim) -> bool:
    """Whether `step` is refuted and `parent` rests on its repair instead.

    A step whose formula is a premise of the parent's evidence cannot be replaced.
    """
    return (
        step.verdict is Verdict.REFUTED
        and step.claim.repair in parent.steps
        and step.claim not in parent.evidence.premises
    )


def _judgement(claim: Claim, steps: tuple[Judgement, ...]) -> Judgement:
    outcome = _guarded(claim.evidence.examine)
    relied_on = [step for step in steps if not is_replaced(step, claim)]
    conditions = {name for step in relied_on for name in step.conditions}
    conditions |= {step.claim.id for step in relied_on if step.claim.evidence.kind == "citation"}
    as_support = {Verdict.REFUTED: Verdict.OPEN, Verdict.CITED: Verdict.CONDITIONAL}
    if outcome.verdict is Verdict.REFUTED and claim.evidence.premises:
        # The point only shows that the steps do not suffice; their quantities may never take it.
        outcome = Outcome(Verdict.OPEN, "it does not follow from its steps", outcome.witness)
    verdict = weakest(outcome.verdict, *(as_support.get(s.verdict, s.verdict) for s in relied_on))
    stands = outcome.verdict not in (Verdict.REFUTED, Verdict.OPEN)
    mutants = tuple(_try_mutant(claim, mutant) for mutant in claim.mutants if stands)
    return Judgement(claim, verdict, outcome, steps, mutants, tuple(sorted(conditions)))


def _try_mutant(claim: Claim, mutant: Mutant) -> MutantOutcome:
    outcome = _guarded(lambda: mutant.apply(claim.evidence).examine_as_mutant())
    return MutantOutcome(mutant.description, outcome)


def _guarded(examine: Callable[[], Outcome]) -> Outcome:
    """Turns a crash into an open verdict, so that the other claims are still judged."""
    try:
        return examine()
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        detail = f"the check crashed in {place}: {type(error).__name__}: {error}"
        return Outcome(Verdict.OPEN, detail, crashed=True)

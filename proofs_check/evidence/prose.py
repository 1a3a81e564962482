"""Evidence that no machine has examined."""

from dataclasses import dataclass

from proofs_check.engine.verdicts import Outcome, Verdict
from proofs_check.evidence import Evidence, Relation


@dataclass(frozen=True, kw_only=True, eq=False)
class Citation(Evidence):
    """A published result.

    Args:
        reference: Where it is published.
        show: Its consequence as a sympy relation, which later inequalities may use.
    """

    kind = "citation"
    needs_mutant = False

    reference: str
    show: Relation | None = None

    def examine(self) -> Outcome:
        return Outcome(Verdict.CITED, self.reference)

    @property
    def formula(self) -> Relation | None:
        return self.show


@dataclass(frozen=True, kw_only=True, eq=False)
class Argument(Evidence):
    """Reasoning in prose. It leaves its claim open, however convincing it is.

    Args:
        text: The reasoning.
    """

    kind = "argument"
    needs_mutant = False

    text: str

    def examine(self) -> Outcome:
        return Outcome(Verdict.OPEN, f"argued in prose only: {self.text}")

"""A claim: a statement, its evidence and the steps that it rests on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from proofs_check.engine.mutants import Mutant
from proofs_check.evidence import Evidence
from verified_spectral.common.errors import InputError

_ID = re.compile(r"[a-z][a-z0-9_-]*(\.[a-z0-9_-]+)+")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Claim:
    """One statement, with its evidence.

    Args:
        id: Lower-case words joined by dots, such as `mine.lemma1`.
        source: Where the statement comes from.
        reading: The statement in words.
        evidence: What supports or refutes it. If there are steps, this is what joins them.
        steps: The claims that it rests on. A refuted step is replaced by its repair, if that is
            listed too.
        mutants: Wrong variants, which the same evidence must refute.
        repair: A true statement that can take the place of this one, if it is false.
        note: What a reader of the source should know: why it fails, or what is unaffected.
    """

    id: str
    source: str
    reading: str
    evidence: Evidence
    steps: Sequence["Claim"] = ()
    mutants: Sequence[Mutant] = ()
    repair: "Claim | None" = None
    note: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not _ID.fullmatch(self.id):
            raise InputError("an id is lower-case words joined by dots", place=repr(self.id))
        for name, value, kind in (
            ("evidence", self.evidence, Evidence),
            *(("source and reading", text, str) for text in (self.source, self.reading)),
            *(("steps", step, Claim) for step in self.steps),
            *(("mutants", mutant, Mutant) for mutant in self.mutants),
            *([("repair", self.repair, Claim)] if self.repair is not None else []),
        ):
            if not isinstance(value, kind):
                cause = f"{name}: expected {kind.__name__}, found {type(value).__name__}"
                raise InputError(cause, place=self.id)
        # Whatever the evidence takes for granted is a step, whether or not it was listed.
        steps = dict.fromkeys((*self.steps, *self.evidence.premises))
        object.__setattr__(self, "steps", tuple(steps))

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]

    @property
    def latex(self) -> str | None:
        """The formal statement, where the evidence has one."""
        return self.evidence.latex

    def __repr__(self) -> str:
        return f"<Claim {self.id}: {self.source}>"


def closure(claims: Iterable[Claim]) -> dict[str, Claim]:
    """These claims, their repairs and their steps, by id, in reading order."""
    found: dict[str, Claim] = {}

    def visit(claim: Claim) -> None:
        if claim.id in found:
            if found[claim.id] is not claim:
                raise InputError("two claims have this id", place=claim.id)
            return
        found[claim.id] = claim
        for other in (*claim.steps, *([claim.repair] if claim.repair else [])):
            visit(other)

    for claim in claims:
        visit(claim)
    return found

"""Verdicts, and what one piece of evidence finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    """From the strongest to the weakest."""

    PROVED = "proved"
    CONDITIONAL = "conditional"
    CITED = "cited"
    CHECKED = "checked"
    TESTED = "tested"
    OPEN = "open"
    REFUTED = "refuted"


def weakest(*verdicts: Verdict) -> Verdict:
    return max(verdicts, key=list(Verdict).index)


@dataclass(frozen=True)
class Outcome:
    """What a claim's own evidence finds, before its steps are weighed."""

    verdict: Verdict
    detail: str
    # A counterexample: its inputs, then what was computed from them.
    witness: Mapping[str, str] = field(default_factory=dict)
    # The number of cases or trials.
    cases: int | None = None
    crashed: bool = False

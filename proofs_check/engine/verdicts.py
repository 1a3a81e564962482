"""Verdicts, and what one piece of evidence finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verified_spectral import Automaton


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
    # A counterexample, or the tightest case: its inputs, then what was computed from them.
    witness: Mapping[str, str] = field(default_factory=dict)
    # The number of cases or trials.
    cases: int | None = None
    crashed: bool = False
    # Of a search over models: the model in `witness`, and if the claim stands, the ratio there of
    # its smaller side to its larger, rounded down.
    model: "Automaton | None" = None
    ratio: float | None = None

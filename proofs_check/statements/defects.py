"""What each refuted claim says about its paper. Several claims can show one defect."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from verified_spectral.common.wording import counted


class Origin(Enum):
    PAPER = "Defects in the paper"
    TRANSCRIPTION = "Slips that may be the transcription's"
    READING = "Readings of our own, which the authors do not claim"


_PHRASES = {
    Origin.PAPER: ("defect", "in the papers"),
    Origin.TRANSCRIPTION: ("slip", "that may be the transcription's"),
    Origin.READING: ("reading", "of our own"),
}


@dataclass(frozen=True)
class Finding:
    origin: Origin
    title: str
    ids: tuple[str, ...]


def _findings(origin: Origin, family: str, titles: dict[str, str]) -> list[Finding]:
    return [
        Finding(origin, title, tuple(f"{family}.{name}" for name in names.split()))
        for title, names in titles.items()
    ]


_SPECTRAL_DEFECTS = {
    "A strongly connected automaton need not be minimal": "section2.minimal lemma1",
    "Algorithm 1 needs full rank on the inner prefixes": "algorithm1",
    "The formula for η has a spare factor ½": "lemma2.total-variation",
    "|λ₂| is not a rate if there is a Jordan block": "remark2 remark2.jordan remark4",
    "Corollary 1 takes ℓ₂ for L²(π)": "corollary1 corollary1.l2 corollary1.mu",
    "A count of overlaps is off for the empty word": "theorem3.step2.5.overlaps",
    "The definition of γ lacks a transpose": "lemma7 lemma7.invariance remark4.gamma",
    "A display in Lemma 8 lacks a condition that its use meets": "lemma8.contraction",
    "The product with a policy needs a causal order": "section5.product",
    "A bound for words does not give one for each action": "assumption1",
    "The smoothed automaton is not stochastic": "lemma5",
    "Theorem 6 drops a factor 1/(1 − 1/(κε))": "theorem6 theorem6.long-word "
    "theorem6.usual-delta theorem6.step3",
    "Step 2.2 of Theorem 6 omits two square roots": "theorem6.step2.2",
    "The covariances in Theorem 6 do not fall with the mixing": "theorem6.step2.4 theorem6.step2.6",
}
_SPECTRAL_SLIPS = {
    "The range of a maximum": "theorem1.supplement-range",
    "A factor 1/√t too many": "theorem2.last-display",
    "≥ for >": "theorem2.main-text",
    "A missing 1/θ": "theorem3.step3",
}
_SPECTRAL_READINGS = {
    "Remark 1 as a condition for learning": "remark1.learning",
    "An attempt to repair Corollary 1 by a transpose": "corollary1.l2-transposed",
    "Lemma 2 for one state, where μ_k is a supremum over no pair": "lemma2.one-state",
    "The backward cone as unique": "section4.cone",
    "Properties (i) and (ii) without a process": "section4.eigenvector",
    "Algorithm 3 as consistent on one trajectory": "algorithm3",
}
_INVITE_DEFECTS = {
    "Lemma 4 needs Lemma 5 first": "lemma4.continuity",
    "A neighbourhood has radius 0": "lemma4.neighbourhood",
}
_INVITE_READINGS = {"Lemma 1 without A1": "lemma1.reducible", "Lemma 3 without A1": "lemma3"}

FINDINGS = (
    *_findings(Origin.PAPER, "spectral", _SPECTRAL_DEFECTS),
    *_findings(Origin.TRANSCRIPTION, "spectral", _SPECTRAL_SLIPS),
    *_findings(Origin.READING, "spectral", _SPECTRAL_READINGS),
    *_findings(Origin.PAPER, "invite", _INVITE_DEFECTS),
    *_findings(Origin.TRANSCRIPTION, "invite", {"A missing +": "gradient.last-line"}),
    *_findings(Origin.READING, "invite", _INVITE_READINGS),
)


def tally(refuted: Iterable[str]) -> str | None:
    """A sentence that counts the findings behind these ids, if any is the ledger's."""
    names = set(refuted)
    origins = [finding.origin for finding in FINDINGS if names.intersection(finding.ids)]
    parts = [
        f"{counted(origins.count(origin), noun)} {rest}"
        for origin, (noun, rest) in _PHRASES.items()
        if origin in origins
    ]
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
    return f"The refuted claims come down to {listed}." if parts else None

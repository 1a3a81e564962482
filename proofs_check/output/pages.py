"""Writes the errata, and the counts in the ledger guide: `python -m proofs_check.output.pages`.

Verdicts come from the lock, which `proofs-check` verifies. Counterexamples are recomputed.
"""

import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from proofs_check.engine.claims import Claim
from proofs_check.engine.counterexample_text import equations
from proofs_check.engine.ledger import FAMILIES, claim, family_claims
from proofs_check.engine.lock import family_lock, read_lock
from proofs_check.engine.verdicts import Verdict
from proofs_check.statements.defects import FINDINGS, Origin, tally
from verified_spectral.common.files import write_text

_PAPERS = {
    "spectral": "Balle and Maillard (2017), *Spectral Learning from a Single Trajectory under "
    "Finite-State Policies*",
    "invite": "Jun, Zhu, Rogers, Yang and Yuan (2015), the supplement on initial-visit emitting "
    "random walks",
}
_TRACED = (
    "spectral.theorem2",
    "spectral.theorem3",
    "spectral.theorem5",
    "spectral.theorem6.repaired",
    "project.sharpened",
    "project.variance",
    "project.martingale",
    "project.controlled.martingale",
    "project.moment",
    "project.quantile",
    "project.rank",
    "project.eprocess",
    "project.prediction",
    "project.cones",
)
_INTRODUCTION = """\
This project is built on two papers, and would not exist without their ideas. This page lists each
refuted claim of the ledger, with the smallest counterexample that we know and a statement that can
take its place. Several claims can show one defect, and not all are the authors' claims.

{tally}

Most defects are slips in a remark or a proof: Theorems 1, 2, 3 and 5 of the spectral paper all
stand. What matters in practice is [Theorem 6](#spectral-theorem6), and that
[Algorithm 3](#spectral-algorithm3) is consistent in expectation, as claimed, but not on one
trajectory. Each statement is in our words, and we worked from machine transcriptions. The INVITE
supplement never defines its assumption A1; we read it as π\\* > 0 with P\\* strongly connected.

`proofs-check ID` recomputes a counterexample exactly. [The ledger](../guides/ledger.md)
explains the verdicts. In a counterexample, `kernel` is A, `length` is t and `horizon` is T. Each
inner list of a matrix is a row, and `≈` marks an exact number or a rigorous enclosure that is shown
to six digits."""
_COUNTS = re.compile(r"(?<=<!-- counts -->\n).*(?=<!-- /counts -->)", re.DOTALL)


def locked_verdicts() -> dict[str, Verdict]:
    locks = (read_lock(family_lock(family)) for family in FAMILIES)
    return {name: entry.verdict for lock in locks for name, entry in lock.items()}


def errata() -> str:
    verdicts = locked_verdicts()
    blocks = [
        "# Errata",
        "<!-- Written by `python -m proofs_check.output.pages`. -->",
        _INTRODUCTION.format(tally=_paragraph(tally(verdicts) or "")),
    ]
    for family, paper in _PAPERS.items():
        claims = family_claims(family).values()
        findings = [finding for finding in FINDINGS if claim(finding.ids[0]).family == family]
        blocks.append(f"## {paper}")
        for origin in Origin:
            index = [(f.title, _links(f.ids)) for f in findings if f.origin is origin]
            blocks.append(_table((origin.value, "Where"), index))
        for name in (name for finding in findings for name in finding.ids):
            blocks += _erratum(claim(name), verdicts)
        if unsettled := [found for found in claims if verdicts[found.id] is Verdict.OPEN]:
            blocks.append("### Neither established nor refuted")
            blocks += [
                _paragraph(f"**{c.source}** (`{c.id}`). {c.reading} {c.note}") for c in unsettled
            ]
    return "\n\n".join(blocks) + "\n"


def with_counts(page: str) -> str:
    verdicts = locked_verdicts()

    def row(label: str, names: Iterable[str], *extra: str) -> list[str]:
        counts = Counter(verdicts[name] for name in names)
        return [label, *extra, *(str(counts[verdict] or "") for verdict in Verdict)]

    families = [row(f"`{family}`", family_claims(family)) for family in FAMILIES]
    theorems = [row(f"`{name}`", _below(claim(name)), verdicts[name]) for name in _TRACED]
    tables = (
        _table(("Family", *Verdict), [*families, row("All", verdicts)]),
        _table(("Steps below", "Its verdict", *Verdict), theorems),
    )
    return _COUNTS.sub(lambda _: "\n" + "\n\n".join(tables) + "\n\n", page)


def _below(parent: Claim) -> set[str]:
    return {name for step in parent.steps for name in (step.id, *_below(step))}


def _erratum(found: Claim, verdicts: dict[str, Verdict]) -> Iterator[str]:
    yield f'<a id="{_anchor(found)}"></a>'
    yield f"### {found.source}"
    yield _paragraph(f"**Statement** (`{found.id}`). {found.reading}")
    yield _paragraph(f"**Counterexample.** {found.note}")
    lines = equations(found.evidence.examine().witness)
    wrapped = (textwrap.fill(line, 96, subsequent_indent="    ") for line in lines)
    yield "\n".join(["```text", *wrapped, "```"])
    if repair := found.repair:
        yield _paragraph(f"**Repair** (`{repair.id}`, {verdicts[repair.id]}). {repair.reading}")


def _links(names: Iterable[str]) -> str:
    return "; ".join(f"[{found.source}](#{_anchor(found)})" for found in map(claim, names))


def _anchor(found: Claim) -> str:
    return found.id.replace(".", "-")


def _paragraph(text: str) -> str:
    """Markdown would take the formulas' stars and underscores for emphasis."""
    parts = re.split(r"(`[^`]*`|\*\*)", text.strip())
    escaped = (part if i % 2 else re.sub(r"([*_])", r"\\\1", part) for i, part in enumerate(parts))
    wrapped = textwrap.fill("".join(escaped), 100, break_on_hyphens=False, break_long_words=False)
    # A line that starts like a list or a quotation joins the one before it.
    return re.sub(r"\n(?=[+>-] |\d+[.)] )", " ", wrapped)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (headings, ["---"] * len(headings), *rows)
    return "\n".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "docs")
    write_text(folder / "theory/errata.md", errata())
    write_text(
        folder / "guides/ledger.md",
        with_counts((folder / "guides/ledger.md").read_text(encoding="utf-8")),
    )

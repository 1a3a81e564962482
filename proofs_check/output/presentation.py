"""A run of the ledger as JSON, as a table, or claim by claim."""

import re
import textwrap
from collections.abc import Iterator
from itertools import compress

from proofs_check.engine.counterexample_text import equations
from proofs_check.engine.fingerprints import fingerprint
from proofs_check.engine.judging import Judgement, is_replaced
from proofs_check.engine.runs import Run
from proofs_check.engine.verdicts import Outcome, Verdict
from proofs_check.formal.theorems import Theorem
from proofs_check.statements.defects import tally
from verified_spectral.automata.automaton import model_document
from verified_spectral.common import latex
from verified_spectral.common.wording import counted
from verified_spectral.core.weighted import model_of

HEADINGS = ("Claim", "Verdict", "Evidence", "Coq", "Source")
_LATEX_WIDTHS = (0.24, 0.18, 0.2, 0.18, 0.2)
_LATEX_WIDTHS_WITHOUT_COQ = (0.24, 0.18, 0.28, 0, 0.3)
_WIDTH = 100
_LABEL_WIDTH = 12
# Lines break only at spaces, so that a model can be pasted.
_WRAPPER = textwrap.TextWrapper(
    _WIDTH - _LABEL_WIDTH, break_long_words=False, break_on_hyphens=False
)


def document(run: Run) -> dict[str, object]:
    """What `--json` prints."""
    return {
        "claims": [_claim_document(judgement, run) for judgement in run.chosen],
        "counts": run.counts,
        "problems": list(run.problems),
    }


def summary(run: Run) -> str:
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in run.counts.items())
    sentence = f"{counted(len(run.chosen), 'claim')}: {counts}."
    if findings := tally(j.claim.id for j in run.chosen if j.verdict is Verdict.REFUTED):
        sentence += f" {findings}"
    mutants = [mutant.refuted for judged in run.judged.values() for mutant in judged.mutants]
    if mutants:
        sentence += f" {sum(mutants):,} of {counted(len(mutants), 'mutant')} refuted."
    if run.theorems or run.recheck:
        sentence += f" {coq_summary(run)}"
    if run.problems:
        return f"{sentence} {counted(len(run.problems), 'problem')}, listed last."
    return f"{sentence} All agree with the lock." if run.is_locked else sentence


def coq_summary(run: Run) -> str:
    if run.recheck is None:
        return "The Coq theorems were not re-checked in this run; --formal does that."
    if not run.recheck.passed and not run.recheck.problems:
        return "None of these claims has a Coq theorem, so Coq re-checked nothing."
    return f"Coq re-checked {counted(len(run.recheck.passed), 'theorem')}."


def coq_status(theorem: Theorem, run: Run) -> str:
    return "re-checked in this run" if run.is_rechecked(theorem) else "not re-checked in this run"


def rows(run: Run) -> list[tuple[str, ...]]:
    return [_row(judgement, run) for judgement in run.chosen]


def _row(judgement: Judgement, run: Run) -> tuple[str, ...]:
    claim, cases = judgement.claim, judgement.outcome.cases
    evidence = claim.evidence.kind + (f" ({cases:,})" if cases else "")
    evidence += f", {counted(len(claim.steps), 'step')}" if claim.steps else ""
    if (ratio := judgement.outcome.ratio) is not None:
        evidence += f", tightest ratio {ratio:g}"
    coq = ""
    if theorem := run.theorems.get(claim.id):
        coq = theorem.name + (", re-checked" if run.is_rechecked(theorem) else "")
    return claim.id, judgement.verdict, evidence, coq, claim.source


def latex_table(run: Run) -> str:
    """What `--latex` writes."""
    widths = _LATEX_WIDTHS if any(row[3] for row in rows(run)) else _LATEX_WIDTHS_WITHOUT_COQ
    headings, *cells = (
        [_breakable(latex.escaped(cell)) for cell in compress(row, widths)]
        for row in (HEADINGS, *rows(run))
    )
    return latex.table(headings, cells, list(filter(None, widths)))


def _breakable(text: str) -> str:
    """An id or a theorem's name may break after a dot or an underscore."""
    return re.sub(r"(\.|\\_)(?=[a-z])", r"\1\\allowbreak ", text)


def slack(outcome: Outcome) -> str:
    """What the tightest model means for a claim that stands, or "" if there is none."""
    if outcome.ratio is None:
        return ""
    return (
        f"On the tightest model found, the smaller side reaches {outcome.ratio:g} of the larger. "
        "So the bound would be false if multiplied by anything less."
    )


def details(judgement: Judgement, run: Run) -> str:
    claim, outcome = judgement.claim, judgement.outcome
    repair = claim.repair
    paragraphs = {
        "Source": [claim.source],
        "Statement": [claim.reading],
        "Formally": [claim.evidence.formal or ""],
        "Evidence": [f"{claim.evidence.kind}, {outcome.verdict}: {outcome.detail}"],
        "Slack": [slack(outcome)],
        "Witness" if outcome.ratio is None else "Tightest": equations(outcome.witness),
        "Relies on": [", ".join(judgement.conditions)],
        "Mutants": [
            f"{mutant.description}: {'refuted' if mutant.refuted else 'NOT refuted'}"
            for mutant in judgement.mutants
        ],
        "Note": [claim.note],
        "Repair": [f"{repair.id} ({run.judged[repair.id].verdict}): {repair.reading}"]
        if repair
        else [],
    }
    lines = [f"{claim.id} is {judgement.verdict}.", ""]
    for label, items in paragraphs.items():
        wrapped = [line for item in items for line in _WRAPPER.wrap(item)]
        lines += [f"{'' if i else label:<{_LABEL_WIDTH}}{line}" for i, line in enumerate(wrapped)]
    if theorem := run.theorems.get(claim.id):
        lines += ["", f"In Coq this is {theorem.proof}, {coq_status(theorem, run)}:", ""]
        lines.append(theorem.statement)
    if judgement.steps:
        lines += ["", claim.id, *_tree(judgement, "", set())]
    return "\n".join(lines)


def _tree(parent: Judgement, indent: str, shown: set[str]) -> Iterator[str]:
    for step in parent.steps:
        branch, below = ("└─ ", "   ") if step is parent.steps[-1] else ("├─ ", "│  ")
        repeated = step.claim.id in shown and step.steps
        remark = ", replaced by its repair" if is_replaced(step, parent.claim) else ""
        remark += " (steps above)" if repeated else ""
        yield f"{indent}{branch}{step.claim.id}: {step.verdict}{remark}"
        shown.add(step.claim.id)
        if not repeated:
            yield from _tree(step, indent + below, shown)


def _case(outcome: Outcome) -> dict[str, object]:
    """The witness's values as text, but a model from the search as a model document."""
    case: dict[str, object] = dict(outcome.witness)
    if outcome.model is not None:
        case["model"] = model_document(model_of(outcome.model))
    return case


def _formal_document(theorem: Theorem, run: Run) -> dict[str, object]:
    rechecked = run.is_rechecked(theorem)
    return {"theorem": theorem.proof, "statement": theorem.statement, "rechecked": rechecked}


def _claim_document(judgement: Judgement, run: Run) -> dict[str, object]:
    claim, outcome = judgement.claim, judgement.outcome
    theorem = run.theorems.get(claim.id)
    return {
        "id": claim.id,
        "source": claim.source,
        "verdict": judgement.verdict,
        "statement": claim.reading,
        "latex": claim.latex,
        "formal": _formal_document(theorem, run) if theorem else None,
        "hash": fingerprint(claim),
        "evidence": {"kind": claim.evidence.kind, "detail": outcome.detail, "cases": outcome.cases},
        "witness": _case(outcome) if judgement.verdict is Verdict.REFUTED else None,
        "tightest": None if outcome.ratio is None else {"ratio": outcome.ratio} | _case(outcome),
        "steps": [step.id for step in claim.steps],
        "conditions": list(judgement.conditions),
        "repair": claim.repair.id if claim.repair else None,
        "mutants": [
            {"description": m.description, "refuted": m.refuted} for m in judgement.mutants
        ],
    }

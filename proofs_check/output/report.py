"""The page that `proofs-check --report` writes."""

from proofs_check.engine.counterexample_text import equations
from proofs_check.engine.judging import is_replaced
from proofs_check.engine.runs import Run
from proofs_check.engine.verdicts import Verdict, weakest
from proofs_check.output import presentation
from proofs_check.output.mathml import statement
from verified_spectral.common.files import PathLike, write_text
from verified_spectral.report.page import render_page

_MEANINGS = {
    Verdict.PROVED: "shown for all values, by sympy or z3, as is every step",
    Verdict.CONDITIONAL: "proved, if the cited results below it hold",
    Verdict.CITED: "taken from the literature",
    Verdict.CHECKED: "exact on every case of a finite family, at its weakest step; not a proof",
    Verdict.TESTED: "passed on random cases, at its weakest step; not a proof",
    Verdict.OPEN: "neither established nor refuted",
    Verdict.REFUTED: "false as stated, by a counterexample",
}


def write_report(run: Run, path: PathLike) -> None:
    """Writes `run` to `path`. Steps and repairs get entries too, so that every link works."""
    chosen = {judgement.claim.id: judgement for judgement in run.chosen}
    entries = chosen | dict(run.judged)
    users: dict[str, list[str]] = {name: [] for name in entries}
    for name, judgement in entries.items():
        for step in judgement.claim.steps:
            users[step.id].append(name)
    groups = [
        (verdict, _MEANINGS[verdict], [j for j in run.chosen if j.verdict is verdict])
        for verdict in reversed(run.counts)
    ]
    # Refutations in a lock are expected. Without a lock, the weakest verdict sets the colour.
    tone = "expected" if run.is_locked else weakest(*run.counts)
    page = render_page(
        __package__,
        "ledger.html",
        sentence=presentation.summary(run),
        tone=Verdict.REFUTED if run.problems else tone,
        run=run,
        groups=groups,
        chosen=chosen,
        entries=entries,
        users=users,
        statement=statement,
        equations=equations,
        coq_status=presentation.coq_status,
        slack=presentation.slack,
        is_replaced=is_replaced,
    )
    write_text(path, page)

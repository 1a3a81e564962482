"""`proofs-check`: parsing and printing only."""

import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import click

from proofs_check.engine.verdicts import Verdict
from verified_spectral.cli import output
from verified_spectral.cli.running import Exit, run
from verified_spectral.common.destinations import require_writable
from verified_spectral.common.files import write_text


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--file",
    type=click.Path(path_type=Path),
    metavar="FILE.py",
    help="Run this Python file and judge its claims, in place of the ledger's.",
)
@click.option(
    "--formal", is_flag=True, help="Also have Coq check the claims' theorems again, from clean."
)
@click.option("--update-lock", is_flag=True, help="Record these statements and verdicts.")
@click.option(
    "--report",
    type=click.Path(path_type=Path),
    metavar="FILE.html",
    help="Also write the result as one HTML page.",
)
@click.option(
    "--latex",
    type=click.Path(path_type=Path),
    metavar="FILE.tex",
    help="Also write the verdicts as a LaTeX table.",
)
@click.option(
    "--certificate",
    metavar="CERT",
    help="Check this certificate with the checker that is proved sound in Coq.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.version_option(package_name="verified-spectral")
def command(
    ids: tuple[str, ...],
    file: Path | None,
    formal: bool,
    update_lock: bool,
    report: Path | None,
    latex: Path | None,
    certificate: str | None,
    as_json: bool,
) -> Exit:
    """Compute a verdict on each claim, and compare it with the lock.

    An ID such as spectral.lemma7 shows that claim's statement, source, steps and witness. The
    start of an id, such as spectral, lists the claims under it.
    """
    if certificate is not None:
        if ids or file or formal or update_lock or report or latex:
            raise click.UsageError("--certificate goes with no ID, and with no option but --json.")
        return _check_certificate(certificate, as_json)

    from hypothesis.configuration import set_hypothesis_home_dir

    from proofs_check.engine.runs import run_ledger, selection
    from proofs_check.output import presentation

    for destination in (report, latex):
        require_writable(destination, inputs=[file])
    task = "Running Coq, then judging" if formal else "Judging"
    # A user's checks may print, and Hypothesis would leave a cache in the current folder.
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        set_hypothesis_home_dir(scratch)
        try:
            selected = selection(ids, file)
            with output.progress(task, selected.size) as advance:
                result = run_ledger(
                    selected, update_lock=update_lock, formal=formal, advance=advance
                )
        finally:
            set_hypothesis_home_dir(None)

    if report:
        from proofs_check.output.report import write_report

        write_report(result, report)
    if latex:
        write_text(latex, presentation.latex_table(result))
    output.print_notices(result.notices)
    if as_json:
        output.print_json(presentation.document(result))
    else:
        if ids and all(name in result.judged for name in ids):
            shown = list(result.chosen)
            if formal:
                output.print_sentence(f"{presentation.coq_summary(result)}\n")
        else:
            output.print_sentence(presentation.summary(result))
            output.print_table(presentation.HEADINGS, presentation.rows(result))
            failed = (Verdict.REFUTED, Verdict.OPEN)
            news = (j for j in result.chosen if j.verdict in failed or j.outcome.ratio is not None)
            shown = [] if result.is_locked else list(news)
            if shown:
                output.print_sentence("")
        if shown:
            output.print_sentence("\n\n".join(presentation.details(j, result) for j in shown))
        for problem in result.problems:
            output.print_sentence(f"Problem: {problem}")

    if result.problems or (not result.is_locked and Verdict.REFUTED in result.counts):
        return Exit.REFUTED
    if result.recheck and not result.recheck.passed:
        return Exit.UNDECIDED
    return Exit.UNDECIDED if not result.is_locked and Verdict.OPEN in result.counts else Exit.OK


def _check_certificate(path: str, as_json: bool) -> Exit:
    from proofs_check.formal import wording
    from proofs_check.formal.judgements import judge_file

    judgement = judge_file(path, notify=lambda notice: output.print_notices([notice]))
    if as_json:
        output.print_json(wording.document(judgement))
    else:
        output.print_sentence(wording.summary(judgement))
    if not judgement.accepted:
        return Exit.REFUTED
    # A script must not take a run that verified nothing for a success.
    return Exit.OK if judgement.verified else Exit.UNDECIDED


def main(arguments: list[str] | None = None) -> int:
    return run(command, arguments, "proofs-check")

"""`verified-spectral audit`."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from verified_spectral.api.certificate import certifiable
from verified_spectral.cli import options
from verified_spectral.cli.controlled import PolicyChoice, policy_options
from verified_spectral.cli.output import (
    print_json,
    print_notices,
    print_result,
    progress,
)
from verified_spectral.cli.reading_options import (
    column_option,
    encoding_option,
    group_by_option,
    model_options,
)
from verified_spectral.cli.running import VERDICT_EXITS, Exit
from verified_spectral.common.arguments import DEFAULT_RUNS
from verified_spectral.common.destinations import require_writable
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import write_text
from verified_spectral.core.basis import describe
from verified_spectral.formats.options import without_changes

# A report's shorter audits get as long as the audit took, and at least this.
_LEAST_REPORT_SECONDS = 60


@click.command("audit")
@click.argument("model")
@policy_options
@options.basis_options
@options.complete_basis_option
@options.length_option
@options.delta_option
@click.option("--runs", type=options.COUNT, default=DEFAULT_RUNS, show_default=True, help="Runs.")
@options.seed_option
@click.option("--jobs", type=int, default=1, show_default=True, help="Processes; -1 is one a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--data", metavar="FILE", help="Test these data against MODEL.")
@options.symbols_option
@click.option("--learner", metavar="MODULE:FUNCTION", help="Audit function(trajectory, basis).")
@click.option("--exact", is_flag=True, help="The learner's block must equal ours, run by run.")
@click.option(
    "--tests", metavar="NAME,…", help="Of hankel, eprocess, long-run; by default all that apply."
)
@click.option("--from-start", is_flag=True, help="The data must start as MODEL does, not anywhere.")
@options.strings_option
@options.strict_option
@options.budget_option
@click.option("--report", metavar="FILE.html", help="Also write a page with plots to this file.")
@model_options
@column_option
@group_by_option
@encoding_option
@options.json_option
def command(
    model: str,
    policy: PolicyChoice,
    basis: options.BasisChoice,
    learner: str | None,
    strict: bool,
    data: str | None,
    report: str | None,
    as_json: bool,
    **settings: Any,
) -> Exit:
    """Test data or a learner against MODEL; with neither, the built-in learner.

    MODEL is a file or the name of an embedded example.
    """
    given = {"data": data, "policy": policy.policy}
    require_writable(report, inputs=[model, *given.values(), *basis.files])

    from verified_spectral.auditing.result import audit_sentence, audit_tables  # loads numba
    from verified_spectral.auditing.run import perform
    from verified_spectral.auditing.setup import Request, prepare
    from verified_spectral.scenarios import scenario_of

    started = time.monotonic()
    subject, controller = certifiable(model, strict=strict), policy.load(strict=strict)
    letters = scenario_of(subject, controller, strings=settings["strings"]).letters
    # The options for chains are about MODEL, not about what a learner may load.
    click.get_current_context().with_resource(without_changes())
    with _diverted_output(), progress("Auditing", None if data else settings["runs"]) as advance:
        request = Request(
            model=subject,
            basis=basis.over(letters),
            policy=controller,
            data=None if data is None else Path(data),
            learner=None if learner is None else _imported(learner),
            advance=advance,
            **settings,
        )
        setup = prepare(request)
        audit = perform(setup)
    if report is not None:
        from verified_spectral.report.audit_page import audit_page, page_steps  # loads matplotlib

        given |= {"exploration": policy.explore, "learner": learner}
        inputs = [(label, value) for label, value in given.items() if value is not None]
        seconds = max(time.monotonic() - started, _LEAST_REPORT_SECONDS)
        with _diverted_output(), progress("Reporting", page_steps(setup)) as step:
            page = audit_page(audit, setup, name=model, given=inputs, seconds=seconds, advance=step)
        write_text(report, page)
    # For data, the verdict itself says which words were counted.
    shown = bool(audit.errors) and data is None
    about = [f"The basis has {describe(audit.certificate.basis)}."] * shown
    print_notices([*about, *audit.notices])
    if as_json:
        print_json(audit.summary())
    else:
        print_result(audit_sentence(audit), audit_tables(audit))
    return VERDICT_EXITS[audit.verdict]


@contextmanager
def _diverted_output() -> Iterator[None]:
    """What a learner prints, from Python or from a child process, goes to standard error."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def _imported(name: str) -> Any:
    module, _, function = name.partition(":")
    if not module or not function:
        raise InputError(f"expected pkg.module:function, found {name!r}", place="--learner")
    # A console script does not look in the working folder, where the user's code usually is.
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        return reduce(getattr, function.split("."), import_module(module))
    except (Exception, SystemExit) as error:
        cause = f"cannot load {name}: {type(error).__name__}: {error}"
        raise InputError(cause, place="--learner") from error

"""`verified-spectral audit`."""

import os
import sys
import time
from contextlib import redirect_stdout
from functools import reduce
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from verified_spectral.api.certification import certifiable
from verified_spectral.cli import options
from verified_spectral.cli.controlled import PolicyChoice, policy_options
from verified_spectral.cli.data_options import symbols_option
from verified_spectral.cli.output import (
    print_json,
    print_notices,
    print_sentence,
    print_table,
    progress,
)
from verified_spectral.cli.running import VERDICT_EXITS, Exit
from verified_spectral.common.arguments import seconds
from verified_spectral.common.destinations import require_writable
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import write_text
from verified_spectral.core.basis import describe
from verified_spectral.core.weighted import model_of
from verified_spectral.formats import load

if TYPE_CHECKING:
    from verified_spectral.auditing.result import Audit
    from verified_spectral.auditing.run import Request

# A report's shorter audits get as long as the audit took, and at least this.
_LEAST_REPORT_SECONDS = 60


@click.command("audit")
@click.argument("model")
@policy_options
@options.basis_options
@options.length_option
@options.delta_option
@click.option("--runs", type=options.COUNT, default=200, show_default=True, help="Trajectories.")
@options.seed_option
@click.option("--jobs", type=int, default=1, show_default=True, help="Processes; -1 is one a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--data", metavar="FILE", help="Test whether MODEL could have produced these data.")
@symbols_option
@click.option("--learner", metavar="MODULE:FUNCTION", help="Audit function(trajectory, basis).")
@click.option("--exact", is_flag=True, help="The learner's block must equal ours, run by run.")
@options.strings_option
@options.strict_option
@options.budget_option
@click.option("--report", metavar="FILE.html", help="Also write a page with plots to this file.")
@options.json_option
def command(
    model: str,
    policy: PolicyChoice,
    basis: options.BasisChoice,
    learner: str | None,
    strict: bool,
    budget: str,
    report: str | None,
    as_json: bool,
    **settings: Any,
) -> Exit:
    """Certify MODEL, simulate it, learn from each run, and set the errors against the radius.

    MODEL is a file or the name of an embedded example.
    """
    given = {"data": settings["data"], "policy": policy.policy}
    require_writable(report, inputs=[model, *given.values(), *basis.files])

    from verified_spectral.auditing import wording  # loads numba
    from verified_spectral.auditing.run import Request, perform

    started = time.monotonic()
    subject = certifiable(load(model, strict=strict))
    total = None if settings["data"] else settings["runs"]
    # Whatever a user's learner prints must not mix with the result.
    with redirect_stdout(sys.stderr), progress("Auditing", total) as advance:
        request = Request(
            model=subject,
            basis=basis.for_model(model_of(subject), strings=settings["strings"]),
            policy=policy.load(strict=strict),
            learner=None if learner is None else _imported(learner),
            budget=seconds(budget, "--budget"),
            advance=advance,
            **settings,
        )
        audit = perform(request)
    if report is not None:
        given |= {"exploration": policy.explore, "learner": learner}
        write_text(report, _page(audit, request, model, given, time.monotonic() - started))
    print_notices([f"The basis has {describe(audit.certificate.basis)}.", *audit.notices])
    if as_json:
        print_json(audit.summary())
    else:
        print_sentence(wording.audit_sentence(audit))
        if rows := wording.audit_rows(audit):
            print_table(["", "value"], rows)
        if audit.verdict == "violated":
            print_table(wording.DEVIATION_HEADINGS, wording.deviation_rows(audit))
    return VERDICT_EXITS[audit.verdict]


def _page(
    audit: "Audit", request: "Request", model: str, given: dict[str, str | None], spent: float
) -> str:
    from verified_spectral.report.audit_page import audit_page, page_steps  # loads matplotlib

    with redirect_stdout(sys.stderr), progress("Reporting", page_steps(audit)) as advance:
        return audit_page(
            audit,
            request,
            name=model,
            given=[(label, value) for label, value in given.items() if value is not None],
            seconds=max(spent, _LEAST_REPORT_SECONDS),
            advance=advance,
        )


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

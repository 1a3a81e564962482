"""Audits in words and rows, for the terminal, for pages and for failed assertions."""

from verified_spectral.api.certificate_wording import Rows, certificate_sentence, data_phrase
from verified_spectral.auditing.result import Audit
from verified_spectral.common.arguments import exact
from verified_spectral.common.display import Table, card
from verified_spectral.common.numbers import directed_text
from verified_spectral.common.wording import counted

DEVIATION_HEADINGS = ("word", "observed", "expected", "difference")

_JUDGED = {
    "hankel": ("the Hankel block's error", "the certified radius"),
    "predictions": ("the learned probabilities' error", "the certified bound"),
    "exact": ("the difference from our block", "rounding error"),
}


def audit_sentence(audit: Audit) -> str:
    if audit.certificate.verdict != "certified":
        return certificate_sentence(audit.certificate)
    if audit.verdict == "undecided":
        return f"Undecided. {audit._reason}"
    error, bound = _JUDGED[audit.judged]
    verdict, size = audit.verdict.capitalize(), data_phrase(audit.certificate)
    if audit.p_value is None and audit.judged == "hankel":
        could = "could" if audit.verdict == "passed" else "are unlikely to"
        return (
            f"{verdict}: these {size} {could} have come from the model. The Hankel block's error "
            f"is {audit.errors[0]:.4g}, against a radius of {rounded_up(audit.radius)}."
        )
    return (
        f"{verdict}: {audit.violations} of {counted(audit.runs, 'run')} of {size} broke the "
        f"guarantee that {error} is within {bound}, {rounded_up(audit.radius)}."
    )


def audit_card(audit: Audit) -> str:
    tables = [Table(["", "value"], audit_rows(audit))]
    if audit.verdict == "violated":
        tables.append(Table(DEVIATION_HEADINGS, deviation_rows(audit)))
    return card(audit_sentence(audit), *tables, notes=audit.notices)


def audit_rows(audit: Audit) -> Rows:
    summary, observed = audit.summary(), audit.error_q95
    rows = [
        ("radius", rounded_up(audit.radius)),
        ("95% of errors within", observed is not None and audit.runs > 1 and f"{observed:.4g}"),
        ("largest error", audit.runs > 1 and f"{max(audit.errors):.4g}"),
        ("prediction radius", rounded_up(audit.prediction_radius)),
        ("95% of prediction errors within", _near(summary["prediction_error_q95"])),
        ("chance of so many violations", rounded_up(audit.p_value)),
        ("false-alarm rate, at most", rounded_up(audit.false_alarm_rate)),
        ("smallest detectable error", rounded_up(audit.detectable_error)),
    ]
    return [[name, value] for name, value in rows if value]


def deviation_rows(audit: Audit) -> Rows:
    return [
        [
            " ".join(item.word) or "ε",
            f"{item.observed:.6g}",
            f"{item.expected:.6g}",
            f"{item.observed - item.expected:+.3g}",
        ]
        for item in audit.deviations
    ]


def rounded_up(value: float | None) -> str:
    return "" if value is None else directed_text(exact(value), True)


def _near(value: float | None) -> str:
    return "" if value is None else f"{value:.4g}"

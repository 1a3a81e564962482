"""What an audit found, and the same in words for the terminal, pages and failed assertions."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from verified_spectral.api.certificate import Certificate, findings_of
from verified_spectral.api.findings import certificate_sentence, data_phrase
from verified_spectral.common.arguments import exact
from verified_spectral.common.display import Table, card
from verified_spectral.common.numbers import directed_text, finite_or_none
from verified_spectral.common.wording import counted

_JUDGED = {
    "hankel": ("the Hankel block's error", "the certified radius"),
    "predictions": ("the learned probabilities' error", "the certified bound"),
    "exact": ("the difference from our block", "rounding error"),
}


@dataclass(frozen=True)
class Deviation:
    word: tuple[str, ...]
    observed: float
    expected: float


@dataclass(frozen=True, repr=False, eq=False)
class Audit:
    """`verdict` is "passed", "violated", "undecided", or "refuted" if the model itself is."""

    verdict: str
    certificate: Certificate
    notices: tuple[str, ...]
    # What the errors measure: "hankel", "predictions" or "exact".
    judged: str = "hankel"
    radius: float | None = None
    errors: tuple[float, ...] = ()
    violations: int = 0
    p_value: float | None = None
    false_alarm_rate: float | None = None
    detectable_error: float | None = None
    # Our own pipeline's learned probabilities, beside its Hankel block.
    prediction_radius: float | None = None
    prediction_errors: tuple[float, ...] = ()
    # In the run with the largest error.
    deviations: tuple[Deviation, ...] = ()
    _reason: str | None = None

    @property
    def runs(self) -> int:
        return len(self.errors)

    @property
    def error_q95(self) -> float | None:
        return quantile(self.errors, 95) if self.errors else None

    def summary(self) -> dict[str, Any]:
        """The document that `audit --json` prints."""
        predicted = self.prediction_errors
        return {
            "verdict": self.verdict,
            "judged": self.judged,
            "radius": self.radius,
            "error_q95": finite_or_none(self.error_q95),
            "violations": self.violations,
            "runs": self.runs,
            "p_value": self.p_value,
            "false_alarm_rate": self.false_alarm_rate,
            "detectable_error": self.detectable_error,
            "prediction_radius": self.prediction_radius,
            "prediction_error_q95": finite_or_none(quantile(predicted, 95)) if predicted else None,
            "deviations": [
                asdict(item) | {"word": list(item.word), "observed": finite_or_none(item.observed)}
                for item in self.deviations
            ],
            "witness": findings_of(self.certificate).witness,
            "notices": [*self.notices, *filter(None, [self._reason])],
        }

    def _repr_html_(self) -> str:
        return card(audit_sentence(self), *audit_tables(self), notes=self.notices)

    def __repr__(self) -> str:
        violations, runs = counted(self.violations, "violation"), counted(self.runs, "run")
        return f"<Audit: {self.verdict}, {violations} in {runs}>"


def quantile(errors: Sequence[float], percent: int) -> float:
    """The least error that this share of the runs do not exceed."""
    return sorted(errors)[max(0, math.ceil(len(errors) * percent / 100) - 1)]


def audit_sentence(audit: Audit) -> str:
    found = findings_of(audit.certificate)
    if found.derived is None:
        return certificate_sentence(found)
    if audit.verdict == "undecided":
        return f"Undecided. {audit._reason}"
    error, bound = _JUDGED[audit.judged]
    verdict, size = audit.verdict.capitalize(), data_phrase(found.derived)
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


def audit_tables(audit: Audit) -> list[Table]:
    tables = [result_table(audit), *[deviation_table(audit)] * (audit.verdict == "violated")]
    return [table for table in tables if table.rows]


def result_table(audit: Audit) -> Table:
    several, predicted = audit.runs > 1, audit.prediction_errors
    rows = [
        ("radius", rounded_up(audit.radius)),
        ("95% of errors within", several and f"{audit.error_q95:.4g}"),
        ("largest error", several and f"{max(audit.errors):.4g}"),
        ("prediction radius", rounded_up(audit.prediction_radius)),
        ("95% of prediction errors within", predicted and f"{quantile(predicted, 95):.4g}"),
        ("chance of so many violations", rounded_up(audit.p_value)),
        ("false-alarm rate, at most", rounded_up(audit.false_alarm_rate)),
        ("smallest detectable error", rounded_up(audit.detectable_error)),
    ]
    return Table(["", "value"], [row for row in rows if row[1]])


def deviation_table(audit: Audit) -> Table:
    rows = [
        [
            " ".join(d.word) or "ε",
            f"{d.observed:.6g}",
            f"{d.expected:.6g}",
            f"{d.observed - d.expected:+.3g}",
        ]
        for d in audit.deviations
    ]
    return Table(["word", "observed", "expected", "difference"], rows)


def rounded_up(value: float | None) -> str:
    return "" if value is None else directed_text(exact(value), True)

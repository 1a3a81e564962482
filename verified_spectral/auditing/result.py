"""What an audit found, and the same in words for the terminal, pages and failed assertions."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from verified_spectral.api.certificate import Certificate, findings_of
from verified_spectral.api.findings import certificate_sentence, data_phrase
from verified_spectral.auditing.eprocess.process import Evidence
from verified_spectral.common.arguments import exact
from verified_spectral.common.display import Table, card
from verified_spectral.common.numbers import directed_text, finite_or_none
from verified_spectral.common.wording import counted

_JUDGED = {
    "hankel": ("the error in {frequencies}", "the certified radius"),
    "predictions": ("the learned probabilities' error", "the certified bound"),
    "long-run": ("the learned model's error in {frequencies}", "twice the certified radius"),
    "exact": ("the difference from our count of {frequencies}", "rounding error"),
}
_LOOKS_AT = {
    "hankel": "the frequencies of short words",
    "eprocess": "each symbol, against the model's prediction of it",
}


@dataclass(frozen=True)
class Deviation:
    word: tuple[str, ...]
    observed: float
    expected: float


@dataclass(frozen=True)
class Test:
    name: str
    verdict: str
    # Its share of the audit's.
    false_alarm_rate: float


@dataclass(frozen=True)
class Fault:
    """An `event` whose rate at a `place` in the data is not the model's."""

    kind: str
    event: str
    place: str
    observed: float
    expected: float


@dataclass(frozen=True)
class Details:
    # Why the verdict is undecided or refuted.
    reason: str | None = None
    # The data or the sampler's runs, in words, and how many runs they were.
    subject: str | None = None
    runs: int = 0
    evidence: Evidence | None = None
    faults: tuple[Fault, ...] = ()
    # The excess loss of a model that ignores the order of symbols.
    orderless_loss: float | None = None


@dataclass(frozen=True, repr=False, eq=False)
class Audit:
    """`verdict` is "passed", "violated", "undecided", or "refuted" if the model itself is."""

    verdict: str
    certificate: Certificate
    notices: tuple[str, ...]
    # What the errors measure: "hankel", "long-run", "predictions" or "exact".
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
    tests: tuple[Test, ...] = ()
    # A returned automaton's loss over the true model's, in nats a symbol: the mean of the runs.
    excess_loss: float | None = None
    _details: Details = Details()

    @property
    def runs(self) -> int:
        return len(self.errors) or self._details.runs

    @property
    def error_q95(self) -> float | None:
        return quantile(self.errors, 95) if self.errors else None

    def summary(self) -> dict[str, Any]:
        """The document that `audit --json` prints."""
        predicted, evidence = self.prediction_errors, self._details.evidence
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
            "tests": [asdict(test) for test in self.tests],
            "evidence": evidence
            and {
                "log_e_value": finite_or_none(evidence.peak),
                "threshold": evidence.threshold,
                "alarm": evidence.alarm,
                "faults": [asdict(fault) for fault in self._details.faults],
            },
            "excess_loss": finite_or_none(self.excess_loss),
            "witness": findings_of(self.certificate).witness,
            "notices": [*self.notices, *filter(None, [self._details.reason])],
        }

    def _repr_html_(self) -> str:
        return card(audit_sentence(self), *audit_tables(self), notes=self.notices)

    def __repr__(self) -> str:
        tests = ", ".join(f"{test.name} {test.verdict}" for test in self.tests)
        return f"<Audit: {self.verdict} in {counted(self.runs, 'run')}{tests and f' ({tests})'}>"


def details_of(audit: Audit) -> Details:
    return audit._details


def with_details(audit: Audit, **changes: Any) -> Audit:
    return replace(audit, _details=replace(audit._details, **changes))


def with_notices(audit: Audit, *notices: str) -> Audit:
    return replace(audit, notices=(*audit.notices, *notices))


def quantile(errors: Sequence[float], percent: int) -> float:
    """The least error that this share of the runs do not exceed."""
    return sorted(errors)[max(0, math.ceil(len(errors) * percent / 100) - 1)]


def audit_sentence(audit: Audit) -> str:
    found, details = findings_of(audit.certificate), audit._details
    if audit.verdict == "refuted":
        return certificate_sentence(found)
    if audit.verdict == "undecided":
        return f"Undecided. {details.reason}{_loss_sentence(audit)}"
    frequencies = f"the frequencies of words up to length {audit.certificate.basis.window}"
    if details.faults:
        return f"Violated: {_fault_sentence(details.faults[0])}"
    if details.subject is None and found.derived:
        error, bound = _JUDGED[audit.judged]
        allowed = f" The guarantee allows that in {100 * float(found.query.delta):.3g}% of runs."
        return (
            f"{audit.verdict.capitalize()}: in {audit.violations} of {counted(audit.runs, 'run')} "
            f"of {data_phrase(found.derived)}, {error.format(frequencies=frequencies)} was above "
            f"{bound}, {rounded_up(audit.radius)}.{allowed * (audit.judged != 'exact')}"
        ) + _loss_sentence(audit)
    if audit.verdict == "violated":
        worst = audit.deviations[0]
        return (
            f"Violated: in {details.subject}, the frequencies of short words are further from the "
            f"model's than the certified radius allows. '{' '.join(worst.word)}' has the frequency "
            f"{worst.observed:.4g}, where the model expects {worst.expected:.4g}."
        )
    scopes = {"hankel": frequencies, "eprocess": details.evidence.scope if details.evidence else ""}
    tested = "; ".join(scopes[test.name] for test in audit.tests[::-1] if test.verdict == "passed")
    return (
        f"Passed: no test found a fault in {details.subject}. A small fault, or one of another "
        f"kind, may remain.\nTested: {tested}."
    )


def _loss_sentence(audit: Audit) -> str:
    if audit.excess_loss is None:
        return ""
    return (
        f"\nOn fresh data the learned models lose {audit.excess_loss:.2g} nats a symbol more than "
        f"the true one. Ignoring the order of symbols loses {audit._details.orderless_loss:.2g}."
    )


def _fault_sentence(fault: Fault) -> str:
    if fault.kind == "repetition":
        return f"{fault.event} ({fault.place})."
    if fault.kind in ("impossible", "rare"):
        chance = f"gives the probability {fault.expected:.3g}" if fault.expected else "rules out"
        return f"at {fault.place}, {fault.event}, which the model {chance}."
    about = "about " * (fault.kind == "neighbour")
    return (
        f"in {fault.place}, {fault.event} at a rate of {about}{fault.observed:.4g}, where the "
        f"model expects {fault.expected:.4g}."
    )


def audit_tables(audit: Audit) -> list[Table]:
    tables = [fault_table(audit), verdict_table(audit), result_table(audit)]
    if words_are_off(audit):
        tables.append(deviation_table(audit))
    return [table for table in tables if table.rows]


def words_are_off(audit: Audit) -> bool:
    """Otherwise the words that deviate most are only noise."""
    return any(test.verdict == "violated" and test.name != "eprocess" for test in audit.tests)


def fault_table(audit: Audit) -> Table:
    """A single fault is told by the sentence."""
    faults = audit._details.faults
    rows = [[f.event, f.place, f"{f.observed:.4g}", f"{f.expected:.4g}"] for f in faults]
    return Table(
        ["what was off", "where", "observed rate", "expected"], rows if len(rows) > 1 else []
    )


def verdict_table(audit: Audit) -> Table:
    tests = audit.tests if len(audit.tests) > 1 else ()
    rows = [[t.name, _LOOKS_AT[t.name], t.verdict, rounded_up(t.false_alarm_rate)] for t in tests]
    return Table(["test", "looks at", "verdict", "false-alarm rate, at most"], rows)


def result_table(audit: Audit) -> Table:
    several, predicted = len(audit.errors) > 1, audit.prediction_errors
    evidence, loss = audit._details.evidence, audit.excess_loss
    rows = [
        ("evidence against the model, in nats", evidence and f"{evidence.peak:,.1f}"),
        ("evidence needed for an alarm", evidence and f"{evidence.threshold:.1f}"),
        ("symbols read at the alarm", evidence and evidence.alarm and f"{evidence.alarm:,}"),
        ("excess loss, in nats a symbol", loss is not None and f"{loss:.3g}"),
        ("error in the frequencies of words", len(audit.errors) == 1 and f"{audit.errors[0]:.4g}"),
        ("error allowed (the radius)", rounded_up(audit.radius)),
        ("error in 95% of runs, at most", several and f"{audit.error_q95:.4g}"),
        ("largest error of a run", several and f"{max(audit.errors):.4g}"),
        ("error allowed in a learned probability", rounded_up(audit.prediction_radius)),
        ("that error in 95% of runs, at most", predicted and f"{quantile(predicted, 95):.4g}"),
        ("chance of so many runs above, with no fault", rounded_up(audit.p_value)),
        ("false-alarm rate, at most", rounded_up(audit.false_alarm_rate)),
        ("bias that would be caught", rounded_up(audit.detectable_error)),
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

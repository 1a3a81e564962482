"""What an audit found."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from verified_spectral.api.certification import Certificate
from verified_spectral.common.numbers import finite_or_none
from verified_spectral.common.wording import counted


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
            "witness": self.certificate._witness,
            "notices": [*self.notices, *filter(None, [self._reason])],
        }

    def _repr_html_(self) -> str:
        from verified_spectral.auditing.wording import audit_card  # which imports this module

        return audit_card(self)

    def __repr__(self) -> str:
        violations, runs = counted(self.violations, "violation"), counted(self.runs, "run")
        return f"<Audit: {self.verdict}, {violations} in {runs}>"


def quantile(errors: Sequence[float], percent: int) -> float:
    """The least error that this share of the runs do not exceed."""
    return sorted(errors)[max(0, math.ceil(len(errors) * percent / 100) - 1)]

"""The certificate that users hold, and the form of a model that it is about."""

from dataclasses import dataclass
from typing import Any

from verified_spectral.api.certificate_latex import latex_table
from verified_spectral.api.findings import Findings, certificate_card
from verified_spectral.automata import Automaton, Basis
from verified_spectral.automata.environment import Environment
from verified_spectral.automata.rescaling import with_unit_finals
from verified_spectral.automata.structure import without_unreachable
from verified_spectral.checker import render
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike, write_json
from verified_spectral.common.numbers import directed_float, directed_text
from verified_spectral.core.weighted import origin_of
from verified_spectral.formats import load


@dataclass(frozen=True, repr=False, eq=False)
class Certificate:
    """What `certify` found. `verdict` is "certified", "refuted" or "undecided"."""

    verdict: str
    basis: Basis
    notices: tuple[str, ...]
    _findings: Findings
    _document: dict[str, Any] | None = None

    @property
    def radius(self) -> float | None:
        """The best certified radius, rounded up."""
        return as_float(self._findings.claims.radius["best"])

    def summary(self) -> dict[str, Any]:
        """The document that `certify --json` prints, with its numbers rounded outward."""
        return {
            "verdict": self.verdict,
            **render(self._findings.claims, directed_float),
            "witness": self._findings.witness,
            "notices": [*self.notices, *filter(None, [self._findings.reason])],
        }

    def save(self, path: PathLike) -> None:
        """Writes the certificate file to `path`, whole or not at all."""
        write_json(path, document_of(self))

    def latex(self) -> str:
        """The certified constants, radii and sample sizes as a LaTeX table, rounded outward."""
        document_of(self)
        return latex_table(self._findings)

    def _repr_html_(self) -> str:
        return certificate_card(self._findings, self.notices)

    def __repr__(self) -> str:
        found = self._findings
        if found.derived is None:
            return f"<Certificate: {self.verdict}. {found.reason}>"
        best = render(found.claims.radius["best"], directed_text)
        return f"<Certificate: radius {best} at length {found.query.length:,}>"


def findings_of(certificate: Certificate) -> Findings:
    return certificate._findings


def document_of(certificate: Certificate) -> dict[str, Any]:
    if certificate._document is None:
        verdict, reason = certificate.verdict, certificate._findings.reason
        raise InputError(f"there is no certificate: the verdict is {verdict}. {reason}")
    return certificate._document


def as_float(claim: object) -> float | None:
    """A claimed bound as `summary` shows it."""
    number: float | None = render(claim, directed_float)
    return number


def loaded_model(source: object, *, strict: bool = False) -> Automaton | Environment:
    loaded = load(source, strict=strict)
    if not isinstance(loaded, Automaton | Environment):
        raise InputError("it is a policy, not a model", file=origin_of(loaded).source)
    return loaded


def certifiable(source: object, *, strict: bool = False) -> Automaton | Environment:
    """The loaded model, without unreachable states, and on the orthant if it can be."""
    model = loaded_model(source, strict=strict)
    return with_unit_finals(without_unreachable(model)) if isinstance(model, Automaton) else model

"""From a model to witnesses, through the checker, to a certificate; and back."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from verified_spectral.api.certificate_wording import certificate_card
from verified_spectral.automata import Automaton, Basis
from verified_spectral.automata.coupling import is_environment_of, is_policy_of
from verified_spectral.automata.environment import Environment
from verified_spectral.automata.policy import Policy
from verified_spectral.automata.rescaling import with_unit_finals
from verified_spectral.automata.structure import without_unreachable
from verified_spectral.checker import Derived, no_claims, render, verify
from verified_spectral.checker.arithmetic.budget import TooMuchWork
from verified_spectral.checker.claims import claim_table
from verified_spectral.checker.inputs.environment import Coupling, parse_coupling
from verified_spectral.checker.inputs.limits import MAX_LENGTH
from verified_spectral.checker.inputs.model import parse_model
from verified_spectral.checker.inputs.parsing import Malformed, Node, Rejected, parse_json
from verified_spectral.checker.inputs.query import Query
from verified_spectral.common.arguments import (
    DEFAULT_SECONDS,
    exact,
    positive,
    probability,
    seconds,
    whole,
)
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike, write_json
from verified_spectral.common.numbers import directed_float, directed_text
from verified_spectral.core.basis import block_of, checked_basis, string_basis
from verified_spectral.core.weighted import model_of, origin_of
from verified_spectral.formats import load
from verified_spectral.formats.models.controlled import load_policy
from verified_spectral.formats.models.documents import is_model
from verified_spectral.formats.text import naming, read_bytes
from verified_spectral.witnesses.document import Certified
from verified_spectral.witnesses.search import NoAnswer, Refutation, Search

DEFAULT_LENGTH = 100_000
DEFAULT_DELTA = 0.05


@dataclass(frozen=True, repr=False, eq=False)
class Certificate:
    """What `certify` found. `verdict` is "certified", "refuted" or "undecided"."""

    verdict: str
    basis: Basis
    notices: tuple[str, ...]
    _query: Query
    _claims: dict[str, Any]
    _document: dict[str, Any] | None = None
    _reason: str | None = None
    _witness: Any = None
    _derived: Derived | None = None

    @property
    def radius(self) -> float | None:
        """The best certified radius, rounded up."""
        best: float | None = self.summary()["radius"]["best"]
        return best

    def summary(self) -> dict[str, Any]:
        """The document that `certify --json` prints, with its numbers rounded outward."""
        return {
            "verdict": self.verdict,
            **render(self._claims, directed_float),
            "witness": self._witness,
            "notices": [*self.notices, *filter(None, [self._reason])],
        }

    def save(self, path: PathLike) -> None:
        """Writes the certificate file, whole or not at all."""
        write_json(path, self._require_document())

    def _require_document(self) -> dict[str, Any]:
        if self._document is None:
            raise InputError(
                f"there is no certificate: the verdict is {self.verdict}. {self._reason}"
            )
        return self._document

    def _repr_html_(self) -> str:
        return certificate_card(self)

    def __repr__(self) -> str:
        if self._document is None:
            return f"<Certificate: {self.verdict}. {self._reason}>"
        best = render(self._claims["radius"]["best"], directed_text)
        return f"<Certificate: radius {best} at length {self._query.length:,}>"


@dataclass(frozen=True)
class CheckResult:
    """True if the certificate is accepted. `radius` is then the best one that it claims."""

    accepted: bool
    reason: str | None = None
    radius: float | None = None
    _detail: str = field(default="", repr=False)

    def __bool__(self) -> bool:
        return self.accepted


def certify(
    model: object,
    *,
    basis: Basis | None = None,
    length: int = DEFAULT_LENGTH,
    delta: object = DEFAULT_DELTA,
    target_error: object = None,
    policy: object = None,
    strings: bool = False,
    budget: float = DEFAULT_SECONDS,
) -> Certificate:
    """Certifies how `model` mixes, and how far Ĥ from `length` windows can be from its mean.

    With `strings`, the data are `length` independent strings. `budget` is the number of seconds
    allowed for finding the cone of a signed model.
    """
    subject = certifiable(model, policy)
    shorten = basis is None
    basis = (
        string_basis(basis, model_of(subject))
        if strings
        else checked_basis(basis, subject.alphabet)
    )
    query = Query(
        block_of(basis),
        whole(length, "length", least=1, most=MAX_LENGTH),
        probability(delta, "delta"),
        None if target_error is None else positive(target_error, "target error"),
        strings,
    )
    search = Search(seconds(budget, "budget"), notices=list(subject.notices))
    try:
        found = _certified(subject, policy, query, search, shorten)
    except (Refutation, NoAnswer, TooMuchWork) as stop:
        witness = stop.witness if isinstance(stop, Refutation) else None
        verdict = "undecided" if witness is None else "refuted"
        known = dict(claim_table(no_claims(subject.states)) or {})
        return Certificate(
            verdict, basis, tuple(search.notices), query, known, _reason=str(stop), _witness=witness
        )
    derived, notices = found.derived, tuple(search.notices)
    claims = dict(claim_table(derived.claims) or {})
    basis = found.shortened or basis
    return Certificate(
        "certified", basis, notices, derived.query, claims, found.document, _derived=derived
    )


def certifiable(model: object, policy: object = None) -> Automaton | Environment:
    """The loaded model, without unreachable states, and on the orthant if it can be."""
    loaded = load(model)
    if isinstance(loaded, Environment):
        return loaded
    if not isinstance(loaded, Automaton):
        raise InputError("it is a policy, not a model", file=origin_of(loaded).source)
    if policy is not None:
        raise InputError("a policy needs a model with actions", file=origin_of(loaded).source)
    return with_unit_finals(without_unreachable(loaded))


def _certified(
    subject: Automaton | Environment, policy: object, query: Query, search: Search, shorten: bool
) -> Certified:
    """The imports wait, since `check` needs none of them."""
    from verified_spectral.witnesses.scenarios.controlled import certify_controlled
    from verified_spectral.witnesses.scenarios.strings import certify_strings
    from verified_spectral.witnesses.scenarios.trajectory import certify_trajectory

    if isinstance(subject, Environment):
        return certify_controlled(subject, load_policy(policy), query, search, shorten=shorten)
    return (certify_strings if query.strings else certify_trajectory)(subject, query, search)


def check(
    certificate: Certificate | PathLike | Mapping[str, Any],
    *,
    model: object = None,
    policy: object = None,
    max_radius: object = None,
) -> CheckResult:
    """Verifies a certificate, a file of one, or its parsed JSON; bad JSON is an `InputError`.

    With `model` or `policy`, it must be about that one. With `max_radius`, it must claim no more.
    """
    limit = None if max_radius is None else exact(max_radius, "max radius")
    expected = None if model is None else certifiable(model)
    controller = load_policy(policy)
    source = None if isinstance(certificate, Certificate | Mapping) else certificate
    try:
        node = parse_json(_certificate_text(certificate))
        if is_model(node.members()):
            raise Malformed("it looks like a model, not a certificate; `certify --out` writes one")
        verify(node)
        fields = node.members()
        if expected is not None and not _is_about(fields, expected):
            raise Rejected("model: the certificate is about a different model")
        if controller is not None and not _is_under(fields, controller):
            raise Rejected("query.policy: the certificate is not about this policy")
    except Malformed as error:
        raise InputError(str(error), file=source) from None
    except Rejected as error:
        return CheckResult(False, str(error))
    radii = fields["claims"].members()["radius"]
    claimed = Node(None) if radii.is_null else radii.members()["best"]
    best = None if claimed.is_null else claimed.number()
    radius = None if best is None else directed_float(best, True)
    reason = None
    if limit is not None and (best is None or best > limit):
        reason = f"claims.radius.best: {radius} is not within {max_radius}"
    detail = "" if best is None else _radius_sentence(best, fields["query"])
    return CheckResult(reason is None, reason, radius, detail)


def _radius_sentence(best: fmpq, query: Node) -> str:
    """Says what the radius is for: a small one means little if the length is enormous."""
    fields = query.members()
    delta = directed_text(fields["delta"].number(), True)
    rows, columns = (len(fields[name].items()) for name in ("prefixes", "suffixes"))
    return (
        f"The best radius is {directed_text(best, True)}, for length "
        f"{int(fields['length'].number()):,}, δ = {delta} and a {rows} × {columns} block."
    )


def _certificate_text(certificate: object) -> str:
    if isinstance(certificate, Certificate):
        certificate = certificate._require_document()
    if isinstance(certificate, str | os.PathLike):
        with naming(certificate):
            certificate = read_bytes(certificate)
    elif not isinstance(certificate, Mapping):
        found = type(certificate).__name__
        raise InputError(f"expected a Certificate, a path or a dictionary, found {found}")
    try:
        if isinstance(certificate, bytes):
            return certificate.decode(json.detect_encoding(certificate))
        return json.dumps(dict(certificate))
    except (TypeError, ValueError, RecursionError) as error:
        raise Malformed(f"it is not JSON text: {error}") from None


def _is_about(fields: dict[str, Node], expected: Automaton | Environment) -> bool:
    stated = fields["model"]
    if ("kind" in stated.members()) != isinstance(expected, Environment):
        return False
    if isinstance(expected, Environment):
        return is_environment_of(_stated_coupling(fields), expected)
    return parse_model(stated) == model_of(expected)


def _is_under(fields: dict[str, Node], policy: Policy) -> bool:
    return "kind" in fields["model"].members() and is_policy_of(_stated_coupling(fields), policy)


def _stated_coupling(fields: dict[str, Node]) -> Coupling:
    return parse_coupling(fields["model"], fields["query"].members()["policy"])

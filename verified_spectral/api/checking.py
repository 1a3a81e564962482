"""Verifies a certificate. Nothing here loads a solver or a compiler."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from verified_spectral.api.certificate import Certificate, certifiable, document_of
from verified_spectral.automata.coupling import is_environment_of, is_policy_of
from verified_spectral.automata.environment import Environment
from verified_spectral.checker import Derived, Malformed, Rejected, parse_json, verify
from verified_spectral.checker.arithmetic.budget import Progress
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.common.numbers import directed_float
from verified_spectral.core.weighted import Weighted, model_of
from verified_spectral.formats import load_policy
from verified_spectral.formats.models.documents import is_model
from verified_spectral.formats.options import as_options, chosen, inapplicable, reading_options
from verified_spectral.formats.source import UNICODE, Source


@dataclass(frozen=True)
class CheckResult:
    """True if the certificate is accepted. `radius` is then the best one that it claims."""

    accepted: bool
    reason: str | None = None
    radius: float | None = None

    def __bool__(self) -> bool:
        return self.accepted


def check(
    certificate: Certificate | PathLike | Mapping[str, Any],
    *,
    model: object = None,
    policy: object = None,
    max_radius: object = None,
    encoding: str | None = None,
    labels: str | Sequence[str] | None = None,
    restart: bool = False,
    ctmc: str | None = None,
) -> CheckResult:
    """Verifies every claim of a certificate. Bad JSON is an `InputError`.

    Args:
        certificate: A `Certificate`, the path of one, or its parsed JSON.
        model: If given, the certificate must be about this model.
        policy: If given, it must be about this policy.
        max_radius: If given, its best radius must be at most this.
        encoding: The encoding of the text files; by default it is detected.
        labels, restart, ctmc: How a Markov chain is read, as for `load`.
    """
    with reading_options(encoding=encoding, labels=labels, restart=restart, ctmc=ctmc):
        return checked(certificate, model, policy, max_radius)[0]


def checked(
    certificate: Any,
    model: object,
    policy: object,
    max_radius: object,
    progress: Progress | None = None,
) -> tuple[CheckResult, Derived | None]:
    """As `check`, with what the checker derived."""
    limit = None if max_radius is None else exact(max_radius, "max radius")
    options = [*chosen().changes.document(), *["constants"] * bool(chosen().constants)]
    for option in options if model is None else ():
        raise inapplicable(option, "it says how to read --model, which is not given")
    expected = None if model is None else certifiable(model)
    controller = load_policy(policy)
    if isinstance(certificate, str | os.PathLike):
        certificate = open_certificate(certificate)
    try:
        node = parse_json(_certificate_text(certificate))
        if is_model(node.members()):
            raise Malformed("it looks like a model, not a certificate; `certify --out` writes one")
        derived = verify(node, progress)
        if expected is not None and not _is_about(derived, expected):
            cause = "model: the certificate is about a different model"
            if derived.changes != chosen().changes:
                cause += f", which was read with {as_options(derived.changes)}"
            raise Rejected(cause)
        if controller and not (derived.coupling and is_policy_of(derived.coupling, controller)):
            raise Rejected("query.policy: the certificate is not about this policy")
    except Malformed as error:
        source = certificate.name if isinstance(certificate, Source) else None
        raise InputError(str(error), file=source) from None
    except Rejected as error:
        return CheckResult(False, str(error)), None
    best, reason = derived.claimed_radius, None
    radius = None if best is None else directed_float(best, True)
    if limit is not None and (best is None or best > limit):
        reason = f"claims.radius.best: {radius} is not within {max_radius}"
    return CheckResult(reason is None, reason, radius), derived


def open_certificate(path: PathLike) -> Source:
    """The checker alone reads plain UTF-8. Stored files may also be compressed, or UTF-16 or 32."""
    return Source(path, encodings=UNICODE)


def _is_about(derived: Derived, expected: Weighted) -> bool:
    if isinstance(expected, Environment):
        return derived.coupling is not None and is_environment_of(derived.coupling, expected)
    return derived.coupling is None and derived.model == model_of(expected)


def _certificate_text(certificate: object) -> str:
    if isinstance(certificate, Certificate):
        certificate = document_of(certificate)
    if isinstance(certificate, Source):
        return certificate.text()
    if not isinstance(certificate, Mapping):
        found = type(certificate).__name__
        raise InputError(f"expected a Certificate, a path or a dictionary, found {found}")
    try:
        return json.dumps(dict(certificate))
    except (TypeError, ValueError, RecursionError) as error:
        raise Malformed(f"it is not JSON text: {error}") from None

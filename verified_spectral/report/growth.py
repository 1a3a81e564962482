"""An audit again at shorter lengths: the errors, and the radii from the same witnesses."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from verified_spectral.api.certification import Certificate
from verified_spectral.auditing.parallel import run_all
from verified_spectral.auditing.result import Audit
from verified_spectral.auditing.trial import Trial
from verified_spectral.auditing.verdicts import prediction_radius
from verified_spectral.checker import derive
from verified_spectral.checker.arithmetic.budget import TooMuchWork
from verified_spectral.checker.claims import claim_table
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.common.errors import InputError
from verified_spectral.report.samples import Samples

# Each length is a quarter of the one before, so all of them together simulate a third as many
# symbols as the audit did, or fewer.
_STEP = 4
_MOST_STEPS = 4
_SHORTEST = 20
_MOST_RUNS = 100


@dataclass(frozen=True)
class Point:
    length: int
    errors: Sequence[float]
    # Certified, by name. A radius that does not hold at this length is absent.
    radii: dict[str, float]


@dataclass(frozen=True)
class Growth:
    # By increasing length; the last is the audit itself.
    points: Sequence[Point]
    # Why some shorter lengths are missing, if they are.
    gap: str = ""


def shorter_lengths(audit: Audit) -> list[int]:
    length = audit.certificate._query.length
    lengths = (length // _STEP**step for step in range(1, _MOST_STEPS + 1))
    return [shorter for shorter in lengths if shorter >= _SHORTEST]


def measure_growth(
    audit: Audit,
    samples: Samples,
    *,
    seconds: float = math.inf,
    advance: Callable[[int], None] = lambda _: None,
) -> Growth:
    """No further length is begun after `seconds`. `advance(1)` is called after each."""
    certificate = audit.certificate
    points = [Point(certificate._query.length, audit.errors, _radii(audit, certificate, samples))]
    deadline = time.monotonic() + seconds
    for length in shorter_lengths(audit):
        if time.monotonic() > deadline:
            return Growth(points, "Shorter lengths are left out, since they would take too long.")
        try:
            errors = _errors(audit, samples, length)
            radii = _radii(audit, _at_length(audit, length), samples)
        except (InputError, TooMuchWork) as error:
            # A learner may well refuse short data, and that must not cost the audit its page.
            return Growth(points, f"Lengths of {length:,} and less are left out ({error}).")
        points.insert(0, Point(length, errors, radii))
        advance(1)
    return Growth(points)


def _errors(audit: Audit, samples: Samples, length: int) -> list[float]:
    request, basis = samples.request, audit.certificate.basis
    trial = Trial(samples.experiment(length), basis, learner=request.learner)
    if request.data is not None:
        outcomes = [trial.of_block(samples.block(length), trial.target)]
    else:
        outcomes = run_all(
            trial,
            min(audit.runs, _MOST_RUNS),
            seed=samples.seed(length),
            jobs=request.jobs,
            scheduler=request.scheduler,
        )
    errors = [o.block_error if audit.judged == "hankel" else o.prediction_error for o in outcomes]
    if None in errors:
        raise InputError("it returned another kind of result", place="learner")
    return [error for error in errors if error is not None]


def _at_length(audit: Audit, length: int) -> Certificate:
    """Witnesses hold at any length, so the checker alone gives these claims, with no search."""
    certificate = audit.certificate
    document = certificate._require_document()
    witnesses = dict(document["witnesses"])
    for unplotted in ("theorem6", *(() if audit.judged == "predictions" else ("spectrum",))):
        witnesses.pop(unplotted, None)
    query = document["query"] | {"length": length}
    derived = derive(Node(document["model"]), Node(query), Node(witnesses))
    claims = dict(claim_table(derived.claims) or {})
    question = replace(certificate._query, length=length)
    return replace(certificate, _query=question, _claims=claims, _document=None)


def _radii(audit: Audit, certificate: Certificate, samples: Samples) -> dict[str, float]:
    claims = certificate.summary()
    if audit.judged == "predictions":
        radii = {"predictions": prediction_radius(certificate)}
    elif samples.request.data is not None and not samples.request.strings:
        radii = {"any start": claims["any_start_radius"]}
    else:
        radii = claims["radius"] | {"best": None}
    return {name: radius for name, radius in radii.items() if radius is not None}

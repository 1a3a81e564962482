"""An audit again at shorter lengths: the errors, and the radii from the same witnesses."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from verified_spectral.api.certificate import as_float, document_of, findings_of
from verified_spectral.auditing.result import Audit
from verified_spectral.auditing.setup import Setup
from verified_spectral.auditing.verdicts import prediction_radius
from verified_spectral.checker import Derived, Node, TooMuchWork, Upper, derive
from verified_spectral.checker.claims import upper_claim
from verified_spectral.common.errors import InputError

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


def shorter_lengths(length: int) -> list[int]:
    lengths = (length // _STEP**step for step in range(1, _MOST_STEPS + 1))
    return [shorter for shorter in lengths if shorter >= _SHORTEST]


def fresh_seed(setup: Setup, length: int) -> np.random.SeedSequence:
    """Runs at different lengths are independent of each other, and of the audit's own."""
    return np.random.SeedSequence([setup.request.seed, length])


def measure_growth(
    audit: Audit,
    setup: Setup,
    *,
    seconds: float = math.inf,
    advance: Callable[[int], None] = lambda _: None,
) -> Growth:
    """No further length is begun after `seconds`. `advance(1)` is called after each."""
    derived = findings_of(audit.certificate).derived
    assert derived is not None
    points = [Point(setup.length, audit.errors, _radii(audit, setup, derived, setup.length))]
    deadline = time.monotonic() + seconds
    for length in shorter_lengths(setup.length):
        if time.monotonic() > deadline:
            return Growth(points, "Shorter lengths are left out, since they would take too long.")
        try:
            errors, radii = _errors(audit, setup, length), _radii(audit, setup, derived, length)
        except (InputError, TooMuchWork) as error:
            # A learner may well refuse short data, and that must not cost the audit its page.
            return Growth(points, f"Lengths of {length:,} and less are left out ({error}).")
        points.insert(0, Point(length, errors, radii))
        advance(1)
    return Growth(points)


def _errors(audit: Audit, setup: Setup, length: int) -> list[float]:
    trial = setup.trial(length)
    if setup.data is not None:
        outcomes = [trial.of_block(setup.data.block(audit.certificate.basis, length))]
    else:
        outcomes = setup.run(trial, min(audit.runs, _MOST_RUNS), fresh_seed(setup, length))
    errors = [
        o.prediction_error if audit.judged == "predictions" else o.block_error for o in outcomes
    ]
    if None in errors:
        raise InputError("it returned another kind of result", place="learner")
    return [error for error in errors if error is not None]


def _radii(audit: Audit, setup: Setup, derived: Derived, length: int) -> dict[str, float]:
    """Witnesses hold at any length, so the checker alone gives these, with no search."""
    if audit.radius is None and audit.judged != "predictions":
        return {}
    if audit.judged == "predictions":
        document = document_of(audit.certificate)
        query = document["query"] | {"length": length}
        again = derive(Node(document["model"]), Node(query), Node(document["witnesses"]))
        radii = {"predictions": prediction_radius(again.claims)}
    elif audit.judged == "long-run":
        radii = {"twice the radius": as_float(Upper(2 * min(derived.radii(length).values())))}
    elif setup.any_start:
        radii = {"any start": as_float(upper_claim(derived.any_start_radius(length)))}
    else:
        radii = {name: as_float(Upper(radius)) for name, radius in derived.radii(length).items()}
    return {name: radius for name, radius in radii.items() if radius is not None}

"""An interval for each transition probability, from fits to resampled participants."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray
from verified_spectral.invite.likelihood import Batch
from verified_spectral.invite.validation import CONFIDENCE

# With fewer, the ends of a 95% interval would be the least and the greatest fit.
FEWEST_RESAMPLES = 40
# All the fits are held at once, at four bytes a weight.
_MOST_WEIGHTS = 250_000_000


class Intervals(NamedTuple):
    """The ends of each edge's 95% interval, as matrices `[from, to]`."""

    low: FloatArray
    high: FloatArray


def require_room(resamples: int, words: int) -> None:
    if resamples * words**2 > _MOST_WEIGHTS:
        cause = f"{words:,} words allow {_MOST_WEIGHTS // words**2:,} resamples; raise --min-lists"
        raise InputError(cause, place="bootstrap")


def bootstrap_intervals(
    estimate: Callable[[Batch], FloatArray],
    batch: Batch,
    participants: Sequence[Hashable],
    *,
    resamples: int,
    seed: int,
) -> Intervals:
    """Percentile intervals. One person's lists are alike, so they are drawn together."""
    by_person: dict[Hashable, list[int]] = {}
    for index, person in enumerate(participants):
        by_person.setdefault(person, []).append(index)
    people, lists = list(by_person.values()), batch.lists()
    draws = np.random.default_rng(seed).integers(len(people), size=(resamples, len(people)))
    fits = [
        estimate(Batch.of([lists[i] for person in draw for i in people[person]])).astype(np.float32)
        for draw in draws
    ]
    tail = (1 - CONFIDENCE) / 2
    # Row by row, so that the fits are not copied whole.
    ends = [np.quantile(rows, [tail, 1 - tail], axis=0) for rows in zip(*fits, strict=True)]
    low, high = np.stack(ends, axis=1).astype(np.float32)
    # One step outward undoes the rounding of the fits, which could lift an edge over a threshold.
    low, high = np.nextafter(low, np.float32(0)), np.nextafter(high, np.ceil(high))
    return Intervals(low.astype(np.float64), high.astype(np.float64))

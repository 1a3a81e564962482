"""How fast data from one model lose likelihood under another, estimated by simulation."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from flint import fmpq

from verified_spectral.core.weighted import Weighted, holding, model_of, origin_of
from verified_spectral.numerics.samplers import sampler, seed_sequence
from verified_spectral.numerics.scoring import Scorer
from verified_spectral.numerics.trajectories import IndexArray, in_chunks

_RUNS = 16
# An estimate is kept once it is this many standard errors above zero; at the end, this many.
_PRECISE, _VISIBLE = 12, 4
_SHORTEST_RUN, _LONGEST_RUN = 2**10, 2**21
# Symbols times transitions, which keeps the time of the longest runs to a few seconds.
_MOST_STEPS = 2 * 10**9


@dataclass(frozen=True)
class Divergence:
    # Nats a symbol: infinite if a step is impossible, and None if it is lost in the noise.
    rate: float | None
    # The symbols drawn in each run; with an infinite rate, the median up to the impossible step.
    length: int


def divergence(source: Weighted, model: Weighted, seed: int) -> Divergence:
    """The Kullback–Leibler rate of `source` from `model`. The two share their alphabet."""
    draws, seeds = sampler(source), seed_sequence(seed).spawn(_RUNS)
    truth, other = Scorer(source), Scorer(_from_any_state(model))
    edges = sum(len(entries) for m in (source, model) for entries in model_of(m).transitions)
    longest = min(_LONGEST_RUN, _MOST_STEPS // (_RUNS * (edges + source.states + model.states)))

    def gain(symbols: IndexArray) -> float:
        chunks = partial(in_chunks, symbols)
        return truth.score(chunks).log_probability - other.score(chunks).log_probability

    def runs(length: int) -> Iterator[IndexArray]:
        return (draws.sample(length, one) for one in seeds)

    length = _SHORTEST_RUN
    while True:
        last = 4 * length > longest
        # The first quarter is left out, since the start law costs a constant and not a rate.
        gains = np.array([(gain(run), gain(run[: length // 4])) for run in runs(length)])
        impossible = np.isinf(gains[:, 0]).sum()
        if 2 * impossible > _RUNS or (impossible and last):
            firsts = sorted(_possible_length(other, run) + 1 for run in runs(length))
            return Divergence(math.inf, firsts[_RUNS // 2])
        if not impossible:
            rates = (gains[:, 0] - gains[:, 1]) / (length - length // 4)
            # The floor stands for the rounding of the scores.
            mean, error = float(rates.mean()), max(rates.std(ddof=1) / math.sqrt(_RUNS), 1e-12)
            if mean > _PRECISE * error or last:
                return Divergence(mean if mean > _VISIBLE * error else None, length)
        length *= 4


def _from_any_state(weighted: Weighted) -> Weighted:
    """An audit allows any start, so a step that only the start law forbids is not impossible."""
    model = model_of(weighted)
    if not model.has_probabilistic_form:
        return weighted
    spread = replace(model, initial=(fmpq(1, model.states),) * model.states)
    return holding(Weighted, spread, origin_of(weighted))


def _possible_length(scorer: Scorer, symbols: IndexArray) -> int:
    """The length of the longest prefix with a positive probability."""

    def is_impossible(length: int) -> bool:
        return scorer.score(partial(in_chunks, symbols[: length + 1])).log_probability == -math.inf

    return bisect_left(range(len(symbols)), True, key=is_impossible)

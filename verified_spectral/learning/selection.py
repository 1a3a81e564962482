"""Choosing a basis, a rank and a refinement by their loss on a held-out tail."""

from dataclasses import dataclass
from math import isqrt

from verified_spectral.learning.estimators import Estimator
from verified_spectral.learning.refinement import PRIORS, EdgeCounts, refined
from verified_spectral.numerics.filtering import Filter
from verified_spectral.numerics.scoring import repaired_score
from verified_spectral.numerics.trajectories import IndexArray, in_chunks
from verified_spectral.numerics.weights import Weights

_RANKS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 80, 96)
# Ranks in a row that may bring nothing, before the higher ones are given up.
_PATIENCE = 5
# The most weights that a model of a chosen rank may have, which limits it for large alphabets.
_MOST_WEIGHTS = 500_000
# The nats in all that more states must gain on the held-out data. By Markov's inequality on the
# likelihood ratio, a model gains that much over the true one with probability e⁻⁴ at most.
WORTHWHILE = 4.0
_REFINED_SIZES = 3


@dataclass(frozen=True)
class HeldOut:
    symbols: IndexArray
    end: int

    def judge(self, weights: Weights) -> tuple[float, int]:
        """The loss in nats, over all the symbols, and the number of repaired predictions."""
        score = repaired_score(Filter.of(weights), in_chunks(self.symbols), self.end)
        return -score.log_probability, score.repairs


@dataclass(frozen=True)
class Candidate:
    choice: int
    weights: Weights
    loss: float
    repairs: int

    @property
    def rank(self) -> int:
        return len(self.weights.initial)


@dataclass(frozen=True)
class Refinement:
    counts: EdgeCounts
    prior: float
    loss: float


def highest_rank(symbols: int) -> int:
    return max(1, min(_RANKS[-1], isqrt(_MOST_WEIGHTS // symbols)))


def best_candidate(
    estimator: Estimator, held_out: HeldOut, rank: int | None, most_rank: int
) -> Candidate:
    """The lowest rank, unless it is given, that is about as good as any, on its best basis."""
    factorisations = {c: estimator.factorise(c, rank or most_rank) for c in estimator.choices()}

    def judged(choice: int, rank: int) -> Candidate:
        weights = factorisations[choice].truncated(rank)
        return Candidate(choice, weights, *held_out.judge(weights))

    def at_rank(rank: int) -> list[Candidate]:
        return [judged(choice, rank) for choice, f in factorisations.items() if f.rank >= rank]

    if rank is not None:
        # If no basis has this rank, the richest one explains why not.
        max(factorisations.values(), key=lambda f: f.rank).truncated(rank)
        return _simplest(at_rank(rank))
    candidates = []
    for choice, factorisation in factorisations.items():
        least, failures = float("inf"), 0
        for rung in sorted({min(rung, factorisation.rank) for rung in _RANKS}):
            candidates.append(judged(choice, rung))
            failures = 0 if candidates[-1].loss < least - WORTHWHILE else failures + 1
            least = min(least, candidates[-1].loss)
            if failures == _PATIENCE:
                break
    best = _simplest(candidates)
    below = max((rung for rung in _RANKS if rung < best.rank), default=0)
    above = min((rung for rung in _RANKS if rung > best.rank), default=best.rank)
    for between in range(below + 1, min(above, factorisations[best.choice].rank + 1)):
        candidates.append(judged(best.choice, between))
    return _simplest(candidates)


def _simplest(candidates: list[Candidate]) -> Candidate:
    enough = min(candidate.loss for candidate in candidates) + WORTHWHILE
    return min((c for c in candidates if c.loss <= enough), key=lambda c: (c.rank, c.loss))


def best_refinement(
    spectral: Candidate, training: IndexArray, held_out: HeldOut, most_states: int
) -> Refinement | None:
    """A probabilistic automaton that does as well as the spectral model, if one is found.

    It may need more states than the rank, so half as many again are tried while that helps.
    """
    best: Refinement | None = None
    states, to_beat = spectral.rank, spectral.loss + WORTHWHILE
    previous = float("inf")
    for _ in range(_REFINED_SIZES):
        counts = refined(spectral.weights, states, training, held_out.end)
        loss, prior = min((held_out.judge(counts.weights(p))[0], p) for p in PRIORS)
        if loss < to_beat:
            best = Refinement(counts, prior, loss)
        if loss > previous - WORTHWHILE or states == most_states:
            break
        previous, to_beat = loss, min(to_beat, loss, spectral.loss) - WORTHWHILE
        states = min(most_states, (3 * states + 1) // 2)
    return best

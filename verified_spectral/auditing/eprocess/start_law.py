"""Many sequences that start from one unknown law, which is cheaper than any start for each.

The bets run from a guess of that law. They then pay the most that any other law would have raised
the likelihood of the same sequences.
"""

from collections.abc import Sequence

import numpy as np

from verified_spectral.auditing.eprocess.forecasts import LEAST, ChainForecaster
from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.trajectories import IndexArray

# The search for the best law ends after so many steps, or within so many nats of it.
_MOST_STEPS, _CLOSE = 500, 0.1


class StartLaw:
    def __init__(self, forecaster: ChainForecaster) -> None:
        self._edges = forecaster.edges_by_symbol
        # How many sequences seem to have begun in each state, with a prior of two.
        self._counts = forecaster.initial + 1 / len(forecaster.initial)

    @property
    def guess(self) -> FloatArray:
        return np.asarray(self._counts / self._counts.sum())

    def costs(self, sequences: Sequence[IndexArray]) -> tuple[float, float]:
        """At least ln(the likelihood from any law ÷ that from `guess`), and the same with a law
        for each length. The guess then improves."""
        guess = self.guess
        ratios = np.array([_from_each_state(*self._edges, len(guess), s) for s in sequences])
        possible = ratios.any(axis=1)
        ratios, lengths = ratios[possible], np.array([len(s) for s in sequences])[possible]
        ratios /= (ratios @ guess)[:, None]
        gain, law = _best_law(ratios, guess)
        self._counts += len(ratios) * law
        by_length = sum(_best_law(ratios[lengths == n], guess)[0] for n in np.unique(lengths))
        return gain, max(gain, by_length)


def _best_law(ratios: FloatArray, law: FloatArray) -> tuple[float, FloatArray]:
    """A bound on Σ ln(`ratios`·α) over all laws α, and one near it, sought from `law`."""
    count, value, gap = len(ratios), 0.0, 0.0
    for _ in range(_MOST_STEPS if count else 0):
        chances = ratios @ law
        slopes = (1 / chances) @ ratios / count
        # By Jensen's inequality, no law beats this one by more than the gap.
        value, gap = np.log(chances).sum(), count * np.log(slopes.max())
        if gap < _CLOSE:
            break
        law = law * slopes
    return float(value + gap), law


@compiled
def _from_each_state(
    firsts: IndexArray,
    sources: IndexArray,
    targets: IndexArray,
    probabilities: FloatArray,
    states: int,
    symbols: IndexArray,
) -> FloatArray:
    """The backward algorithm, up to a common factor."""
    later, now = np.ones(states), np.empty(states)
    for symbol in symbols[::-1]:
        now[:] = 0.0
        for edge in range(firsts[symbol], firsts[symbol + 1]):
            now[sources[edge]] += probabilities[edge] * later[targets[edge]]
        top = now.max()
        for state in range(states):
            later[state] = max(now[state] / top, LEAST) if now[state] > 0 else 0.0
    return later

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

    def cost(self, sequences: Sequence[IndexArray]) -> float:
        """At least ln(the likelihood from any law ÷ that from `guess`). The guess then improves."""
        law = self.guess
        ratios = np.array([_from_each_state(*self._edges, len(law), s) for s in sequences])
        ratios = ratios[ratios.any(axis=1)]
        ratios /= (ratios @ law)[:, None]
        count, value, gap = len(ratios), 0.0, 0.0
        for _ in range(_MOST_STEPS if count else 0):
            chances = ratios @ law
            slopes = (1 / chances) @ ratios / count
            # By Jensen's inequality, no law beats this one by more than the gap.
            value, gap = np.log(chances).sum(), count * np.log(slopes.max())
            if gap < _CLOSE:
                break
            law = law * slopes
        self._counts += count * law
        return float(value + gap)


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

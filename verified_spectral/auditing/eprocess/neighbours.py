"""Bets that the data come from a model with one probability changed, in one state or in all."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from verified_spectral.auditing.eprocess.forecasts import Chain, ChainForecaster
from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.trajectories import IndexArray

# The logarithms of the factors on a probability's odds; each is also tried with a minus sign.
# The first list that the work allows for every probability is taken.
_SIZES = tuple(
    2.0 ** -np.arange(first, 7.1, step) for first, step in ((0, 0.5), (0, 1), (1, 2), (2, 3))
)
# The multiplications a symbol that all neighbours together may cost.
_WORK = 8_000
# A neighbour is given up when it is this many nats behind the model.
_LOST = -30.0
_MOST_EDGES = 4_000
# A change of all the states has this many times the stake of a change of one.
_STAKE_OF_ALL = 3
_STEPS_BETWEEN_SCALINGS = 32


@dataclass(frozen=True)
class Change:
    """One probability, of one `state` or of all at once."""

    state: int | None
    # What the state does, with a place for the name of the `target` or the `symbol`.
    action: str
    target: int = field(default=0, kw_only=True)
    symbol: int = field(default=0, kw_only=True)
    # The edges that are changed, and for each edge the group whose total must stay.
    edges: NDArray[np.bool_]
    groups: IndexArray
    # How much each edge is changed, if not all alike. Then `edges` only tell of the change.
    amounts: FloatArray | None = None


class Neighbours:
    """Each neighbour's likelihood over the model's. There are none if they would cost too much."""

    def __init__(self, forecaster: ChainForecaster) -> None:
        chain, states = forecaster.chain, len(forecaster.belief)
        cost = states + len(chain.sources) / len(forecaster.model.alphabet)
        most = int(_WORK / cost) // 2 if len(chain.sources) <= _MOST_EDGES else 0
        changes = list(islice(_changes(chain, states), most and most + 1))
        sizes = next((s for s in _SIZES if len(s) * len(changes) <= most), ())
        self._bets = [(change, s * sign) for change in changes for s in sizes for sign in (1, -1)]
        self._forecaster, self._count = forecaster, len(self._bets)
        order, self._edges = forecaster.by_symbol, forecaster.edges_by_symbol[:3]
        weights = [_changed(chain, *bet)[order] for bet in self._bets]
        self._weights = np.ascontiguousarray(np.transpose(weights))
        self._shares = np.zeros((2, states, len(self._bets)))
        # The logarithm of each neighbour's likelihood ratio, times its stake. The mean stake is 1.
        stakes = np.array([_STAKE_OF_ALL if c.state is None else 1 for c, _ in self._bets])
        self.log_ratios = np.log(stakes * len(stakes) / stakes.sum())

    def __len__(self) -> int:
        return self._count

    def drop_losers(self) -> None:
        """Giving up a bet is always allowed, and on long data it saves most of the time."""
        kept = np.flatnonzero(self.log_ratios >= min(_LOST, self.log_ratios.max()))
        self._bets, self.log_ratios = [self._bets[k] for k in kept], self.log_ratios[kept]
        self._weights, self._shares = self._weights.take(kept, -1), self._shares.take(kept, -1)

    def begin(self) -> None:
        """Starts each neighbour where the forecaster is."""
        self._shares[0] = self._forecaster.belief[:, None]

    def add(self, symbols: IndexArray, taken: FloatArray) -> float:
        """Returns the logarithm of the mean ratio so far."""
        state = self._weights, self._shares, self.log_ratios
        return _follow(*self._edges, *state, symbols, taken) - math.log(self._count)

    def best(self) -> tuple[Change, float, float]:
        """The best neighbour's change, with that probability in it and in the model."""
        change, size = self._bets[int(np.argmax(self.log_ratios))]
        chain = self._forecaster.chain
        total = chain.probabilities[np.isin(change.groups, change.groups[change.edges])].sum()
        changed = _changed(chain, change, size)[change.edges].sum()
        return (
            change,
            float(changed / total),
            float(chain.probabilities[change.edges].sum() / total),
        )


def _changes(chain: Chain, states: int) -> Iterator[Change]:
    """Changes with the same effect come once."""
    sources, symbols, targets = chain.sources, chain.symbols, chain.targets
    moves = sources * states + targets

    def candidates() -> Iterator[Change]:
        for source, target in sorted(set(zip(sources.tolist(), targets.tolist(), strict=True))):
            action = "stays" if source == target else "moves to {target}"
            yield Change(source, action, moves == source * states + target, sources, target=target)
        # An HMM emits from the state that it leaves, or from the one that it enters.
        for side, groups in ((sources, sources), (targets, moves)):
            for state, symbol in sorted(set(zip(side.tolist(), symbols.tolist(), strict=True))):
                edges = (side == state) & (symbols == symbol)
                yield Change(state, "emits {symbol}", edges, groups, symbol=symbol)
        # A fault in a sampler's code tends to move all the states in the same way.
        yield Change(None, "stays", sources == targets, sources)
        table = np.zeros((states, symbols.max() + 1))
        np.add.at(table, (sources, symbols), chain.probabilities)
        picks = {
            "first": (table > 0).argmax(axis=1),
            "last": table.shape[1] - 1 - (table[:, ::-1] > 0).argmax(axis=1),
            "likeliest": table.argmax(axis=1),
            "rarest": np.where(table > 0, table, 2).argmin(axis=1),
        }
        for name, pick in picks.items():
            yield Change(None, f"emits its {name} symbol", symbols == pick[sources], sources)
        # A generator that is not uniform favours one end of each row that it draws from.
        emitting = _quantiles(sources, symbols, chain.probabilities)
        for amounts in (emitting, emitting + _quantiles(sources, targets, chain.probabilities)):
            action = "emits from the later half of its row"
            yield Change(None, action, emitting > 0.5, sources, amounts)

    seen = set()
    for change in candidates():
        rest = np.isin(change.groups, change.groups[change.edges]) & ~change.edges
        parts = (change.edges, rest) if change.amounts is None else (change.amounts,)
        key = frozenset(part.tobytes() for part in parts)
        if rest.any() and key not in seen:
            seen.add(key)
            yield change


def _quantiles(rows: IndexArray, columns: IndexArray, chances: FloatArray) -> FloatArray:
    """For each edge, the middle of the uniform numbers that would choose its column in its row."""
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(table, (rows, columns), chances)
    return np.asarray((table.cumsum(axis=1) - table / 2)[rows, columns])


def _changed(chain: Chain, change: Change, size: float) -> FloatArray:
    """The edges' probabilities in one neighbour. Each state's still sum to 1."""
    weights = chain.probabilities * np.exp(
        size * (change.edges if change.amounts is None else change.amounts)
    )
    before, after = (np.bincount(change.groups, w) for w in (chain.probabilities, weights))
    scaled: FloatArray = weights * (before[change.groups] / after[change.groups])
    return scaled


@compiled(reorder_sums=True)
def _follow(
    firsts: IndexArray,
    sources: IndexArray,
    targets: IndexArray,
    weights: FloatArray,
    shares: FloatArray,
    log_ratios: FloatArray,
    symbols: IndexArray,
    taken: FloatArray,
) -> float:
    """The forward algorithm for all neighbours at once. Underflow can only lose them evidence."""
    states, count, index = shares.shape[1], len(log_ratios), np.uint64
    flat, table, masses = shares.ravel(), weights.ravel(), np.empty(count)
    old, new = 0, states * count
    for start in range(0, len(symbols), _STEPS_BETWEEN_SCALINGS):
        own = 0.0
        for step in range(start, min(start + _STEPS_BETWEEN_SCALINGS, len(symbols))):
            own += np.log(taken[step])
            for entry in range(states * count):
                flat[index(new + entry)] = 0.0
            for edge in range(firsts[symbols[step]], firsts[symbols[step] + 1]):
                source, target = (
                    index(old + sources[edge] * count),
                    index(new + targets[edge] * count),
                )
                row = index(edge * count)
                for bet in range(index(count)):
                    flat[target + bet] += flat[source + bet] * table[row + bet]
            old, new = new, old
        latest = shares[int(old > 0)]
        masses[:] = latest.sum(axis=0)
        log_ratios += np.log(masses) - own
        latest /= np.maximum(masses, 1e-300)
    shares[0] = shares[int(old > 0)]
    top = log_ratios.max()
    return top + np.log(np.exp(log_ratios - top).sum()) if top > -np.inf else -np.inf

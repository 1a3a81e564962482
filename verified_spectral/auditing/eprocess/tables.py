"""Bets that a symbol's rate is off in some situation, such as after a given context.

A table has a row for each situation and a column for each outcome. A cell holds how often its
outcome came, n, and the sum of the model's predictions of it, e. For any factor g on each cell's
rate, the product of gⁿ·exp(e − ge) has mean at most 1. Its mean over a Gamma law has a closed form.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from verified_spectral.auditing.eprocess import counting
from verified_spectral.auditing.eprocess.forecasts import Forecast
from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.trajectories import IndexArray

# The shapes of the Gamma laws. With the shape a, a rate is off by a share of about 1/√a.
SHAPES: FloatArray = np.array([8.0**k for k in range(8)])
_MOST_CONTEXT_CELLS, _MOST_PAIRS = 1_024, 1 << 18

Kind = Literal[
    "context", "lag", "repeat", "seam", "run", "position", "chance", "copy", "symbol", "pair"
]
# Each kind's share of the bets.
_SHARES: dict[Kind, int] = {
    "context": 8,
    "lag": 4,
    "repeat": 3,
    "seam": 1,
    "run": 1,
    "position": 1,
    "chance": 2,
    "copy": 1,
    "symbol": 2,
    "pair": 4,
}
_DECAYS: dict[Kind, float] = {"context": 2.0, "seam": 0.0}


@dataclass(frozen=True)
class Layout:
    kind: Kind
    # The length of the context, the lag, or the period.
    reach: int
    rows: int
    width: int


class Counts:
    """All the tables in one array, the smaller first; its rows are n and e."""

    def __init__(self, size: int, end: int) -> None:
        """`size` is the alphabet's, and `end` is the symbol that ends a string, or −1."""
        self.size, self.groups, self._end = size, min(size, counting.MOST_GROUPS), end
        self.layouts = sorted(
            _layouts(size, self.groups, end), key=lambda table: table.rows * table.width
        )
        self.firsts = np.cumsum([0, *(table.rows * table.width for table in self.layouts)])
        kinds = [table.kind for table in self.layouts]
        # Faults are likelier to show at a short reach.
        shares = np.array(
            [(1 + table.reach) ** -_DECAYS.get(table.kind, 0.5) for table in self.layouts]
        )
        for kind in set(kinds):
            shares[np.equal(kinds, kind)] *= _SHARES[kind] / shares[np.equal(kinds, kind)].sum()
        self.log_shares = np.log(shares / shares.sum())
        at = {kind: self.firsts[:-1][np.equal(kinds, kind)] for kind in _SHARES}
        run, position, chance, copy, symbol, pair = (
            int(at[kind][0]) if kind in kinds else -1 for kind in list(_SHARES)[4:]
        )
        self._offsets = counting.Offsets(
            at["context"],
            at["lag"],
            at["repeat"],
            at["seam"],
            run,
            position,
            chance,
            copy,
            symbol,
            pair,
            self.groups,
        )
        # Recent steps are summed apart, which keeps rounding small on long data.
        self._earlier, self._recent = np.zeros((2, 2, self.firsts[-1]))
        # For each cell of the table "pair", its previous symbol × size + its symbol, or −1.
        self.pairs = np.full(sum(t.width for t in self.layouts if t.kind == "pair"), -1)
        self._history, self._last_seen = (
            np.zeros(n, np.int32) for n in (counting.HISTORY, 1 << counting.HASH_BITS)
        )
        self._state, self._chances = np.zeros(8, np.int64), np.zeros(size)

    @property
    def copy_distance(self) -> int:
        """How far back the longest copy's original was."""
        return int(self._state[counting.COPY_DISTANCE])

    def begin(self, position: int) -> None:
        """A new sequence goes on from this position."""
        self._state[counting.POSITION] = position

    def add(self, symbols: IndexArray, forecast: Forecast) -> None:
        n, e = self._recent
        step, history = int(self._state[counting.STEP]), self._history
        position = int(self._state[counting.POSITION])
        situations = counting.follow(
            self._offsets, self._end, symbols, history, self._last_seen, self._state
        )
        counting.count_groups(self._offsets, step, history, situations, forecast, n, e)
        counting.count_seams(self._offsets, step, position, history, forecast, n, e)
        counting.count_guesses(
            self._offsets, step, history, situations, forecast, n, e, self._chances
        )
        counting.count_symbols(self._offsets, self.size, step, history, forecast, n, e, self.pairs)

    def totals(self, tables: int) -> FloatArray:
        """n and e, for the cells of the first `tables`."""
        cells = self.firsts[tables]
        return np.asarray(self._earlier[:, :cells] + self._recent[:, :cells])

    def settle(self) -> None:
        self._earlier += self._recent
        self._recent[:] = 0


def _layouts(size: int, groups: int, end: int) -> list[Layout]:
    longest = max(2, int(math.log(_MOST_CONTEXT_CELLS + 0.5, max(groups, 2))) - 1)
    layouts = [
        *(Layout("context", k, groups**k, groups) for k in range(longest + 1)),
        *(Layout("lag", k, groups, groups) for k in range(2, counting.LAGS + 1)),
        *(Layout("repeat", k, 1, 2) for k in range(1, counting.REPEAT_LAGS + 1)),
        Layout("run", 0, groups * counting.RUN_ROWS, 2),
        Layout("position", 0, len(counting.COUNT_EDGES), groups),
        Layout("chance", 0, 1, counting.CHANCE_CELLS),
        Layout("copy", 0, counting.COPY_ROWS, 2),
    ]
    if end < 0:
        layouts += [Layout("seam", k, 2 * groups, groups) for k in counting.PERIODS.tolist()]
    if size > groups:
        layouts += [
            Layout("symbol", 0, 1, size),
            Layout("pair", 1, 1, min(2 * size**2, _MOST_PAIRS)),
        ]
    return layouts


@compiled
def log_evidence(cells: FloatArray, firsts: IndexArray, shapes: FloatArray) -> FloatArray:
    """For each table, the mean over the `shapes` of two bets: all its cells are off, or a few."""
    result, bets = np.empty(len(firsts) - 1), np.empty(2 * len(shapes))
    for table in range(len(result)):
        share = 1 / (firsts[table + 1] - firsts[table])
        for index, shape in enumerate(shapes):
            every, few, constant = 0.0, 0.0, math.lgamma(shape)
            for cell in range(firsts[table], firsts[table + 1]):
                n, e = cells[0, cell], cells[1, cell]
                if n > 0 or e > 0:
                    one = e - shape * math.log1p(e / shape)
                    if n > 0:
                        one += math.lgamma(n + shape) - constant - n * math.log(e + shape)
                    every += one
                    few += (
                        one + math.log(share) if one > 50 else math.log1p(share * math.expm1(one))
                    )
            bets[2 * index], bets[2 * index + 1] = every, few
        top = bets.max()
        result[table] = top + np.log(np.exp(bets - top).mean())
    return result

"""The e-process: a weighted sum of all the bets, which takes data in pieces of any size."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from verified_spectral.auditing.eprocess import counting, tables
from verified_spectral.auditing.eprocess.findings import (
    Finding,
    neighbour_finding,
    quoted,
    table_finding,
)
from verified_spectral.auditing.eprocess.forecasts import RECENT, ChainForecaster, forecaster
from verified_spectral.auditing.eprocess.neighbours import Neighbours
from verified_spectral.auditing.eprocess.start_law import StartLaw
from verified_spectral.auditing.eprocess.starts import MOST_FOLLOWED
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.weighted import Weighted, origin_of
from verified_spectral.numerics.trajectories import IndexArray
from verified_spectral.numerics.weights import end_index

# The shares of the four families of bets. Without neighbours, the tables take their share too.
_NEIGHBOURS, _TABLES, _LATE, _SINGLE = 0.55, 0.3, 0.12, 0.03
# Late bets cover consecutive windows, of this length and of 4, 16, … times it.
_SHORTEST_WINDOW, _WINDOW_LENGTHS = 1_024, 12
# A window bets on the smallest tables, up to one cell for this many steps.
_STEPS_A_CELL = 6
# Only a step less likely than this can make a bet on that single step worth counting.
_RARE = 1e-4
_MOST_FINDINGS = 4
# Finding which bet is right costs up to about this many nats, even on plainly wrong data.
_LEAST_ROOM = 50
# Unknown starts are worth a notice past this many nats.
_COSTLY_STARTS = 25
# Past this many in all, and this many a symbol, they could hide even a gross fault.
_RUINOUS_STARTS, _RUINOUS_RATE = 100, 0.01
# Sequences with one start law are read in batches, which double from the first size to the second.
FIRST_BATCH, _LARGEST_BATCH = 16, 1 << 14


@dataclass(frozen=True)
class Evidence:
    """The logarithm of the e-value along the data, and what explains it."""

    threshold: float
    # The number of symbols read, at each point, with the logarithm there.
    curve: tuple[tuple[int, float], ...]
    # The first point at the threshold or above, and the greatest logarithm.
    alarm: int | None
    peak: float
    # The strongest first. There are none without an alarm.
    findings: tuple[Finding, ...]
    # What was bet on, in words.
    scope: str

    @property
    def steps(self) -> int:
        return self.curve[-1][0]


class Weakness(NamedTuple):
    reason: str
    # Whether a pass would mean nothing.
    is_empty: bool


@dataclass
class _Window:
    length: int
    tables: int
    # The tables' totals, and the number of symbols read, when it began.
    before: FloatArray
    begun: int = 0
    number: int = 0


@dataclass(order=True)
class _Winner:
    log_value: float
    finding: Finding = field(compare=False)


def log_weight(number: float) -> float:
    """Weights for bets numbered from 0. They sum to 1, and fall nearly as slowly as that allows."""
    start = number + math.e
    return math.log(math.log1p(1 / start) / (math.log(start) * math.log(start + 1)))


class EProcess:
    """On data from `model`, the chance that the alarm is ever raised is at most e^−threshold."""

    def __init__(self, model: Weighted, threshold: float, window: int = _SHORTEST_WINDOW) -> None:
        self._model, self._threshold, self._block = model, threshold, window
        self._forecaster = forecaster(model)
        self._counts = counts = tables.Counts(len(model.alphabet), end_index(model))
        self._neighbours, self._start_law = None, None
        # Whether `add_sequences` loses little by not knowing the start.
        self.has_cheap_starts = False
        if isinstance(chain := self._forecaster, ChainForecaster):
            self._neighbours = Neighbours(chain) or None
            if model.states <= MOST_FOLLOWED and not chain.symbol_shows_state:
                self._start_law = StartLaw(chain)
            self.has_cheap_starts = chain.symbol_shows_state or self._start_law is not None
        self._windows = []
        for length in (window << 2 * level for level in range(_WINDOW_LENGTHS)):
            cells = max(length, _SHORTEST_WINDOW) // _STEPS_A_CELL
            count = int(np.searchsorted(counts.firsts, cells, side="right")) - 1
            self._windows.append(_Window(length, count, counts.totals(count)))
        # The symbols read, and those of them that were bet on.
        self.steps = self._bets = 0
        self._checkpoint = 32
        # Logarithms of weighted sums: of the bets that have ended, and of the neighbours.
        self._ended = self._of_neighbours = -math.inf
        self._recent = np.empty(0, dtype=np.int64)
        # The symbols read before each sequence, and after the last.
        self.ends = [0]
        self._digests: Counter[bytes] = Counter()
        self._log_likelihood = 0.0
        # Within a batch, the cost of its start law is known only for the batch as a whole.
        self._in_batch = False
        # What a start law for each length costs beyond one for all, and whether it held an alarm.
        self._length_cost, self._is_in_doubt = 0.0, False
        self._curve: list[tuple[int, float]] = []
        self._winners: dict[object, _Winner] = {}
        self._peak = -math.inf
        self.alarm: int | None = None

    def add_sequence(self, chunks: Iterable[IndexArray], *, burn_in: int | None) -> None:
        """Reads one sequence, which is independent of those before.

        With `burn_in` None it starts as the model does. Otherwise it may start in any state, and
        up to that many symbols, at least 1, serve only to narrow that state down.
        """
        digest, self._log_likelihood = hashlib.sha256(), 0.0
        for number, chunk in enumerate(filter(len, chunks)):
            if self._ended == math.inf:
                break
            digest.update(np.ascontiguousarray(chunk, dtype=np.int32).data)
            done = 0 if number else self._begin(chunk[:burn_in] if burn_in else None)
            while done < len(chunk) and self._ended < math.inf:
                room = min(self._block - self._bets % self._block, self._checkpoint - self._bets)
                done += self._add(np.array(chunk[done : done + room], dtype=np.int64))
        self._bet_on_repetition(digest.digest())
        self.ends.append(self.steps)

    def add_sequences(self, sequences: Iterable[IndexArray], batch: int = FIRST_BATCH) -> None:
        """Reads independent sequences whose starts are drawn from any one law for each length."""
        forecaster, law, sequences = self._forecaster, self._start_law, iter(sequences)
        if law is None or not isinstance(forecaster, ChainForecaster):
            for sequence in sequences:
                self.add_sequence([sequence], burn_in=1)
            return
        own = forecaster.initial
        while some := [np.array(s, dtype=np.int64) for s in islice(sequences, batch)]:
            forecaster.initial, self._in_batch = law.guess, True
            for sequence in some:
                self.add_sequence([sequence], burn_in=None)
            forecaster.initial, self._in_batch = own, False
            of_one, of_each = law.costs(some)
            forecaster.start_cost += of_one
            self._length_cost += of_each - of_one
            self.log_value()
            batch = min(2 * batch, _LARGEST_BATCH)

    def weakness(self) -> Weakness | None:
        """Why it says little that there has been no alarm so far."""
        if self._is_in_doubt:
            return Weakness(
                "The data are off, unless sequences of different lengths start differently. To "
                "tell which, cut them to one length, or use --from-start.",
                is_empty=True,
            )
        cost = self._forecaster.start_cost
        most = self._bets * math.log(len(self._model.alphabet))
        if most - min(cost, _RUINOUS_STARTS) < self._threshold + _LEAST_ROOM:
            return Weakness("The data are too short for any bet to win.", is_empty=True)
        if cost <= _COSTLY_STARTS:
            return None
        return Weakness(
            f"Allowing for unknown starts cost {cost:,.0f} nats of evidence, which can hide a "
            "fault. Longer sequences cost less, and --from-start nothing.",
            is_empty=cost > max(_RUINOUS_STARTS, _RUINOUS_RATE * self._bets),
        )

    def _bet_on_repetition(self, digest: bytes) -> None:
        """Each sequence has a bet of its own, that it equals an earlier one chosen at random."""
        earlier = len(self.ends) - 1
        if (equal := self._digests[digest]) and self.ends[-1] < self.steps:
            stake = math.log(_SINGLE / 2 * equal / earlier) + log_weight(earlier)
            event, chance = "a sequence equals an earlier one", math.exp(self._log_likelihood)
            finding = Finding("repetition", event, 1, chance, self.steps, self.steps)
            self._end_bet(stake - self._log_likelihood, finding)
            self._look_if_decisive()
        self._digests[digest] += 1

    def _look_if_decisive(self) -> None:
        """Leaving out some bets gives a lower bound, which is cheap enough to check often."""
        partial = np.logaddexp(self._ended, self._of_neighbours) - self._forecaster.start_cost
        if partial >= self._threshold and self.alarm is None and not self._in_batch:
            self.log_value()

    def _begin(self, head: IndexArray | None) -> int:
        head = None if head is None else np.array(head, dtype=np.int64)
        used, possible = self._forecaster.begin(head)
        self._recent = np.empty(0, dtype=np.int64) if head is None else head[:used]
        self.steps += used
        self._counts.begin(used)
        if not possible:
            self._impossible()
        elif self._neighbours:
            self._neighbours.begin()
        return used

    def _add(self, symbols: IndexArray) -> int:
        forecast = self._forecaster.predict(symbols, self._recent)
        taken, before = forecast.taken, self.steps
        symbols, least = symbols[: len(taken)], taken.min()
        self._recent = np.concatenate((self._recent, symbols))[-RECENT:]
        self.steps += len(taken)
        if least == 0:
            self._impossible()
            return len(taken)
        if least < _RARE:
            self._bet_on_single_steps(symbols, taken, before)
        self._bets += len(taken)
        self._log_likelihood += np.log(taken).sum()
        self._counts.add(symbols, forecast)
        if self._neighbours:
            self._of_neighbours = math.log(_NEIGHBOURS) + self._neighbours.add(symbols, taken)
        for window in self._windows:
            if self._bets % window.length:
                break
            self._ended = np.logaddexp(self._ended, self._late_value(window))
            window.before, window.begun = self._counts.totals(window.tables), self.steps
            window.number += 1
        if self._bets == self._checkpoint:
            self.log_value()
            if self._neighbours:
                self._neighbours.drop_losers()
            costly = min(self._bets, 2 * int(self._counts.firsts[-1]))
            self._checkpoint += max(self._bets // 8, costly)
        self._look_if_decisive()
        return len(taken)

    def _impossible(self) -> None:
        word, alphabet = tuple(self._recent[-RECENT:].tolist()), self._model.alphabet
        ending = self._forecaster.impossible_ending(word)
        event = f"{quoted(word[-1:], alphabet)} comes"
        if ending is None or len(ending) > 1:
            event += f" after {quoted(ending[:-1], alphabet) if ending else 'all that came before'}"
        self._end_bet(math.inf, Finding("impossible", event, 1, 0, self.steps, self.steps))
        self.log_value()

    def _bet_on_single_steps(self, symbols: IndexArray, taken: FloatArray, before: int) -> None:
        """Each step has a bet of its own, that all symbols are equally likely there."""
        alphabet = self._model.alphabet
        step = int(taken.argmin())
        chance, at = float(taken[step]), before + step + 1
        log_value = math.log(_SINGLE / 2 / len(alphabet)) + log_weight(at) - math.log(chance)
        event = f"{quoted(symbols[step : step + 1].tolist(), alphabet)} comes"
        self._end_bet(log_value, Finding("rare", event, 1, chance, at, at))

    def _end_bet(self, log_value: float, finding: Finding) -> None:
        self._ended = np.logaddexp(self._ended, log_value)
        if self._is_record(finding.kind, log_value):
            self._winners[finding.kind] = _Winner(log_value, finding)

    def _is_record(self, key: object, log_value: float) -> bool:
        return log_value > (self._winners[key].log_value if key in self._winners else -5.0)

    def _late_value(self, window: _Window) -> float:
        # The first window of each length begins with the data, as the tables' own bets do.
        if window.number == 0 or window.begun == self.steps:
            return -math.inf
        weight = math.log(_LATE / _WINDOW_LENGTHS) + log_weight(window.number - 1)
        cells = self._counts.totals(window.tables) - window.before
        # So short a window cannot show a smaller fault than these shapes stand for.
        shapes = tables.SHAPES[: max(2, window.length.bit_length() // 3 - 1)]
        return self._table_value(cells, window.tables, shapes, weight, window.begun)

    def _table_value(
        self, cells: FloatArray, count: int, shapes: FloatArray, weight: float, begun: int
    ) -> float:
        counts = self._counts
        values = tables.log_evidence(cells, counts.firsts[: count + 1], shapes)
        values += weight + counts.log_shares[:count]
        best = int(values.argmax())
        layout, first, last = counts.layouts[best], counts.firsts[best], counts.firsts[best + 1]
        if self._is_record(layout.kind, values[best]):
            span, alphabet = (begun + 1, self.steps), self._model.alphabet
            finding = table_finding(counts, layout, cells[:, first:last], alphabet, span)
            self._winners[layout.kind] = _Winner(values[best], finding)
        return float(np.logaddexp.reduce(values))

    def log_value(self) -> float:
        """The logarithm of the e-value now. It joins the curve, and may raise the alarm."""
        counts, neighbours = self._counts, self._neighbours
        counts.settle()
        count, share = len(counts.layouts), _TABLES + (0 if neighbours else _NEIGHBOURS)
        whole = self._table_value(counts.totals(count), count, tables.SHAPES, math.log(share), 0)
        if neighbours and self._is_record("neighbour", self._of_neighbours):
            finding = neighbour_finding(neighbours, self._model.alphabet, self._names(), self.steps)
            self._winners["neighbour"] = _Winner(self._of_neighbours, finding)
        parts = [whole, self._ended, self._of_neighbours, *map(self._late_value, self._windows)]
        value = float(np.logaddexp.reduce(parts)) - self._forecaster.start_cost
        if self._in_batch and value < math.inf:
            return value
        self._is_in_doubt |= value >= self._threshold > value - self._length_cost
        value -= self._length_cost
        if self._curve and self._curve[-1][0] == self.steps:
            self._curve.pop()
        self._curve.append((self.steps, value))
        self._peak = max(self._peak, value)
        if value >= self._threshold and self.alarm is None:
            self.alarm = self.steps
        return value

    def _names(self) -> list[object]:
        origin, states = origin_of(self._model), self._model.states
        names = origin.annotations.get("states")
        if isinstance(names, list) and len(names) == states:
            return [f"{name!s:.40}" for name in names]
        return list(origin.state_indices or range(states))

    def evidence(self) -> Evidence:
        self.log_value()
        winners = (
            sorted(self._winners.values(), reverse=True)[:_MOST_FINDINGS] if self.alarm else []
        )
        strong = [w for w in winners if w is winners[0] or w.log_value >= self._threshold]
        strong.sort(key=lambda winner: winner.finding.kind != "repetition")
        longest = max(table.reach for table in self._counts.layouts if table.kind == "context")
        scope = (
            f"that each step is possible; each symbol's rate after contexts of up to {longest} "
            f"symbols, at lags up to {counting.LAGS}, after runs and by its predicted probability; "
            "copied stretches; the seams of chunks; faults that begin late"
        ) + (f"; {len(self._neighbours):,} nearby models" if self._neighbours else "")
        return Evidence(
            self._threshold,
            tuple(self._curve),
            self.alarm,
            self._peak,
            tuple(winner.finding for winner in strong),
            scope,
        )

"""The compiled loops that fill the tables. A row follows from the past alone, and a column from
the past and the symbol."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verified_spectral.auditing.eprocess.forecasts import Forecast
from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.trajectories import IndexArray

LAGS, REPEAT_LAGS = 32, 64
# A larger alphabet is folded into this many groups, but for the tables "symbol" and "pair".
MOST_GROUPS = 32
# Counts up to 8 have a row each, and then each doubling has two.
COUNT_EDGES = np.array([*range(1, 8), *(k << j for j in range(2, 22) for k in (2, 3))])
RUN_ROWS, COPY_ROWS, CHANCE_CELLS = 24, 14, 64
# Code that works in chunks goes wrong at the first or the last symbol of one.
PERIODS = np.array(sorted([4**k for k in range(1, 9)] + [10**k for k in range(1, 5)]))
_PROBES = 8
# Copies are looked for among this many symbols, by a hash of `_HASHED` in a row.
HISTORY, HASH_BITS, _HASHED = 1 << 22, 20, 32
_MULTIPLIER = 0x9E3779B97F4A7C15
_OLDEST = pow(_MULTIPLIER, _HASHED, 1 << 64)

# Places in the state that `follow` keeps.
STEP, POSITION, COPY_DISTANCE = 0, 1, 7


class Offsets(NamedTuple):
    """Where each table begins among the cells; −1 if it is absent."""

    context: IndexArray
    lag: IndexArray
    repeat: IndexArray
    seam: IndexArray
    run: int
    position: int
    chance: int
    copy: int
    symbol: int
    pair: int
    groups: int


class Situations(NamedTuple):
    """For each step, the first cell of its row in three tables; all follow from the past alone."""

    position: IndexArray
    run: IndexArray
    # −1 if no stretch is being copied; otherwise `copied` is the symbol that would go on with it.
    copy: IndexArray
    copied: IndexArray


@compiled
def _count_row(count: int) -> int:
    """The index in `COUNT_EDGES`, from a float's exponent and first digit."""
    row = (np.float64(count).view(np.int64) >> 51) - 2045
    return count - 1 if count < 8 else min(int(row), len(COUNT_EDGES) - 1)


@compiled
def follow(
    at: Offsets,
    end: int,
    symbols: IndexArray,
    history: NDArray[np.int32],
    last_seen: NDArray[np.int32],
    state: IndexArray,
) -> Situations:
    """Adds `symbols` to the history. A stretch is followed while they copy it."""
    step, position, run, copied, length, signed_hash, longest, distance = state
    hashed, multiplier, mask = np.uint64(signed_hash), np.uint64(_MULTIPLIER), HISTORY - 1
    rows = np.empty((4, len(symbols)), dtype=np.int64)
    for index, symbol in enumerate(symbols):
        previous, guess = history[(step - 1) & mask], history[copied & mask]
        rows[0, index] = at.position + _count_row(position + 1) * at.groups
        run_row = previous % MOST_GROUPS * RUN_ROWS + min(_count_row(run), RUN_ROWS - 1)
        rows[1, index] = at.run + 2 * run_row if step else -1
        rows[2, index] = at.copy + 2 * min(_count_row(length + 1), COPY_ROWS - 1) if copied else -1
        rows[3, index] = guess
        run = run + 1 if symbol == previous else 1
        position = 0 if symbol == end else position + 1
        oldest = np.uint64(history[(step - _HASHED) & mask])
        hashed = hashed * multiplier + np.uint64(symbol) - oldest * np.uint64(_OLDEST)
        slot = (hashed * multiplier) >> np.uint64(64 - HASH_BITS)
        if copied and guess == symbol:
            if length >= longest:
                longest, distance = length, (step - copied) & mask
            copied, length = copied + 1, length + 1
        else:
            copied, length = last_seen[slot], 0
        history[step & mask], last_seen[slot] = symbol, (step + 1) & mask
        step += 1
    state[:] = (step, position, run, copied, length, np.int64(hashed), longest, distance)
    return Situations(rows[0], rows[1], rows[2], rows[3])


@compiled
def count_groups(
    at: Offsets,
    start: int,
    history: NDArray[np.int32],
    situations: Situations,
    forecast: Forecast,
    n: FloatArray,
    e: FloatArray,
) -> None:
    """The tables whose columns are the groups of symbols. `start` steps came before."""
    firsts, predicted, chances, taken = forecast
    contexts, lags, groups, positions = at.context, at.lag, at.groups, situations.position
    by_group, rows = np.empty(groups), np.empty(1 + len(contexts) + len(lags), dtype=np.uint64)
    mask, fold = HISTORY - 1, MOST_GROUPS - 1
    for index in range(len(taken)):
        step, rows[0], count, context = start + index, positions[index], 1, 0
        for length in range(min(len(contexts), step + 1)):
            rows[count] = contexts[length] + context * groups
            context = context * groups + (history[np.uint64((step - 1 - length) & mask)] & fold)
            count += 1
        for back in range(min(len(lags), step - 1)):
            rows[count] = (
                lags[back] + (history[np.uint64((step - 2 - back) & mask)] & fold) * groups
            )
            count += 1
        for group in range(groups):
            by_group[group] = 0.0
        for entry in range(firsts[index], firsts[index + 1]):
            by_group[predicted[entry] & fold] += chances[entry]
        for group in range(groups):
            chance = by_group[group]
            if chance > 0:
                for table in range(count):
                    e[rows[table] + np.uint64(group)] += chance
        came = np.uint64(history[step & mask] & fold)
        for table in range(count):
            n[rows[table] + came] += 1


@compiled
def count_seams(
    at: Offsets,
    start: int,
    position: int,
    history: NDArray[np.int32],
    forecast: Forecast,
    n: FloatArray,
    e: FloatArray,
) -> None:
    """A row for each side of a seam and each previous symbol. `position` counts in the sequence."""
    firsts, predicted, chances, taken = forecast
    mask, fold, groups = HISTORY - 1, MOST_GROUPS - 1, at.groups
    for table, first in enumerate(at.seam):
        period = PERIODS[table]
        for side in range(2):
            for index in range(-(position + side) % period, len(taken), period):
                step = start + index
                row = first + (side * groups + (history[(step - 1) & mask] & fold)) * groups
                n[row + (history[step & mask] & fold)] += 1
                for entry in range(firsts[index], firsts[index + 1]):
                    e[row + (predicted[entry] & fold)] += chances[entry]


@compiled
def count_guesses(
    at: Offsets,
    start: int,
    history: NDArray[np.int32],
    situations: Situations,
    forecast: Forecast,
    n: FloatArray,
    e: FloatArray,
    by_symbol: FloatArray,
) -> None:
    """The tables whose two columns are one guessed symbol, and any other."""
    firsts, predicted, chances, taken = forecast
    _, runs, copies, copied = situations
    right, due, mask = np.zeros(REPEAT_LAGS), np.zeros(REPEAT_LAGS), HISTORY - 1
    for index in range(len(taken)):
        step = start + index
        symbol, previous = history[step & mask], np.int64(history[(step - 1) & mask])
        for entry in range(firsts[index], firsts[index + 1]):
            by_symbol[predicted[entry]] = chances[entry]
        for back in range(min(REPEAT_LAGS, step)):
            earlier = history[np.uint64((step - 1 - back) & mask)]
            right[back] += earlier == symbol
            due[back] += by_symbol[np.uint64(earlier)]
        for first, guess in ((runs[index], previous), (copies[index], copied[index])):
            if first >= 0:
                n[first + (guess != symbol)] += 1
                e[first] += by_symbol[guess]
                e[first + 1] += max(0.0, 1 - by_symbol[guess])
        for entry in range(firsts[index], firsts[index + 1]):
            by_symbol[predicted[entry]] = 0.0
    for back, first in enumerate(at.repeat):
        trials = min(len(taken), max(0, start + len(taken) - back - 1))
        n[first] += right[back]
        n[first + 1] += trials - right[back]
        e[first] += due[back]
        e[first + 1] += max(0.0, trials - due[back])


@compiled
def count_symbols(
    at: Offsets,
    size: int,
    start: int,
    history: NDArray[np.int32],
    forecast: Forecast,
    n: FloatArray,
    e: FloatArray,
    pairs: IndexArray,
) -> None:
    """The tables with a cell for each predicted symbol: by its probability, and by its name."""
    firsts, predicted, chances, taken = forecast
    bits, mask = chances.view(np.int64), HISTORY - 1
    for index in range(len(taken)):
        step = start + index
        symbol, previous = history[step & mask], history[(step - 1) & mask]
        for entry in range(firsts[index], firsts[index + 1]):
            other, chance = predicted[entry], chances[entry]
            # A float's exponent and first digit give two cells for each halving.
            cell = at.chance + min(max(2046 - (bits[entry] >> 51), 0), CHANCE_CELLS - 1)
            e[cell] += chance
            n[cell] += other == symbol
            if at.symbol < 0:
                continue
            e[at.symbol + other] += chance
            n[at.symbol + other] += other == symbol
            # A new pair claims a free cell. If there is none nearby, it is not bet on.
            pair = previous * size + other
            hashed = np.int64((np.uint64(pair) * np.uint64(_MULTIPLIER)) >> np.uint64(33))
            for probe in range(_PROBES if step else 0):
                cell = int((hashed + probe) % len(pairs))
                if pairs[cell] < 0 or pairs[cell] == pair:
                    pairs[cell] = pair
                    e[at.pair + cell] += chance
                    n[at.pair + cell] += other == symbol
                    break

"""What a winning bet says of the data, in the user's terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from verified_spectral.auditing.eprocess import counting
from verified_spectral.auditing.eprocess.neighbours import Neighbours
from verified_spectral.auditing.eprocess.tables import Counts, Layout
from verified_spectral.common.wording import counted
from verified_spectral.core.matrices import FloatArray

_MOST_NAMED = 3


@dataclass(frozen=True)
class Finding:
    """An `event` whose rate in the steps `first` to `last`, counted from 1, is not the model's."""

    kind: str
    event: str
    observed: float
    expected: float
    first: int
    last: int


def quoted(word: Sequence[int], alphabet: Sequence[str]) -> str:
    return "'" + " ".join(f"{alphabet[symbol]:.40}" for symbol in word) + "'"


def neighbour_finding(
    neighbours: Neighbours, alphabet: Sequence[str], states: Sequence[object], last: int
) -> Finding:
    change, changed, stated = neighbours.best()
    does = change.action.format(
        target=states[change.target], symbol=quoted([change.symbol], alphabet)
    )
    who = "a state" if change.state is None else f"the state {states[change.state]}"
    return Finding("neighbour", f"{who} {does}", changed, stated, 1, last)


def table_finding(
    counts: Counts,
    layout: Layout,
    cells: FloatArray,
    alphabet: Sequence[str],
    span: tuple[int, int],
) -> Finding:
    """The most surprising cell of one table; of a guess's two cells, the guess."""
    n, e = cells
    surprise = xlogy(n, n / np.maximum(e, 1e-300)) - n + e
    cell = int(np.argmax(surprise))
    row, column = divmod(cell, layout.width)
    trials = n[row * layout.width : (row + 1) * layout.width].sum()
    if layout.kind in ("repeat", "run", "copy"):
        cell -= column
    if layout.kind == "pair":
        row, column = divmod(int(counts.pairs[cell]), counts.size)
        trials = n[counts.pairs // counts.size == row].sum()
    event, trials = _event(counts, layout, row, column, alphabet), max(trials, 1)
    return Finding(layout.kind, event, float(n[cell] / trials), float(e[cell] / trials), *span)


def _event(counts: Counts, layout: Layout, row: int, column: int, alphabet: Sequence[str]) -> str:
    def group(number: int) -> str:
        members = range(number, counts.size, counts.groups)
        names = " or ".join(quoted([symbol], alphabet) for symbol in members[:_MOST_NAMED])
        more = f" or {len(members) - _MOST_NAMED:,} more" * (len(members) > _MOST_NAMED)
        return names if len(members) == 1 else f"({names}{more})"

    def counts_of(index: int, rows: int) -> str:
        least = counting.COUNT_EDGES[index]
        if index + 1 == rows:
            return f"{least:,} or more"
        most = counting.COUNT_EDGES[index + 1] - 1
        return f"{least:,}" + f" to {most:,}" * bool(most > least)

    match layout.kind:
        case "context":
            context = (
                np.unravel_index(row, (counts.groups,) * layout.reach)[::-1] if layout.reach else ()
            )
            return (
                f"{group(column)} comes"
                + " after" * bool(context)
                + "".join(f" {group(int(g))}" for g in context)
            )
        case "lag":
            return f"{group(column)} comes {layout.reach} places after {group(row)}"
        case "repeat":
            return f"a symbol repeats the one {counted(layout.reach, 'place')} before it"
        case "seam":
            last, previous = divmod(row, counts.groups)
            places = (k * layout.reach + 1 - last for k in (1, 2))
            return (
                f"{group(column)} comes after {group(previous)} at the places "
                f"{' and '.join(f'{place:,}' for place in places)} and so on"
            )
        case "run":
            symbol, index = divmod(row, counting.RUN_ROWS)
            return (
                f"{group(symbol)} comes again after a run of {counts_of(index, counting.RUN_ROWS)}"
            )
        case "position":
            return f"{group(column)} comes at place {counts_of(row, layout.rows)} of a sequence"
        case "chance":
            low, high = (min(1, (2 + k % 2) * 2.0 ** -((k + 3) // 2)) for k in (column, column - 1))
            low *= column + 1 < layout.width
            return f"a symbol comes that the model gives a probability from {low:.2g} to {high:.2g}"
        case "copy":
            return (
                f"an earlier stretch, such as that {counts.copy_distance:,} places back, is copied"
            )
        case "symbol":
            return f"{quoted([column], alphabet)} comes"
        case "pair":
            return f"{quoted([column], alphabet)} comes after {quoted([row], alphabet)}"

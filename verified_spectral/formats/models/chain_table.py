"""A Markov chain as a CSV matrix, with or without the names of its states."""

from collections import Counter
from collections.abc import Sequence

from verified_spectral.automata.automaton import Automaton
from verified_spectral.checker.inputs.model import Entries
from verified_spectral.common.errors import InputError
from verified_spectral.formats.models.chain import chain_automaton
from verified_spectral.formats.models.grid import Grid, find_grid
from verified_spectral.formats.models.normalisation import require_few_weights, with_notices
from verified_spectral.formats.models.rounding import Rounding, require_non_negative
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import DELIMITERS, Table, cell_number
from verified_spectral.formats.text import listed


def read_chain_table(source: Source, rounding: Rounding) -> Automaton:
    grid = find_grid(Table(source, DELIMITERS + " ", " ").rows())
    rows = grid.rows
    names, targets = _match_names(grid)
    entries, blanks = _entries(grid, targets)
    chain = chain_automaton(
        entries,
        len(rows),
        rounding,
        names=names,
        place=lambda state: f"row {names[state] if names else state!r:.40} ({rows[state].place})",
        hint="empty cells count as 0" if blanks else "",
    )
    notices = [f"Read the empty cells ({blanks:,}) as 0."] if blanks else []
    return with_notices(chain, grid.notices + notices)


def _match_names(grid: Grid) -> tuple[list[str] | None, Sequence[int]]:
    """The states' names in the order of the rows, and each column's state."""
    rows, columns, in_order = grid.row_names, grid.column_names, range(len(grid.rows))
    place = grid.header.place if grid.header else None
    for names, where in ((columns, place), (rows, "the names of the rows")):
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"the state {repeated[0]!r:.40} appears twice", place=where)
    if rows is None or columns is None:
        return rows or columns, in_order
    for spelling in (str, str.casefold):
        index = {spelling(name): state for state, name in enumerate(rows)}
        if len(index) == len(rows) and index.keys() == set(map(spelling, columns)):
            return rows, [index[spelling(name)] for name in columns]
    # pandas and R number the side that has no names.
    if set(rows).isdisjoint(columns):
        for numbered, named in ((columns, rows), (rows, columns)):
            if _is_numbering(numbered):
                return named, in_order
    cause = f"the columns are named {listed(columns)}, but the rows {listed(rows)}"
    raise InputError(cause, place=place)


def _is_numbering(names: list[str]) -> bool:
    return any(
        names == [f"{prefix}{first + index}" for index in range(len(names))]
        for prefix, first in (("", 0), ("", 1), ("V", 1), ("X", 1))
    )


def _entries(grid: Grid, targets: Sequence[int]) -> tuple[Entries, int]:
    """The non-zero weights, and the number of empty cells."""
    entries: Entries = {}
    blanks = 0
    for source, row in enumerate(grid.rows):
        for column, target in zip(grid.columns, targets, strict=True):
            cell = row.cells[column]
            blanks += not cell
            if cell not in ("", "0", "0.0"):
                place = f"{row.place}, column {column + 1}"
                if weight := require_non_negative(cell_number(cell, place), place):
                    entries[source, target] = weight
        require_few_weights(len(entries))
    return entries, blanks

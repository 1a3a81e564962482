"""A Markov chain as a table: a matrix, with or without the names of its states, or its edges."""

import re
from collections import Counter
from collections.abc import Sequence

from flint import fmpq

from verified_spectral.checker.inputs.edges import Edges
from verified_spectral.checker.inputs.model import Entries
from verified_spectral.common.errors import InputError
from verified_spectral.formats.cells import unguarded
from verified_spectral.formats.data.symbols import in_order
from verified_spectral.formats.models.grid import BLANKS, Grid, find_grid
from verified_spectral.formats.models.normalisation import require_few_weights
from verified_spectral.formats.models.rounding import require_non_negative
from verified_spectral.formats.models.written_chain import WrittenChain
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import Header, Table, cell_number, find_header
from verified_spectral.formats.text import as_whole, folded, listed, shortened

_ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("state", "next_state"),
    ("var1", "var2"),
)
_WEIGHTS = {"weight", "probability", "prob", "p", "count", "n", "freq"}


def read_chain_table(source: Source) -> WrittenChain:
    table = Table(source)
    for position, row in enumerate(table.top[:20]):
        heads = {cell.casefold() for cell in row.cells if cell}
        if ends := next((pair for pair in _ENDS if set(pair) < heads), None):
            weights = heads - set(ends) if len(heads) == 3 else heads & _WEIGHTS
            if len(weights) == 1:
                header = find_header(table.top[position:], [*ends, *weights])
                return _read_edges(table, header)
    grid = find_grid(table.rows())
    rows = grid.rows
    names, targets = _match_names(grid)
    names = names and list(map(shortened, names))
    entries, blanks = _entries(grid, targets)
    notices = [f"Read the empty cells and dashes ({blanks:,}) as 0."] if blanks else []
    return WrittenChain(
        Edges.of([entries]),
        len(rows),
        names,
        place=lambda state: f"row {names[state] if names else state!r:.40} ({rows[state].place})",
        hint="empty cells count as 0" if blanks else "",
        notices=grid.notices + notices,
    )


def _read_edges(table: Table, header: Header) -> WrittenChain:
    edges: dict[tuple[str, str], fmpq] = {}
    for row in table.rows():
        if row.line > header.row.line and (fields := header.fields(row, required=header.columns)):
            source, target, weight = map(unguarded, fields.values())
            if (source, target) in edges:
                raise InputError(
                    f"the edge {listed([source, target])} appears twice", place=row.place
                )
            edges[source, target] = _weight(weight, row.place, source == target)
            require_few_weights(len(edges))
    names = in_order({name for edge in edges for name in edge})
    index = {name: state for state, name in enumerate(names)}
    entries = {(index[source], index[target]): weight for (source, target), weight in edges.items()}
    return WrittenChain(
        Edges.of([entries]), len(names), names, place=lambda n: f"the edges from {names[n]!r:.40}"
    )


def _weight(cell: str, place: str, on_diagonal: bool) -> fmpq:
    """A generator of rates has a negative diagonal, which is judged later."""
    weight = cell_number(cell, place)
    return weight if on_diagonal else require_non_negative(weight, place)


def _match_names(grid: Grid) -> tuple[list[str] | None, Sequence[int]]:
    """The states' names in the order of the rows, and each column's state."""
    rows, columns, in_order = grid.row_names, grid.column_names, range(len(grid.rows))
    place = grid.header.place if grid.header else None
    for names, where in ((columns, place), (rows, "the names of the rows")):
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"the state {repeated[0]!r:.40} appears twice", place=where)
    if rows is None or columns is None:
        return rows or columns, in_order
    for spelling in (str, folded, as_whole, _as_in_r):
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


def _as_in_r(name: str) -> str:
    """R makes a column's name an identifier: "light rain" becomes light.rain, and "2" X2."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def _is_numbering(names: list[str]) -> bool:
    return any(
        list(map(as_whole, names)) == [f"{prefix}{first + index}" for index in range(len(names))]
        for prefix, first in (("", 0), ("", 1), ("V", 1), ("X", 1))
    )


def _entries(grid: Grid, targets: Sequence[int]) -> tuple[Entries, int]:
    """The non-zero weights, and the number of empty cells."""
    entries: Entries = {}
    blanks = 0
    for source, row in enumerate(grid.rows):
        for column, target in zip(grid.columns, targets, strict=True):
            cell = row.cells[column]
            blanks += cell in BLANKS
            if cell not in (*BLANKS, "0", "0.0"):
                place = f"{row.place}, column {column + 1}"
                if weight := _weight(cell, place, source == target):
                    entries[source, target] = weight
        require_few_weights(len(entries))
    return entries, blanks

"""Logs: CSV with the columns observation and action, and optionally state and probability."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from verified_spectral.automata.log import Log, fault
from verified_spectral.automata.step_model import checked_pairs
from verified_spectral.checker.inputs.limits import MAX_CONTROLLED_STATES
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike, writing
from verified_spectral.core.matrices import to_float
from verified_spectral.formats.data.array_trajectory import is_array_name
from verified_spectral.formats.data.symbols import in_order
from verified_spectral.formats.recognition import Format, recognise
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import TOP_ROWS, Row, Table, cell_number, find_header
from verified_spectral.formats.text import listed, naming, natural
from verified_spectral.numerics.trajectories import IndexArray

MAX_ROWS = 50_000_000

_REQUIRED, _OPTIONAL = ("observation", "action"), ("state", "probability")
_WHOLE_AS_DECIMAL = re.compile(r"([0-9]+)[.,]0+")


def is_log(path: PathLike) -> bool:
    """Whether the file is a log. A pipe is not looked into, since it can be read only once."""
    if not os.path.isfile(path):
        return False
    return recognise(Source(path, streamed=True), by_suffix=False) is Format.LOG


def read_log(path: PathLike) -> Log:
    with naming(path):
        source = Source(path, streamed=True)
        table = Table(source, otherwise=" ")
        top = list(islice(table.rows(), TOP_ROWS))
        position, columns = find_header(top, _REQUIRED, _OPTIONAL)
        header = top[position]
        steps = _Steps(len(header.cells), columns)

        def step(row: Row) -> int | None:
            is_comment = row.cells[0].startswith("#") and len(row.cells) != len(header.cells)
            return None if is_comment else steps.add(row.cells, row.place)

        rows = islice(table.converted(step, after=header.line), MAX_ROWS + 1)
        lines, kinds = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2).T
        if not 0 < len(lines) <= MAX_ROWS:
            raise InputError(f"expected 1 to {MAX_ROWS:,} rows to follow", place=header.place)
        log = steps.log(kinds, lines.copy(), source.name)
        return replace(log, notices=(*source.notices, *log.notices))


def has_columns(table: object) -> bool:
    """Whether it is a dictionary of columns, or a data frame, with those of a log."""
    names = table if isinstance(table, Mapping) else getattr(table, "columns", ())
    return all(name in names for name in _REQUIRED)


def log_from_columns(table: Any) -> Log:
    present = [name for name in (*_REQUIRED, *_OPTIONAL) if name in table]
    columns = [np.asarray(table[name], dtype=object) for name in present]
    if any(column.shape != (columns[0].size,) for column in columns) or not columns[0].size:
        raise InputError("its columns must be lists of one length, not 0", place="trajectory")
    steps = _Steps(len(present), {name: index for index, name in enumerate(present)})
    # A value that differs from itself is NaN, which data frames put in empty cells.
    texts = (("" if x is None or x != x else str(x) for x in column) for column in columns)
    rows = enumerate(zip(*texts, strict=True), start=1)
    return steps.log(np.array([steps.add(row, f"row {n}") for n, row in rows]), None, None)


class _Steps:
    """The different steps of a log, each checked where it first appears."""

    def __init__(self, width: int, columns: dict[str, int]) -> None:
        self._width, self._columns = width, columns
        self._index: dict[tuple[str, ...], int] = {}
        self._steps: list[tuple[str, str, int, float]] = []

    def add(self, row: tuple[str, ...], place: str) -> int:
        if any(row[self._width :]):
            raise InputError(f"it has {len(row)} cells, and the header {self._width}", place=place)
        cells = tuple(row[c] if c < len(row) else "" for c in self._columns.values())
        if cells not in self._index:
            self._steps.append(_parse_step(dict(zip(self._columns, cells, strict=True)), place))
            self._index[cells] = len(self._index)
        return self._index[cells]

    def log(self, steps: IndexArray, lines: IndexArray | None, source: str | None) -> Log:
        seen, taken, states, probabilities = zip(*self._steps, strict=True)
        (observations, rows), (actions, columns) = _numbered(seen), _numbered(taken)
        checked_pairs(observations, actions)
        log = Log(
            observations,
            actions,
            (rows * len(actions) + columns)[steps],
            np.array(states)[steps] if self._filled("state", states) else None,
            np.array(probabilities)[steps] if self._filled("probability", probabilities) else None,
            source,
            lines,
            (*_lookalikes(observations), *_lookalikes(actions)),
        )
        for column, values in zip(_OPTIONAL, (log.states, log.probabilities), strict=True):
            if values is not None and values.min() < 0:
                raise fault(log, int(values.argmin()), f"the {column} is missing")
        return log

    def _filled(self, column: str, values: Sequence[float]) -> bool:
        return column in self._columns and max(values) >= 0


def _parse_step(cells: dict[str, str], place: str) -> tuple[str, str, int, float]:
    """An empty state or probability is −1."""
    for column in _REQUIRED:
        if not cells[column]:
            raise InputError(f"the {column} is missing", place=place)
    if all(cells[column].casefold() == column for column in _REQUIRED):
        raise InputError("the header appears again; a log holds one trajectory", place=place)
    state, probability = -1, -1.0
    if text := cells.get("state"):
        whole = _WHOLE_AS_DECIMAL.fullmatch(text)
        state = natural(
            whole[1] if whole else text, "the controller's state", MAX_CONTROLLED_STATES, place
        )
    if text := cells.get("probability"):
        number = cell_number(text, place)
        if not 0 <= number <= 1:
            raise InputError(f"the probability {text:.40} is not from 0 to 1", place=place)
        probability = to_float(number)
    return cells["observation"], cells["action"], state, probability


def _lookalikes(names: Sequence[str]) -> Iterator[str]:
    """Notices, since a slip of the keyboard would otherwise add a name and shift every weight."""
    spellings: dict[str, list[str]] = {}
    for name in names:
        plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        spellings.setdefault(plain, []).append(name)
    for group in spellings.values():
        if len(group) > 1:
            yield f"The names {listed(group)} look alike, but are read as different."


def _numbered(column: Sequence[str]) -> tuple[tuple[str, ...], IndexArray]:
    names = in_order(set(column))
    index = {name: position for position, name in enumerate(names)}
    return names, np.array([index[name] for name in column], dtype=np.int64)


def write_log(path: PathLike, chunks: Iterable[Log]) -> None:
    """Writes simulated chunks, in which the state and the symbol determine the probability."""
    if is_array_name(path):
        raise InputError("a log is a table, not an array; write a .csv file", file=path)
    with writing(path) as stream:
        stream.write(_csv_line((*_REQUIRED, *_OPTIONAL)))
        for log in chunks:
            if log.states is None or log.probabilities is None:
                raise ValueError("a simulated log has states and probabilities")
            codes = log.states * len(log.observations) * len(log.actions) + log.symbols
            _, examples, kinds = np.unique(codes, return_index=True, return_inverse=True)
            lines = [
                _csv_line((*log.pair(step), int(log.states[step]), float(log.probabilities[step])))
                for step in examples
            ]
            stream.write(b"".join(np.array(lines, dtype=object)[kinds]))


def _csv_line(cells: Sequence[object]) -> bytes:
    line = io.StringIO()
    # Quoting whatever could be taken for a delimiter lets the reader tell which one is meant.
    awkward = any(re.search(r"[\t;|#]", str(cell)) for cell in cells)
    writer = csv.writer(
        line, lineterminator="\n", quoting=csv.QUOTE_ALL if awkward else csv.QUOTE_MINIMAL
    )
    writer.writerow(cells)
    return line.getvalue().encode()

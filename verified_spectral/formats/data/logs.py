"""Logs: CSV with the columns observation and action, and optionally state and probability."""

import os
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from verified_spectral.automata.log import Log, fault
from verified_spectral.automata.step_model import checked_pairs
from verified_spectral.checker.inputs.limits import MAX_CONTROLLED_STATES
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike, writing
from verified_spectral.core.matrices import to_float
from verified_spectral.formats.cells import csv_text, delimiter_for, unguarded
from verified_spectral.formats.data.symbols import cell_text, in_order, name_notices
from verified_spectral.formats.limits import MAX_ROWS
from verified_spectral.formats.options import chosen
from verified_spectral.formats.recognition import Format, recognise
from verified_spectral.formats.tables import Header, Row, Table, cell_number, find_header
from verified_spectral.formats.text import as_whole, naming, natural, shortened
from verified_spectral.numerics.trajectories import IndexArray

_REQUIRED, _OPTIONAL = ("observation", "action"), ("state", "probability")


def is_log(path: PathLike) -> bool:
    """Whether the file is a log. A pipe is not looked into, since it can be read only once."""
    is_plain = not os.path.isfile(path) or chosen().column is not None
    return not is_plain and recognise(path, is_data=True)[1] is Format.LOG


def read_log(path: PathLike) -> Log:
    """The steps, in episodes if the option `group_by` names their column."""
    with naming(path):
        source, found = recognise(path, is_data=True)
        if found not in (Format.LOG, Format.TEXT):
            raise found.refusal("a log of actions")
        table = Table(source)
        steps = _Steps(find_header(table.top, _REQUIRED, _OPTIONAL))
        lines, kinds = array("q"), array("q")
        for first, run in table.converted(steps.add, after=steps.header.row.line):
            lines.fromlist(list(range(first, first + len(run))))
            kinds.fromlist(run)
            if len(lines) > MAX_ROWS:
                break
        if not 0 < len(lines) <= MAX_ROWS:
            raise InputError(f"expected 1 to {MAX_ROWS:,} rows below the header")
        log = steps.log(np.asarray(kinds), np.asarray(lines), source.name)
        return replace(log, notices=(*source.notices, *log.notices))


def has_columns(table: object) -> bool:
    """Whether it is a dictionary of columns, or a data frame, with those of a log."""
    names = table if isinstance(table, Mapping) else getattr(table, "columns", ())
    return chosen().column is None and all(name in names for name in _REQUIRED)


def log_from_columns(table: Any) -> Log:
    """As `read_log`, from a dictionary of columns or a data frame."""
    steps = _Steps(find_header([Row(0, tuple(map(str, table)))], _REQUIRED, _OPTIONAL))
    used = steps.header.columns
    columns = [np.asarray(table[list(table)[column]], dtype=object) for column in used.values()]
    if any(column.shape != (columns[0].size,) for column in columns) or not columns[0].size:
        raise InputError("its columns must be lists of one length, not 0", place="trajectory")
    texts = (map(cell_text, column) for column in columns)
    rows = (dict(zip(used, cells, strict=True)) for cells in zip(*texts, strict=True))
    kinds = [steps.add_fields(fields, f"row {n}") for n, fields in enumerate(rows, start=1)]
    return steps.log(np.array(kinds), None, None)


class _Steps:
    """The different steps of a log, each checked where it first appears."""

    def __init__(self, header: Header) -> None:
        self.header = header
        if (group := chosen().group_by) is not None:
            header.columns["episode"] = header.position(group)
        self._notices = header.unread_notices()
        self._index: dict[tuple[str, ...], int] = {}
        self._steps: list[tuple[str, str, int, float, int]] = []
        self._episodes: dict[str, int] = {}

    def add(self, row: Row) -> int | None:
        if (fields := self.header.fields(row)) is None:
            return None
        return self.add_fields({name: unguarded(cell) for name, cell in fields.items()}, row.place)

    def add_fields(self, fields: dict[str, str], place: str) -> int:
        if (cells := tuple(fields.values())) not in self._index:
            episode = self._episodes.setdefault(fields.get("episode", ""), len(self._episodes))
            self._steps.append((*_parse_step(fields, place), episode))
            self._index[cells] = len(self._index)
        return self._index[cells]

    def log(self, steps: IndexArray, lines: IndexArray | None, source: str | None) -> Log:
        seen, taken, states, probabilities, episodes = zip(*self._steps, strict=True)
        (observations, rows), (actions, columns) = _numbered(seen), _numbered(taken)
        checked_pairs(observations, actions)
        owners = np.array(episodes)[steps]
        order = np.argsort(owners, kind="stable") if max(episodes) else slice(None)
        steps = steps[order]
        log = Log(
            observations,
            actions,
            (rows * len(actions) + columns)[steps],
            np.array(states)[steps] if max(states) >= 0 else None,
            np.array(probabilities)[steps] if max(probabilities) >= 0 else None,
            source,
            None if lines is None else lines[order],
            (*self._notices, *name_notices(observations), *name_notices(actions)),
            tuple(np.cumsum(np.bincount(owners))[:-1].tolist()),
        )
        for column, values in zip(_OPTIONAL, (log.states, log.probabilities), strict=True):
            if values is not None and values.min() < 0:
                raise fault(log, int(values.argmin()), f"the {column} is missing")
        return log


def _parse_step(cells: dict[str, str], place: str) -> tuple[str, str, int, float]:
    """An empty state or probability is −1."""
    for column in (*_REQUIRED, "episode"):
        if cells.get(column) == "":
            raise InputError(f"the {column} is missing", place=place)
    state, probability = -1, -1.0
    if text := cells.get("state"):
        state = natural(as_whole(text), "the controller's state", MAX_CONTROLLED_STATES, place)
    if text := cells.get("probability"):
        if not 0 <= (number := cell_number(text, place)) <= 1:
            raise InputError(f"the probability {text:.40} is not from 0 to 1", place=place)
        probability = to_float(number)
    return cells["observation"], cells["action"], state, probability


def _numbered(column: Sequence[str]) -> tuple[tuple[str, ...], IndexArray]:
    """The names, and each cell's. Spellings such as 1 and 1.0, or two of an accent, are one."""
    plain = {cell: as_whole(unicodedata.normalize("NFC", cell)) for cell in set(column)}
    spellings = Counter(plain.values())
    meant = {cell: name if spellings[name] > 1 else shortened(cell) for cell, name in plain.items()}
    index = {name: position for position, name in enumerate(in_order(set(meant.values())))}
    return tuple(index), np.array([index[meant[cell]] for cell in column], dtype=np.int64)


def write_log(path: PathLike, chunks: Iterable[Log]) -> None:
    """Writes simulated chunks, in which the state and the symbol determine the probability."""
    delimiter = delimiter_for(path)
    with writing(path) as stream:
        stream.write(csv_text([(*_REQUIRED, *_OPTIONAL)], delimiter).encode())
        for log in chunks:
            if log.states is None or log.probabilities is None:
                raise ValueError("a simulated log has states and probabilities")
            codes = log.states * len(log.observations) * len(log.actions) + log.symbols
            _, examples, kinds = np.unique(codes, return_index=True, return_inverse=True)
            rows = (
                (*log.pair(n), int(log.states[n]), float(log.probabilities[n])) for n in examples
            )
            lines = np.array([csv_text([row], delimiter).encode() for row in rows], dtype=object)
            stream.write(b"".join(lines[kinds]))

"""Cassandra's .pomdp format. Rewards and the discount are checked for form, then ignored."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from flint import fmpq

from verified_spectral.automata.environment import Environment, Row, pomdp_environment
from verified_spectral.automata.step_model import checked_names, checked_pairs
from verified_spectral.checker.inputs.limits import MAX_CONTROLLED_STATES
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Origin
from verified_spectral.formats.limits import MAX_CELLS, MAX_WEIGHTS
from verified_spectral.formats.models.pomdp_syntax import Statement, Word, fault, parse_statements
from verified_spectral.formats.models.rounding import Rounding, require_non_negative
from verified_spectral.formats.text import listed, natural

_exact = lru_cache(maxsize=4_096)(exact)


def parse_pomdp(text: str, *, strict: bool = False) -> Environment:
    statements = list(parse_statements(text))
    declared = _declarations(statements)
    states, actions = _Names("state", declared), _Names("action", declared)
    # Without observations, the format describes a fully observed process.
    hidden = "observations" in declared or any(s.heading == "O" for s in statements)
    observations = _Names("observation", declared) if hidden else states
    checked_pairs(observations.names, actions.names, len(states))
    rounding = Rounding(strict=strict)
    start = _start(declared.get("start"), states, rounding)
    tables = {
        "T": _Table("T", actions, states, states, start),
        "O": _Table("O", actions, states, observations, None),
    }
    for statement in statements:
        if statement.heading in tables:
            tables[statement.heading].apply(statement)
        elif statement.heading == "R":
            _check_reward(statement, len(states), len(observations))
    moves = tables["T"].distributions(rounding)
    revealed: list[Row] = [{state: fmpq(1)} for state in range(len(states))]
    sensors = tables["O"].distributions(rounding) if hidden else [revealed] * len(actions)
    notices = () if hidden else ("The file has no observations, so each step shows the state.",)
    return pomdp_environment(
        observations.names,
        actions.names,
        [start.get(state, fmpq(0)) for state in range(len(states))],
        moves,
        sensors,
        Origin(None, notices + rounding.notices, rounding.repaired),
    )


def _declarations(statements: Sequence[Statement]) -> dict[str, Statement]:
    declared: dict[str, Statement] = {}
    is_preamble = True
    for statement in statements:
        name = statement.heading.split()[0]
        is_preamble &= not statement.selectors and name != "start"
        if statement.selectors:
            continue
        # In the preamble a later line wins, as in pomdp-solve.
        if name in declared and not is_preamble:
            raise fault(statement, f"'{name}:' already appears on line {declared[name].line}")
        if not (values := statement.values(1)):
            raise fault(statement, f"nothing follows '{statement.heading}:'")
        if name in ("discount", "values") and len(values) > 1:
            raise fault(values[1], f"'{name}:' takes one value, not {values[1].text!r:.40} too")
        declared[name] = statement
    return declared


class _Names:
    """The states, actions or observations, which entries select by name or by position."""

    def __init__(self, noun: str, declared: dict[str, Statement]) -> None:
        if f"{noun}s" not in declared:
            raise InputError(f"it has no '{noun}s:' line")
        statement = declared[f"{noun}s"]
        words, place = (
            [word.text for word in statement.values(MAX_CONTROLLED_STATES)],
            f"line {statement.line}",
        )
        if len(words) == 1 and words[0][0].isdecimal():
            count = natural(words[0], f"the number of {noun}s", MAX_CONTROLLED_STATES + 1, place)
            words = [str(position) for position in range(count)]
        self.noun, self.names = noun, checked_names(words, place)
        self._index = {str(position): position for position in range(len(words))}
        self._index |= {name: position for position, name in enumerate(words)}

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, word: str) -> bool:
        return word in self._index

    def select(self, word: Word) -> Sequence[int]:
        if word.text == "*":
            return range(len(self))
        if word.text not in self._index:
            known = listed(self.names)
            raise fault(word, f"there is no {self.noun} {word.text!r:.40}; they are {known}")
        return (self._index[word.text],)


def _uniform(support: Sequence[int]) -> dict[int, fmpq]:
    return dict.fromkeys(support, fmpq(1, len(support)))


def _number(word: Word) -> fmpq:
    try:
        return _exact(word.text)
    except InputError as error:
        raise fault(word, error.cause) from None


def _row(words: Sequence[Word]) -> dict[int, fmpq]:
    return {
        column: require_non_negative(value, f"line {word.line}")
        for column, word in enumerate(words)
        if (value := _number(word))
    }


def _start(statement: Statement | None, states: _Names, rounding: Rounding) -> dict[int, fmpq]:
    everywhere = range(len(states))
    if statement is None:
        return _uniform(everywhere)
    words = statement.values(MAX_CONTROLLED_STATES)
    if statement.heading == "start" and not (len(words) == 1 and words[0].text in states):
        if [word.text.lower() for word in words] == ["uniform"]:
            return _uniform(everywhere)
        if all(word.text[0] in "0123456789.+-" for word in words):
            row = _row(_numbers(statement, len(states)))
            return rounding.sparse_row(row, f"line {statement.line} (start)")
    chosen = {
        state for word in {w.text: w for w in words}.values() for state in states.select(word)
    }
    support = sorted(set(everywhere) - chosen if statement.heading == "start exclude" else chosen)
    if not support:
        raise fault(statement, "it excludes every state")
    return _uniform(support)


class _Table:
    """T or O: a distribution for each action and state. Later entries overwrite earlier ones."""

    def __init__(
        self, name: str, actions: _Names, states: _Names, columns: _Names, start: Row | None
    ) -> None:
        self._name, self._start = name, start
        self._actions, self._states, self._columns = actions, states, columns
        self._rows: dict[tuple[int, int], dict[int, fmpq]] = {}
        self._lines: dict[tuple[int, int], int | None] = {}
        self._written = 0

    def apply(self, statement: Statement) -> None:
        if len(statement.selectors) > 3:
            raise fault(statement, f"'{self._name}:' takes at most three names")
        action, *rest = statement.selectors
        actions = self._actions.select(action)
        states = self._states.select(rest[0]) if rest else range(len(self._states))
        if len(rest) == 2:
            self._set_entries(statement, actions, states)
            return
        for state, row, line in self._whole_rows(statement, states):
            self._count(statement, len(actions) * (len(row) + 1))
            for key in ((action, state) for action in actions):
                self._rows[key], self._lines[key] = dict(row), line

    def _set_entries(
        self, statement: Statement, actions: Sequence[int], states: Sequence[int]
    ) -> None:
        columns = self._columns.select(statement.selectors[2])
        value = _row(_numbers(statement, 1)).get(0)
        self._count(statement, len(actions) * len(states) * (len(columns) if value else 1))
        for key in ((action, state) for action in actions for state in states):
            row = self._rows.setdefault(key, {})
            self._lines[key] = statement.line
            if value:
                row.update(dict.fromkeys(columns, value))
            elif len(columns) > 1:
                row.clear()
            else:
                row.pop(columns[0], None)

    def _whole_rows(
        self, statement: Statement, states: Sequence[int]
    ) -> Iterator[tuple[int, Row, int | None]]:
        words, width = statement.values(1), len(self._columns)
        keyword = words[0].text.lower() if len(words) == 1 else None
        if keyword == "identity":
            if width != len(self._states):
                raise fault(statement, "'identity' needs as many observations as states")
            return ((state, {state: fmpq(1)}, statement.line) for state in states)
        if keyword == "uniform":
            row: Row = _uniform(range(width))
        elif keyword == "reset" and self._start is not None:
            row = self._start
        elif len(statement.selectors) == 2:
            row = _row(_numbers(statement, width))
        else:
            words = _numbers(statement, width * len(states))
            parts = ((state, words[state * width : (state + 1) * width]) for state in states)
            return ((state, _row(part), part[0].line) for state, part in parts)
        return ((state, row, words[0].line) for state in states)

    def _count(self, statement: Statement, entries: int) -> None:
        self._written += entries
        if self._written > MAX_WEIGHTS:
            raise fault(statement, f"the file sets more than {MAX_WEIGHTS:,} probabilities")

    def distributions(self, rounding: Rounding) -> list[list[Row]]:
        return [
            [self._distribution(action, state, rounding) for state in range(len(self._states))]
            for action in range(len(self._actions))
        ]

    def _distribution(self, action: int, state: int, rounding: Rounding) -> Row:
        row = f"{self._name}: {self._actions.names[action]:.40} : {self._states.names[state]:.40}"
        if (action, state) not in self._rows:
            raise InputError("no statement gives these probabilities", place=row)
        place = f"line {self._lines[action, state]} ({row})"
        return rounding.sparse_row(self._rows[action, state], place)


def _numbers(statement: Statement, *counts: int) -> list[Word]:
    """The statement's values, whose number must be one of `counts`."""
    if (most := max(counts)) > MAX_CELLS and len(statement.body.text) > 2 * MAX_CELLS:
        raise fault(statement, f"it may have {MAX_CELLS:,} numbers")
    words = statement.values(most)
    if len(words) not in counts:
        # A word among the numbers says more than their count does.
        _require_numbers(words)
        wanted = " or ".join(f"{count:,}" for count in sorted(set(counts)))
        noun = "number" if wanted == "1" else "numbers"
        found = "more" if len(words) > most else f"{len(words):,}"
        cause = f"expected {wanted} {noun} after this '{statement.heading}:', found {found}"
        raise fault(statement, cause)
    return words


def _require_numbers(words: Sequence[Word]) -> None:
    for word in words:
        if word.text.lower().lstrip("+-") not in ("inf", "infinity"):
            _number(word)


def _check_reward(statement: Statement, states: int, observations: int) -> None:
    """So that a damaged T or O cannot pass for the tail of a reward."""
    if len(statement.selectors) > 4:
        raise fault(statement, "'R:' takes at most four names")
    open_axes = 3 - len(statement.selectors)
    counts = (states**open_axes, states**open_axes * observations) if open_axes >= 0 else (1,)
    _require_numbers(_numbers(statement, 1, *counts))

"""The explicit transition files of PRISM and Storm, and the label files that give their start."""

import re
from collections.abc import Iterator
from pathlib import Path

from verified_spectral.automata.automaton import Automaton
from verified_spectral.checker.arithmetic.graph import distances
from verified_spectral.checker.inputs.limits import MAX_STATES
from verified_spectral.checker.inputs.model import Entries
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import beside
from verified_spectral.formats.limits import MAX_WEIGHTS
from verified_spectral.formats.models.chain import chain_automaton
from verified_spectral.formats.models.normalisation import require_few_weights, with_notices
from verified_spectral.formats.models.rounding import Rounding, require_non_negative
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import cell_number
from verified_spectral.formats.text import listed, naming, natural, numbered_lines

_OTHER_KINDS = {
    "ctmc": "a continuous-time chain (CTMC), whose weights are rates; export its embedded chain",
    "mdp": "a decision process (MDP); export the chain that a strategy induces",
    "pomdp": "a POMDP; write it as a .pomdp file",
    "ma": "a Markov automaton, not a discrete-time chain",
}
_KIND_COMMENT = re.compile(r"#\s*Transitions\s*\((\w+)\)", re.IGNORECASE)
_ACTION = re.compile(r"[^\W\d]\w*|\[\w*\]")


def read_tra(file: Source, rounding: Rounding) -> Automaton:
    lines = _content_lines(file.text())
    declared_states, declared_steps = _header(*next(lines, (1, [])))
    entries: Entries = {}
    first_line: dict[int, int] = {}
    seen: set[tuple[int, int, str]] = set()
    for number, tokens in lines:
        place = f"line {number}"
        source = natural(tokens[0], "a state", declared_states or MAX_STATES, place)
        first_line.setdefault(source, number)
        for written_target, chance, action in _steps(tokens[1:], place):
            target = natural(written_target, "a state", declared_states or MAX_STATES, place)
            if (source, target, action) in seen:
                raise InputError(f"the step from {source} to {target} appears twice", place=place)
            require_few_weights(len(seen) + 1)
            seen.add((source, target, action))
            weight = require_non_negative(cell_number(chance, place), place)
            entries[source, target] = entries.get((source, target), 0) + weight
    if declared_steps not in (None, len(seen)):
        raise InputError(f"its header declares {declared_steps} steps, but it has {len(seen)}")
    if not entries:
        raise InputError("it has no steps")
    states = declared_states or 1 + max(map(max, entries))
    starts, notices = _starts(file.name, states)
    _require_rows(entries, states, starts)
    chain = chain_automaton(
        entries,
        states,
        rounding,
        starts=starts,
        place=lambda state: f"state {state} (line {first_line[state]})",
        hint="if these are the rates of a CTMC, export its embedded chain",
    )
    return with_notices(chain, notices)


def _content_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in numbered_lines(text):
        if (kind := _KIND_COMMENT.match(line)) and kind[1].lower() != "dtmc":
            other = _OTHER_KINDS.get(kind[1].lower(), f"a {kind[1]:.20}, not a DTMC")
            raise InputError(f"it holds {other}", place=f"line {number}")
        if tokens := line.partition("#")[0].split():
            yield number, tokens


def _header(number: int, tokens: list[str]) -> tuple[int | None, int | None]:
    """PRISM's counts of states and steps. Storm names the kind of model instead."""
    place, line = f"line {number}", " ".join(tokens).lower()
    if line == "dtmc":
        return None, None
    if line in _OTHER_KINDS:
        raise InputError(f"it holds {_OTHER_KINDS[line]}", place=place)
    if re.fullmatch(r"[1-9]\d* \d+ \d+", line):
        raise InputError(f"its three counts are those of {_OTHER_KINDS['mdp']}", place=place)
    if len(tokens) != 2:
        cause = f"expected 'dtmc' or the counts of states and steps, found {line!r:.40}"
        raise InputError(cause, place=place)
    return (
        natural(tokens[0], "a number of states", MAX_STATES + 1, place),
        natural(tokens[1], "a number of steps", MAX_WEIGHTS + 1, place),
    )


def _steps(tokens: list[str], place: str) -> list[tuple[str, str, str]]:
    """(target, probability, action) from `j p [action]`, or from a row of `p:j[:action]`."""
    if all(token.count(":") in (1, 2) for token in tokens):
        parts = [[*token.split(":"), ""] for token in tokens]
        return [(target, chance, action) for chance, target, action, *_ in parts]
    if len(tokens) == 2 or (len(tokens) == 3 and _ACTION.fullmatch(tokens[2])):
        return [(tokens[0], tokens[1], "".join(tokens[2:]))]
    raise InputError("expected 'from to probability', then at most an action's name", place=place)


def _require_rows(entries: Entries, states: int, starts: list[int] | None) -> None:
    successors: list[list[int]] = [[] for _ in range(states)]
    for (source, target), weight in entries.items():
        if weight:
            successors[source].append(target)
    reached = distances(successors, starts or range(states))
    if stuck := sorted(state for state in reached if not successors[state]):
        raise InputError(
            f"these states have no row (deadlocks): {listed(stuck)}; give each a step to itself"
        )


def _starts(path: str, states: int) -> tuple[list[int] | None, list[str]]:
    """The states labelled `init` in the `.lab` file beside `path`, and notices."""
    if (labels := beside(path, ".lab")) is None:
        name = Path(path.removesuffix(".gz")).stem
        return None, [f"There is no {name}.lab, so the chain starts uniformly."]
    with naming(labels):
        source = Source(labels)
        starts = sorted(set(_initial_states(source.text(), states)))
        if not starts:
            raise InputError("no state is labelled 'init'")
    where = "in state" if len(starts) == 1 else "uniformly on the states"
    notice = f"The chain starts {where} {listed(starts)}, as {Path(labels).name} says."
    return starts, [*source.notices, notice]


def _initial_states(text: str, states: int) -> Iterator[int]:
    # PRISM numbers its labels in the first line; Storm declares their names between comments.
    numbered = re.search(r'\b(\d+)="init"', text)
    label = numbered[1] if numbered else "init"
    declaring = False
    for number, line in numbered_lines(text):
        if line.startswith("#"):
            declaring = line.upper().startswith("#DECLARATION")
        elif not declaring and "=" not in line:
            state, *labels = line.replace(":", " ").split() or [line]
            index = natural(state, "a state", states, f"line {number}")
            if label in labels:
                yield index

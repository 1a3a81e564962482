"""The explicit transition files of PRISM and Storm, and the label files that give their start."""

import re
from array import array
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton
from verified_spectral.checker.arithmetic.graph import distances
from verified_spectral.checker.inputs.edges import Edges, Indices
from verified_spectral.checker.inputs.limits import MAX_STATES
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import beside
from verified_spectral.formats.limits import MAX_WEIGHTS
from verified_spectral.formats.models.chain import chain_automaton
from verified_spectral.formats.models.normalisation import require_few_weights, with_notices
from verified_spectral.formats.models.rounding import Rounding, require_non_negative, total_of
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import cell_number
from verified_spectral.formats.text import listed, naming, natural, numbered_lines, split_lines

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
    steps = _read_steps(lines, declared_states or MAX_STATES)
    if declared_steps not in (None, len(steps.lines)):
        count = len(steps.lines)
        raise InputError(f"its header declares {declared_steps} steps, but it has {count}")
    if not len(steps.lines):
        raise InputError("it has no steps")
    states = declared_states or 1 + int(max(steps.sources.max(), steps.targets.max()))
    edges = _merged(steps, states)
    starts, notices = _starts(file.name, states)
    _require_rows(edges, states, starts)
    first_line = np.full(states, steps.lines[-1])
    np.minimum.at(first_line, steps.sources, steps.lines)
    chain = chain_automaton(
        edges,
        states,
        rounding,
        starts=starts,
        place=lambda state: f"state {state} (line {first_line[state]})",
        hint="if these are the rates of a CTMC, export its embedded chain",
    )
    return with_notices(chain, notices)


class _Steps(NamedTuple):
    """A file's steps as written, in columns. An action is a number for its name."""

    lines: Indices
    sources: Indices
    targets: Indices
    actions: Indices
    codes: Indices
    weights: list[fmpq]


def _read_steps(lines: Iterator[tuple[int, list[str]]], states: int) -> _Steps:
    """A large file repeats its states and chances, so each spelling is converted once."""
    weights: list[fmpq] = []
    actions: dict[str, int] = {}
    number = 0

    @cache
    def state(token: str) -> int:
        return natural(token, "a state", states, f"line {number}")

    @cache
    def code(chance: str) -> int:
        place = f"line {number}"
        weights.append(require_non_negative(cell_number(chance, place), place))
        return len(weights) - 1

    flat = array("q")
    for number, tokens in lines:
        source = state(tokens[0])
        for target, chance, name in _steps(tokens[1:], number):
            action = actions.setdefault(name, len(actions))
            flat.extend((number, source, state(target), action, code(chance)))
        require_few_weights(len(flat) // 5)
    numbers, sources, targets, named, codes = np.frombuffer(flat, dtype=np.int64).reshape(-1, 5).T
    return _Steps(numbers, sources, targets, named, codes, weights)


def _merged(steps: _Steps, states: int) -> Edges:
    """One edge for each pair of states: the steps of different actions add up."""
    order = np.lexsort((steps.actions, steps.sources * states + steps.targets))
    sources, targets, codes = steps.sources[order], steps.targets[order], steps.codes[order]
    repeats = (np.diff(sources, prepend=-1) == 0) & (np.diff(targets, prepend=-1) == 0)
    if len(twice := order[repeats & (np.diff(steps.actions[order], prepend=-1) == 0)]):
        step = twice.min()
        cause = f"the step from {steps.sources[step]} to {steps.targets[step]} appears twice"
        raise InputError(cause, place=f"line {steps.lines[step]}")
    weights, firsts = list(steps.weights), np.flatnonzero(~repeats)
    sizes = np.diff(firsts, append=len(order))
    for first, size in zip(firsts[sizes > 1].tolist(), sizes[sizes > 1].tolist(), strict=True):
        terms = [weights[code] for code in codes[first : first + size]]
        weights.append(total_of(terms, f"line {steps.lines[order[first]]}"))
        codes[first] = len(weights) - 1
    symbols = np.zeros_like(firsts)
    return Edges.of_arrays(1, sources[firsts], targets[firsts], symbols, codes[firsts], weights)


def _content_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(split_lines(text), start=1):
        if "#" in line:
            if (kind := _KIND_COMMENT.match(line.strip())) and kind[1].lower() != "dtmc":
                other = _OTHER_KINDS.get(kind[1].lower(), f"a {kind[1]:.20}, not a DTMC")
                raise InputError(f"it holds {other}", place=f"line {number}")
            line = line.partition("#")[0]
        if tokens := line.split():
            yield number, tokens


def _header(number: int, tokens: list[str]) -> tuple[int | None, int | None]:
    """PRISM's counts of states and steps. Storm names the kind of model instead."""
    place, line = f"line {number}", " ".join(tokens).lower()
    if line == "dtmc":
        return None, None
    if line in _OTHER_KINDS:
        raise InputError(f"it holds {_OTHER_KINDS[line]}", place=place)
    if re.fullmatch(r"[1-9]\d*( \d+){2,3}", line):
        kind = _OTHER_KINDS["mdp" if len(tokens) == 3 else "pomdp"]
        raise InputError(f"its counts are those that PRISM gives for {kind}", place=place)
    if len(tokens) != 2:
        cause = f"expected 'dtmc' or the counts of states and steps, found {line!r:.40}"
        raise InputError(cause, place=place)
    return (
        natural(tokens[0], "a number of states", MAX_STATES + 1, place),
        natural(tokens[1], "a number of steps", MAX_WEIGHTS + 1, place),
    )


def _steps(tokens: list[str], line: int) -> list[tuple[str, str, str]]:
    """(target, probability, action) from `j p [action]`, or from a row of `p:j[:action]`."""
    if len(tokens) == 2 and ":" not in tokens[0]:
        return [(tokens[0], tokens[1], "")]
    if all(token.count(":") in (1, 2) for token in tokens):
        parts = [[*token.split(":"), ""] for token in tokens]
        return [(target, chance, action) for chance, target, action, *_ in parts]
    if len(tokens) == 2 or (len(tokens) == 3 and _ACTION.fullmatch(tokens[2])):
        return [(tokens[0], tokens[1], "".join(tokens[2:]))]
    cause = "expected 'from to probability', then at most an action's name"
    raise InputError(cause, place=f"line {line}")


def _require_rows(edges: Edges, states: int, starts: list[int] | None) -> None:
    if np.diff(edges.firsts(states)).all():
        return
    successors = edges.successors(states)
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

"""The explicit transition files of PRISM and Storm."""

import re
from array import array
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verified_spectral.checker.arithmetic.graph import distances
from verified_spectral.checker.inputs.edges import Edges, Indices
from verified_spectral.checker.inputs.limits import MAX_STATES
from verified_spectral.common.errors import InputError
from verified_spectral.formats.limits import MAX_WEIGHTS
from verified_spectral.formats.models.labels import with_label_file
from verified_spectral.formats.models.normalisation import require_few_weights
from verified_spectral.formats.models.rounding import require_non_negative
from verified_spectral.formats.models.written_chain import (
    OTHER_KINDS,
    WrittenChain,
    chain_kind,
    summed_edges,
)
from verified_spectral.formats.options import chosen
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import cell_number
from verified_spectral.formats.text import listed, natural, split_lines

_KIND_COMMENT = re.compile(r"^[ \t]*#[ \t]*Transitions\s*\((\w+)\)", re.IGNORECASE | re.MULTILINE)
_ACTION = re.compile(r"[^\W\d]\w*|\[\w*\]")


def read_tra(file: Source) -> WrittenChain:
    lines = _content_lines(file.text())
    kind = chain_kind(comment[1]) if (comment := _KIND_COMMENT.search(file.head)) else None
    number, header = next(lines, (1, []))
    declared_states = declared_steps = None
    if len(header) == 1 and header[0].lower() in ("dtmc", "ctmc", *OTHER_KINDS):
        kind = chain_kind(header[0], f"line {number}")
    else:
        declared_states, declared_steps = _counts(header, f"line {number}")
    steps = _read_steps(lines, declared_states or MAX_STATES)
    if declared_steps not in (None, len(steps.lines)):
        count = len(steps.lines)
        raise InputError(f"its header declares {declared_steps} steps, but it has {count}")
    if not len(steps.lines):
        raise InputError("it has no steps")
    states = declared_states or 1 + int(max(steps.sources.max(), steps.targets.max()))
    first_line = np.full(states, steps.lines[-1])
    np.minimum.at(first_line, steps.sources, steps.lines)
    chain = WrittenChain(
        _merged(steps, states),
        states,
        kind=kind,
        place=lambda state: f"state {state} (line {first_line[state]})",
    )
    chain = with_label_file(chain, file.name)
    if not (chosen().restart or chosen().ctmc or kind == "ctmc"):
        _require_rows(chain)
    return chain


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
        weight = cell_number(chance, place)
        # A generator of rates has a negative diagonal, which is judged later.
        weights.append(weight if chosen().ctmc else require_non_negative(weight, place))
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
    sources, targets = steps.sources[order], steps.targets[order]
    repeats = (np.diff(sources, prepend=-1) == 0) & (np.diff(targets, prepend=-1) == 0)
    if len(twice := order[repeats & (np.diff(steps.actions[order], prepend=-1) == 0)]):
        step = twice.min()
        cause = f"the step from {steps.sources[step]} to {steps.targets[step]} appears twice"
        raise InputError(cause, place=f"line {steps.lines[step]}")
    columns = steps.sources, steps.targets, np.zeros_like(order), steps.codes
    return summed_edges(1, columns, steps.weights)


def _content_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(split_lines(text), start=1):
        if tokens := line.partition("#")[0].split():
            yield number, tokens


def _counts(tokens: list[str], place: str) -> tuple[int, int]:
    """PRISM's counts of states and steps. Storm names the kind of model instead."""
    line = " ".join(tokens).lower()
    if re.fullmatch(r"[1-9]\d*( \d+){2,3}", line):
        kind = OTHER_KINDS["mdp" if len(tokens) == 3 else "pomdp"]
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


def _require_rows(chain: WrittenChain) -> None:
    if np.diff(chain.edges.firsts(chain.states)).all():
        return
    successors = chain.edges.successors(chain.states)
    reached = distances(successors, chain.starts or range(chain.states))
    if stuck := sorted(state for state in reached if not successors[state]):
        raise InputError(
            f"these states have no row (deadlocks): {listed(stuck)}; "
            "give --restart to start again from them, or give each a step to itself"
        )

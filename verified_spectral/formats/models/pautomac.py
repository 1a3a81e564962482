"""PAutomaC's target machines."""

import re
from collections import defaultdict

from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.automata.structure import source_indices, without_unreachable
from verified_spectral.checker.inputs.limits import MAX_STATES, MAX_SYMBOLS
from verified_spectral.checker.inputs.model import Entries, Model
from verified_spectral.common.errors import InputError
from verified_spectral.formats.models.normalisation import restarted
from verified_spectral.formats.models.rounding import (
    Rounding,
    require_nearly_one,
    require_non_negative,
    shown,
)
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import cell_number
from verified_spectral.formats.text import content_lines, natural

Section = dict[tuple[int, ...], fmpq]

_STATE = ("a state", MAX_STATES)
# One place is kept for the end symbol.
_SYMBOL = ("a symbol", MAX_SYMBOLS - 1)
_INDICES = {"I": [_STATE], "F": [_STATE], "S": [_STATE, _SYMBOL], "T": [_STATE, _SYMBOL, _STATE]}
_HEADING = re.compile(r"([IFST])\s*:\s*(\([a-z, ]*\))?", re.IGNORECASE)
_ENTRY = re.compile(r"\(([^()]*)\)\s*(\S+)")


def read_pautomac(source: Source, rounding: Rounding) -> Automaton:
    """A step's weight is (1 − F[q])·S[q, a]·T[q, a, q′], and F[q] is the chance of stopping."""
    initial, final, emissions, steps = _sections(source.text())
    named = [key[0] for section in (initial, final, emissions, steps) for key in section]
    states = 1 + max(named + [key[2] for key in steps], default=0)
    symbols = 1 + max((key[1] for key in (*emissions, *steps)), default=0)
    start, stop = (
        tuple(section.get((state,), fmpq(0)) for state in range(states))
        for section in (initial, final)
    )
    require_nearly_one(sum(start, fmpq(0)), "section I")
    transitions: list[Entries] = [{} for _ in range(symbols)]
    for (state, symbol, target), chance in steps.items():
        if weight := (1 - stop[state]) * emissions.get((state, symbol), 0) * chance:
            transitions[symbol][state, target] = weight
    alphabet = tuple(map(str, range(symbols)))
    automaton = automaton_of(Model(alphabet, start, stop, tuple(transitions)))
    moving = {state for state in source_indices(without_unreachable(automaton)) if stop[state] < 1}
    _require_distributions(moving, emissions, steps)
    return restarted(automaton, rounding)


def _require_distributions(states: set[int], emissions: Section, steps: Section) -> None:
    """Checked one by one, since a rare symbol's wrong row hardly shows in its state's sum."""
    totals: Section = defaultdict(fmpq)
    for key, chance in (*emissions.items(), *steps.items()):
        totals[key[:-1]] += chance
    for state in sorted(states):
        require_nearly_one(totals[state,], f"section S, state {state}")
    for (state, symbol), chance in emissions.items():
        if chance and state in states:
            require_nearly_one(totals[state, symbol], f"section T, state {state}, symbol {symbol}")


def _sections(text: str) -> list[Section]:
    sections: dict[str, Section] = {}
    name = None
    for number, line in content_lines(text):
        place = f"line {number}"
        if heading := _HEADING.fullmatch(line):
            name = heading[1].upper()
            if name in sections:
                raise InputError(f"the section {name} appears twice", place=place)
            sections[name] = {}
            continue
        entry = _ENTRY.fullmatch(line)
        if name is None or entry is None:
            expected = "a section such as 'I:' or an entry such as '(0) 0.5'"
            raise InputError(f"expected {expected}, found {line!r:.40}", place=place)
        key = _key(entry[1], name, place)
        if key in sections[name]:
            raise InputError(f"({entry[1]:.40}) appears twice in section {name}", place=place)
        chance = require_non_negative(cell_number(entry[2], place), place)
        if name == "F" and chance > 1:
            raise InputError(f"the probability {shown(chance)} is above 1", place=place)
        sections[name][key] = chance
    if missing := [name for name in _INDICES if name not in sections]:
        raise InputError(f"the section {missing[0]} is missing")
    return [sections[name] for name in _INDICES]


def _key(text: str, section: str, place: str) -> tuple[int, ...]:
    tokens, kinds = text.split(","), _INDICES[section]
    if len(tokens) != len(kinds):
        cause = f"expected {len(kinds)} indices in section {section}, found {len(tokens)}"
        raise InputError(cause, place=place)
    return tuple(
        natural(token.strip(), *kind, place) for token, kind in zip(tokens, kinds, strict=True)
    )

"""Counterexamples as short text."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any

from flint import arb, fmpq, fmpq_mat

from verified_spectral.automata.automaton import Automaton
from verified_spectral.core.basis import Basis
from verified_spectral.core.weighted import model_of
from verified_spectral.core.words import count_words_up_to

# A longer fraction is shown as a decimal; the check itself used every digit.
_LONGEST_FRACTION_BITS = 48
_DIGITS = 6


def described(values: Mapping[Any, object]) -> dict[str, str]:
    """A witness, in which each model and basis is Python that builds it."""
    return {str(name): text(value, as_code=True) for name, value in values.items()}


def equations(witness: Mapping[str, str]) -> list[str]:
    return [
        f"{name} {'' if value.startswith(('≈', '∈')) else '= '}{value}"
        for name, value in witness.items()
    ]


def interval_text(low: fmpq, high: fmpq) -> str:
    if low == high:
        return text(low)
    ends = [arb(end).str(_DIGITS, radius=False) for end in (low, high)]
    return f"≈ {ends[0]}" if ends[0] == ends[1] else f"∈ [{ends[0]}, {ends[1]}]"


def text(value: Any, *, as_code: bool = False) -> str:
    """Locks hash the text without `as_code`, so that form must never change."""
    part = partial(text, as_code=as_code)
    if isinstance(value, fmpq) and value.height_bits() > _LONGEST_FRACTION_BITS:
        return text(arb(value))
    if isinstance(value, arb):
        return "0" if value == 0 else f"≈ {value.str(_DIGITS, radius=False)}"
    if as_code and isinstance(value, Automaton | Basis):
        return _automaton_code(value) if isinstance(value, Automaton) else _basis_code(value)
    if isinstance(value, fmpq_mat) or hasattr(value, "tolist"):
        return part(value.tolist())
    if isinstance(value, str):
        return value or '""'
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(part, value))}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{part(key)}: {part(item)}" for key, item in value.items()) + "}"
    if is_dataclass(value) and type(value).__str__ is object.__str__:
        return part({field.name: getattr(value, field.name) for field in fields(value)})
    return str(value)


def _automaton_code(automaton: Automaton) -> str:
    def written(weights: Iterable[fmpq | int]) -> list[int | str]:
        return [int(w) if w == int(w) else str(w) for w in weights]

    model, states = model_of(automaton), range(automaton.states)
    transitions = {
        symbol: [written(entries.get((row, column), 0) for column in states) for row in states]
        for symbol, entries in zip(model.alphabet, model.transitions, strict=True)
    }
    final = "" if all(w == 1 for w in model.final) else f", final={written(model.final)}"
    return (
        f"Automaton(alphabet={list(model.alphabet)}, initial={written(model.initial)}, "
        f"transitions={transitions}{final})"
    )


def _basis_code(basis: Basis) -> str:
    alphabet, sides = list(basis.alphabet), (basis.prefixes, basis.suffixes)
    lengths = [len(side[-1]) for side in sides]
    if [count_words_up_to(len(alphabet), n) for n in lengths] == list(basis.shape):
        return f"Basis.up_to({alphabet}, {lengths[0]}, {lengths[1]})"
    prefixes, suffixes = ([[alphabet[index] for index in word] for word in side] for side in sides)
    return f"Basis({alphabet}, prefixes={prefixes}, suffixes={suffixes})"

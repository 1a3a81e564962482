"""Counterexamples as short text."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from flint import arb, fmpq, fmpq_mat

# A longer fraction is shown as a decimal; the check itself used every digit.
_LONGEST_FRACTION_BITS = 48


def described(values: Mapping[Any, object]) -> dict[str, str]:
    return {str(name): text(value) for name, value in values.items()}


def equations(witness: Mapping[str, str]) -> list[str]:
    return [
        f"{name} {'' if value.startswith('≈') else '= '}{value}" for name, value in witness.items()
    ]


def text(value: Any) -> str:
    if isinstance(value, fmpq) and value.height_bits() > _LONGEST_FRACTION_BITS:
        return text(arb(value))
    if isinstance(value, arb):
        return "0" if value == 0 else f"≈ {value.str(6, radius=False)}"
    if isinstance(value, fmpq_mat) or hasattr(value, "tolist"):
        return text(value.tolist())
    if isinstance(value, str):
        return value or '""'
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(text, value))}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{text(key)}: {text(item)}" for key, item in value.items()) + "}"
    if is_dataclass(value) and type(value).__str__ is object.__str__:
        return text({field.name: getattr(value, field.name) for field in fields(value)})
    return str(value)

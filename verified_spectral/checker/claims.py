"""Derived numbers with their direction: how each is published, and what it justifies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from .arithmetic.rounding import round_down, round_up
from .inputs.parsing import Node, Rejected, printable

# Nested dictionaries of the classes below, of None for "nothing shown", and of exact values.
Claims = dict[str, Any]


@dataclass(frozen=True)
class Upper:
    """Any number from `value` upwards is a true claim."""

    value: fmpq | int


@dataclass(frozen=True)
class Lower:
    value: fmpq | int


@dataclass(frozen=True)
class Rate(Upper):
    """An upper bound that must stay below 1."""


@dataclass(frozen=True)
class AtLeast:
    """Names that a claim must list; it may list more."""

    names: tuple[str, ...]


def upper_claim(value: fmpq | int | None) -> Upper | None:
    return None if value is None else Upper(value)


def render(derived: Any, number: Callable[[fmpq, bool], Any]) -> Any:
    """Plain data. `number` receives each rational, rounded outward, and whether that was up."""
    match derived:
        case dict():
            return {key: render(value, number) for key, value in derived.items()}
        case tuple():
            return [render(end, number) for end in derived]
        case AtLeast(names):
            return list(names)
        case Upper(int(value)) | Lower(int(value)):
            return value
        case Upper(value):
            return number(round_up(value), True)
        case Lower(value):
            return number(round_down(value), False)
    return derived


def publish(derived: Claims) -> dict[str, Any]:
    """The `claims` of a certificate: fractions in strings."""
    document: dict[str, Any] = render(derived, lambda value, _: str(value))
    return document


def justify(derived: Any, claimed: Node) -> None:
    """Raises unless the claim follows from what was derived. A null bound claims nothing."""
    if claimed.is_null and not isinstance(derived, AtLeast | str | int):
        return
    match derived:
        case dict():
            for key, member in claimed.fields(*derived).items():
                justify(derived[key], member)
            return
        case tuple():
            for end, item in zip(derived, claimed.items(len(derived)), strict=True):
                justify(end, item)
            return
        case Rate(value):
            follows = value <= claimed.number() < 1
        case Upper(value):
            follows = value <= claimed.number()
        case Lower(value):
            follows = value >= claimed.number()
        case AtLeast(names):
            follows = {item.text() for item in claimed.items()} >= set(names)
        case str():
            follows = not claimed.is_null and derived == claimed.text()
        case int():
            follows = not claimed.is_null and derived == claimed.number()
        case _:
            raise Rejected(f"{claimed.place}: the witnesses show nothing of this")
    if not follows:
        shown = "null" if claimed.is_null else printable(f"{claimed.value!s:.60}")
        justified = render(derived, lambda value, _: str(value))
        raise Rejected(
            f"{claimed.place}: claims {shown}, but the witnesses give {justified!s:.200}"
        )

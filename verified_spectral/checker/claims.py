"""Derived numbers with their direction: how each is published, and what it justifies.

The fields of the records are the keys of a certificate's `claims`. None means nothing is shown.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from flint import fmpq

from .arithmetic.rounding import round_down, round_up
from .inputs.parsing import Node, Rejected, printable

# A file must have those of these keys that apply to it. Every other key came later: it may be
# absent, and then claims nothing. So this list never grows.
_FIRST_KEYS = frozenset(
    """states period mixing cone gamma mixing_time C theta sum_mu eta radius theorem3 sharpened
    variance martingale theorem4 best vacuous sample_size entry_radius any_start_radius rank
    sigma_n rank_length prediction_radius 1 2 3 controlled order epsilon uniform_mixing theorem6
    kappa printed printed_status repaired sure signal assumes""".split()  # noqa: SIM905
)
_STRING_KEYS = ("radius", "vacuous", "sample_size", "states", "assumes")


@dataclass(frozen=True)
class Upper:
    """Any number from `value` upwards is a true claim."""

    value: fmpq | int


@dataclass(frozen=True)
class Lower:
    """Any number up to `value` is a true claim."""

    value: fmpq | int


@dataclass(frozen=True)
class Rate(Upper):
    """An upper bound that must stay below 1."""


@dataclass(frozen=True)
class AtLeast:
    """Names that a claim must list; it may list more."""

    names: tuple[str, ...] = ()


class BySymbol(dict[str, tuple[Lower, Upper]]):
    """An interval for each symbol. A file has them all, or none."""


@dataclass(frozen=True)
class MixingClaims:
    cone: str
    gamma: tuple[Lower, Upper]
    mixing_time: tuple[Lower, Upper] | None
    C: Upper
    theta: Rate
    fastest_rate: Rate
    sum_mu: Upper
    sum_mu_lower: Lower | None
    eta: Upper


@dataclass(frozen=True)
class Theorem6Claims:
    kappa: str
    printed: Upper
    printed_status: str
    repaired: Upper | None
    sure: Upper
    signal: Upper


@dataclass(frozen=True)
class ControlledClaims:
    order: str
    epsilon: Lower
    uniform_mixing: MixingClaims | None
    theorem6: Theorem6Claims | None


@dataclass(frozen=True, kw_only=True)
class Claims:
    states: int | None
    period: int | None = None
    mixing: MixingClaims | None = None
    stationary: BySymbol | None = None
    # By the radius's name, and "best"; likewise `sample_size`.
    radius: Mapping[str, Upper | None]
    vacuous: AtLeast = AtLeast()
    entry_radius: Upper | None = None
    any_start_radius: Upper | None = None
    quantile_lower_bound: Lower | None = None
    rank: int | None = None
    sigma_n: Lower | None = None
    rank_length: Upper | None = None
    # By the length of the word.
    prediction_radius: Mapping[str, Upper] | None = None
    sample_size: Mapping[str, Upper | None] | None = None
    assumes: AtLeast = AtLeast()
    controlled: ControlledClaims | None = None


def upper_claim(value: fmpq | int | None) -> Upper | None:
    """`value` as an upper bound, if there is one."""
    return None if value is None else Upper(value)


def claim_table(claim: object) -> Mapping[str, object] | None:
    """The members of a record or a mapping. Only an environment has the key `controlled`."""
    if isinstance(claim, Claims | MixingClaims | ControlledClaims | Theorem6Claims):
        members = ((field.name, getattr(claim, field.name)) for field in fields(claim))
        return {key: value for key, value in members if value or key != "controlled"}
    return claim if isinstance(claim, Mapping) else None


def file_table(claims: Claims) -> Mapping[str, object]:
    """The members of `claims` that a file holds. One about strings has fewer."""
    table = claim_table(claims) or {}
    return {key: table[key] for key in _STRING_KEYS} if "theorem4" in claims.radius else table


def render(claim: object, number: Callable[[fmpq, bool], object]) -> Any:
    """`claim` as JSON data. `number` gets each rational, rounded outward, and whether upward."""
    if (table := claim_table(claim)) is not None:
        return {key: render(value, number) for key, value in table.items()}
    match claim:
        case tuple():
            return [render(end, number) for end in claim]
        case AtLeast(names):
            return list(names)
        case Upper(int(value)) | Lower(int(value)):
            return value
        case Upper(value):
            return number(round_up(value), True)
        case Lower(value):
            return number(round_down(value), False)
    return claim


def publish(claims: Claims) -> dict[str, object]:
    """`claims` as a certificate holds them, with fractions in strings."""
    document: dict[str, object] = render(file_table(claims), lambda value, _: str(value))
    return document


def justify(derived: object, claimed: Node) -> None:
    """Raises unless `claimed` follows from `derived`. A null bound claims nothing."""
    if claimed.is_null and not isinstance(derived, AtLeast | str | int):
        return
    if (table := claim_table(derived)) is not None:
        required = [key for key in table if key in _FIRST_KEYS or isinstance(derived, BySymbol)]
        for key, member in claimed.fields(*required, optional=table).items():
            justify(table[key], member)
        return
    match derived:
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

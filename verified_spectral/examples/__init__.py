"""Embedded models, which any command takes by name in place of a file."""

from collections.abc import Callable

from verified_spectral.automata import Automaton
from verified_spectral.automata.environment import Environment
from verified_spectral.core.weighted import Origin, with_origin
from verified_spectral.examples import controlled, processes

_EXAMPLES: dict[str, Callable[[], Automaton | Environment]] = {
    "casino": processes.casino,
    "clock": processes.clock,
    "coin": processes.coin,
    "even": processes.even,
    "jordan": processes.jordan,
    "sticky": processes.sticky,
    "tiger": controlled.tiger,
}


def names() -> tuple[str, ...]:
    return tuple(_EXAMPLES)


def example(name: str) -> Automaton | Environment:
    return with_origin(_EXAMPLES[name](), Origin(source=name))

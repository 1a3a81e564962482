"""Embedded environments."""

from flint import fmpq

from verified_spectral.automata.environment import Environment, pomdp_environment
from verified_spectral.core.weighted import Origin


def tiger() -> Environment:
    """The tiger problem of Cassandra, Kaelbling and Littman, without its rewards.

    Listening leaves the tiger where it is, and hears its side correctly with probability 0.85.
    Opening a door hides it again at random, and what is heard then says nothing.
    """
    either = {0: fmpq(1, 2), 1: fmpq(1, 2)}
    stays = [{0: fmpq(1)}, {1: fmpq(1)}]
    heard = [{side: fmpq(17, 20), 1 - side: fmpq(3, 20)} for side in (0, 1)]
    return pomdp_environment(
        observations=("tiger-left", "tiger-right"),
        actions=("listen", "open-left", "open-right"),
        start=list(either.values()),
        moves=[stays, [either] * 2, [either] * 2],
        sensors=[heard, [either] * 2, [either] * 2],
        origin=Origin("tiger"),
    )

"""Small chains to check statements on."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, product

from flint import fmpq

from proofs_check.statements.invite.theta import Theta


def _graphs(states: int, *, loops: bool, start: Sequence[int] | None = None) -> Iterator[Theta]:
    """A chain on each directed graph. Weights are uneven, so that symmetry hides nothing."""
    rows = [
        [
            [edge * (1 + (i + 2 * j) % 5) for j, edge in enumerate(edges)]
            for edges in product((0, 1), repeat=states)
            if any(edges) and (loops or not edges[i])
        ]
        for i in range(states)
    ]
    return (Theta.of(start or range(1, states + 1), matrix) for matrix in product(*rows))


@cache
def loopless(states: int) -> tuple[Theta, ...]:
    """π > 0 and a zero diagonal: every graph on 2 or 3 states, and every 41st on 4."""
    return tuple(islice(_graphs(states, loops=False), 0, None, 41 if states == 4 else 1))


@cache
def with_fixed_start() -> tuple[Theta, ...]:
    return tuple(_graphs(3, loops=False, start=(1, 0, 0)))


@cache
def with_loops(states: int) -> tuple[Theta, ...]:
    return tuple(_graphs(states, loops=True))


def small_chains() -> Iterator[dict[str, Theta]]:
    """Every graph on up to 3 states, reducible ones included, and some on 4."""
    families = (with_loops(1), with_loops(2), with_loops(3), with_fixed_start(), loopless(4))
    return ({"chain": chain} for family in families for chain in family)


def pairs_among(*families: Sequence[Theta]) -> Iterator[dict[str, Theta]]:
    for family in families:
        for truth, rival in product(family, repeat=2):
            yield {"truth": truth, "rival": rival}


def pairs() -> Iterator[dict[str, Theta]]:
    """θ* and θ without self-loops. Among them are pairs that differ only in their weights."""
    flattened = [
        Theta.of([1] * 3, [[int(w > 0) for w in row] for row in chain.matrix])
        for chain in loopless(3)
    ]
    return pairs_among([*loopless(3), *flattened, *with_fixed_start()], loopless(4))


def leaky(epsilon: fmpq) -> Theta:
    """θ_ε: 0 ⇄ 1, with a step from 1 to 2 of probability ε, and from 2 back to 0."""
    return Theta.of([1, 1, 1], [[0, 1, 0], [1 - epsilon, 0, epsilon], [1, 0, 0]])

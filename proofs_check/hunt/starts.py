"""Where the search starts: families of chains on which bounds tend to be tight."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator

from proofs_check.hunt.candidates import Candidate, Scope
from verified_spectral.symbolic.measuring.arrays import Array
from verified_spectral.symbolic.measuring.chain import Chain, reachable

_SIDES = [(0, 1)] * 8 + [(1, 1)] * 3 + [(0, 2), (1, 2), (2, 2), (2, 2), (0, 3), (3, 3)]
_DELTAS = ("0.99", "0.9", "0.5", "0.4", "0.25", "0.1", "0.05", "0.01", "1e-3", "1e-6", "1e-50")


def pick(random: Generator, options: Sequence[Any]) -> Any:
    return options[int(random.random() * len(options))]


def _small(random: Generator) -> float:
    return float(10 ** -random.uniform(0.5, 4.5))


def _chance(random: Generator) -> float:
    return float(pick(random, [_small(random), 1 - _small(random), random.uniform(), 0.5, 1]))


def _shift(states: int, by: int) -> Array:
    return np.roll(np.eye(states), by, axis=1)


def _two_states(_states: int, random: Generator) -> Array:
    leave = _chance(random)
    back = pick(random, [leave, _chance(random), leave * random.uniform()])
    return np.array([[1 - leave, leave], [back, 1 - back]])


def _birth_and_death(states: int, random: Generator) -> Array:
    up = _chance(random)
    kernel = up * np.eye(states, k=1) + (1 - up) * np.eye(states, k=-1)
    return kernel + np.diag((1 - kernel.sum(axis=1)).round(12))


def _cycle(states: int, random: Generator) -> Array:
    forward = _chance(random)
    return forward * _shift(states, 1) + (1 - forward) * _shift(states, -1)


def _nearly_periodic(states: int, random: Generator) -> Array:
    """Layers that follow each other, and one edge that breaks the period."""
    period = pick(random, [2, states, random.integers(1, states + 1)])
    layer = np.arange(states) % period
    kernel = ((layer[:, None] + 1) % period == layer).astype(float)
    kernel[0, pick(random, [0, 2 % states])] += pick(random, [_small(random), 1])
    return kernel


def _sparse(states: int, random: Generator) -> Array:
    edges = _shift(states, 1) + (random.random((states, states)) < 1.5 / states)
    return edges * 10 ** -random.uniform(0, pick(random, [0, 1, 3]), edges.shape)


def _bottleneck(states: int, random: Generator) -> Array:
    side = np.arange(states) <= random.integers(max(states - 1, 1))
    kernel = (side[:, None] == side).astype(float)
    kernel[0, -1] = kernel[-1, 0] = _small(random)
    return kernel


def _rare_state(states: int, random: Generator) -> Array:
    """It is seldom entered, and perhaps slowly left."""
    kernel = np.ones((states, states))
    kernel[:, 0] = _small(random)
    kernel[0, 0] = pick(random, [0, 1, 1 / _small(random)])
    return kernel


def _jordan_block(states: int, random: Generator) -> Array:
    """A line of states that are left at one rate. The last is seldom left, or scatters."""
    onward = _chance(random)
    kernel = (1 - onward) * np.eye(states) + onward * np.eye(states, k=1)
    kernel[-1] = pick(random, [np.eye(states)[0], np.ones(states), 0.5 ** np.arange(states)[::-1]])
    kernel[-1, -1] += pick(random, [1, 1 / _small(random)])
    return kernel


def _winning_streak(states: int, random: Generator) -> Array:
    onward = _chance(random)
    kernel = onward * np.eye(states, k=1)
    kernel[-1, -1] = onward
    kernel[:, 0] += 1 - onward
    return kernel


def _shift_register(states: int, random: Generator) -> Array:
    """It forgets its start after a few steps, and not before. Its stationary law is uniform."""
    doubled = np.eye(states)[2 * np.arange(states) % states]
    return doubled + np.roll(doubled, pick(random, [1, 1, states - 1]), axis=1)


def _urn(states: int, random: Generator) -> Array:
    """Ehrenfest's urn, which mixes abruptly. With a strong bias it is the coupon collector."""
    filled, up = np.linspace(0, 1, states), _chance(random)
    kernel = np.diag(up * (1 - filled[:-1]), 1) + np.diag((1 - up) * filled[1:], -1)
    return kernel + np.diag((1 - kernel.sum(axis=1)).round(12))


def _star(states: int, random: Generator) -> Array:
    kernel = np.zeros((states, states))
    kernel[0], kernel[1:, 0] = 1, 1
    return kernel + np.diag(10 ** random.uniform(-2, 2, states) * random.integers(2))


def _independent(states: int, random: Generator) -> Array:
    return np.tile(10 ** -random.uniform(0, pick(random, [0, 3]), states), (states, 1))


def _dense(states: int, random: Generator) -> Array:
    return random.random((states, states)) ** pick(random, [1, 3])


def _any_graph(states: int, random: Generator) -> Array:
    return np.eye(states)[random.integers(states, size=(random.integers(1, 4), states))].sum(axis=0)


FAMILIES: dict[str, Callable[[int, Generator], Array]] = {
    "two states": _two_states,
    "birth and death": _birth_and_death,
    "cycle": _cycle,
    "nearly periodic": _nearly_periodic,
    "sparse": _sparse,
    "bottleneck": _bottleneck,
    "rare state": _rare_state,
    "Jordan block": _jordan_block,
    "winning streak": _winning_streak,
    "shift register": _shift_register,
    "urn": _urn,
    "star": _star,
    "independent": _independent,
    "dense": _dense,
    "any graph": _any_graph,
}


def draw(family: str, scope: Scope, most_states: int, random: Generator) -> Candidate:
    """A member of `family`, with settings of the estimator. It may lie outside the `scope`."""
    states = pick(random, [most_states, random.integers(scope.min_states, most_states + 1)])
    kernel = FAMILIES[family](states, random)
    states = len(kernel)
    kernel = kernel / kernel.sum(axis=1, keepdims=True)
    moves = pick(random, [1, 1, 1, 0.5, random.uniform(), _small(random), 1 - _small(random)])
    flows = moves * kernel + (1 - moves) * np.eye(states)
    law = Chain(flows).stationary if reachable(flows).all() else np.ones(states)
    if scope.reversible:
        flows = law[:, None] * flows
        flows = flows + flows.T
    symbols = pick(random, [2, 2, 2, 3, random.integers(1, scope.max_symbols + 1)])
    starts = [np.eye(states)[pick(random, [0, -1, random.integers(states)])], law, np.ones(states)]
    start = pick(random, [*starts, np.eye(states)[0] + _small(random) * np.eye(states)[-1]])
    # The quantile is often at its worst if δ is just below the chance of the rarest start.
    rarest = max(start[start > 0].min() / start.sum(), 1e-300)
    return Candidate(
        flows=flows,
        emissions=_emissions(min(symbols, scope.max_symbols), states, random)
        if scope.reads_symbols
        else np.ones((1, states, states)),
        start=start if scope.reads_symbols else starts[0],
        sides=pick(random, _SIDES) if scope.reads_basis else (0, 1),
        length=int(10 ** random.uniform(0, pick(random, [1, 1, 3, 3, 6, 6, 12]))),
        delta=Fraction(pick(random, [*_DELTAS, *[f"{rarest / 2:.2g}"] * 3])),
        theta_place=random.uniform(-5, 3),
        indices=tuple(_index(states, random) for _ in scope.indices),
    ).rounded()


def _index(states: int, random: Generator) -> int:
    """μ_k often drops when a drift has just had time to cross the chain."""
    longer = 10 ** random.uniform(-0.3, pick(random, [1, 3]))
    return int(pick(random, [states - random.integers(3), longer]))


def _emissions(symbols: int, states: int, random: Generator) -> Array:
    """Each edge's symbol shows its source, its target, both or neither, perhaps through noise."""
    state = np.arange(states)
    label = pick(random, [state * symbols // states, state % symbols, (state > 0) % symbols])
    source, target = np.meshgrid(label, label, indexing="ij")
    arbitrary = random.integers(symbols, size=(states, states))
    edge = pick(random, [source, source, target, (2 * source + target) % symbols, arbitrary])
    noise = pick(random, [0, 0, 0, _small(random), 1])
    if random.random() < 0.1:
        return np.ones((symbols, states, states))
    return (np.arange(symbols)[:, None, None] == edge) + noise

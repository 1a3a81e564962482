"""Random changes to a candidate, by which the search climbs."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from proofs_check.hunt.candidates import Candidate, Scope
from proofs_check.hunt.starts import pick

# Takes the candidate, a random factor near 1 or far from it, and the generator.
Move = Callable[[Candidate, float, Generator], Candidate]


def neighbour(candidate: Candidate, scope: Scope, random: Generator) -> Candidate:
    """One or two random changes, to the parts that the claim reads."""
    moves = _CHAIN_MOVES + [
        move
        for is_read, group in (
            (scope.reads_symbols, [_change_emission, _change_start, _change_alphabet]),
            (scope.reads_basis, [_change_sides]),
            (scope.reads_length, [_change_length, _change_length, _change_time_scale] * 2),
            (scope.reads_delta, [_change_delta] * 3 + [_change_rarity] * 2),
            (scope.reads_theta, [_change_theta] * 3),
            (bool(scope.indices), [_change_index] * 3),
        )
        for move in group
        if is_read
    ]
    for index in random.integers(len(moves), size=pick(random, [1, 1, 2])):
        factor = math.exp(random.normal() * pick(random, [0.03, 0.2, 0.6, 2]))
        candidate = moves[index](candidate, factor, random)
    if scope.reversible:
        candidate = replace(candidate, flows=np.sqrt(candidate.flows * candidate.flows.T))
    return candidate.rounded()


def _scale_edge(old: Candidate, factor: float, random: Generator) -> Candidate:
    flows = old.flows.copy()
    flows.flat[random.choice(np.append(np.flatnonzero(flows), 0))] *= factor
    return replace(old, flows=flows)


def _scale_state(old: Candidate, factor: float, random: Generator) -> Candidate:
    flows = old.flows.copy()
    flows[:, random.integers(old.states)] *= factor
    return replace(old, flows=flows)


def _scale_forward(old: Candidate, factor: float, _random: Generator) -> Candidate:
    """Strengthens or weakens a drift."""
    state = np.arange(old.states)
    return replace(old, flows=old.flows * factor ** ((state[:, None] + state) / 2))


def _scale_rare_edges(old: Candidate, factor: float, _random: Generator) -> Candidate:
    is_rare = old.flows < old.flows.max(axis=1, keepdims=True) / 5
    return replace(old, flows=np.where(is_rare, factor, 1) * old.flows)


def _shake(old: Candidate, factor: float, random: Generator) -> Candidate:
    return replace(old, flows=old.flows * factor ** random.uniform(-1, 1, old.flows.shape))


def _change_laziness(old: Candidate, factor: float, _random: Generator) -> Candidate:
    """Multiplies the time between moves, as far as no weight turns negative."""
    holds = old.flows.sum(axis=1) * (factor - 1)
    return replace(old, flows=(old.flows + np.diag(holds)).clip(0))


def _toggle_edge(old: Candidate, factor: float, random: Generator) -> Candidate:
    source, target = random.integers(old.states, size=2)
    flows = old.flows.copy()
    was_symmetric = flows[source, target] == flows[target, source]
    fresh = min(flows[source].sum(), flows[target].sum()) * factor / 10
    flows[source, target] = 0 if flows[source, target] else fresh
    if was_symmetric and random.integers(2):
        flows[target, source] = flows[source, target]
    return replace(old, flows=flows)


def _copy_or_drop_state(old: Candidate, factor: float, random: Generator) -> Candidate:
    state, states = random.integers(old.states), np.arange(old.states)
    is_dropped = factor < 1 and old.states > 1
    return old.on_states(np.delete(states, state) if is_dropped else np.append(states, state))


def _change_emission(old: Candidate, factor: float, random: Generator) -> Candidate:
    emissions, every = old.emissions.copy(), slice(None)
    source, target = random.integers(old.states, size=2)
    edges = [(source, target), (source, every), (every, target), (every, every)][random.integers(4)]
    symbol = random.integers(len(emissions))
    if random.integers(2):
        emissions[(every, *edges)] = 0
    emissions[(symbol, *edges)] = factor * emissions[(symbol, *edges)].clip(0.01)
    return replace(old, emissions=emissions)


def _change_alphabet(old: Candidate, factor: float, random: Generator) -> Candidate:
    if factor < 1:
        return old.with_fewer_symbols()
    share = random.integers(2, size=old.flows.shape)
    return replace(old, emissions=np.concatenate([old.emissions * (1 - share), share[None]]))


def _change_start(old: Candidate, factor: float, random: Generator) -> Candidate:
    start, state = old.start * (random.random() < 0.8), random.integers(old.states)
    start[state] = factor * (start[state] or start.sum() or 1)
    return replace(old, start=start)


def _change_sides(old: Candidate, _factor: float, random: Generator) -> Candidate:
    prefixes, suffixes = (int(side + random.integers(-1, 2)) for side in old.sides)
    return replace(old, sides=(prefixes, suffixes))


def _scaled(whole: int, factor: float) -> int:
    return math.ceil(max(whole, 0.1) * factor) if factor > 1 else math.floor(whole * factor)


def _change_length(old: Candidate, factor: float, _random: Generator) -> Candidate:
    return replace(old, length=_scaled(old.length, factor))


def _change_time_scale(old: Candidate, factor: float, random: Generator) -> Candidate:
    return _change_length(_change_laziness(old, factor, random), factor, random)


def _change_delta(old: Candidate, factor: float, _random: Generator) -> Candidate:
    delta = math.exp(max(math.log(max(float(old.delta), 1e-300)) * factor, -690))
    return replace(old, delta=Fraction(f"{delta:.3g}"))


def _change_rarity(old: Candidate, factor: float, _random: Generator) -> Candidate:
    """δ moves with the chance of a rare start, since the quantile drops where it passes that."""
    start = np.where(old.start < old.start.max(), factor, 1) * old.start
    return replace(old, start=start, delta=Fraction(f"{float(old.delta) * factor:.3g}"))


def _change_theta(old: Candidate, factor: float, _random: Generator) -> Candidate:
    return replace(old, theta_place=min(max(old.theta_place + 2 * math.log(factor), -12), 8))


def _change_index(old: Candidate, factor: float, random: Generator) -> Candidate:
    indices, place = list(old.indices), random.integers(len(old.indices))
    indices[place] = min(_scaled(indices[place], factor), 10**7)
    return replace(old, indices=tuple(indices))


_CHAIN_MOVES: list[Move] = [
    *[_scale_edge] * 3,
    _scale_state,
    _scale_forward,
    _scale_rare_edges,
    _shake,
    _change_laziness,
    _toggle_edge,
    _copy_or_drop_state,
]

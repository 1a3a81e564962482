"""A policy in floats, and the compiled filter of its hidden state."""

from typing import NamedTuple

import numpy as np

from verified_spectral.checker.inputs.environment import Coupling, PairAutomaton, uniform_policy
from verified_spectral.common.compiled import compiled
from verified_spectral.core.matrices import FloatArray, float_vector
from verified_spectral.core.weighted import Weighted, holding
from verified_spectral.numerics.trajectories import IndexArray

# A possible state keeps at least this belief, so that underflow never makes it impossible.
_LEAST_BELIEF = 1e-150


class Controller(NamedTuple):
    """A policy in floats. The moves of (symbol, state) start at `first[symbol·states + state]`."""

    initial: FloatArray
    # P(a | q, o), as [symbol, state].
    choices: FloatArray
    first: IndexArray
    targets: IndexArray
    weights: FloatArray
    actions: int

    @classmethod
    def of(cls, policy: PairAutomaton) -> "Controller":
        model = policy.model
        moves = sorted(
            (symbol * model.states + source, target, weight)
            for symbol, entries in enumerate(model.transitions)
            for (source, target), weight in entries.items()
        )
        rows, targets, weights = zip(*moves, strict=True)
        size = len(model.alphabet) * model.states
        choices = np.zeros(size)
        distinct = sorted(set(rows))
        masses = (policy.mass(row % model.states, row // model.states) for row in distinct)
        choices[distinct] = float_vector(masses)
        return cls(
            float_vector(model.initial),
            choices.reshape(-1, model.states),
            np.searchsorted(rows, np.arange(size + 1)),
            np.array(targets, dtype=np.int64),
            float_vector(weights),
            len(policy.actions),
        )


@compiled
def filtered_chances(policy: Controller, symbols: IndexArray, chances: FloatArray) -> int:
    """Sets each action's probability given all before it, and stops after the first zero.

    Returns the first step at which some action had probability zero, or −1.
    """
    states = len(policy.initial)
    belief, following = policy.initial.copy(), np.empty(states)
    unexplored = -1
    for step, symbol in enumerate(symbols):
        first = symbol - symbol % policy.actions
        for other in range(first, first + policy.actions):
            chance = 0.0
            for state in range(states):
                chance += belief[state] * policy.choices[other, state]
            if other == symbol:
                chances[step] = chance
            if chance == 0 and unexplored < 0:
                unexplored = step
        if chances[step] == 0:
            break
        following[:] = 0.0
        for state in range(states):
            row = symbol * states + state
            for move in range(policy.first[row], policy.first[row + 1]):
                following[policy.targets[move]] += belief[state] * policy.weights[move]
        for state in range(states):
            share = following[state] / chances[step]
            belief[state] = max(share, _LEAST_BELIEF) if share > 0 else 0.0
    return unexplored


@compiled
def first_impossible_move(policy: Controller, symbols: IndexArray, states: IndexArray) -> int:
    """The first step after which the controller cannot be in the next logged state, or −1."""
    for step in range(len(symbols) - 1):
        row = symbols[step] * len(policy.initial) + states[step]
        possible = False
        for move in range(policy.first[row], policy.first[row + 1]):
            possible |= policy.targets[move] == states[step + 1]
        if not possible:
            return step
    return -1


def uniformly_driven(environment: PairAutomaton) -> Weighted:
    policy = uniform_policy(environment.observations, environment.actions)
    return holding(Weighted, Coupling(environment, policy).product)

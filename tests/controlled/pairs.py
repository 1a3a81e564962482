"""Small environments and policies, and their laws worked out path by path in fractions."""

from collections import defaultdict
from fractions import Fraction
from itertools import product

import numpy as np

from tests.paths import CASES
from verified_spectral import Policy, load
from verified_spectral.automata.environment import Environment
from verified_spectral.core.weighted import model_of

ENVIRONMENT, POLICY = (CASES / "controlled" / name for name in ("environment.json", "policy.json"))
OBSERVATIONS, ACTIONS = ("lo", "hi"), ("stay", "move")


def case():
    return load(ENVIRONMENT), load(POLICY)


def _distributions(generator, *shape):
    """Fractions that sum to 1 along the last axis."""
    counts = generator.integers(1, 6, shape).astype(object)
    return counts * Fraction(1) / counts.sum(axis=-1, keepdims=True)


def by_name(matrices):
    return {
        o: {a: matrices[i][j].tolist() for j, a in enumerate(ACTIONS)}
        for i, o in enumerate(OBSERVATIONS)
    }


def environment_from(initial, matrices, final=None):
    return Environment(
        observations=OBSERVATIONS,
        actions=ACTIONS,
        initial=list(initial),
        transitions=by_name(matrices),
        final=final,
    )


def policy_from(initial, matrices):
    return Policy(
        observations=OBSERVATIONS,
        actions=ACTIONS,
        initial=list(initial),
        transitions=by_name(matrices),
    )


def random_pair(order, seed):
    """Two states each. The controller's next state depends on the action that it took."""
    generator = np.random.default_rng(seed)
    parts = []
    for given_first in (order == "observation-first", order == "action-first"):
        # [own choice, other's choice, from, to]; whoever comes first ignores the other.
        choice = _distributions(generator, 1 if given_first else 2, 2, 2).transpose(2, 0, 1)
        parts.append(choice[..., None] * _distributions(generator, 2, 2, 2, 2))
    starts = _distributions(generator, 2, 2)
    return environment_from(starts[0], parts[0]), policy_from(starts[1], parts[1].swapaxes(0, 1))


def disguised(environment):
    """The same environment in other coordinates, with negative weights."""
    change = np.array([[2, -1], [-1, 2]], dtype=object)
    inverse = np.array([[2, 1], [1, 2]], dtype=object) * Fraction(1, 3)
    initial, matrices = exact_arrays(environment)
    hidden = np.array([inverse @ matrix @ change for matrix in matrices])
    return environment_from(initial @ change, hidden.reshape(2, 2, 2, 2))


def exact_arrays(model):
    """(initial, matrices by symbol) in fractions."""
    matrices = np.zeros((len(model.alphabet), model.states, model.states), dtype=object)
    for symbol, entries in enumerate(model_of(model).transitions):
        for move, weight in entries.items():
            matrices[symbol][move] = Fraction(str(weight))
    return np.array([Fraction(str(weight)) for weight in model_of(model).initial]), matrices


def paths(environment, policy, steps):
    """The probability of each (symbols, controller's states before each step)."""
    (start, world), (memory, controller) = exact_arrays(environment), exact_arrays(policy)
    alive = [((), (q,), start * chance) for q, chance in enumerate(memory) if chance]
    for _ in range(steps):
        alive = [
            ((*symbols, symbol), (*states, r), row @ world[symbol] * chance)
            for symbols, states, row in alive
            for symbol, r in product(range(len(world)), range(policy.states))
            if (chance := controller[symbol, states[-1], r])
        ]
    law = defaultdict(Fraction)
    for symbols, states, row in alive:
        law[symbols, states[:-1]] += row.sum()
    return law


def block_from(start, environment, basis):
    """xA_uA_vβ, for an environment whose β is all ones."""
    matrices = exact_arrays(environment)[1]

    def weight(word):
        row = start
        for symbol in word:
            row = row @ matrices[symbol]
        return row.sum()

    return np.array([[weight(u + v) for v in basis.suffixes] for u in basis.prefixes])


def average_start(environment, policy, windows):
    """α̂_t, from the Kronecker product; in floats when the arrays are long to multiply."""
    (start, world), (memory, controller) = exact_arrays(environment), exact_arrays(policy)
    kernel = sum(np.kron(a, b) for a, b in zip(world, controller, strict=True))
    row = np.kron(start, memory)
    if windows > 20:
        row, kernel = row.astype(float), kernel.astype(float)
    total = 0
    for _ in range(windows):
        total, row = total + row, row @ kernel
    return total.reshape(environment.states, policy.states).sum(axis=1) / windows


def damped_start(environment, kappa, windows):
    """α̃_t of Lemma 5."""
    row, world = exact_arrays(environment)
    total = 0
    for _ in range(windows):
        total, row = total + row, row @ world.sum(axis=0) / kappa
    return total / windows

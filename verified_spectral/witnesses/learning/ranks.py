"""Ranks of a model's Hankel matrix, modulo a prime: quick, and wrong about once in 10⁵ times.

They only steer the search and word its notices; the checker verifies what it relies on.
"""

from collections.abc import Iterable

import numpy as np
from flint import fmpq, nmod_mat
from numpy.typing import NDArray

from verified_spectral.checker import Model

Residues = NDArray[np.int64]

# Sums of up to 2¹¹ products of residues fit int64.
_PRIME = 67_108_859


def hankel_ranks(model: Model) -> tuple[int, int]:
    """The rank from the model's own start, and from its stationary state."""
    random = np.random.default_rng(0)
    symbols = np.repeat(np.arange(len(model.alphabet)), [len(e) for e in model.transitions])
    sources, targets = np.array([pair for entries in model.transitions for pair in entries]).T
    weights = _residues(weight for entries in model.transitions for weight in entries.values())

    def span(start: Residues, origins: Residues, ends: Residues) -> nmod_mat:
        """A random vector of the span, times a random mix of symbols, leaves it if any does."""
        rows = np.zeros((model.states, model.states), dtype=np.int64)
        rows[0] = start
        for count in range(1, model.states):
            vector = random.integers(_PRIME, size=count) @ rows[:count] % _PRIME
            mixed = random.integers(_PRIME, size=len(model.alphabet))[symbols] * weights % _PRIME
            np.add.at(rows[count], ends, vector[origins] * mixed % _PRIME)
            rows[count] %= _PRIME
        return nmod_mat(rows.tolist(), _PRIME)

    step = -np.identity(model.states, dtype=np.int64)
    np.add.at(step, (targets, sources), weights)
    fixed, _ = nmod_mat(step.tolist(), _PRIME).nullspace()
    stationary = np.array([int(fixed[state, 0]) for state in range(model.states)])
    backward = span(_residues(model.final), targets, sources).transpose()
    own, in_the_limit = (
        int((span(start, sources, targets) * backward).rank())
        for start in (_residues(model.initial), stationary)
    )
    return own, in_the_limit


def _residues(values: Iterable[fmpq]) -> Residues:
    # Fermat's inverse gives 0, not an error, in the rare case that the prime divides q.
    return np.array(
        [int(x.p % _PRIME) * pow(int(x.q % _PRIME), _PRIME - 2, _PRIME) % _PRIME for x in values],
        dtype=np.int64,
    )

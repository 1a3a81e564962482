"""Hankel estimators and the spectral algorithm."""

from dataclasses import replace
from typing import Any

import numpy as np

from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, require_basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.weighted import origin_of, with_origin
from verified_spectral.learning.sample import sample_of
from verified_spectral.numerics.counting import count_block
from verified_spectral.numerics.trajectories import in_chunks, unchecked_indices

__all__ = ["hankel", "learn"]


def hankel(trajectory: Any, basis: Basis, *, policy: Any = None) -> FloatArray:
    """Algorithm 2's |U| × |V| block: the share of the N − L + 1 windows that begin with uv.

    `trajectory` is an array of indices into the basis's alphabet, a sequence of its symbols, or
    the path of a trajectory file, which is read in chunks.
    """
    require_basis(basis)
    if policy is None and isinstance(trajectory, np.ndarray):
        return count_block(in_chunks(unchecked_indices(trajectory, basis.alphabet)), basis)
    from verified_spectral.learning.controlled import environment as controlled

    if controlled.is_controlled(trajectory, policy):
        return controlled.weighted_hankel(trajectory, basis, policy=policy)
    sample = sample_of(trajectory, basis.alphabet)
    if sample.strings is not None:
        raise InputError("expected one trajectory, found separate strings", place="trajectory")
    return count_block(sample.chunks(), basis)


def learn(
    trajectory: Any, *, rank: int | None = None, basis: Basis | None = None, policy: Any = None
) -> Any:
    """An `Automaton` learned from a trajectory; an environment, from a log of actions.

    With `rank` and `basis` this is Algorithm 1 on `hankel(trajectory, basis)`. What is not given
    is chosen on a held-out tail. `trajectory` is as for `hankel`, or holds independent strings: a
    list of sequences, or a PAutomaC file. A model of strings has one more symbol, which ends them.
    """
    from verified_spectral.learning.controlled import environment as controlled
    from verified_spectral.learning.pipeline import fit  # loads scipy

    if basis is not None:
        require_basis(basis)
    if controlled.is_controlled(trajectory, policy):
        return controlled.learn_environment(trajectory, rank=rank, basis=basis, policy=policy)
    sample = sample_of(trajectory, None if basis is None else basis.alphabet)
    learned = fit(sample, rank=rank, basis=basis).automaton
    return with_origin(learned, replace(origin_of(learned), notices=sample.notices))

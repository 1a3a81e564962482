"""Drawing sequences, counting them, and learning from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from verified_spectral.api.certificate import loaded_model
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, require_basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.formats import load_policy
from verified_spectral.formats.options import reading_options
from verified_spectral.numerics.counting import count_block
from verified_spectral.numerics.samplers import Seed
from verified_spectral.numerics.trajectories import in_chunks, unchecked_indices
from verified_spectral.scenarios import LogOptions, data_of, scenario_of


def simulate(
    model: Any,
    length: int,
    *,
    seed: Seed,
    policy: Any = None,
    encoding: str | None = None,
    labels: str | Sequence[str] | None = None,
    restart: bool = False,
    ctmc: str | None = None,
) -> Any:
    """Draws a trajectory. A learned model is sampled from its repaired predictions.

    Args:
        model: Anything that `load` accepts.
        length: The number of symbols.
        seed: The same seed gives the same trajectory, and a longer one begins with the shorter.
        policy: An environment's policy, or its path; by default, uniform actions.
        encoding: The encoding of the text files; by default it is detected.
        labels, restart, ctmc: How a Markov chain is read, as for `load`.

    Returns:
        Indices into the model's alphabet; for an environment, a log of observations and actions.
    """
    with reading_options(encoding=encoding, labels=labels, restart=restart, ctmc=ctmc):
        return scenario_of(loaded_model(model), policy).sample(length, seed)


def hankel(
    trajectory: Any,
    basis: Basis,
    *,
    policy: Any = None,
    encoding: str | None = None,
    column: str | None = None,
    group_by: str | None = None,
) -> FloatArray:
    """Algorithm 2's |U| × |V| block: the share of the N − L + 1 windows that begin with uv.

    Args:
        trajectory: An array of indices into the basis's alphabet, a sequence of its symbols, a
            log, or the path of a file, which is read in chunks.
        basis: The prefixes U and the suffixes V.
        policy: The policy that a log was drawn under.
        encoding: The encoding of the text files; by default it is detected.
        column, group_by: In a table, the column of symbols, and the one that separates sequences.
    """
    alphabet = require_basis(basis).alphabet
    if policy is None and isinstance(trajectory, np.ndarray):
        # The counter checks each index itself, which saves a pass.
        return count_block(in_chunks(unchecked_indices(trajectory, alphabet)), basis)
    with reading_options(encoding=encoding, column=column, group_by=group_by):
        data = data_of(trajectory, LogOptions(load_policy(policy)), alphabet=alphabet)
    if data.strings:
        raise InputError("expected one trajectory, found separate strings", place="trajectory")
    return data.block(basis)


def learn(
    trajectory: Any,
    *,
    rank: int | None = None,
    basis: Basis | None = None,
    policy: Any = None,
    encoding: str | None = None,
    column: str | None = None,
    group_by: str | None = None,
) -> Any:
    """Learns a model. With `rank` and `basis`, this is Algorithm 1 on the block of `hankel`.

    Args:
        trajectory: As for `hankel`; or independent strings, as a list of sequences or a file.
        rank: The number of states; by default, chosen on a held-out tail.
        basis: The prefixes and suffixes; by default, chosen likewise.
        policy: The policy that a log was drawn under.
        encoding: The encoding of the text files; by default it is detected.
        column, group_by: In a table, the column of symbols, and the one that separates sequences.

    Returns:
        An `Automaton`, or from a log an environment. A model of strings has one more symbol, which
        ends them.
    """
    alphabet = None if basis is None else require_basis(basis).alphabet
    with reading_options(encoding=encoding, column=column, group_by=group_by):
        data = data_of(trajectory, LogOptions(load_policy(policy)), alphabet=alphabet)
    return data.learn(rank, basis, lambda symbols: None).model

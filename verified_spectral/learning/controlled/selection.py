"""Chooses the basis and the rank of a learned environment by its predictions on held-out steps."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from verified_spectral.automata.log import Log
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.words import count_words_up_to
from verified_spectral.learning.spectral import factorise, require_learnable
from verified_spectral.numerics.counting import weighted_block
from verified_spectral.numerics.filtering import Filter, learned_scores

# Simplest first. Each further symbol of a window multiplies the variance by about 1/ε.
_LENGTHS = ((2, 1), (2, 2), (3, 2), (3, 3))
_MOST_ENTRIES = 1_500_000
_RANKS = (*range(1, 13), 14, 16, 20, 24, 30, 40)
_MOST_HELD_OUT = 100_000
_LEAST_STEPS = 50
# Ranks are tried until this many in a row bring no gain.
_PATIENCE = 4


def selected(
    log: Log, chances: FloatArray, basis: Basis | None, rank: int | None
) -> tuple[Basis, int]:
    """The simplest choice that predicts within two standard errors of the best."""
    bases = [basis] if basis else _candidates(log.alphabet, rank or 1)
    require_learnable(bases[0], rank or 1)
    if len(log) < _LEAST_STEPS or (rank and len(bases) == 1):
        return bases[0], rank or 1
    split = len(log) - min(len(log) // 5, _MOST_HELD_OUT)
    tried = [
        (size, position, logarithms)
        for position, candidate in enumerate(bases)
        for size, logarithms in _held_out(log, chances, split, candidate, rank)
    ]
    if not tried:
        return bases[0], rank or 1
    best = max((logarithms for _, _, logarithms in tried), key=np.sum)
    size, position = min(
        (size, position)
        for size, position, logarithms in tried
        if (best - logarithms).sum() <= 2 * np.sqrt(len(best)) * (best - logarithms).std()
    )
    return bases[position], size


def _candidates(alphabet: tuple[str, ...], rank: int) -> list[Basis]:
    def words(length: int) -> int:
        return count_words_up_to(len(alphabet), length)

    fitting = [(p, s) for p, s in _LENGTHS if words(p) * words(s) <= _MOST_ENTRIES]
    lengths = [(p, s) for p, s in fitting or [(2, 1)] if min(words(p - 1), words(s)) >= rank]
    if not lengths:
        raise InputError(f"no default basis gives {rank} states; choose one", place="rank")
    return [Basis.up_to(alphabet, *pair) for pair in lengths]


def _held_out(
    log: Log, chances: FloatArray, split: int, basis: Basis, rank: int | None
) -> Iterator[tuple[int, FloatArray]]:
    """For each rank, the logarithm of the prediction of each step from `split` on."""
    breaks = [step for step in log.breaks if step < split]
    if np.diff([0, *breaks, split]).max() < basis.window:
        return
    block = weighted_block(log.symbols[:split], chances[:split], basis, breaks=breaks)
    factorisation = factorise(block, basis, rank or _RANKS[-1])
    width, best, idle = len(log.actions), -np.inf, 0
    for size in (rank,) if rank else _RANKS:
        if size > factorisation.rank or idle == _PATIENCE:
            return
        weights = factorisation.truncated(size)
        model = Filter.of(replace(weights, transitions=weights.transitions / width))
        logarithms = np.empty(len(log) - split)
        learned_scores(model, width, log.symbols[split:], logarithms)
        best, idle = (logarithms.sum(), 0) if logarithms.sum() > best else (best, idle + 1)
        yield size, logarithms

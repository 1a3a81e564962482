"""The covariance Σ of the Gaussian limit of √t(Ĥ − H̄_t), in floating point."""

from collections import defaultdict
from functools import reduce
from operator import matmul

import numpy as np
from flint import arb
from scipy.sparse import csr_array

from verified_spectral.checker.inputs.model import Word, positions
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.checker.radii.windows import Labels, WindowChain
from verified_spectral.core.matrices import FloatArray, float_vector


@np.errstate(over="ignore", invalid="ignore")
def block_covariance(poisson: Poisson, labels: Labels, chain: WindowChain) -> FloatArray:
    """Σ over the block's entries, row by row, for the windows of `chain` with these `labels`.

    It is zero if it is too large for floats, which leaves its users nothing to choose by.
    """
    block, weights = (
        poisson.block,
        np.array([arb(weight) for weight in labels.weights], dtype=np.float64),
    )
    final = float_vector(poisson.model.final)
    matrices = [
        csr_array((float_vector(entries.values()), positions(entries)), shape=(len(final),) * 2)
        for entries in poisson.model.transitions
    ]
    stationary, potential = (
        np.array(part.tolist(), dtype=np.float64)
        for part in (poisson.stationary, poisson.potential)
    )
    windows = [(*context, moves.label) for context, moves in chain.steps()]
    added = np.zeros((len(windows), len(poisson.words)))
    for counts, window in zip(added, windows, strict=True):
        word = tuple(labels.symbols[label] for label in window)
        for size in range(block.window + 1):
            if word[:size] in poisson.column:
                counts[poisson.column[word[:size]]] = weights[list(window[:size])].prod()
    added -= np.array(poisson.centres, dtype=np.float64)

    # By the labels read so far: what the window will add, from each state.
    expected: dict[Word, FloatArray] = defaultdict(lambda: np.zeros((len(final), added.shape[1])))
    for counts, window in zip(added, windows, strict=True):
        expected[window[:-1]] += np.outer(matrices[window[-1]] @ final, counts)
    for size in range(block.window - 1, 0, -1):
        for read in [read for read in expected if len(read) == size]:
            expected[read[:-1]] += matrices[read[-1]] @ expected[read]
    unopened = potential @ expected[()]
    sums = np.zeros_like(added)
    for total, counts, window in zip(sums, added, windows, strict=True):
        state = reduce(matmul, (matrices[label] for label in window), stationary[0])
        later = unopened + sum(expected[window[start:]] for start in range(1, block.window))
        total += state @ final * counts + 2 * state @ later
    words = [poisson.column[u + v] for u in block.prefixes for v in block.suffixes]
    half: FloatArray = (added.T @ sums)[np.ix_(words, words)]
    return (half + half.T) / 2 if abs(half).max() < 1e100 else np.zeros_like(half)

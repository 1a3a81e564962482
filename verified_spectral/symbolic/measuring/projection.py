"""A lower bound on the error's quantile, from aᵀ(Ĥ − H̄_t)b for the a and b that vary most.

The bound is the checker's. Floats only choose its witness, and guess its value for a search.
"""

import math
from functools import lru_cache
from itertools import product
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verified_spectral.checker import Block, Model, Node, Query
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.checker.radii.quantile import MAX_HARMONICS, quantile_bound
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.symbolic.measuring.arrays import Array, Number, is_rigorous
from verified_spectral.symbolic.measuring.process import Counts

# Each harmonic takes a power of a matrix on the pairs (last L − 1 symbols, state).
_MOST_PAIRS = 32
_LEAST_HARMONICS, _USUAL_HARMONICS = 24, 256
_SMALL_CHANCE = 1e-3
# The most harmonics times the cube of the pairs.
_MOST_WORK = 2**17
_ALTERNATIONS = 3


class Projection(NamedTuple):
    """The sum t·aᵀĤb along the trajectory, for unit vectors a and b."""

    left: Array
    right: Array
    deviation: float
    # How far the terms differ, and how far the state can move the mean of all later ones.
    width: float
    memory: float


def projected_quantile(counts: Counts, delta: Number) -> Number:
    """With fractions, an r such that P(‖Ĥ − H̄_t‖₂ > r) > δ. With floats, a cautious guess."""
    states, length = len(counts.initial), counts.length
    if (block := _small_part(counts.block, states)) is None:
        return 0 * delta
    found = _widest(counts.initial.astype(float), counts.matrices.astype(float), block, length)
    # With K harmonics, a chance below about 2/K² is not seen.
    wanted = MAX_HARMONICS if float(delta) < _SMALL_CHANCE else _USUAL_HARMONICS
    harmonics = min(max(_MOST_WORK // _pairs(block, states) ** 3, _LEAST_HARMONICS), wanted)
    normal = -NormalDist().inv_cdf(min(float(delta) + 2 / harmonics**2, 1) / 2)
    reach = normal * found.deviation
    period = min(2 * (reach + found.deviation) + found.width, 2.1 * length * found.width)
    if not period > 1e-9:
        return 0 * delta
    if not is_rigorous(counts.initial):
        # The sum is nearly normal only if its deviation is far beyond the chain's memory.
        slowness = (normal * found.memory) ** 2 / max(2 * found.deviation**2, 1e-18)
        return max(reach - found.memory - period / harmonics, 0.0) / (1 + slowness) / length
    witness = {
        "left": [f"{value:.6f}" for value in found.left],
        "right": [f"{value:.6f}" for value in found.right],
        "period": f"{period / length:.3e}",
        "harmonics": harmonics,
    }
    return _checked(counts, Query(block, length, delta, None), Node(witness))


def _checked(counts: Counts, query: Query, witness: Node) -> fmpq:
    states = len(counts.initial)
    edges = tuple({at: w for at, w in np.ndenumerate(matrix) if w} for matrix in counts.matrices)
    names = tuple(map(str, range(len(edges))))
    model = Model(names, tuple(counts.initial), (fmpq(1),) * states, edges)
    # The bound reads only the words' weights, so it needs no solution of Poisson's equation.
    unsolved = Node({"stationary": [0] * states, "potential": [[0] * states] * states})
    poisson = Poisson(model, query.block, unsolved, Budget())
    return quantile_bound(poisson, Labels.plain(model), query, witness, Budget()) or fmpq(0)


def _pairs(block: Block, states: int) -> int:
    return int(block.symbols ** (block.window - 1) * states)


@lru_cache(maxsize=256)
def _small_part(block: Block, states: int) -> Block | None:
    """`block` without the longest words, if their chain is too large. A part has no larger norm."""
    sides = [block.prefixes, block.suffixes]
    while _pairs(block, states) > _MOST_PAIRS:
        longest = [max(map(len, side)) * (len(set(map(len, side))) > 1) for side in sides]
        cut = int(longest[1] > longest[0])
        sides[cut] = tuple(word for word in sides[cut] if len(word) < longest[cut])
        if not sides[cut]:
            return None
        block = Block(block.symbols, *sides)
    return block


def _widest(initial: Array, matrices: Array, block: Block, length: int) -> Projection:
    """Works on the chain of (last L symbols, state), of which a window's block is a function."""
    contexts = np.eye(block.symbols ** (block.window - 1))
    kernel = np.tile(np.kron(contexts, np.hstack(list(matrices))), (block.symbols, 1))
    start = initial[None]
    for _ in range(block.window):
        start = (start @ np.hstack(list(matrices))).reshape(-1, len(initial))
    # Discounting at 1/t stands for a sum over t steps, and has an inverse for every chain.
    ahead = np.linalg.inv(np.eye(len(kernel)) - (1 - 1 / min(length, 10**8)) * kernel)
    law = (start.ravel() @ ahead).clip(0)
    law /= law.sum()
    added = _blocks_of_windows(block)
    centred = np.repeat(np.eye(len(added)), len(initial), axis=0)
    centred -= law @ centred
    later = ahead @ centred
    half = (centred.T * law) @ (later - centred / 2)
    covariance = half + half.T

    def best(terms: Array) -> Array:
        return np.linalg.eigh(terms.T @ covariance @ terms)[1][:, -1]

    # An uneven first vector, as one that shares a symmetry of the model may see no variance.
    right = np.cos(np.arange(len(block.suffixes)))
    for _ in range(_ALTERNATIONS):
        left = best(added @ right)
        right = best(left @ added)
    terms = left @ added @ right
    deviation = math.sqrt(max(length * terms @ covariance @ terms, 0))
    return Projection(left, right, deviation, np.ptp(terms), np.ptp(later @ terms) / 2)


@lru_cache(maxsize=256)
def _blocks_of_windows(block: Block) -> Array:
    """What each window of L symbols adds to t·Ĥ."""
    windows = product(range(block.symbols), repeat=block.window)
    words = [[u + v for v in block.suffixes] for u in block.prefixes]
    return np.array([[[x[: len(w)] == w for w in row] for row in words] for x in windows], float)

"""The direction in which the error varies most, for the lower bound on its quantile."""

from contextlib import suppress

import numpy as np

from verified_spectral.checker import Query, TooMuchWork
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.arithmetic.rounding import log_inverse
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.checker.radii.quantile import charged_chain
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.core.matrices import FloatArray
from verified_spectral.witnesses.radii.covariance import block_covariance
from verified_spectral.witnesses.search import Search, Witness

# The bound only comments on a radius, so a certificate spends about a second on it at most.
_MOST_WORK = 15 * 10**8
_HARMONICS = 24


def quantile_witness(poisson: Poisson, labels: Labels, query: Query, search: Search) -> Witness:
    """The witness `quantile` under its key, or nothing if the chain is not small."""
    with suppress(TooMuchWork), search.share(_MOST_WORK) as budget:
        if witness := _direction(poisson, labels, query, budget):
            return {"quantile": witness}
    return {}


def _direction(poisson: Poisson, labels: Labels, query: Query, budget: Budget) -> Witness | None:
    chain = charged_chain(poisson, query.length, _HARMONICS, budget)
    shape = len(query.block.prefixes), len(query.block.suffixes)
    covariance = block_covariance(poisson, labels, chain)
    values, vectors = np.linalg.eigh(covariance)
    if not values[-1] > 1e-12:
        return None
    options = []
    for start in vectors.T[-3:]:
        right = np.linalg.svd(start.reshape(shape))[2][0]
        for _ in range(10):
            left, _ = _best_side(covariance.reshape(shape * 2), right)
            right, variance = _best_side(covariance.reshape(shape * 2).transpose(1, 0, 3, 2), left)
        options.append((variance, left, right))
    variance, left, right = max(options, key=lambda option: option[0])
    # A shorter period resolves the quantile better, but folds more of the far tail back inside.
    deviations = 1.6 * (2 * min(float(log_inverse(query.delta)), 6)) ** 0.5 + 1.5
    return {
        "left": [f"{value:.6f}" for value in left],
        "right": [f"{value:.6f}" for value in right],
        "period": f"{deviations * (variance / query.length) ** 0.5:.3e}",
        "harmonics": _HARMONICS,
    }


def _best_side(covariance: FloatArray, other: FloatArray) -> tuple[FloatArray, float]:
    """The unit a that makes the variance of aᵀXb greatest for b = `other`, and that variance."""
    values, vectors = np.linalg.eigh(np.einsum("uvxy,v,y->ux", covariance, other, other))
    return vectors[:, -1], float(values[-1])

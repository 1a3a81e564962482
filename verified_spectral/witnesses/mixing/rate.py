"""The pair (C, θ) that makes Theorem 3's radius least."""

import math
from collections.abc import Sequence

import numpy as np
from flint import fmpq

from verified_spectral.checker import Query
from verified_spectral.checker.radii.poisson import Falling
from verified_spectral.checker.radii.theorem3 import Theorem3
from verified_spectral.common.arguments import exact
from verified_spectral.witnesses.search import Witness

_GRID = 160
# Below this, an estimate of μ is rounding noise, and its root says nothing of θ.
_NOISE = 1e-12


def rate_witness(overlaps: Sequence[tuple[int, float]], query: Query) -> Witness:
    """From estimates (k, 1 − μ_k), one of which is positive. A rate is −ln θ."""
    exponents = np.array([float(exponent) for exponent, _ in overlaps])
    shared = np.clip([overlap for _, overlap in overlaps], 0, 1 - _NOISE)
    log_mu = np.log1p(-shared)
    fastest = -log_mu / exponents
    log_held = np.concatenate([[0.0], log_mu[:-1]])

    # θ = 0 asks the checker for the least θ that this power allows, which it knows exactly.
    options = [(float(rate), index, fmpq(0)) for index, rate in enumerate(fastest) if rate > 0]
    top = min(float(fastest.max()), 5.0)
    for rate in np.geomspace(top / 50, top, _GRID, endpoint=False):
        gap = exact(f"{-math.expm1(-rate):.3e}")
        options.append((float(rate), int(np.argmax(fastest >= rate)), 1 - gap))

    def radius(option: tuple[float, int, fmpq]) -> fmpq:
        rate, index, _ = option
        log_constant = float(np.max((log_held + rate * (exponents - 1))[: index + 1]))
        constant, theta = exact(math.exp(min(log_constant, 500))), 1 - exact(-math.expm1(-rate))
        block = query.block
        theorem = Theorem3(
            block.window, block.dimension, Falling(fmpq(block.layers)), constant, theta
        )
        bound = theorem.radius(query.length, query.delta)
        # A later power must gain more than rounding noise to be preferred.
        return bound * (1 + fmpq(index, 10**9))

    _, index, theta = min(options, key=radius)
    return {"power": overlaps[index][0], "theta": str(theta)}

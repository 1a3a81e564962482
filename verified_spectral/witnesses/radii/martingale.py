"""ψ, which lets the martingale radius use the average variance in place of the largest."""

import numpy as np

from verified_spectral.checker.radii.martingale import Steps
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.core.matrices import float_vector

# Beyond this, floats would overflow; and no length within the limits would give a useful radius.
_LARGEST_VARIANCE = 10**120


def psi_witness(steps: Steps, poisson: Poisson) -> list[str] | None:
    """Solves v + Pψ − ψ = constant on the chain Z.

    After L − 1 steps the context is forgotten, so the rest of Σ_k P^k v comes from G.
    """
    if max(steps.variances) > _LARGEST_VARIANCE:
        return None
    probabilities = (steps.probabilities / steps.scale).astype(np.float64)
    ahead = float_vector(steps.variances)
    psi = np.zeros_like(ahead)
    for _ in range(poisson.block.window - 1):
        psi += ahead
        ahead = np.bincount(
            steps.sources, weights=probabilities * ahead[steps.targets], minlength=len(psi)
        ).astype(np.float64)
    by_state = np.zeros(poisson.model.states)
    by_state[steps.hidden] = ahead
    potential = np.array(poisson.potential.tolist(), dtype=np.float64)
    # Centring first keeps the digits that a large G would cancel.
    psi += (potential @ (by_state - ahead.mean()))[steps.hidden]
    return [f"{value:.12g}" for value in psi - psi.min()] if np.isfinite(psi).all() else None

"""ψ, which lets the martingale radius use the average variance in place of the largest."""

import numpy as np

from verified_spectral.checker import Node, precision
from verified_spectral.checker.radii.martingale import IncrementBounds, increment_bounds
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.checker.radii.rule import Inputs
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.core.matrices import float_vector
from verified_spectral.witnesses.radii.poisson import poisson_witness
from verified_spectral.witnesses.search import Search, Witness

# Beyond this, floats would overflow; and no length within the limits would give a useful radius.
_LARGEST_VARIANCE = 10**120


def martingale_witness(inputs: Inputs, search: Search) -> Witness | None:
    """ψ, and a Poisson solution of the probabilistic automaton in `inputs` if it needs its own."""
    chain, poisson, block = inputs.geometry.probabilistic, inputs.poisson, inputs.query.block
    if chain is None:
        search.notices.append(
            "No equivalent probabilistic automaton was found, so no martingale radius."
        )
        return None
    own = None
    if poisson is None or poisson.model is not chain:
        own = poisson_witness(chain, len(block.multiplicity), 1, search)
        if own is None:
            search.notices.append(
                "The equivalent probabilistic automaton has several closed classes, "
                "so no martingale radius."
            )
            return None
    with precision(search.precision):
        if own or poisson is None:
            poisson = Poisson(chain, block, Node(own), search.budget)
        bounds = increment_bounds(poisson, inputs.labels or Labels.plain(chain), search.budget)
    return {"poisson": own, "psi": _psi(bounds, poisson)}


def _psi(bounds: IncrementBounds, poisson: Poisson) -> list[str] | None:
    """Solves v + Pψ − ψ = constant on the chain Z.

    After L − 1 steps the context is forgotten, so the rest of Σ_k P^k v comes from G.
    """
    if max(bounds.variances) > _LARGEST_VARIANCE:
        return None
    edges = bounds.edges
    probabilities = (edges.probabilities / edges.scale).astype(np.float64)
    ahead = float_vector(bounds.variances)
    psi = np.zeros_like(ahead)
    for _ in range(poisson.block.window - 1):
        psi += ahead
        ahead = np.bincount(
            edges.sources, weights=probabilities * ahead[edges.targets], minlength=len(psi)
        ).astype(np.float64)
    by_state = np.zeros(poisson.model.states)
    by_state[edges.hidden] = ahead
    potential = np.array(poisson.potential.tolist(), dtype=np.float64)
    # Centring first keeps the digits that a large G would cancel.
    psi += (potential @ (by_state - ahead.mean()))[edges.hidden]
    return [f"{value:.12g}" for value in psi - psi.min()] if np.isfinite(psi).all() else None

"""Singular vectors for the bound on σ_n, or the reason why learning cannot succeed."""

import numpy as np
from flint import arb_mat

from verified_spectral.automata.minimisation import forward_span, mirrored
from verified_spectral.checker import Model, Node
from verified_spectral.checker.learning.rank import PURPOSE as RANK_PURPOSE
from verified_spectral.checker.learning.rank import rank_bound
from verified_spectral.checker.learning.singular_values import (
    average_weights,
    charge_spectrum,
    hankel_rows,
)
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.witnesses.learning.ranks import hankel_ranks
from verified_spectral.witnesses.search import Search, Witness

# Singular values below this fraction of the largest are lost in floating point.
_RESOLUTION = 1e-13


def spectrum_witness(
    poisson: Poisson, length: int, search: Search, ranked: Model | None = None
) -> Witness:
    """The witness `spectrum` under its key, or nothing. See the checker's `spectrum_of`."""
    with search.unless_too_costly("σ_n"):
        if witness := _spectrum(poisson, length, search, ranked):
            return {"spectrum": witness}
    return {}


def _spectrum(
    poisson: Poisson, length: int, search: Search, ranked: Model | None
) -> Witness | None:
    model, block = ranked or poisson.model, poisson.block
    rank, stationary_rank = hankel_ranks(model)
    if ranked is not None:
        # Its own matrices need not sum to a kernel, so it has no stationary state to ask about.
        stationary_rank = rank
    if stationary_rank < rank:
        search.notices.append(
            f"The stationary process has rank {stationary_rank}, below the model's {rank}: σ_n "
            "falls to 0 as the trajectory grows, so no basis recovers the whole model."
        )
    inner = block.inner_prefixes
    too_small = (
        f"The basis is too small to learn from: the model has rank {rank}, but its block on "
        f"U′ × V is {len(inner)} × {len(block.suffixes)}"
    )
    if rank > min(len(inner), len(block.suffixes)):
        search.notices.append(f"{too_small}. --complete-basis finds one that is large enough.")
        return None
    charge_spectrum(poisson, rank, length, search.budget)
    weights = average_weights(poisson, length)
    average = _singular_vectors(hankel_rows(poisson, weights, inner), rank)
    stationary = _singular_vectors(hankel_rows(poisson, poisson.centres, inner), rank)
    if stationary is None and stationary_rank == rank:
        search.notices.append(
            f"{too_small}, and its rank in the long run is lower, or nearly so. --complete-basis "
            "finds a basis of full rank, or says why none can serve."
        )
    if average is None and stationary is None:
        return None
    witness: Witness = {"average": average, "stationary": stationary}
    if rank < model.states:
        work = 300 * len(model.alphabet) * model.states**3
        search.budget.require(work, RANK_PURPOSE)
        for name, side in (("forward", model), ("backward", mirrored(model))):
            witness[name] = [[str(x) for x in entries] for entries in forward_span(side).tolist()]
        spans = Node(witness["forward"]), Node(witness["backward"])
        if rank_bound(model, *spans, search.budget) != rank:
            return None
    return witness


def _singular_vectors(block: arb_mat, rank: int) -> Witness | None:
    left, values, right = np.linalg.svd(
        np.array(block.tolist(), dtype=np.float64), full_matrices=False
    )
    if values[rank - 1] <= _RESOLUTION * values[0]:
        return None
    return {
        name: [[repr(entry) for entry in vector] for vector in vectors[:rank].tolist()]
        for name, vectors in (("left", left.T), ("right", right))
    }

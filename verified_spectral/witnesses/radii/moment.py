"""The witness of the moment radius: its orders, its shape, and a signed model's coordinates."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq
from scipy.linalg import qr

from verified_spectral.checker import Model, Node, Rejected, TooMuchWork, precision
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.arithmetic.rounding import log_inverse
from verified_spectral.checker.cones import in_coordinates
from verified_spectral.checker.inputs.model import dot
from verified_spectral.checker.radii.moment import MAX_ORDER, MomentChain
from verified_spectral.checker.radii.rule import Inputs
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.common.arguments import exact
from verified_spectral.core.matrices import float_arrays
from verified_spectral.witnesses.radii.covariance import block_covariance
from verified_spectral.witnesses.radii.poisson import poisson_witness
from verified_spectral.witnesses.radii.shape import shape_witness
from verified_spectral.witnesses.search import Search, Witness

# Y and S then take about 8 MB. Checking them may take about ten seconds.
MOST_SHAPED_ENTRIES = 640
MOST_SHAPE_WORK = 10**10
# The random runs among whose states a signed model's coordinates are chosen.
_RUNS, _STEPS = 50, 40


def moment_witness(inputs: Inputs, search: Search) -> Witness | None:
    """With a shape if the block of `inputs` is small enough, and otherwise without."""
    try:
        return _witness(inputs, search)
    except Rejected:
        search.notices.append("Poisson's equation was not solved well enough for a moment radius.")
        return None


def _witness(inputs: Inputs, search: Search) -> Witness:
    orders, block, found = (
        _orders(inputs.query.delta),
        inputs.query.block,
        _automaton(inputs, search),
    )
    states, solution = (Node(found.get(key)) for key in ("states", "poisson"))

    def charged(*, shaped: bool) -> MomentChain:
        # Half of the budget is left for σ_n.
        with search.share(search.budget.left // 2) as budget, precision(search.precision):
            within = replace(inputs, budget=budget)
            chain = MomentChain(within, states, solution, orders[-1], shaped=shaped)
            if chain.blocks and chain.blocks.work > MOST_SHAPE_WORK:
                raise TooMuchWork("the shape would take long to check")
            return chain

    if block.entries <= MOST_SHAPED_ENTRIES:
        with suppress(TooMuchWork):
            chain = charged(shaped=True)
            labels = inputs.labels or Labels.plain(chain.poisson.model)
            covariance = block_covariance(chain.poisson, labels, chain.chain)
            shape = shape_witness(covariance, len(block.prefixes), search)
            return {"orders": orders, "shape": shape, **found}
    charged(shaped=False)
    search.notices.append(
        "The block is too large for the moment radius's matrices, so that radius is the wider one "
        "that needs none."
    )
    return {"orders": orders, "shape": None, **found}


def _orders(delta: fmpq) -> list[int]:
    """The best order is near 2·ln(1/δ) for long trajectories, and lower for short ones."""
    half = np.clip(float(log_inverse(delta)), 1, MAX_ORDER // 2 - 2)
    return sorted({2 * math.ceil(k) for k in (half / 2, 3 * half / 4, half, half + 1, half + 2)})


def _automaton(inputs: Inputs, search: Search) -> Witness:
    """The fields that say which automaton with β = 1 is used, and solve its Poisson equation."""
    chain, words = inputs.geometry.probabilistic, len(inputs.query.block.multiplicity)
    if inputs.poisson and inputs.poisson.model is chain:
        return {}
    if chain and (solution := poisson_witness(chain, words, 1, search)):
        return {"poisson": solution}
    states = spread_states(inputs.geometry.model)
    with precision(search.precision):
        model, _ = in_coordinates(inputs.geometry, Node(states), Budget(search.budget.left))
    solution = poisson_witness(model, words, 1, search)
    if solution is None:
        raise Rejected("the model has no single stationary state")
    return {"states": states, "poisson": solution}


def spread_states(model: Model) -> list[list[str]]:
    """States of `model` whose simplex is nearly the largest, so others have small coordinates."""
    start, matrices, final = float_arrays(model)
    random, runs = np.random.default_rng(0), np.tile(start, (_RUNS, 1))
    # These rows are near the start, and span the space even if no run does.
    pool = [start + 1e-4 * (np.identity(len(start)) - np.outer(final, start)) / abs(final).max()]
    for _ in range(_STEPS):
        following = np.einsum("ri,sij->rsj", runs, matrices)
        # A symbol whose chance is rounding noise would lead to no true state.
        possible = following @ final > 1e-6
        runs = following[range(_RUNS), np.argmax(possible * random.random(possible.shape), axis=1)]
        runs /= (runs @ final)[:, None]
        pool.append(runs)
    seen = np.concatenate([*pool, [start]])
    corners = seen[qr(seen.T, mode="r", pivoting=True)[1][: len(start)]]
    # A coordinate above 1 is the factor by which an exchange enlarges the simplex.
    for _ in range(10 * len(start)):
        sizes = abs(seen @ np.linalg.inv(corners))
        state, corner = np.unravel_index(np.argmax(sizes), sizes.shape)
        if sizes[state, corner] < 1.01:
            break
        corners[corner] = seen[state]
    rows = [[exact(f"{value:.9e}") for value in corner] for corner in corners]
    return [[str(value / dot(row, model.final)) for value in row] for row in rows]

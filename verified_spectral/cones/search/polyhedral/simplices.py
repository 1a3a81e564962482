"""The search for polyhedral cones by fitting: simplices first, then polytopes with more states."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

import numpy as np
from flint import fmpq_mat

from verified_spectral.checker.cones.algebra import identity
from verified_spectral.cones.search.coordinates import Space
from verified_spectral.cones.search.polyhedral.exact_simplex import (
    exact_simplex,
    from_short_weights,
)
from verified_spectral.cones.search.polyhedral.fitting import PolytopeFit, SimplexFit, random_states
from verified_spectral.cones.search.polyhedral.witness import Polytope, polytope
from verified_spectral.cones.search.rational import floats, null_rows, rounded_states, stacked
from verified_spectral.cones.solving import NUMERICAL_FAILURES, Deadline
from verified_spectral.core.matrices import FloatArray

_MOST_TURNS = 500
_ROUNDING_BITS = (8, 12, 18, 30, 44)
# Weights are asked to reach these shares of their mean, in turn.
_FLOORS = (0.2, 0.05, 0.01, 0.001)
_HASTES = (0.1, 0.01, 0.001, 0.0001)


def rules_out_polytopes(space: Space) -> bool:
    """A map that keeps a polytope turns it, along its largest eigenvalues, by a rational angle."""
    with suppress(*NUMERICAL_FAILURES):
        for values in np.linalg.eigvals(space.scaled_matrices):
            sizes = np.abs(values)
            # Small or nearly real eigenvalues may be the noise of a Jordan block.
            for value in values[
                (sizes > max(sizes.max() * (1 - 1e-12), 0.5)) & (values.imag > 0.01)
            ]:
                turn = float(np.angle(value)) / (2 * np.pi)
                if abs(turn - Fraction(turn).limit_denominator(_MOST_TURNS)) > 1e-9:
                    return True
    return False


def _emission_classes(space: Space) -> Iterator[list[fmpq_mat]]:
    """If A_σ = D_σA or AD_σ with D_σ diagonal, the states are eigenvectors of A_σA⁻¹ or A⁻¹A_σ.

    For each that may hold, the eigenspaces: each is spanned by states that emit alike.
    """
    exact = space.exact
    if len(exact.matrices) < 2 or exact.kernel.rank() < space.size:
        return
    inverse = exact.kernel.inv()
    blend = sum((matrix * 101**i for i, matrix in enumerate(exact.matrices[:8])), exact.kernel)
    for emission in (blend * inverse, inverse * blend):
        values = np.linalg.eigvals(floats(emission))
        if np.abs(values.imag).max() > 1e-6 * np.abs(values).max():
            continue
        roots = [root for root, _ in emission.charpoly().roots()]
        eigenspaces = [null_rows(emission.transpose() - identity(space.size) * x) for x in roots]
        if len(eigenspaces) > 1 and sum(rows.nrows() for rows in eigenspaces) == space.size:
            yield eigenspaces


def hidden_markov_simplex(space: Space) -> Polytope | None:
    for eigenspaces in _emission_classes(space):
        if len(eigenspaces) == space.size and all(row[0, 0] for row in eigenspaces):
            states = stacked([row / row[0, 0] for row in eigenspaces])
            if found := polytope(space, states):
                return found
    return None


def _states_by_class(
    space: Space, eigenspaces: list[fmpq_mat], rng: np.random.Generator
) -> FloatArray:
    """In each space, a random simplex around that space's part of the centre."""
    bases = [np.linalg.qr(floats(rows).T)[0].T for rows in eigenspaces]
    parts = np.linalg.solve(np.vstack(bases).T, space.centre)
    states = []
    for basis in bases:
        middle, parts = parts[: len(basis)] @ basis, parts[len(basis) :]
        plane = np.linalg.svd(basis[None, :, 0])[2][1:] @ basis
        spread = np.sqrt(space.size / len(basis)) * plane
        states.append(
            random_states(len(basis), len(basis), rng) @ np.vstack([middle / middle[0], spread])
        )
    return np.vstack(states)


def fitted_simplex(
    space: Space, deadline: Deadline, rng: np.random.Generator, starts: int
) -> Polytope | None:
    fit = SimplexFit(space, deadline)
    classes = [
        eigenspaces for eigenspaces in _emission_classes(space) if len(eigenspaces) < space.size
    ]
    for start, eigenspaces in product(range(starts), [*classes, None]):
        with suppress(*NUMERICAL_FAILURES):
            if eigenspaces is None:
                states = random_states(space.size, space.size, rng)
            else:
                states = _states_by_class(space, eigenspaces, rng)
            # Asking for slack steers past local minima in dense models, and astray in sparse ones.
            for floor in _FLOORS if start % 2 == 0 else ():
                states = fit.descend(states, floor / space.size)
                if fit.weights(states).min() > 0:
                    break
            if found := _finished(fit, states):
                return found
    return None


def _finished(fit: SimplexFit, states: FloatArray) -> Polytope | None:
    states = fit.descend(states, 0, steps=150)
    least = fit.weights(states).min()
    if least > 1e-10:
        for bits in _ROUNDING_BITS:
            exact = rounded_states(states, bits)
            if exact.rank() == len(states) and fit.weights(floats(exact)).min() > 0:
                return polytope(fit.space, exact)
    if least <= -1e-5:
        return None
    return exact_simplex(fit, states) or from_short_weights(fit, states)


def fitted_polytope(
    space: Space, deadline: Deadline, rng: np.random.Generator, count: int, steps: int
) -> Polytope | None:
    fit = PolytopeFit(space, deadline, random_states(count, space.size, rng))
    return _pushed_inside(space, fit, _FLOORS, steps)


def _pushed_inside(
    space: Space, fit: PolytopeFit, floors: tuple[float, ...], steps: int
) -> Polytope | None:
    for floor in floors:
        fit.descend(floor / len(fit.states), steps)
        if (least := fit.weights.min()) > 0:
            for bits in _ROUNDING_BITS:
                exact: fmpq_mat = rounded_states(fit.states, bits)
                if (guess := fit.multipliers(floats(exact))).min() > 0:
                    return polytope(space, exact, guess=guess)
        if least < -max(floor, 0.05):
            break
    return None


def faster_mixing(found: Polytope, deadline: Deadline) -> Polytope | None:
    """Moves the states so that their chain mixes faster, then back to non-negative weights."""
    space, states = found.space, floats(found.states)
    fit = PolytopeFit(space, deadline, states)
    floor = _FLOORS[-2] / len(states)
    fit.descend(floor, 100)
    for mixing_weight in _HASTES:
        fit.descend(floor, 120, mixing_weight=mixing_weight)
    if len(states) > space.size:
        return _pushed_inside(space, fit, _FLOORS[-2:], 300)
    simplex = SimplexFit(space, deadline)
    return _finished(simplex, simplex.descend(fit.states, floor / 10))

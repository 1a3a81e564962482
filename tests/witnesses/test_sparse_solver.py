"""Each method of the sparse solver, against a dense solution."""

import numpy as np
import pytest
from flint import fmpq

from tests.checker.sparse.chains import labelled
from verified_spectral.core.weighted import model_of
from verified_spectral.witnesses.sparse import solver

STATES = 200


def quick(state):
    return [((state * factor + 1) % STATES, fmpq(1, 3)) for factor in (1, 7, 11)]


def slow(state):
    """A lazy ring with a few jumps, and a law that is far from uniform."""
    moving = fmpq(1 + state % 5, 100)
    jump = (state * 7) % STATES if state % 9 == 0 else (state - 1) % STATES
    return [(state, 1 - 3 * moving), ((state + 1) % STATES, 2 * moving), (jump, moving)]


@pytest.mark.parametrize(
    ("moves", "width", "wanted"),
    [(quick, 0, set()), (slow, 1, {"_factorised"}), (slow, 10**6, {"_krylov", "_factorised"})],
)
def test_the_cheapest_method_that_converges_is_accurate(monkeypatch, moves, width, wanted):
    used = set()
    for name in ("_krylov", "_factorised"):
        real = getattr(solver, name)
        monkeypatch.setattr(solver, name, lambda *a, f=real, n=name: used.add(n) or f(*a))
    monkeypatch.setattr(solver, "_FEW_STATES", 0)
    monkeypatch.setattr(solver, "_width", lambda _: (width, False))
    found = solver.Solver(model_of(labelled(STATES, moves, lambda state: state % 2)))
    kernel, values = found.kernel.toarray(), np.arange(STATES) % 3.0
    law = np.linalg.solve((np.identity(STATES) - kernel + 1).T, np.ones(STATES))
    assert found.stationary == pytest.approx(law, abs=1e-10)
    potential = found.potentials(values[:, None])[:, 0]
    assert potential - kernel @ potential == pytest.approx(values - law @ values, abs=1e-8)
    assert used == wanted


def test_krylov_is_given_only_systems_that_have_a_solution(monkeypatch):
    """Of a nearly constant column, rounding leaves a mean that is large beside the rest."""
    means, real = [], solver.gcrotmk
    monkeypatch.setattr(solver, "_FEW_STATES", 0)
    monkeypatch.setattr(solver, "_width", lambda _: (10**6, False))
    found = solver.Solver(model_of(labelled(STATES, slow, lambda state: state % 2)))

    def watched(matrix, column, **options):
        means.append(abs(found.stationary @ column) / np.abs(column).max())
        return real(matrix, column, **options)

    monkeypatch.setattr(solver, "gcrotmk", watched)
    found.potentials((0.7 + 1e-11 * np.sin(np.arange(STATES)))[:, None])
    assert max(means) < 1e-12

"""Whatever a solver does, the answer is right or undecided."""

import cvxpy as cp
import numpy as np
import pytest
from flint import fmpq, fmpq_mat
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from tests.cones.models import EXPECTED, annotated, case
from verified_spectral.cones import Found, Semidefinite, SolverError, beta_norm, find_cone
from verified_spectral.cones.search.decision import ConeSearch
from verified_spectral.cones.search.polyhedral.combinations import _solved, combination
from verified_spectral.cones.search.rational import floats
from verified_spectral.cones.solving import Deadline

REAL_SOLVE = cp.Problem.solve


class Panic(BaseException):
    pass


def raises(problem, **options):
    raise cp.SolverError("no luck")


def panics(problem, **options):
    raise Panic


def inaccurate(problem, **options):
    REAL_SOLVE(problem, **options)
    problem._status = cp.OPTIMAL_INACCURATE


def lies(problem, **options):
    REAL_SOLVE(problem, **options)
    for variable in problem.variables():
        variable.save_value(np.asarray(variable.value) * 0.5 + 0.1)


@pytest.mark.parametrize("fault", [raises, panics, inaccurate, lies])
@pytest.mark.parametrize("name", ["clock_tangent_hidden", "square_rank3", "hqmm_d3_r2"])
def test_a_faulty_solver_gives_no_wrong_number(monkeypatch, name, fault):
    monkeypatch.setattr(cp.Problem, "solve", fault)
    cone = EXPECTED[name]["cones"][0]
    if name == "hqmm_d3_r2":
        outcome = find_cone(annotated(case(name), cone=cone), budget=0)
    else:
        outcome = ConeSearch(case(name), Deadline(600)).run(thorough=name == "square_rank3")
    if isinstance(outcome, Found):
        reference = np.atleast_1d(cone["gamma_beta_float"])
        low, high = outcome.gamma
        assert low <= reference[-1] + 1e-7
        assert high >= reference[0] - 1e-7
    else:
        assert name.startswith("clock")
        assert any("Lorentz" in line for line in outcome.tried)


def test_another_solver_takes_over(monkeypatch, capfd):
    def only_scs(problem, **options):
        return (REAL_SOLVE if options["solver"] == "SCS" else raises)(problem, **options)

    monkeypatch.setattr(cp.Problem, "solve", only_scs)
    assert find_cone(case("clock_slack")).cone.kind == "lorentz"
    assert beta_norm(Semidefinite(2), [1, 0, -3]) == pytest.approx(3, rel=1e-5)
    assert not capfd.readouterr().out


def test_a_norm_is_never_an_inaccurate_solution(monkeypatch):
    monkeypatch.setattr(cp.Problem, "solve", inaccurate)
    with pytest.raises(SolverError):
        beta_norm(Semidefinite(2), [1, 0, -3])


@given(st.lists(st.integers(-3, 3), min_size=21, max_size=21))
def test_the_exact_simplex_agrees_with_a_floating_one(entries):
    rows, target = fmpq_mat(6, 3, entries[:18]), fmpq_mat(1, 3, entries[18:])
    feasible = linprog(np.zeros(6), A_eq=floats(rows).T, b_eq=entries[18:]).success
    for weights in (
        _solved(rows, list(range(6)), target, pivoting=True),
        combination(rows, floats(rows), target),
    ):
        assert (weights is not None) == feasible
        if feasible:
            assert min(weights) >= 0
            assert fmpq_mat([weights]) * rows == target


def test_a_point_outside_by_less_than_floats_can_see_is_outside():
    rows = fmpq_mat([[1, 0], [1, 1], [0, 1]])
    assert combination(rows, floats(rows), fmpq_mat([[1, -fmpq(1, 10**40)]])) is None

"""The martingale radius. The controlled case reuses its steps, with weighted labels."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from flint import fmpq
from sympy import Add, Min, Mul, Or, exp, sqrt, symbols

from proofs_check import (
    Claim,
    Enumeration,
    Identity,
    RealInequality,
    Substitute,
    Vary,
    Weaken,
    observed,
)
from proofs_check.engine.evaluation import Point, rational
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import root, total
from proofs_check.exact.poisson import Block, Pair, Solution, following, plain, solutions
from proofs_check.statements import cited
from proofs_check.statements.cited import (
    scalar_exponent,
    scalar_sum,
    scalar_variance,
    span,
    variance_sum,
    vector_sum,
)
from proofs_check.statements.project.variance import DECOMPOSITION, RESIDUAL, G
from proofs_check.statements.spectral.matrix_symbols import A, A_w, alpha_1, beta
from proofs_check.statements.symbols import k, quantile, r, u, v, w, y
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.radii.martingale import increment_bounds
from verified_spectral.symbolic import formulas
from verified_spectral.symbolic.formulas import W, b, bernstein_radius, delta, t, x

Witnesses = Callable[[], Sequence[Solution]]

_SOURCE = "Theory: the martingale radius"
_LENGTH = 2
# Γ ≥ ‖g‖, ϱ ≥ ‖ρ‖, the largest v, and v̄.
_potential, _residual = formulas.potential, formulas.residual
_worst, _average = formulas.v_max, formulas.v_bar
_BERNSTEIN = [b >= 0, W >= 0, x > 0]
_FREEDMAN = [span >= 0, scalar_variance >= 0, scalar_exponent > 0]
_EXCESS = bernstein_radius.subs({b: span, W: scalar_variance, x: scalar_exponent})


@cache
def witnesses() -> list[Solution]:
    models = grids.probabilistic()[::10]
    return [found for m in models for basis in grids.BASES for found in solutions(plain(m), basis)]


_ROOT = Claim(
    id="project.martingale.bernstein",
    source="Theory: Bernstein's inequality",
    reading="r = bx/3 + √((bx/3)² + 2xW) solves r² = x(2W + 2br/3), so its tail is e^−x.",
    evidence=Identity(
        left=bernstein_radius**2, right=x * (2 * W + 2 * b * bernstein_radius / 3), given=_BERNSTEIN
    ),
    mutants=[Substitute(W, W / 2)],
)

_slope = r / (W + b * r / 3)

_CHERNOFF = Claim(
    id="project.martingale.chernoff",
    source="Theory: Bernstein's inequality",
    reading="At λ = r/(W + br/3), λr − λ²W/(2(1 − λb/3)) is r²/(2W + 2br/3).",
    evidence=Identity(
        left=_slope * r - _slope**2 * W / (2 * (1 - _slope * b / 3)),
        right=r**2 / (2 * W + 2 * b * r / 3),
        given=[b >= 0, W > 0, r > 0],
    ),
    mutants=[Substitute(b, b / 2)],
    note="This is how the constants of the two cited inequalities follow from their moment bound.",
)

_VECTOR_TAIL = Claim(
    id="project.martingale.vector-tail",
    source=_SOURCE,
    reading="While the variances sum to at most W, ‖ΣD_k‖ passes bern(b, W, x) with probability at "
    "most 2e^−x.",
    evidence=RealInequality(
        given=[*_BERNSTEIN, variance_sum <= W],
        using=[cited.PINELIS],
        show=vector_sum <= bernstein_radius,
    ),
    steps=[_ROOT, _CHERNOFF],
    mutants=[Substitute(b, 0), Weaken(variance_sum <= W)],
)

_SCALAR_TAIL = Claim(
    id="project.martingale.scalar-tail",
    source=_SOURCE,
    reading="The martingale part of Σψ(Z_k) passes bern(s, tω, x₁) with probability at most e^−x₁.",
    evidence=RealInequality(given=_FREEDMAN, using=[cited.FREEDMAN], show=scalar_sum <= _EXCESS),
    steps=[_ROOT],
    mutants=[Substitute(span, 0)],
)

_UNION = Claim(
    id="project.martingale.union",
    source=_SOURCE,
    reading="With x₁ = ln(1/δ₁) and x = ln(2/(δ − δ₁)), the two failures have probability δ in "
    "all.",
    evidence=Identity(
        left=Add(
            exp(-formulas.average_case[formulas.x_1].subs(formulas.delta_1, u), evaluate=False),
            Mul(
                2,
                exp(-formulas.average_case[x].subs(formulas.delta_1, u), evaluate=False),
                evaluate=False,
            ),
            evaluate=False,
        ),
        right=delta,
        given=[u > 0, u < delta],
    ),
    mutants=[Substitute(delta, delta - u)],
)

_MEAN = Claim(
    id="project.martingale.mean",
    source=_SOURCE,
    reading="A_wβ + (A − I)g_w = h_w·β + r_w, by equation (1) at y = A_wβ.",
    evidence=Identity(
        left=A_w * beta + A * G * A_w * beta - G * A_w * beta,
        right=beta * alpha_1 * A_w * beta + RESIDUAL * A_w * beta,
    ),
    steps=[DECOMPOSITION],
    mutants=[Substitute(A_w, A_w.T)],
    note="The left side is what T gains on average in one step; the lemma's own check covers that.",
)

# After k steps: Σv, the martingale part of Σψ, and ψ at the start.
_sum_so_far, _noise_so_far, _psi_0 = symbols("V_k M_k psi_0", real=True)
_SO_FAR = _sum_so_far <= k * _average + _psi_0 - u + _noise_so_far

_ONE_STEP = Claim(
    id="project.martingale.average.step",
    source=_SOURCE,
    reading="The step of the induction. Let V_k ≤ k·v̄ + ψ₀ − ψ + M_k, v + E ψ′ − ψ ≤ v̄ and ψ₀ − "
    "ψ′ ≤ s, where ψ, ψ′ and E ψ′ are u, w and y. With M_{k+1} = M_k + ψ′ − E ψ′, the same bound "
    "holds for V_k + v at k + 1, and it is at most (k + 1)·v̄ + s + M_{k+1}.",
    evidence=RealInequality(
        given=[_SO_FAR, v + y - u <= _average, _psi_0 - w <= span],
        show=_sum_so_far + v <= (k + 1) * _average + Min(_psi_0 - w, span) + _noise_so_far + w - y,
    ),
    mutants=[Weaken(_SO_FAR), Weaken(v + y - u <= _average), Substitute(y, w)],
)


def _paths(solution: Solution) -> Iterator[list[tuple[Pair, str, int]]]:
    """Every run of two steps, as (z, label, next hidden state)."""
    for pair in solution.pairs:
        for _, first in solution.moves(pair):
            middle = following(pair, *first)
            yield from ([(pair, *first), (middle, *second)] for _, second in solution.moves(middle))


def _lemma_holds(solution: Solution, centred: bool = True) -> bool:
    def balances(pair: Pair, label: str, state: int) -> bool:
        added = solution.added(pair[0] + label)
        return added == solution.combined(
            (1, solution.increment(pair, label, state)),
            (int(centred), solution.residual_at(pair[1])),
            (1, solution.potential_at(pair)),
            (-1, solution.potential_at(following(pair, label, state))),
        )

    def has_mean_zero(pair: Pair) -> bool:
        terms = [(p, solution.increment(pair, *move)) for p, move in solution.moves(pair)]
        return not any(solution.combined(*terms).values())

    steps = ((pair, *move) for pair in solution.pairs for _, move in solution.moves(pair))
    return all(map(has_mean_zero, solution.pairs)) and all(balances(*step) for step in steps)


def _sizes(solution: Solution) -> Point:
    pairs = solution.pairs
    increments = (solution.increment(z, *move) for z in pairs for _, move in solution.moves(z))
    return {
        b: solution.largest(increments),
        _worst: max(map(solution.variance_at, pairs)),
        _potential: solution.largest(map(solution.potential_at, pairs)),
        _residual: solution.largest(solution.residual_at(state) for _, state in pairs),
    }


def _worst_error(solution: Solution) -> Point:
    """At the path that comes nearest to breaking the bound, with H̄_t from the model's own start."""
    averaged = solution.process.observed.started_at(solution.model.averaged(_LENGTH).initial)
    target: Block = {word: averaged.weight(word) for word in solution.counts}

    def sizes(path: list[tuple[Pair, str, int]]) -> tuple[fmpq, fmpq]:
        windows = ((1, solution.added(pair[0] + label)) for pair, label, _ in path)
        error = solution.combined(*windows, (_LENGTH, solution.centres), (-_LENGTH, target))
        martingale = solution.combined(*((1, solution.increment(*step)) for step in path))
        return solution.square(error), solution.square(martingale)

    found = map(sizes, _paths(solution))
    nearest = max(found, key=lambda squares: float(root(squares[0]) - root(squares[1])))
    # Exact roots, since with one state the bound is an equality.
    error, martingale = (sqrt(rational(square)) for square in nearest)
    return {quantile: error / _LENGTH, vector_sum: martingale, t: _LENGTH, **_sizes(solution)}


def _worst_variance(solution: Solution) -> Point:
    """For an arbitrary ψ, at the path that comes nearest to breaking the bound."""
    psi = {pair: fmpq(index**2 % 7, 3) for index, pair in enumerate(solution.pairs)}
    variance = {pair: solution.variance_at(pair) for pair in psi}
    ahead = {z: total(p * psi[following(z, *move)] for p, move in solution.moves(z)) for z in psi}
    sums = (
        {
            variance_sum: total(variance[pair] for pair, *_ in path),
            scalar_sum: total(psi[following(*step)] - ahead[step[0]] for step in path),
        }
        for path in _paths(solution)
    )
    return max(sums, key=lambda at: at[variance_sum] - at[scalar_sum]) | {
        _average: max(variance[pair] + ahead[pair] - psi[pair] for pair in psi),
        span: max(psi.values()) - min(psi.values()),
        t: _LENGTH,
    }


def _checker_is_no_smaller(solution: Solution, scale: fmpq | int = 1) -> Observation:
    ours, found = _sizes(solution), increment_bounds(*solution.in_checker, Budget())
    theirs = {
        b: found.increment,
        _worst: max(found.variances),
        _potential: found.potential,
        _residual: found.residual,
    }
    short = [str(name) for name, bound in theirs.items() if scale * bound < ours[name]]
    return observed(not short, too_small=short)


def martingale_radius(
    name: str, source: str, reading: str, cases: Witnesses, steps: Sequence[Claim] = ()
) -> Claim:
    lemma = Claim(
        id=f"{name}.lemma",
        source=source,
        reading="E[D | z] = 0, and φ_k = D_k + ρ(Z_{k−1}) + g(Z_{k−1}) − g(Z_k).",
        evidence=Enumeration(cases=every(solution=cases), holds=_lemma_holds),
        steps=[_MEAN],
        mutants=[Vary("the residual ρ left out", centred=False)],
    )
    pathwise = Claim(
        id=f"{name}.pathwise",
        source=source,
        reading="On every path, from any start, ‖Ĥ − H̄_t‖_F ≤ (‖ΣD_k‖_F + 4Γ)/t + 2ϱ; so the same "
        "holds of their quantiles.",
        evidence=Enumeration(
            cases=every(solution=cases),
            show=quantile <= (vector_sum + 4 * _potential) / t + 2 * _residual,
            measure=_worst_error,
        ),
        steps=[lemma, cited.FROBENIUS],
        mutants=[Substitute(_potential, 0)],
    )
    average = Claim(
        id=f"{name}.average",
        source=source,
        reading="On every path, Σv(Z_k) is at most t·v̄ + s plus the martingale part of Σψ(Z_k).",
        evidence=Enumeration(
            cases=every(solution=cases),
            show=variance_sum <= t * _average + span + scalar_sum,
            measure=_worst_variance,
        ),
        steps=[_ONE_STEP],
        mutants=[Substitute(scalar_sum, -span)],
    )
    in_checker = Claim(
        id=f"{name}.checker",
        source=source,
        reading="For any witness, good or poor, the checker's b, max v, Γ and ϱ are at least the "
        "theorem's.",
        evidence=Enumeration(cases=every(solution=cases), holds=_checker_is_no_smaller),
        mutants=[Vary("each less by a hundredth", scale=fmpq(99, 100))],
    )
    budget = Or(formulas.worst_case[W] <= W, formulas.average_variance <= W)
    return Claim(
        id=name,
        source=source,
        reading=reading,
        evidence=RealInequality(
            given=[*_BERNSTEIN, *_FREEDMAN, t >= 1, variance_sum <= t * _worst, budget],
            using=[pathwise, average, _SCALAR_TAIL, _VECTOR_TAIL],
            show=quantile <= formulas.martingale_radius,
        ),
        steps=[_UNION, in_checker, *steps],
        mutants=[Weaken(budget, to=t * _average <= W), Weaken(_VECTOR_TAIL)],
    )


MARTINGALE = martingale_radius(
    "project.martingale",
    _SOURCE,
    "For a probabilistic automaton and any witness, (bern(b, W, x) + 4Γ)/t + 2ϱ is a radius from "
    "any start: with W = t·max v and x = ln(2/δ), or with W = t·v̄ + s + bern(s, tω, ln(1/δ₁)) and "
    "x = ln(2/(δ − δ₁)).",
    witnesses,
)

CLAIMS = (MARTINGALE,)

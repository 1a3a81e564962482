"""The moment radius, for probabilistic, signed and weighted estimates."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from math import prod

from flint import arb, arb_mat, fmpq, fmpq_poly
from sympy import Eq, Rational, symbols

from proofs_check import Claim, Enumeration, RealInequality, Scale, Substitute, Vary, Weaken
from proofs_check.engine.evaluation import Point
from proofs_check.exact import grids
from proofs_check.exact.automata import Word
from proofs_check.exact.cases import every
from proofs_check.exact.control import couplings
from proofs_check.exact.matrices import as_text, identity, rows, stationary, total
from proofs_check.exact.moments import Chain, corrected, exponential, on_its_states
from proofs_check.exact.poisson import Solution, logged, plain, solutions
from proofs_check.statements import cited
from proofs_check.statements.project.variance import DECOMPOSITION
from proofs_check.statements.symbols import quantile, u, v
from verified_spectral.checker import Node, Query, precision
from verified_spectral.checker.arithmetic.balls import column, largest
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.mixing.geometry import Geometry
from verified_spectral.checker.radii.moment import Moment, derive_moment, gaussian_spread
from verified_spectral.checker.radii.rule import Inputs
from verified_spectral.symbolic.formulas import delta, moment_radius, moment_root, order, t

_SOURCE = "Theory: the moment radius"
_BITS = 128


@cache
def witnesses() -> list[Solution]:
    """Poor and exact witnesses of automata with one stationary state, of all three kinds."""
    models = *grids.probabilistic()[::22], *map(on_its_states, grids.signed()[1::12])
    cases = [(plain(m), basis) for m in models for basis in grids.BASES[:2]]
    cases.append((logged(couplings()[0]), (("",), ("a", "b"))))
    return [
        found
        for process, basis in cases
        if stationary(process.chain.kernel, process.chain.final) is not None
        for found in solutions(process, basis)
        if (identity(process.chain.size) - found.residual).det()
    ]


def _solves_exactly(solution: Solution, correct: bool = True) -> bool:
    chain = Chain(corrected(solution) if correct else solution)
    probe = {pair: fmpq(index**2 % 7) for index, pair in enumerate(chain.pairs)}
    solved, mean = chain.solve(probe)
    ahead = chain.step(solved)
    return bool(chain.solve(chain.step(probe))[1] == mean) and all(
        solved[z] - ahead[z] == probe[z] - mean
        and total(p * chain.increment(z, move) for p, move, _ in chain.edges(z)) == 0
        for z in chain.pairs
    )


_EXACT = Claim(
    id="project.moment.poisson",
    source=_SOURCE,
    reading="With p(I − R)⁻¹ and G(I − R)⁻¹, (I − P)𝒢u = u − π(u), π(Pu) = π(u), and Σ P_e·D_e = 0 "
    "at every pair.",
    evidence=Enumeration(cases=every(solution=witnesses), holds=_solves_exactly),
    steps=[DECOMPOSITION],
    mutants=[Vary("p and G left as they are", correct=False)],
)


def _series_agree(solution: Solution, length: int, cross_terms: bool = True) -> bool:
    chain, highest = Chain(corrected(solution)), 5
    chi, kappa = chain.series(highest, cross_terms)
    model, context = solution.model, solution.window - 1

    def term(labels: Word) -> fmpq_poly:
        state, last = model.initial * model.along(labels), labels[len(labels) - context :]
        end = sum((x * chi[last, q] for q, x in enumerate(state.entries()) if x), fmpq_poly())
        return exponential(chain.seen(chain.counted(labels)), highest) * end

    first, last = (sum(map(term, model.words(context + k)), fmpq_poly()) for k in (0, length))
    return not any((last - (1 + kappa) ** length * first).coeffs()[: highest + 1])


_SERIES = Claim(
    id="project.moment.series",
    source=_SOURCE,
    reading="Order by order in λ, E[exp(λξ·t(Ĥ − h))·(x_t·χ)] = (1 + κ)^t·E[x₀·χ].",
    evidence=Enumeration(cases=every(solution=witnesses, length=[2]), holds=_series_agree),
    steps=[_EXACT],
    mutants=[Vary("without the terms κ_i·ψ_{j−i}", cross_terms=False)],
)


def _covariance_by_windows(solution: Solution, factor: int = 2) -> bool:
    exact = corrected(solution)
    chain = Chain(exact)

    def product_on_edges(z: tuple[Word, int]) -> fmpq:
        terms = []
        for p, (label, _), to in chain.edges(z):
            added = chain.seen(exact.added(z[0] + label))
            terms.append(p * added * (added + factor * chain.seen(exact.potential_at(to))))
        return total(terms)

    _, by_windows = chain.solve({z: product_on_edges(z) for z in chain.pairs})
    return bool(by_windows == 2 * chain.series(2)[1][2])


_COVARIANCE = Claim(
    id="project.moment.covariance",
    source="Theory: the shape",
    reading="2κ₂ = ξᵀΣξ is the stationary mean of (ξ·f)(ξ·f + 2ξ·g(z′)), with f = φ − h.",
    evidence=Enumeration(cases=every(solution=witnesses), holds=_covariance_by_windows),
    steps=[_EXACT],
    mutants=[Vary("g(z′) counted once", factor=1)],
)

_a, _a2, _b, _b2 = symbols("a_1 a_2 b_1 b_2", real=True)

_SHAPE = Claim(
    id="project.moment.shape",
    source="Theory: the shape",
    reading="For w = a ⊗ b, an entry u of Y at ((1, 1), (2, 2)) and its partner −u at ((1, 2), "
    "(2, 1)) cancel in wᵀYw. So a block of rank one has the same length under I + Y as under I.",
    evidence=RealInequality(
        given=[Eq(v, -u)], show=Eq(u * (_a * _b) * (_a2 * _b2) + v * (_a * _b2) * (_a2 * _b), 0)
    ),
    mutants=[Weaken(Eq(v, -u), to=Eq(v, u))],
)


def _spread_is_no_smaller(weights: Sequence[int], half: int, scale: fmpq | int = 1) -> bool:
    """E(Σ a_i·ξ_i²)^half is expanded term by term, with E ξ^2k = (2k − 1)!!."""

    def normal(power: int) -> int:
        return prod(range(1, 2 * power, 2))

    exact = sum(
        prod(a ** chosen.count(i) * normal(chosen.count(i)) for i, a in enumerate(weights))
        for chosen in product(range(len(weights)), repeat=half)
    )
    with precision(_BITS):
        spread = scale * gaussian_spread([fmpq(a) for a in weights], 2 * half)
    return bool(spread**half * normal(half) >= exact)


_SPREAD = Claim(
    id="project.moment.spread",
    source=_SOURCE,
    reading="The checker's s has s^(m/2)·(m − 1)!! ≥ E(Σ a_i·ξ_i²)^(m/2), for normal ξ_i.",
    evidence=Enumeration(
        cases=every(weights=[[3], [1, 1], [5, 2, 1]], half=[1, 2, 3, 5]),
        holds=_spread_is_no_smaller,
    ),
    mutants=[Vary("s less by a millionth", scale=fmpq(999_999, 1_000_000))],
)


@cache
def _in_checker(solution: Solution) -> Moment:
    """The form without matrices, from the same witness."""
    poisson, labels = solution.in_checker
    states = arb_mat(solution.model.cone.states)
    geometry = Geometry(
        poisson.model, lambda y: largest((states * column(y)).entries()), None, None
    )
    query = Query(poisson.block, 1, fmpq(1, 2), None)
    witness = {
        "orders": [2, 4, 6],
        "states": as_text(identity(solution.model.size)),
        "poisson": {
            "stationary": as_text(solution.row)[0],
            "potential": as_text(solution.potential),
        },
    }
    inputs = Inputs("controlled", query, geometry, Budget(), labels=labels)
    with precision(_BITS):
        return derive_moment(inputs, Node(witness))


def _worst_moment(solution: Solution, length: int, power: int) -> Point:
    model, chain = solution.model, Chain(solution)
    blocks = {x: chain.counted(x) for x in model.words(length + solution.window - 1)}
    mean = {w: total(model.weight(x) * blocks[x][w] for x in blocks) for w in solution.counts}
    squares = {x: solution.square(solution.combined((1, blocks[x]), (-1, mean))) for x in blocks}
    worst = max(
        total(start.weight(x) * square ** (power // 2) for x, square in squares.items())
        for start in map(model.started_at, rows(model.cone.states))
    )
    with precision(_BITS):
        norm = arb(worst).root(power) / length if worst else worst
        return {
            cited.moment_norm: norm,
            moment_root: _in_checker(solution).root(power, length),
            t: length,
        }


_MOMENT = Claim(
    id="project.moment.bound",
    source=_SOURCE,
    reading="From every start, (E‖Ĥ − H̄_t‖^m)^(1/m) ≤ x/t, where the checker's x solves (4).",
    evidence=Enumeration(
        cases=every(solution=witnesses, length=[3], power=[2, 6]),
        show=cited.moment_norm <= moment_root / t,
        measure=_worst_moment,
    ),
    steps=[_SERIES, _COVARIANCE, _SHAPE, _SPREAD, cited.HOELDER],
    mutants=[Scale(by=Rational(1, 4))],
)

MOMENT = Claim(
    id="project.moment",
    source=_SOURCE,
    reading="For a stochastic automaton, with or without weights on its labels, x/(t·δ^(1/m)) is a "
    "radius from any start.",
    evidence=RealInequality(
        given=[t >= 1, delta > 0, order >= 2],
        using=[_MOMENT, cited.MARKOV_MOMENT],
        show=quantile <= moment_radius,
    ),
    mutants=[Substitute(delta, 1)],
)

CLAIMS = (MOMENT,)

"""Sparse chains: a Poisson vector for each word, and mixing without dense powers."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from flint import fmpq, fmpq_mat

from proofs_check import Claim, Enumeration, RealInequality, Vary, Weaken
from proofs_check.exact import grids
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import dobrushin, identity, ones, rows, scalar, stationary, total
from proofs_check.exact.poisson import Block, Pair, Solution, following
from proofs_check.statements.project import martingale, mixing
from proofs_check.statements.symbols import r, u, v, w, y
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.sparse.fixed_point import ONE, times
from verified_spectral.checker.sparse.pairs import PairChain
from verified_spectral.checker.sparse.potentials import Potential, increments_of

_RADIUS, _MIXING = "Theory: sparse chains", "Theory: mixing without dense powers"
_TERMS = 12


def _column(size: int, seed: int) -> fmpq_mat:
    """An arbitrary function of the states, in eighths from 0 to 7/8."""
    return fmpq_mat(size, 1, [fmpq((seed + 1) * (i + seed) ** 2 % 8, 8) for i in range(size)])


def _span(column: fmpq_mat) -> fmpq:
    return max(column.entries()) - min(column.entries())


def _distance(first: fmpq_mat, second: fmpq_mat) -> fmpq:
    return total(map(abs, (first - second).entries())) / 2


def _product_is_near(share: int, value: int, error: int = 2) -> bool:
    found = int(times(np.array([share]), np.array([value]))[0])
    return bool(0 <= fmpq(share * value, ONE) - found < error)


_EXTREMES = [0, 1, 2**30 - 1, 2**30, 3**37, ONE - 1, ONE]

_PRODUCT = Claim(
    id="project.sparse.product",
    source=_RADIUS,
    reading="In int64, a share times a value is never above the product, and less than 2 below it.",
    evidence=Enumeration(
        cases=every(share=_EXTREMES, value=[*_EXTREMES, *(-x for x in _EXTREMES[1:])]),
        holds=_product_is_near,
    ),
    mutants=[Vary("less than 1 below it", error=1)],
)


@cache
def _with_vectors() -> list[Solution]:
    """Each model and basis once; the solution only lends its chain of pairs."""
    return list({(s.process, s.basis): s for s in martingale.witnesses()}.values())


def _steps(solution: Solution, pair: Pair) -> Iterator[tuple[fmpq, str, Pair]]:
    """The chance, the window and the next pair of each step."""
    for chance, move in solution.moves(pair):
        yield chance, pair[0] + move[0], following(pair, *move)


def _function(solution: Solution, word: str, vector: fmpq_mat) -> dict[Pair, fmpq]:
    """g: the mean count of the next L − 1 windows, plus the `vector` of the hidden state."""
    ahead = dict.fromkeys(solution.pairs, fmpq(0))
    for _ in range(solution.window - 1):
        ahead = {
            z: total(p * (int(x.startswith(word)) + ahead[to]) for p, x, to in _steps(solution, z))
            for z in ahead
        }
    return {pair: value + vector[pair[1], 0] for pair, value in ahead.items()}


def _checker_is_no_smaller(solution: Solution, seed: int, scale: fmpq | int = 1) -> bool:
    model, poisson = solution.model, solution.in_checker[0]
    chain = PairChain(poisson.model, poisson.block, Budget())
    words = ["".join(model.alphabet[i] for i in counted.word) for counted in chain.words]
    vectors = [_column(model.size, seed + index) for index in range(len(words))]
    stored = (np.array([int(x * 128) for x in g.entries()], dtype=np.int8) for g in vectors)
    found = increments_of(chain, [Potential(vector, fmpq(1)) for vector in stored])
    g = {x: _function(solution, x, vector) for x, vector in zip(words, vectors, strict=True)}

    def change(pair: Pair, window: str, to: Pair) -> Block:
        return {x: int(window.startswith(x)) + g[x][to] - g[x][pair] for x in g}

    def square(block: Block) -> fmpq:
        return total(solution.counts.get(x, 0) * value**2 for x, value in block.items())

    steps = {z: [(p, change(z, x, to)) for p, x, to in _steps(solution, z)] for z in solution.pairs}
    means = {z: {x: total(p * d[x] for p, d in steps[z]) for x in g} for z in steps}
    increments = {
        z: [(p, square({x: d[x] - means[z][x] for x in g})) for p, d in steps[z]] for z in steps
    }
    ranges = {x: [mean[x] for mean in means.values()] for x in g}
    bounds = [
        (max(size for z in steps for _, size in increments[z]), found.increment**2),
        (max(square({x: g[x][z] for x in g}) for z in steps), found.potential**2),
        (square({x: (max(at) - min(at)) / 2 for x, at in ranges.items()}), found.residual**2),
        *(
            (total(p * size for p, size in increments[z]), int(bound) * found.variance_unit)
            for z, bound in zip(solution.pairs, found.variances, strict=True)
        ),
    ]
    law, symbols = stationary(model.kernel), found.stationary.items()
    holds_each_share = law is None or all(
        low <= scalar(law * model.matrices[symbol] * model.final) <= high
        for symbol, (low, high) in symbols
    )
    return holds_each_share and all(exact <= scale * bound for exact, bound in bounds)


_CONSTANTS = Claim(
    id="project.sparse.checker",
    source=_RADIUS,
    reading="For arbitrary vectors, the checker's b, v, Γ and ϱ are at least the exact ones, and "
    "its intervals hold the stationary probabilities.",
    evidence=Enumeration(
        cases=every(solution=_with_vectors, seed=[0, 1]), holds=_checker_is_no_smaller
    ),
    steps=[_PRODUCT],
    mutants=[Vary("each less by a hundredth", scale=fmpq(99, 100))],
)


def _test_function_holds(kernel: fmpq_mat, seed: int, first: int = 0) -> bool:
    function = _column(kernel.nrows(), seed)
    series = total(dobrushin(kernel**k) for k in range(first, _TERMS))
    left = _span(kernel**_TERMS * function)
    return bool(_span(function) <= series * _span(function - kernel * function) + left)


_TEST_FUNCTION = Claim(
    id="project.sparse.test-function",
    source=_MIXING,
    reading="osc g ≤ (Σ_{k<K} μ_k)·osc (I − A)g + osc A^K g, for any g.",
    evidence=Enumeration(
        cases=every(kernel=grids.kernels, seed=[0, 2]), holds=_test_function_holds
    ),
    mutants=[Vary("without μ₀", first=1)],
)


def _killed(kernel: fmpq_mat) -> fmpq_mat:
    """The kernel without the row and the column of state 0."""
    others = identity(kernel.nrows())
    others[0, 0] = 0
    return others * kernel * others


def _late(kernel: fmpq_mat, wait: int) -> fmpq_mat:
    """From each start, the chance that `wait` steps do not reach state 0."""
    return _killed(kernel) ** wait * _killed(identity(kernel.nrows())) * ones(kernel.nrows())


def _tail_holds(kernel: fmpq_mat, start: int, wait: int, early: int = 0) -> bool:
    size = kernel.nrows()
    heights = _killed(identity(size)) * (ones(size) + _column(size, 1))
    rate = max((kernel * heights)[x, 0] / heights[x, 0] for x in range(1, size))
    spread = max(_late(kernel, start)[x, 0] / heights[x, 0] for x in range(1, size))
    bound = spread * rate ** (wait + early) * max(heights.entries())
    return bool(max(_late(kernel, start + wait).entries()) <= bound)


_TAIL = Claim(
    id="project.sparse.wait",
    source=_MIXING,
    reading="If V(s) = 0, and elsewhere AV ≤ θV and c·P(τ > j) ≤ V, then P(τ > j + m) ≤ θ^m·V/c.",
    evidence=Enumeration(
        cases=every(kernel=grids.kernels, start=[0, 2], wait=[0, 3]), holds=_tail_holds
    ),
    mutants=[Vary("one step early", early=1)],
)

_OVERLAP = Claim(
    id="project.sparse.overlap",
    source=_MIXING,
    reading="If two laws are within u of p, they are within 2u of each other; so rows that hold "
    "the part 1 − r of them are within 1 − (1 − r)(1 − 2u). Here the distances are v, w and y.",
    evidence=RealInequality(
        given=[r <= 1, v <= u, w <= u, y <= v + w],
        show=1 - (1 - r) * (1 - y) <= 1 - (1 - r) * (1 - 2 * u),
    ),
    mutants=[Weaken(r <= 1), Weaken(w <= u)],
)


def _hitting_holds(kernel: fmpq_mat, steps: int, wait: int, drifts: int = 1) -> bool:
    # The row itself is a law that need not be near the stationary one.
    row = rows(kernel**steps)[0]
    laws = [row, *filter(None, [stationary(kernel)])]
    arrived = 1 - max(_late(kernel, wait).entries())
    distances = (_distance(row, p) + drifts * wait * _distance(p, p * kernel) for p in laws)
    mu = dobrushin(kernel ** (steps + wait))
    return all(mu <= 1 - arrived * max(0, 1 - 2 * distance) for distance in distances)


_HITTING = Claim(
    id="project.sparse.hitting",
    source=_MIXING,
    reading="For any state s and law p, μ_{k+m} ≤ 1 − (1 − max P(τ_s > m))·(1 − 2·TV(δ_sA^k, p) − "
    "2m·TV(p, pA)), where the last factor is taken as at least 0.",
    evidence=Enumeration(
        cases=every(kernel=grids.kernels, steps=[1, 3], wait=[1, 4]), holds=_hitting_holds
    ),
    steps=[_TAIL, _OVERLAP],
    mutants=[Vary("without TV(p, pA)", drifts=0)],
)


def _all_rows_hold(kernel: fmpq_mat, steps: int, factor: int = 2) -> bool:
    power, law = kernel**steps, ones(kernel.nrows()).transpose() / kernel.nrows()
    return bool(dobrushin(power) <= factor * max(_distance(row, law) for row in rows(power)))


SPARSE = Claim(
    id="project.sparse",
    source=_RADIUS,
    reading="μ_k ≤ 2·max_x TV(δ_xA^k, p) for any law p. With its steps: the martingale radius and "
    "the long-run probabilities follow from any vector for each word, and Σμ lies between the "
    "bounds of a test function and of a hitting time.",
    evidence=Enumeration(cases=every(kernel=grids.kernels, steps=[1, 3]), holds=_all_rows_hold),
    steps=[_CONSTANTS, _TEST_FUNCTION, _HITTING, martingale.MARTINGALE, mixing.MIXING],
    mutants=[Vary("without the factor 2", factor=1)],
)

CLAIMS = (SPARSE,)

"""The lower bound on the error's quantile."""

from collections.abc import Iterator

from flint import arb, fmpq

from proofs_check import Claim, Enumeration, Vary
from proofs_check.exact import grids
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import total
from proofs_check.exact.moments import Chain
from proofs_check.exact.poisson import Solution, plain, solutions
from proofs_check.statements import cited
from verified_spectral.checker import Node, Query, precision
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.radii.quantile import majorant_mean, quantile_bound

_SOURCE = "Theory: a lower bound on the quantile"
_BITS = 128
_GRID = 97


def _majorises(harmonics: int, width: fmpq, lowered: fmpq | int = 0) -> bool:
    with precision(_BITS):
        for point in (fmpq(step, 2 * _GRID) for step in range(_GRID + 1)):
            cosines = [arb.cos_pi_fmpq(2 * k * point) for k in range(1, harmonics + 1)]
            # T touches its bound, so only a value that is surely below it is a failure.
            if majorant_mean(width, cosines) - lowered < int(point <= width):
                return False
    return True


_MAJORANT = Claim(
    id="project.quantile.majorant",
    source=_SOURCE,
    reading="On a grid, the checker's polynomial T is at least 0, and at least 1 within ρ of 0.",
    evidence=Enumeration(
        cases=every(harmonics=[1, 5, 24], width=[fmpq(k, 2 * _GRID) for k in (1, 30, 71, 96)]),
        holds=_majorises,
    ),
    steps=[cited.SELBERG],
    mutants=[Vary("T less a thousandth", lowered=fmpq(1, 1_000))],
)


def _witnesses() -> Iterator[Solution]:
    for model in (*grids.probabilistic()[::12], *grids.signed()[24::6]):
        yield next(solutions(plain(model), (("", "a"), ("b",))))


def _is_exceeded(solution: Solution, delta: fmpq, scale: fmpq | int = 1) -> bool | None:
    """The block is a column, so its spectral norm is its length."""
    (poisson, labels), chain, length = solution.in_checker, Chain(solution), 6
    witness = Node({"left": [2, -1], "right": [1], "period": 3, "harmonics": 32})
    with precision(_BITS):
        query = Query(poisson.block, length, delta, None)
        bound = quantile_bound(poisson, labels, query, witness, Budget())
    if bound is None:
        return None
    law = solution.model.law(length + solution.window - 1)
    blocks = {x: chain.counted(x) for x in law}
    mean = {w: total(p * blocks[x][w] for x, p in law.items()) for w in solution.counts}
    errors = {x: solution.square(solution.combined((1, blocks[x]), (-1, mean))) for x in law}
    return bool(
        total(p for x, p in law.items() if errors[x] > (scale * length * bound) ** 2) > delta
    )


QUANTILE = Claim(
    id="project.quantile",
    source=_SOURCE,
    reading="If E T(y/period) < 1 − δ for y = aᵀ(Ĥ − H̄_t)b, then the error passes "
    "ρ·period/(‖a‖‖b‖) with probability above δ.",
    evidence=Enumeration(
        cases=every(solution=_witnesses, delta=[fmpq(1, 2), fmpq(1, 10)]), holds=_is_exceeded
    ),
    steps=[_MAJORANT],
    mutants=[Vary("twice the bound", scale=2)],
)

CLAIMS = (QUANTILE,)

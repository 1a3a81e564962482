"""The stationary row and the solution of Poisson's equation, to many digits."""

from dataclasses import dataclass

from flint import arb, arb_mat, fmpq, fmpz

from verified_spectral.checker import Model, precision
from verified_spectral.checker.arithmetic import costs
from verified_spectral.checker.arithmetic.balls import column, identity, largest, row
from verified_spectral.witnesses.search import Search, Witness

# The residual is about 10^-DECIMALS, and its root is a floor under the variance radius.
DECIMALS = 30
_PRECISIONS = (256, 1_024, 4_096)


@dataclass(frozen=True)
class Fundamental:
    """π, and the G with (I − A)G = I − βπ and πG = 0."""

    stationary: arb_mat
    potential: arb_mat
    size_bits: int


def fundamental(model: Model) -> Fundamental | None:
    """None unless 1 is a simple eigenvalue of A, as far as the precision can tell."""
    kernel = model.dense(model.kernel)
    for bits in _PRECISIONS:
        with precision(bits):
            start, final, unit = row(model.initial), column(model.final), identity(model.states)
            try:
                inverse = (unit - arb_mat(kernel) + final * start).solve(unit, algorithm="approx")
            except ZeroDivisionError:
                continue
            size_bits = int(largest(inverse.entries()).ceil()).bit_length()
            if 3 * size_bits + 4 * DECIMALS + 30 <= bits:
                stationary = start * inverse
                return Fundamental(stationary, inverse - final * (stationary * inverse), size_bits)
    return None


def poisson_witness(model: Model, words: int, length: int, search: Search) -> Witness | None:
    """Raises `TooMuchWork`, before solving, where the checker would refuse the witness."""
    with precision(search.precision):
        search.budget.require(costs.poisson(model.states, words), "Poisson's equation")
    solution = fundamental(model)
    if solution is None:
        return None
    # Balls widen by a few bits at each squaring on the way to A^t.
    search.need_extra_bits(2 * solution.size_bits + 4 * length.bit_length())
    return {
        "stationary": [_decimal(entry) for entry in solution.stationary.entries()],
        "potential": [[_decimal(x) for x in entries] for entries in solution.potential.tolist()],
    }


def midpoint(value: arb) -> fmpq:
    """The centre of the ball `value`, exactly."""
    mantissa, exponent = value.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def _decimal(value: arb) -> str:
    digits = str((midpoint(value) * fmpz(10) ** DECIMALS).round())
    significant = digits.rstrip("0")
    return f"{significant}e{len(digits) - len(significant) - DECIMALS}" if significant else "0"

"""From the Hankel block to the model: σ_n, and the error of learned predictions.

Inputs: a Poisson solution, and the near singular vectors X and Y of the witness `spectrum`.
Shows: σ_n(H) ≥ σ_n(XHYᵀ)/(‖X‖‖Y‖), and bounds on |f̂(w) − f̄_t(w)|.
Proof: "The rank" and "Learned probabilities".
"""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb, arb_mat, fmpq

from ..arithmetic import costs
from ..arithmetic.balls import frobenius, row, spectral_norm
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import lower, root_up, upper
from ..inputs.model import Model, Word
from ..inputs.parsing import Node, Rejected
from ..radii.poisson import Poisson
from .rank import rank_bound

PREDICTED_LENGTHS = (1, 2, 3)


@dataclass(frozen=True)
class Singular:
    """σ_n ≥ `sigma` > 0 for a matrix H, and the near singular vectors that show it."""

    sigma: fmpq
    # H⁺ is close to rightᵀ·inverse·left.
    left: arb_mat
    inverse: arb_mat
    right: arb_mat


@dataclass(frozen=True)
class Spectrum:
    rank: int
    # Lower bounds on σ_n of H̄_t and of the stationary block h, on U′ × V.
    sigma: fmpq | None
    stationary_sigma: fmpq | None
    # ν ≥ ‖H⁺H_σ‖ and τ ≥ ‖H_σH⁺‖ for every symbol, where Algorithm 1 can use the basis.
    growth: tuple[fmpq, fmpq] | None

    def prediction_radii(self, radius: fmpq) -> dict[int, fmpq] | None:
        """Bounds on |f̂(w) − f̄_t(w)| by |w|, for Algorithm 1 on a block within `radius`."""
        if self.sigma is None or self.growth is None or 2 * radius >= self.sigma:
            return None
        nu, tau = self.growth
        tilt = radius / (self.sigma - radius)
        forward = tau * (1 + tilt) + tilt
        unit = radius * root_up(1 / (1 - tilt**2))
        return {
            k: unit
            * (forward**k + (1 + nu) * sum(forward**i * nu ** (k - 1 - i) for i in range(k)))
            for k in PREDICTED_LENGTHS
        }


def charge_spectrum(poisson: Poisson, rank: int, length: int, budget: Budget) -> None:
    """Spends from `budget` the work of bounding σ_n for n = `rank` at this `length`."""
    states, block = poisson.model.states, poisson.block
    work = costs.singular_values(states, block.symbols, block.entries, rank, length)
    budget.spend(work, "the bound on σ_n")


def spectrum_of(
    poisson: Poisson, length: int, witness: Node, budget: Budget, ranked: Model | None = None
) -> Spectrum | None:
    """`ranked` computes the same blocks from some start, if the model itself does not."""
    fields = witness.fields(optional=("forward", "backward", "average", "stationary"))
    rank = rank_bound(ranked or poisson.model, fields["forward"], fields["backward"], budget)
    charge_spectrum(poisson, rank, length, budget)
    inner = poisson.block.inner_prefixes
    if not inner:
        raise Rejected(f"{witness.place}: U′ is empty")
    weights = average_weights(poisson, length)
    hankel = hankel_rows(poisson, weights, inner)
    average = _singular(hankel, rank, fields["average"])
    stationary = _singular(hankel_rows(poisson, poisson.centres, inner), rank, fields["stationary"])
    # p is any row, so h says something of the model only if the blocks H̄_t come near it.
    if stationary and stationary.sigma <= poisson.bias.limit:
        stationary = None
    if average is None:
        return Spectrum(rank, None, stationary.sigma, None) if stationary else None
    growth = None
    if () in inner and () in poisson.block.suffixes:
        shifted = [
            hankel_rows(poisson, weights, [(*prefix, symbol) for prefix in inner])
            for symbol in range(poisson.block.symbols)
        ]
        mirrored = Singular(average.sigma, average.right, average.inverse, average.left)
        growth = (
            max(_solution_norm(hankel, block, average) for block in shifted),
            max(_solution_norm(hankel.transpose(), b.transpose(), mirrored) for b in shifted),
        )
    return Spectrum(rank, average.sigma, stationary and stationary.sigma, growth)


def average_weights(poisson: Poisson, length: int) -> list[arb]:
    """f̄_t of each word."""
    return poisson.weights_from(average_state(row(poisson.model.initial), poisson.kernel, length))


def average_state(start: arb_mat, kernel: arb_mat, length: int) -> arb_mat:
    """The mean of start·kernel^s over s < length, by doubling."""
    total, power = start, kernel
    for bit in bin(length)[3:]:
        total, power = total + total * power, power * power
        if bit == "1":
            total, power = total + start * power, power * kernel
    return total / length


def hankel_rows(poisson: Poisson, weights: Sequence[arb], prefixes: Sequence[Word]) -> arb_mat:
    """The rows `prefixes` of the block with these `weights` of the words of `poisson`."""
    suffixes = poisson.block.suffixes
    return arb_mat([[weights[poisson.column[u + v]] for v in suffixes] for u in prefixes])


def _singular(matrix: arb_mat, rank: int, witness: Node) -> Singular | None:
    """σ_n(H) ≥ σ_n(XHYᵀ)/(‖X‖‖Y‖), and XHYᵀ is within a small norm of a diagonal matrix."""
    if witness.is_null:
        return None
    fields = witness.fields("left", "right")
    left = arb_mat(fields["left"].matrix(rank, matrix.nrows()))
    right = arb_mat(fields["right"].matrix(rank, matrix.ncols()))
    core = left * matrix * right.transpose()
    rest, inverse = arb_mat(core), arb_mat(rank, rank)
    for i in range(rank):
        rest[i, i] = 0
    margin = min(lower(abs(core[i, i])) for i in range(rank)) - frobenius(rest)
    if margin <= 0:
        return None
    for i in range(rank):
        inverse[i, i] = (1 / core[i, i]).mid()
    return Singular(margin / (_near_unit_norm(left) * _near_unit_norm(right)), left, inverse, right)


def _near_unit_norm(matrix: arb_mat) -> fmpq:
    """‖X‖² is at most the largest absolute row sum of XXᵀ, which is tight for orthonormal rows."""
    gram = (matrix * matrix.transpose()).tolist()
    return root_up(max(upper(sum(map(abs, entries), arb(0))) for entries in gram))


def _solution_norm(matrix: arb_mat, target: arb_mat, singular: Singular) -> fmpq:
    """‖H⁺M‖, for an H of rank n whose columns span M's: H⁺M = H⁺HZ + H⁺(M − HZ) for any Z."""
    coordinates = singular.inverse * (singular.left * target)
    missed = target - (matrix * singular.right.transpose()) * coordinates
    direct = _near_unit_norm(singular.right) * spectral_norm(coordinates)
    return direct + frobenius(missed) / singular.sigma

"""The `variance` radius: Markov's inequality on the mean square error. It allows signed weights.

Inputs: a stochastic automaton with its ‖·‖_β, and any Poisson solution. Windows may carry weights.
Shows: t²·E‖Ĥ − h‖²_F ≤ (B + √(B² + ϱt² + at + e))², from any start. Proof: "The variance radius",
and "The weighted variance radius".
"""

from dataclasses import dataclass
from functools import reduce

from flint import arb, arb_mat, fmpq

from ..arithmetic.balls import column
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import root_up, round_up, upper
from ..inputs.parsing import Node
from .backward import Backward
from .poisson import Falling, Poisson
from .rule import Bound, Inputs
from .windows import Labels


@dataclass(frozen=True)
class Variance(Bound):
    """V = t²·E‖Ĥ − h‖²_F satisfies V ≤ floor·t² + rate·t + offset + 2·boundary·√V."""

    floor: fmpq
    rate: fmpq
    offset: fmpq
    boundary: fmpq
    bias: Falling

    def root_mean_square(self, length: int) -> fmpq:
        rest = self.floor * length**2 + self.rate * length + self.offset
        return (self.boundary + root_up(self.boundary**2 + rest)) / length

    def radius(self, length: int, delta: fmpq) -> fmpq:
        return self.root_mean_square(length) * root_up(1 / delta)

    def any_start_radius(self, length: int, delta: fmpq) -> fmpq:
        return self.radius(length, delta) + self.bias(length)


def derive_variance(inputs: Inputs, witness: Node) -> Variance:
    """The Poisson solution in `inputs` is already read from the `witness`."""
    return variance_of(inputs.required_poisson(witness), inputs.labels, inputs.budget)


def variance_of(
    poisson: Poisson, labels: Labels | None = None, budget: Budget | None = None
) -> Variance:
    """The constants that the solution `poisson` gives, for counts weighted by any `labels`."""
    block = poisson.block
    squared = None if labels is None else _squared(poisson, labels, budget or Budget())
    # A window adds to one entry for each pair of lengths i and j, and at most heaviest^(i + j).
    heaviest = round_up(max(fmpq(1), *labels.weights)) if labels else fmpq(1)
    sides = (set(map(len, words)) for words in (block.prefixes, block.suffixes))
    rows, columns = (sum((heaviest ** (2 * k) for k in lengths), fmpq(0)) for lengths in sides)
    covariances = _covariances(poisson, squared)
    mean = (poisson.stationary * covariances)[0, 0]
    unexplained = poisson.beta_norm((poisson.residual * covariances).entries())
    largest_window = root_up(rows * columns) + poisson.norm(poisson.centres)
    largest_entry = heaviest**block.window
    pairs = zip(poisson.centres, poisson.residual_sizes, strict=True)
    return Variance(
        floor=2 * poisson.total([(largest_entry + abs(centre)) * size for centre, size in pairs]),
        rate=max(upper(mean) + unexplained, fmpq(0)),
        offset=2 * poisson.beta_norm((poisson.potential * covariances).entries()),
        boundary=block.window * largest_window + poisson.norm(poisson.potential_sizes),
        bias=poisson.bias,
    )


def _squared(poisson: Poisson, labels: Labels, budget: Budget) -> Backward:
    """A symbol that two windows share counts with the square of its weight."""
    twice = Labels(labels.symbols, [weight**2 for weight in labels.weights])
    shared = [
        w[lag:] for w in poisson.words for lag in range(len(w)) if w[lag:] == w[: len(w) - lag]
    ]
    model = poisson.model
    return Backward(twice.observed(model, poisson.block.symbols), model.final, shared, budget)


def _covariances(poisson: Poisson, squared: Backward | None) -> arb_mat:
    """y, whose product with a state sums the covariances of the next window and all later ones."""
    backward = poisson.backward
    # by_lag[j] collects the terms that A^j multiplies.
    by_lag = [arb_mat(poisson.model.states, 1) for _ in range(poisson.block.window + 1)]
    for word, count, centre, potential in zip(
        poisson.words, poisson.counts, poisson.centres, poisson.potentials, strict=True
    ):
        if not word:
            continue
        size, vector, future = len(word), backward[word], column(potential)
        pull: arb = 2 * count * centre
        direct = vector * (1 - 2 * size * centre) + backward[()] * (
            (2 * size - 1) * centre * centre
        )
        if squared:
            direct += squared[word] - vector
        # A_w·g_w and the overlaps by Horner's rule, which applies each symbol once.
        later = future
        for lag in range(size - 1, 0, -1):
            by_lag[lag] -= vector * pull
            later = backward.apply(word[lag : lag + 1], later)
            if word[lag:] == word[:-lag]:
                later += squared.apply(word[lag:], backward[word[-lag:]]) if squared else vector
        by_lag[0] += (direct + 2 * backward.apply(word[:1], later)) * count
        by_lag[size] -= future * pull
    return reduce(lambda total, terms: terms + poisson.kernel * total, reversed(by_lag))

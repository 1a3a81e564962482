"""The `martingale` radius: Pinelis's inequality on the martingale part of the window counts.

Inputs: a probabilistic automaton, any Poisson solution, and any function ψ of the chain Z.
Shows: P(‖Ĥ − H̄_t‖_F > (Δ + 4Γ)/t + 2ϱ) ≤ δ from any start, where Δ is Bernstein's deviation.
Proof: "The martingale radius".
"""

from dataclasses import dataclass

import numpy as np
from flint import ctx, fmpq

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import log_inverse, root_up
from ..inputs.parsing import Node, Rejected
from .increments import IncrementTable, Integers
from .poisson import Poisson
from .rule import Bound, Inputs
from .windows import Indices, Labels, WindowChain


@dataclass(frozen=True)
class IncrementBounds:
    """The chain Z: its transitions, and bounds on the increments D that they carry."""

    # The hidden state of each z, and the two ends of each transition.
    hidden: Indices
    sources: Indices
    targets: Indices
    # Rounded up, in units of 1/scale.
    probabilities: Integers
    scale: int
    # v(z) ≥ E[‖D‖² | z], b ≥ ‖D‖, and bounds on ‖g‖ and ‖ρ‖.
    variances: list[fmpq]
    increment: fmpq
    potential: fmpq
    residual: fmpq

    def expect(self, values: Integers) -> Integers:
        """scale·E[value | z], rounded up, of a non-negative integer on each transition."""
        totals = np.zeros(len(self.variances), dtype=object)
        np.add.at(totals, self.sources, self.probabilities * values)
        return totals


@dataclass(frozen=True)
class AverageVariance:
    """From a function ψ of Z: v + Pψ − ψ ≤ mean, max ψ − min ψ ≤ span, Var(ψ′ | z) ≤ noise."""

    mean: fmpq
    span: fmpq
    noise: fmpq


@dataclass(frozen=True)
class Martingale(Bound):
    increment: fmpq
    potential: fmpq
    residual: fmpq
    largest_variance: fmpq
    average: AverageVariance | None

    def radius(self, length: int, delta: fmpq) -> fmpq:
        worst = length * self.largest_variance
        deviations = [bernstein(self.increment, worst, log_inverse(delta / 2))]
        if average := self.average:
            # The parts of δ tried for the event that the variances add up to too much.
            for share in (fmpq(1, 3), fmpq(1, 10), fmpq(1, 50)):
                excess = bernstein(average.span, length * average.noise, log_inverse(share * delta))
                total = length * average.mean + average.span + excess
                exponent = log_inverse((1 - share) * delta / 2)
                deviations.append(bernstein(self.increment, total, exponent))
        return (min(deviations) + 4 * self.potential) / length + 2 * self.residual

    def any_start_radius(self, length: int, delta: fmpq) -> fmpq:
        return self.radius(length, delta)


def bernstein(increment: fmpq, variance: fmpq, exponent: fmpq) -> fmpq:
    """The r at which r² / (2·`variance` + 2·`increment`·r/3) equals the `exponent`."""
    drift = increment * exponent / 3
    return drift + root_up(drift**2 + 2 * exponent * variance)


def derive_martingale(inputs: Inputs, witness: Node) -> Martingale:
    """`witness` may hold ψ, and a Poisson solution of the probabilistic automaton in `inputs`."""
    fields = witness.fields(optional=("poisson", "psi"))
    chain, poisson, psi = inputs.geometry.probabilistic, inputs.poisson, fields["psi"]
    if chain is None:
        raise Rejected(f"{witness.place}: no equivalent probabilistic automaton is shown")
    if not fields["poisson"].is_null or poisson is None or poisson.model is not chain:
        poisson = Poisson(chain, inputs.query.block, fields["poisson"], inputs.budget)
    bounds = increment_bounds(poisson, inputs.labels or Labels.plain(chain), inputs.budget)
    average = None if psi.is_null else _average_variance(bounds, psi.vector(len(bounds.variances)))
    worst = max(bounds.variances)
    return Martingale(bounds.increment, bounds.potential, bounds.residual, worst, average)


def increment_bounds(poisson: Poisson, labels: Labels, budget: Budget) -> IncrementBounds:
    """`poisson` is that of a normalised probabilistic automaton, observed through `labels`."""
    model, window = poisson.model, poisson.block.window
    words, weight_bits = len(poisson.words), max(w.height_bits() for w in labels.weights)
    if width := costs.weight_width(words, window, weight_bits):
        # Long weights are charged before the table multiplies any of them.
        WindowChain(model, window, width, budget)
    table = IncrementTable(poisson, labels)
    width = costs.increment_width(words, None if table.fits_int64 else table.magnitude_bits)
    chain = WindowChain(model, window, width, budget)
    # As fine as the balls are, within a limit that bounds the memory of each transition.
    scale = 2 ** min(int(ctx.prec), 1_024)
    rounded_up = [
        np.array([int((weight * scale).ceil()) for weight in entries.values()], dtype=object)
        for entries in model.transitions
    ]
    parts = []
    largest_potential = 0
    for context, hidden in chain.hidden.items():
        before = table(context, hidden)
        potentials = table.squares(before - (window - 1) * table.centres)
        largest_potential = max(largest_potential, int(potentials.max()))
        before += table.centres
        before_squares, weighted = table.squares(before), before * table.counts
        for moves in chain.moves(hidden):
            after = table((*context, moves.label), moves.entered)
            products = (weighted @ after.T)[moves.starts, moves.ends]
            squares = before_squares[moves.starts] + table.squares(after)[moves.ends]
            parts.append(
                (
                    chain.first[context] + moves.starts,
                    chain.targets(context, moves),
                    rounded_up[moves.label][moves.edges],
                    squares - 2 * products,
                )
            )
    sources, targets, probabilities, squares = map(np.concatenate, zip(*parts, strict=True))
    mean_squares = np.zeros(chain.size, dtype=object)
    np.add.at(mean_squares, sources, probabilities * squares.astype(object))

    def norm(square: int, denominator: int = 1) -> fmpq:
        return root_up(fmpq(square, denominator * 4**table.bits)) + table.slack

    residual = poisson.norm(poisson.residual_sizes)
    return IncrementBounds(
        np.concatenate(list(chain.hidden.values())),
        sources,
        targets,
        probabilities,
        scale,
        # A variance is at most the mean square about any point, so ρ does not enter it.
        variances=[norm(square, scale) ** 2 for square in mean_squares],
        increment=norm(int(squares.max())) + residual,
        potential=norm(largest_potential),
        residual=residual,
    )


def _average_variance(bounds: IncrementBounds, witness: list[fmpq]) -> AverageVariance:
    # Any function serves as ψ, so this rounded and shifted one replaces the witness.
    unit, lowest = 2**40, min(witness)
    psi = np.array([int(((value - lowest) * unit).floor()) for value in witness], dtype=object)
    if psi.max().bit_length() > 2_048:
        return AverageVariance(max(bounds.variances), fmpq(0), fmpq(0))
    following = bounds.expect(psi[bounds.targets])
    mean = max(
        variance + fmpq(ahead - here * bounds.scale, unit * bounds.scale)
        for variance, ahead, here in zip(bounds.variances, following, psi, strict=True)
    )
    deviations = psi[bounds.targets] - (following // bounds.scale)[bounds.sources]
    noise = fmpq(bounds.expect(deviations * deviations).max(), unit**2 * bounds.scale)
    return AverageVariance(mean, fmpq(psi.max(), unit), noise)

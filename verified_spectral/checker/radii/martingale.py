"""The `martingale` radius: Pinelis's inequality on the martingale part of the window counts.

Inputs: a probabilistic automaton, any Poisson solution, and any function ψ of the chain Z.
Shows: P(‖Ĥ − H̄_t‖_F > (Δ + 4Γ)/t + 2ϱ) ≤ δ from any start, where Δ is Bernstein's deviation.
Proof: "The martingale radius".
"""

from dataclasses import dataclass

import numpy as np
from flint import fmpq

from ..arithmetic.budget import Budget
from ..arithmetic.rounding import log_inverse, root_up
from ..inputs.parsing import Node, Rejected
from .increments import charged_table, frobenius_squares
from .poisson import Poisson
from .rule import Bound, Inputs
from .windows import Edges, Labels


@dataclass(frozen=True)
class IncrementBounds:
    """Bounds on the increments D that the `edges` of the chain Z carry."""

    edges: Edges
    # v(z) ≥ E[‖D‖² | z], b ≥ ‖D‖, and bounds on ‖g‖ and ‖ρ‖.
    variances: list[fmpq]
    increment: fmpq
    potential: fmpq
    residual: fmpq


@dataclass(frozen=True)
class AverageVariance:
    """From a function ψ of Z: v + Pψ − ψ ≤ mean, max ψ − min ψ ≤ span, Var(ψ′ | z) ≤ noise."""

    mean: fmpq
    span: fmpq
    noise: fmpq
    # A bound on |ψ′ − E[ψ′ | z]|, where the span is not taken for it.
    increment: fmpq | None = None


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
            jump = average.span if average.increment is None else average.increment
            # The parts of δ tried for the event that the variances add up to too much.
            for share in (fmpq(1, 3), fmpq(1, 10), fmpq(1, 50)):
                excess = bernstein(jump, length * average.noise, log_inverse(share * delta))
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
    table, chain = charged_table(poisson, labels, budget, "the martingale radius")
    edges, squares = chain.edges(), frobenius_squares(table, chain)
    residual = poisson.norm(poisson.residual_sizes)
    return IncrementBounds(
        edges,
        # A variance is at most the mean square about any point, so ρ does not enter it.
        variances=[squares.norm(total, edges.scale) ** 2 for total in edges.expect(squares.edges)],
        increment=squares.norm(squares.edges.max()) + residual,
        potential=squares.norm(squares.pairs.max()),
        residual=residual,
    )


def _average_variance(bounds: IncrementBounds, witness: list[fmpq]) -> AverageVariance:
    # Any function serves as ψ, so this rounded and shifted one replaces the witness.
    unit, lowest = 2**40, min(witness)
    psi = np.array([int(((value - lowest) * unit).floor()) for value in witness], dtype=object)
    if psi.max().bit_length() > 2_048:
        return AverageVariance(max(bounds.variances), fmpq(0), fmpq(0))
    edges = bounds.edges
    following = edges.expect(psi[edges.targets])
    mean = max(
        variance + fmpq(ahead - here * edges.scale, unit * edges.scale)
        for variance, ahead, here in zip(bounds.variances, following, psi, strict=True)
    )
    deviations = psi[edges.targets] - (following // edges.scale)[edges.sources]
    noise = fmpq(edges.expect(deviations * deviations).max(), unit**2 * edges.scale)
    return AverageVariance(mean, fmpq(psi.max(), unit), noise)

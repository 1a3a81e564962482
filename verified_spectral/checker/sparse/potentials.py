"""The martingale radius and the long-run probabilities, from a Poisson vector for each word.

Inputs: a probabilistic automaton, and any functions g_w and ψ of the chain Z.
Shows: with d = count + g_w(Z′) − g_w(Z), the long-run probability of w is within the range of
E[d | Z], and the martingale radius holds with D = d − E[d | Z]. Proof: "Sparse chains".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import root_up
from ..inputs.basis import Block
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected
from ..radii.martingale import AverageVariance, Martingale
from .fixed_point import SquareSums, Values, fractions, halved, times
from .pairs import PairChain

PURPOSE = "the Poisson vectors"
# Functions of Z stay below 2^this but for rounding, so that a count plus a jump is a value.
_FUNCTION_BITS = 57


class Potential(NamedTuple):
    """A function of the hidden state: `factor` times the fractions that `vector` stands for."""

    vector: NDArray[Any]
    factor: fmpq

    def in_units(self, unit: fmpq) -> Values:
        """The caller's `unit` is large enough to keep the result below 2⁵⁷."""
        return times(int((self.factor / unit).floor()), fractions(self.vector))


@dataclass(frozen=True)
class Increments:
    # v(z) ≥ E[‖D‖² | z], in units of `variance_unit`.
    variances: Values
    variance_unit: fmpq
    # b ≥ ‖D‖, and bounds on ‖g‖ and ‖ρ‖.
    increment: fmpq
    potential: fmpq
    residual: fmpq
    # For each symbol that can occur, an interval that holds its long-run probability.
    stationary: dict[int, tuple[fmpq, fmpq]]


def derive_potentials(
    model: Model, block: Block, witness: Node, budget: Budget
) -> tuple[Martingale, list[tuple[fmpq, fmpq]]]:
    """The radius, and each symbol's interval. `model` is normalised and of probabilistic form."""
    fields = witness.fields("vectors", "words", optional=("psi",))
    chain = PairChain(model, block, budget)
    budget.spend(potentials_work(chain), PURPOSE)
    vectors = [item.packed(model.states) for item in fields["vectors"].items()]
    potentials = [_potential(item, vectors) for item in fields["words"].items(len(chain.words))]
    found = increments_of(chain, potentials)
    psi = None if fields["psi"].is_null else _potential(fields["psi"], vectors)
    average = None if psi is None else _average_variance(chain, found, psi)
    worst = int(found.variances.max()) * found.variance_unit
    never = fmpq(0), fmpq(0)
    return (
        Martingale(found.increment, found.potential, found.residual, worst, average),
        [found.stationary.get(symbol, never) for symbol in range(block.symbols)],
    )


def potentials_work(chain: PairChain) -> int:
    """The work of the words of `chain`, and of ψ."""
    return costs.potentials(len(chain.words) + 1, len(chain.steps.sources), chain.window)


def _potential(node: Node, vectors: Sequence[NDArray[Any]]) -> Potential:
    index, factor = node.items(2)
    if factor.number() < 0:
        factor.fail("expected a number that is not negative")
    return Potential(vectors[index.integer(0, len(vectors) - 1)], factor.number())


def increments_of(chain: PairChain, potentials: Sequence[Potential]) -> Increments:
    """One pass over the edges of `chain` for each of its words, which have these `potentials`."""
    size = max(potential.factor for potential in potentials) + chain.window
    bits = _FUNCTION_BITS - int(size.ceil()).bit_length()
    if bits < 0:
        raise Rejected("witnesses.potentials: a factor is too large")
    steps, unit = chain.steps, fmpq(1, 2**bits)
    on_edges, on_pairs = SquareSums(len(steps.sources)), SquareSums(steps.size)
    residual, stationary = 0, {}
    for word, potential in zip(chain.words, potentials, strict=True):
        counts = chain.counts(word) << bits
        # Any function serves as g, so the rounding in this one needs no account.
        function = chain.extended(steps.mean(counts), potential.in_units(unit))
        changes = counts + steps.jumps(function)
        means = steps.mean(changes)
        low, high = int(means.min()) - steps.error, int(means.max()) + steps.error
        if len(word.word) == 1:
            stationary[word.word[0]] = low * unit, high * unit
        if word.entries:
            centre = (low + high) // 2
            residual += word.entries * (high - centre) ** 2
            on_edges.add(changes - centre, word.entries)
            on_pairs.add(function, word.entries)
    return Increments(
        # A variance is at most the mean square about any point, so ρ does not enter it.
        variances=steps.mean(on_edges.totals) + steps.error,
        variance_unit=4**on_edges.shift * unit**2,
        increment=root_up(on_edges.largest() * unit**2) + root_up(residual * unit**2),
        potential=root_up(on_pairs.largest() * unit**2),
        residual=root_up(residual * unit**2),
        stationary=stationary,
    )


def _average_variance(chain: PairChain, found: Increments, potential: Potential) -> AverageVariance:
    size = potential.factor / found.variance_unit + chain.window * int(found.variances.max())
    shift = max(0, int(size.ceil()).bit_length() - _FUNCTION_BITS)
    steps, unit = chain.steps, found.variance_unit * 2**shift
    variances = halved(found.variances, shift)
    psi = chain.extended(variances, potential.in_units(unit))
    jumps = steps.jumps(psi)
    drifts = steps.mean(jumps)
    deviations = jumps - drifts.take(steps.sources)
    squares = SquareSums(len(deviations))
    squares.add(deviations)
    return AverageVariance(
        mean=(int((variances + drifts).max()) + steps.error) * unit,
        span=int(np.ptp(psi)) * unit,
        noise=(int(steps.mean(squares.totals).max()) + steps.error) * 4**squares.shift * unit**2,
        increment=(int(np.abs(deviations).max()) + steps.error) * unit,
    )

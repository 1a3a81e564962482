"""An approximate solution of Poisson's equation, and what it says of each word of a block.

Inputs: any row p and any matrix G; put R = I − βp + (A − I)G. A good witness makes R tiny.
Shows: |f̄_t(w) − pA_wβ| ≤ 2‖GA_wβ‖_β/t + ‖RA_wβ‖_β from any start. Proof: "Poisson's equation".
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass

from flint import arb, arb_mat, fmpq

from ..arithmetic import costs
from ..arithmetic.balls import column, identity, largest, row
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import root_up, upper
from ..inputs.basis import Block
from ..inputs.model import Entries, Model
from ..inputs.parsing import Node, Rejected
from .backward import Backward


@dataclass(frozen=True)
class Falling:
    """The bound `limit` + `transient`/t at the length t, and never above `most`."""

    limit: fmpq
    transient: fmpq | int = 0
    most: fmpq | None = None

    def __call__(self, length: int) -> fmpq:
        value = self.limit + fmpq(self.transient) / length
        return value if self.most is None else min(self.most, value)


class Poisson:
    """For each word w: h_w = pA_wβ (`centres`), GA_wβ (`potentials`) and RA_wβ (`residuals`).

    `observed` replaces the symbols' matrices in A_w where windows carry weights; A stays the
    model's. `beta_norm` bounds |x·v| over all states x, and defaults to the orthant's.
    """

    def __init__(
        self,
        model: Model,
        block: Block,
        witness: Node,
        budget: Budget,
        beta_norm: Callable[[Sequence[arb]], fmpq] = largest,
        observed: Sequence[Entries] | None = None,
    ) -> None:
        states = model.states
        listing = costs.listing(block.entries, block.window)
        budget.spend(costs.poisson(states, 0) + listing, "Poisson's equation")
        self.model, self.block, self.beta_norm = model, block, beta_norm
        self.words = list(block.multiplicity)
        self.column = {word: index for index, word in enumerate(self.words)}
        self.counts = list(block.multiplicity.values())
        budget.spend(costs.poisson(states, len(self.words)), "Poisson's equation")
        transitions = model.transitions if observed is None else observed
        self.backward = Backward(transitions, model.final, self.words, budget)

        fields = witness.fields("stationary", "potential")
        self.kernel = arb_mat(model.dense(model.kernel))
        self._vectors = self.backward.rows(self.words)
        stationary = row(fields["stationary"].vector(states))
        self._tabulate(stationary, arb_mat(fields["potential"].matrix(states, states)))

    def _tabulate(self, stationary: arb_mat, potential: arb_mat) -> None:
        self.stationary, self.potential, unit = stationary, potential, identity(self.model.states)
        self.residual = (
            unit - column(self.model.final) * stationary + (self.kernel - unit) * potential
        )
        self.centres = self.weights_from(stationary)
        self.potentials: list[list[arb]] = (self._vectors * potential.transpose()).tolist()
        self.residuals: list[list[arb]] = (self._vectors * self.residual.transpose()).tolist()
        self.potential_sizes = [self.beta_norm(vector) for vector in self.potentials]
        self.residual_sizes = [self.beta_norm(vector) for vector in self.residuals]

    def exact(self, budget: Budget) -> "Poisson":
        """Encloses the solution p(I − R)⁻¹, G(I − R)⁻¹, whose own residual is exactly zero."""
        states = self.model.states
        budget.spend(costs.exact_poisson(states, len(self.words)), "Poisson's equation")
        try:
            correction = (identity(states) - self.residual).inv()
        except ZeroDivisionError:
            raise Rejected(
                "witnesses: p and G are too far from solving Poisson's equation"
            ) from None
        exact = copy(self)
        Poisson._tabulate(exact, self.stationary * correction, self.potential * correction)
        return exact

    def weights_from(self, start: arb_mat) -> list[arb]:
        """xA_wβ for each word, where x is the row `start`."""
        weights: list[arb] = (self._vectors * start.transpose()).entries()
        return weights

    def norm(self, per_word: Sequence[arb | fmpq]) -> fmpq:
        """The Frobenius norm of the block that has these entries."""
        return root_up(self.total([arb(value) * value for value in per_word]))

    def total(self, per_word: Sequence[arb | fmpq]) -> fmpq:
        """The sum of the block that has these entries."""
        terms = (count * arb(value) for count, value in zip(self.counts, per_word, strict=True))
        return upper(sum(terms, arb(0)))

    @property
    def bias(self) -> Falling:
        """A bound on ‖H̄_t − h‖_F, from any start."""
        return Falling(self.norm(self.residual_sizes), 2 * self.norm(self.potential_sizes))

    @property
    def mass(self) -> Falling:
        """A bound on m, the sum of H̄_t."""
        limit = self.total(self.centres) + self.total(self.residual_sizes)
        return Falling(limit, 2 * self.total(self.potential_sizes))

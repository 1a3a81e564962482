"""Every named quantity of one model and one estimator, each computed when first asked for."""

from collections.abc import Callable, Mapping
from copy import copy
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq

from verified_spectral.checker import Block, Model
from verified_spectral.symbolic.measuring.arrays import Array, Interval, Number, around, is_rigorous
from verified_spectral.symbolic.measuring.chain import Chain
from verified_spectral.symbolic.measuring.process import Counts, eta
from verified_spectral.symbolic.measuring.quantile import error_quantile

# The upper bounds on these can be many times too large.
CRUDE_ABOVE = frozenset(["eta", "error_quantile"])


class Measurement:
    """Rigorous if the arrays hold fractions, and then to be used at a precision of `BITS`.

    Args:
        initial: α.
        matrices: `matrices[symbol, from, to]`.
        block: The estimator's prefixes and suffixes.
        inputs: The numbers that are chosen and not measured, by name: t, delta, theta and others.
    """

    def __init__(
        self, initial: Array, matrices: Array, block: Block, inputs: Mapping[str, Fraction | int]
    ) -> None:
        self._initial, self._matrices, self._block = initial, matrices, block
        self._is_rigorous = is_rigorous(initial)
        self.chain = Chain(matrices.sum(axis=0))
        self._known = {
            name: around(self.number(value.numerator, value.denominator))
            for name, value in inputs.items()
        }

    def number(self, numerator: int, denominator: int = 1) -> Number:
        return fmpq(numerator, denominator) if self._is_rigorous else numerator / denominator

    def named(self, name: str) -> Interval:
        if name not in self._known:
            self._known[name] = MEASURED[name](self)
        if name == "theta":
            self.chain.require_rate(self._known[name].low)
        return self._known[name]

    def mu(self, steps: int) -> Interval:
        return self.chain.mu(steps)

    def at_low_ends(self) -> "Measurement":
        """As if each quantity of `CRUDE_ABOVE` that was asked for were its lower bound."""
        guessed = copy(self)
        crude = CRUDE_ABOVE & self._known.keys()
        guessed._known = self._known | {name: around(self._known[name].low) for name in crude}
        return guessed

    @cached_property
    def counts(self) -> Counts:
        return Counts(self._initial, self._matrices, self._block, int(self.named("t").low))

    def eta(self) -> Interval:
        return eta(self._initial, self._matrices, self.chain)


MEASURED: dict[str, Callable[[Measurement], Interval]] = {
    "states": lambda of: around(of.number(len(of.chain.kernel))),
    "gamma": lambda of: of.chain.gamma,
    "sum_mu": lambda of: of.chain.sum_mu,
    # The name of Σμ in `formulas`.
    "S": lambda of: of.chain.sum_mu,
    "eta": Measurement.eta,
    "C": lambda of: of.chain.constant(of.named("theta").low),
    "mixing_time": lambda of: of.chain.mixing_time,
    "relaxation_time": lambda of: of.chain.relaxation_time,
    "pseudo_spectral_gap": lambda of: of.chain.pseudo_spectral_gap,
    "least_stationary": lambda of: of.chain.least_stationary,
    "L": lambda of: around(of.number(of.counts.block.window)),
    "d": lambda of: around(of.number(of.counts.block.dimension)),
    "m": lambda of: of.counts.mass,
    "mean_square_error": lambda of: of.counts.mean_square_error,
    "error_quantile": lambda of: error_quantile(of.counts, of.named("delta").low),
}


def exact_arrays(model: Model) -> tuple[Array, Array]:
    """α and the matrices of a model, as dense arrays of fractions."""
    matrices = np.full((len(model.alphabet), model.states, model.states), fmpq(0))
    for symbol, entries in enumerate(model.transitions):
        for edge, weight in entries.items():
            matrices[symbol, *edge] = weight
    return np.array(model.initial, object), matrices

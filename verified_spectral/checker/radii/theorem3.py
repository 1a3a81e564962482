"""The radii that need only the mixing constants: Theorems 2, 3 and 5, and `sharpened`.

Inputs: L (`window`), d (`dimension`), m (`mass`), and (C, θ) or Σμ.
Shows: P(‖Ĥ − H̄_t‖₂ > r) ≤ δ, from the model's own start. Proof: "The sharpened radius".
"""

from dataclasses import dataclass, replace

from flint import fmpq

from ..arithmetic.rounding import log_inverse, root_up
from ..inputs.parsing import Node, Rejected
from ..mixing.rates import Mixing
from .poisson import Falling
from .rule import Bound, Inputs


def _deviation(window: int, length: int, delta: fmpq) -> fmpq:
    """Theorem 1's deviation of an average whose Lipschitz constant times η is 1/t."""
    return root_up((1 + fmpq(window - 1, length)) * log_inverse(delta) / (2 * length))


def entry_radius(window: int, constant: fmpq, theta: fmpq, length: int, delta: fmpq) -> fmpq:
    """Theorem 2, for one tail of one entry. `constant` is C."""
    return window * constant / (theta * (1 - theta)) * _deviation(window, length, delta)


@dataclass(frozen=True)
class Theorem3(Bound):
    """Theorems 3 and 5, as printed."""

    window: int
    dimension: int
    mass: Falling
    constant: fmpq
    theta: fmpq

    def radius(self, length: int, delta: fmpq) -> fmpq:
        spread = root_up(fmpq(self.window)) + root_up(2 * self.constant / (1 - self.theta))
        entry = entry_radius(self.window, self.constant, self.theta, length, delta)
        tail = 2 * root_up(fmpq(self.dimension)) * entry
        return spread * root_up(2 * self.mass(length) / length) + tail


@dataclass(frozen=True)
class Sharpened(Bound):
    """Theorem 3's proof with Σμ in place of its geometric bound, and no spare factor."""

    window: int
    dimension: int
    mass: Falling
    sum_mu: fmpq

    def radius(self, length: int, delta: fmpq) -> fmpq:
        lipschitz = self.window * root_up(fmpq(self.dimension))
        tail = lipschitz * (1 + self.sum_mu) * _deviation(self.window, length, delta)
        return root_up((2 * self.window - 1 + 4 * self.sum_mu) * self.mass(length) / length) + tail


def derive_theorem3(inputs: Inputs, rate: Node) -> Theorem3:
    """The mixing in `inputs` is already derived from the witness `rate`."""
    block, mixing = inputs.query.block, _mixing(inputs, rate)
    return Theorem3(block.window, block.dimension, _mass(inputs), mixing.constant, mixing.theta)


def derive_sharpened(inputs: Inputs, rate: Node) -> Sharpened:
    """The mixing in `inputs` is already derived from the witness `rate`."""
    block = inputs.query.block
    return Sharpened(block.window, block.dimension, _mass(inputs), _mixing(inputs, rate).sum_mu)


def _mixing(inputs: Inputs, rate: Node) -> Mixing:
    if inputs.mixing is None:
        raise Rejected(f"{rate.place}: no mixing is shown")
    return inputs.mixing


def _mass(inputs: Inputs) -> Falling:
    # The words of one pair of lengths have probabilities that sum to at most 1.
    most = fmpq(inputs.query.block.layers)
    return replace(inputs.poisson.mass, most=most) if inputs.poisson else Falling(most)

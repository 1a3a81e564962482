"""Σμ and (C, θ), from bounds on some μ_k. They rest on μ_{j+k} ≤ μ_j·μ_k and μ_k ≤ μ_0 = 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from flint import arb, fmpq

from ..arithmetic.budget import Budget
from ..arithmetic.rounding import round_up, upper
from ..claims import Claims, Lower, Rate, Upper
from ..inputs.limits import MAX_LENGTH
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected
from .geometry import Decay
from .powers import mixing_time, orthant_decay, parse_powers

Checkpoints = Sequence[tuple[int, fmpq]]


@dataclass(frozen=True)
class Mixing:
    decay: Decay
    sum_mu: fmpq
    constant: fmpq
    theta: fmpq
    time: tuple[int, int] | None

    def claims(self) -> Claims:
        return {
            "cone": self.decay.cone,
            "gamma": (Lower(self.decay.gamma[0]), Upper(self.decay.gamma[1])),
            "mixing_time": self.time and (Lower(self.time[0]), Upper(self.time[1])),
            "C": Upper(self.constant),
            "theta": Rate(self.theta),
            "sum_mu": Upper(self.sum_mu),
            "eta": Upper(1 + self.sum_mu),
        }


def sum_bound(checkpoints: Checkpoints) -> fmpq | None:
    """The least bound Σ_{k<K} μ_k / (1 − μ_K) on Σμ; None if no μ_K is below 1."""
    partial, bounds = fmpq(0), []
    for (start, held), (end, coefficient) in pairwise([(0, fmpq(1)), *checkpoints]):
        partial += (end - start) * min(held, fmpq(1))
        if coefficient < 1:
            bounds.append(partial / (1 - coefficient))
    return min(bounds, default=None)


def envelope(checkpoints: Checkpoints, witness: Node) -> tuple[fmpq, fmpq]:
    """(C, θ) with μ_k ≤ Cθ^k for all k: θ^K ≥ μ_K, and C covers the powers below K."""
    fields = witness.fields("power", "theta")
    power = fields["power"].integer(1, MAX_LENGTH)
    coefficient = dict(checkpoints).get(power)
    if coefficient is None:
        raise Rejected(f"{fields['power'].place}: no bound on μ is given at this power")
    root = (
        coefficient if power == 1 or not coefficient else upper(arb(coefficient) ** fmpq(1, power))
    )
    theta = max(fields["theta"].number(), root)
    if not 0 < theta < 1:
        raise Rejected(f"{witness.place}: it gives no θ strictly between 0 and 1")
    theta = round_up(theta)
    constant = fmpq(1)
    for (_, held), (end, _) in pairwise([(0, fmpq(1)), *checkpoints]):
        if 1 < end <= power:
            constant = max(constant, upper(min(held, fmpq(1)) * arb(1 / theta) ** (end - 1)))
    return constant, theta


def mixing_of(decay: Decay, rate: Node) -> Mixing:
    return Mixing(decay, _sum_mu(decay), *envelope(decay.checkpoints, rate), time=None)


def orthant_mixing(model: Model, witness: Node, rate: Node, budget: Budget) -> Mixing:
    """The mixing of a normalised automaton of probabilistic form."""
    fields = witness.fields("scale", "exponents", "stationary")
    powers = parse_powers(model, fields["scale"], budget)
    decay = orthant_decay(powers, fields["exponents"])
    sum_mu = _sum_mu(decay)
    time = mixing_time(powers, fields["stationary"].vector(model.states), sum_mu)
    return Mixing(decay, sum_mu, *envelope(decay.checkpoints, rate), time)


def _sum_mu(decay: Decay) -> fmpq:
    bound = sum_bound(decay.checkpoints)
    if bound is None:
        raise Rejected("witnesses: no power is shown to contract")
    return round_up(bound)

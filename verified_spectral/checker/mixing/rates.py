"""Σμ and (C, θ), which rest on μ_{j+k} ≤ μ_j·μ_k and μ_k ≤ μ_0 = 1.

Inputs: bounds on some μ_k, and the witness `rate`.
Shows: Σ_k μ_k ≤ Σ_{r<K} μ_r/(1 − μ_K), and μ_k ≤ Cθ^k. Proof: "Mixing from a few powers".
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from flint import arb, fmpq

from ..arithmetic.budget import Budget
from ..arithmetic.rounding import round_up, upper
from ..claims import Lower, MixingClaims, Rate, Upper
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
    # The least bound μ_K^(1/K) on limsup μ_k^(1/k). θ may be larger, to make C small.
    fastest_rate: fmpq
    time: tuple[int, int] | None

    def claims(self) -> MixingClaims:
        return MixingClaims(
            cone=self.decay.cone,
            gamma=(Lower(self.decay.gamma[0]), Upper(self.decay.gamma[1])),
            mixing_time=(Lower(self.time[0]), Upper(self.time[1])) if self.time else None,
            C=Upper(self.constant),
            theta=Rate(self.theta),
            fastest_rate=Rate(self.fastest_rate),
            sum_mu=Upper(self.sum_mu),
            sum_mu_lower=self.decay.least_sum and Lower(self.decay.least_sum),
            eta=Upper(1 + self.sum_mu),
        )


def _root(value: fmpq, degree: int) -> fmpq:
    return value if degree == 1 or not value else upper(arb(value) ** fmpq(1, degree))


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
    theta = max(fields["theta"].number(), _root(coefficient, power))
    if not 0 < theta < 1:
        raise Rejected(f"{witness.place}: it gives no θ strictly between 0 and 1")
    theta = round_up(theta)
    constant = fmpq(1)
    for (_, held), (end, _) in pairwise([(0, fmpq(1)), *checkpoints]):
        if 1 < end <= power:
            constant = max(constant, upper(min(held, fmpq(1)) * arb(1 / theta) ** (end - 1)))
    return constant, theta


def mixing_of(decay: Decay, rate: Node) -> Mixing:
    """The constants that follow from `decay`, with (C, θ) as the witness `rate` chooses."""
    sum_mu, (constant, theta) = _sum_mu(decay), envelope(decay.checkpoints, rate)
    fastest = min(theta, *(_root(mu, power) for power, mu in decay.checkpoints))
    return Mixing(decay, sum_mu, constant, theta, fastest, time=None)


def orthant_mixing(model: Model, witness: Node, rate: Node, budget: Budget) -> Mixing:
    """The mixing of a normalised automaton of probabilistic form."""
    fields = witness.fields("scale", "exponents", "stationary")
    powers = parse_powers(model, fields["scale"], budget)
    mixing = mixing_of(orthant_decay(powers, fields["exponents"]), rate)
    guess = fields["stationary"].vector(model.states)
    return replace(mixing, time=mixing_time(powers, guess, mixing.sum_mu))


def _sum_mu(decay: Decay) -> fmpq:
    bound = sum_bound(decay.checkpoints)
    if bound is None:
        raise Rejected("witnesses: no power is shown to contract")
    return round_up(bound)

"""What is known of a verified process: its states' norm, and bounds on some μ_k."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from flint import arb, fmpq

from ..inputs.model import Model


@dataclass(frozen=True)
class Decay:
    """Verified bounds on the mixing coefficients μ_k of one cone."""

    cone: str
    gamma: tuple[fmpq, fmpq]
    # (k, an upper bound on μ_k), with k ≥ 1 increasing.
    checkpoints: Sequence[tuple[int, fmpq]]
    # A lower bound on Σμ, if one is shown.
    least_sum: fmpq | None = None


@dataclass(frozen=True)
class Geometry:
    """Proof that an automaton is stochastic, in the form that the bounds need."""

    # Equivalent to the certificate's model, with αβ = 1 and Aβ = β; the cone lives in its space.
    model: Model
    # An upper bound on |x·v| over the cone's states x and the vectors v in the given balls.
    beta_norm: Callable[[Sequence[arb]], fmpq]
    # None where no power is shown to contract.
    decay: Decay | None
    # An equivalent automaton with non-negative weights and β all ones, if one is known.
    probabilistic: Model | None

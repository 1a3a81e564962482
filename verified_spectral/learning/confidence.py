"""A confidence radius and a lower bound on the number of states, from the data alone.

The `sharpened` radius needs no model but a bound on Σμ, since the mass m is at most n_U·n_V. It is
taken for all words up to lengths that are fixed beforehand. A sub-block's error is no larger than
the block's, so the radius holds for any of those words, however they were chosen.
"""

from dataclasses import dataclass

import numpy as np
from flint import fmpq

from verified_spectral.checker import precision
from verified_spectral.checker.radii.poisson import Falling
from verified_spectral.checker.radii.theorem3 import Sharpened
from verified_spectral.common.arguments import exact, probability
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis
from verified_spectral.core.matrices import to_float
from verified_spectral.learning.sample import Sample
from verified_spectral.numerics.counting import HankelCounter

# For a chosen basis, δ is split evenly between the blocks of all words up to these lengths.
_FIXED_LENGTHS = ((1, 1), (2, 2), (3, 3))
# Covers the rounding of the radius, of the block and of its singular values, many times over.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Assumption:
    sum_mu: fmpq
    delta: fmpq

    @classmethod
    def of(cls, sum_mu: object, delta: object) -> "Assumption":
        bound = exact(sum_mu, "--assume-sum-mu")
        if not 1 <= bound <= 10**100:
            cause = f"must be from 1, since μ₀ = 1, to 1e100; found {sum_mu}"
            raise InputError(cause, place="--assume-sum-mu")
        return cls(bound, probability(delta, "--delta"))


@dataclass(frozen=True)
class Confidence:
    """With probability 1 − δ, ‖Ĥ − H̄_t‖₂ ≤ radius on every block of words up to these lengths."""

    assumption: Assumption
    prefix_length: int
    suffix_length: int
    windows: int
    radius: float
    # By Weyl's inequality, H̄_t has a rank of at least the number of Ĥ's singular values above it.
    least_states: int
    # The radius exceeds ‖Ĥ‖₂, so the data tell nothing.
    vacuous: bool


def confidence(sample: Sample, basis: Basis, assumption: Assumption, *, chosen: bool) -> Confidence:
    """`chosen` tells that the lengths of the basis's words were chosen from the sample."""
    lengths = _FIXED_LENGTHS if chosen else ((len(basis.prefixes[-1]), len(basis.suffixes[-1])),)
    longest_prefix, longest_suffix = lengths[-1]
    short = Basis(
        basis.alphabet,
        prefixes=[word for word in basis.prefixes if len(word) <= longest_prefix],
        suffixes=[word for word in basis.suffixes if len(word) <= longest_suffix],
    )
    counter = HankelCounter(short, window=longest_prefix + longest_suffix)
    for chunk in sample.chunks():
        counter.add(chunk)
    block = counter.block()

    def up_to(prefix_length: int, suffix_length: int) -> Confidence:
        layers = (prefix_length + 1) * (suffix_length + 1)
        window = prefix_length + suffix_length
        sharpened = Sharpened(window, 2 * layers, Falling(fmpq(layers)), assumption.sum_mu)
        with precision(64):
            bound = sharpened.radius(counter.windows, assumption.delta / len(lengths))
        radius = to_float(bound) * (1 + _ROUNDING)
        rows = sum(len(word) <= prefix_length for word in short.prefixes)
        columns = sum(len(word) <= suffix_length for word in short.suffixes)
        values = np.linalg.svd(block[:rows, :columns], compute_uv=False)
        above = int(np.sum(values > radius + _ROUNDING))
        return Confidence(
            assumption,
            prefix_length,
            suffix_length,
            counter.windows,
            radius,
            least_states=max(above, 1),
            vacuous=above == 0,
        )

    return max((up_to(*pair) for pair in lengths), key=lambda found: found.least_states)

"""Assertions and Hypothesis strategies for users' own tests."""

from verified_spectral.testing.assertions import (
    assert_certificate_holds,
    assert_data_fit,
    assert_equivalent,
    assert_hankel_exact,
    assert_learner_passes,
    assert_sampler_passes,
)
from verified_spectral.testing.scorers import assert_scorer_exact
from verified_spectral.testing.strategies import automata, bases, trajectories

__all__ = [
    "assert_certificate_holds",
    "assert_data_fit",
    "assert_equivalent",
    "assert_hankel_exact",
    "assert_learner_passes",
    "assert_sampler_passes",
    "assert_scorer_exact",
    "automata",
    "bases",
    "trajectories",
]

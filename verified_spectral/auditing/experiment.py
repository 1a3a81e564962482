"""What an audit repeats: where the data come from, and what should be estimated from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from verified_spectral.automata import Basis
from verified_spectral.checker.inputs.model import Word
from verified_spectral.core.matrices import FloatArray

Seed = np.random.SeedSequence


@dataclass(frozen=True)
class Experiment:
    # The expectation of the estimate of each word.
    expected: Callable[[Sequence[Word]], FloatArray]
    # One run's data, as a user's learner receives them, and our own block from such data.
    draw: Callable[[Seed], Any]
    estimate: Callable[[Any], FloatArray]
    # The same as `estimate(draw(seed))`, where that can be had without holding the data.
    stream: Callable[[Seed], FloatArray] | None = None

    def own_block(self, seed: Seed) -> FloatArray:
        return self.stream(seed) if self.stream else self.estimate(self.draw(seed))

    def target(self, basis: Basis) -> FloatArray:
        words = [prefix + suffix for prefix in basis.prefixes for suffix in basis.suffixes]
        return self.expected(words).reshape(basis.shape)

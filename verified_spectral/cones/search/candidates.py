"""A cone that has passed the exact test of invariance, and the powers that bound its mixing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from verified_spectral.cones.search.coordinates import Space
from verified_spectral.core.matrices import FloatArray

# Between checkpoints μ may fall by this share of √μ, which costs about the same share of Σμ.
_STEP_DROP = 0.015
_SMALL_ENOUGH = 0.005
_MOST_TRIALS = 600
_LARGEST_POWER = 2**50
_LEAST_GAP = 1e-12


@dataclass(frozen=True)
class Checkpoint:
    power: int
    estimate: float
    hint: Any


class Candidate(ABC):
    def __init__(self, space: Space, cone: dict[str, Any]) -> None:
        self.space = space
        self._cone = cone

    @abstractmethod
    def coefficient(self, power: FloatArray, *, first: bool) -> tuple[float, Any]:
        """The bound on μ_k that the checker will find, given A^k on β⊥, and the hint it needs."""

    @abstractmethod
    def probe(self) -> list[fmpq]:
        """A vector whose spread over the states A shrinks least."""

    @cached_property
    def deflated(self) -> FloatArray:
        """A without its eigenvalue 1, so that its powers lose no digits to cancellation."""
        return self.space.kernel - np.outer(self.space.final, self.space.centre)

    @cached_property
    def checkpoints(self) -> list[Checkpoint]:
        estimate, hint = self.coefficient(self.deflated, first=True)
        found = [Checkpoint(1, min(estimate, 1), hint)]
        if np.abs(np.linalg.eigvals(self.deflated)).max() > 1 - _LEAST_GAP:
            return found
        step = 1
        for _ in range(_MOST_TRIALS):
            last = found[-1]
            if last.estimate <= _SMALL_ENOUGH or last.power + step > _LARGEST_POWER:
                break
            power = np.linalg.matrix_power(self.deflated, last.power + step)
            estimate, hint = self.coefficient(power, first=False)
            drop = (last.estimate - estimate) / (_STEP_DROP * last.estimate**0.5)
            if drop > 1.5 and step > 1:
                step //= 2
                continue
            found.append(Checkpoint(last.power + step, min(estimate, last.estimate), hint))
            if drop < 0.6:
                step *= 2
        return found

    def cone_document(self) -> dict[str, Any]:
        return {"space": self.space.document(), "cone": self._cone}

    def witness(self) -> dict[str, Any]:
        return self.cone_document() | {
            "probe": [str(entry) for entry in self.probe()],
            "powers": [[point.power, point.hint] for point in self.checkpoints],
        }

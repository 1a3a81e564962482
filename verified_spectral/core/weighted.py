"""A model's exact weights, with what is known of where they came from."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any, TypeVar

from verified_spectral.checker.inputs.changes import Changes
from verified_spectral.checker.inputs.model import Model

W = TypeVar("W", bound="Weighted")

# The description of a model that `learn` refined until its weights are probabilities.
FITTED = "Learned from data."


@dataclass(frozen=True)
class Origin:
    """What is known of a model beside its weights."""

    # The file or example that it came from, for messages.
    source: str | None = None
    notices: tuple[str, ...] = ()
    # Whether rounded rows were scaled to sum to 1.
    repaired: bool = False
    # What was changed on reading, if it was read as a Markov chain.
    changes: Changes | None = None
    # Each state's index in the source, where some states were dropped.
    state_indices: tuple[int, ...] | None = None
    # Optional keys of the model file, as plain JSON; `save` writes them back.
    annotations: Mapping[str, Any] = field(default_factory=dict)

    @property
    def learned(self) -> bool:
        """Whether the weights are estimates, which sum to 1 only approximately."""
        return bool(self.annotations.get("learned"))

    @property
    def fitted(self) -> bool:
        """Whether it came from data, with exact sums or not."""
        return self.learned or self.annotations.get("description") == FITTED


class Weighted:
    """What automata, environments and policies share: exact weights, and where they came from."""

    _model: Model
    _origin: Origin

    @property
    def alphabet(self) -> tuple[str, ...]:
        return self._model.alphabet

    @property
    def states(self) -> int:
        return self._model.states

    @property
    def notices(self) -> tuple[str, ...]:
        """What was repaired, dropped or assumed when the model was read or learned."""
        return self._origin.notices


# The rest of the library reads and builds models through these, so that the classes' public
# members stay few.


def model_of(weighted: Weighted) -> Model:
    return weighted._model


def origin_of(weighted: Weighted) -> Origin:
    return weighted._origin


def with_origin(weighted: W, origin: Origin) -> W:
    changed = copy(weighted)
    changed._origin = origin
    return changed


def holding(kind: type[W], model: Model, origin: Origin | None = None) -> W:
    """An instance of `kind` with these weights, which need no checking."""
    weighted = kind.__new__(kind)
    weighted._model, weighted._origin = model, origin or Origin()
    return weighted

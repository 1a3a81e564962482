"""A model's weights in the floating-point layouts that the compiled loops read."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from flint import fmpq

from verified_spectral.checker import TooMuchWork
from verified_spectral.checker.inputs.model import Model
from verified_spectral.checker.inputs.parsing import Rejected
from verified_spectral.common.errors import InputError
from verified_spectral.core.hidden import HiddenSteps
from verified_spectral.core.matrices import FloatArray, float_arrays
from verified_spectral.core.weighted import Weighted, model_of, origin_of
from verified_spectral.numerics.trajectories import IndexArray

MAX_DENSE_WEIGHTS = 50_000_000


class Kind(Enum):
    """How far a model's weights can be taken for probabilities."""

    # Normalised and without a negative weight, so stochastic.
    NON_NEGATIVE = auto()
    # Normalised: stochastic, unless some word turns out to have a negative weight.
    SIGNED = auto()
    # Learned, or not normalised: its predictions need repair.
    APPROXIMATE = auto()


def kind_of(automaton: Weighted) -> Kind:
    model = model_of(automaton)
    if origin_of(automaton).learned:
        return Kind.APPROXIMATE
    if isinstance(model.transitions, HiddenSteps):
        return Kind.NON_NEGATIVE
    try:
        model.require_normalised()
    except Rejected:
        return Kind.APPROXIMATE
    except TooMuchWork as error:
        raise InputError(str(error), file=origin_of(automaton).source) from None
    groups = (model.initial, model.final, model.edges.weights)
    negative = any(weight < 0 for weights in groups for weight in weights)
    return Kind.SIGNED if negative else Kind.NON_NEGATIVE


def end_index(automaton: Weighted) -> int:
    """The index of the symbol that ends a string, or −1 if the model never stops."""
    end_symbol = model_of(automaton).end_symbol
    return -1 if end_symbol is None else automaton.alphabet.index(end_symbol)


@dataclass(frozen=True)
class Edges:
    """The transitions of a non-negative model, as probabilities, in order of symbol."""

    initial: list[fmpq]
    symbols: IndexArray
    sources: IndexArray
    targets: IndexArray
    probabilities: list[fmpq]

    @classmethod
    def of(cls, model: Model) -> "Edges":
        """Conjugates by diag(β), after which every row sums to 1 and β is not needed."""
        final = model.final
        places, probabilities = [], []
        for symbol, entries in enumerate(model.transitions):
            for (source, target), weight in sorted(entries.items()):
                if final[source] and final[target]:
                    places.append((symbol, source, target))
                    probabilities.append(weight * final[target] / final[source])
        symbols, sources, targets = np.array(places, dtype=np.int64).T.copy()
        initial = [start * end for start, end in zip(model.initial, final, strict=True)]
        return cls(initial, symbols, sources, targets, probabilities)


@dataclass(frozen=True)
class Weights:
    """⟨α, β, {A_σ}⟩ as dense floats; `transitions[symbol, from, to]`."""

    initial: FloatArray
    transitions: FloatArray
    final: FloatArray

    @classmethod
    def of(cls, automaton: Weighted) -> "Weights":
        if len(automaton.alphabet) * automaton.states**2 > MAX_DENSE_WEIGHTS:
            raise InputError(
                f"a signed or learned model may have {MAX_DENSE_WEIGHTS:,} weights at most, "
                "zeros included",
                file=origin_of(automaton).source,
            )
        return cls(*float_arrays(model_of(automaton)))

    def exact(self, alphabet: tuple[str, ...], end_symbol: str | None) -> Model:
        matrices = tuple(
            {
                (source, target): weight
                for source, row in enumerate(matrix)
                for target, weight in enumerate(_exact(row))
                if weight
            }
            for matrix in self.transitions
        )
        return Model(alphabet, _exact(self.initial), _exact(self.final), matrices, end_symbol)


def _exact(values: FloatArray) -> tuple[fmpq, ...]:
    return tuple(fmpq(*value.as_integer_ratio()) for value in values.tolist())

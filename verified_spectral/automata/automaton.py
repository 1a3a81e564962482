"""The weighted automaton that users hold."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from flint import fmpq

from verified_spectral.checker.inputs.limits import MAX_STATES
from verified_spectral.checker.inputs.model import Model
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike, write_json
from verified_spectral.common.numbers import to_fraction
from verified_spectral.common.wording import counted
from verified_spectral.core.display import model_card
from verified_spectral.core.matrices import (
    FloatArray,
    exact_entries,
    exact_vector,
    float_arrays,
    matrix_documents,
)
from verified_spectral.core.packing import packed_model
from verified_spectral.core.weighted import Origin, Weighted, holding
from verified_spectral.core.words import WordLike, checked_alphabet, encode_words
from verified_spectral.numerics.weights import Weights

FORMAT_VERSION = 1
# A model file with more states than this is packed.
_MOST_STATES_AS_TEXT = 100_000


class Automaton(Weighted):
    """A weighted automaton ⟨α, β, {A_σ}⟩ with exact weights, which need not be probabilities.

    A weight is an integer, a fraction, a string such as "1/3", or a float, which stands for its
    shortest decimal.

    Args:
        alphabet: The names of the symbols.
        initial: α, a weight for each state.
        transitions: For each symbol, A_σ as `[from][to]`, in lists or in dictionaries.
        final: β; by default ones.
    """

    def __init__(
        self,
        *,
        alphabet: Iterable[object],
        initial: object,
        transitions: Mapping[Any, object],
        final: object = None,
    ) -> None:
        symbols = checked_alphabet(alphabet)
        start = exact_vector(initial, "initial")
        states = len(start)
        if not 1 <= states <= MAX_STATES:
            raise InputError(f"expected 1 to {MAX_STATES:,} states", place="initial")
        if not isinstance(transitions, Mapping):
            raise InputError("expected a matrix for each symbol, by name", place="transitions")
        matrices = {str(symbol): matrix for symbol, matrix in transitions.items()}
        if strays := matrices.keys() ^ set(symbols):
            stray = min(strays)
            cause = "is not in the alphabet" if stray in matrices else "has no matrix"
            raise InputError(f"the symbol {stray!r:.40} {cause}", place="transitions")
        self._model = Model(
            symbols,
            start,
            (fmpq(1),) * states if final is None else exact_vector(final, "final", states),
            tuple(exact_entries(matrices[s], f"transitions[{s!r}]", states) for s in symbols),
        )
        self._origin = Origin()

    def weight(self, word: WordLike) -> Fraction:
        """f(w) = α A_w β, exactly: for a stochastic model, the probability of starting with w."""
        return to_fraction(self._model.weight(encode_words([word], self.alphabet)[0]))

    def log_probability(self, trajectory: WordLike) -> float:
        """The natural logarithm of the probability of starting with this trajectory."""
        from verified_spectral.numerics.scoring import log_probability  # loads numba

        return log_probability(self, trajectory)

    def to_arrays(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """(initial, transitions, final) in floats; `transitions[symbol index, from, to]`."""
        return float_arrays(self._model)

    def save(self, path: PathLike) -> None:
        """Writes a model file, whole or not at all."""
        document = model_document(self._model, packed=self.states > _MOST_STATES_AS_TEXT)
        write_json(path, document | dict(self._origin.annotations))

    def __eq__(self, other: object) -> bool:
        return self._model == other._model if isinstance(other, Automaton) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.alphabet, self._model.initial, self._model.final))

    def _repr_html_(self) -> str:
        names = self._origin.annotations.get("states")
        return model_card(repr(self)[1:-1], self._model, names=names, notices=self.notices)

    def __repr__(self) -> str:
        states, symbols = counted(self.states, "state"), counted(len(self.alphabet), "symbol")
        return f"<Automaton: {states}, {symbols}>"


def automaton_of(model: Model, origin: Origin | None = None) -> Automaton:
    return holding(Automaton, model, origin)


def learned_automaton(
    weights: Weights, alphabet: tuple[str, ...], end_symbol: str | None = None
) -> Automaton:
    """The automaton with exactly these weights, marked as learned."""
    model = weights.exact(alphabet, end_symbol)
    return automaton_of(model, Origin(annotations={"learned": True}))


def model_document(model: Model, *, packed: bool = False) -> dict[str, Any]:
    """`model` as JSON data; if `packed`, and if it has no negative weight, as integer arrays."""
    document: dict[str, Any] = {"version": FORMAT_VERSION, "alphabet": list(model.alphabet)}
    if packed and model.has_probabilistic_form:
        document["packed"] = packed_model(model)
    else:
        matrices = matrix_documents(model.transitions, model.states)
        document["initial"] = [str(weight) for weight in model.initial]
        document["final"] = [str(weight) for weight in model.final]
        document["transitions"] = dict(zip(model.alphabet, matrices, strict=True))
    if model.end_symbol is not None:
        document["end_symbol"] = model.end_symbol
    return document

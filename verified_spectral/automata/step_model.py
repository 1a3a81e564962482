"""What environments and policies share: a matrix for each observation and action."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar, TypeVar

from verified_spectral.automata.automaton import FORMAT_VERSION, Automaton, automaton_of
from verified_spectral.checker.inputs.environment import (
    MAX_PRODUCT_ENTRIES,
    PairAutomaton,
    pair_names,
)
from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.checker.inputs.model import Model, Word
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike, write_json
from verified_spectral.common.wording import counted
from verified_spectral.core.display import model_card
from verified_spectral.core.matrices import exact_entries, matrix_documents
from verified_spectral.core.weighted import Origin, Weighted, model_of
from verified_spectral.core.words import checked_alphabet, encode_words

# Each step is a pair (observation, action), the name "observation/action", or a symbol's index.
Steps = str | Iterable[str | int | Sequence[str]]


class ControlledModel(Weighted):
    """An automaton over pairs, with `transitions[observation][action][from][to]`.

    Its alphabet is the pairs, named "observation/action"; the action varies fastest.
    """

    _KIND: ClassVar[str]
    _conditional: PairAutomaton

    def _hold(self, conditional: PairAutomaton, origin: Origin | None = None) -> None:
        self._conditional, self._model = conditional, conditional.model
        self._origin = origin or Origin()

    @property
    def observations(self) -> tuple[str, ...]:
        return self._conditional.observations

    @property
    def actions(self) -> tuple[str, ...]:
        return self._conditional.actions

    def weight(self, steps: Steps) -> Fraction:
        """Exactly, P(observations | actions) for an environment and the reverse for a policy."""
        return automaton_of(self._model).weight(self._encode(steps))

    def save(self, path: PathLike) -> None:
        """Writes a model file, whole or not at all."""
        document = conditional_document(self._conditional, self._KIND)
        write_json(path, document | dict(self._origin.annotations))

    def _encode(self, steps: Steps) -> Word:
        if isinstance(steps, str):
            steps = [steps] if steps in self.alphabet else steps.split()
        if not isinstance(steps, Iterable):
            raise InputError(f"expected pairs of observation and action, found {steps!r:.40}")
        names = ["/".join(map(str, s)) if isinstance(s, tuple | list) else s for s in steps]
        return encode_words([names], self.alphabet)[0]  # type: ignore[list-item]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return self._conditional == other._conditional

    def __hash__(self) -> int:
        return hash((self._KIND, self.alphabet, self._model.initial))

    def _repr_html_(self) -> str:
        sentence = f"{repr(self)[1:-1]}; a matrix for each observation/action"
        return model_card(sentence, self._model, notices=self.notices)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {counted(self.states, 'state')}, "
            f"{counted(len(self.observations), 'observation')}, "
            f"{counted(len(self.actions), 'action')}>"
        )


C = TypeVar("C", bound=ControlledModel)


def conditional_of(model: ControlledModel) -> PairAutomaton:
    return model._conditional


def from_conditional(kind: type[C], conditional: PairAutomaton, origin: Origin | None = None) -> C:
    model = kind.__new__(kind)
    model._hold(conditional, origin)
    return model


def checked_names(names: object, place: str) -> tuple[str, ...]:
    if isinstance(names, str | Mapping) or not isinstance(names, Iterable):
        raise InputError("expected a list of names", place=place)
    try:
        return checked_alphabet(names)
    except InputError as error:
        raise InputError(error.cause, place=place) from None


def checked_pairs(
    observations: Sequence[str], actions: Sequence[str], states: int = 1
) -> tuple[str, ...]:
    """The names of the pairs, if they are few enough and all different."""
    count = len(observations) * len(actions)
    if count > MAX_SYMBOLS or count * states > MAX_PRODUCT_ENTRIES:
        raise InputError(
            f"{len(observations):,} observations and {len(actions):,} actions are too many: the "
            f"limits are {MAX_SYMBOLS:,} pairs, and {MAX_PRODUCT_ENTRIES:,} pairs × states"
        )
    return checked_names(pair_names(observations, actions), "observation/action")


def exact_conditional(
    observations: object, actions: object, initial: object, transitions: object, final: object
) -> PairAutomaton:
    """From the forms that users hold. Nothing is asked of the weights' signs or sums."""
    seen, taken = checked_names(observations, "observations"), checked_names(actions, "actions")
    ends = model_of(Automaton(alphabet="a", initial=initial, final=final, transitions={"a": {}}))
    alphabet = checked_pairs(seen, taken, ends.states)
    matrices = tuple(
        exact_entries(matrix, place, ends.states)
        for outer, table in _by_name(transitions, seen, "transitions", "observation")
        for place, matrix in _by_name(table, taken, outer, "action")
    )
    return PairAutomaton(seen, taken, Model(alphabet, ends.initial, ends.final, matrices))


def _by_name(table: object, names: Sequence[str], place: str, noun: str) -> list[tuple[str, Any]]:
    if not isinstance(table, Mapping):
        raise InputError(f"expected an entry for each {noun}, by name", place=place)
    members = {str(name): value for name, value in table.items()}
    if unknown := members.keys() - set(names):
        raise InputError(f"{min(unknown)!r:.40} is not among the {noun}s", place=place)
    if missing := set(names) - members.keys():
        raise InputError(f"the {noun} {min(missing)!r:.40} has no entry", place=place)
    return [(f"{place}[{name!r}]", members[name]) for name in names]


def conditional_document(conditional: PairAutomaton, kind: str) -> dict[str, Any]:
    model = conditional.model
    matrices = iter(matrix_documents(model.transitions, model.states))
    final = {"final": [str(weight) for weight in model.final]} if kind == "environment" else {}
    return {
        "version": FORMAT_VERSION,
        "kind": kind,
        "observations": list(conditional.observations),
        "actions": list(conditional.actions),
        "initial": [str(weight) for weight in model.initial],
        **final,
        "transitions": {
            observation: {action: next(matrices) for action in conditional.actions}
            for observation in conditional.observations
        },
    }


def positions(names: Sequence[str], known: Sequence[str], noun: str, owner: str) -> list[int]:
    """Where each name stands among the `owner`'s."""
    index = {name: position for position, name in enumerate(known)}
    for name in names:
        if name not in index:
            raise InputError(
                f"the {noun} {name!r:.40} is not one of the {owner}'s: {listed(known)}"
            )
    return [index[name] for name in names]


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"{name:.40}" for name in names[:10]) + (", …" if len(names) > 10 else "")

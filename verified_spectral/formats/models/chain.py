"""A Markov chain as an automaton that emits the state it enters."""

from collections.abc import Callable, Collection, Sequence

from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.checker.inputs.limits import MAX_STATES
from verified_spectral.checker.inputs.model import Entries, Model
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Origin
from verified_spectral.core.words import checked_alphabet
from verified_spectral.formats.models.hints import sums
from verified_spectral.formats.models.normalisation import normalised, with_notices
from verified_spectral.formats.models.rounding import Rounding, require_non_negative


def chain_automaton(
    entries: Entries,
    states: int,
    rounding: Rounding,
    *,
    names: Sequence[str] | None = None,
    starts: Collection[int] | None = None,
    place: Callable[[int], str] = "row {}".format,
    hint: str = "",
) -> Automaton:
    """The chain starts uniformly on `starts`, or on all states. `place` names a state's row."""
    require_state_count(states)
    entering: list[Entries] = [{} for _ in range(states)]
    for (source, target), weight in entries.items():
        if weight < 0:
            require_non_negative(weight, f"{place(source)}, step to state {target}")
        if weight:
            entering[target][source, target] = weight
    starts = set(starts or range(states))
    initial = tuple(fmpq(int(state in starts), len(starts)) for state in range(states))
    alphabet = checked_alphabet(names or range(states))
    model = Model(alphabet, initial, (fmpq(1),) * states, tuple(entering))
    origin = Origin(annotations={"states": list(names)} if names else {})
    chain = normalised(automaton_of(model, origin), rounding, place, hint)
    if rounding.repaired and all(total == 1 for total in sums(entries, states, axis=1)):
        notice = "The columns sum to exactly 1 and the rows do not. Is the matrix transposed?"
        return with_notices(chain, [notice])
    return chain


def require_state_count(states: int) -> None:
    if not 1 <= states <= MAX_STATES:
        raise InputError(f"expected 1 to {MAX_STATES:,} states, found {states:,}")

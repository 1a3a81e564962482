"""One trajectory of observations and actions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from verified_spectral.automata.step_model import checked_pairs, listed
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.trajectories import IndexArray


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """The steps of a controlled trajectory; the pair (o, a) is the symbol o·|actions| + a."""

    observations: tuple[str, ...]
    actions: tuple[str, ...]
    symbols: IndexArray
    # The controller's state when it chose each action.
    states: IndexArray | None = None
    # The probability with which it chose that action.
    probabilities: FloatArray | None = None
    source: str | None = None
    # Each step's line in the source.
    lines: IndexArray | None = None
    notices: tuple[str, ...] = ()
    # The first step of each episode but the first.
    breaks: tuple[int, ...] = ()

    @property
    def alphabet(self) -> tuple[str, ...]:
        return checked_pairs(self.observations, self.actions)

    def pair(self, step: int) -> tuple[str, str]:
        observation, action = divmod(int(self.symbols[step]), len(self.actions))
        return self.observations[observation], self.actions[action]

    def __len__(self) -> int:
        return len(self.symbols)

    def __repr__(self) -> str:
        return (
            f"<Log: {len(self):,} steps, "
            f"{len(self.observations)} observations, {len(self.actions)} actions>"
        )


def episodes(log: Log) -> list[slice]:
    """The steps of each episode."""
    return [slice(start, stop) for start, stop in pairwise((0, *log.breaks, len(log)))]


def fault(log: Log, step: int, cause: str) -> InputError:
    """An error that names the row, counted from 1, and its line in the file."""
    line = "" if log.lines is None else f" (line {log.lines[step]})"
    return InputError(cause, file=log.source, place=f"row {step + 1}{line}")


def renamed(log: Log, observations: tuple[str, ...], actions: tuple[str, ...], owner: str) -> Log:
    """The same steps, numbered by the `owner`'s names."""
    if (log.observations, log.actions) == (observations, actions):
        return log
    # Data frames save whole numbers as floats once a column has had a gap.
    own_observations, own_actions = (
        [name if name in known else name.removesuffix(".0") for name in names]
        for names, known in ((log.observations, observations), (log.actions, actions))
    )
    seen, taken = np.divmod(log.symbols, len(log.actions))
    seen = _renumbered(log, seen, own_observations, observations, "observation", owner)
    taken = _renumbered(log, taken, own_actions, actions, "action", owner)
    symbols = seen * len(actions) + taken
    notices = log.notices
    if _are_positions(own_observations, observations) or _are_positions(own_actions, actions):
        notices += (f"The log's numbers are read as positions among the {owner}'s names, from 0.",)
    return replace(
        log, observations=observations, actions=actions, symbols=symbols, notices=notices
    )


def _are_positions(names: Sequence[str], known: Sequence[str]) -> bool:
    """Tools in this field log positions as often as names."""
    return are_numbers(names) and not any(are_numbers([name]) for name in known)


def _renumbered(
    log: Log, column: IndexArray, names: Sequence[str], known: Sequence[str], noun: str, owner: str
) -> IndexArray:
    index = {name: position for position, name in enumerate(known)}
    if _are_positions(names, known):
        index = {str(position): position for position in range(len(known))}
    renumbered = np.array([index.get(name, -1) for name in names], dtype=np.int64)[column]
    if len(strays := np.flatnonzero(renumbered < 0)):
        name = names[column[strays[0]]]
        cause = f"the {noun} {name!r:.40} is not one of the {owner}'s: {listed(known)}"
        raise fault(log, int(strays[0]), cause)
    return renumbered


def are_numbers(names: Iterable[str]) -> bool:
    return all(name.isascii() and name.isdecimal() and len(name) < 10 for name in names)

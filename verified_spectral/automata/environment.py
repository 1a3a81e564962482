"""Environments: automata that give the probability of observations, given the actions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.automata.coupling import couple
from verified_spectral.automata.policy import Policy
from verified_spectral.automata.step_model import (
    ControlledModel,
    Steps,
    checked_pairs,
    exact_conditional,
    from_conditional,
    positions,
)
from verified_spectral.checker.inputs.environment import MAX_PRODUCT_ENTRIES, PairAutomaton
from verified_spectral.checker.inputs.model import Entries, Model
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray, float_arrays, float_matrix, float_vector
from verified_spectral.core.weighted import Origin, model_of

# A distribution by index, without its zeros.
Row = Mapping[int, fmpq]

_MOST_OUTCOMES = 1_000_000


class Environment(ControlledModel):
    """A conditional automaton: α A_w β is the probability of w's observations given its actions.

    The matrices are `transitions[observation][action][from][to]`. Weights are exact, as in
    `Automaton`, and may be negative.
    """

    _KIND = "environment"

    def __init__(
        self,
        *,
        observations: Iterable[object],
        actions: Iterable[object],
        initial: object,
        transitions: Mapping[Any, object],
        final: object = None,
    ) -> None:
        self._hold(exact_conditional(observations, actions, initial, transitions, final))

    def to_arrays(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """(initial, transitions, final) in floats; `transitions[observation, action, from, to]`."""
        initial, transitions, final = float_arrays(self._model)
        shape = len(self.observations), len(self.actions), self.states, self.states
        return initial, transitions.reshape(shape), final

    def predict(
        self, actions: str | Iterable[object], *, history: Steps = ()
    ) -> dict[tuple[str, ...], float]:
        """The probability of each sequence of observations if these actions follow the history.

        Impossible sequences are left out. A learned model's negative estimates count as zero,
        and each step's probabilities are scaled to sum to 1.

        Args:
            actions: The actions to come, by name.
            history: The steps so far, each a pair (observation, action) or "observation/action".
        """
        if isinstance(actions, str):
            actions = [actions] if actions in self.actions else actions.split()
        if not isinstance(actions, Iterable):
            raise InputError(f"expected a list of actions, found {actions!r:.40}")
        plan = positions([str(action) for action in actions], self.actions, "action", "environment")
        width = len(self.actions)
        state = float_vector(self._model.initial)[None, :]
        for step, symbol in enumerate(self._encode(history), start=1):
            following, chances = self._outcomes(state, symbol % width)
            if not chances[0, symbol // width]:
                raise InputError("it has probability zero", place=f"history, step {step}")
            state = following[:, symbol // width]
        outcomes: list[tuple[str, ...]] = [()]
        probabilities = np.ones(1)
        for action in plan:
            if len(outcomes) * len(self.observations) * self.states > 20 * _MOST_OUTCOMES:
                raise InputError("they have too many outcomes to list", place="actions")
            following, chances = self._outcomes(state, action)
            rows, seen = np.nonzero(chances)
            state, probabilities = following[rows, seen], probabilities[rows] * chances[rows, seen]
            outcomes = [
                (*outcomes[row], self.observations[o]) for row, o in zip(rows, seen, strict=True)
            ]
        return dict(zip(outcomes, probabilities.tolist(), strict=True))

    def _outcomes(self, states: FloatArray, action: int) -> tuple[FloatArray, FloatArray]:
        """The next state and the probability, by row of `states` and by observation."""
        matrices = self._model.transitions[action :: len(self.actions)]
        following = np.stack([states @ float_matrix(m, self.states) for m in matrices], axis=1)
        weights = np.maximum(following @ float_vector(self._model.final), 0)
        totals = weights.sum(axis=1, keepdims=True)
        if not totals.all():
            raise InputError(
                f"the model gives no observation a positive weight after {self.actions[action]!r}"
            )
        return following / np.where(weights > 0, weights, 1)[..., None], weights / totals

    def under(self, policy: Policy | None = None) -> Automaton:
        """The process of pairs that the policy generates here; by default, the uniform policy."""
        coupled = couple(self, policy)
        return automaton_of(coupled.coupling.product, coupled.origin)


def pomdp_environment(
    observations: tuple[str, ...],
    actions: tuple[str, ...],
    start: Sequence[fmpq],
    moves: Sequence[Sequence[Row]],
    sensors: Sequence[Sequence[Row]],
    origin: Origin,
) -> Environment:
    """A_{o,a} = T_a·diag(Z(o | ·, a)), from `moves[a][from]` = T and `sensors[a][to]` = Z."""
    alphabet = checked_pairs(observations, actions, len(start))
    transitions: tuple[Entries, ...] = tuple({} for _ in alphabet)
    size = 0
    for action, rows in enumerate(moves):
        for source, row in enumerate(rows):
            for target, chance in row.items():
                size += len(sensors[action][target])
                if size > MAX_PRODUCT_ENTRIES:
                    raise InputError(f"it has more than {MAX_PRODUCT_ENTRIES:,} transitions")
                for observation, likelihood in sensors[action][target].items():
                    entries = transitions[observation * len(actions) + action]
                    entries[source, target] = chance * likelihood
    model = Model(alphabet, tuple(start), (fmpq(1),) * len(start), transitions)
    return from_conditional(Environment, PairAutomaton(observations, actions, model), origin)


def learned_environment(
    automaton: Automaton,
    observations: tuple[str, ...],
    actions: tuple[str, ...],
    notices: tuple[str, ...] = (),
) -> Environment:
    origin = Origin(notices=notices, annotations={"learned": True})
    conditional = PairAutomaton(observations, actions, model_of(automaton))
    return from_conditional(Environment, conditional, origin)

"""Stochastic finite-state policies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import fmpq

from verified_spectral.automata.policy_graph import PolicyGraph
from verified_spectral.automata.step_model import (
    ControlledModel,
    checked_names,
    checked_pairs,
    exact_conditional,
    from_conditional,
    positions,
)
from verified_spectral.checker.inputs.environment import (
    PairAutomaton,
    exploration,
    require_policy,
    uniform_policy,
)
from verified_spectral.checker.inputs.model import Entries
from verified_spectral.checker.inputs.parsing import Rejected
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import to_fraction
from verified_spectral.core.weighted import Origin, model_of, origin_of


class Policy(ControlledModel):
    """A controller with finite memory.

    Args:
        observations, actions: Their names.
        initial: The law of the first state. Weights are exact, as in `Automaton`.
        transitions: `[observation][action][q][r]` is the probability that, in state q and given
            the observation, it takes the action and moves to state r.
    """

    _KIND = "policy"
    # A graph has no names, and learns its number of actions and its start from the environment.
    # So the policy keeps it, with the exploration mixed in so far, until they meet.
    _graph: PolicyGraph | None = None
    _rate = fmpq(0)

    def __init__(
        self,
        *,
        observations: Iterable[object],
        actions: Iterable[object],
        initial: object,
        transitions: Mapping[Any, object],
    ) -> None:
        self._hold(exact_conditional(observations, actions, initial, transitions, None))
        try:
            require_policy(self._conditional)
        except Rejected as error:
            raise InputError(str(error)) from None

    @classmethod
    def uniform(cls, observations: Iterable[object], actions: Iterable[object]) -> "Policy":
        """The policy that draws every action independently and uniformly."""
        names = checked_names(observations, "observations"), checked_names(actions, "actions")
        checked_pairs(*names)
        return from_conditional(cls, uniform_policy(*names))

    @property
    def epsilon(self) -> Fraction:
        """The least probability of any action, in any state that the policy can reach."""
        return to_fraction(exploration(self._conditional))

    def exploring(self, rate: object) -> "Policy":
        """The policy that, with probability `rate`, takes a uniformly random action instead.

        The controller's state moves on as if it had taken its own action.
        """
        share = exact(rate, "exploration")
        if not 0 <= share <= 1:
            raise InputError(f"must be from 0 to 1, found {rate}", place="exploration")
        policy = from_conditional(Policy, _mixed(self._conditional, share), self._origin)
        policy._graph, policy._rate = self._graph, 1 - (1 - self._rate) * (1 - share)
        return policy


def graph_policy(graph: PolicyGraph, source: str) -> Policy:
    """The graph as a policy whose observations and actions are named by their numbers."""
    observations = tuple(map(str, range(len(graph.successors[0]))))
    actions = tuple(map(str, range(max(graph.actions) + 1)))
    conditional = graph.conditional(observations, actions, graph.start(None)[0])
    policy = from_conditional(Policy, conditional, Origin(source))
    policy._graph = graph
    return policy


def graph_of(policy: Policy) -> tuple[PolicyGraph | None, fmpq]:
    """The graph that the policy was read from, if any, and the exploration mixed into it."""
    return policy._graph, policy._rate


def aligned(
    policy: Policy,
    observations: tuple[str, ...],
    actions: tuple[str, ...],
    *,
    belief: Sequence[fmpq] | None = None,
    start: int | None = None,
) -> Policy:
    """The policy over an environment's names, in its order.

    A graph starts in the node `start`, or else in the best node for `belief`.
    """
    origin = origin_of(policy)
    try:
        if policy._graph is None:
            return from_conditional(Policy, _reordered(policy, observations, actions), origin)
        start, notices = policy._graph.start(belief) if start is None else (start, [])
        conditional = policy._graph.conditional(observations, actions, start)
    except InputError as error:
        raise error.in_file(origin.source or "policy") from None
    if policy._rate and any(None in edges for edges in policy._graph.successors):
        notices.append(
            "Exploring can give an observation that the policy graph marks as impossible; "
            f"the controller then returns to its start, node {start}."
        )
    origin = replace(origin, notices=(*origin.notices, *notices))
    return from_conditional(Policy, _mixed(conditional, policy._rate), origin)


def _reordered(
    policy: Policy, observations: tuple[str, ...], actions: tuple[str, ...]
) -> PairAutomaton:
    positions(policy.observations, observations, "observation", "environment")
    positions(policy.actions, actions, "action", "environment")
    rows = positions(observations, policy.observations, "observation", "policy")
    # An action that the policy does not name is one that it never takes.
    columns = {action: column for column, action in enumerate(policy.actions)}
    matrices = model_of(policy).transitions
    transitions = tuple(
        matrices[row * len(columns) + columns[action]] if action in columns else {}
        for row in rows
        for action in actions
    )
    alphabet = checked_pairs(observations, actions, policy.states)
    model = replace(model_of(policy), alphabet=alphabet, transitions=transitions)
    return PairAutomaton(observations, actions, model)


def _mixed(policy: PairAutomaton, rate: fmpq) -> PairAutomaton:
    """(1 − rate)·Π_{o,a} + rate·Σ_b Π_{o,b}/|actions|."""
    if rate == 0:
        return policy
    width = len(policy.actions)
    transitions: list[Entries] = []
    for first in range(0, len(policy.model.alphabet), width):
        own = policy.model.transitions[first : first + width]
        onward = replace(policy.model, transitions=own).kernel
        transitions.extend(
            {
                move: mixed
                for move, weight in onward.items()
                if (mixed := (1 - rate) * entries.get(move, 0) + rate * weight / width)
            }
            for entries in own
        )
    return replace(policy, model=replace(policy.model, transitions=tuple(transitions)))

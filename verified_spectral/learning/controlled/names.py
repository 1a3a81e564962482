"""Brings a log and a policy to the same names."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from verified_spectral.automata.coupling import policy_for
from verified_spectral.automata.environment import Environment
from verified_spectral.automata.log import Log, are_numbers, renamed
from verified_spectral.automata.policy import Policy, aligned, graph_of
from verified_spectral.automata.policy_graph import PolicyGraph
from verified_spectral.automata.step_model import listed
from verified_spectral.checker.inputs.environment import pair_names
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, require_basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.weighted import origin_of
from verified_spectral.numerics.trajectories import IndexArray

_MOST_NAMES = 2_000
# Without logged states, every order of the observations is tried on the first steps.
_MOST_PERMUTED = 6
_REPLAYED_STEPS = 20_000
# In standard deviations.
_CLEAR_LEAD = 3.0


def matched(
    log: Log, policy: Policy | None, environment: Environment | None = None
) -> tuple[Log, Policy | None]:
    """Both over the environment's names if there is one, or else the policy's."""
    if environment is not None:
        log = renamed(log, environment.observations, environment.actions, "environment")
    if policy is None:
        return log, None
    graph, _ = graph_of(policy)
    if graph is None:
        named = policy if environment is None else policy_for(environment, policy)
        return renamed(log, named.observations, named.actions, "policy"), named
    # A logged first state settles where the graph started.
    known = log.states is not None and len(log) and log.states[0] < len(graph.actions)
    start = int(log.states[0]) if known and log.states is not None else None
    if environment is not None and start is None:
        return log, policy_for(environment, policy)
    if environment is None:
        named_log = renamed(log, *_graph_names(log, policy, graph), "policy graph")
        log = named_log if are_numbers(log.observations + log.actions) else _announced(named_log)
    return log, aligned(policy, log.observations, log.actions, start=start)


def _announced(log: Log) -> Log:
    notice = (
        "The policy graph has no names. The order that fits the log best is taken: the "
        f"observations {listed(log.observations)}, and the actions {listed(log.actions)}."
    )
    return replace(log, notices=(*log.notices, notice))


def _graph_names(
    log: Log, policy: Policy, graph: PolicyGraph
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of the graph's observations and actions, in its order."""
    if are_numbers(log.observations + log.actions):
        last = max(len(policy.actions) - 1, *map(int, log.actions))
        return policy.observations, tuple(map(str, range(min(last + 1, _MOST_NAMES))))
    if graph_of(policy)[1] == 0:
        # Without exploration a log may lack an action, and its rows should still be checked.
        unseen = (f"(unseen {k})" for k in range(len(log.actions), len(policy.actions)))
        log = renamed(log, log.observations, (*log.actions, *unseen), "policy graph")
    complete = len(log.observations) == len(policy.observations) <= _MOST_NAMES and (
        len(policy.actions) <= len(log.actions) <= _MOST_NAMES
    )
    if not complete or (log.states is None and len(log.observations) > _MOST_PERMUTED):
        raise _unnamed(policy)
    edges = np.array([[-1 if r is None else r for r in row] for row in graph.successors])
    if log.states is None:
        orders = np.array(list(permutations(range(len(log.observations)))))
        head = replace(log, symbols=log.symbols[:_REPLAYED_STEPS])
        start = graph.start(None)[0]
        nodes = _replayed(head, np.where(edges < 0, start, edges), start, orders)
        tables = [_preferences(head, graph, path) for path in nodes]
        best = int(np.argmax([table[:, _best_order(table)].trace() for table in tables]))
        observations, prefers = orders[best], tables[best]
    else:
        states = np.minimum(log.states, len(graph.actions) - 1)
        observations = _best_order(_followed(log, edges, states))
        prefers = _preferences(log, graph, states)
    actions = _best_order(prefers)
    # Logged probabilities mark the node's own action. Without them, the counts must be clear.
    if log.probabilities is None and 0 < graph_of(policy)[1] < 1:
        counts = prefers[:, actions]
        own, rival = counts.diagonal(), (counts - np.diag(counts.diagonal())).max(axis=1)
        if (own - rival < _CLEAR_LEAD * np.sqrt(own + rival)).any():
            raise _unnamed(policy)
    return tuple(log.observations[i] for i in observations), tuple(log.actions[i] for i in actions)


def _unnamed(policy: Policy) -> InputError:
    return InputError(
        "a policy graph numbers what the log names, and this log does not show which is which; "
        "give the .pomdp file with --environment",
        file=origin_of(policy).source,
    )


def _followed(log: Log, edges: IndexArray, states: IndexArray) -> FloatArray:
    """By edge and by observation's name, the logged moves that the edge explains."""
    seen, size = log.symbols[:-1] // len(log.actions), len(log.observations)
    targets = (column[states[:-1]] for column in edges.T)
    return np.stack([np.bincount(seen, (r == states[1:]) | (r < 0), size) for r in targets])


def _replayed(log: Log, edges: IndexArray, start: int, orders: IndexArray) -> IndexArray:
    """The graph's node before each step, for each order of the observations' names."""
    columns = np.argsort(orders, axis=1).T
    nodes = np.full((len(log) + 1, len(orders)), start)
    breaks = set(log.breaks)
    for step, observation in enumerate(log.symbols // len(log.actions)):
        if step + 1 not in breaks:
            nodes[step + 1] = edges[nodes[step], columns[observation]]
    return nodes[:-1].T


def _preferences(log: Log, graph: PolicyGraph, nodes: IndexArray) -> FloatArray:
    """By the node's own action and the logged action's name, the steps that suggest a match."""
    width = len(log.actions)
    codes = np.array(graph.actions)[nodes] * width + log.symbols % width
    if log.probabilities is not None:
        codes = codes[log.probabilities[: len(codes)] > 1 / width]
    return np.bincount(codes, minlength=width**2).reshape(width, width).astype(np.float64)


def _best_order(agreement: FloatArray) -> IndexArray:
    from scipy.optimize import linear_sum_assignment

    order: IndexArray = linear_sum_assignment(agreement, maximize=True)[1]
    return order


def over_basis(basis: Basis, log: Log, policy: Policy | None) -> tuple[Log, Policy | None]:
    """The log and the policy in the basis's order of names."""
    if require_basis(basis).alphabet == log.alphabet:
        return log, policy
    halves = [symbol.rpartition("/") for symbol in basis.alphabet]
    observations = tuple(dict.fromkeys(observation for observation, _, _ in halves))
    actions = tuple(dict.fromkeys(action for _, _, action in halves))
    if "" in observations + actions or pair_names(observations, actions) != basis.alphabet:
        raise InputError(
            "its alphabet must be an environment's: 'observation/action' for every pair",
            place="basis",
        )
    log = renamed(log, observations, actions, "basis")
    return log, policy and aligned(policy, observations, actions)

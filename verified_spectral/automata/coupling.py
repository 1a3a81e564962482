"""Joins an environment and a policy into one process."""

from dataclasses import dataclass, replace

import numpy as np
from flint import fmpq

from verified_spectral.automata.policy import Policy, aligned
from verified_spectral.automata.step_model import ControlledModel, conditional_of, from_conditional
from verified_spectral.checker.inputs.environment import Coupling, PairAutomaton
from verified_spectral.checker.inputs.model import dot
from verified_spectral.checker.inputs.parsing import Malformed, Rejected
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import float_arrays, to_float
from verified_spectral.core.weighted import Origin, Weighted, model_of, origin_of

# How far a learned environment's observation may depend on the same step's action, in total
# variation, and still be taken for sampling error.
_ORDER_TOLERANCE = 0.05


@dataclass(frozen=True)
class Coupled:
    """A coupling whose product is normalised, and what was assumed to make it."""

    coupling: Coupling
    origin: Origin


def couple(environment: object, policy: object = None) -> Coupled:
    """Without a policy, the uniform one. Refuses a pair whose product is not stochastic."""
    if not isinstance(environment, ControlledModel) or isinstance(environment, Policy):
        raise InputError(
            f"a policy needs an environment with actions, found {type(environment).__name__}",
            file=origin_of(environment).source if isinstance(environment, Weighted) else None,
        )
    controller = policy_for(environment, policy)
    origin, conditional = origin_of(environment), conditional_of(environment)
    notices = [*origin.notices, *controller.notices]
    try:
        if origin_of(environment).learned:
            conditional = _normalised(environment, conditional_of(controller))
            notices.append("Adjusted the learned environment so that its predictions sum to 1.")
        coupling = Coupling(conditional, conditional_of(controller))
        coupling.require_stochastic()
    except (Malformed, Rejected) as error:
        raise InputError(str(error), file=origin.source) from None
    repaired = origin.repaired or origin_of(controller).repaired or origin_of(environment).learned
    return Coupled(coupling, Origin(origin.source, tuple(notices), repaired))


def policy_for(environment: ControlledModel, policy: object) -> Policy:
    """The policy over the environment's names; the uniform one for None."""
    if policy is None:
        return Policy.uniform(environment.observations, environment.actions)
    if not isinstance(policy, Policy):
        raise InputError(f"expected a Policy, found {type(policy).__name__}", place="policy")
    model = model_of(environment)
    belief = model.initial if model.has_probabilistic_form else None
    return aligned(policy, environment.observations, environment.actions, belief=belief)


def is_environment_of(coupling: Coupling, environment: ControlledModel) -> bool:
    """Whether joining `environment` to the coupling's policy gives the coupling."""
    if (
        not origin_of(environment).learned
        or environment.alphabet != coupling.environment.model.alphabet
    ):
        return conditional_of(environment) == coupling.environment
    try:
        return _normalised(environment, coupling.policy) == coupling.environment
    except Rejected:
        return False


def is_policy_of(coupling: Coupling, policy: Policy) -> bool:
    """Whether joining `policy` to the coupling's environment gives the coupling."""
    try:
        named = policy_for(from_conditional(ControlledModel, coupling.environment), policy)
    except InputError:
        return False
    return conditional_of(named) == coupling.policy


def _normalised(environment: ControlledModel, policy: PairAutomaton) -> PairAutomaton:
    """A learned environment, moved by about its sampling error to one that the policy can drive.

    Each A_σ gains (wanted − A_σβ)·α, which sets A_σβ to the wanted vector since αβ = 1.
    """
    conditional, model = conditional_of(environment), model_of(environment)
    mass = dot(model.initial, model.final)
    if mass <= 0:
        raise Rejected("the empty word's weight is not positive")
    start = tuple(weight / mass for weight in model.initial)
    reacts = not all(map(policy.ignores_observation, policy.reachable))
    if reacts and (gap := _action_effect(environment) / to_float(mass)) > _ORDER_TOLERANCE:
        raise Rejected(
            "the policy's action depends on the same step's observation, but the learned "
            f"observation depends on that action (by {gap:.2g} in total variation), so neither "
            "can come first"
        )
    transitions = tuple(dict(entries) for entries in model.transitions)
    width = len(conditional.actions)
    for state in range(model.states):
        found = conditional.masses(state)
        wanted = [[sum(row, fmpq(0)) / width] * width for row in found] if reacts else found
        for action in range(width):
            share = (model.final[state] - sum(row[action] for row in wanted)) / len(wanted)
            for observation, row in enumerate(wanted):
                change = row[action] + share - found[observation][action]
                entries = transitions[observation * width + action]
                for target, weight in enumerate(start):
                    entries[state, target] = entries.get((state, target), 0) + change * weight
    transitions = tuple({key: w for key, w in entries.items() if w} for entries in transitions)
    return replace(conditional, model=replace(model, initial=start, transitions=transitions))


def _action_effect(environment: ControlledModel) -> float:
    """The most that an action moves its own step's observation, on average after any one action."""
    initial, matrices, final = float_arrays(model_of(environment))
    transitions = matrices.reshape(-1, len(environment.actions), *matrices.shape[1:])
    weights = np.einsum("paj,obj->paob", initial @ transitions, transitions @ final)
    distances = np.abs(weights - weights.mean(axis=3, keepdims=True)).sum(axis=(0, 2)) / 2
    return float(distances.max())

"""Learning an environment from one log, and scoring logs."""

import math
import os
from dataclasses import dataclass, replace

import numpy as np

from verified_spectral.automata.coupling import couple
from verified_spectral.automata.environment import Environment, learned_environment
from verified_spectral.automata.log import Log, renamed
from verified_spectral.automata.policy import Policy, aligned
from verified_spectral.checker.inputs.environment import pair_names
from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, require_basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.weighted import origin_of
from verified_spectral.formats.data.logs import has_columns, log_from_columns, read_log
from verified_spectral.formats.models.controlled import is_log, load_policy
from verified_spectral.formats.text import naming
from verified_spectral.learning.controlled.action_probabilities import (
    Weighting,
    require_possible,
    weighting,
)
from verified_spectral.learning.controlled.names import matched
from verified_spectral.learning.controlled.selection import selected
from verified_spectral.learning.spectral import spectral_automaton
from verified_spectral.numerics.counting import weighted_block
from verified_spectral.numerics.filtering import environment_filter, learned_scores
from verified_spectral.numerics.policy_filter import uniformly_driven
from verified_spectral.numerics.scoring import Score, Scorer
from verified_spectral.numerics.trajectories import in_chunks


@dataclass(frozen=True)
class LearnedEnvironment:
    environment: Environment
    basis: Basis
    weighting: Weighting
    steps: int


def is_controlled(trajectory: object, policy: object) -> bool:
    is_file = isinstance(trajectory, str | os.PathLike) and is_log(trajectory)
    return policy is not None or isinstance(trajectory, Log) or has_columns(trajectory) or is_file


def as_log(trajectory: object) -> Log:
    if isinstance(trajectory, Log):
        return trajectory
    if isinstance(trajectory, str | os.PathLike):
        return read_log(trajectory)
    if has_columns(trajectory):
        return log_from_columns(trajectory)
    raise InputError(
        "with a policy, expected the log that `simulate` returns, the path of a CSV file, or a "
        f"table with the columns 'observation' and 'action'; found {type(trajectory).__name__}",
        place="trajectory",
    )


def weighted_hankel(trajectory: object, basis: Basis, *, policy: object = None) -> FloatArray:
    log, controller = _over(basis, *matched(as_log(trajectory), load_policy(policy)))
    return weighted_block(log.symbols, weighting(log, controller).chances, basis)


def learn_environment(
    trajectory: object,
    *,
    rank: int | None = None,
    basis: Basis | None = None,
    policy: object = None,
) -> Environment:
    log, controller = matched(as_log(trajectory), load_policy(policy))
    return fit(log, controller, rank=rank, basis=basis).environment


def fit(
    log: Log,
    policy: Policy | None,
    *,
    rank: int | None = None,
    basis: Basis | None = None,
    estimator: str | None = None,
    kappa: object = None,
) -> LearnedEnvironment:
    """From a log and a policy with the same names. What is not given is chosen on held-out data."""
    rank = None if rank is None else whole(rank, "rank", least=1)
    if basis is not None:
        log, policy = _over(basis, log, policy)
    weights = weighting(log, policy, estimator, kappa)
    with naming(log.source):
        if rank is None or basis is None:
            basis, rank = selected(log, weights.chances, basis, rank)
        block = weighted_block(log.symbols, weights.chances, basis, weights.kappa)
        automaton = spectral_automaton(block, basis, rank)
    notices = (*log.notices, *(policy.notices if policy else ()), *weights.notices)
    environment = learned_environment(automaton, log.observations, log.actions, notices)
    return LearnedEnvironment(environment, basis, weights, len(log))


def _over(basis: Basis, log: Log, policy: Policy | None) -> tuple[Log, Policy | None]:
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


@dataclass(frozen=True)
class LogScore:
    # ln P(observations | actions), and the steps whose predictions needed repair.
    observations: Score
    # ln P(actions | observations), if a policy is given.
    actions: float | None
    steps: int
    notices: tuple[str, ...]

    @property
    def log_likelihood(self) -> float:
        return self.observations.log_probability + (self.actions or 0.0)


def score_log(environment: Environment, log: Log, policy: Policy | None) -> LogScore:
    # The log may come from another policy than the one asked about: its pairs alone count.
    log, controller = matched(replace(log, states=None, probabilities=None), policy, environment)
    coupled = couple(environment, policy)
    conditional, width = coupled.coupling.environment, len(environment.actions)
    if origin_of(environment).learned:
        logarithms = np.empty(len(log))
        repairs = learned_scores(environment_filter(conditional), width, log.symbols, logarithms)
        score = Score(float(logarithms.sum()), repairs)
    else:
        joint = Scorer(uniformly_driven(conditional)).score(lambda: in_chunks(log.symbols))
        score = Score(min(0.0, joint.log_probability + len(log) * math.log(width)), joint.repairs)
    actions = float(np.log(require_possible(log, controller)).sum()) if controller else None
    return LogScore(score, actions, len(log), coupled.origin.notices + log.notices)

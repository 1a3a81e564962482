"""Experiments on an environment under a policy, with the estimator that has a certified radius."""

from functools import partial

import numpy as np

from verified_spectral.auditing.expectation import WordWeights, average_start
from verified_spectral.auditing.experiment import Experiment
from verified_spectral.automata import Basis
from verified_spectral.automata.coupling import couple
from verified_spectral.automata.environment import Environment
from verified_spectral.automata.log import Log
from verified_spectral.automata.policy import Policy
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray
from verified_spectral.formats.models.controlled import load_policy
from verified_spectral.formats.text import naming
from verified_spectral.learning.controlled.action_probabilities import weighting
from verified_spectral.learning.controlled.environment import as_log
from verified_spectral.learning.controlled.names import matched
from verified_spectral.numerics.counting import weighted_block
from verified_spectral.simulation.controlled import LogSampler


def controlled_experiment(
    environment: Environment, policy: object, basis: Basis, length: int
) -> Experiment:
    controller = load_policy(policy)
    coupling = couple(environment, controller).coupling
    if coupling.epsilon == 0:
        raise InputError(
            "it gives some action probability zero, so there is no radius to audit; "
            "--explore mixes in random actions",
            place="policy",
        )
    # α̂_t: the product's average state, with the policy's part summed out.
    start = np.bincount(
        [hidden for hidden, _ in coupling.pairs],
        weights=average_start(coupling.product, length),
        minlength=environment.states,
    ).astype(np.float64)

    def estimate(log: Log) -> FloatArray:
        return weighted_block(log.symbols, np.asarray(log.probabilities), basis)

    draw = partial(LogSampler(environment, controller).sample, length + basis.window - 1)
    return Experiment(WordWeights(coupling.environment.model, start), draw, estimate)


def logged_block(
    environment: Environment, policy: object, data: object, basis: Basis
) -> tuple[FloatArray, int]:
    """The block of a log or its file, and its number of windows."""
    given = load_policy(policy) or Policy.uniform(environment.observations, environment.actions)
    log, controller = matched(as_log(data), given, environment)
    weights = weighting(log, controller)
    with naming(log.source):
        if not weights.certified:
            raise InputError(
                "the radius is certified only with the controller's states, in the column "
                "'state', and with a policy that gives every action a chance in each"
            )
        return weighted_block(log.symbols, weights.chances, basis), len(log) - basis.window + 1

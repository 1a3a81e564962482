"""The options that choose a policy, and how a log is weighted."""

from dataclasses import dataclass

import click

from verified_spectral.automata.policy import Policy
from verified_spectral.cli.options import grouped
from verified_spectral.common.errors import InputError
from verified_spectral.formats import load_policy

ESTIMATORS = {
    "states": "window weights from the controller's states",
    "probabilities": "window weights from the logged probabilities",
    "filtered": "window weights from the policy, given the past",
    "algorithm3": "Algorithm 3, as printed",
}


@dataclass(frozen=True)
class PolicyChoice:
    policy: str | None = None
    explore: str | None = None
    estimator: str | None = None
    kappa: str | None = None
    environment: str | None = None

    def load(self, *, strict: bool = False) -> Policy | None:
        policy = load_policy(self.policy, strict=strict)
        if self.explore is None:
            return policy
        if policy is None:
            raise click.UsageError("--explore needs --policy.")
        try:
            return policy.exploring(self.explore)
        except InputError as error:
            raise InputError(error.cause, place="--explore") from None


_policy = click.option(
    "--policy", metavar="P", help="A policy file or a .pg graph; by default, uniform actions."
)
_required = click.option("--policy", metavar="P", help="Require that it is about this policy.")
_explore = click.option(
    "--explore", metavar="RATE", help="Mix this share of uniformly random actions into P."
)

policy_options = grouped("policy", PolicyChoice, _policy, _explore)
required_policy_options = grouped("policy", PolicyChoice, _required, _explore)
learning_policy_options = grouped(
    "policy",
    PolicyChoice,
    _policy,
    _explore,
    click.option(
        "--estimator",
        type=click.Choice(list(ESTIMATORS)),
        help="How a log's steps are weighted; by default, as its columns and P allow.",
    ),
    click.option("--kappa", metavar="K", help="Algorithm 3's κ; by default 1.01/ε."),
    click.option(
        "--environment",
        metavar="MODEL",
        help="Take the names of observations and actions, and a graph's start, from this model.",
    ),
)

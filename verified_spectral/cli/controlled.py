"""The options that choose a policy, and `simulate`, `learn` and `score` for environments."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from verified_spectral.cli.options import BasisChoice
from verified_spectral.cli.output import (
    print_json,
    print_notices,
    print_sentence,
    print_table,
    progress,
)
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import finite_or_none
from verified_spectral.common.wording import counted
from verified_spectral.core.basis import describe

if TYPE_CHECKING:
    from verified_spectral.automata.log import Log
    from verified_spectral.automata.policy import Policy

Callback = Callable[..., Any]
Options = dict[str, Callable[[Callback], Callback]]

_ESTIMATORS = {
    "states": "window weights from the controller's states",
    "probabilities": "window weights from the logged probabilities",
    "filtered": "window weights from the policy, given the past",
    "algorithm3": "Algorithm 3, as printed",
}

_POLICY_OPTIONS: Options = {
    "policy": click.option(
        "--policy", metavar="P", help="A policy file or a .pg graph; by default, uniform actions."
    ),
    "explore": click.option(
        "--explore", metavar="RATE", help="Mix this share of uniformly random actions into P."
    ),
}
_LEARNING_OPTIONS: Options = {
    "estimator": click.option(
        "--estimator",
        type=click.Choice(list(_ESTIMATORS)),
        help="How a log's steps are weighted; by default, as its columns and P allow.",
    ),
    "kappa": click.option("--kappa", metavar="K", help="Algorithm 3's κ; by default 1.01/ε."),
    "environment": click.option(
        "--environment",
        metavar="MODEL",
        help="Take the names of observations and actions, and a graph's start, from this model.",
    ),
}


@dataclass(frozen=True)
class PolicyChoice:
    policy: str | None = None
    explore: str | None = None
    estimator: str | None = None
    kappa: str | None = None
    environment: str | None = None

    @property
    def given(self) -> bool:
        return self != PolicyChoice()

    def load(self, *, strict: bool = False) -> "Policy | None":
        from verified_spectral.formats.models.controlled import load_policy

        policy = load_policy(self.policy, strict=strict)
        if self.explore is None:
            return policy
        if policy is None:
            raise click.UsageError("--explore needs --policy.")
        try:
            return policy.exploring(self.explore)
        except InputError as error:
            raise InputError(error.cause, place="--explore") from None


def _with_choice(options: Options, callback: Callback) -> Callback:
    @wraps(callback)
    def with_policy(**values: Any) -> Any:
        choice = PolicyChoice(**{name: values.pop(name) for name in options})
        return callback(policy=choice, **values)

    decorated: Callback = with_policy
    for option in reversed(options.values()):
        decorated = option(decorated)
    return decorated


def policy_options(callback: Callback) -> Callback:
    """Adds --policy and --explore, which reach the callback as `policy`, a `PolicyChoice`."""
    return _with_choice(_POLICY_OPTIONS, callback)


def required_policy_options(callback: Callback) -> Callback:
    """As `policy_options`, for `check`, where no policy is the default."""
    required = click.option("--policy", metavar="P", help="Require that it is about this policy.")
    return _with_choice(_POLICY_OPTIONS | {"policy": required}, callback)


def learning_policy_options(callback: Callback) -> Callback:
    """As `policy_options`, with those that only `learn` takes."""
    return _with_choice(_POLICY_OPTIONS | _LEARNING_OPTIONS, callback)


def simulate(
    model: object, policy: PolicyChoice, *, length: int, seed: int, out: str, as_json: bool
) -> None:
    from verified_spectral.formats.data.logs import write_log
    from verified_spectral.formats.models.controlled import load_environment
    from verified_spectral.simulation.controlled import LogSampler

    sampler = LogSampler(load_environment(model), policy.load())
    print_notices(sampler.notices)
    with progress("Simulating", length) as advance:

        def chunks() -> Iterator["Log"]:
            for chunk in sampler.chunks(length, seed):
                yield chunk
                advance(len(chunk))

        write_log(out, chunks())
    if as_json:
        print_json({"symbols": length, "seed": seed, "out": out, "notices": list(sampler.notices)})
    else:
        print_sentence(f"Wrote {counted(length, 'step')} to {out}.")


def learn(
    data: str,
    policy: PolicyChoice,
    *,
    rank: int | None,
    basis: BasisChoice,
    out: str,
    as_json: bool,
) -> None:
    from verified_spectral.formats.data.logs import read_log
    from verified_spectral.formats.models.controlled import load_environment
    from verified_spectral.learning.controlled.environment import fit
    from verified_spectral.learning.controlled.names import matched

    names = None if policy.environment is None else load_environment(policy.environment)
    controller = policy.load()
    log, controller = matched(read_log(data), controller, names)
    learned = fit(
        log,
        controller,
        rank=rank,
        basis=basis.over(log.alphabet) if basis.given else None,
        estimator=policy.estimator,
        kappa=policy.kappa,
    )
    environment, weighting = learned.environment, learned.weighting
    environment.save(out)
    print_notices(environment.notices)
    if as_json:
        print_json(
            {
                "rank": environment.states,
                "symbols": learned.steps,
                "estimator": weighting.estimator,
                "out": out,
                "notices": list(environment.notices),
            }
        )
        return
    print_sentence(
        f"Learned an environment with {counted(environment.states, 'state')} from "
        f"{counted(learned.steps, 'step')}, and wrote it to {out}."
    )
    rows = [
        ("estimator", _ESTIMATORS[weighting.estimator]),
        ("basis", describe(learned.basis)),
        ("rank", f"{environment.states}{'' if rank else ', chosen on held-out steps'}"),
        ("certified radius", "see `certify`" if weighting.certified else "none for this estimator"),
    ]
    print_table(["setting", "value"], rows)


def score(model: object, data: str, policy: PolicyChoice, *, as_json: bool) -> None:
    from verified_spectral.formats.data.logs import read_log
    from verified_spectral.formats.models.controlled import load_environment
    from verified_spectral.learning.controlled.environment import score_log

    scored = score_log(load_environment(model), read_log(data), policy.load())
    total, notices = scored.log_likelihood, list(scored.notices)
    if repairs := scored.observations.repairs:
        notices.append(f"Repaired {counted(repairs, 'prediction')} that left the range 0 to 1.")
    print_notices(notices)
    if as_json:
        finite = finite_or_none(total)
        print_json(
            {
                "log_likelihood": finite,
                "symbols": scored.steps,
                "per_sequence": [finite],
                "policy_log_likelihood": scored.actions,
                "notices": notices,
            }
        )
        return
    what = "the observations, given the actions," if scored.actions is None else "the log"
    print_sentence(
        f"The log-likelihood of {what} is {total:.4f} over {counted(scored.steps, 'step')}."
    )
    parts = {"observations": scored.observations.log_probability, "actions": scored.actions}
    rows = [
        (name, f"{value:.4f}", f"{value / scored.steps:.6f}")
        for name, value in parts.items()
        if value is not None
    ]
    print_table(["of the", "log-likelihood", "per step"], rows)

"""The ways in which data arise: one trajectory, independent strings, or a log under a policy.

Only the two functions here ask which it is.
"""

import os
from dataclasses import replace

from verified_spectral.automata import Automaton
from verified_spectral.automata.environment import Environment
from verified_spectral.automata.log import Log
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import origin_of
from verified_spectral.formats import load_environment, load_policy
from verified_spectral.formats.data.logs import has_columns, is_log
from verified_spectral.learning.sample import Sample, sequences_of
from verified_spectral.scenarios.base import Data, Scenario
from verified_spectral.scenarios.controlled import Controlled, LogData, LogOptions
from verified_spectral.scenarios.sequences import StringsData
from verified_spectral.scenarios.strings import Strings
from verified_spectral.scenarios.trajectory import Trajectory, TrajectoryData

__all__ = ["Data", "LogOptions", "Scenario", "data_of", "scenario_of"]


def scenario_of(
    model: Automaton | Environment, policy: object = None, *, strings: bool = False
) -> Scenario:
    """The scenario of a loaded `model`; an environment's `policy` is uniform by default."""
    if isinstance(model, Environment):
        if strings:
            raise InputError("it has no end symbol, so it has no strings", place="model")
        return Controlled(model, load_policy(policy))
    if policy is not None:
        raise InputError("a policy needs a model with actions", file=origin_of(model).source)
    return Strings(model) if strings else Trajectory(model)


def data_of(
    source: object,
    options: LogOptions,
    *,
    model: Automaton | Environment | None = None,
    alphabet: tuple[str, ...] | None = None,
    symbols: str = "auto",
) -> Data:
    """What a file or an object holds, with the names of `model` or `alphabet` if one is given."""
    if (
        options != LogOptions()
        or isinstance(model, Environment)
        or isinstance(source, Log)
        or has_columns(source)
        or (isinstance(source, str | os.PathLike) and is_log(source))
    ):
        named = options if model is None else replace(options, environment=load_environment(model))
        return LogData(source, named)
    found = sequences_of(source, alphabet if model is None else model.alphabet, symbols)
    return TrajectoryData(found) if isinstance(found, Sample) else StringsData(found)

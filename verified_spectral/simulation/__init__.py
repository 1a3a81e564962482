"""Compiled samplers."""

from typing import Any

from verified_spectral.automata.automaton import Automaton
from verified_spectral.numerics.samplers import Sampler, Seed, sampler

__all__ = ["Sampler", "sampler", "simulate"]


def simulate(model: Any, length: int, *, seed: Seed, policy: Any = None) -> Any:
    """A trajectory of `length` symbols, as indices into the model's alphabet.

    `model` is anything that `load` accepts. The same seed gives the same trajectory, and a longer
    one begins with the shorter. A learned model is sampled from its repaired predictions. An
    environment, under `policy` or uniform actions, gives a log of observations and actions.
    """
    from verified_spectral.formats import load

    loaded = load(model)
    if isinstance(loaded, Automaton) and policy is None:
        return sampler(loaded).sample(length, seed)
    from verified_spectral.simulation.controlled import simulate_log

    return simulate_log(loaded, length, seed=seed, policy=policy)

"""Trajectories of an environment under a policy, with the controller's states."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from verified_spectral.automata.automaton import automaton_of
from verified_spectral.automata.coupling import couple
from verified_spectral.automata.environment import Environment
from verified_spectral.automata.log import Log
from verified_spectral.automata.policy import Policy
from verified_spectral.checker.inputs.environment import Coupling
from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.weighted import Origin, origin_of
from verified_spectral.numerics.filtering import environment_filter, learned_draws
from verified_spectral.numerics.policy_filter import Controller
from verified_spectral.numerics.samplers import Seed, sampler, seed_sequence
from verified_spectral.numerics.trajectories import CHUNK, IndexArray

# Chunks of the controller's states and of the symbols.
Draws = Iterator[tuple[IndexArray, IndexArray]]


class LogSampler:
    """A pair prepared once, to draw any number of logs. It can be pickled."""

    def __init__(self, environment: Environment, policy: Policy | None) -> None:
        coupled = couple(environment, policy)
        self.notices = coupled.origin.notices
        self._names = environment.observations, environment.actions
        self._controller = Controller.of(coupled.coupling.policy)
        self._draws = (
            _LearnedDraws(coupled.coupling, self._controller)
            if origin_of(environment).learned
            else _ExactDraws(coupled.coupling, coupled.origin.source)
        )

    def sample(self, length: int, seed: Seed) -> Log:
        length = whole(length, "length", least=0)
        try:
            states, symbols = np.empty((2, length), dtype=np.int64)
        except (MemoryError, ValueError):
            raise InputError("so many steps do not fit in memory", place="length") from None
        done = 0
        for memories, drawn in self._draws(length, seed):
            states[done : done + len(drawn)], symbols[done : done + len(drawn)] = memories, drawn
            done += len(drawn)
        return self._log(states, symbols)

    def chunks(self, length: int, seed: Seed) -> Iterator[Log]:
        for states, symbols in self._draws(whole(length, "length", least=0), seed):
            yield self._log(states, symbols)

    def _log(self, states: IndexArray, symbols: IndexArray) -> Log:
        chances = self._controller.choices[symbols, states]
        return Log(*self._names, symbols, states, chances)


class _ExactDraws:
    """Samples the product whose symbols also say which state the controller was in."""

    def __init__(self, coupling: Coupling, source: str | None) -> None:
        model, labels = coupling.labelled(lambda state, symbol: (state, symbol))
        self._states, self._symbols = np.array(labels, dtype=np.int64).T.copy()
        # The names serve only the message about a negative probability.
        names = tuple(coupling.environment.model.alphabet[symbol] for _, symbol in labels)
        self._sampler = sampler(automaton_of(replace(model, alphabet=names), Origin(source)))

    def __call__(self, length: int, seed: Seed) -> Draws:
        for labels in self._sampler.chunks(length, seed):
            yield self._states[labels], self._symbols[labels]


class _LearnedDraws:
    """Samples the repaired predictions that `score` uses."""

    def __init__(self, coupling: Coupling, controller: Controller) -> None:
        self._filter, self._controller = environment_filter(coupling.environment), controller

    def __call__(self, length: int, seed: Seed) -> Draws:
        generator = np.random.Generator(np.random.SFC64(seed_sequence(seed)))
        state, policy = self._filter.initial.copy(), self._controller
        memory = int(generator.choice(len(policy.initial), p=policy.initial))
        for start in range(0, length, CHUNK):
            uniforms = generator.random(min(CHUNK, length - start))
            states, symbols = np.empty((2, len(uniforms)), dtype=np.int64)
            memory = learned_draws(self._filter, state, policy, memory, uniforms, symbols, states)
            yield states, symbols

"""One trajectory of an environment under a policy: a log of observations and actions."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from flint import fmpq

from verified_spectral.automata import Automaton
from verified_spectral.automata.coupling import couple, policy_for
from verified_spectral.automata.environment import Environment, learned_environment
from verified_spectral.automata.log import Log, episodes, fault
from verified_spectral.automata.policy import Policy
from verified_spectral.checker import Query
from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import Inapplicable, InputError
from verified_spectral.core.basis import Basis
from verified_spectral.core.matrices import FloatArray, float_arrays
from verified_spectral.core.weighted import Origin, Weighted, holding, model_of, origin_of
from verified_spectral.formats.data.logs import has_columns, log_from_columns, read_log, write_log
from verified_spectral.formats.text import naming
from verified_spectral.learning.controlled.action_probabilities import require_possible, weighting
from verified_spectral.learning.controlled.names import matched, over_basis
from verified_spectral.learning.controlled.selection import selected
from verified_spectral.learning.spectral import spectral_automaton
from verified_spectral.numerics.counting import weighted_block
from verified_spectral.numerics.filtering import environment_filter, learned_scores
from verified_spectral.numerics.policy_filter import uniformly_driven
from verified_spectral.numerics.samplers import Seed
from verified_spectral.numerics.scoring import Scorer, Scores
from verified_spectral.numerics.trajectories import IndexArray, in_chunks, reporting
from verified_spectral.numerics.weights import Weights
from verified_spectral.scenarios.base import Advance, Data, Learned, Scenario, Scored, WordValues
from verified_spectral.scenarios.expectation import WordWeights, average_start, in_long_run
from verified_spectral.scenarios.log_sampler import LogSampler
from verified_spectral.witnesses.document import Certified
from verified_spectral.witnesses.learning.complete_basis import (
    Completed,
    complete_basis,
    stationary_row,
)
from verified_spectral.witnesses.search import Search


@dataclass(frozen=True)
class LogOptions:
    """How a log is read and weighted. `environment` supplies the names."""

    policy: Policy | None = None
    environment: Environment | None = None
    estimator: str | None = None
    kappa: object = None


class LogData(Data):
    description = "a log of actions"
    unit = "step"

    def __init__(self, source: object, options: LogOptions, *, certified: bool = False) -> None:
        """With `certified`, `block` refuses an estimator that has no radius."""
        self._given, self._options, self._certified = _as_log(source), options, certified
        self.symbols = len(self._given)

    @cached_property
    def _matched(self) -> tuple[Log, Policy | None]:
        return matched(self._given, self._options.policy, self._options.environment)

    @property
    def alphabet(self) -> tuple[str, ...]:
        return self._matched[0].alphabet

    def sequences(self) -> Iterator[Iterable[IndexArray]]:
        log = self._matched[0]
        return map(in_chunks, np.split(log.symbols, log.breaks))

    def place(self, first: int, last: int) -> str:
        row = fault(self._given, last - 1, "").place
        return str(row) if first == last else f"rows {first:,} to {last:,}"

    def block(self, basis: Basis, length: int | None = None) -> FloatArray:
        log, policy = over_basis(basis, *self._matched)
        weights, steps = weighting(log, policy), length and length + basis.window - 1
        with naming(log.source):
            if self._certified and log.breaks:
                raise Inapplicable("the radius is for one trajectory, not for several episodes")
            if self._certified and not weights.certified:
                raise Inapplicable(
                    "the radius is certified only with the controller's states, in the column "
                    "'state', and with a policy that gives every action a chance in each"
                )
            return weighted_block(
                log.symbols[:steps], weights.chances[:steps], basis, breaks=log.breaks
            )

    def learn(self, rank: int | None, basis: Basis | None, advance: Advance) -> Learned:
        rank = None if rank is None else whole(rank, "rank", least=1)
        log, policy = self._matched if basis is None else over_basis(basis, *self._matched)
        weights = weighting(log, policy, self._options.estimator, self._options.kappa)
        with naming(log.source):
            if rank is None or basis is None:
                basis, rank = selected(log, weights.chances, basis, rank)
            block = weighted_block(log.symbols, weights.chances, basis, weights.kappa, log.breaks)
            automaton = spectral_automaton(block, basis, rank)
        notices = (*log.notices, *(policy.notices if policy else ()), *weights.notices)
        environment = learned_environment(automaton, log.observations, log.actions, notices)
        return Learned(environment, basis, weighting=weights)

    def score(self, model: Automaton | Environment, advance: Advance) -> Scored:
        # The log may come from another policy than the one asked about: its pairs alone count.
        pairs, policy = replace(self._given, states=None, probabilities=None), self._options.policy
        log, controller = matched(pairs, policy, self._options.environment)
        coupled = couple(model, policy)
        environment, width, steps = coupled.coupling.environment, len(log.actions), len(log)
        parts = episodes(log)
        if origin_of(model).learned:
            logarithms, learned = np.empty(steps), environment_filter(environment)
            repairs = sum(
                learned_scores(learned, width, log.symbols[p], logarithms[p]) for p in parts
            )
            totals = [float(logarithms[part].sum()) for part in parts]
        else:
            scorer, totals, repairs = Scorer(uniformly_driven(environment)), [], 0
            for symbols in (log.symbols[part] for part in parts):
                driven, repaired = scorer.score(partial(in_chunks, symbols))
                totals.append(min(0.0, driven + len(symbols) * math.log(width)))
                repairs += repaired
        total, actions = math.fsum(totals), None
        if controller:
            choices = np.log(require_possible(log, controller))
            actions = float(choices.sum())
            totals = [seen + float(choices[p].sum()) for seen, p in zip(totals, parts, strict=True)]
        scores = Scores(tuple(totals), steps, steps, repairs)
        remark = " That is of the observations, given the actions."
        if actions is not None:
            remark = f" The observations' part is {total:.4f}, and the actions' {actions:.4f}."
        return Scored(scores, coupled.origin.notices + log.notices, actions, remark)


def _as_log(source: object) -> Log:
    if isinstance(source, Log):
        return source
    if isinstance(source, str | os.PathLike):
        return read_log(source)
    if has_columns(source):
        return log_from_columns(source)
    raise InputError(
        "with a policy, expected the log that `simulate` returns, the path of a CSV file, or a "
        f"table with the columns 'observation' and 'action'; found {type(source).__name__}",
        place="trajectory",
    )


class Controlled(Scenario):
    sample_unit = "step"
    premises = (
        "The actions come from the stated policy, and each window is weighted by the "
        "probabilities of its actions in the controller's logged states.",
    )
    shortens = True
    model: Environment

    def __init__(self, model: Environment, policy: Policy | None) -> None:
        self.model, self._policy = model, policy

    @cached_property
    def _sampler(self) -> LogSampler:
        return LogSampler(self.model, self._policy)

    def complete_basis(self) -> Completed:
        coupling = couple(self.model, self._policy).coupling
        if (joint := stationary_row(coupling.product)) is None:
            return Completed(None)
        # The policy's part of the state is summed out.
        long_run = [fmpq(0)] * self.model.states
        for (state, _), weight in zip(coupling.pairs, joint, strict=True):
            long_run[state] += weight
        return complete_basis(coupling.environment.model, long_run)

    def certified(self, query: Query, search: Search, *, shorten: bool) -> Certified:
        from verified_spectral.witnesses.scenarios.controlled import certify_controlled

        return certify_controlled(self.model, self._policy, query, search, shorten=shorten)

    def expected(self, length: int) -> WordValues:
        coupling = couple(self.model, self._policy).coupling
        if coupling.epsilon == 0:
            raise InputError(
                "it gives some action probability zero, so there is no radius to audit; "
                "--explore mixes in random actions",
                place="policy",
            )
        # α̂_t: the product's average state, with the policy's part summed out.
        hidden = [state for state, _ in coupling.pairs]
        start = np.bincount(hidden, average_start(coupling.product, length), self.model.states)
        return WordWeights(coupling.environment.model, start.astype(np.float64))

    def process(self) -> Weighted:
        coupling, origin = couple(self.model, self._policy).coupling, origin_of(self.model)
        memory = coupling.policy.model.states > 1
        names = [f"{x} (policy: {q})" if memory else x for x, q in coupling.pairs]
        annotations = {"states": names, "learned": origin.learned}
        return holding(Weighted, coupling.product, Origin(origin.source, annotations=annotations))

    def symbols_of(self, sample: Log) -> IndexArray:
        return sample.symbols

    def long_run(self, weights: Weights) -> tuple[Weights, Weights]:
        start, moves, ones = float_arrays(model_of(policy_for(self.model, self._policy)))
        product = np.array(
            [np.kron(*pair) for pair in zip(weights.transitions, moves, strict=True)]
        )
        initial, final = np.outer(weights.initial, start), np.outer(weights.final, ones)
        joint = in_long_run(Weights(initial.ravel(), product, final.ravel()))
        return replace(weights, initial=joint.initial.reshape(-1, len(start)).sum(axis=1)), joint

    def sample(self, size: int, seed: Seed) -> Log:
        return self._sampler.sample(size, seed)

    def estimate(self, sample: Log, basis: Basis) -> FloatArray:
        return weighted_block(sample.symbols, np.asarray(sample.probabilities), basis)

    def write(self, path: str, size: int, seed: Seed, advance: Advance) -> Sequence[str]:
        write_log(path, reporting(self._sampler.chunks(size, seed), advance))
        return self._sampler.notices

    def read(self, source: object, symbols: str = "auto") -> Data:
        options = LogOptions(self._policy or policy_for(self.model, None), self.model)
        return LogData(source, options, certified=True)

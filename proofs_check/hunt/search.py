"""Draws from each family, climbs from the best draws, and simplifies what it finds."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import cycle, islice

import numpy as np

from proofs_check.evidence import Relation
from proofs_check.hunt import starts
from proofs_check.hunt.candidates import Candidate, Scope
from proofs_check.hunt.margins import CLEAR, Margin, margin, ratio
from proofs_check.hunt.moves import neighbour
from proofs_check.hunt.simplification import simplifications
from verified_spectral.checker import precision
from verified_spectral.common.numbers import to_fraction
from verified_spectral.symbolic.measuring.arrays import BITS
from verified_spectral.symbolic.measuring.measurement import CRUDE_ABOVE, Measurement

_SHARE_OF_STARTS = 0.4
# How many climbers are left in each round. The rounds have equal budgets.
_CLIMBERS = (16, 8, 4, 2)
# A tie often comes from a trivial model, where nothing is to be gained.
_MOST_TIED_CLIMBERS = 2
_MOST_FALSE_ALARMS = 40
_MOST_SUSPECTS = 10
_TRIALS_ON_FEWER_STATES = 400
_MOST_SIMPLIFICATIONS = 800
# The tightest model is simplified while it keeps this share of its ratio.
_KEPT_RATIO = 0.998
# A candidate that misses the hypotheses scores below any that meets them.
_UNMET = -10
# Among those, one that breaks the conclusion is a near miss, and a share of the climbers are.
_NEAR_MISS = 5
_CLIMBERS_PER_NEAR_MISS = 3


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    # The margin by which the claim fails: positive if it does.
    score: float | Fraction
    meets_hypotheses: bool = False
    fails: bool = False
    is_near_miss: bool = False
    # Whether it fails unless a quantity is above its lower bound, and no upper bound settles that.
    may_fail: bool = False


@dataclass(frozen=True)
class Result:
    # A counterexample if it `fails`, and otherwise the tightest model. Either is confirmed.
    best: Trial | None
    # The number of trials that met the hypotheses.
    trials: int
    # Whether floats found more failures than could be examined rigorously.
    is_doubtful: bool = False
    # A model on which the claim `may_fail`.
    suspect: Candidate | None = None
    # The number of trials on which a side had no finite value.
    passed_over: int = 0


class _Refuted(Exception):
    def __init__(self, trial: Trial) -> None:
        self.trial = trial


class Search:
    """Looks for a candidate in `scope` that meets `given` and breaks `show`."""

    def __init__(self, show: Relation, given: Sequence[Relation], scope: Scope, seed: int) -> None:
        self._show, self._given, self._scope = show, given, scope
        self._random = np.random.default_rng(seed)
        self._met = self._passed_over = 0
        self._false_alarms = Counter[bool]()
        self._doubt = 0.0
        self._suspects: list[Candidate] = []

    def run(self, trials: int, *, simplify: bool = True) -> Result:
        draws = math.ceil(trials * _SHARE_OF_STARTS)
        try:
            climbers = self._best_starts(draws)
            for count in _CLIMBERS:
                climbers = _leaders(climbers, count)
                steps = (trials - draws) // len(_CLIMBERS) // max(len(climbers), 1)
                climbers = [self._climb(climber, steps) for climber in climbers]
        except _Refuted as refuted:
            confirmed = [refuted.trial]
        else:
            confirmed = [self._trial(climber.candidate, rigorous=True) for climber in climbers]
        best = max(confirmed, key=lambda trial: (trial.fails, trial.score), default=None)
        if best is None or not best.meets_hypotheses:
            return Result(None, self._met)
        suspect = None if best.fails else self._confirmed_suspect()
        best = self._simplest(best) if simplify and not suspect else best
        if simplify and best.fails:
            best = self._on_fewer_states(best, trials) or best
        return Result(best, self._met, self._doubt > CLEAR, suspect, self._passed_over)

    def _on_fewer_states(self, trial: Trial, trials: int) -> Trial | None:
        """A narrow failure seldom survives the loss of a state, so a short search starts afresh."""
        if trial.candidate.states <= self._scope.min_states:
            return None
        scope = replace(self._scope, max_states=trial.candidate.states - 1)
        search = Search(self._show, self._given, scope, int(self._random.integers(2**32)))
        found = search.run(min(trials, _TRIALS_ON_FEWER_STATES)).best
        return found if found and found.fails else None

    def _confirmed_suspect(self) -> Candidate | None:
        smallest = sorted(self._suspects, key=lambda candidate: candidate.states)[:_MOST_SUSPECTS]
        return next((c for c in smallest if self._trial(c, rigorous=True).may_fail), None)

    def _best_starts(self, draws: int) -> list[Trial]:
        """The best of each family and size. Small models come first, to be found first."""
        best: dict[object, Trial] = {}
        scope = self._scope
        for index, family in enumerate(islice(cycle(starts.FAMILIES), draws)):
            most = (3, 4, 6, 8, scope.max_states)[5 * index // draws]
            most = min(most, scope.max_states)
            members = (starts.draw(family, scope, most, self._random) for _ in range(20))
            if candidate := next((c for c in members if c.is_within(scope)), None):
                trial = self._examined(candidate)
                key = (family, candidate.states > 4, _is_tie(trial), trial.is_near_miss)
                if key not in best or trial.score > best[key].score:
                    best[key] = trial
        return list(best.values())

    def _climb(self, trial: Trial, steps: int) -> Trial:
        for _ in range(steps):
            others = (neighbour(trial.candidate, self._scope, self._random) for _ in range(20))
            if candidate := next((c for c in others if c.is_within(self._scope)), None):
                trial = max(self._examined(candidate), trial, key=lambda t: t.score)
        return trial

    def _examined(self, candidate: Candidate) -> Trial:
        """The trial in floats. If that fails, the rigorous one decides."""
        trial = self._trial(candidate)
        self._met += trial.meets_hypotheses
        self._passed_over += trial.score == -math.inf
        self._suspects += [candidate] * trial.may_fail
        if not trial.fails:
            return trial
        # A tie that breaks a strict claim is counted apart, since floats cannot judge it.
        if self._false_alarms[_is_tie(trial)] < _MOST_FALSE_ALARMS:
            if (confirmed := self._trial(candidate, rigorous=True)).fails:
                raise _Refuted(confirmed)
            self._false_alarms[_is_tie(trial)] += 1
            return Trial(candidate, float(confirmed.score), confirmed.meets_hypotheses)
        self._doubt = max(self._doubt, float(trial.score))
        return Trial(candidate, -math.inf)

    def _trial(self, candidate: Candidate, *, rigorous: bool = False) -> Trial:
        with precision(BITS), np.errstate(all="ignore"):
            try:
                values = candidate.measurement(self._scope, rigorous=rigorous)
                for position, hypothesis in enumerate(self._given):
                    if not (met := margin(hypothesis, values)).holds:
                        is_near = self._is_broken(values)
                        score = _number(met) + _UNMET * (len(self._given) - position)
                        return Trial(candidate, score + _NEAR_MISS * is_near, is_near_miss=is_near)
                failure = margin(self._show, values, negated=True)
                score = _number(failure)
                is_crude = bool(self._scope.names & CRUDE_ABOVE) and not failure.holds
                may_fail = is_crude and self._is_broken(values.at_low_ends())
            except (ArithmeticError, np.linalg.LinAlgError):
                return Trial(candidate, -math.inf)
        return Trial(candidate, score, True, failure.holds, may_fail=may_fail)

    def _is_broken(self, values: Measurement) -> bool:
        try:
            failure = margin(self._show, values, negated=True)
        except ArithmeticError:
            return False
        return bool(failure.holds)

    def _simplest(self, trial: Trial) -> Trial:
        """Simplifies in floats, then confirms the simplest version that it can."""
        versions, tried, in_floats = [trial.candidate], 0, self._trial(trial.candidate)
        while tried < _MOST_SIMPLIFICATIONS:
            size = versions[-1].size(self._scope)
            for candidate in simplifications(versions[-1], self._scope):
                if candidate.is_within(self._scope) and candidate.size(self._scope) < size:
                    tried += 1
                    if _is_as_good(self._trial(candidate), in_floats):
                        versions.append(candidate)
                        break
            else:
                break
        while len(versions) > 1:
            if _is_as_good(confirmed := self._trial(versions[-1], rigorous=True), trial):
                return confirmed
            del versions[len(versions) * 2 // 3 :]
        return trial


def _number(found: Margin) -> float | Fraction:
    if not isinstance(found.size, float):
        return to_fraction(found.size)
    if math.isnan(found.size):
        raise ArithmeticError("the floats overflowed")
    return found.size


def _is_as_good(trial: Trial, original: Trial) -> bool:
    if original.fails or trial.fails or not trial.meets_hypotheses:
        return trial.fails
    reached, wanted = (ratio(max(min(float(t.score), 0), -1)) for t in (trial, original))
    return bool(reached >= _KEPT_RATIO * wanted)


def _is_tie(trial: Trial) -> bool:
    return abs(float(trial.score)) <= CLEAR


def _leaders(trials: list[Trial], count: int) -> list[Trial]:
    ranked = sorted(trials, key=lambda trial: -trial.score)
    surplus = [trial for trial in ranked if _is_tie(trial)][min(_MOST_TIED_CLIMBERS, count // 2) :]
    near = [trial for trial in ranked if trial.is_near_miss][: count // _CLIMBERS_PER_NEAR_MISS]
    others = [trial for trial in ranked if all(trial is not other for other in surplus + near)]
    return others[: count - len(near)] + near

"""The probability of each logged action, whose inverse is its weight in every estimator."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from verified_spectral.automata.log import Log, episodes, fault
from verified_spectral.automata.policy import Policy
from verified_spectral.automata.step_model import conditional_of
from verified_spectral.checker.radii.theorem6 import KAPPA_EPSILON
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray, to_float
from verified_spectral.core.weighted import origin_of
from verified_spectral.numerics.policy_filter import (
    Controller,
    filtered_chances,
    first_impossible_move,
)
from verified_spectral.numerics.trajectories import IndexArray

ESTIMATORS = ("states", "probabilities", "filtered", "algorithm3")

# A logged probability may be the policy's, rounded to two decimals.
_ROUNDING = 0.00501
# A count this many standard deviations from its mean is not chance.
_SURPRISE = 6.0
# Rounded probabilities, such as 0.33, move the mean weight by about this much.
_WEIGHT_ROUNDING = 0.05
# The causal order is judged on this many steps.
_TESTED_STEPS = 500_000
_SAME_POLICY = "are --policy and --explore those of the data?"
_EXPLORE = "so its effect cannot be learned; collect the data with exploration (--explore)"


@dataclass(frozen=True)
class Weighting:
    estimator: str
    # Each logged action's probability.
    chances: FloatArray
    # κ, for Algorithm 3 alone.
    kappa: float | None = None
    # Whether `certify` has a radius for this estimate.
    certified: bool = False
    notices: tuple[str, ...] = ()


def weighting(
    log: Log, policy: Policy | None, estimator: str | None = None, kappa: object = None
) -> Weighting:
    """`policy` has the log's names. The default estimator is the first that applies."""
    if kappa is not None and estimator != "algorithm3":
        raise InputError("it belongs to the estimator algorithm3", place="kappa")
    if estimator not in (None, *ESTIMATORS):
        raise InputError(f"expected one of {', '.join(ESTIMATORS)}", place="estimator")
    if policy is not None:
        found = _from_policy(log, policy, estimator, kappa)
        return _with_misfit(found, log, _SAME_POLICY)
    if estimator == "probabilities" or (estimator is None and log.probabilities is not None):
        return _with_misfit(_from_probabilities(log), log, "does every action have a chance?")
    if estimator in (None, "states") and log.states is not None:
        return _from_frequencies(log, log.states)
    uniform = Policy.uniform(log.observations, log.actions)
    if log.probabilities is not None:
        _require_agreement(log, np.full(len(log), 1 / len(log.actions)), "the uniform policy")
    found = _from_policy(replace(log, states=None), uniform, estimator, kappa)
    return replace(found, notices=(_uniform_notice(log), *found.notices))


def require_possible(log: Log, policy: Policy) -> FloatArray:
    """Each action's probability given the pairs before it; zero is an error that names the row."""
    return _filtered(log, Controller.of(conditional_of(policy)))[0]


def _with_misfit(found: Weighting, log: Log, question: str) -> Weighting:
    """With the true probabilities, each weight has the mean |actions| given the past."""
    excess = 1 / found.chances - len(log.actions)
    if abs(excess.sum()) <= _SURPRISE * np.linalg.norm(excess) + _WEIGHT_ROUNDING * len(log):
        return found
    notice = (
        f"The weights 1/p average {np.mean(1 / found.chances):.3g}, not {len(log.actions)}, so the "
        f"estimate is poor. The log is too short for its rarest actions, or p is wrong: {question}"
    )
    return replace(found, notices=(*found.notices, notice))


def _from_policy(log: Log, policy: Policy, estimator: str | None, kappa: object) -> Weighting:
    controller, explores = Controller.of(conditional_of(policy)), policy.epsilon > 0
    memoryless = len(conditional_of(policy).reachable) == 1
    states = log.states
    if states is None and memoryless:
        states = np.full(len(log), conditional_of(policy).reachable[0])
    by_state = None if states is None else _given_states(log, states, controller)
    if states is not None and len(states) and states[0] not in conditional_of(policy).reachable:
        raise fault(log, 0, f"the policy never reaches state {states[0]} from its start")
    if estimator is None:
        estimator = "states" if by_state is not None and explores else "filtered"
    if estimator == "probabilities":
        _filtered(log, controller)
        return _from_probabilities(log)
    if estimator == "states":
        if by_state is None:
            raise InputError("the estimator needs the column 'state'", file=log.source)
        _require_exploration(policy)
        return Weighting(estimator, by_state, certified=True)
    chances, unexplored = _filtered(log, controller)
    if unexplored >= 0:
        raise fault(log, unexplored, f"the policy gave some action no chance here, {_EXPLORE}")
    if estimator == "filtered":
        return Weighting(estimator, chances, certified=memoryless)
    _require_exploration(policy)
    epsilon = exact(policy.epsilon)
    smoothing = KAPPA_EPSILON / epsilon if kappa is None else exact(kappa, "kappa")
    if smoothing * epsilon <= 1:
        raise InputError(f"it must exceed 1/ε = {to_float(1 / epsilon):.6g}", place="kappa")
    notice = (
        "Algorithm 3 as printed does not converge: its first steps outweigh all the rest, so "
        "more data leave the model as it is."
    )
    return Weighting(estimator, chances, to_float(smoothing), notices=(notice,))


def _require_exploration(policy: Policy) -> None:
    if policy.epsilon == 0:
        cause = f"in some state it never takes some action, {_EXPLORE}"
        raise InputError(cause, file=origin_of(policy).source or "policy")


def _given_states(log: Log, states: IndexArray, controller: Controller) -> FloatArray:
    """P(a | q, o) for each step, once the states and the actions are seen to be possible."""
    size = len(controller.initial)
    if len(strays := np.flatnonzero(states >= size)):
        cause = f"the policy's states are 0 to {size - 1}, found {states[strays[0]]}"
        raise fault(log, int(strays[0]), f"{cause}; {_SAME_POLICY}")
    chances: FloatArray = controller.choices[log.symbols, states]
    jump = _first(
        log, lambda part: first_impossible_move(controller, log.symbols[part], states[part])
    )
    if len(zeros := np.flatnonzero(chances == 0)) and (jump < 0 or zeros[0] <= jump):
        raise _impossible(log, int(zeros[0]), f"in state {states[zeros[0]]}")
    if jump >= 0:
        cause = f"the policy could not have moved from state {states[jump]} to {states[jump + 1]}"
        raise fault(log, jump + 1, f"{cause} in the row before")
    _require_agreement(log, chances, "the policy")
    return chances


def _require_agreement(log: Log, chances: FloatArray, owner: str) -> None:
    if log.probabilities is None:
        return
    if len(wrong := np.flatnonzero(np.abs(log.probabilities - chances) > _ROUNDING)):
        step = int(wrong[0])
        raise fault(
            log,
            step,
            f"the logged probability is {log.probabilities[step]:.6g}, but {owner} gives "
            f"{chances[step]:.6g}; {_SAME_POLICY}",
        )


def _filtered(log: Log, controller: Controller) -> tuple[FloatArray, int]:
    chances = np.zeros(len(log))
    unexplored = _first(
        log, lambda part: filtered_chances(controller, log.symbols[part], chances[part])
    )
    if not chances.all():
        raise _impossible(log, int(np.argmin(chances)), "after the rows before")
    return chances, unexplored


def _first(log: Log, search: Callable[[slice], int]) -> int:
    """Searches every episode afresh, and gives the first step that is found, or −1."""
    found = [part.start + step for part in episodes(log) if (step := search(part)) >= 0]
    return min(found, default=-1)


def _impossible(log: Log, step: int, when: str) -> InputError:
    observation, action = log.pair(step)
    return fault(
        log,
        step,
        f"the policy could not have taken the action {action!r:.40} {when}, "
        f"with the observation {observation!r:.40}; {_SAME_POLICY}",
    )


def _from_probabilities(log: Log) -> Weighting:
    if log.probabilities is None:
        raise InputError("the estimator needs the column 'probability'", file=log.source)
    if len(zeros := np.flatnonzero(log.probabilities == 0)):
        raise _impossible(log, int(zeros[0]), "with probability 0")
    if len(log.actions) > 1 and len(sure := np.flatnonzero(log.probabilities == 1)):
        raise fault(log, int(sure[0]), f"any other action had no chance here, {_EXPLORE}")
    return Weighting("probabilities", log.probabilities)


def _from_frequencies(log: Log, states: IndexArray) -> Weighting:
    """Estimates each action's probability by its frequency, given what the controller knew."""
    seen, taken = np.divmod(log.symbols, len(log.actions))
    reacts, sure = _reacts(seen[:_TESTED_STEPS], taken[:_TESTED_STEPS], states[:_TESTED_STEPS])
    known = _joined(states, seen) if reacts else states
    notices = [
        "With no policy, each action's probability is its frequency in the logged state. A row's "
        f"observation is taken to come {'before' if reacts else 'after'} its action."
    ]
    if not sure:
        notices.append("The log would also fit the other order; if that is yours, give --policy.")
    if len(np.unique(_joined(known, taken))) < len(log.actions) * len(np.unique(known)):
        notices.append("Some actions never occur in some states, which biases the estimate.")
    chances = _counts(_joined(known, taken)) / _counts(known)
    return Weighting("states", chances, notices=tuple(notices))


def _reacts(seen: IndexArray, taken: IndexArray, states: IndexArray) -> tuple[bool, bool]:
    """Whether an action depends on the same row's observation, and whether the log shows that."""
    pairs = _joined(seen, taken)
    # Given just what the controller knew, its action is independent of earlier rows.
    if_blind, if_reacting = (
        max(_dependence(taken[lag:], pairs[:-lag], known[lag:]) for lag in (1, 2))
        for known in (states, _joined(states, seen))
    )
    if max(if_blind, if_reacting) > _SURPRISE:
        return if_blind > if_reacting, True
    # Both orders fit. The environment cannot see the controller's state, so the order is preferred
    # in which the observation depends far less on it.
    if_blind, if_reacting = (_dependence(seen, states, given) for given in (taken, 0 * taken))
    return if_blind > _SURPRISE * max(1, if_reacting), _dependence(taken, seen, states) < _SURPRISE


def _dependence(first: IndexArray, second: IndexArray, given: IndexArray) -> float:
    """Pearson's χ² for two columns given a third, in standard deviations above its mean."""
    rows, columns = _joined(given, first), _joined(given, second)
    # Each step stands for its cell of the table, so no empty cell is stored.
    total, row, column = _counts(given), _counts(rows), _counts(columns)
    statistic = np.sum(_counts(_joined(rows, second)) * total / (row * column) - 1)
    heights, widths = (np.bincount(_ranks(given), 1 / part) for part in (row, column))
    freedom = np.round((heights - 1) @ (widths - 1))
    return float((statistic - freedom) / np.sqrt(2 * freedom)) if freedom else 0.0


def _ranks(column: IndexArray) -> IndexArray:
    return np.unique(column, return_inverse=True)[1]


def _joined(first: IndexArray, second: IndexArray) -> IndexArray:
    return _ranks(first) * (int(second.max(initial=0)) + 1) + second


def _counts(column: IndexArray) -> FloatArray:
    """For each step, how many steps have its value."""
    ranks = _ranks(column)
    return np.bincount(ranks).astype(np.float64)[ranks]


def _uniform_notice(log: Log) -> str:
    counts = np.bincount(log.symbols % len(log.actions), minlength=len(log.actions))
    mean = len(log) / len(log.actions)
    notice = "No policy is given, so it is taken as uniform over the logged actions."
    if np.abs(counts - mean).max() > _SURPRISE * np.sqrt(mean):
        notice += " Its actions are far from equally frequent, so that looks wrong: give --policy."
    return notice

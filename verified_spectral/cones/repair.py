"""From an automaton that is not stochastic, such as a learned one, to a nearby one that is."""

from dataclasses import replace
from typing import TypedDict

import numpy as np
from flint import fmpq

from verified_spectral.automata import Automaton
from verified_spectral.automata.automaton import automaton_of
from verified_spectral.checker.cones.algebra import Dense
from verified_spectral.common.arguments import DEFAULT_SECONDS
from verified_spectral.cones.outcomes import Found, Undecided
from verified_spectral.cones.search.coordinates import Space, minimal_space
from verified_spectral.cones.search.decision import ConeSearch, deadline_in, too_large
from verified_spectral.cones.search.rational import rounded
from verified_spectral.cones.search.supplied import annotations_for, is_normalised
from verified_spectral.cones.solving import Deadline
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.weighted import Origin, model_of, origin_of

# In thousandths. The last leaves independent symbols, which always have a cone.
_SMOOTHINGS = (0, 1, 2, 5, 10, 20, 35, 50, 75, 100, 150, 200, 300, 400, 500, 700, 1000)
_MOST_COMPARED_WORDS = 10_000
_LONGEST_COMPARED_WORD = 4


class Repair(TypedDict):
    """What was done to a model, and how far the weights of short words moved, in floats."""

    normalised: bool
    smoothing: float
    word_length: int
    total_variation: float
    largest_change: float


def nearby_stochastic(
    automaton: Automaton, *, budget: float = DEFAULT_SECONDS
) -> tuple[Automaton, Repair, Found] | Undecided:
    """A certified automaton near this one, a report of how far it is, and its cone.

    The weights are normalised, then mixed with as little as will do of a process that forgets
    its past. The cone is for the new automaton, not the given one.

    Args:
        automaton: Any weights, such as a learned model's.
        budget: The seconds allowed.
    """
    deadline = deadline_in(budget)
    if undecided := too_large(automaton):
        return undecided
    if automaton.weight([]) <= 0:
        return Undecided(["nothing, as the weight of the empty word is not positive"])
    family = _Family(automaton)
    least = _least_smoothing(family, deadline)
    if isinstance(least, Undecided):
        return least
    thousandths, search, quick = least
    best = search.run(thorough=True)
    found = best if isinstance(best, Found) else quick
    changes = _changes(automaton, search.automaton)
    report = Repair(
        normalised=not family.was_normalised,
        smoothing=thousandths / 1000,
        word_length=len(changes) - 1,
        total_variation=float(changes[-1].sum() / 2),
        largest_change=float(max(change.max() for change in changes)),
    )
    if search.automaton is automaton:
        return automaton, report, found
    notice = (
        f"Made stochastic, with a smoothing of {report['smoothing']:g}: the words of length "
        f"{report['word_length']} moved by {report['total_variation']:.2g} in total variation."
    )
    annotations = annotations_for(found.witness)
    origin = Origin(
        notices=(notice,), changes=origin_of(automaton).changes, annotations=annotations
    )
    return automaton_of(model_of(search.automaton), origin), report, found


def _least_smoothing(
    family: "_Family", deadline: Deadline
) -> tuple[int, ConeSearch, Found] | Undecided:
    """Tries no smoothing, then bisects."""
    least: tuple[int, ConeSearch, Found] | Undecided = Undecided(["every amount of smoothing"])
    low, middle, high = -1, 0, len(_SMOOTHINGS)
    while high - low > 1:
        search = ConeSearch(family.smoothed(_SMOOTHINGS[middle]), deadline)
        outcome = search.run(thorough=False)
        if isinstance(outcome, Found):
            high, least = middle, (_SMOOTHINGS[middle], search, outcome)
        elif deadline.has_passed:
            return (
                outcome
                if isinstance(outcome, Undecided) and isinstance(least, Undecided)
                else least
            )
        else:
            low = middle
        middle = (low + high) // 2
    return least


class _Family:
    """(1 − ε)A_σ + ε·p_σ·βπ: with probability ε, a symbol drawn from p and a return to π."""

    def __init__(self, automaton: Automaton) -> None:
        self._automaton = automaton
        model = Dense.of(model_of(automaton))
        if not is_normalised(model):
            model = minimal_space(model).exact
        self.was_normalised = is_normalised(model)
        initial = model.initial / (model.initial * model.final)[0, 0]
        # The defect is made up by the symbols, in proportion to their probabilities.
        defect = (model.final - model.kernel * model.final) * initial
        space = Space(replace(model, initial=initial))
        pairs = zip(model.matrices, _shares(space, space.initial), strict=True)
        self._model = Dense(initial, model.final, tuple(m + defect * p for m, p in pairs))
        space = Space(self._model)
        self._shares, self._reset = _shares(space, space.centre), initial
        # A model of finite strings must go on returning to α.
        if model_of(automaton).end_symbol is None:
            centre = rounded(space.centre, 30 - round(np.log2(np.abs(space.centre).max())))
            self._reset = centre + initial * (1 - (centre * model.final)[0, 0])

    def smoothed(self, thousandths: int) -> Automaton:
        if self.was_normalised and not thousandths:
            return self._automaton
        model, share = self._model, fmpq(thousandths, 1000)
        restart = model.final * self._reset * share
        pairs = zip(model.matrices, self._shares, strict=True)
        smooth = Dense(
            model.initial * (1 - share) + self._reset * share,
            model.final,
            tuple(matrix * (1 - share) + restart * p for matrix, p in pairs),
        )
        return automaton_of(minimal_space(smooth).exact.named_like(model_of(self._automaton)))


def _shares(space: Space, state: FloatArray) -> list[fmpq]:
    """Positive probabilities near those that this state gives the symbols."""
    weights = np.clip(state @ space.matrices @ space.final, 0, 1)
    counts = [max(1, round(10**6 * float(weight))) for weight in weights]
    return [fmpq(count, sum(counts)) for count in counts]


def _changes(given: Automaton, repaired: Automaton) -> list[FloatArray]:
    """How much each word's weight moved, for each length from 0."""
    length = _LONGEST_COMPARED_WORD
    while length > 1 and len(given.alphabet) ** length > _MOST_COMPARED_WORDS:
        length -= 1
    layers = zip(_weights(given, length), _weights(repaired, length), strict=True)
    return [np.abs(before - after) for before, after in layers]


def _weights(automaton: Automaton, length: int) -> list[FloatArray]:
    """The weights of all words, for each length up to this one."""
    initial, matrices, final = automaton.to_arrays()
    layers = [initial[None]]
    for _ in range(length):
        layers.append((layers[-1] @ matrices).reshape(-1, len(initial)))
    return [layer @ final for layer in layers]

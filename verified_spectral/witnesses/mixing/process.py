"""Witnesses that a model is a stochastic process and that it mixes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial

from verified_spectral.automata import Automaton
from verified_spectral.automata.minimisation import minimise
from verified_spectral.automata.structure import source_indices
from verified_spectral.checker import Node, Query, TooMuchWork, precision
from verified_spectral.checker.arithmetic import costs
from verified_spectral.checker.arithmetic.graph import closed_classes, period
from verified_spectral.checker.inputs.model import Model, dot
from verified_spectral.checker.mixing.geometry import Geometry
from verified_spectral.checker.mixing.process import geometry_of
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import to_float
from verified_spectral.core.weighted import model_of, origin_of
from verified_spectral.core.words import encode_words, spell
from verified_spectral.witnesses.mixing.powers import Schedule, power_schedule
from verified_spectral.witnesses.mixing.rate import rate_witness
from verified_spectral.witnesses.search import (
    ESTIMATE_BITS,
    Counterexample,
    NoAnswer,
    Refutation,
    Search,
    Witness,
)
from verified_spectral.witnesses.sparse.solver import Solver
from verified_spectral.witnesses.sparse.walks import walk_schedule

# About so many products of powers give a chain's mixing constants.
_USUAL_POWERS = 80


@dataclass(frozen=True)
class FoundProcess:
    geometry: Geometry
    # Some of `cones`, `powers`, `walks` and `rate`.
    witnesses: Witness
    # Gives the one sparse solver of a probabilistic automaton, which is costly to make.
    solver: Callable[[], Solver] | None = None


@precision(ESTIMATE_BITS)
def process_witnesses(automaton: Automaton, query: Query, search: Search) -> FoundProcess:
    """Witnesses that `automaton` is a process, and that it mixes; `query` guides `rate`."""
    require_normalised(automaton)
    model = model_of(automaton)
    if not model.has_probabilistic_form:
        return _signed(automaton, query, search)
    classes = closed_classes(model.successors)
    if len(classes) > 1:
        advice = " With --restart it starts again on absorption."
        raise Refutation(
            f"It has {len(classes)} closed classes, so one trajectory never shows all of it."
            + advice * (origin_of(automaton).changes is not None),
            classes_witness(automaton, classes),
        )
    witnesses: Witness = {}
    solver = cache(partial(Solver, model))
    if (cycle := period(model.successors, classes[0])) > 1:
        search.notices.append(f"The chain has period {cycle}, so it has no mixing constants.")
    else:
        with search.unless_too_costly("the mixing constants"):
            name, schedule = _schedule(model, solver, search)
            witnesses = {name: schedule.witness, "rate": rate_witness(schedule.overlaps, query)}
    return FoundProcess(geometry_of(model, Node(None), search.budget), witnesses, solver)


def _schedule(model: Model, solver: Callable[[], Solver], search: Search) -> tuple[str, Schedule]:
    """Dense powers give narrower bounds, so they come first if they are likely to fit the limit."""
    routes: list[tuple[str, Callable[[], Schedule]]] = [
        ("powers", lambda: power_schedule(model, search)),
        ("walks", lambda: walk_schedule(model, solver(), search)),
    ]
    if _USUAL_POWERS * costs.power_step(model.states, costs.SMALL_SCALE) > search.budget.left // 2:
        routes.reverse()
    refusals = []
    for name, route in routes:
        try:
            return name, route()
        except TooMuchWork as refusal:
            refusals.append(refusal)
    raise refusals[0]


def classes_witness(automaton: Automaton, classes: Iterable[Iterable[int]]) -> Counterexample:
    """With the states numbered as in the model's file."""
    numbering = source_indices(automaton)
    return {"closed_classes": [[numbering[state] for state in states] for states in classes]}


def require_normalised(automaton: Automaton) -> None:
    """The weights of the words of each length must sum to 1, as a model's rows must."""
    model = model_of(automaton)
    if not model.has_probabilistic_form and not _conserves_weight(model):
        model = minimise(model)
    if (total := dot(model.initial, model.final)) != 1:
        cause = f"the empty word has weight {to_float(total):.6g}, not exactly 1"
    elif not _conserves_weight(model):
        cause = "the weights of a word's one-symbol extensions do not sum exactly to its own"
    else:
        return
    raise InputError(
        f"{cause}; `certify --repair` looks for a stochastic model nearby",
        file=origin_of(automaton).source,
        place="weights",
    )


def _conserves_weight(model: Model) -> bool:
    return model.row_totals == model.final


def _signed(automaton: Automaton, query: Query, search: Search) -> FoundProcess:
    from verified_spectral import cones  # loads the solvers

    model = model_of(automaton)
    search.budget.announce("the search for a cone")
    outcome = cones.find_cone(automaton, budget=search.seconds)
    if isinstance(outcome, cones.Undecided):
        raise NoAnswer(
            f"No cone and no negative word was found. Tried: {'; '.join(outcome.tried)}."
        )
    if isinstance(outcome, cones.Refuted):
        [word] = encode_words([outcome.word], model.alphabet)
        value = model.weight(word)
        if value >= 0:
            raise NoAnswer("The search gave a negative word that exact arithmetic did not confirm.")
        raise Refutation(
            f"It is not stochastic: the word {spell(word, model.alphabet)} has a negative weight.",
            {"word": [model.alphabet[symbol] for symbol in word], "value": str(value)},
        )
    search.notices += outcome.notices
    with precision(search.precision):
        geometry = geometry_of(model, Node(outcome.witness), search.budget)
    witnesses: Witness = {"cones": outcome.witness}
    checkpoints = geometry.decay.checkpoints if geometry.decay else []
    if any(mu < 1 for _, mu in checkpoints):
        witnesses["rate"] = rate_witness([(k, to_float(1 - mu)) for k, mu in checkpoints], query)
    else:
        search.notices.append("No power is shown to contract, so there are no mixing constants.")
    return FoundProcess(geometry, witnesses)

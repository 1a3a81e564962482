"""Deciding whether a signed automaton is stochastic: each method in turn, then the best cone."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from numbers import Real

import numpy as np

from verified_spectral.automata import Automaton
from verified_spectral.checker.cones.algebra import Dense
from verified_spectral.checker.inputs.model import Word
from verified_spectral.checker.inputs.parsing import Malformed, Rejected
from verified_spectral.common.arguments import DEFAULT_SECONDS
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import to_fraction
from verified_spectral.cones.outcomes import Found, Refuted, Undecided
from verified_spectral.cones.search.candidates import Candidate
from verified_spectral.cones.search.collection import Collection
from verified_spectral.cones.search.coordinates import Space, balanced, minimal_space
from verified_spectral.cones.search.lorentz.programs import lorentz_cone
from verified_spectral.cones.search.polyhedral.growth import Growth, inflated_polytope
from verified_spectral.cones.search.polyhedral.simplices import (
    faster_mixing,
    fitted_polytope,
    fitted_simplex,
    hidden_markov_simplex,
    rules_out_polytopes,
)
from verified_spectral.cones.search.refutation import beam_suspects, confirmed, repetition_suspects
from verified_spectral.cones.search.supplied import (
    is_non_negative,
    is_normalised,
    orthant,
    supplied_cones,
)
from verified_spectral.cones.solving import NUMERICAL_FAILURES, Deadline, OutOfTime
from verified_spectral.core.weighted import model_of, origin_of

# Past these sizes a single step can take minutes, and no deadline can interrupt it.
_MOST_STATES = 200
_MOST_FITTED_STATES = 40
_MOST_LORENTZ_STATES = 24
# Past this size a Lorentz cone is sought only if there is no other.
_MOST_OPTIONAL_LORENTZ_STATES = 14
_QUICK_SECONDS = 5
_HULL = "the hull of the reachable states"


def find_cone(
    automaton: Automaton, *, budget: float = DEFAULT_SECONDS
) -> Found | Refuted | Undecided:
    """A verified backward cone, a word of negative weight, or neither within `budget` seconds.

    Of the cones that it finds, the one with the least Σμ is returned.

    Args:
        automaton: Its weights may be negative, and must sum to 1 over the words of each length.
        budget: The seconds allowed.
    """
    deadline = deadline_in(budget)
    return too_large(automaton) or ConeSearch(automaton, deadline).run(thorough=True)


def doubt_about(automaton: Automaton) -> Iterator[str]:
    """A notice, unless a quick search shows that the automaton is stochastic."""
    search = too_large(automaton) or ConeSearch(automaton, Deadline(_QUICK_SECONDS))
    outcome = search.run(thorough=False) if isinstance(search, ConeSearch) else search
    if isinstance(outcome, Refuted):
        yield (
            f"The model is not stochastic: a word of {len(outcome.word)} symbols has a negative "
            "weight, though this trajectory did not meet it. `certify` names such a word."
        )
    elif isinstance(outcome, Undecided):
        yield "The model has negative weights and may not be stochastic; `certify` looks further."


def deadline_in(budget: object) -> Deadline:
    if isinstance(budget, bool) or not isinstance(budget, Real) or not float(budget) >= 0:
        raise InputError(f"expected a number of seconds, found {budget!r:.40}", place="budget")
    return Deadline(float(budget))


def too_large(automaton: object) -> Undecided | None:
    if not isinstance(automaton, Automaton):
        raise InputError(f"expected an Automaton, found {automaton!r:.40}", place="automaton")
    if automaton.states > _MOST_STATES:
        return Undecided([f"nothing, as the search takes at most {_MOST_STATES} states"])
    return None


class _Negative(Exception):
    """Ends the search with a refutation."""

    def __init__(self, refuted: Refuted) -> None:
        self.refuted = refuted


class ConeSearch:
    """Every step is seeded and has a bounded number of iterations; only the deadline varies."""

    def __init__(self, automaton: Automaton, deadline: Deadline) -> None:
        self.automaton, self._deadline = automaton, deadline
        self._model = Dense.of(model_of(automaton))
        self._rng = np.random.default_rng(0)
        self._cones = Collection(model_of(automaton))
        self._tried: list[str] = []
        self._notices: list[str] = []

    def run(self, *, thorough: bool) -> Found | Refuted | Undecided:
        """Unless `thorough`, stops at the first cone and skips the long attempts."""
        try:
            with np.errstate(all="ignore"):
                self._explore(thorough)
        except _Negative as negative:
            return negative.refuted
        except OutOfTime:
            self._tried.append("no more, as the budget ran out")
            self._notices.append("The budget ran out; a larger one may find a better cone.")
        except Malformed:
            self._tried.append("no more, as exact arithmetic on this model passes the work limit")
        if self._cones:
            return self._cones.best(tuple(dict.fromkeys(self._notices)))
        return Undecided(list(dict.fromkeys(self._tried)))

    def _explore(self, thorough: bool) -> None:
        for name, build in supplied_cones(self.automaton, self._model):
            if not self._attempt(name, build):
                self._notices.append(f"Ignored {name}: it could not be verified for this model.")
        if is_non_negative(self._model) and self._attempt(
            "the orthant", partial(orthant, self._model)
        ):
            return
        self._deadline.check()
        minimal = minimal_space(self._model) if self.automaton.weight([]) == 1 else None
        if minimal is None or not is_normalised(minimal.exact):
            cause = "the weights of the words of some length do not sum to 1"
            raise InputError(cause, file=origin_of(self.automaton).source)
        self._deadline.check()
        space = balanced(minimal, self._deadline)
        size, growth = space.size, Growth(space, self._deadline)
        self._refute("negative words, in shortlex order", minimal, growth.suspects)
        # A hull with many vertices is a last resort: it makes a long certificate.
        self._attempt(_HULL, partial(growth.reached_polytope, 2 * size + 2))
        if size == 1:
            return
        self._attempt("the states of a hidden Markov model", partial(hidden_markov_simplex, space))
        self._refute_by_beam(space, minimal, width=24, depth=40)
        simplex = partial(self._fit_simplex, space, 8 if size <= 8 else 4)
        lorentz = partial(self._fit_lorentz, space, least_gamma=thorough)
        if not thorough:
            for step in (simplex, lorentz, partial(self._fit_polytope, space, 2 * size + 1)):
                if not self._cones:
                    step()
            return
        simplex()
        for count in (size + (size + 1) // 2, 2 * size + 1, 3 * size):
            self._fit_polytope(space, count)
        if not self._cones.polytopes() and self._may_fit(space):
            self._attempt("inflated hulls", partial(inflated_polytope, space, self._deadline))
        if not self._cones.polytopes():
            self._attempt(_HULL, growth.reached_polytope)
        lorentz()
        self._improve_mixing(space)
        self._try_harder(space, minimal)

    def _try_harder(self, space: Space, minimal: Space) -> None:
        if not self._cones:
            repeats = partial(repetition_suspects, space, self._deadline)
            self._refute("negative words that repeat a short cycle", minimal, repeats)
        for effort in (1, 2, 3):
            self._refute_by_beam(space, minimal, width=50 * effort, depth=100 * effort)
            if not self._cones:
                self._fit_simplex(space, 20 * effort)
                self._fit_polytope(space, (2 + effort) * space.size + 2 * effort, 700 * effort)

    def _may_fit(self, space: Space) -> bool:
        if space.size > _MOST_FITTED_STATES:
            self._tried.append(f"no fitted cone, which takes at most {_MOST_FITTED_STATES} states")
        elif rules_out_polytopes(space):
            self._tried.append("no polyhedral cone, as a symbol turns the states irrationally")
        else:
            return True
        return False

    def _fit_simplex(self, space: Space, starts: int) -> None:
        counts = [x.states.nrows() for x in self._cones.polytopes() if x.space is space]
        if space.size not in counts and self._may_fit(space):
            fit = partial(fitted_simplex, space, self._deadline, self._rng, starts)
            self._attempt(f"{starts} fits of a simplex", fit)

    def _fit_polytope(self, space: Space, count: int, steps: int = 300) -> None:
        if not self._cones.polytopes() and self._may_fit(space):
            fit = partial(fitted_polytope, space, self._deadline, self._rng, count, steps)
            self._attempt(f"a fit of a polytope with {count} states", fit)

    def _fit_lorentz(self, space: Space, *, least_gamma: bool) -> None:
        if space.size <= (_MOST_OPTIONAL_LORENTZ_STATES if self._cones else _MOST_LORENTZ_STATES):
            search = partial(lorentz_cone, space, self._deadline, least_gamma=least_gamma)
            self._attempt("a Lorentz cone", search)

    def _improve_mixing(self, space: Space) -> None:
        found = next((x for x in self._cones.polytopes() if x.space is space), None)
        if found is not None and found.states.nrows() <= _MOST_FITTED_STATES:
            self._attempt(
                "a polytope that mixes faster", partial(faster_mixing, found, self._deadline)
            )

    def _attempt(self, name: str, build: Callable[[], Candidate | None]) -> bool:
        try:
            if (found := build()) is not None:
                self._cones.add(found)
                return True
        except NUMERICAL_FAILURES:
            name += " (a numerical step failed)"
        except (Malformed, Rejected) as error:
            name += f" (the checker refused it: {error})"
        self._tried.append(name)
        return False

    def _refute_by_beam(self, space: Space, minimal: Space, *, width: int, depth: int) -> None:
        if not self._cones:
            beam = partial(beam_suspects, space, self._deadline, width=width, depth=depth)
            self._refute(f"negative words up to length {2 * depth}, by beam search", minimal, beam)

    def _refute(self, name: str, minimal: Space, suspects: Callable[[], Iterable[Word]]) -> None:
        with suppress(*NUMERICAL_FAILURES):
            if negative := confirmed(minimal.exact, suspects()):
                word, value = negative
                names = tuple(self.automaton.alphabet[symbol] for symbol in word)
                raise _Negative(Refuted(names, to_fraction(value)))
        self._tried.append(name)

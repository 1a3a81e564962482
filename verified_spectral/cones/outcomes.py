"""The three answers to whether an automaton is stochastic."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verified_spectral.automata import Automaton
from verified_spectral.automata.automaton import automaton_of
from verified_spectral.checker.cones.algebra import identity
from verified_spectral.checker.cones.semidefinite import order_of
from verified_spectral.checker.inputs.model import Model
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.checker.mixing.geometry import Geometry
from verified_spectral.common.numbers import to_fraction
from verified_spectral.cones.kinds import Cone, Lorentz, Polyhedral, Semidefinite
from verified_spectral.cones.restricted import Restricted
from verified_spectral.cones.search.rational import floats
from verified_spectral.core.matrices import float_vector


@dataclass(frozen=True, repr=False)
class Found:
    """A backward cone that the checker has accepted, so the automaton is stochastic."""

    witness: dict[str, Any]
    notices: tuple[str, ...]
    _geometry: Geometry
    # The model that the search was given, where its coordinates are not the witness's.
    _given: Model | None = None

    @property
    def automaton(self) -> Automaton:
        """The equivalent automaton in whose coordinates `cone` is written."""
        return automaton_of(self._geometry.model)

    @property
    def cone(self) -> Cone:
        cone, model = self.witness["cone"], self._geometry.model
        final = [str(weight) for weight in model.final]
        if cone["kind"] == "polyhedral":
            return Polyhedral(cone["states"], final=final)
        if cone["kind"] == "lorentz":
            return Lorentz(cone["form"], final=final)
        return Semidefinite(order_of(model.states) or 0)

    @property
    def original_cone(self) -> Cone:
        """The same cone in the coordinates of the automaton that `find_cone` was given."""
        if self._given is None:
            return self.cone
        size, spans = self._given.states, Node(self.witness["space"]).members()
        forward = spans["forward"].matrix(None, size) if "forward" in spans else identity(size)
        rank = forward.nrows()
        backward = spans["backward"].matrix(None, rank) if "backward" in spans else identity(rank)
        cone, final = self.witness["cone"], float_vector(self._given.final)
        if backward.nrows() < size or cone["kind"] == "semidefinite":
            return Restricted(self.cone, floats(forward), floats(backward), final)
        # A state x has the coordinates xT in the witness.
        change = forward.inv() * backward.transpose()
        if cone["kind"] == "lorentz":
            form = change * Node(cone["form"]).matrix(size, size) * change.transpose()
            return Lorentz(floats(form), final=final)
        states = Node(cone["states"]).matrix(None, size) * change.inv()
        return Polyhedral(floats(states), final=final)

    @property
    def gamma(self) -> tuple[Fraction, Fraction] | None:
        """Certified bounds on γ_β; None if no power of A is shown to contract."""
        decay = self._geometry.decay
        return None if decay is None else (to_fraction(decay.gamma[0]), to_fraction(decay.gamma[1]))

    @property
    def probabilistic(self) -> Automaton | None:
        """An equivalent automaton with no negative weight, if a polyhedral cone was found."""
        model = self._geometry.probabilistic
        return None if model is None else automaton_of(model)

    def __repr__(self) -> str:
        rate = "no mixing" if self.gamma is None else f"γ_β ≈ {float(self.gamma[1]):.6g}"
        return f"<Found: {self.witness['cone']['kind']} cone, {rate}>"


@dataclass(frozen=True)
class Refuted:
    """A word, as the names of its symbols, and its exact weight, which is negative."""

    word: tuple[str, ...]
    value: Fraction


@dataclass(frozen=True)
class Undecided:
    """Neither a cone nor a negative word was found; `tried` has a line for each method."""

    tried: list[str]

"""The chain that users hold."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from verified_spectral.automata.automaton import Automaton, automaton_of
from verified_spectral.checker.inputs.model import Entries, Model
from verified_spectral.common.arguments import exact as exact_number
from verified_spectral.common.arguments import whole
from verified_spectral.common.display import card
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import to_fraction
from verified_spectral.core.matrices import FloatArray, exact_entries, exact_vector, float_vector
from verified_spectral.core.weighted import Origin
from verified_spectral.core.words import WordLike, checked_alphabet, encode_words
from verified_spectral.invite import exact
from verified_spectral.invite.display import successor_table
from verified_spectral.invite.elimination import draw

# A fitted chain is dense, and its file must stay within what the readers accept.
MAX_WORDS = 2_000


class Chain:
    """A Markov chain (π, P) with exact weights, seen through the first visits of its walk.

    Args:
        matrix: P, as `[from][to]`. It takes numbers as `Automaton` does; rows sum to exactly 1.
        initial: π; by default uniform.
        words: The states' names; by default "0", "1", …. A list holds words or indices.
    """

    def __init__(
        self, matrix: Any, *, initial: object = None, words: Iterable[object] | None = None
    ) -> None:
        if not hasattr(matrix, "__len__"):
            raise InputError("expected a list of rows", place="matrix")
        states = whole(len(matrix), "the number of words", least=1, most=MAX_WORDS)
        self._words = checked_alphabet(range(states) if words is None else words)
        if len(self._words) != states:
            raise InputError(f"expected {states} words, one a state", place="words")
        uniform = [fmpq(1, states)] * states
        self._initial = exact_vector(uniform if initial is None else initial, "initial", states)
        self._rows = [[fmpq(0)] * states for _ in range(states)]
        for (source, target), weight in exact_entries(matrix, "matrix", states).items():
            self._rows[source][target] = weight
        _require_law(self._initial, "initial")
        for state, row in enumerate(self._rows):
            _require_law(row, f"matrix[{state}]")
        self._origin = Origin()

    @classmethod
    def from_law(cls, law: Mapping[Sequence[int], object]) -> "Chain":
        """The one chain without self-loops whose complete lists have these probabilities."""
        if not isinstance(law, Mapping) or not law:
            raise InputError("expected a probability for each list of states", place="law")
        masses = {}
        for items, value in law.items():
            if not isinstance(items, Sequence) or not items:
                raise InputError(f"{items!r:.40} is not a list of states", place="law")
            states = tuple(whole(item, "law", least=0, most=MAX_WORDS - 1) for item in items)
            masses[states] = exact_number(value, f"law[{states}]")
        _require_law(list(masses.values()), "law")
        initial, matrix = exact.recover(masses, 1 + max(map(max, masses)))
        for states, mass in masses.items():
            if exact.list_probability(initial, matrix, states) != mass:
                raise InputError(f"no chain has this law; it fails at {states}", place="law")
        return cls(matrix, initial=initial)

    @property
    def words(self) -> tuple[str, ...]:
        return self._words

    @cached_property
    def initial(self) -> FloatArray:
        return _frozen(float_vector(self._initial))

    @cached_property
    def matrix(self) -> FloatArray:
        return _frozen(np.array([float_vector(row) for row in self._rows]))

    @cached_property
    def decomposition(self) -> exact.Decomposition:
        return exact.decompose(self._rows)

    def probability(self, items: WordLike) -> Fraction:
        """The exact probability that the walk emits this list and nothing after it."""
        (states,) = encode_words([items], self._words)
        return to_fraction(exact.list_probability(self._initial, self._rows, states))

    def prefix_probability(self, items: WordLike) -> Fraction:
        """The exact probability that the list starts like this, first item included."""
        (states,) = encode_words([items], self._words)
        return to_fraction(exact.prefix_probability(self._initial, self._rows, states))

    def sample(
        self,
        count: int,
        *,
        seed: int,
        length: int | None = None,
        advance: Callable[[int], None] | None = None,
    ) -> list[list[int]]:
        """Lists of state indices.

        Args:
            count: The number of lists.
            seed: The same seed gives the same lists.
            length: Each list is cut off after this many items; by default it is complete.
            advance: Called with 1 after each list.
        """
        count, states = whole(count, "count", least=0), len(self._words)
        most = states if length is None else min(states, whole(length, "length", least=1))
        random = np.random.default_rng(whole(seed, "seed", least=0))
        classes = {s: members for members in self.decomposition.closed_classes for s in members}
        lists = []
        for _ in range(count):
            items = draw(self.initial, self.matrix, random.random(most)).tolist()
            last_class = classes.get(items[-1])
            if len(items) < most and not (last_class and set(last_class) <= set(items)):
                cause = "the walk's way on is too unlikely for floating point"
                raise InputError(cause, file=self._origin.source, place=self._words[items[-1]])
            lists.append(items)
            if advance is not None:
                advance(1)
        return lists

    def to_automaton(self) -> Automaton:
        """The hidden walk itself, which emits each state's word on every visit."""
        transitions: list[Entries] = [
            {(source, target): weight for target, weight in enumerate(row) if weight}
            for source, row in enumerate(self._rows)
        ]
        ones = (fmpq(1),) * len(self._words)
        model = Model(self._words, self._initial, ones, tuple(transitions))
        return automaton_of(model, self._origin)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chain):
            return NotImplemented
        return (self._words, self._initial, self._rows) == (
            other._words,
            other._initial,
            other._rows,
        )

    def __hash__(self) -> int:
        return hash((self._words, self._initial))

    def _repr_html_(self) -> str:
        return card(repr(self)[1:-1], successor_table(self._words, self.initial, self.matrix))

    def __repr__(self) -> str:
        parts = self.decomposition
        return (
            f"<Chain: {len(self._words)} words; closed classes: {len(parts.closed_classes)}, "
            f"transient: {len(parts.transient)}>"
        )


def chain_origin(chain: Chain) -> Origin:
    return chain._origin


def with_chain_origin(chain: Chain, origin: Origin) -> Chain:
    chain._origin = origin
    return chain


def exact_rows(chain: Chain) -> list[list[fmpq]]:
    return chain._rows


def _require_law(weights: Sequence[fmpq], place: str) -> None:
    if min(weights) < 0:
        raise InputError(f"{min(weights)} is not a probability", place=place)
    if (total := sum(weights)) != 1:
        cause = f'the sum is {total!s:.40}, not exactly 1; write "1/3", or let `load` rescale'
        raise InputError(cause, place=place)


def _frozen(array: FloatArray) -> FloatArray:
    array.flags.writeable = False
    return array

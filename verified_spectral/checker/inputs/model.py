"""A weighted automaton with exact, sparse weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from .limits import MAX_STATES, MAX_SYMBOLS
from .parsing import Node, Rejected

Word = tuple[int, ...]
# The non-zero entries of a square matrix, by (from, to).
Entries = dict[tuple[int, int], fmpq]

_STATE = re.compile("0|[1-9][0-9]{0,8}")


@dataclass(frozen=True)
class Model:
    """⟨α, β, {A_σ}⟩. Symbols are indices into `alphabet`."""

    alphabet: tuple[str, ...]
    initial: tuple[fmpq, ...]
    final: tuple[fmpq, ...]
    transitions: tuple[Entries, ...]
    # The symbol after which a model of finite strings starts again, if it is such a model.
    end_symbol: str | None = None

    @property
    def states(self) -> int:
        return len(self.initial)

    @cached_property
    def kernel(self) -> Entries:
        """A, the sum of the symbols' matrices."""
        total = dict(self.transitions[0])
        for entries in self.transitions[1:]:
            for pair, weight in entries.items():
                if pair not in total:
                    total[pair] = weight
                elif joined := total[pair] + weight:
                    total[pair] = joined
                else:
                    del total[pair]
        return total

    @cached_property
    def successors(self) -> list[set[int]]:
        targets: list[set[int]] = [set() for _ in self.initial]
        for entries in self.transitions:
            for source, target in entries:
                targets[source].add(target)
        return targets

    @cached_property
    def has_probabilistic_form(self) -> bool:
        """No weight is negative and β is all ones. Sums are `require_normalised`'s concern."""
        return (
            all(weight == 1 for weight in self.final)
            and all(weight >= 0 for weight in self.initial)
            and all(weight > 0 for entries in self.transitions for weight in entries.values())
        )

    def dense(self, entries: Entries) -> fmpq_mat:
        matrix = fmpq_mat(self.states, self.states)
        for pair, weight in entries.items():
            matrix[pair] = weight
        return matrix

    def weight(self, word: Word) -> fmpq:
        """f(w) = α A_w β."""
        backward: Sequence[fmpq] = self.final
        for symbol in reversed(word):
            backward = apply(self.transitions[symbol], backward)
        return dot(self.initial, backward)

    def require_normalised(self) -> None:
        """αβ = 1 and Aβ = β, which make the weights of each length sum to 1."""
        if dot(self.initial, self.final) != 1:
            raise Rejected("model: the empty word's weight is not 1")
        for state, total in enumerate(apply(self.kernel, self.final)):
            if total != self.final[state]:
                raise Rejected(f"model: the weights leaving state {state} do not sum to 1")


def positions(entries: Entries) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and the columns of the entries, in their order."""
    flat = np.fromiter(chain.from_iterable(entries), dtype=np.intp, count=2 * len(entries))
    return flat[::2], flat[1::2]


def dot(row: Sequence[fmpq], column: Sequence[fmpq]) -> fmpq:
    """The inner product of `row` and `column`."""
    return sum((left * right for left, right in zip(row, column, strict=True)), fmpq(0))


def apply(entries: Entries, column: Sequence[fmpq]) -> list[fmpq]:
    """The product of the sparse matrix `entries` with `column`."""
    result = [fmpq(0)] * len(column)
    for (source, target), weight in entries.items():
        result[source] += weight * column[target]
    return result


def parse_model(node: Node) -> Model:
    """Reads an automaton from `node`. Its weights may have any sign and sum."""
    fields = node.fields(
        "alphabet", "initial", "transitions", optional=("final", "version", "end_symbol")
    )
    if not fields["version"].is_null:
        fields["version"].integer(1, 1)
    alphabet = parse_names(fields["alphabet"])
    initial = fields["initial"].vector()
    states = len(initial)
    if not 1 <= states <= MAX_STATES:
        fields["initial"].fail(f"expected 1 to {MAX_STATES:,} states")
    final = [fmpq(1)] * states if fields["final"].is_null else fields["final"].vector(states)
    end_symbol = None if fields["end_symbol"].is_null else fields["end_symbol"].text()
    if end_symbol is not None and end_symbol not in alphabet:
        fields["end_symbol"].fail("it is not in the alphabet")
    matrices = fields["transitions"].fields(*alphabet)
    transitions = tuple(parse_entries(matrices[symbol], states) for symbol in alphabet)
    return Model(alphabet, tuple(initial), tuple(final), transitions, end_symbol)


def parse_names(node: Node) -> tuple[str, ...]:
    """Reads a list of different strings from `node`."""
    names = tuple(item.text() for item in node.items())
    if not 1 <= len(names) <= MAX_SYMBOLS or len(set(names)) < len(names):
        node.fail(f"expected 1 to {MAX_SYMBOLS:,} different names")
    return names


def parse_entries(node: Node, states: int) -> Entries:
    """A square matrix, as a list of rows or as {"from": {"to": weight}}."""
    return {
        (source, target): weight
        for source, row in _by_state(node, states)
        for target, entry in _by_state(row, states)
        if (weight := entry.number())
    }


def _by_state(node: Node, states: int) -> list[tuple[int, Node]]:
    if not isinstance(node.value, dict):
        return list(enumerate(node.items(states)))
    indexed = []
    for key, member in node.members().items():
        if not _STATE.fullmatch(key) or int(key) >= states:
            member.fail(f"expected a state from 0 to {states - 1}")
        indexed.append((int(key), member))
    return indexed

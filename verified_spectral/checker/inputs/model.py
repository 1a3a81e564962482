"""A weighted automaton with exact, sparse weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from flint import fmpq, fmpq_mat

from ..arithmetic.budget import Budget
from ..arithmetic.sums import SUMMING, has_short_denominator, summing_work
from .edges import Edges, rationals
from .edges import Entries as Entries
from .edges import positions as positions
from .limits import MAX_EDGES, MAX_STATES, MAX_SYMBOLS
from .parsing import Node, Rejected

Word = tuple[int, ...]

_STATE = re.compile("0|[1-9][0-9]{0,8}")


@dataclass(frozen=True)
class Model:
    """⟨α, β, {A_σ}⟩. Symbols are indices into `alphabet`."""

    alphabet: tuple[str, ...]
    initial: tuple[fmpq, ...]
    final: tuple[fmpq, ...]
    # A tuple of matrices, or `Edges`.
    transitions: Sequence[Entries]
    # The symbol after which a model of finite strings starts again, if it is such a model.
    end_symbol: str | None = None

    @property
    def states(self) -> int:
        return len(self.initial)

    @cached_property
    def edges(self) -> Edges:
        return Edges.of(self.transitions)

    @cached_property
    def summing_work(self) -> int:
        """The work of αβ, A and Aβ. Raises `TooMuchWork`, and quickly, if it passes the limit."""
        edges, budget = self.edges, Budget()
        budget.spend(summing_work(self.initial + self.final, budget), SUMMING)
        if not has_short_denominator([*edges.weights, *self.final]):
            terms = np.column_stack(
                [edges.weights[edges.codes], rationals(self.final)[edges.targets]]
            )
            for first, end in pairwise(edges.firsts(self.states).tolist()):
                budget.spend(summing_work(terms[first:end].ravel(), budget), SUMMING)
        return budget.spent

    @cached_property
    def row_totals(self) -> tuple[fmpq, ...]:
        """Aβ."""
        Budget().require(self.summing_work, SUMMING)
        terms = self.edges.weights[self.edges.codes]
        if not self._has_unit_final:
            terms = terms * rationals(self.final)[self.edges.targets]
        totals = rationals([fmpq(0)] * self.states)
        np.add.at(totals, self.edges.sources, terms)
        return tuple(totals)

    @cached_property
    def kernel(self) -> Entries:
        """A, the sum of the symbols' matrices."""
        Budget().require(self.summing_work, SUMMING)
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
    def successors(self) -> list[tuple[int, ...]]:
        return self.edges.successors(self.states)

    @cached_property
    def has_probabilistic_form(self) -> bool:
        """No weight is negative and β is all ones. Sums are `require_normalised`'s concern."""
        zero = fmpq(0)
        return self._has_unit_final and all(w >= zero for w in (*self.initial, *self.edges.weights))

    @cached_property
    def _has_unit_final(self) -> bool:
        return self.final.count(fmpq(1)) == self.states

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
        totals = self.row_totals
        if dot(self.initial, self.final) != 1:
            raise Rejected("model: the empty word's weight is not 1")
        for state, total in enumerate(totals):
            if total != self.final[state]:
                raise Rejected(f"model: the weights leaving state {state} do not sum to 1")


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
    is_packed = "packed" in node.members()
    required, optional = (
        (("packed",), ()) if is_packed else (("initial", "transitions"), ("final",))
    )
    fields = node.fields("alphabet", *required, optional=(*optional, "version", "end_symbol"))
    if not fields["version"].is_null:
        fields["version"].integer(1, 1)
    alphabet = parse_names(fields["alphabet"])
    end_symbol = None if fields["end_symbol"].is_null else fields["end_symbol"].text()
    if end_symbol is not None and end_symbol not in alphabet:
        fields["end_symbol"].fail("it is not in the alphabet")
    if is_packed:
        start, edges = _parse_packed(fields["packed"], len(alphabet))
        return Model(alphabet, start, (fmpq(1),) * len(start), edges, end_symbol)
    initial = fields["initial"].vector()
    states = len(initial)
    if not 1 <= states <= MAX_STATES:
        fields["initial"].fail(f"expected 1 to {MAX_STATES:,} states")
    final = [fmpq(1)] * states if fields["final"].is_null else fields["final"].vector(states)
    matrices = fields["transitions"].fields(*alphabet)
    transitions = tuple(parse_entries(matrices[symbol], states) for symbol in alphabet)
    return Model(alphabet, tuple(initial), tuple(final), transitions, end_symbol)


def _parse_packed(node: Node, symbol_count: int) -> tuple[tuple[fmpq, ...], Edges]:
    """α and the transitions, from integer arrays that point into one list of weights."""
    fields = node.fields("states", "weights", "initial", "degrees", "targets", "symbols", "codes")
    states = fields["states"].integer(1, MAX_STATES)
    weights = rationals(fields["weights"].vector())
    degrees = fields["degrees"].indices(states, MAX_EDGES + 1)
    if (count := int(degrees.sum())) > MAX_EDGES:
        fields["degrees"].fail(f"they add up to more than {MAX_EDGES:,} transitions")
    targets = fields["targets"].indices(count, states)
    symbols = fields["symbols"].indices(count, symbol_count)
    codes = fields["codes"].indices(count, len(weights))
    sources = np.repeat(np.arange(states), degrees)
    edges = Edges.of_arrays(symbol_count, sources, targets, symbols, codes, weights)
    if edges.coincide():
        node.fail("a transition appears twice")
    return tuple(weights[fields["initial"].indices(states, len(weights))]), edges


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

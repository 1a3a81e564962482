"""The objects of docs/theory/proofs.md, built from their definitions for any witness (p, G)."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

from flint import fmpq, fmpq_mat

from proofs_check.engine.evaluation import Number
from proofs_check.exact import processes
from proofs_check.exact.automata import Weighted, Word
from proofs_check.exact.control import Coupled
from proofs_check.exact.grids import Basis
from proofs_check.exact.matrices import (
    as_text,
    diagonal,
    identity,
    kronecker,
    ones,
    root,
    rows,
    scalar,
    stationary,
    summed,
    total,
)
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.checker.radii import poisson as checker
from verified_spectral.checker.radii.windows import Labels
from verified_spectral.core.basis import Basis as LibraryBasis
from verified_spectral.core.basis import block_of
from verified_spectral.core.weighted import model_of

# A block, as a number for each of its words.
Block = Mapping[Word, fmpq]
# The last L − 1 labels, and the hidden state.
Pair = tuple[Word, int]
# The next label, and the next hidden state.
Move = tuple[str, int]


@dataclass(frozen=True, eq=False)
class Labelled:
    """A chain whose letters are labels. Each counts as one of `symbols`, with one of `weights`."""

    chain: Weighted
    symbols: str
    weights: tuple[fmpq, ...]

    @cached_property
    def observed(self) -> Weighted:
        labels = list(zip(self.chain.matrices, self.symbols, self.weights, strict=True))
        tables = (
            summed(weight * table for table, symbol, weight in labels if symbol == letter)
            for letter in sorted(set(self.symbols))
        )
        return Weighted(self.chain.initial, tuple(tables), self.chain.final, self.chain.cone)

    def credit(self, labels: Word, word: Word) -> fmpq:
        """The weight of the labels if they spell the word, or else 0."""
        weight = fmpq(1)
        for label, symbol in zip(labels, word, strict=True):
            index = self.chain.alphabet.index(label)
            weight *= self.weights[index] * int(self.symbols[index] == symbol)
        return weight

    def __str__(self) -> str:
        return f"{self.chain}, read as {self.symbols} with weights {list(self.weights)}"


@cache
def plain(model: Weighted) -> Labelled:
    return Labelled(model, model.alphabet, (fmpq(1),) * len(model.alphabet))


@cache
def logged(pair: Coupled) -> Labelled:
    """A label is (o, a) with the policy's state q, and weighs 1/P(a | q, o)."""
    policy, tables, symbols, weights = pair.policy, [], "", []
    sides = zip(policy.alphabet, pair.environment.matrices, policy.matrices, strict=True)
    for (symbol, sensed, chosen), state in product(sides, rows(identity(policy.size))):
        tables.append(kronecker(sensed, diagonal(state.entries()) * chosen))
        weights.append(1 / scalar(state * chosen * policy.final))
        symbols += symbol
    chain = Weighted(pair.joint.initial, tuple(tables), pair.joint.final, pair.joint.cone)
    return Labelled(chain, symbols, tuple(weights))


@dataclass(frozen=True, eq=False)
class Solution:
    process: Labelled
    basis: Basis
    row: fmpq_mat
    potential: fmpq_mat

    @property
    def model(self) -> Weighted:
        return self.process.chain

    @cached_property
    def counts(self) -> Mapping[Word, int]:
        return processes.multiplicity(self.basis)

    @cached_property
    def window(self) -> int:
        return processes.window(self.basis)

    @cached_property
    def residual(self) -> fmpq_mat:
        unit, model = identity(self.model.size), self.model
        return unit - model.final * self.row + (model.kernel - unit) * self.potential

    def backward(self, word: Word) -> fmpq_mat:
        return self.process.observed.along(word) * self.model.final

    @cached_property
    def centres(self) -> Block:
        return {word: scalar(self.row * self.backward(word)) for word in self.counts}

    def square(self, block: Block) -> fmpq:
        return total(count * block[word] ** 2 for word, count in self.counts.items())

    def norm(self, block: Block) -> Number:
        return root(self.square(block))

    def sizes(self, table: fmpq_mat) -> Block:
        """‖M·A_wβ‖_β for each word."""
        return {word: self.model.cone.norm(table * self.backward(word)) for word in self.counts}

    def combined(self, *terms: tuple[int, Block]) -> Block:
        return {word: total(scale * block[word] for scale, block in terms) for word in self.counts}

    def outlook(self, labels: Word, state: int) -> Block:
        """T(x, q): what the open windows and the later ones will add, on average."""
        return _outlook(self, labels, state)

    def residual_at(self, state: int) -> Block:
        return {word: vector[state, 0] for word, vector in self._residuals.items()}

    @cached_property
    def _residuals(self) -> Mapping[Word, fmpq_mat]:
        return {word: self.residual * self.backward(word) for word in self.counts}

    def potential_at(self, pair: Pair) -> Block:
        return self.combined((1, self.outlook(*pair)), (1 - self.window, self.centres))

    def increment(self, pair: Pair, label: str, state: int) -> Block:
        """D, the martingale's increment for one step."""
        lost = (self.outlook(*pair), self.centres, self.residual_at(pair[1]))
        return self.combined((1, self.outlook(pair[0] + label, state)), *((-1, b) for b in lost))

    def added(self, labels: Word) -> Block:
        """φ: what a whole window adds to the block, less h."""
        credits = {word: self.process.credit(labels[: len(word)], word) for word in self.counts}
        return self.combined((1, credits), (-1, self.centres))

    def moves(self, pair: Pair) -> Iterator[tuple[fmpq, Move]]:
        for label, table in zip(self.model.alphabet, self.model.matrices, strict=True):
            yield from ((p, (label, to)) for to, p in enumerate(table.tolist()[pair[1]]) if p)

    @cached_property
    def pairs(self) -> list[Pair]:
        """The pairs of recent labels and hidden state that can occur, from some start."""
        anywhere = ones(self.model.size).transpose()
        return [
            (context, state)
            for context in self.model.words(self.window - 1)
            for state, weight in enumerate((anywhere * self.model.along(context)).entries())
            if weight
        ]

    def variance_at(self, pair: Pair) -> fmpq:
        return total(p * self.square(self.increment(pair, *move)) for p, move in self.moves(pair))

    def largest(self, blocks: Iterable[Block]) -> Number:
        return root(max(map(self.square, blocks)))

    @cached_property
    def in_checker(self) -> tuple[checker.Poisson, Labels]:
        """The checker's objects for the same witness."""
        process, model = self.process, model_of(self.model.as_automaton())
        alphabet = process.observed.alphabet
        block = block_of(LibraryBasis(alphabet, prefixes=self.basis[0], suffixes=self.basis[1]))
        labels = Labels([alphabet.index(symbol) for symbol in process.symbols], process.weights)
        witness = Node({"stationary": as_text(self.row)[0], "potential": as_text(self.potential)})
        observed = labels.observed(model, len(alphabet))
        return checker.Poisson(model, block, witness, Budget(), observed=observed), labels

    def __str__(self) -> str:
        return f"{self.process}, basis {self.basis}, p = {self.row}, G = {self.potential.tolist()}"


@cache
def _outlook(solution: Solution, labels: Word, state: int) -> Block:
    def expected(read: Word, word: Word) -> fmpq:
        credit = solution.process.credit(read[: len(word)], word[: len(read)])
        return fmpq(credit * solution.backward(word[len(read) :])[state, 0]) if credit else credit

    return {
        word: (solution.potential * solution.backward(word))[state, 0]
        + total(expected(labels[start:], word) for start in range(len(labels)))
        for word in solution.counts
    }


def following(pair: Pair, label: str, state: int) -> Pair:
    return (pair[0] + label)[1:], state


def solutions(process: Labelled, basis: Basis) -> Iterator[Solution]:
    """A poor witness, for which the bounds must hold too, and the exact one if it exists."""
    model = process.chain
    yield Solution(process, basis, model.initial * fmpq(9, 10), model.kernel.transpose() / 3)
    law = stationary(model.kernel, model.final)
    if law is not None:
        limit = model.final * law
        yield Solution(
            process, basis, law, (identity(model.size) - model.kernel + limit).inv() - limit
        )

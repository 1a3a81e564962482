"""Exact minimisation: the forward reduction, then the backward one."""

from collections.abc import Sequence
from dataclasses import replace

from flint import fmpq_mat, nmod_mat

from verified_spectral.checker.inputs.model import Entries, Model, Word

PRIME = 2**62 - 57


class Span:
    """Rows modulo a prime, which stay short. Those independent there are so as fractions too."""

    def __init__(self, start: fmpq_mat, matrices: Sequence[fmpq_mat], prime: int = PRIME) -> None:
        # A common denominator changes no span.
        start_row, *self._steps = (nmod_mat(m.numer_denom()[0], prime) for m in (start, *matrices))
        self._rows: dict[Word, nmod_mat] = {(): start_row}
        self._size, self._prime = start.ncols(), prime
        # It maps the rows that have been added, and their combinations, to zero.
        self._rest = nmod_mat(self._size, self._size, prime)
        for state in range(self._size):
            self._rest[state, state] = 1

    def add(self, word: Word) -> bool:
        """Adds the row of `word`, and tells whether that enlarged the span."""
        rest = self._row(word) * self._rest
        pivot = next((j for j, entry in enumerate(rest.entries()) if int(entry)), None)
        if pivot is not None:
            column = [self._rest[i, pivot] / rest[0, pivot] for i in range(self._size)]
            self._rest -= nmod_mat(self._size, 1, column, self._prime) * rest
        return pivot is not None

    def first_words(self) -> list[Word]:
        """Adds the first words in shortlex order that enlarge the span, and returns them."""
        words: list[Word] = [()] if self.add(()) else []
        for word in words:
            for symbol in range(len(self._steps)):
                if len(words) < self._size and self.add((*word, symbol)):
                    words.append((*word, symbol))
        return words

    def _row(self, word: Word) -> nmod_mat:
        if word not in self._rows:
            self._rows[word] = self._row(word[:-1]) * self._steps[word[-1]]
        return self._rows[word]


def invariant_span(start: fmpq_mat, matrices: Sequence[fmpq_mat]) -> fmpq_mat:
    """The reduced row basis of the least space that holds `start` and each matrix maps into."""
    size, rows = start.ncols(), start.tolist()
    if len(rows) == 1:
        # Part of a span has far longer fractions than all of it, so a prime finds the words first.
        words = Span(start, matrices).first_words()
        if len(words) == size:
            return fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])
        reached: dict[Word, fmpq_mat] = {(): start}
        for word in words[1:]:
            reached[word] = reached[word[:-1]] * matrices[word[-1]]
        rows = [row.entries() for row in reached.values()]
    basis = _row_basis(rows, size)
    while basis.nrows() < basis.ncols():
        before = basis.nrows()
        for matrix in matrices:
            basis = _row_basis(basis.tolist() + (basis * matrix).tolist(), basis.ncols())
        if basis.nrows() == before:
            break
    return basis


def forward_span(model: Model) -> fmpq_mat:
    """Rows that span the vectors αA_w."""
    matrices = [model.dense(entries) for entries in model.transitions]
    return invariant_span(fmpq_mat([list(model.initial)]), matrices)


def mirrored(model: Model) -> Model:
    """The automaton that gives each word the weight of its reverse."""
    transposed = tuple(
        {(j, i): w for (i, j), w in entries.items()} for entries in model.transitions
    )
    return replace(model, initial=model.final, final=model.initial, transitions=transposed)


def forward_reduction(model: Model) -> tuple[Model, fmpq_mat]:
    """The model on its forward span, and rows F with α = α′F, FA_σ = A′_σF and β′ = Fβ."""
    span = forward_span(model)
    # In a reduced basis, a vector's coordinates are its entries at the pivots.
    pivots = [next(j for j, entry in enumerate(row) if entry) for row in span.tolist()]

    def restricted(entries: Entries) -> Entries:
        images = (span * model.dense(entries)).tolist()
        return {
            (i, j): row[pivot]
            for i, row in enumerate(images)
            for j, pivot in enumerate(pivots)
            if row[pivot]
        }

    reduced = replace(
        model,
        initial=tuple(model.initial[pivot] for pivot in pivots),
        final=tuple((span * fmpq_mat(model.states, 1, list(model.final))).entries()),
        transitions=tuple(restricted(entries) for entries in model.transitions),
    )
    return reduced, span


def minimise(model: Model) -> Model:
    """An equivalent automaton with the fewest states; none, if every word has weight 0."""
    reachable, _ = forward_reduction(model)
    observable, _ = forward_reduction(mirrored(reachable))
    return mirrored(observable)


def _row_basis(rows: list[list[object]], columns: int) -> fmpq_mat:
    echelon, rank = fmpq_mat(len(rows), columns, [x for row in rows for x in row]).rref()
    return fmpq_mat(rank, columns, echelon.entries()[: rank * columns])

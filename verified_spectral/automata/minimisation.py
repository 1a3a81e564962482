"""Exact minimisation: the forward reduction, then the backward one."""

from collections.abc import Sequence
from dataclasses import replace

from flint import fmpq_mat

from verified_spectral.checker.inputs.model import Entries, Model


def invariant_span(start: fmpq_mat, matrices: Sequence[fmpq_mat]) -> fmpq_mat:
    """The reduced row basis of the least space that holds `start` and each matrix maps into."""
    basis = _row_basis(start.tolist(), start.ncols())
    while basis.nrows() < basis.ncols():
        size = basis.nrows()
        for matrix in matrices:
            basis = _row_basis(basis.tolist() + (basis * matrix).tolist(), basis.ncols())
        if basis.nrows() == size:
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

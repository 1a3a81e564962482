"""Small rational matrices."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from flint import arb, fmpq, fmpq_mat, fmpq_poly
from sympy import Symbol, sqrt

from proofs_check.engine.evaluation import Number, value
from verified_spectral.checker import precision

_PRECISION = 256
_SQUARE = Symbol("square")


def matrix(text: str) -> fmpq_mat:
    """Rows are separated by semicolons: "1/2 1/2; 0 1"."""
    return fmpq_mat([[fmpq(entry) for entry in row.split()] for row in text.split(";")])


def identity(size: int) -> fmpq_mat:
    return diagonal([fmpq(1)] * size)


def diagonal(entries: Sequence[fmpq]) -> fmpq_mat:
    size = range(len(entries))
    return fmpq_mat([[entries[i] if i == j else 0 for j in size] for i in size])


def ones(size: int) -> fmpq_mat:
    return fmpq_mat([[1]] * size)


def rows(table: fmpq_mat) -> list[fmpq_mat]:
    return [fmpq_mat([row]) for row in table.tolist()]


def stacked(vectors: Iterable[fmpq_mat]) -> fmpq_mat:
    return fmpq_mat([vector.entries() for vector in vectors])


def summed(terms: Iterable[fmpq_mat]) -> fmpq_mat:
    first, *rest = terms
    return sum(rest, first)


def total(terms: Iterable[fmpq]) -> fmpq:
    return sum(terms, fmpq(0))


def scalar(table: fmpq_mat) -> fmpq:
    (entry,) = table.entries()
    return fmpq(entry)


def as_text(table: fmpq_mat) -> list[list[str]]:
    return [[str(entry) for entry in row] for row in table.tolist()]


def root(square: Number) -> Number:
    return value(sqrt(_SQUARE), {_SQUARE: square})


def frobenius_square(table: fmpq_mat) -> fmpq:
    return total(entry**2 for entry in table.entries())


def kronecker(left: fmpq_mat, right: fmpq_mat) -> fmpq_mat:
    return fmpq_mat(
        [
            [a * b for a in upper for b in lower]
            for upper in left.tolist()
            for lower in right.tolist()
        ]
    )


def rank(table: fmpq_mat) -> int:
    return int(table.rref()[1])


def independent_columns(table: fmpq_mat) -> fmpq_mat:
    """The 0/1 matrix V such that the columns of table·V are a basis of the table's columns."""
    reduced, count = table.rref()
    pivots = [next(j for j, entry in enumerate(row) if entry) for row in reduced.tolist()[:count]]
    return fmpq_mat([[int(j == pivot) for pivot in pivots] for j in range(table.ncols())])


def left_inverse(tall: fmpq_mat) -> fmpq_mat:
    return (tall.transpose() * tall).inv() * tall.transpose()


def is_positive_definite(symmetric: fmpq_mat) -> bool:
    """Decided by Sylvester's criterion."""
    table = symmetric.tolist()
    sizes = range(1, len(table) + 1)
    return all(fmpq_mat([row[:size] for row in table[:size]]).det() > 0 for size in sizes)


def dobrushin(kernel: fmpq_mat) -> fmpq:
    """The largest total variation between two rows."""
    gaps = (total(map(abs, (a - b).entries())) / 2 for a, b in combinations(rows(kernel), 2))
    return max(gaps, default=fmpq(0))


def stationary(kernel: fmpq_mat, final: fmpq_mat | None = None) -> fmpq_mat | None:
    """The π with πA = π and πβ = 1, if there is only one. β is all ones by default."""
    final = ones(kernel.nrows()) if final is None else final
    fundamental = identity(kernel.nrows()) - kernel + final * final.transpose()
    return final.transpose() * fundamental.inv() if fundamental.det() else None


def is_irreducible(kernel: fmpq_mat) -> bool:
    """Whether every state reaches every other. No entry may be negative."""
    return all(((identity(kernel.nrows()) + kernel) ** kernel.nrows()).entries())


def is_reversible(kernel: fmpq_mat) -> bool:
    law = stationary(kernel)
    if law is None or not is_irreducible(kernel):
        return False
    flow = diagonal(law.entries()) * kernel
    return bool(flow == flow.transpose())


def second_modulus(kernel: fmpq_mat) -> fmpq | arb:
    """|λ₂|: exact if every eigenvalue is rational."""
    others = kernel.charpoly() // fmpq_poly([-1, 1])
    rational = others.roots()
    if sum(count for _, count in rational) == others.degree():
        return max((abs(root) for root, _ in rational), default=fmpq(0))
    with precision(_PRECISION):
        largest = arb(0)
        for root, _ in others.complex_roots():
            largest = largest.max(abs(root))
    return largest

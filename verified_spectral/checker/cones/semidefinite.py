"""The cone of real density matrices ρ, with coordinates ρ_ij for i ≤ j, row by row.

Inputs: a semidefinite Choi matrix for each symbol.
Shows: each A_σ keeps the cone, and bounds on μ_k in the trace norm. Proof: "Cones".
"""

from itertools import combinations_with_replacement
from math import isqrt

from flint import arb, arb_mat, fmpq, fmpq_mat

from ..arithmetic import costs
from ..arithmetic.rounding import root_up, upper
from ..inputs.parsing import Node
from .algebra import Algebra, Dense, column, identity, require
from .lorentz import euclidean_norm


def order_of(size: int) -> int | None:
    """The d with d(d + 1)/2 = size."""
    order = isqrt(2 * size)
    return order if order * (order + 1) == 2 * size else None


def cells(order: int) -> list[tuple[int, int]]:
    """The coordinates (i, j) of a symmetric matrix of this `order`."""
    return list(combinations_with_replacement(range(order), 2))


def symmetric(values: list[fmpq], order: int) -> fmpq_mat:
    """The symmetric matrix of this `order` with the coordinates `values`."""
    matrix = fmpq_mat(order, order)
    for (i, j), value in zip(cells(order), values, strict=True):
        matrix[i, j] = matrix[j, i] = value
    return matrix


def channel(choi: fmpq_mat, order: int) -> fmpq_mat:
    """The matrix of ρ ↦ ρ′, with ρ′_kl = Σ_ij ρ_ij·C[di + k, dj + l]."""

    def entry(i: int, j: int, k: int, m: int) -> fmpq:
        direct = choi[order * i + k, order * j + m]
        return direct if i == j else direct + choi[order * j + k, order * i + m]

    return fmpq_mat([[entry(*source, *to) for to in cells(order)] for source in cells(order)])


class SemidefiniteCone:
    def __init__(self, model: Dense, node: Node, algebra: Algebra) -> None:
        nodes = node.fields("kind", "choi")["choi"].items(len(model.matrices))
        self._algebra = algebra
        self._order = order = order_of(model.size) or 0
        require(order > 0, "the number of states is not d(d + 1)/2")
        self._trace = column([int(i == j) for i, j in cells(order)])
        require(model.final == self._trace, "β is not the trace")
        start = symmetric(model.initial.entries(), order)
        require(algebra.is_semidefinite(start), "α is outside the cone of states")
        for matrix, choi in zip(model.matrices, nodes, strict=True):
            require(self._positive_map(choi) == matrix, "A_σ is not its Choi matrix's map")

        # The Frobenius metric on matrices of trace 0, and its dual.
        self._copies = [1 if i == j else 2 for i, j in cells(order)]
        self._row_metric, self._column_metric = identity(model.size), identity(model.size)
        for index, copies in enumerate(self._copies):
            self._row_metric[index, index] = copies
            self._column_metric[index, index] = fmpq(1, copies)
        self._averaging = algebra.product(self._trace, self._trace.transpose()) / order
        self._row_metric -= self._averaging
        self._column_metric -= self._averaging

    def _positive_map(self, node: Node) -> fmpq_mat:
        choi = node.matrix(self._order**2, self._order**2)
        require(self._algebra.is_semidefinite(choi), "a Choi matrix is not semidefinite")
        return channel(choi, self._order)

    def support(self, vector: fmpq_mat) -> tuple[fmpq, fmpq]:
        values = [x / copies for x, copies in zip(vector.entries(), self._copies, strict=True)]
        self._algebra.spend(self._algebra.height(vector) * len(values) * costs.PYTHON_STEP)
        shift = sum(map(abs, vector.entries()))
        shifted = symmetric(values, self._order) + identity(self._order) * shift
        low, high = self._algebra.top_eigenvalue(arb_mat(shifted), 40)
        return low - shift, high - shift

    def contraction(self, power: fmpq_mat | arb_mat, hint: Node) -> fmpq:
        """By the Frobenius norm or, given P and N, from A^k = P − N + βz + E with E small."""
        algebra = self._algebra
        norm = euclidean_norm(power, self._row_metric, self._column_metric, algebra)
        bound = norm * root_up(fmpq(self._order, 2))
        if hint.is_null:
            return bound
        plus, minus = (self._positive_map(choi) for choi in hint.items(2))
        centring = identity(len(self._copies)) - self._averaging
        residual = algebra.ball_product(centring, arb_mat(power) - arb_mat(plus - minus))
        error = 2 * upper(sum(map(abs, residual.entries()), arb(0)))
        return min(bound, self.support(algebra.product(plus + minus, self._trace))[1] + error)

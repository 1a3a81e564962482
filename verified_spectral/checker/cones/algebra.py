"""Matrix arithmetic that pays for each step before it takes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import lower, upper
from ..inputs.model import Model
from ..inputs.parsing import Rejected


@dataclass(frozen=True)
class Dense:
    """⟨α, β, {A_σ}⟩ as a row, a column and square matrices."""

    initial: fmpq_mat
    final: fmpq_mat
    matrices: tuple[fmpq_mat, ...]

    @classmethod
    def of(cls, model: Model) -> "Dense":
        matrices = tuple(model.dense(entries) for entries in model.transitions)
        return cls(column(model.initial).transpose(), column(model.final), matrices)

    @property
    def size(self) -> int:
        return int(self.final.nrows())

    @property
    def kernel(self) -> fmpq_mat:
        return sum(self.matrices[1:], self.matrices[0])

    def mirrored(self) -> "Dense":
        """The automaton that gives each word the weight of its reverse."""
        transposed = tuple(matrix.transpose() for matrix in self.matrices)
        return Dense(self.final.transpose(), self.initial.transpose(), transposed)

    def named_like(self, model: Model) -> Model:
        transitions = tuple(
            {divmod(index, self.size): x for index, x in enumerate(matrix.entries()) if x}
            for matrix in self.matrices
        )
        initial, final = tuple(self.initial.entries()), tuple(self.final.entries())
        return Model(model.alphabet, initial, final, transitions, model.end_symbol)


def column(values: Sequence[fmpq | int]) -> fmpq_mat:
    """The `values` as a column."""
    return fmpq_mat(len(values), 1, list(values))


def identity(size: int) -> fmpq_mat:
    """The identity matrix of this `size`."""
    return fmpq_mat([[int(i == j) for j in range(size)] for i in range(size)])


def require(condition: bool, failure: str) -> None:
    """Rejects the cone, for the reason `failure`, unless the `condition` holds."""
    if not condition:
        raise Rejected(f"cone: {failure}")


@dataclass(frozen=True)
class Algebra:
    budget: Budget

    def spend(self, work: int) -> None:
        self.budget.spend(work + costs.PYTHON_STEP, "verifying the cone")

    def height(self, matrix: fmpq_mat) -> int:
        """The bits of the largest integer that clearing the denominators could give."""
        self.spend(matrix.nrows() * matrix.ncols() * costs.PYTHON_STEP)
        entries, common = matrix.entries(), fmpz(1)
        for denominator in {entry.q for entry in entries}:
            self.spend(costs.multiplication(common.bit_length() + denominator.bit_length()))
            common = common.lcm(denominator)
        return int(common.bit_length() + max((x.p.bit_length() for x in entries), default=0))

    def product(self, left: fmpq_mat, *factors: fmpq_mat) -> fmpq_mat:
        for right in factors:
            bits = self.height(left) + self.height(right)
            self.spend(costs.exact_product(left.nrows(), left.ncols(), right.ncols(), bits))
            left = left * right
        return left

    def total(self, matrices: Sequence[fmpq_mat]) -> fmpq_mat:
        result = matrices[0]
        for matrix in matrices[1:]:
            bits = self.height(result) + self.height(matrix)
            self.spend(costs.reductions(matrix.nrows() * matrix.ncols(), bits))
            result = result + matrix
        return result

    def scaled(self, matrix: fmpq_mat, factor: fmpq) -> fmpq_mat:
        bits = self.height(matrix) + int(factor.height_bits())
        self.spend(costs.reductions(matrix.nrows() * matrix.ncols(), bits))
        return matrix * factor

    def _spend_on_elimination(self, matrix: fmpq_mat) -> None:
        self.spend(costs.elimination(matrix.nrows(), matrix.ncols(), self.height(matrix)))

    def pivots(self, matrix: fmpq_mat) -> list[int]:
        """The first columns that span the others."""
        self._spend_on_elimination(matrix)
        echelon, rank = matrix.rref()
        return [next(j for j, x in enumerate(row) if x) for row in echelon.tolist()[:rank]]

    def inverse(self, matrix: fmpq_mat, name: str) -> fmpq_mat:
        self._spend_on_elimination(matrix)
        try:
            return matrix.inv()
        except ZeroDivisionError:
            raise Rejected(f"cone: {name} is singular") from None

    def is_semidefinite(self, matrix: fmpq_mat) -> bool:
        """Symmetric, and det(x + M) has no negative coefficient, so no positive root."""
        self._spend_on_elimination(matrix)
        return bool(matrix == matrix.transpose() and min((-matrix).charpoly().coeffs()) >= 0)

    def ball_product(self, *factors: fmpq_mat | arb_mat) -> arb_mat:
        left = arb_mat(factors[0])
        for right in factors[1:]:
            self.spend(costs.ball_product(left.nrows(), left.ncols(), right.ncols()))
            left = left * arb_mat(right)
        return left

    def top_eigenvalue(self, matrix: arb_mat, squarings: int) -> tuple[fmpq, fmpq]:
        """Bounds on ρ, for eigenvalues known to be real and ≥ 0: ρ^N ≤ tr M^N ≤ nρ^N."""
        for _ in range(squarings):
            matrix = self.ball_product(matrix, matrix)
        trace = matrix.trace()
        low, high = (trace / matrix.nrows()).lower(), trace.abs_upper()
        low = low if low > 0 else arb(0)
        for _ in range(squarings):
            low, high = low.sqrt(), high.sqrt()
        return lower(low), upper(high)

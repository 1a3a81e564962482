"""The Lorentz cone, whose states are the ellipsoid {x : xJxᵀ ≥ 0, xβ = 1}.

Inputs: the form J, and a multiplier λ_σ for each symbol.
Shows: each A_σ keeps the cone, and μ_k ≤ the top singular value of A^k on β⊥. Proof: "Cones".
"""

from flint import arb, arb_mat, fmpq, fmpq_mat

from ..arithmetic.rounding import lower, root_up
from ..inputs.parsing import Node
from .algebra import Algebra, Dense, require


class LorentzCone:
    def __init__(self, model: Dense, node: Node, algebra: Algebra) -> None:
        fields = node.fields("kind", "form", "multipliers")
        form = fields["form"].matrix(model.size, model.size)
        multipliers = fields["multipliers"].vector(len(model.matrices))
        self._algebra = algebra
        final, product = model.final, algebra.product

        inverse = algebra.inverse(form, "J")
        scale = product(final.transpose(), inverse, final)[0, 0]
        require(scale > 0, "βᵀJ⁻¹β is not positive")
        # Where β = e₀ and J = diag(1, −1, …), the centre is e₀, and each metric diag(0, 1, …).
        self._centre = product(final.transpose(), inverse) / scale
        self._row_metric = product(final, final.transpose()) - form * scale
        self._column_metric = product(self._centre.transpose(), self._centre) - inverse / scale
        require(algebra.is_semidefinite(self._row_metric), "J is not symmetric and negative on β⊥")

        start = product(model.initial, form, model.initial.transpose())[0, 0]
        require(start >= 0, "α is outside the cone of states")
        for matrix, multiplier in zip(model.matrices, multipliers, strict=True):
            require(multiplier >= 0, "a multiplier is negative")
            image = product(matrix, form, matrix.transpose())
            slack = algebra.total([image, algebra.scaled(form, -multiplier)])
            require(algebra.is_semidefinite(slack), "a symbol leads out of the cone")
            # The form cannot tell the cone from its negative; A_σβ ∈ K does.
            middle, square = self._middle_and_square(product(matrix, final))
            require(middle >= 0 and middle**2 >= square, "a symbol fails the test of orientation")

    def _middle_and_square(self, vector: fmpq_mat) -> tuple[fmpq, fmpq]:
        """Over the states, x·v ranges through middle ± √square."""
        square = self._algebra.product(vector.transpose(), self._column_metric, vector)
        return self._algebra.product(self._centre, vector)[0, 0], square[0, 0]

    def support(self, vector: fmpq_mat) -> tuple[fmpq, fmpq]:
        middle, square = self._middle_and_square(vector)
        return middle + lower(arb(square).sqrt()), middle + root_up(square)

    def contraction(self, power: fmpq_mat | arb_mat, hint: Node) -> fmpq:
        if not hint.is_null:
            hint.fail("a Lorentz cone takes no hint")
        return euclidean_norm(power, self._row_metric, self._column_metric, self._algebra)


def euclidean_norm(
    power: fmpq_mat | arb_mat, row_metric: fmpq_mat, column_metric: fmpq_mat, algebra: Algebra
) -> fmpq:
    """An upper bound on the largest singular value of A^k on β⊥, in the rows' metric."""
    gram = algebra.ball_product(power, row_metric, power.transpose(), column_metric)
    # γ_β, the one exact power, gets ten digits; the rest get three.
    return root_up(algebra.top_eigenvalue(gram, 36 if isinstance(power, fmpq_mat) else 12)[1])

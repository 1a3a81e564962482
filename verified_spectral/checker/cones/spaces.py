"""From the certificate's model to the equivalent one on which a cone lives.

Inputs: the rows `forward` and `backward`, which span invariant spaces.
Shows: α′A′_wβ′ = αA_wβ for every word. Proof: "Cones".
"""

from flint import fmpq_mat

from ..inputs.parsing import Node
from .algebra import Algebra, Dense, require


def verify_space(model: Dense, space: Node, algebra: Algebra) -> Dense:
    """Restricts the model to the span of `forward`, then to the span of `backward`."""
    fields = space.fields(optional=("forward", "backward"))
    if not fields["forward"].is_null:
        model = restricted(model, fields["forward"].matrix(None, model.size), algebra)
    if not fields["backward"].is_null:
        vectors = fields["backward"].matrix(None, model.size)
        model = restricted(model.mirrored(), vectors, algebra).mirrored()
    return model


def restricted(model: Dense, rows: fmpq_mat, algebra: Algebra) -> Dense:
    """The model with α = α′F, FA_σ = A′_σF and β′ = Fβ, so that α′A′_wβ′ = αA_wβ."""
    pivots = algebra.pivots(rows)
    require(0 < len(pivots) == rows.nrows(), "a space needs one or more independent vectors")

    def at_pivots(matrix: fmpq_mat) -> fmpq_mat:
        return fmpq_mat([[row[pivot] for pivot in pivots] for row in matrix.tolist()])

    inverse = algebra.inverse(at_pivots(rows), "a space's basis")

    def coordinates(vectors: fmpq_mat) -> fmpq_mat:
        found = algebra.product(at_pivots(vectors), inverse)
        spanned = rows.nrows() == rows.ncols() or algebra.product(found, rows) == vectors
        require(spanned, "the model leaves the space that should hold it")
        return found

    matrices = tuple(coordinates(algebra.product(rows, matrix)) for matrix in model.matrices)
    return Dense(coordinates(model.initial), algebra.product(rows, model.final), matrices)

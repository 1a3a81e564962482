"""From the certificate's model to the equivalent one on which a cone lives.

Inputs: the rows `forward` and `backward`, which span invariant spaces.
Shows: α′A′_wβ′ = αA_wβ for every word. Proof: "Cones".
"""

from flint import arb, fmpq, fmpq_mat

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..inputs.model import Model
from ..inputs.parsing import Node
from ..mixing.geometry import Geometry
from .algebra import Algebra, Dense, column, require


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


def in_coordinates(geometry: Geometry, states: Node, budget: Budget) -> tuple[Model, fmpq]:
    """The model of `geometry` in the basis of the rows `states`, where β = 1; and K ≥ ‖state‖₁."""
    model, algebra = geometry.model, Algebra(budget)
    algebra.spend(costs.dense_model(len(model.alphabet), model.states))
    rows = states.matrix(model.states, model.states)
    changed = restricted(Dense.of(model), rows, algebra)
    require(changed.final == column([1] * model.states), "a row x of `states` has xβ ≠ 1")
    # The coordinates x·e of a state sum to 1, so ‖state‖₁ is 1 plus twice their negative parts.
    state_norm = fmpq(1)
    for effect in algebra.inverse(rows, "`states`").transpose().tolist():
        size = geometry.beta_norm([arb(entry) for entry in effect])
        rest = [size * arb(final) - entry for final, entry in zip(model.final, effect, strict=True)]
        state_norm += 2 * max(geometry.beta_norm(rest) - size, fmpq(0))
    return changed.named_like(model), state_norm

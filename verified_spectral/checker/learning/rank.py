"""The number of states that a model really needs, bounded from above.

Inputs: rows F and B, whose invariant spans hold α and β.
Shows: every Hankel block has at most the rank of FBᵀ. Proof: "The rank".
"""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat, fmpz

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..inputs.model import Model
from ..inputs.parsing import Node, Rejected

PURPOSE = "the rank of the model"


def rank_bound(model: Model, forward: Node, backward: Node, budget: Budget) -> int:
    """A bound on the rank of every Hankel block, from spaces that hold all αA_w and all A_wβ."""
    if forward.is_null and backward.is_null:
        return model.states
    budget.spend(costs.dense_model(len(model.alphabet), model.states), PURPOSE)
    matrices = [model.dense(entries) for entries in model.transitions]
    rows = _invariant_rows(forward, model.initial, matrices, budget)
    columns = _invariant_rows(backward, model.final, [m.transpose() for m in matrices], budget)
    return max(1, int((rows * columns.transpose()).rank()))


def _invariant_rows(
    witness: Node, start: Sequence[fmpq], matrices: Sequence[fmpq_mat], budget: Budget
) -> fmpq_mat:
    """Rows in reduced echelon form, whose span holds `start` and is mapped into itself."""
    states = len(start)
    span = witness.matrix(None, states)
    if not 1 <= span.nrows() <= states:
        witness.fail(f"expected 1 to {states} rows")
    height, work = max(entry.height_bits() for entry in span.entries()), 0
    for matrix in (span, *matrices):
        # A common denominator can be far larger than the witness, so check it as it grows.
        common = fmpz(1)
        for denominator in {entry.q for entry in matrix.entries()}:
            common = common.lcm(denominator)
            bits = height + int(common.bit_length())
            work = max(work, costs.invariant_span(len(matrices), states, bits))
            budget.require(work, PURPOSE)
    budget.spend(work, PURPOSE)
    # Reading a vector at the pivots gives its coordinates, if it is in the span at all.
    pivots = fmpq_mat(states, span.nrows())
    for index, entries in enumerate(span.tolist()):
        pivots[next((j for j, entry in enumerate(entries) if entry), 0), index] = 1
    for image in (fmpq_mat([list(start)]), *(span * matrix for matrix in matrices)):
        if image * pivots * span != image:
            raise Rejected(f"{witness.place}: its span is not invariant")
    return span

"""A polyhedral cone, whose states are the convex hull of the rows of V.

Inputs: V, a ≥ 0 with α = aV, and M_σ ≥ 0 with VA_σ = M_σV.
Shows: each A_σ keeps the cone, and μ_k ≤ max ½‖(v_i − v_j)A^k‖_β,*. Proof: "Cones".
"""

from itertools import combinations
from operator import sub

from flint import arb_mat, fmpq, fmpq_mat

from ..arithmetic import costs
from ..inputs.parsing import Node
from .algebra import Algebra, Dense, column, require
from .spaces import restricted

_FIXED_POINT = 2**64


class PolyhedralCone:
    def __init__(self, model: Dense, node: Node, algebra: Algebra) -> None:
        fields = node.fields("kind", "states", optional=("initial", "multipliers"))
        self._algebra = algebra
        self._states = states = fields["states"].matrix(None, model.size)
        self._inverses: dict[tuple[int, ...], fmpq_mat] = {}
        count = states.nrows()
        require(len(algebra.pivots(states)) == model.size, "the states do not span the space")
        if fields["initial"].is_null and fields["multipliers"].is_null:
            lifted = restricted(model, states, algebra)
        else:
            nodes = fields["multipliers"].items(len(model.matrices))
            lifted = Dense(
                column(fields["initial"].vector(count)).transpose(),
                algebra.product(states, model.final),
                tuple(item.matrix(count, count) for item in nodes),
            )
            require(algebra.product(lifted.initial, states) == model.initial, "α is not aV")
            for matrix, multipliers in zip(model.matrices, lifted.matrices, strict=True):
                images = algebra.product(states, matrix)
                require(algebra.product(multipliers, states) == images, "VA_σ is not M_σV")
        require(lifted.final == column([1] * count), "a state x does not have xβ = 1")
        require(min(lifted.initial.entries()) >= 0, "α is outside the cone of states")
        for multipliers in lifted.matrices:
            require(min(multipliers.entries()) >= 0, "a symbol leads out of the cone")
        self.probabilistic = lifted

    def support(self, vector: fmpq_mat) -> tuple[fmpq, fmpq]:
        largest = max(self._algebra.product(self._states, vector).entries())
        return largest, largest

    def contraction(self, power: fmpq_mat | arb_mat, hint: Node) -> fmpq:
        """max over pairs of ½‖c‖₁, where cV = (v_i − v_j)A^k and c lives on one of the frames."""
        count = self._states.nrows()
        self._algebra.spend(count**2 * costs.PYTHON_STEP)
        bounds = [fmpq(1)] * (count * (count - 1) // 2)
        for frame in hint.items():
            inverse = self._inverse(tuple(x.integer(0, count - 1) for x in frame.items()))
            size = inverse.ncols()
            if isinstance(power, fmpq_mat):
                exact = self._algebra.product(self._states, power, inverse)
                self._algebra.spend(
                    count**2 * size * costs.multiplication(self._algebra.height(exact))
                )
                numerators, unit = exact.numer_denom()
                entries, error = numerators.entries(), 0
            else:
                balls = self._algebra.ball_product(self._states, power, inverse) * _FIXED_POINT
                if not all(x.rad() < 1 and abs(x) < _FIXED_POINT**2 for x in balls.entries()):
                    continue
                # The radius and the floor each move an entry by less than 1, in both rows.
                entries = [x.mid().floor().unique_fmpz() for x in balls.entries()]
                unit, error = _FIXED_POINT, 4 * size
            self._algebra.spend(costs.row_distances(count, size))
            rows = [list(map(int, entries[i * size : (i + 1) * size])) for i in range(count)]
            distances = (sum(map(abs, map(sub, x, y))) for x, y in combinations(rows, 2))
            bounds = [
                min(bound, fmpq(distance + error, 2 * unit))
                for bound, distance in zip(bounds, distances, strict=True)
            ]
        return max(bounds, default=fmpq(0))

    def _inverse(self, frame: tuple[int, ...]) -> fmpq_mat:
        """W with WV_F = I, so that any row y is (yW)V_F."""
        if frame not in self._inverses:
            algebra, size = self._algebra, self._states.ncols()
            require(len(frame) >= size, "a frame has too few states")
            algebra.spend(len(frame) * size * costs.PYTHON_STEP)
            chosen = fmpq_mat([[self._states[i, j] for j in range(size)] for i in frame])
            if len(frame) == size:
                self._inverses[frame] = algebra.inverse(chosen, "a frame")
            else:
                gram = algebra.inverse(algebra.product(chosen.transpose(), chosen), "a frame")
                self._inverses[frame] = algebra.product(gram, chosen.transpose())
        return self._inverses[frame]

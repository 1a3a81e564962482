"""The `moment` radius: Markov's inequality on an even moment. Weights may have any sign.

Inputs: an automaton with β = 1 whose states have ‖x‖₁ ≤ K, its Poisson solution, and a shape S.
Shows: E‖Ĥ − H̄_t‖₂^m ≤ (x/t)^m from any start, where x solves (4). Proof: "The moment radius".
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb, factorial, isqrt, prod
from operator import mul

import numpy as np
from flint import arb, arb_mat, arb_poly, fmpq

from ..arithmetic import costs
from ..arithmetic.balls import largest
from ..arithmetic.rounding import least, upper
from ..cones import in_coordinates
from ..inputs.parsing import Node, Rejected
from .increments import Squares, charged_table, frobenius_squares
from .poisson import Poisson
from .rule import Bound, Inputs
from .shape import SHAPE_BITS, ShapedBlocks, parse_shape
from .windows import Edges, Integers, Labels

MAX_ORDER = 64
PURPOSE = "the moment radius"
# This margin lets a checker that rounds in another way accept what this one derives.
WIDENING = 1 + fmpq(1, 2**20)
# The recursion's numbers are multiples of 1/_UNIT, rounded up.
_UNIT = 2**64
# x is found to within this part of itself.
_RESOLUTION = 2**30


@dataclass(frozen=True)
class Moment(Bound):
    # For each order m, the spread s of the Gaussian limit.
    spreads: Mapping[int, fmpq]
    # κ̄_j from j = 3 on, and B_j from j = 0 on.
    cumulants: Sequence[fmpq]
    ends: Sequence[fmpq]

    def root(self, order: int, length: int) -> fmpq:
        """An x with E‖Ĥ − H̄_t‖₂^m ≤ (x/t)^m, for m = `order` and t = `length`."""
        cumulants = self.spreads[order] / 2, *self.cumulants
        exponent = [arb(0), arb(2 * self.ends[1]), *(arb(length * value) for value in cumulants)]
        slopes, series = [j * value for j, value in enumerate(exponent[: order + 1])], [arb(1)]
        for k in range(1, order + 1):
            series.append(sum(map(mul, slopes[k:0:-1], series), arb(0)) / k)
        main = sum(map(mul, self.ends[order::-1], series), arb(0))
        lower_powers = [self.ends[order - k] / factorial(k) for k in range(order)]
        excess = arb_poly([*(-value for value in lower_powers), fmpq(1, factorial(order))]) - main
        base = upper((main * factorial(order)).root(order))
        start = arb(base / _RESOLUTION)
        steps = least(lambda k: bool(excess(start * (_RESOLUTION + k)) > 0))
        if steps is None:
            raise Rejected("witnesses.moment: it leads to a number that cannot be bounded")
        return base * fmpq(_RESOLUTION + steps, _RESOLUTION)

    def radius(self, length: int, delta: fmpq) -> fmpq:
        radii = (self.root(m, length) * upper(arb(1 / delta).root(m)) for m in self.spreads)
        return min(radii) / length * WIDENING

    def any_start_radius(self, length: int, delta: fmpq) -> fmpq:
        return self.radius(length, delta)


class MomentChain:
    """The chain Z of a witness, with its exact Poisson solution. This spends all the work."""

    def __init__(
        self, inputs: Inputs, states: Node, solution: Node, highest: int, *, shaped: bool
    ) -> None:
        """`states` and `solution` are fields of the witness, and `highest` its last order."""
        model, block, budget = inputs.geometry.probabilistic, inputs.query.block, inputs.budget
        self.state_norm = fmpq(1)
        if not states.is_null:
            model, self.state_norm = in_coordinates(inputs.geometry, states, budget)
        if model is None:
            raise Rejected(f"{states.place}: it is needed, as no probabilistic automaton is shown")
        labels, poisson = inputs.labels or Labels.plain(model), inputs.poisson
        if not solution.is_null or poisson is None or poisson.model is not model:
            observed = labels.observed(model, block.symbols)
            poisson = Poisson(model, block, solution, budget, observed=observed)
        self.poisson = poisson = poisson.exact(budget)
        bits = SHAPE_BITS if shaped else None
        self.table, self.chain = charged_table(poisson, labels, budget, PURPOSE, bits)
        self.edges = self.chain.edges()
        sizes = largest(poisson.potential.entries()), max(map(abs, self.edges.expect(1)))
        growth = int(sizes[0].ceil()).bit_length() + self.table.magnitude_bits - self.table.bits
        growth += block.window * int(sizes[1] // self.edges.scale).bit_length()
        count = len(self.edges.sources)
        budget.spend(costs.moments(count, model.states, block.window, highest, growth), PURPOSE)
        self.blocks = ShapedBlocks(poisson, self.table, self.chain, budget) if shaped else None


def derive_moment(inputs: Inputs, witness: Node) -> Moment:
    """The constants of the theorem, for the orders and the shape that `witness` gives."""
    fields = witness.fields("orders", optional=("shape", "poisson", "states"))
    orders = [item.integer(2, MAX_ORDER) for item in fields["orders"].items()]
    if not orders or orders != sorted(set(orders)) or any(order % 2 for order in orders):
        fields["orders"].fail("expected one or more even numbers, in increasing order")
    shaped = not fields["shape"].is_null
    found = MomentChain(inputs, fields["states"], fields["poisson"], orders[-1], shaped=shaped)
    solver = _Solver(found.poisson, found.edges)
    if found.blocks:
        squares, row_sums = found.blocks.measure(parse_shape(fields["shape"], inputs.query.block))
        increments = _norms(squares, squares.edges)
        spreads = {order: gaussian_spread(row_sums, order) for order in orders}
    else:
        squares = frobenius_squares(found.table, found.chain)
        increments = _norms(squares, squares.edges)
        _, trace = solver.solve(solver.expect(increments * increments // _UNIT + 1))
        spreads = dict.fromkeys(orders, fmpq(trace, _UNIT))
    psi, cumulants = _recursion(solver, increments, max(spreads.values()), orders[-1])
    powers = _powers(np.full(len(psi[0]), _UNIT, object), _norms(squares, squares.pairs), len(psi))
    ends = [fmpq(max(_convolved(powers, psi, j)), _UNIT**2) for j in range(1, len(psi))]
    return Moment(
        spreads,
        tuple(fmpq(value, _UNIT) for value in cumulants[3:]),
        (fmpq(1), *(found.state_norm * end for end in ends)),
    )


def gaussian_spread(weights: Sequence[fmpq], order: int) -> fmpq:
    """s = (E(Σ a_i·ξ_i²)^(m/2)/(m − 1)!!)^(2/m), for these `weights` a_i > 0 and m = `order`."""
    half, balls = order // 2, [arb(weight) for weight in weights]
    cumulants = [2**i * factorial(i) * sum(a ** (i + 1) for a in balls) for i in range(half)]
    moments = [arb(1)]
    for j in range(half):
        terms = (comb(j, i) * cumulants[i] * moments[j - i] for i in range(j + 1))
        moments.append(sum(terms, arb(0)))
    return upper((moments[half] / prod(range(1, order, 2))).root(half))


class _Solver:
    """Poisson's equation on Z, with every coefficient replaced by a bound on its absolute value."""

    def __init__(self, poisson: Poisson, edges: Edges) -> None:
        def sizes(matrix: arb_mat) -> Integers:
            scaled = [int((largest([entry]) * edges.scale).ceil()) for entry in matrix.entries()]
            return np.array(scaled, dtype=object).reshape(matrix.nrows(), -1)

        self.edges, self._window = edges, poisson.block.window
        self._stationary, self._potential = sizes(poisson.stationary)[0], sizes(poisson.potential)

    def expect(self, values: Integers) -> Integers:
        """Σ_e |P_e|·value over each pair's edges."""
        totals: Integers = self.edges.expect(values) // self.edges.scale + 1
        return totals

    def solve(self, values: Integers) -> tuple[Integers, int]:
        """𝒢̄u and π̄(u), of the non-negative function u of the pairs that has these `values`."""
        edges, total = self.edges, np.zeros_like(values)
        for _ in range(self._window - 1):
            total += values
            values = self.expect(values[edges.targets])
        # The context is now forgotten, so any pair with a state speaks for that state.
        by_state = np.zeros(len(self._stationary), dtype=object)
        by_state[edges.hidden] = values
        total += (self._potential @ by_state // edges.scale + 1)[edges.hidden]
        return total, self._stationary @ by_state // edges.scale + 1


def _recursion(
    solver: _Solver, increments: Integers, spread: fmpq, highest: int
) -> tuple[list[Integers], list[int]]:
    """ψ̄_j and κ̄_j of (3), for j up to `highest`."""
    edges = solver.edges
    powers = _powers(edges.probabilities, increments, highest + 1)
    psi = [np.full(len(edges.hidden), value, dtype=object) for value in (_UNIT, 0)]
    ahead, cumulants = [values[edges.targets] for values in psi], [0, 0]
    for j in range(2, highest + 1):
        stepped = edges.total(_convolved(powers[1:], ahead, j - 1))
        earlier = sum(cumulants[i] * psi[j - i] for i in range(2, j - 1))
        solution, mean = solver.solve(stepped // edges.scale + earlier // _UNIT + 2)
        psi.append(solution)
        ahead.append(solution[edges.targets])
        cumulants.append(mean if j > 2 else int((spread * _UNIT / 2).ceil()))
    return psi, cumulants


def _norms(squares: Squares, values: Integers) -> Integers:
    """An upper bound on the norm that each of the rounded squares `values` stands for."""
    roots = np.array([isqrt(int(value)) + 1 for value in values], dtype=object)
    norms: Integers = roots * _UNIT // 2**squares.bits + 1 + int((squares.slack * _UNIT).ceil())
    return norms


def _powers(first: Integers, norms: Integers, count: int) -> list[Integers]:
    """first·norm^i/i! for each i below `count`, in the unit of `first`."""
    powers = [first]
    for i in range(1, count):
        powers.append(powers[-1] * norms // (i * _UNIT) + 1)
    return powers


def _convolved(left: Sequence[Integers], right: Sequence[Integers], degree: int) -> Integers:
    """A coefficient of the product of two series."""
    return sum((left[i] * right[degree - i] for i in range(degree)), left[degree] * right[0])

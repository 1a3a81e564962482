"""The moment radius's shape: a Euclidean norm ‖SX‖ of blocks that is close to the spectral one.

Inputs: integer matrices Y and S with a scale, and an exact Poisson solution.
Shows: ‖X‖₂ ≤ ‖SX‖ for every block; bounds on each ‖SD‖ and ‖Sg‖, and on the rows of SΣSᵀ.
Proof: "The shape".
"""

from dataclasses import dataclass

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import root_up
from ..inputs.basis import Block
from ..inputs.parsing import Node, Rejected
from .backward import Backward
from .increments import IncrementTable, Squares, nearest
from .poisson import Poisson
from .windows import Integers, WindowChain

# The bits of the table of increments. Its errors count up to d^1.5 times in the row sums.
SHAPE_BITS = 48
MAX_SCALE = 2**32
# Of an entry of Y or S, after division by the scale.
MAX_ENTRY = 2**10
_PURPOSE = "the moment radius's shape"


@dataclass(frozen=True)
class Shape:
    """S is `matrix`/`scale`."""

    matrix: Integers
    scale: int


def parse_shape(node: Node, block: Block) -> Shape:
    """Reads Y and S, and verifies that ‖X‖₂ ≤ ‖SX‖ for every X of the size of `block`."""
    fields = node.fields("scale", "Y", "S")
    scale, size = fields["scale"].integer(1, MAX_SCALE), block.entries
    form, matrix = (
        np.array(fields[k].integer_matrix(size, MAX_ENTRY * scale), object) for k in "YS"
    )
    by_index = form.reshape((len(block.prefixes), len(block.suffixes)) * 2)
    if (form != form.T).any() or (by_index != -by_index.swapaxes(1, 3)).any():
        raise Rejected(f"{fields['Y'].place}: it lacks one of its two symmetries")
    unit, exact = np.identity(size, dtype=object), _flint(matrix)
    excess = _array(exact * _flint(scale * unit + form) * exact.transpose()) - scale**3 * unit
    if (2 * excess.diagonal() < abs(excess).sum(axis=1)).any():
        raise Rejected(f"{fields['S'].place}: S(I + Y)Sᵀ − I is not diagonally dominant")
    return Shape(matrix, scale)


class ShapedBlocks:
    """The blocks g(z) of the pairs and f(x) = φ(x) − h of the windows, so that D = f + g′ − g."""

    def __init__(
        self, poisson: Poisson, table: IncrementTable, chain: WindowChain, budget: Budget
    ) -> None:
        """Spends from `budget` the work of `parse_shape` and of `measure`."""
        self._poisson, self._table, self._chain = poisson, table, chain
        steps, bits = chain.steps(), table.magnitude_bits
        products = sum(len(m.entered) * (len(chain.hidden[c]) + len(m.entered)) for c, m in steps)
        sizes = poisson.block.entries, len(poisson.words), chain.size, len(steps), products
        self.work = costs.shape(*sizes, bits)
        budget.spend(self.work, _PURPOSE)
        # The backward vectors of the mirrored automaton, started from p, are the rows pA_x.
        mirrored = [{(j, i): w for (i, j), w in each.items()} for each in poisson.model.transitions]
        windows = [(moves.label, *reversed(context)) for context, moves in steps]
        forward = Backward(mirrored, poisson.stationary.entries(), windows, budget)
        # The stationary weight of each window with each state that it enters.
        self._weights = [
            [nearest(forward[window][state, 0] * 2**bits) for state in moves.entered]
            for window, (_, moves) in zip(windows, steps, strict=True)
        ]

    def measure(self, shape: Shape) -> tuple[Squares, list[fmpq]]:
        """The squares of ‖SD‖ and ‖Sg‖, and upper bounds on the absolute row sums of SΣSᵀ."""
        table, chain = self._table, self._chain
        pairs, windows = self._images(shape)
        pair_squares = (pairs * pairs).sum(axis=1)
        edge_squares, sums = [], []
        for (context, moves), window, weights in zip(
            chain.steps(), windows, self._weights, strict=True
        ):
            first, entered = chain.first[context], chain.entered(context, moves)
            before = _flint(pairs[first : first + len(chain.hidden[context])])
            after = _flint(pairs[entered] + window)
            products = _array(before * after.transpose())[moves.starts, moves.ends]
            after_squares = _array(after * after.transpose()).diagonal()[moves.ends]
            edge_squares.append(pair_squares[first + moves.starts] + after_squares - 2 * products)
            sums.append(2 * _array(fmpz_mat([weights]) * after)[0] - sum(weights) * window)
        # Σ is the symmetric part of Σ_x f(x)·Σ_q′ weight·(f(x) + 2g(z′))ᵀ.
        half = _array(_flint(windows.T) * _flint(np.array(sums) >> table.magnitude_bits))
        row_sums = [fmpq(total, 2 * 4**table.bits) for total in abs(half + half.T).sum(axis=1)]

        root = root_up(fmpq(len(row_sums)))
        # The table's error grows by at most ‖S‖_F, and each of three images is rounded down.
        size = root_up(fmpq((shape.matrix * shape.matrix).sum())) / shape.scale
        slack = size * table.slack + 3 * root / 2**table.bits
        squares = Squares(np.concatenate(edge_squares), pair_squares, table.bits, slack)
        error = root * self._covariance_error(squares, root)
        return squares, [total + error for total in row_sums]

    def _images(self, shape: Shape) -> tuple[Integers, Integers]:
        """Sg(z) for each pair and Sf(x) for each window, rounded down to the table's unit."""
        poisson, table, chain = self._poisson, self._table, self._chain
        block, shift = poisson.block, (poisson.block.window - 1) * table.centres
        rows = [table(context, hidden) - shift for context, hidden in chain.hidden.items()]
        for context, moves in chain.steps():
            window, state = (*context, moves.label), moves.entered[:1]
            rows.append(table(window, state) - table(window[1:], state) - table.centres)
        # The entries that hold one word are equal, so their columns of S add up.
        by_word = np.zeros((len(poisson.words), block.entries), dtype=object)
        words = [poisson.column[u + v] for u in block.prefixes for v in block.suffixes]
        np.add.at(by_word, words, shape.matrix.T)
        images = _array(_flint(np.concatenate(rows)) * _flint(by_word)) // shape.scale
        return images[: chain.size], images[chain.size :]

    def _covariance_error(self, squares: Squares, root: fmpq) -> fmpq:
        """In Frobenius norm, from the errors of the images, the weights and the rounded sums."""
        # This is at least ‖Sf‖ + 2‖Sg‖, for the exact blocks and for the rounded ones.
        size = squares.norm(squares.edges.max()) + 4 * squares.norm(squares.pairs.max())
        weights = [weight for each in self._weights for weight in each]
        unit = fmpq(1, 2**self._table.magnitude_bits)
        mass = (sum(map(abs, weights)) + len(weights)) * unit
        rounding = len(weights) * (unit * size + root / 2**squares.bits)
        return size * (4 * squares.slack * mass + rounding)


def _flint(matrix: Integers) -> fmpz_mat:
    return fmpz_mat(*matrix.shape, matrix.ravel().tolist())


def _array(matrix: fmpz_mat) -> Integers:
    entries = np.fromiter(map(fmpz.__int__, matrix.entries()), dtype=object)
    return entries.reshape(matrix.nrows(), matrix.ncols())

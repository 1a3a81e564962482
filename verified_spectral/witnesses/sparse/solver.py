"""Poisson's equation of a large chain, in floats, by the cheapest method that converges."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, gcrotmk, splu

from verified_spectral.checker import Model
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.kernel import float_kernel

# Takes columns r that are consistent, and whether to transpose; returns about (I − A)⁻¹r.
Method = Callable[[FloatArray, bool], FloatArray]

# I − A is singular, so a factorisation takes this much more than the identity.
_SHIFT = 1e-13
_RELAXATION_STEPS = 40
# A method is given up once a round of it divides the residual by less than this.
_LEAST_GAIN = 10
# Factors have dense blocks about as wide as the graph; a square grid is √n wide.
_WIDEST = 2_500
# Up to this many states, even dense factors take only a moment.
_FEW_STATES = 3_000
# Products with one transition that one round of Krylov's method may take, for each column.
_KRYLOV_WORK = 10**9
_KRYLOV_SIZE = 25


class Solver:
    """For a probabilistic automaton with one closed class, which may have a period."""

    def __init__(self, model: Model) -> None:
        self.kernel = float_kernel(model)
        self.transposed = self.kernel.T.tocsr()
        self._methods = self._in_order_of_cost()
        self._method = next(self._methods)
        self.stationary = np.full(model.states, 1 / model.states)
        # Any solution serves, since they differ by multiples of π.
        drift = self.stationary @ self.kernel - self.stationary
        law = self.stationary + self._solve(drift[:, None], transposed=True)[:, 0]
        law = np.maximum(law / law.sum(), 0)
        self.stationary = law / law.sum()

    def potentials(self, columns: FloatArray) -> FloatArray:
        """For each of the `columns` y, a g with (I − A)g = y − πy."""
        solution = self._solve(columns, transposed=False)
        centred: FloatArray = solution - self.stationary @ solution
        return centred

    def row_potential(self, row: FloatArray) -> FloatArray:
        """Σ_k `row`·A^k, for a row that sums to 0."""
        solution = self._solve(row[:, None], transposed=True)[:, 0]
        centred: FloatArray = solution - self.stationary * solution.sum()
        return centred

    def _solve(self, columns: FloatArray, *, transposed: bool) -> FloatArray:
        matrix = self.transposed if transposed else self.kernel

        def consistent(values: FloatArray) -> FloatArray:
            law = self.stationary
            mean: FloatArray = np.outer(law, values.sum(axis=0)) if transposed else law @ values
            return values - mean

        def size(values: FloatArray) -> float:
            return float(np.abs(values).sum() if transposed else np.abs(values).max())

        solution, residual = np.zeros_like(columns), consistent(columns)
        # Below this, what is left of a residual is rounding.
        while size(residual) > (floor := 1e-13 * size(columns) + 2e-15 * size(solution)):
            with np.errstate(all="ignore"):
                # Taking a mean leaves its own rounding, on which Krylov's method would stall.
                trial = solution + self._method(consistent(residual), transposed)
                left = consistent(columns + matrix @ trial - trial)
            has_stalled = not size(left) * _LEAST_GAIN < size(residual)
            if size(left) < size(residual):
                solution, residual = trial, left
            if has_stalled and (size(residual) < 1_000 * floor or not self._next_method()):
                break
        return solution

    def _next_method(self) -> bool:
        method = next(self._methods, None)
        self._method = method or self._method
        return method is not None

    def _in_order_of_cost(self) -> Iterator[Method]:
        yield self._relaxed
        states = self.kernel.shape[0]
        system = (sparse.eye_array(states) * (1 + _SHIFT) - self.kernel).tocsc()
        width, has_hubs = _width(self.kernel + self.transposed)
        is_narrow = width <= 2.5 * states**0.5
        if not is_narrow and states > _FEW_STATES:
            yield _krylov(system)
        if is_narrow or width <= _WIDEST:
            # Minimum degree gives less fill, but can take very long over a hub or a wide graph.
            yield _factorised(system, "MMD_AT_PLUS_A" if is_narrow and not has_hubs else "COLAMD")

    def _relaxed(self, columns: FloatArray, transposed: bool) -> FloatArray:
        """Sums the powers of a lazy chain, which converge even if A has a period."""
        matrix = self.transposed if transposed else self.kernel
        lazy = 0.9 * matrix + 0.1 * sparse.eye_array(matrix.shape[0], format="csr")
        total = columns.copy()
        for _ in range(_RELAXATION_STEPS):
            columns = lazy @ columns
            total += columns
        return 0.9 * total


def _width(graph: sparse.csr_array) -> tuple[int, bool]:
    """The bandwidth of a symmetric `graph` without its hubs, and whether it has any."""
    degrees = np.diff(graph.indptr)
    plain = np.flatnonzero(degrees <= 20 * degrees.mean())
    graph = graph[plain][:, plain]
    place = np.argsort(reverse_cuthill_mckee(graph, symmetric_mode=True))
    sources, targets = graph.nonzero()
    return int(np.abs(place[sources] - place[targets]).max(initial=0)), len(plain) < len(degrees)


def _factorised(system: sparse.csc_array, ordering: str) -> Method:
    # The diagonal dominates, so no pivot is needed.
    factors = splu(system, ordering, diag_pivot_thresh=0, options={"SymmetricMode": True})
    return lambda columns, transposed: factors.solve(columns, "T" if transposed else "N")


def _krylov(system: sparse.csc_array) -> Method:
    """Preconditioned by a sweep of Gauss–Seidel in each direction."""
    # An absorbing state has next to nothing on the diagonal.
    diagonal = np.maximum(system.diagonal(), 1e-6)
    sweeps = [
        _factorised((triangle + sparse.diags_array(diagonal)).tocsc(), "NATURAL")
        for triangle in (sparse.tril(system, -1), sparse.triu(system, 1))
    ]
    cycles = max(4, _KRYLOV_WORK // (_KRYLOV_SIZE * (3 * system.nnz + 10**4)))

    def method(columns: FloatArray, transposed: bool) -> FloatArray:
        first, second = sweeps[::-1] if transposed else sweeps
        swept = LinearOperator(
            system.shape, lambda x: second(diagonal * first(x, transposed), transposed), dtype=float
        )
        matrix = system.T if transposed else system
        solved = (
            gcrotmk(matrix, column, rtol=1e-7, maxiter=cycles, M=swept, m=_KRYLOV_SIZE, k=10)[0]
            for column in columns.T
        )
        return np.column_stack(list(solved))

    return method

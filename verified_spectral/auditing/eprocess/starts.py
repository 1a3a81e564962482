"""Bounds that hold for every start at once, so that one filter can stand for all of them."""

from dataclasses import replace

import numpy as np
from flint import fmpq, fmpq_mat

from verified_spectral.automata.minimisation import minimise
from verified_spectral.checker.inputs.model import Model
from verified_spectral.common.compiled import compiled
from verified_spectral.common.errors import Inapplicable, InputError
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.trajectories import IndexArray

# With more states than this, the starts are not followed one by one.
MOST_FOLLOWED = 256
# The starts are followed until the bound's sum is within this of 1.
_FORGOTTEN = 1e-3
_MOST_SIGNED_STATES = 64


@compiled
def start_bound(
    firsts: IndexArray,
    sources: IndexArray,
    targets: IndexArray,
    probabilities: FloatArray,
    states: int,
    symbols: IndexArray,
    least: float,
) -> tuple[int, FloatArray]:
    """Reads one or more `symbols`, and bounds each state's probability after them, for any start.

    Returns how many it read. The bound is zero if no start allows them.
    """
    bound = np.zeros(states)
    if states > MOST_FOLLOWED:
        for edge in range(firsts[symbols[0]], firsts[symbols[0] + 1]):
            bound[targets[edge]] = 1.0
        return 1, bound
    # Column i is the law of the state, for the start i.
    laws = np.eye(states)
    for step, symbol in enumerate(symbols):
        following = np.zeros((states, states))
        for edge in range(firsts[symbol], firsts[symbol + 1]):
            for start in range(states):
                following[targets[edge], start] += laws[sources[edge], start] * probabilities[edge]
        masses = following.sum(axis=0)
        for state in range(states):
            for start in range(states):
                share = following[state, start]
                laws[state, start] = max(share / masses[start], least) if share > 0 else 0.0
            bound[state] = laws[state].max()
        if bound.sum() < 1 + _FORGOTTEN:
            return step + 1, bound
    return len(symbols), bound


def on_reachable_states(model: Model, source: str | None) -> tuple[Model, list[fmpq]]:
    """An equivalent model whose states are reached by words, and a bound on each coordinate.

    With P the probabilities of some test words from those states, a start's coordinates are its
    own probabilities of the tests times P⁻¹. Probabilities are from 0 to 1, which bounds them.
    """
    model = minimise(model)
    if model.states > _MOST_SIGNED_STATES:
        cause = f"the e-process takes signed models of at most {_MOST_SIGNED_STATES} states"
        raise Inapplicable(cause, file=source)
    size, matrices = model.states, [model.dense(entries) for entries in model.transitions]
    final = fmpq_mat(size, 1, list(model.final))
    reached = _spanning(fmpq_mat([list(model.initial)]), matrices, final)
    inverse = reached.inv()
    matrices = [reached * matrix * inverse for matrix in matrices]
    ones = fmpq_mat([[1] * size])
    tests = _spanning(ones, [matrix.transpose() for matrix in matrices], None)
    if min((reached * final).entries()) != 1 or min(tests.entries()) < 0:
        raise InputError("the model is not stochastic: a word has a negative weight", file=source)
    # The first test is the empty word, whose probability is exactly 1.
    bounds = [row[0] + sum(max(entry, 0) for entry in row[1:]) for row in tests.inv().tolist()]
    transitions = tuple(
        {(i, j): w for i, row in enumerate(matrix.tolist()) for j, w in enumerate(row) if w}
        for matrix in matrices
    )
    initial = tuple(fmpq(int(state == 0)) for state in range(size))
    return replace(model, initial=initial, final=(fmpq(1),) * size, transitions=transitions), bounds


def _spanning(first: fmpq_mat, matrices: list[fmpq_mat], final: fmpq_mat | None) -> fmpq_mat:
    """A basis of rows `first`·A_w, each as far as can be from the span of those before.

    With `final`, each row is divided by its word's weight, if that is positive.
    """
    size = first.ncols()
    # Multiplying by this takes away a row's part in the span of the chosen rows.
    remainder = fmpq_mat([[int(i == j) for j in range(size)] for i in range(size)])
    chosen: list[fmpq_mat] = []
    candidates = [first]
    while len(chosen) < size:
        row = max(candidates, key=lambda row: max(map(abs, (row * remainder).entries())))
        rest = row * remainder
        pivot = max(range(size), key=lambda column: abs(rest[0, column]))
        column = fmpq_mat(size, 1, [remainder[i, pivot] for i in range(size)])
        remainder -= column * rest / rest[0, pivot]
        chosen.append(row)
        for matrix in matrices:
            following = row * matrix
            weight = 1 if final is None else (following * final)[0, 0]
            candidates.append(following / weight if weight > 0 else following)
    return fmpq_mat([row.entries() for row in chosen])

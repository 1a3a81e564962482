"""The law of the lists in exact rationals, and the way back from the law to the chain."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from flint import fmpq

from verified_spectral.checker.arithmetic.graph import closed_classes
from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.errors import InputError

Vector = Sequence[fmpq]
Matrix = Sequence[Vector]


@dataclass(frozen=True)
class Decomposition:
    """Theorem 1: the transient states and the closed irreducible classes."""

    transient: tuple[int, ...]
    closed_classes: tuple[tuple[int, ...], ...]


def decompose(matrix: Matrix) -> Decomposition:
    classes = closed_classes([[j for j, weight in enumerate(row) if weight] for row in matrix])
    recurrent = {state for members in classes for state in members}
    transient = tuple(state for state in range(len(matrix)) if state not in recurrent)
    return Decomposition(transient, tuple(map(tuple, classes)))


def continuation(matrix: Matrix, items: Word) -> tuple[fmpq, bool]:
    """P(a₂ … a_L | a₁), and whether the walk can then reach a state off the list; O(L³)."""
    if len(set(items)) < len(items):
        return fmpq(0), False
    rows = [[matrix[source][target] for target in items] for source in items]
    for row in rows:
        row.append(1 - sum(row))
    probability = fmpq(1)
    for k in range(len(items) - 1):
        if not rows[k][k + 1]:
            return fmpq(0), False
        leaving = sum(rows[k][k + 1 :])
        step = [weight / leaving for weight in rows[k][k + 1 :]]
        probability *= step[0]
        for row in rows[k + 1 :]:
            if through := row[k]:
                row[k + 1 :] = [w + through * u for w, u in zip(row[k + 1 :], step, strict=True)]
    return probability, not items or rows[-1][-1] > 0


def prefix_probability(initial: Vector, matrix: Matrix, items: Word) -> fmpq:
    """Equation (5)."""
    return initial[items[0]] * continuation(matrix, items)[0] if items else fmpq(1)


def list_probability(initial: Vector, matrix: Matrix, items: Word) -> fmpq:
    """Equation (1)."""
    probability, can_go_on = continuation(matrix, items)
    return fmpq(0) if can_go_on else initial[items[0]] * probability


def complete_lists(initial: Vector, matrix: Matrix) -> Iterator[tuple[Word, fmpq]]:
    """Every list of positive probability, with that probability. There may be n! of them."""
    pending: list[Word] = [(state,) for state, weight in enumerate(initial) if weight]
    while pending:
        items = pending.pop()
        probability, can_go_on = continuation(matrix, items)
        if can_go_on:
            pending += [(*items, state) for state in range(len(matrix)) if state not in items]
        elif probability:
            yield items, initial[items[0]] * probability


def recover(law: Mapping[Word, fmpq], states: int) -> tuple[Vector, Matrix]:
    """Theorem 5, constructively: π_i is the mass of lists that start with i, and π_i P_ij with ij.

    The result has no self-loop, but at a state whose list ends at once, which is absorbing.
    """
    masses = [[fmpq(0)] * states for _ in range(states)]
    for items, probability in law.items():
        masses[items[0]][items[:2][-1]] += probability
    initial = [sum(row, fmpq(0)) for row in masses]
    if 0 in initial:
        cause = f"no list starts at state {initial.index(fmpq(0))}; identification needs π > 0"
        raise InputError(cause, place="law")
    return initial, [[w / total for w in row] for row, total in zip(masses, initial, strict=True)]


def without_self_loops(matrix: Matrix) -> Matrix:
    """Theorem 4: the chain with the same lists in which only absorbing states have a loop."""
    return [
        row if row[i] == 1 else [w / (1 - row[i]) * int(i != j) for j, w in enumerate(row)]
        for i, row in enumerate(matrix)
    ]

"""A small basis on which the long-run process has its full rank.

Exact arithmetic finds the rank, and the least lengths of prefixes and suffixes that reach it.
Floats then choose, among the words that short, a few that make σ_n large.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz

from verified_spectral.automata.minimisation import PRIME, Span, minimise, mirrored
from verified_spectral.checker import Model
from verified_spectral.checker.inputs.limits import MAX_WORD_LENGTH
from verified_spectral.checker.inputs.model import Word, dot
from verified_spectral.common.errors import InputError
from verified_spectral.cones.search.rational import null_rows
from verified_spectral.core.basis import Basis
from verified_spectral.core.matrices import FloatArray, float_arrays

# Symbols × states², since the exact steps are dense.
MOST_WEIGHTS = 1_000_000
_WORDS_A_LENGTH = 1_000
# A word beyond the rank's number also widens the radius, so it must raise σ_n by this factor.
_WORTHWHILE = 1.1


class Completed(NamedTuple):
    # None if the process has no single long-run state, which `certify` then explains.
    basis: Basis | None
    notices: tuple[str, ...] = ()


def stationary_row(model: Model) -> list[fmpq] | None:
    """The only x with xA = x and xβ = 1, exactly."""
    require_small(model)
    step = model.dense(model.kernel).transpose()
    for state in range(model.states):
        step[state, state] -= 1
    fixed = null_rows(step)
    if fixed.nrows() != 1 or not (mass := dot(fixed.entries(), model.final)):
        return None
    return [weight / mass for weight in fixed.entries()]


def require_small(model: Model) -> None:
    if len(model.alphabet) * model.states**2 > MOST_WEIGHTS:
        cause = f"it takes models of at most {MOST_WEIGHTS:,} symbols × states²"
        size = f"this one has {len(model.alphabet):,} symbols and {model.states:,} states"
        raise InputError(f"{cause}, and {size}", place="--complete-basis")


def complete_basis(model: Model, long_run: list[fmpq] | None) -> Completed:
    """For the words' weights from the state `long_run`. U is U′ and its one-symbol extensions."""
    if long_run is None:
        return Completed(None)
    require_small(model)
    process = replace(model, initial=tuple(long_run))
    minimal = minimise(process)
    rank, own_rank = minimal.states, minimise(model).states
    spanning, prime = _spanning_words([minimal, mirrored(minimal)])
    if (longest := max(len(spanning[0][-1]) + 1, len(spanning[1][-1]))) > MAX_WORD_LENGTH:
        raise InputError(
            f"the long-run process has rank {rank}, which only words of {longest} symbols show, "
            f"and the limit is {MAX_WORD_LENGTH}",
            place="--complete-basis",
        )
    # A model with no negative weight is far better scaled than its minimal form.
    floating = process if model.has_probabilistic_form else minimal
    sides = floating, mirrored(floating)
    (forward, rows), (backward, columns) = map(_candidates, sides, spanning)
    # Orthonormal coordinates in which the block of all candidates is diagonal.
    (left, upper), (right, lower) = np.linalg.qr(rows), np.linalg.qr(columns)
    turn, values, back = np.linalg.svd(upper @ lower.T)
    left, right = left @ turn[:, :rank], right @ back[:rank].T
    taken = _independent(right)
    chosen = _enlarged(_independent(left), left @ (right[taken] * values[:rank]).T)
    taken = _enlarged(taken, right @ (left[chosen] * values[:rank]).T)
    inner = _completed([forward[i] for i in chosen], spanning[0], _span(minimal, prime))
    suffixes = _completed(
        [backward[i] for i in taken], spanning[1], _span(mirrored(minimal), prime)
    )
    extended = [(*prefix, symbol) for prefix in inner for symbol in range(len(model.alphabet))]
    basis = Basis(model.alphabet, prefixes=inner + extended, suffixes=[w[::-1] for w in suffixes])
    notice = f"On this basis the long-run process has its full rank, which is exactly {rank}."
    if rank < own_rank:
        notice += (
            f" From its own start the model has rank {own_rank}. The rest fades as the trajectory "
            f"grows, so no basis can keep σ_{own_rank} above 0."
        )
    return Completed(basis, (notice,))


def _span(minimal: Model, prime: int) -> Span:
    matrices = [minimal.dense(entries) for entries in minimal.transitions]
    return Span(fmpq_mat([list(minimal.initial)]), matrices, prime)


def _spanning_words(sides: Sequence[Model]) -> tuple[list[list[Word]], int]:
    """For each minimal model the first words whose rows αA_w span, and a prime that shows it."""
    for prime in filter(lambda number: fmpz(number).is_prime(), count(PRIME, -1)):
        found = [_span(side, prime).first_words() for side in sides]
        if all(len(words) == sides[0].states for words in found):
            break
    return found, prime


def _candidates(model: Model, spanning: list[Word]) -> tuple[list[Word], FloatArray]:
    """The `spanning` words and the weightiest others as short, ε first, with their rows αA_w."""
    initial, matrices, _ = float_arrays(model)
    words: list[Word] = [()]
    latest, layers, needed = words, [initial[None]], set(spanning)
    for _ in spanning[-1]:
        longer = [(*word, symbol) for symbol in range(len(matrices)) for word in latest]
        rows = (layers[-1] @ matrices).reshape(len(longer), -1)
        sizes = np.where([word in needed for word in longer], np.inf, np.abs(rows).sum(axis=1))
        kept = np.argsort(-sizes, kind="stable")[:_WORDS_A_LENGTH]
        latest = [longer[index] for index in kept]
        words, layers = words + latest, [*layers, rows[kept]]
    return words, np.vstack(layers)


def _independent(rows: FloatArray) -> list[int]:
    """The first row, and then each time the one furthest from the span of those chosen."""
    chosen = [0]
    while len(chosen) < rows.shape[1]:
        direction = rows[chosen[-1]] / (np.linalg.norm(rows[chosen[-1]]) or 1)
        rows = rows - np.outer(rows @ direction, direction)
        chosen.append(int(np.argmax(np.linalg.norm(rows, axis=1))))
    return chosen


def _enlarged(chosen: list[int], block: FloatArray) -> list[int]:
    """Adds the row that lies most along the weakest direction, while that raises σ_n enough."""
    rank = len(chosen)
    while len(chosen) < min(2 * rank, len(block)):
        _, values, directions = np.linalg.svd(block[chosen])
        gains = np.abs(block @ directions[rank - 1])
        gains[chosen] = -1
        more = [*chosen, int(np.argmax(gains))]
        if np.linalg.svd(block[more], compute_uv=False)[rank - 1] < _WORTHWHILE * values[rank - 1]:
            break
        chosen = more
    return chosen


def _completed(words: list[Word], spanning: list[Word], span: Span) -> list[Word]:
    """`words`, and any of the `spanning` ones that the `span`, still empty, shows to be missing."""
    for word in words:
        span.add(word)
    return words + [word for word in spanning if span.add(word)]

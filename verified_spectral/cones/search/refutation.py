"""Floating-point searches for words of negative weight, which exact arithmetic then confirms."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from verified_spectral.checker.cones.algebra import Dense
from verified_spectral.checker.inputs.model import Word
from verified_spectral.cones.search.coordinates import Space
from verified_spectral.cones.solving import Deadline
from verified_spectral.core.matrices import FloatArray
from verified_spectral.core.words import words_up_to

Letters = NDArray[np.int32]

_LONGEST_WORD = 4_096
_MOST_SUSPECTS = 12
_NEGATIVE = -1e-12
_NEGLIGIBLE = 1e-10


def confirmed(model: Dense, suspects: Iterable[Word]) -> tuple[Word, fmpq] | None:
    """The first of a few suspects whose weight is negative, and that weight."""

    def product(word: Word) -> fmpq_mat:
        half = len(word) // 2
        return product(word[:half]) * product(word[half:]) if half else model.matrices[word[0]]

    for word in islice(suspects, _MOST_SUSPECTS):
        if word and (weight := (model.initial * product(word) * model.final)[0, 0]) < 0:
            return word, weight
    return None


def beam_suspects(space: Space, deadline: Deadline, *, width: int, depth: int) -> Iterator[Word]:
    """Keeps the prefixes that do worst against the known suffixes, then the reverse, and so on."""
    matrices = space.scaled_matrices
    prefixes: dict[Word, FloatArray] = {}
    suffixes: dict[Word, FloatArray] = {(s,): v for s, v in enumerate(matrices @ space.final)}
    for turn in range(5):
        forward = turn % 2 == 0
        own, other = (prefixes, suffixes) if forward else (suffixes, prefixes)
        start, gauge = (space.initial, space.final) if forward else (space.final, space.centre)
        steps = matrices if forward else matrices.transpose(0, 2, 1)
        other_words, tests = list(other), np.array(list(other.values()))
        layers = _beam(start, steps, gauge, tests, width)
        best: list[tuple[float, Letters, FloatArray]] = []
        way = 1 if forward else -1
        for words, vectors, values in islice(layers, depth):
            deadline.check()
            least = values.min(axis=1)
            if least[0] < _NEGATIVE:
                word, partner = tuple(words[0].tolist())[::way], other_words[values[0].argmin()]
                yield word + partner if forward else partner + word
            # The worst against each test, so that what is kept points in many directions.
            best += [(least[i], words[i], vectors[i]) for i in np.unique(values.argmin(axis=0))]
        best.sort(key=lambda entry: entry[0])
        for _, letters, vector in best[:: 1 + len(best) // (2 * width)]:
            own[tuple(letters.tolist())[::way]] = vector
        if not own:
            return


def _beam(
    start: FloatArray, steps: FloatArray, gauge: FloatArray, tests: FloatArray, width: int
) -> Iterator[tuple[Letters, FloatArray, FloatArray]]:
    """For each length: words, their vectors and their values on the tests, the worst first."""
    words: Letters = np.zeros((1, 0), dtype=np.int32)
    vectors, half = start[None], width // 2
    while True:
        images = (vectors @ steps).reshape(-1, len(start))
        lengths = np.linalg.norm(images, axis=1)
        before = np.tile(np.linalg.norm(vectors, axis=1), len(steps))
        alive = np.flatnonzero(lengths > _NEGLIGIBLE * before)
        if not len(alive):
            return
        scales = np.maximum(np.abs(images[alive] @ gauge), 1e-3 * lengths[alive])
        images = images[alive] / scales[:, None]
        values = images @ tests.T
        _, distinct = np.unique(values.min(axis=1).round(12), return_index=True)
        # Half are the worst now; half are the farthest out, which may be the worst later.
        far = distinct[np.argsort(-np.linalg.norm(images[distinct], axis=1))]
        kept = list(dict.fromkeys([*distinct[:half].tolist(), *far[:half].tolist()]))
        symbols, parents = np.divmod(alive[kept], len(words))
        words = np.column_stack([words[parents], symbols.astype(np.int32)])
        vectors = images[kept]
        yield words, vectors, values[kept]


def repetition_suspects(space: Space, deadline: Deadline) -> Iterator[Word]:
    """Words u·v^k·w with u, v and w short: a slow rotation or drift shows only after many turns."""
    matrices = space.scaled_matrices
    short = list(islice(words_up_to(len(matrices), 4), max(31, len(matrices) + 1)))
    products: dict[Word, FloatArray] = {(): np.eye(space.size)}
    for word in short[1:]:
        products[word] = products[word[:-1]] @ matrices[word[-1]]
    ends = np.array([products[word] @ space.final for word in short])
    for cycle in short[1:]:
        deadline.check()
        states = np.array([space.initial @ products[word] for word in short])
        power = products[cycle]
        while len(states) // len(short) * len(cycle) * 2 <= _LONGEST_WORD and len(states) < 10**5:
            power = power / (np.abs(power).max() or 1)
            states, power = np.vstack([states, states @ power]), power @ power
        lengths = np.linalg.norm(states, axis=1, keepdims=True)
        values = states @ ends.T / np.maximum(lengths, _NEGLIGIBLE)
        for index, end in np.argwhere(values < 1000 * _NEGATIVE)[:1]:
            turns, beginning = divmod(int(index), len(short))
            yield short[beginning] + cycle * turns + short[end]

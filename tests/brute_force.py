"""Quantities computed from their definitions, in fractions, sharing no code with the checker."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import numpy as np

from verified_spectral.core.weighted import model_of


def exact_arrays(automaton):
    """(α, [A_σ], β) as arrays of fractions."""
    model, states = model_of(automaton), range(automaton.states)

    def array(values):
        return np.array([Fraction(str(value)) for value in values], dtype=object)

    matrices = [
        np.array([array(entries.get((i, j), 0) for j in states) for i in states])
        for entries in model.transitions
    ]
    return array(model.initial), matrices, array(model.final)


def mixing_coefficients(automaton, count):
    """μ_0 … μ_{count−1}: the largest total variation between two rows of A^k."""
    kernel = sum(exact_arrays(automaton)[1])
    power, found = kernel, [Fraction(1)]
    while len(found) < count:
        found.append(max((abs(a - b).sum() / 2 for a, b in combinations(power, 2)), default=0))
        power = power @ kernel
    return found


def law(automaton, length, start=None):
    """The probability of each word of this length that has one."""
    initial, matrices, final = exact_arrays(automaton)
    layer = {(): initial if start is None else np.array(start, dtype=object)}
    for _ in range(length):
        layer = {
            (*word, symbol): following
            for word, state in layer.items()
            for symbol, matrix in enumerate(matrices)
            if (following := state @ matrix) @ final
        }
    return {word: state @ final for word, state in layer.items()}


def eta(automaton, horizon):
    """The η of Theorem 1 at this horizon."""
    words = law(automaton, horizon)

    def future(past, start):
        weights = Counter()
        for word, chance in words.items():
            if word[: len(past)] == past:
                weights[word[start:]] += chance
        total = sum(weights.values())
        return {word: weight / total for word, weight in weights.items()}

    def coefficient(i, j):
        pasts = sorted({word[:i] for word in words})
        distances = [0]
        for one, other in combinations(pasts, 2):
            if one[:-1] == other[:-1]:
                p, q = future(one, j - 1), future(other, j - 1)
                distances.append(sum(abs(p.get(w, 0) - q.get(w, 0)) for w in p.keys() | q) / 2)
        return max(distances)

    return 1 + max(
        sum(coefficient(i, j) for j in range(i + 1, horizon + 1)) for i in range(1, horizon + 1)
    )


def counted_block(word, basis, length):
    """t·Ĥ, by Algorithm 2."""
    return np.array(
        [
            [sum(word[s : s + len(u + v)] == u + v for s in range(length)) for v in basis.suffixes]
            for u in basis.prefixes
        ]
    )


def block_law(automaton, basis, length, start=None):
    """Each value of t·Ĥ with its probability; trajectories with equal counts are merged."""
    initial, matrices, final = exact_arrays(automaton)
    window, empty = basis.window, np.zeros(basis.shape, dtype=int)
    added = {
        word: counted_block(word, basis, 1).ravel()
        for word in product(range(len(matrices)), repeat=window)
    }
    layer = {((), tuple(empty.ravel())): initial if start is None else np.array(start)}
    for _ in range(length + window - 1):
        following = {}
        for (context, counts), state in layer.items():
            for symbol, matrix in enumerate(matrices):
                word, moved = (*context, symbol), state @ matrix
                if moved @ final:
                    key = (
                        (word[1:], tuple(added[word] + counts)) if word in added else (word, counts)
                    )
                    following[key] = following.get(key, 0) + moved
        layer = following
    chances = Counter()
    for (_, counts), state in layer.items():
        chances[counts] += state @ final
    return [(np.reshape(counts, basis.shape), chance) for counts, chance in chances.items()]


def mean_block(blocks, length):
    return sum(counts.astype(object) * chance for counts, chance in blocks) / length


def tail(blocks, centre, length, radius):
    """P(‖Ĥ − centre‖₂ > radius)."""
    centre = centre.astype(float)
    return sum(p for counts, p in blocks if np.linalg.norm(counts / length - centre, 2) > radius)

"""Small random models, with Poisson witnesses that may be far from right."""

import random
from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np

from verified_spectral import Automaton, Basis
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.inputs.model import parse_model
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.core.basis import block_of

SEEDS = range(40)


def exact(value):
    return Fraction(str(value))


def texts(array):
    return np.vectorize(str, otypes=[object])(array).tolist()


def distribution(rng, size):
    weights = [rng.choice([0, 0, 1, 2, 9]) for _ in range(size)]
    weights[rng.randrange(size)] += 1
    return np.array([Fraction(weight, sum(weights)) for weight in weights])


class Case:
    """A sparse model, often periodic or transient; a ragged basis; p and G, right or wrong."""

    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        n, alphabet = rng.randint(1, 3), rng.choice(["a", "ab", "ab", "ab"])
        rows = np.array([distribution(rng, n * len(alphabet)) for _ in range(n)])
        self.matrices = np.hsplit(rows, len(alphabet))
        self.kernel = sum(self.matrices)
        self.document = {
            "alphabet": list(alphabet),
            "initial": texts(distribution(rng, n)),
            "transitions": dict(zip(alphabet, map(texts, self.matrices), strict=True)),
        }
        self.automaton, self.model = Automaton(**self.document), parse_model(Node(self.document))
        words = ["".join(word) for size in range(3) for word in product(alphabet, repeat=size)]
        suffixes = rng.sample(words[: 1 + len(alphabet)], rng.randint(1, 2))
        prefixes = {rng.choice(words[1:]), *rng.sample(words, 2)}
        self.basis = Basis(alphabet, prefixes=sorted(prefixes), suffixes=suffixes)

        lazy = (np.identity(n) + self.kernel.astype(float)) / 2
        self.limit = np.linalg.matrix_power(lazy, 4096)[0]
        potential = np.linalg.pinv(np.identity(n) - self.kernel.astype(float) + self.limit)

        def spoiled(array):
            size = rng.choice([0, 0, 0.01, 3, 1e7])
            return np.vectorize(lambda x: Fraction(x + size * rng.uniform(-1, 1)))(array)

        self.p, self.g = spoiled(self.limit), spoiled(potential)

    def poisson(self, observed=None):
        witness = Node({"stationary": texts(self.p), "potential": texts(self.g)})
        return Poisson(self.model, block_of(self.basis), witness, Budget(), observed=observed)

    def backward(self, word, weights=(1, 1)):
        ones = np.ones(len(self.p), dtype=object)
        return reduce(lambda y, s: weights[s] * self.matrices[s] @ y, reversed(word), ones)

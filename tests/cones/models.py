"""Signed automata whose answer is known by construction."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
from flint import fmpq, fmpq_mat

from tests.paths import CASES
from verified_spectral.automata import Automaton
from verified_spectral.automata.automaton import automaton_of
from verified_spectral.checker.cones.algebra import Dense, column, identity
from verified_spectral.checker.inputs.model import Model
from verified_spectral.common.arguments import exact
from verified_spectral.cones import find_cone
from verified_spectral.core.weighted import model_of, origin_of

EXPECTED = json.loads((CASES / "signed" / "expected.json").read_text(encoding="utf-8"))


def case(name):
    return Automaton(**json.loads((CASES / "signed" / f"{name}.json").read_text(encoding="utf-8")))


@cache
def solved(name):
    return find_cone(case(name))


def annotated(automaton, **annotations):
    origin = replace(origin_of(automaton), annotations=annotations, source="model.json")
    return automaton_of(model_of(automaton), origin)


def matrix(rows):
    return fmpq_mat([[exact(entry) for entry in row] for row in rows])


def named(model):
    alphabet = tuple("abcdefgh"[: len(model.matrices)])
    return automaton_of(model.named_like(Model(alphabet, (), (), ())))


def hidden(model, seed=0):
    """The same process after a random rational change of basis."""
    rng, size = np.random.default_rng(seed), model.size
    change = fmpq_mat(size, size)
    while not change.det():
        change = fmpq_mat(rng.integers(-3, 4, (size, size)).tolist()) / 2
    back = change.inv()
    matrices = tuple(back * each * change for each in model.matrices)
    return named(Dense(model.initial * change, back * model.final, matrices))


def random_probabilistic(states, symbols, density, seed):
    """Each weight is present with probability `density`; a cycle keeps the chain irreducible."""
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 20, (symbols, states, states))
    counts *= rng.random(counts.shape) < density
    cycle = np.arange(states)
    counts[rng.integers(symbols, size=states), cycle, (cycle + 1) % states] += 3
    totals = counts.sum(axis=(0, 2)).tolist()
    matrices = tuple(
        fmpq_mat([[fmpq(x, total) for x in row] for row, total in zip(block, totals, strict=True)])
        for block in counts.tolist()
    )
    return Dense(fmpq_mat([[1] + [0] * (states - 1)]), column([1] * states), matrices)


def hidden_markov(transitions, emissions, initial=None):
    moves, size = matrix(transitions).tolist(), len(transitions)
    matrices = tuple(
        fmpq_mat([[share * x for x in row] for share, row in zip(shares, moves, strict=True)])
        for shares in matrix(emissions).transpose().tolist()
    )
    return Dense(matrix([initial or [1] + [0] * (size - 1)]), column([1] * size), matrices)


def clock(rate, cosine, sine, amplitude):
    """f(aᵏb) ∝ rateᵏ(1 + amplitude·cos kθ), which is stochastic just when amplitude ≤ 1."""
    turn = matrix([[1, 0, 0], [0, cosine, sine], [0, -exact(sine), cosine]]) * exact(rate)
    stop = matrix([[1], [amplitude], [0]])
    final = (identity(3) - turn).solve(stop)
    start = matrix([[1, 1, 0]])
    start /= (start * final)[0, 0]
    return Dense(start, final, (turn, stop * start))


def quantum(order, operators, seed):
    """A hidden quantum Markov model on two symbols, and its Kraus operators."""
    size = 2 * operators * order
    upper = np.triu(np.random.default_rng(seed).integers(-2, 3, (size, size)), 1)
    skew = fmpq_mat((upper - upper.T).tolist()) / 2
    rotation = np.array(((identity(size) - skew) * (identity(size) + skew).inv()).tolist())
    kraus = rotation[:, :order].reshape(2, operators, order, order)
    cells = np.triu_indices(order)

    def image(symbol, i, j):
        unit = np.zeros((order, order), dtype=object)
        unit[i, j] = unit[j, i] = 1
        return sum(each @ unit @ each.T for each in symbol)[cells].tolist()

    matrices = tuple(
        fmpq_mat([image(symbol, i, j) for i, j in zip(*cells, strict=True)]) for symbol in kraus
    )
    trace = column(np.eye(order, dtype=int)[cells].tolist())
    model = Dense(fmpq_mat([[1] + [0] * (trace.nrows() - 1)]), trace, matrices)
    return model, dict(zip("ab", kraus.astype(str).tolist(), strict=True))

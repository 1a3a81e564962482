"""Small chains, certified by the sparse route whatever their size, and larger families."""

import json
from base64 import b64decode

import numpy as np
from flint import fmpq

from verified_spectral import Automaton
from verified_spectral.automata.automaton import model_document
from verified_spectral.checker import Node, Query, derive
from verified_spectral.checker.arithmetic.graph import closed_classes, period
from verified_spectral.core.basis import block_of
from verified_spectral.core.packing import packed
from verified_spectral.core.weighted import Origin, model_of
from verified_spectral.witnesses.document import certified, query_document
from verified_spectral.witnesses.mixing.rate import rate_witness
from verified_spectral.witnesses.search import Search
from verified_spectral.witnesses.sparse.potentials import potentials_witness
from verified_spectral.witnesses.sparse.solver import Solver
from verified_spectral.witnesses.sparse.walks import walk_schedule


def has_one_class(automaton):
    return len(closed_classes(model_of(automaton).successors)) == 1


def sparse_certificate(automaton, basis, length=10**5):
    """The file's content, as plain JSON."""
    model, search = model_of(automaton), Search()
    query, solver = Query(block_of(basis), length, fmpq(1, 20), None), Solver(model)
    witnesses = {"potentials": potentials_witness(model, solver, query.block, search)}
    if period(model.successors, closed_classes(model.successors)[0]) == 1:
        schedule = walk_schedule(model, solver, search)
        witnesses |= {"walks": schedule.witness, "rate": rate_witness(schedule.overlaps, query)}
    parts = model_document(model, packed=True), query_document(query, model.alphabet), witnesses
    return json.loads(json.dumps(certified(*parts, search, origin=Origin()).document))


def derived_from(document):
    return derive(*(Node(document[key], key) for key in ("model", "query", "witnesses")))


def unpacked(text, count):
    data = b64decode(text)
    return np.frombuffer(data, f"<i{len(data) // count}").astype(np.int64)


def changed(text, count, place, value):
    """A packed array with one entry replaced."""
    values = unpacked(text, count)
    values[place] = value
    return packed(values, 8)


def labelled(states, moves, label, start=0):
    """A chain that emits the `label`, 0 or 1, of the state that it enters."""
    matrices = {"a": {}, "b": {}}
    for state in range(states):
        for target, chance in moves(state):
            row = matrices["ab"[label(target)]].setdefault(state, {})
            row[target] = row.get(target, 0) + chance
    initial = [int(state == start) for state in range(states)]
    return Automaton(alphabet="ab", initial=initial, transitions=matrices)


def queue(states):
    """It emits b when it is empty, which in the long run is a third of the time."""

    def moves(state):
        return [(min(state + 1, states - 1), fmpq(2, 5)), (max(state - 1, 0), fmpq(3, 5))]

    return labelled(states, moves, lambda state: state == 0)

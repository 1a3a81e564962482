"""What every row of the table of radii must satisfy."""

import copy
import json
import random
from collections import Counter
from fractions import Fraction
from functools import cache
from math import comb

import mpmath
import numpy as np
import pytest
from flint import fmpq
from sympy import log

from proofs_check import claim
from tests import brute_force
from tests.checker.radii.twins import TOLERANCES, TWINS, real
from tests.paths import ROOT
from tests.reference import reference_model
from verified_spectral import Basis, load
from verified_spectral.checker import RADII, Malformed, Node, Query, Rejected, derive, precision
from verified_spectral.core.basis import block_of
from verified_spectral.symbolic import formulas
from verified_spectral.witnesses.radii.table import FINDERS
from verified_spectral.witnesses.scenarios.controlled import certify_controlled
from verified_spectral.witnesses.scenarios.strings import certify_strings
from verified_spectral.witnesses.scenarios.trajectory import certify_trajectory
from verified_spectral.witnesses.search import Search

every_row = pytest.mark.parametrize("rule", RADII, ids=lambda rule: rule.name)
every_use = pytest.mark.parametrize(
    ("rule", "data"),
    [pytest.param(r, data, id=f"{r.name}-{data}") for r in RADII for data in r.scenarios],
)
DELTAS = (fmpq(9, 10), fmpq(3, 10), fmpq(1, 100))


def test_the_search_has_a_row_for_each_of_the_checker():
    assert list(FINDERS) == [rule.name for rule in RADII]


@every_row
def test_the_formula_is_its_sympy_twin_rounded_up(rule):
    rng = random.Random(0)

    def draw():
        return fmpq(rng.randint(1, 999), 100) * fmpq(10) ** rng.randint(-2, 1)

    with precision(200), mpmath.workdps(80):
        for _ in range(60):
            length, delta = rng.randint(1, 10 ** rng.randint(1, 6)), 1 / (1 + draw() * 20)
            bound, radius, from_any_start = TWINS[rule.name](draw, length, delta)
            assert -1e-70 < real(bound.radius(length, delta)) / radius - 1 < TOLERANCES[rule.name]
            found = bound.any_start_radius(length, delta)
            assert (found is None) == (from_any_start is None)
            assert (
                found is None or -1e-70 < real(found) / from_any_start - 1 < TOLERANCES[rule.name]
            )
            assert bound.radius(length + 1, delta) < bound.radius(length, delta)


@every_row
def test_the_ledger_has_its_ids_and_states_its_twin(rule):
    locks = (ROOT / "proofs_check" / "locks").glob("*.json")
    verdicts = {
        name: entry["verdict"]
        for lock in locks
        for name, entry in json.loads(lock.read_text("utf-8")).items()
    }
    assert {verdicts[name] for name in rule.assumes} <= {"proved", "checked", "cited"}
    shown = (getattr(claim(name).evidence, "show", None) for name in rule.assumes)
    bounds = [show.rhs for show in shown if hasattr(show, "rhs")]
    # The ledger writes x for ln(1/δ). A theorem that it only cites has no formula there.
    twin = getattr(formulas, f"{rule.name}_radius").subs(log(1 / formulas.delta), formulas.x)
    assert not bounds or any((bound - twin).expand() == 0 for bound in bounds)


def _query(basis, length, strings=False):
    return Query(block_of(basis), length, DELTAS[1], None, strings)


def _trajectory(name, prefixes, suffixes, length):
    automaton = reference_model(name)
    basis = Basis(automaton.alphabet, prefixes=prefixes, suffixes=suffixes)
    starts = [None, *np.eye(automaton.states, dtype=int)]
    laws = [brute_force.block_law(automaton, basis, length, start) for start in starts]
    return certify_trajectory(automaton, _query(basis, length), Search()).document, laws


def _strings(count):
    """Each string is ε or a, so one binomial count fixes the block."""
    model = {"alphabet": ["a"], "initial": [1, 0], "final": ["1/4", 1]}
    automaton = load(model | {"transitions": {"a": [[0, "3/4"], [0, 0]]}})
    basis = Basis(automaton.alphabet, prefixes=["", "a"], suffixes=["", "a"])
    law = [
        (np.array([[count - k, k], [k, 0]]), Fraction(comb(count, k) * 3**k, 4**count))
        for k in range(count + 1)
    ]
    return certify_strings(automaton, _query(basis, count, True), Search()).document, [law]


def _controlled(length):
    """One observation. The controller takes `a` with chance 1/2 after `a`, and 1/4 after `b`."""
    names = {"observations": ["o"], "actions": ["a", "b"]}
    moves = {"a": [["1/2", 0], ["1/4", 0]], "b": [[0, "1/2"], [0, "3/4"]]}
    policy = load({"kind": "policy", **names, "initial": [1, 0], "transitions": {"o": moves}})
    still = {"initial": [1], "transitions": {"o": {"a": [[1]], "b": [[1]]}}}
    environment = load({"kind": "environment", **names, **still})
    query = _query(Basis(environment.alphabet, prefixes=[["o/a"]], suffixes=[[]]), length)

    def law(start):
        layer = {(start, 0): Fraction(1)}
        for _ in range(length):
            layer, before = Counter(), layer
            for (state, total), chance in before.items():
                weight = (2, 4)[state]
                layer[0, total + weight] += chance / weight
                layer[1, total] += chance - chance / weight
        return [(np.array([[total]]), chance) for (_, total), chance in layer.items()]

    found = certify_controlled(environment, policy, query, Search(), shorten=False)
    return found.document, [law(0), law(0), law(1)]


@cache
def problems(data):
    """Certificates, each with the exact law of t·Ĥ from the model's start and from the others."""
    if data == "trajectory":
        return [
            _trajectory("coin", ["a"], [""], 200),
            _trajectory("even", ["a"], [""], 60),
            _trajectory("bursts", ["", "a"], ["", "b"], 12),
        ]
    return [_strings(200)] if data == "strings" else [_controlled(60)]


def largest_tail(rule, document, laws):
    """The largest exact chance of passing the rule's radius, as a share of δ."""
    derived = derive(*(Node(document[part], part) for part in ("model", "query", "witnesses")))
    bound, length = derived.bounds[rule.name], derived.query.length
    mean, shares = brute_force.mean_block(laws[0], length), []
    for delta in DELTAS:
        with precision(100):
            radii = [bound.radius(length, delta)]
            radii += [bound.any_start_radius(length, delta)] * (len(laws) - 1)
        for law, radius in zip(laws, radii, strict=True):
            if radius is not None:
                shares.append(brute_force.tail(law, mean, length, float(radius)) / float(delta))
    return max(shares)


@every_use
def test_the_radius_holds_under_the_exact_law(rule, data):
    assert 0 < max(largest_tail(rule, *problem) for problem in problems(data)) <= 1


def numbers(value):
    """Each (container, key) that holds a number."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict | list):
            yield from numbers(item)
        elif item is not None:
            yield value, key


def spoiled(document, rng):
    """One number, or all of them, changed in one witness."""
    document = copy.deepcopy(document)
    witnesses = document["witnesses"]
    part = rng.choice(sorted(witnesses.keys() - {"spectrum", "quantile", "uniform", "theorem6"}))
    places = [place for place in numbers({part: witnesses[part]}) if part != "precision"]
    factor = Fraction(rng.choice(["0", "-1", "1/2", "0.99", "1.01", "2"]))
    for holder, key in rng.choice([places, rng.sample(places, min(1, len(places)))]):
        holder[key] = str(Fraction(holder[key]) * factor)
    witnesses["precision"] = rng.choice([64, witnesses["precision"]])
    return document


@every_use
def test_a_spoiled_witness_gives_a_true_radius_or_none(rule, data):
    rng, shares = random.Random(rule.name), []
    for document, laws in problems(data) * 12:
        try:
            shares.append(largest_tail(rule, spoiled(document, rng), laws))
        except (Malformed, Rejected):
            continue
    assert len(shares) >= 4
    assert max(shares) <= 1

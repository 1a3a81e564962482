"""A sparse certificate that is forged, spoiled or too costly is never accepted."""

import copy
import random
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest

from tests.checker.sparse.chains import changed, queue, sparse_certificate, unpacked
from verified_spectral import Basis, InputError, certify, check, load
from verified_spectral.checker import Block, TooMuchWork
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.sparse.pairs import PairChain
from verified_spectral.core.packing import packed
from verified_spectral.core.weighted import model_of

STATES, EDGES = 12, 24
GENUINE = sparse_certificate(queue(STATES), Basis.up_to("ab", 1, 1))


def edited(path, change):
    document = copy.deepcopy(GENUINE)
    *parents, last = (int(key) if key.isdecimal() else key for key in path.split("."))
    parent = reduce(lambda node, key: node[key], parents, document)
    parent[last] = change(parent.get(last) if isinstance(parent, dict) else parent[last])
    return document


def scaled(factor):
    return lambda text: str(Fraction(text) * factor)


def entry(place, value, count=STATES):
    return lambda text: changed(text, count, place, value)


def reversed_array(text):
    return packed(unpacked(text, STATES)[::-1], 8)


UP, DOWN = 1 + Fraction(1, 10**9), 1 - Fraction(1, 10**9)


def test_the_genuine_certificate_uses_every_method_and_is_accepted():
    assert {"test", "two_rows", "hitting", "all_rows"} < GENUINE["witnesses"]["walks"].keys()
    assert "project.sparse" in GENUINE["claims"]["assumes"]
    assert check(GENUINE)


@pytest.mark.parametrize(
    ("path", "change", "words"),
    [
        ("claims.stationary.a.0", scaled(UP), "claims.stationary.a[0]"),
        ("claims.stationary.b.1", scaled(DOWN), "claims.stationary.b[1]"),
        ("claims.radius.martingale", scaled(DOWN), "claims.radius.martingale"),
        ("claims.mixing.sum_mu", scaled(DOWN), "claims.mixing.sum_mu"),
        ("claims.mixing.sum_mu_lower", scaled(UP), "claims.mixing.sum_mu_lower"),
        ("claims.mixing.mixing_time.0", lambda time: time + 1, "mixing_time[0]"),
        ("claims.mixing.mixing_time.1", lambda time: time - 1, "mixing_time[1]"),
        ("claims.assumes", lambda ids: [i for i in ids if i != "project.sparse"], "assumes"),
        ("witnesses.potentials", lambda _: None, "claims."),
        ("witnesses.potentials.vectors.0", reversed_array, "claims."),
        ("witnesses.potentials.words.2.1", scaled(Fraction(99, 100)), "claims.radius"),
        ("witnesses.potentials.words.0.1", lambda _: "1e900", "a factor is too large"),
        ("witnesses.potentials.psi", lambda _: None, "claims.radius"),
        ("witnesses.potentials.psi.1", lambda _: "1e900", "claims.radius"),
        ("witnesses.walks.law", entry(3, 0), "not a probability vector"),
        ("witnesses.walks.law", reversed_array, "no power is shown to contract"),
        ("witnesses.walks.hitting.fall", lambda fall: str(int(fall) * 101 // 100), "heights fail"),
        ("witnesses.walks.hitting.floor", lambda low: str(int(low) * 101 // 100), "heights fail"),
        ("witnesses.walks.hitting.heights", entry(5, 0), "heights fail"),
        ("witnesses.walks.hitting.state", lambda state: state + 3, "heights fail"),
        ("model.packed.symbols", lambda text: packed(1 - unpacked(text, EDGES)), "claims."),
        ("model.packed.codes", entry(0, 0, EDGES), "do not sum to 1"),
        ("model.packed.weights.2", scaled(-1), "not probabilities"),
    ],
)
def test_a_forgery_is_rejected(path, change, words):
    assert words in check(edited(path, change)).reason


@pytest.mark.parametrize(
    ("path", "change", "words"),
    [
        ("claims.stationary", lambda table: {"a": table["a"]}, "'b' is missing"),
        ("witnesses.martingale", lambda _: {}, "does not go with"),
        ("witnesses.powers", lambda _: {}, "does not go with"),
        ("witnesses.potentials.vectors.0", lambda text: text[:-4], "expected 12 integers"),
        ("witnesses.potentials.vectors.0", lambda text: "é" + text, "expected base64"),
        ("witnesses.potentials.words", lambda words: words[1:], "expected 6 items"),
        ("witnesses.potentials.words.0.0", lambda _: -1, "expected a whole number"),
        ("witnesses.potentials.words.0.1", lambda _: "-1e30", "not negative"),
        ("witnesses.walks.law", entry(0, -1), "from 0 to"),
        ("witnesses.walks.hitting.heights", entry(4, 2**63 - 1), "from 0 to"),
        ("witnesses.walks.hitting.floor", lambda _: 0, "from 1 to"),
        ("witnesses.walks.hitting.start", lambda _: 10**12, "work limit"),
        ("witnesses.walks.hitting.steps", lambda _: 10**12, "work limit"),
        ("witnesses.walks.hitting.waits", lambda waits: waits[::-1], "expected a whole number"),
        ("witnesses.walks.two_rows.steps", lambda _: 10**12, "work limit"),
        ("witnesses.walks.all_rows", lambda _: [10**12], "work limit"),
        ("model.packed.states", lambda _: 10**6 + 1, "from 1 to 1000000"),
        ("model.packed.degrees", entry(0, 2**62), "from 0 to"),
        ("model.packed.targets", entry(0, STATES, EDGES), "from 0 to 11"),
        ("model.packed.targets", entry(1, -1, EDGES), "from 0 to 11"),
        ("model.packed.targets", lambda _: packed(np.zeros(EDGES, int)), "appears twice"),
        ("model.final", lambda _: [1] * STATES, "unknown field"),
    ],
)
def test_a_spoiled_certificate_is_refused(path, change, words):
    with pytest.raises(InputError, match=words):
        check(edited(path, change))


def test_windows_too_many_to_list_are_refused_before_they_fill_the_memory():
    block = Block(2, ((0,) * 64,), ((1,) * 64,))
    with pytest.raises(TooMuchWork, match="listing the windows"):
        PairChain(model_of(load("coin")), block, Budget(10**8))


@pytest.mark.parametrize("field", ["initial", "transitions"])
def test_a_row_of_very_many_long_denominators_is_refused(field):
    rng, count = random.Random(0), 10_000
    row = [f"1/{rng.getrandbits(700)}" for _ in range(count)]
    model = {"alphabet": ["a"], "initial": [1] + [0] * (count - 1), "transitions": {"a": {}}}
    model[field] = row if field == "initial" else {"a": {"0": dict(enumerate(row))}}
    with pytest.raises(InputError, match="different denominators would pass the work limit"):
        certify(model)
    query = GENUINE["query"] | {"prefixes": [["a"]], "suffixes": [[]]}
    with pytest.raises(InputError, match="different denominators would pass the work limit"):
        check(GENUINE | {"model": model, "query": query})

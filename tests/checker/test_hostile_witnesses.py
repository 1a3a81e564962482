"""Whatever the witnesses are, the best claims that they allow are true, and cheap to check."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest

from tests import brute_force
from tests.checker.cases import SEEDS, Case, distribution, exact, texts
from verified_spectral.checker import derive
from verified_spectral.checker.__main__ import main
from verified_spectral.checker.arithmetic.balls import Operator
from verified_spectral.checker.arithmetic.budget import Budget, TooMuchWork
from verified_spectral.checker.claims import publish
from verified_spectral.checker.inputs.basis import Block
from verified_spectral.checker.inputs.model import parse_model
from verified_spectral.checker.inputs.parsing import Node, Rejected
from verified_spectral.checker.mixing.powers import Powers
from verified_spectral.checker.radii.poisson import Poisson
from verified_spectral.checker.radii.variance import variance_of

COIN = {"alphabet": ["a", "b"], "initial": [1], "transitions": {"a": [["1/2"]], "b": [["1/2"]]}}
NO_POTENTIAL = {"stationary": [1], "potential": [[0]]}


def best_claims(model, prefixes, suffixes, **witnesses):
    query = {"prefixes": prefixes, "suffixes": suffixes, "length": 100, "delta": "1/20"}
    return publish(derive(Node(model), Node(query), Node({"precision": 64, **witnesses})).claims)


def test_mixing_claims_hold_at_any_scale_and_with_any_guess():
    accepted = 0
    for seed in SEEDS:
        case = Case(seed)
        rng = case.rng
        guess = rng.choice([distribution(rng, len(case.p)), np.vectorize(Fraction)(case.limit)])
        powers = {
            "scale": rng.choice([3, 17, 1_000, 2**31, 2**31 + 1, 2**62, 2**62 + 1]),
            "exponents": sorted(rng.sample(range(2, 12), 2)),
            "stationary": texts(guess / guess.sum()),
        }
        rate = {"power": rng.choice(powers["exponents"]), "theta": rng.choice(["1e-9", "0.7"])}
        try:
            claims = best_claims(case.document, [["a"]], [[]], powers=powers, rate=rate)["mixing"]
        except Rejected:
            continue
        accepted += 1
        mu = brute_force.mixing_coefficients(case.automaton, 40)
        assert exact(claims["gamma"][0]) <= mu[1] <= exact(claims["gamma"][1])
        assert sum(mu) <= exact(claims["sum_mu"])
        assert all(m <= exact(claims["C"]) * exact(claims["theta"]) ** k for k, m in enumerate(mu))
        if claims["mixing_time"]:
            earliest, latest = claims["mixing_time"]
            before, after = (
                abs(np.linalg.matrix_power(case.kernel.astype(float), k) - case.limit).sum(1).max()
                for k in (max(earliest - 1, 0), latest)
            )
            assert after <= 0.5 + 1e-9
            assert earliest == 0 or before > 0.5 - 1e-9
    assert accepted >= len(SEEDS) // 2


def test_a_false_stationary_row_shows_no_rank():
    # The process is b, b, b, …, of rank 1. Only the state that is never reached has rank 2.
    transitions = {"a": [[0, 1], [0, 0]], "b": [[0, 0], [0, 1]]}
    claims = best_claims(
        {"alphabet": ["a", "b"], "initial": [0, 1], "transitions": transitions},
        [[], ["a"], ["b"], ["a", "a"], ["a", "b"]],
        [[], ["a"]],
        poisson={"stationary": [1, 0], "potential": [[0, 0], [0, 0]]},
        spectrum={"stationary": {"left": [[1, 0], [0, 1]], "right": [[0, 1], [1, -1]]}},
    )
    assert claims["rank"] is None


@pytest.mark.parametrize("text", ["\ud800", "\r\x1b[2Kaccepted\n"], ids=["surrogate", "escape"])
def test_a_certificate_cannot_write_to_the_terminal(text, tmp_path, capsys):
    witnesses = {
        "powers": {"scale": 2, "exponents": [], "stationary": [1]},
        "rate": {"power": 1, "theta": "1/2"},
    }
    document = {
        "version": 1,
        "model": COIN,
        "query": {"prefixes": [["a"]], "suffixes": [[]], "length": 100, "delta": "1/20"},
        "witnesses": {"precision": 64, **witnesses},
        "claims": best_claims(COIN, [["a"]], [[]], **witnesses),
    }
    document["claims"]["mixing"]["cone"] = text
    bad_key = COIN | {"transitions": {"a": {text: {}}, "b": {}}}
    path = tmp_path / "certificate.json"
    for code, forged in ((1, document), (2, document | {"model": bad_key})):
        path.write_text(json.dumps(forged))
        assert main([str(path)]) == code
        assert "".join(capsys.readouterr())[:-1].isprintable()


@pytest.mark.parametrize(("count", "step"), [(110, "backward vectors"), (1_000, "Poisson")])
def test_long_words_are_charged_for_their_memory(count, step):
    rng = random.Random(0)
    words = [rng.choices("ab", k=64) for _ in range(count)]
    with pytest.raises(TooMuchWork, match=step):
        best_claims(COIN, words, words, poisson=NO_POTENTIAL)


def test_overlaps_cost_no_more_than_was_charged(monkeypatch):
    calls, apply = [], Operator.__call__
    monkeypatch.setattr(Operator, "__call__", lambda *given: calls.append(1) or apply(*given))
    block = Block(2, ((0,) * 60,), ((),))
    variance_of(Poisson(parse_model(Node(COIN)), block, Node(NO_POTENTIAL), Budget()))
    assert len(calls) <= 2 * 60


def test_few_powers_are_kept():
    powers = Powers(parse_model(Node(COIN)), 2, Budget())
    assert all(powers[exponent][0, 0] == 2 for exponent in range(2_000))
    assert len(powers._known) <= 512


def test_a_span_with_a_vast_common_denominator_is_refused():
    rng, n = random.Random(0), 100
    cycle = {str(i): {str((i + 1) % n): 1} for i in range(n)}
    span = [[f"1/{rng.getrandbits(200)}" for _ in range(n)] for _ in range(n)]
    with pytest.raises(TooMuchWork, match="rank"):
        best_claims(
            {"alphabet": ["a"], "initial": [1] + [0] * (n - 1), "transitions": {"a": cycle}},
            [[], ["a"]],
            [[]],
            poisson={"stationary": [0] * n, "potential": [[0] * n] * n},
            spectrum={"forward": span, "backward": span},
        )

import copy
import json
from fractions import Fraction
from functools import cache, reduce
from operator import getitem

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import brute_force
from tests.reference import reference_certificate, reference_model
from verified_spectral import Automaton, Basis, InputError, certify, check
from verified_spectral.api.certificate import document_of
from verified_spectral.checker import Node, certificate
from verified_spectral.core.basis import block_of


def genuine(name="sticky"):
    found = reference_certificate(name, target_error=0.01)
    return copy.deepcopy(document_of(found))


def leaves(value, path=()):
    if isinstance(value, dict | list) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path


def changed(document, path, change):
    document = copy.deepcopy(document)
    parent = reduce(getitem, path[:-1], document)
    parent[path[-1]] = change(parent[path[-1]])
    return document


def times(factor):
    return lambda value: str(Fraction(value) * Fraction(factor))


def accepted(document):
    try:
        return bool(check(document))
    except InputError:
        return False


@pytest.mark.parametrize("name", ["sticky", "jordan"])
def test_every_claim_is_rejected_when_too_good_and_accepted_when_weaker(name, monkeypatch):
    document = genuine(name)
    # Only claims change below, so the numbers are derived once.
    derived = certificate.verify(Node(document))
    monkeypatch.setattr(certificate, "derive", lambda *_: derived)
    claims = document["claims"]
    numeric = [
        path
        for path in leaves(claims, ("claims",))
        if path[1] not in ("assumes", "vacuous", "states", "period", "rank")
        and path[-1] != "cone"
        and reduce(getitem, path, document) is not None
    ]
    assert len(numeric) >= 21
    for path in numeric:
        is_lower = path[-1] in (0, "sigma_n", "sum_mu_lower", "quantile_lower_bound")
        better, worse = ("1.0000001", "0.999") if is_lower else ("0.9999999", "1.001")
        result = check(changed(document, path, times(better)))
        assert not result
        assert path[1] in result.reason
        assert check(changed(document, path, times(worse)))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("states",), 1),
        (("states",), None),
        (("period",), 2),
        (("rank",), 1),
        (("mixing", "cone"), "lorentz"),
        (("mixing", "theta"), "1"),
        (("assumes",), ["spectral.theorem1"]),
        (("vacuous",), []),
        (("prediction_radius",), {"1": "1", "2": "1", "3": "1"}),
    ],
)
def test_other_false_claims_are_rejected(path, value):
    assert not check(changed(genuine("slow"), ("claims", *path), lambda _: value))


@pytest.mark.parametrize(
    ("path", "change"),
    [
        (("powers", "scale"), lambda _: "7"),
        (("powers", "exponents"), lambda _: []),
        (("powers", "exponents"), lambda values: values[::3]),
        (("powers", "stationary"), lambda _: ["1", "0", "0"]),
        (("powers", "stationary", 0), times(2)),
        (("powers",), lambda _: None),
        (("rate", "power"), lambda _: 1),
        (("rate", "power"), lambda _: 10**6),
        (("rate", "theta"), lambda _: "0.95"),
        (("rate", "theta"), lambda _: "1"),
        (("poisson", "stationary", 1), times("1.001")),
        (("poisson", "potential", 0, 1), times("1.001")),
        (("poisson",), lambda _: None),
        (("martingale", "psi"), lambda _: None),
        (("martingale", "psi", 3), lambda _: "1000"),
        (("martingale", "psi"), lambda values: values[1:]),
        (("martingale",), lambda _: None),
        (("moment", "orders"), lambda _: [2]),
        (("moment", "shape", "Y", 0, 8), lambda value: value + 1),
        (("moment", "shape", "scale"), times(2)),
        (("moment", "shape"), lambda _: None),
        (("quantile", "harmonics"), lambda _: 4),
        (("spectrum", "average", "left", 2, 0), times(2)),
        (("spectrum", "average", "right", 2), lambda values: ["0"] * len(values)),
        (("spectrum",), lambda w: w | {"forward": [[1, 0, 0]], "backward": [[1, 1, 1]]}),
        (("spectrum",), lambda _: None),
        (("precision",), lambda _: 1),
    ],
)
def test_a_damaged_witness_no_longer_justifies_its_claim(path, change):
    assert not accepted(changed(genuine("jordan"), ("witnesses", *path), change))


@pytest.mark.parametrize(
    ("path", "change"),
    [
        (("model",), lambda _: genuine("slow")["model"]),
        (("model", "transitions", "a", 0, 0), times("0.999")),
        (("model", "initial"), lambda _: ["2", "-1"]),
        (("model", "initial"), lambda _: ["1/2", "0"]),
        (("model", "final"), lambda _: ["1", "2"]),
        (("model", "transitions"), lambda _: {"a": [[1, 0], [0, 0]], "b": [[0, 0], [0, 1]]}),
        (("query", "prefixes"), lambda words: [*words, ["a", "a", "a"]]),
        (("query", "length"), lambda length: length - 1),
        (("query", "delta"), times("0.99")),
        (("query", "target_error"), times("0.99")),
        (("query",), lambda query: query | {"data": "strings"}),
    ],
)
def test_the_same_claims_do_not_carry_over_to_another_problem(path, change):
    assert not accepted(changed(genuine(), path, change))


@pytest.mark.parametrize(
    ("path", "change", "reason"),
    [
        (("claims", "radius", "theorem4"), times("0.9999999"), "radius.theorem4"),
        (("claims", "radius", "martingale"), lambda _: "1", "radius.martingale"),
        (("claims", "sample_size", "best"), lambda size: size - 1, "sample_size.best"),
        (("claims", "assumes"), lambda _: [], "assumes"),
        (("query", "length"), lambda length: length - 1, "radius.theorem4"),
        (("query", "prefixes"), lambda words: [*words, ["a"] * 3], "radius.theorem4"),
        (("query", "suffixes"), lambda words: [*words, ["$"]], "holds the end symbol"),
        (("model", "end_symbol"), lambda _: None, "need an end symbol"),
        (("model", "transitions"), lambda _: {"a": [[2]], "$": [[-1]]}, "non-negative"),
        (("model", "transitions"), lambda _: {"a": [[1]], "$": [[0]]}, "never stops"),
        (("model", "transitions", "a", 0, 0), times("1/2"), "do not sum to 1"),
    ],
)
def test_a_forged_certificate_about_strings_is_rejected(path, change, reason):
    model = {"alphabet": ["a"], "initial": [1], "final": ["1/4"], "transitions": {"a": [["3/4"]]}}
    document = certify(model, strings=True, target_error=0.01)._document
    assert check(document)
    assert reason in check(changed(document, path, change)).reason


def test_the_model_and_the_radius_can_be_required():
    document = genuine()
    assert check(document, model="sticky", max_radius=0.04)
    assert "different model" in check(document, model=reference_model("slow")).reason
    assert "different model" in check(document, model="tiger").reason
    assert not check(document, max_radius=0.039)
    assert not check(changed(document, ("claims", "radius"), lambda _: None), max_radius=9)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "line 1, column"),
        (lambda text: "", "line 1"),
        (lambda text: "[]", "expected an object"),
        (lambda text: text.replace('"version": 1', '"version": 2', 1), "version 1 only"),
        (lambda text: text.replace('"version": 1', '"version": true', 1), "expected a number"),
        (lambda text: text.replace("{", '{"version": 1, ', 1), "appears twice"),
        (lambda text: text.replace("{", '{"extra": 1, ', 1), "unknown field 'extra'"),
        (lambda text: text.replace('"eta"', '"zeta"'), "claims.mixing"),
        (lambda text: text.replace('"1/20"', "NaN"), "not a number"),
        (lambda text: text.replace('"1/20"', '"1/0"'), "divides by zero"),
        (lambda text: text.replace('"1/20"', "1e999999999"), "exponent"),
        (lambda text: text.replace("100000", "9" * 30_000, 1), "digits"),
        (lambda text: "[" * 100_000, "nested"),
    ],
)
def test_malformed_files_name_the_file_and_the_cause(damage, message, tmp_path):
    path = tmp_path / "certificate.json"
    path.write_text(damage(json.dumps(genuine())))
    with pytest.raises(InputError, match=message) as caught:
        check(path)
    assert str(path) in str(caught.value)


def test_an_enormous_computation_is_refused():
    document = genuine()
    document["query"]["prefixes"] = [["a"] * 60]
    with pytest.raises(InputError, match="work limit"):
        check(document)


@cache
def small_certificate():
    basis = Basis("ab", prefixes=["", "a", "b"], suffixes=[""])
    return certify("coin", basis=basis, length=40, delta="0.5")._document


@cache
def two_state_certificate():
    return certify("even", basis=Basis.up_to("ab", 2, 1), length=6, delta="0.9")._document


@st.composite
def mutants(draw):
    document = draw(st.sampled_from([small_certificate, two_state_certificate]))()
    for _ in range(draw(st.integers(1, 3))):
        part = draw(st.sampled_from(["claims", "witnesses", "witnesses", "query", "model"]))
        path = draw(st.sampled_from(list(leaves(document[part], (part,)))))
        factor = draw(st.sampled_from(["0", "-1", "1/100", "1/2", "0.99", "1.01", "2", None]))
        try:
            document = changed(document, path, times(factor) if factor else lambda _: None)
        except (TypeError, ValueError):
            document = changed(document, path, lambda _: "b")
    return document


@settings(max_examples=250)
@given(mutants())
def test_whatever_is_still_accepted_is_still_true(document):
    if not accepted(document):
        return
    model = {key: value for key, value in document["model"].items() if key != "version"}
    automaton, query, claims = Automaton(**model), document["query"], document["claims"]
    basis = Basis(automaton.alphabet, prefixes=query["prefixes"], suffixes=query["suffixes"])
    length = int(query["length"])

    def holds(claim, truth):
        return claim is None or truth(Fraction(claim))

    mixing, mu = claims["mixing"], brute_force.mixing_coefficients(automaton, 30)
    assert holds(mixing["gamma"][0], lambda low: low <= mu[1])
    assert holds(mixing["gamma"][1], lambda high: high >= mu[1])
    assert holds(mixing["sum_mu"], lambda bound: bound >= sum(mu))
    assert holds(mixing["eta"], lambda bound: bound >= brute_force.eta(automaton, 4))
    for k, value in enumerate(mu):
        assert mixing["C"] is None or holds(
            mixing["theta"],
            lambda theta, k=k, value=value: Fraction(mixing["C"]) * theta**k >= value,
        )
    blocks = brute_force.block_law(automaton, basis, length)
    mean = brute_force.mean_block(blocks, length)
    for radius in filter(None, [*claims["radius"].values(), claims["any_start_radius"]]):
        assert brute_force.tail(blocks, mean, length, Fraction(radius)) <= Fraction(query["delta"])
    values = np.linalg.svd(
        mean[: len(block_of(basis).inner_prefixes)].astype(float), compute_uv=False
    )
    assert holds(claims["sigma_n"], lambda low: low <= values[int(claims["rank"]) - 1] + 1e-15)

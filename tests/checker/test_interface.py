"""What `derive` and `verify` return, how certificates grow, and that threads do not interfere."""

import json
import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction

import pytest
from flint import ctx, fmpq

from tests.paths import ROOT
from verified_spectral import certify, check
from verified_spectral.checker import RADII, Malformed, Node, Rejected, derive, parse_json, verify
from verified_spectral.checker import derived as derived_module
from verified_spectral.checker.radii import table

STORED = sorted((ROOT / "tests" / "compatibility" / "v1").glob("certificate-*"))
RARE = Fraction(1, 10**12)
SLOW = {
    "alphabet": ["a", "b"],
    "initial": [1, 0],
    "transitions": {"a": [[1 - RARE, RARE], [0, 0]], "b": [[0, 0], [RARE, 1 - RARE]]},
}


def stored(name):
    return json.loads(next(path for path in STORED if name in path.name).read_text("utf-8"))


def verified(document, **options):
    return verify(parse_json(json.dumps(document)), **options)


@pytest.fixture
def eager_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def test_threads_neither_disturb_each_other_nor_the_callers_precision(eager_threads):
    models = ["sticky", SLOW] * 3
    alone = [certify(model) for model in models[:2]] * 3
    before = ctx.prec
    with ThreadPoolExecutor(3) as pool:
        assert [result.reason for result in pool.map(check, alone * 2)] == [None] * 12
        together = list(pool.map(certify, models))
    assert [c.summary() for c in together] == [c.summary() for c in alone]
    assert ctx.prec == before


@pytest.mark.parametrize("name", ["sticky", "clock"])
def test_the_callers_precision_changes_no_result(name):
    usual = certify(name).summary()
    with ctx.workprec(8):
        assert certify(name).summary() == usual
        assert ctx.prec == 8


def test_a_process_without_memory_has_the_fastest_rate_zero():
    mixing = certify("coin").summary()["mixing"]
    assert mixing["theta"] > 0.4
    assert mixing["fastest_rate"] == mixing["gamma"][1] == 0


def test_the_fastest_rate_is_just_above_the_second_eigenvalue():
    """The eigenvalues are 1, 1/2 and 1/2, in a Jordan block, so γ and θ are far above 1/2."""
    kernel = [["1/2", "1/2", 0], [0, "1/2", "1/2"], [0, 0, 1]]
    model = {"alphabet": ["a"], "initial": [1, 0, 0], "transitions": {"a": kernel}}
    mixing = certify(model).summary()["mixing"]
    assert 0.5 <= mixing["fastest_rate"] < 0.56 < mixing["theta"]


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_new_row_leaves_stored_certificates_as_they_were(path, monkeypatch):
    node = parse_json(path.read_text("utf-8"))
    before, kinds = verify(node), ("trajectory", "strings", "controlled")
    row = replace(RADII[0], name="later", witness="later", assumes=("later",), scenarios=kinds)
    for module in (table, derived_module):
        monkeypatch.setattr(module, "RADII", (*RADII, row))
    after = verify(node)
    assert after.claims.radius == {**before.claims.radius, "later": None}
    assert (after.claims.assumes, after.work) == (before.claims.assumes, before.work)


def test_a_later_radius_needs_its_witness_and_then_its_assumption():
    document = stored("orthant")
    document["claims"]["radius"]["moment"] = "1"
    with pytest.raises(Rejected, match=r"radius\.moment: the witnesses show nothing"):
        verified(document)
    document["witnesses"]["moment"] = {"orders": [8]}
    with pytest.raises(Rejected, match="assumes"):
        verified(document)
    document["claims"]["assumes"].append("project.moment")
    assert verified(document).claims.radius["moment"].value < 1


def test_a_later_key_may_be_absent_but_not_false_and_a_first_key_is_required():
    document = stored("orthant")
    mixing = document["claims"]["mixing"]
    assert "fastest_rate" not in mixing
    rate = verified(document).mixing.fastest_rate
    mixing["fastest_rate"] = str(rate * fmpq(999, 1_000))
    with pytest.raises(Rejected, match="fastest_rate"):
        verified(document)
    mixing["fastest_rate"] = str(rate)
    del mixing["eta"]
    with pytest.raises(Malformed, match="'eta' is missing"):
        verified(document)


@pytest.mark.parametrize("name", ["orthant", "lorentz", "controlled", "strings"])
def test_the_radii_at_another_length_are_those_derived_there(name):
    document, steps = stored(name), []
    derived = pickle.loads(pickle.dumps(verified(document, progress=steps.append)))
    assert steps
    assert derived.claimed_radius == fmpq(document["claims"]["radius"]["best"])
    query = Node(document["query"] | {"length": 777})
    there = derive(Node(document["model"]), query, Node(document["witnesses"])).claims
    shown = {name: r.value for name, r in there.radius.items() if r and name != "best"}
    assert derived.radii(777) == shown
    assert derived.any_start_radius(777) == getattr(there.any_start_radius, "value", None)


def test_each_proof_that_the_checker_names_is_a_heading():
    page = (ROOT / "docs" / "theory" / "proofs.md").read_text("utf-8")
    headings = set(re.findall(r"^#+ (.*?)(?: \(`.*)?$", page, re.MULTILINE))
    sources = (p.read_text("utf-8") for p in (ROOT / "verified_spectral" / "checker").rglob("*.py"))
    lines = [line for source in sources for line in re.findall(r"Proof: (.*)", source)]
    assert len(lines) > 15
    assert {name for line in lines for name in re.findall(r'"(.*?)"', line)} <= headings

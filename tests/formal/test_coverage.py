"""What the proved checker verifies, what it rejects, and what it lists as not covered."""

import json
from fractions import Fraction

import pytest

from tests.paths import ROOT
from tests.reference import EXPECTED, reference_certificate

STORED = ROOT / "tests" / "compatibility" / "v1"
WITHOUT_MIXING = {"radius.variance", "radius.martingale", "radius.best", "any_start_radius"}
COVERED = {
    *(f"mixing.{key}" for key in ("gamma", "C", "theta", "sum_mu", "eta")),
    *("entry_radius", "radius.theorem3", "radius.sharpened"),
    *WITHOUT_MIXING,
}


def scale(document, path, factor):
    *above, key = path.split(".")
    holder = document["claims"][above[0]] if above else document["claims"]
    if key == "gamma":
        holder, key = holder[key], 1
    holder[key] = str(Fraction(holder[key]) * Fraction(factor))


@pytest.mark.parametrize("name", EXPECTED)
def test_the_reference_certificates_are_accepted(name, judge, tmp_path):
    reference_certificate(name).save(tmp_path / "certificate.json")
    judgement = judge((tmp_path / "certificate.json").read_text())
    assert judgement.accepted
    assert set(judgement.verified) >= COVERED | {"radius.moment"}


@pytest.mark.parametrize("name", ["orthant", "slow", "repaired-redundant", "periodic"])
def test_the_stored_certificates_on_the_orthant_are_accepted(name, judge):
    judgement = judge((STORED / f"certificate-{name}.json").read_text())
    assert judgement.accepted
    assert set(judgement.verified) == (WITHOUT_MIXING if name == "periodic" else COVERED)


@pytest.mark.parametrize(
    "name", ["controlled", "lorentz", "polyhedral", "semidefinite", "two-cones", "strings"]
)
def test_other_kinds_of_certificate_are_neither_verified_nor_rejected(name, judge):
    judgement = judge((STORED / f"certificate-{name}.json").read_text())
    assert judgement.accepted
    assert not judgement.verified
    assert "radius.best" in judgement.not_covered


@pytest.mark.parametrize("path", sorted(COVERED))
def test_a_claim_that_is_a_little_too_good_is_rejected(path, judge, sticky):
    # The variance radius is a little smaller in Coq, which leaves the empty word out of B.
    scale(sticky, path, "0.999" if path == "radius.variance" else "0.99999")
    judgement = judge(sticky)
    assert not judgement.accepted
    assert path in judgement.unjustified


def test_a_rate_of_one_is_rejected(judge, sticky):
    sticky["claims"]["mixing"]["theta"] = 1
    assert "mixing.theta" in judge(sticky).unjustified


def test_weaker_constants_leave_the_radii_as_they_were(judge, sticky):
    sticky["claims"]["mixing"] |= {"C": None, "theta": "0.99", "sum_mu": 1000}
    assert set(judge(sticky).verified) == COVERED - {"mixing.C"}


@pytest.mark.parametrize("row", [["171/200", "10/200"], ["181/200", "-1/200"]])
def test_weights_that_are_not_probabilities_are_rejected(row, judge, sticky):
    sticky["model"]["transitions"]["a"][0] = row
    judgement = judge(sticky)
    assert not judgement.accepted
    assert not judgement.verified


def test_later_claims_are_listed_and_leave_the_rest_verified(judge, sticky):
    sticky["claims"]["later"] = {"a": ["0", "1"], "nothing": None}
    sticky["claims"]["mixing"]["later"] = "1/2"
    sticky["witnesses"]["later"] = [1]
    judgement = judge(sticky)
    assert set(judgement.verified) == COVERED
    assert {"later.a", "mixing.later"} <= set(judgement.not_covered)
    assert "later.nothing" not in judgement.not_covered


def test_the_best_radius_may_rest_on_one_that_is_not_covered(judge, sticky):
    sticky["witnesses"]["later"] = {}
    sticky["claims"]["radius"] |= {"later": "1/100", "best": "1/100"}
    sticky["claims"]["any_start_radius"] = "1/99"
    judgement = judge(sticky)
    assert judgement.accepted
    assert {"radius.later", "radius.best", "any_start_radius"} <= set(judgement.not_covered)

    scale(sticky, "radius.best", "1/2")
    scale(sticky, "radius.martingale", "1/2")
    # The unknown witness might give a moment radius, as `potentials` gives a martingale one.
    assert "radius.best" in judge(sticky).not_covered
    del sticky["witnesses"]["later"]
    assert set(judge(sticky).unjustified) == {"radius.best", "radius.martingale"}


def test_a_witness_in_a_later_form_is_no_reason_to_reject(judge, sticky):
    sticky["witnesses"]["poisson"] = {"later": []}
    judgement = judge(sticky)
    assert judgement.accepted
    assert set(judgement.not_covered) >= WITHOUT_MIXING
    assert "mixing.sum_mu" in judgement.verified


@pytest.mark.parametrize("section", ["model", "query"])
def test_an_unknown_field_may_change_the_question_so_nothing_is_verified(section, judge, sticky):
    sticky[section]["later"] = True
    assert not judge(sticky).verified


def test_a_missing_witness_is_a_reason_to_reject(judge, sticky):
    del sticky["witnesses"]["martingale"]
    assert "radius.martingale" in judge(sticky).unjustified


def test_a_key_cannot_pass_for_a_path(judge, sticky):
    sticky["claims"]["radius.best"] = "0"
    assert json.dumps("radius.best") in judge(sticky).not_covered


def test_the_record_of_changes_is_passed_over(judge):
    judgement = judge((STORED.with_name("chains") / "certificate-changes.json").read_text())
    assert judgement.accepted
    assert set(judgement.verified) >= COVERED

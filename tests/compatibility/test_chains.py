"""A stored certificate that records how its chain was changed, and the chain's files."""

from fractions import Fraction
from pathlib import Path

import verified_spectral as vs

STORED = Path(__file__).with_name("chains")
CERTIFICATE = STORED / "certificate-changes.json"


def test_the_certificate_is_still_about_its_chain():
    options = {"ctmc": "uniformised", "labels": "won", "restart": True}
    assert vs.check(CERTIFICATE, model=STORED / "race.tra", **options)
    assert vs.load(CERTIFICATE).weight(["won", "other"]) == Fraction(2 * 100, 8 * 102)


def test_a_new_certificate_for_its_model_keeps_the_record(tmp_path):
    vs.certify(CERTIFICATE).save(tmp_path / "again.json")
    assert vs.load(tmp_path / "again.json", restart=True) == vs.load(CERTIFICATE)

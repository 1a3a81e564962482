"""Each stored certificate derives the numbers, and is charged the work, that it did when stored.

derived-v1.json was written by the release that made the certificates. Never regenerate it.
"""

import json
from pathlib import Path

import pytest

from verified_spectral import load
from verified_spectral.checker import parse_json, publish, verify
from verified_spectral.core.weighted import model_of

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "derived-v1.json").read_text("utf-8"))


def at_keys_of(recorded, found):
    if not isinstance(recorded, dict):
        return found
    return {key: at_keys_of(value, found[key]) for key, value in recorded.items()}


@pytest.mark.parametrize("path", sorted(HERE.glob("v1/certificate-*")), ids=lambda path: path.stem)
def test_a_stored_certificate_derives_the_same_numbers_for_the_same_work(path):
    derived, recorded = verify(parse_json(path.read_text("utf-8"))), RECORDED[path.name]
    assert at_keys_of(recorded["claims"], publish(derived.claims)) == recorded["claims"]
    assert derived.work == recorded["work"]


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("later/certificate-moment-*")), ids=lambda p: p.stem
)
def test_a_stored_moment_radius_is_accepted_and_is_the_best(path):
    derived = verify(parse_json(path.read_text("utf-8")))
    assert derived.claims.radius["moment"].value <= derived.claimed_radius


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("later/certificate-sparse-*")), ids=lambda p: p.stem
)
def test_a_stored_sparse_certificate_derives_the_same_numbers_and_its_model_opens(path):
    stored = json.loads(path.read_text("utf-8"))["claims"]
    derived = verify(parse_json(path.read_text("utf-8")))
    assert at_keys_of(stored, publish(derived.claims)) == stored
    assert model_of(load(path, strict=True)) == derived.model

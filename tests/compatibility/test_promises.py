"""Programs written against a release keep working, and its stored files keep opening."""

import json
from pathlib import Path

import pytest

from tests.compatibility.surface import pinned, surface
from verified_spectral import check, load

HERE = Path(__file__).parent
STORED = HERE / "v1"


def test_the_public_surface_is_the_pinned_one():
    current = surface()
    assert sorted(pinned() - current) == [], "these were public, and must stay"
    assert sorted(current - pinned()) == [], "pin these: python -m tests.compatibility.surface"


@pytest.mark.parametrize("path", sorted(HERE.glob("*/certificate-*")), ids=lambda path: path.stem)
def test_a_stored_certificate_is_accepted(path):
    assert check(path, model=path).reason is None


@pytest.mark.parametrize("path", sorted(HERE.glob("*/model-*")), ids=lambda path: path.stem)
def test_a_stored_model_opens_whole(path, tmp_path):
    load(path, strict=True).save(tmp_path / "again.json")
    stored, again = (json.loads(p.read_text("utf-8")) for p in (path, tmp_path / "again.json"))
    assert again == stored


def test_a_stored_trajectory_and_log_keep_their_scores(cli):
    expected = json.loads((STORED / "scores.json").read_text("utf-8"))
    for command, value in expected.items():
        arguments = [STORED / word if "." in word else word for word in command.split()]
        assert cli(*arguments, "--json").json["log_likelihood"] == pytest.approx(value, rel=1e-9)

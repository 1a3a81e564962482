"""Large models are held and stored in other forms, and are the same models."""

import json

import numpy as np
import pytest

from verified_spectral import InputError, load
from verified_spectral.automata import automaton
from verified_spectral.core.hidden import HiddenSteps
from verified_spectral.core.weighted import model_of
from verified_spectral.formats.models import documents, hmm

HMM = {
    "startprob": [0.5, 0.5, 0],
    "transmat": [[0.333, 0.333, 0.333], [0, "1e-400", 1], [0.25, 0, 0.75]],
    "emissionprob": [[0.9, 0.1, 0], [0, 0.5, 0.5], [0.2, 0, 0.8]],
}


def test_a_large_hmm_is_scored_in_two_steps_and_has_the_same_weights(monkeypatch):
    small = load(HMM)
    monkeypatch.setattr(hmm, "_MOST_MULTIPLIED", 0)
    large = load(HMM)
    assert isinstance(model_of(large).transitions, HiddenSteps)
    random = np.random.default_rng(0)
    for word in ([2, 1], [1, 1, 1, 1], *(random.integers(3, size=size) for size in (1, 7, 300))):
        assert large.log_probability(word) == pytest.approx(small.log_probability(word), rel=1e-12)
    assert (large, small, large.notices) == (small, large, small.notices)


def test_a_large_file_read_as_decimals_gives_the_same_hmm(monkeypatch, saved):
    path = saved(json.dumps(HMM).replace("0.25, 0,", "2.5e-01, 0.0,"), "hmm.json")
    monkeypatch.setattr(documents, "_LARGE_TEXT", 0)
    assert load(path) == load({key: np.array(rows, str).tolist() for key, rows in HMM.items()})


@pytest.mark.parametrize("chance", ["1e-5000", "1e99999999999999999999", "-0.25", "NaN"])
def test_a_large_file_with_a_bad_chance_is_refused(monkeypatch, saved, chance):
    path = saved(json.dumps(HMM).replace("0.25, 0,", f"{chance}, 0.25,"), "hmm.json")
    monkeypatch.setattr(documents, "_LARGE_TEXT", 0)
    with pytest.raises(InputError, match=r"exponent|negative|not a number"):
        load(path)


def test_a_model_of_many_states_is_saved_packed(monkeypatch, tmp_path):
    monkeypatch.setattr(automaton, "_MOST_STATES_AS_TEXT", 2)
    model, path = load(HMM), tmp_path / "model.json"
    model.save(path)
    assert "packed" in json.loads(path.read_text())
    assert load(path, strict=True) == model

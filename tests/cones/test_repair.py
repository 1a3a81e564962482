from dataclasses import replace

import numpy as np
import pytest

from tests.cones.models import case
from verified_spectral.automata import Automaton
from verified_spectral.automata.automaton import automaton_of
from verified_spectral.cones import Found, Undecided, find_cone, nearby_stochastic
from verified_spectral.core.weighted import model_of
from verified_spectral.core.words import words_up_to
from verified_spectral.formats import load


def noisy(automaton, size):
    """As a learner would return it: neither normalised nor non-negative."""
    rng = np.random.default_rng(0)
    initial, matrices, final = (x + size * rng.normal(size=x.shape) for x in automaton.to_arrays())
    steps = dict(zip(automaton.alphabet, matrices, strict=True))
    return Automaton(alphabet=automaton.alphabet, initial=initial, final=final, transitions=steps)


@pytest.mark.parametrize("name", ["clock_tangent_hidden", "square_rank3"])
def test_a_noisy_model_is_repaired_and_the_distance_is_true(name, tmp_path):
    given = noisy(case(name), 1e-5)
    repaired, report, found = nearby_stochastic(given)
    words = list(words_up_to(len(given.alphabet), report["word_length"]))
    changes = np.array([float(abs(given.weight(w) - repaired.weight(w))) for w in words])
    longest = np.array([len(word) == report["word_length"] for word in words])
    assert report["normalised"]
    assert report["total_variation"] == pytest.approx(changes[longest].sum() / 2)
    assert report["largest_change"] == pytest.approx(changes.max())
    assert report["total_variation"] < 0.02
    assert min(repaired.weight(word) for word in words) >= 0
    assert "total variation" in repaired.notices[0]

    repaired.save(tmp_path / "repaired.json")
    again = find_cone(load(tmp_path / "repaired.json"), budget=0)
    assert again.gamma == pytest.approx(found.gamma, abs=1e-6)


def test_a_stochastic_model_is_left_as_it_is():
    given = case("clock_slack")
    repaired, report, found = nearby_stochastic(given)
    assert repaired is given
    assert isinstance(found, Found)
    assert (report["normalised"], report["smoothing"], report["total_variation"]) == (False, 0, 0)


def test_a_normalised_model_with_a_negative_word_is_only_smoothed():
    _, report, _ = nearby_stochastic(case("clock_over_1e-3"))
    assert not report["normalised"]
    assert 0 < report["smoothing"] <= 0.002


def test_a_model_of_finite_strings_still_restarts():
    steps = {"a": [[0.5, 0.3], [-0.2, 0.3]], "$": [[0.2, 0], [0.9, 0]]}
    model = model_of(Automaton(alphabet="a$", initial=[1, 0], transitions=steps))
    repaired, report, _ = nearby_stochastic(automaton_of(replace(model, end_symbol="$")))
    assert report["smoothing"] > 0
    assert model_of(repaired).end_symbol == "$"
    assert repaired.weight("a$aa$") == repaired.weight("a$") * repaired.weight("aa$")


def test_what_cannot_be_repaired_is_undecided():
    backwards = Automaton(alphabet="a", initial=[-1], transitions={"a": [[1]]})
    assert isinstance(nearby_stochastic(backwards), Undecided)
    assert "budget" in nearby_stochastic(case("clock_over_1e-3"), budget=0).tried[-1]

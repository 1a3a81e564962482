import math
import statistics
from fractions import Fraction

import numpy as np
import pytest

from tests.paths import DATA, needs_data
from tests.reference import EXPECTED, reference_basis, reference_certificate, reference_model
from verified_spectral import Automaton, Basis, certify, check, load


@pytest.mark.parametrize("name", EXPECTED)
def test_mixing_constants_and_the_printed_radius(name):
    certificate, expected = reference_certificate(name), EXPECTED[name]
    summary = certificate.summary()
    mixing = summary["mixing"]
    assert mixing["gamma"][0] <= expected["gamma"] <= mixing["gamma"][1] <= expected["gamma"] + 1e-9
    assert mixing["mixing_time"] == [expected["mixing_time"]] * 2
    assert expected["sum_mu"] - 1e-8 <= mixing["sum_mu"] <= 1.02 * expected["sum_mu"]
    assert summary["radius"]["theorem3"] == pytest.approx(expected["theorem3"], rel=0.05)
    assert check(certificate, model=reference_model(name))


def test_the_best_radius_is_close_to_the_true_quantile():
    ratios = [reference_certificate(n).radius / e["error_q95"] for n, e in EXPECTED.items()]
    assert min(ratios) >= 1
    assert statistics.median(ratios) <= 1.45
    assert max(ratios) <= 1.7


# The largest model takes long, and is left to the benchmark.
@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - {"random10"}))
def test_high_confidence_costs_little(name):
    usual, strict = (reference_certificate(name, length=10**6, delta=d) for d in (0.05, 1e-6))
    assert 1 < strict.radius / usual.radius <= 2.3


@pytest.mark.parametrize("name", ["sticky"])
def test_a_sample_size_is_the_least_length_that_reaches_the_target(name):
    sizes = reference_certificate(name, target_error=0.01).summary()["sample_size"]
    for radius, size in sizes.items():
        before, at = (reference_certificate(name, length=t).summary() for t in (size // 2, size))
        # (C, θ) is chosen anew for each length, which moves Theorem 3's radius a little.
        assert 0.0099 < at["radius"][radius] <= 0.01 * (1.001 if radius == "theorem3" else 1)
        assert before["radius"][radius] > 0.01


@pytest.mark.parametrize("exponent", [6, 15, 30])
def test_very_slow_chains(exponent):
    switch = Fraction(1, 10**exponent)
    mixing = certify(np.array([[1 - switch, switch], [switch, 1 - switch]])).summary()["mixing"]
    steps = math.log(2) / -math.log1p(-2 * float(switch))
    assert mixing["mixing_time"] == pytest.approx([steps, steps], rel=1e-5)
    assert mixing["sum_mu"] == pytest.approx(1 / (2 * switch), rel=1e-9)


@pytest.mark.parametrize(("states", "stay"), [(8, "0.999999"), (30, "0.6"), (26, "0.99999999")])
def test_a_slow_ring_needs_many_powers(states, stay):
    """At each size of integer. The ring's eigenvalues give μ_k independently."""
    stay = Fraction(stay)
    ring = np.eye(states, dtype=int).astype(object)
    kernel = ring * stay + (np.roll(ring, 1, 1) + np.roll(ring, -1, 1)) * (1 - stay) / 2
    model = Automaton(alphabet="a", initial=ring[0], transitions={"a": kernel})
    mixing = certify(model).summary()["mixing"]
    logs = np.log1p(-float(1 - stay) * (1 - np.cos(2 * np.pi * np.arange(states) / states)))

    def rows(steps):
        return np.fft.ifft(np.exp(np.multiply.outer(steps, logs))).real

    horizon = 10 * mixing["mixing_time"][1]
    steps = np.unique(np.linspace(0, horizon, 20_000).round())
    mu = np.abs(rows(steps) - np.roll(rows(steps), states // 2, axis=1)).sum(axis=1) / 2
    least_sum = 1 + np.diff(steps) @ mu[1:]
    assert least_sum <= mixing["sum_mu"] <= 1.02 * least_sum
    assert np.all(mu <= mixing["C"] * mixing["theta"] ** steps + 1e-6)
    low, high = mixing["mixing_time"]
    early, late = np.abs(rows(np.array([low - 1.0, high])) - 1 / states).sum(axis=1) / 2
    assert early > 0.25 - 1e-9
    assert late < 0.25 + 1e-9
    assert high <= 1.001 * low


def test_a_periodic_chain_has_radii_but_no_mixing():
    summary = certify(np.roll(np.eye(3), 1, axis=1)).summary()
    assert (summary["verdict"], summary["period"], summary["mixing"]) == ("certified", 3, None)
    shown = {name for name, radius in summary["radius"].items() if radius is not None}
    assert shown == {"variance", "martingale", "moment", "best"}


def test_a_radius_past_the_largest_possible_error_is_vacuous():
    assert reference_certificate("slow").summary()["vacuous"] == ["theorem3", "sharpened"]
    assert reference_certificate("sticky").summary()["vacuous"] == []


def test_a_bound_past_the_work_limit_is_skipped_and_the_others_come():
    model = reference_model("random10")
    summary = certify(model, basis=Basis.up_to(model.alphabet, 4, 5)).summary()
    assert summary["radius"]["martingale"] is None
    assert summary["radius"]["best"] == summary["radius"]["sharpened"]
    assert any("work limit" in notice for notice in summary["notices"])


def test_the_embedded_examples_are_the_reference_models():
    for name in ("coin", "even", "jordan", "sticky"):
        assert load(name) == reference_model(name)
    renamed = certify("casino", basis=Basis.up_to("123456", 1, 1))
    assert renamed.radius == reference_certificate("casino").radius
    assert renamed.basis.shape == reference_basis("casino").shape


@needs_data
@pytest.mark.parametrize("problem", [1, 2, 3, 5, 14, 24, 39])
def test_pautomac_models_get_a_martingale_radius(problem, tmp_path):
    source, out = DATA / "pautomac" / f"{problem}.pautomac_model.txt", tmp_path / "certificate.json"
    certificate = certify(source, basis=Basis.up_to(load(source).alphabet, 1, 1))
    certificate.save(out)
    assert certificate.summary()["radius"]["martingale"] >= certificate.radius
    assert out.stat().st_size < 5e6
    assert check(out, model=source)


def test_a_chain_too_slow_for_floats_is_no_error():
    switch = Fraction(1, 10**330)
    summary = certify(np.array([[1 - switch, switch], [switch, 1 - switch]])).summary()
    assert summary["mixing"] is None
    assert any("mixes too slowly" in notice for notice in summary["notices"])
    assert summary["vacuous"] == ["variance", "martingale", "moment"]

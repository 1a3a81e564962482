"""σ_n, the rank length and the bound on learned probabilities."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests import brute_force
from tests.reference import reference_certificate, reference_model
from verified_spectral import Automaton, Basis, certify, hankel, simulate
from verified_spectral.core.basis import block_of
from verified_spectral.core.weighted import model_of
from verified_spectral.core.words import words_up_to
from verified_spectral.learning.spectral import spectral_automaton
from verified_spectral.scenarios.expectation import average_weights
from verified_spectral.testing import automata


def inner_rows(block, basis):
    return block[: len(block_of(basis).inner_prefixes)].astype(float)


@given(automata(max_states=3, max_symbols=2), st.integers(1, 4))
def test_sigma_n_is_a_tight_lower_bound(automaton, length):
    basis = Basis.up_to(automaton.alphabet, 2, 1)
    summary = certify(automaton, basis=basis, length=length).summary()
    assume(summary["sigma_n"] is not None)
    mean = brute_force.mean_block(brute_force.block_law(automaton, basis, length), length)
    values = np.linalg.svd(inner_rows(mean, basis), compute_uv=False)
    assert summary["rank"] == np.sum(values > 1e-12)
    true = values[summary["rank"] - 1]
    assert true * (1 - 1e-6) <= summary["sigma_n"] <= true + 1e-15


@given(automata(max_states=3, max_symbols=2), st.integers(0, 1000))
def test_no_error_within_the_radius_breaks_the_bound_on_predictions(automaton, seed):
    basis, length = Basis.up_to(automaton.alphabet, 3, 2), 10**9
    summary = certify(automaton, basis=basis, length=length).summary()
    assume(summary["prediction_radius"] is not None)
    weights = average_weights(model_of(automaton), length)
    block = np.array([weights([u + v for v in basis.suffixes]) for u in basis.prefixes])
    random = np.random.default_rng(seed)
    # Errors of rank one, along the block's own directions, do the most harm.
    left, _, right = np.linalg.svd(block)
    rank = summary["rank"]
    for _ in range(5):
        error = np.outer(*(random.normal(size=rank) @ side[:rank] for side in (left.T, right)))
        error *= summary["radius"]["best"] / np.linalg.norm(error, 2)
        learned = spectral_automaton(block + error, basis, rank)
        for word in list(words_up_to(len(basis.alphabet), 3))[1:]:
            gap = abs(float(learned.weight(word)) - weights([word])[0])
            assert gap <= summary["prediction_radius"][str(len(word))] + 1e-12


@pytest.mark.parametrize("name", ["sticky", "even"])
def test_the_rank_is_seen_from_the_rank_length(name):
    length = reference_certificate(name).summary()["rank_length"]
    certificate = reference_certificate(name, length=length)
    basis, summary = certificate.basis, certificate.summary()
    assert 2 * certificate.radius < summary["sigma_n"] < 2.1 * certificate.radius
    for seed in range(10):
        block = hankel(simulate(reference_model(name), length + basis.window - 1, seed=seed), basis)
        values = np.linalg.svd(inner_rows(block, basis), compute_uv=False)
        assert np.sum(values > certificate.radius) == summary["rank"] == 2


def test_a_redundant_state_does_not_count_towards_the_rank():
    half = Fraction(1, 2)
    twins = [[half * p, half * (1 - p)] for p in (Fraction(1, 3), Fraction(1, 5))]
    model = Automaton(alphabet="ab", initial=[1, 0], transitions={"a": twins, "b": twins})
    summary = certify(model).summary()
    assert (summary["states"], summary["rank"]) == (2, 1)
    assert summary["prediction_radius"] is not None


def test_a_basis_that_is_too_small_is_named():
    summary = reference_certificate("random5").summary()
    assert (summary["sigma_n"], summary["rank_length"]) == (None, None)
    assert any("basis is too small" in notice for notice in summary["notices"])


def test_a_stationary_process_of_lower_rank_is_named():
    rows = {"a": [["1/2", "1/2"], [0, 0]], "b": [[0, 0], ["1/2", "1/2"]]}
    summary = certify(Automaton(alphabet="ab", initial=[1, 0], transitions=rows)).summary()
    assert summary["rank_length"] is None
    assert summary["sigma_n"] < 1e-4
    assert any("stationary process has rank 1" in notice for notice in summary["notices"])

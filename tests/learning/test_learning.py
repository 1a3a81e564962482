import math
from itertools import product

import numpy as np
import pytest

from tests.learning.models import automaton, case
from tests.paths import DATA, needs_data
from verified_spectral import Basis, InputError, certify, hankel, learn, load, simulate
from verified_spectral.core.weighted import model_of
from verified_spectral.formats.data.loading import open_data
from verified_spectral.learning import pipeline
from verified_spectral.learning.confidence import Assumption, confidence
from verified_spectral.learning.pipeline import fit
from verified_spectral.learning.refinement import EdgeCounts
from verified_spectral.learning.sample import sequences_of
from verified_spectral.learning.spectral import spectral_automaton
from verified_spectral.numerics.scoring import score_strings


def excess_loss(learned, truth):
    fresh = simulate(truth, 20_000, seed=99)
    return (truth.log_probability(fresh) - learned.log_probability(fresh)) / len(fresh)


@pytest.mark.parametrize("name", ["pfa/random3", "pfa/casino", "signed/clock_slack"])
def test_algorithm_1_recovers_a_model_from_its_exact_block(name):
    model = case(name)
    basis = Basis.up_to(model.alphabet, 3, 2)
    block = [[float(model.weight(u + v)) for v in basis.suffixes] for u in basis.prefixes]
    learned = spectral_automaton(block, basis, model.states)
    for word in np.random.default_rng(0).integers(0, len(model.alphabet), (20, 9)):
        assert float(learned.weight(word)) == pytest.approx(float(model.weight(word)), rel=1e-7)
    with pytest.raises(InputError, match=f"has rank {model.states}, so"):
        spectral_automaton(block, basis, model.states + 1)


def test_with_rank_and_basis_it_is_algorithm_1_on_algorithm_2(tmp_path):
    model = case("pfa/even")
    data, basis = simulate(model, 5000, seed=0), Basis.up_to(model.alphabet, 3, 2)
    learned = learn(data, rank=2, basis=basis)
    assert learned == spectral_automaton(hankel(data, basis), basis, 2)
    learned.save(tmp_path / "learned.json")
    assert load(tmp_path / "learned.json").log_probability(data) == learned.log_probability(data)


@pytest.mark.parametrize(("name", "states"), [("coin", 1), ("even", 2), ("casino", 2)])
def test_the_number_of_states_is_found(name, states):
    model = case(f"pfa/{name}")
    learned = learn(simulate(model, 40_000, seed=1))
    assert learned.states == states
    assert excess_loss(learned, model) < 1e-3


def test_a_refined_model_is_exactly_stochastic():
    result = fit(sequences_of(simulate(case("pfa/even"), 5000, seed=1)))
    assert result.validation.refined_loss < result.validation.ngram.loss
    assert certify(result.automaton).summary()["verdict"] == "certified"


@pytest.mark.parametrize("given", ["rank", "basis", "nothing"])
def test_long_data_are_learned_without_refinement(monkeypatch, given):
    monkeypatch.setattr(pipeline, "_LONGEST_REFINED", 1000)
    model = case("pfa/even")
    options = {"rank": {"rank": 2}, "basis": {"basis": Basis.up_to(model.alphabet, 3, 3)}}
    result = fit(sequences_of(simulate(model, 300_000, seed=2)), **options.get(given, {}))
    assert result.automaton.states == 2
    assert result.validation.refined_loss is None
    assert excess_loss(result.automaton, model) < 2e-3


def test_an_em_step_gives_the_expected_counts_of_all_paths():
    counts, word = EdgeCounts(np.random.default_rng(0).uniform(1, 9, (2, 3, 3)), -1), [0, 1, 1, 0]
    transitions, start = counts.weights().transitions, counts.counts.sum(axis=(0, 2)) + 0.1
    expected = np.zeros_like(transitions)
    for path in product(range(3), repeat=5):
        edges = (word, path[:-1], path[1:])
        np.add.at(expected, edges, start[path[0]] * transitions[edges].prod())
    assert counts.improved([np.array(word)], 4).counts == pytest.approx(
        4 * expected / expected.sum()
    )


@pytest.mark.parametrize(
    "options", [{}, {"rank": 2}, {"rank": 2, "basis": Basis.up_to("ab", 2, 1)}]
)
def test_strings_give_a_model_that_stops(tmp_path, options):
    """The strings aⁱbʲ, with i and j − 1 geometric. They come sorted, as some files are."""
    generator = np.random.default_rng(0)
    runs = zip(generator.geometric(0.4, 4000) - 1, generator.geometric(0.7, 4000), strict=True)
    learn([list("a" * i + "b" * j) for i, j in sorted(runs)], **options).save(tmp_path / "m.json")
    model = load(tmp_path / "m.json")
    assert (model.alphabet, model_of(model).end_symbol, model.states) == (("a", "b", "$"), "$", 2)
    strings = [np.array(string, dtype=np.int64) for string in ([1], [0, 0, 1, 1], [1, 0], [])]
    chances = np.exp(score_strings(model, strings).per_sequence)
    assert chances == pytest.approx([0.4 * 0.7, 0.6**2 * 0.4 * 0.3 * 0.7, 0, 0], abs=0.015)
    assert chances.min() > 0
    assert np.mean(simulate(model, 20_000, seed=0) == 2) == pytest.approx(0.2545, abs=0.015)


def test_a_large_alphabet_of_two_kinds_of_word():
    generator = np.random.default_rng(0)
    data = 2 * generator.integers(0, 400, 30_000) + np.arange(30_000) % 2
    learned = learn(data[:28_000], rank=2)
    assert -learned.log_probability(data[28_000:]) / 2000 < math.log(400) + 0.05


@pytest.mark.parametrize(
    "data", ["a" * 10, "a" * 999, "ab" * 50, "a" * 99 + "b", list(range(12)), [[], [0]] * 9]
)
def test_degenerate_data_give_positive_probabilities(data):
    model = learn(data)
    assert -math.inf < model.log_probability(np.arange(20)[::-1] % len(model.alphabet)) <= 0


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ([], {}, "no symbols"),
        ("abab", {}, "10 symbols at least"),
        ([[0, 1] * 9], {}, "two strings"),
        ([0, "a"] * 9, {}, "all integers or all strings"),
        (np.full(30, 0.5), {}, "all integers or all strings"),
        (np.zeros((9, 9), dtype=int), {}, "one dimension"),
        ([0, -1] * 9, {}, "position 2"),
        ([10**9] * 20, {}, "past the limit"),
        (None, {}, "expected a sequence"),
        ("missing.txt", {}, "missing.txt"),
        ("ab" * 9, {"rank": 0}, "at least 1"),
        ("ab" * 9, {"rank": 50}, "cannot give 50 states"),
        ("ab" * 9, {"basis": 2}, "expected a Basis"),
        ("ab" * 9, {"rank": 4, "basis": Basis.up_to("ab", 2, 2)}, "longer words"),
        ("ab" * 9, {"rank": 1, "basis": Basis.up_to("ab", 0, 2)}, "must include"),
    ],
)
def test_bad_input(data, options, cause):
    with pytest.raises(InputError, match=cause):
        learn(data, **options)


def test_the_radius_from_data_is_the_sharpened_one_and_counts_states():
    model = case("pfa/even")
    sample, basis = sequences_of(simulate(model, 3_000_000, seed=0)), Basis.up_to("01", 2, 2)
    found = confidence(sample, basis, Assumption.of(2, "0.05"), chosen=False)
    t = sample.length - 3
    tail = 4 * 3 * math.sqrt((1 + 3 / t) * 18 * math.log(20) / (2 * t))
    assert found.radius == pytest.approx(math.sqrt((7 + 8) * 9 / t) + tail)
    assert found.least_states == 2
    # Choosing the words from the data costs a share of δ.
    single = confidence(sample, Basis.up_to("01", 1, 1), found.assumption, chosen=False)
    assert confidence(sample, basis, found.assumption, chosen=True).radius > single.radius * 1.05


def test_no_state_is_claimed_that_is_not_there():
    coin = automaton([1], a=[["1/2"]], b=[["1/2"]])
    for seed, length in enumerate([30, 1000, 100_000]):
        sample = sequences_of(simulate(coin, length, seed=seed))
        found = confidence(sample, Basis.up_to("01", 4, 4), Assumption.of(1, 0.05), chosen=True)
        assert (found.least_states, found.vacuous) == (1, length == 30)


@needs_data
def test_the_lambda_genome():
    genome = open_data(DATA / "sequence" / "lambda_virus.fa").read()
    training, rest = np.split(genome, [len(genome) * 9 // 10])
    assert -learn(training).log_probability(rest) / len(rest) <= 1.379

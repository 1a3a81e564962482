import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.brute_force import counted_block
from verified_spectral import Basis, InputError, hankel
from verified_spectral.core.basis import block_of
from verified_spectral.learning.moments import MomentCounter, Moments
from verified_spectral.learning.ngram import NgramCounter
from verified_spectral.learning.vocabulary import frequent_words
from verified_spectral.numerics import tally
from verified_spectral.numerics.counting import count_block

symbols = st.integers(0, 2)
words = st.lists(st.lists(symbols, max_size=3).map(tuple), min_size=1, max_size=8)
cuts = st.lists(st.integers(0, 60), max_size=6).map(sorted)


def occurrences(word, trajectory):
    return sum(tuple(trajectory[s : s + len(word)]) == word for s in range(len(trajectory)))


# 3 symbols are counted in a table of windows, and 5,000 through tries.
@pytest.mark.parametrize("size", [3, 5000])
@given(words, words, st.lists(symbols, min_size=6, max_size=60), cuts)
def test_any_basis_in_any_chunks_against_the_definition(size, prefixes, suffixes, data, cuts):
    basis = Basis(range(size), prefixes=[*prefixes, (2,)], suffixes=suffixes)
    windows = len(data) - basis.window + 1
    expected = counted_block(tuple(data), basis, windows) / windows
    assert (count_block(np.split(np.array(data), cuts), basis) == expected).all()


def test_every_form_of_a_trajectory_gives_the_same_block(tmp_path):
    basis, text = Basis.up_to("ab", 2, 1), "abbabaaab" * 200
    indices = np.array(["ab".index(symbol) for symbol in text])
    (tmp_path / "data.txt").write_text(text)
    expected = counted_block(tuple(indices), basis, len(text) - 2) / (len(text) - 2)
    column = indices.astype(np.uint8)[:, None]
    for form in (indices, column, text, list(text), np.array(list(text)), tmp_path / "data.txt"):
        assert (hankel(form, basis) == expected).all()


@pytest.mark.parametrize("size", [2, 5000])
@pytest.mark.parametrize("stray", [-1, 5000, 2**32, -(2**63)])
@pytest.mark.parametrize("position", [0, 700, 1999])
def test_a_stray_index_is_found(size, stray, position):
    data = np.zeros(2000, dtype=np.int64)
    data[position] = stray
    with pytest.raises(InputError, match=f"position {position + 1}: the index {stray} "):
        hankel(data, Basis(range(size), prefixes=[(0,)], suffixes=[(1,)]))


def test_too_few_symbols():
    with pytest.raises(InputError, match="at least 4 symbols, and there are 3"):
        hankel("aba", Basis.up_to("ab", 2, 2))


@given(st.lists(symbols, min_size=1, max_size=80), st.integers(2, 30), st.sampled_from([-1, 2]))
def test_frequent_words_come_after_their_factors(data, most, end):
    prefixes, suffixes = frequent_words(np.array(data), 3, end, most)
    for found in (prefixes, suffixes):
        for index, word in enumerate(found[1:], start=1):
            assert {word[1:], word[:-1]} <= set(found[:index])
        counts = [occurrences(word, data) for word in found if word != (end,)]
        assert counts == sorted(counts, reverse=True)
    assert not any(end in word[1:] for word in prefixes)
    assert not any(end in word[:-1] for word in suffixes)


@pytest.mark.parametrize("counters", [tally.MOST_COUNTERS, 150])
def test_moments_are_plain_counts_even_after_words_are_dropped(monkeypatch, counters):
    monkeypatch.setattr(tally, "MOST_COUNTERS", counters)
    data = np.random.default_rng(0).integers(0, 3, 400)
    counter = MomentCounter(*frequent_words(data, 3, -1, 20), 3)
    for chunk in np.split(data, [0, 5, 6, 100, 395]):
        counter.add(chunk)
    assert (len(counter.prefixes) < 20) == (counters == 150)
    # A position is the start of the suffix, so a word that ends the data counts for no ε after it.
    expected = [
        [occurrences(u + v, data if v else data[:-1]) + (not u + v) for v in counter.suffixes]
        for u in counter.prefixes
    ]
    assert block_of(Moments(counter)).toarray() * len(data) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("counters", [tally.MOST_COUNTERS, 300])
def test_the_ngram_reaches_the_entropy_of_a_markov_chain(monkeypatch, counters):
    monkeypatch.setattr(tally, "MOST_COUNTERS", counters)
    flips = np.random.default_rng(0).random((15_000, 2)) < 0.1
    data = (np.cumsum(flips, axis=0) % 2).ravel()  # each symbol repeats the last but one
    counter = NgramCounter(2, -1, prefer_speed=False)
    for chunk in np.split(data[:27_000], [3, 4, 9000]):
        counter.add(chunk)
    best, *_ = counter.baselines(data[27_000:])
    assert best.order >= 3
    truth = -np.log(np.where(flips.ravel()[27_000:], 0.1, 0.9)).mean()
    assert best.loss == pytest.approx(truth, abs=1e-3)


def test_an_ngrams_context_stops_at_the_end_of_a_string():
    counter = NgramCounter(3, 2, prefer_speed=False)
    codes = counter._codes(np.array([2, 0, 1, 2, 1, 1, 0, 2, 0, 1, 2]))
    assert codes[1:4].tolist() == codes[8:].tolist()
    assert len(set(codes[:8])) == 8

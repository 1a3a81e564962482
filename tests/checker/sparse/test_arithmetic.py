"""The integer arrays agree with Python's own integers, at the largest values that they may hold."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verified_spectral.checker.sparse.fixed_point import ONE, SquareSums, Steps, fractions, times
from verified_spectral.checker.sparse.rows import CHANCE_BITS, ROW_BITS, Rows

values = st.sampled_from([-ONE, ONE, ONE - 1, -1, 2**30 - 1]) | st.integers(-ONE, ONE)


@given(values.map(abs), values)
def test_a_product_is_rounded_down_by_less_than_two(share, value):
    assert 0 <= Fraction(share * value, ONE) - int(times(share, np.array([value]))[0]) < 2


@pytest.mark.parametrize("width", [1, 2, 4, 8])
def test_packed_integers_of_any_width_are_fractions_of_one(width):
    most = 2 ** (8 * width - 1)
    found = fractions(np.array([-most, most // 4, most - 1], dtype=f"<i{width}")).tolist()
    assert found[:2] == [-ONE, ONE // 4]
    assert ONE * 0.99 < found[2] < ONE


@given(st.lists(st.tuples(values, values, st.integers(1, 129)), min_size=1, max_size=30))
def test_sums_of_squares_are_close_upper_bounds(terms):
    sums = SquareSums(2)
    for *pair, count in terms:
        sums.add(np.array(pair), count)
    exact = [sum(term[2] * term[place] ** 2 for term in terms) for place in range(2)]
    assert all(0 <= total <= ONE for total in sums.totals.tolist())
    for total, least in zip(sums.totals.tolist(), exact, strict=True):
        assert least <= total * 4**sums.shift <= least + max(exact) // 10**5 + 10**12


def random_steps(seed, size):
    """Many edges enter state 0, and none enters the last state."""
    rng = np.random.default_rng(seed)
    sources = np.repeat(np.arange(size), 3)
    targets = np.where(rng.random(3 * size) < 0.3, 0, rng.integers(size - 1, size=3 * size))
    chances = [Fraction(1, 7), Fraction(2, 7), Fraction(4, 7)] * size
    return Steps(size, sources, targets, np.array([int(p * ONE) for p in chances])), chances


@given(st.lists(values, min_size=15, max_size=15))
def test_a_mean_is_within_its_stated_error(on_edges):
    steps, chances = random_steps(0, 5)
    exact = (np.array(chances) * np.array(on_edges, dtype=object)).reshape(5, 3).sum(axis=1)
    assert max(abs(exact - steps.mean(np.array(on_edges)).astype(object))) <= steps.error


@pytest.mark.parametrize(("size", "stride"), [(5, 1), (300, 1), (300, 2)])
def test_rows_are_the_specified_ones(size, stride):
    steps, _ = random_steps(size, size)
    kept, starts = np.arange(0, size, stride), [0, 4]
    matrix = np.zeros((size, size), dtype=object)
    for source, target, share in zip(steps.sources, steps.targets, steps.shares, strict=True):
        matrix[source, target] += int(share) * 2**CHANCE_BITS // ONE
    matrix, rows = matrix[np.ix_(kept, kept)], np.identity(size, dtype=object)[starts][:, kept]
    rows *= 2**ROW_BITS
    for found in Rows(steps, kept).after(starts, range(6)):
        assert found.T.tolist() == rows.tolist()
        rows = rows @ matrix // 2**CHANCE_BITS

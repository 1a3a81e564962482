"""The estimates of version 1. One that rose could put a stored certificate past the work limit."""

import inspect

import pytest

from verified_spectral.checker import precision
from verified_spectral.checker.arithmetic import costs
from verified_spectral.checker.inputs import limits

PINNED = [
    ("multiplication", (100,), 14),
    ("multiplication", (20000,), 62_610),
    ("ball", (), 38),
    ("listing", (49, 4), 98_000),
    ("listing", (49, 9), 176_400),
    ("power_step", (30, 2**31), 627_000),
    ("power_step", (30, 2**62), 1_671_000),
    ("power_step", (30, 2**99), 3_048_000),
    ("backward", (7, [3, 5], [(0, 1, 1), (0,)]), 234_512),
    ("poisson", (30, 31), 10_216_400),
    ("label_scan", ([4, 9],), 213_000),
    ("window_moves", (3, 5, 7, 4, 31), 343_945),
    ("increment_width", (31, None), 31),
    ("increment_width", (31, 70), 2_294),
    ("weight_width", (31, 4, 256), 0),
    ("weight_width", (31, 4, 257), 27_903),
    ("dense_model", (3, 30), 2_700_000),
    ("invariant_span", (3, 30, 99), 23_166_000),
    ("singular_values", (30, 3, 49, 5, 100000), 38_875_980),
    ("theorem6", (30, 49, 100000), 74_178_000),
    ("coupling", (99, 30, 70, 2), 616_380),
    ("reductions", (9, 70), 1_260),
    ("exact_product", (3, 5, 7, 70), 4_410),
    ("ball_product", (3, 5, 7), 23_940),
    ("elimination", (5, 3, 70), 5_070),
    ("row_distances", (9, 4), 113_400),
    ("long_sum", (99, 70, 300), 3_564_000),
    ("exact_poisson", (30, 31), 13_294_400),
    ("moments", (99, 30, 4, 10, 12), 17_130_880),
    ("shape", (49, 31, 16, 16, 99, 52), 24_143_451),
    ("quantile", (2, 16, 32, 49, 24, 100000), 182_715_688),
    ("pair_edges", (99,), 198_000),
    ("windows", (9, 4), 42_840),
    ("sparse_mean", (99,), 41_980),
    ("potentials", (7, 99, 2), 1_175_440),
    ("walks", (99,), 100_099_000),
    ("row_step", (30, 99, 4, 9, 2), 43_483),
]


@pytest.mark.parametrize(("name", "arguments", "work"), PINNED)
def test_an_estimate_is_what_it_was(name, arguments, work):
    with precision(160):
        assert getattr(costs, name)(*arguments) == work


def test_every_estimate_is_pinned_and_no_limit_has_fallen():
    assert dict(inspect.getmembers(costs, inspect.isfunction)).keys() == {row[0] for row in PINNED}
    assert limits.MAX_WORK >= 120 * 10**9
    assert limits.MAX_STEP_WORK >= 30 * 10**9

"""The lower bound on the quantile against exact laws."""

import copy
import random

import numpy as np
import pytest
from scipy.stats import binom

from tests.checker.radii.test_moment import KINDS, block_law, derived, problem, single_entry_law
from tests.reference import EXPECTED, reference_certificate, reference_model
from verified_spectral import Basis, certify
from verified_spectral.checker import Malformed


def errors_and_chances(case, length, law):
    counts, chances = law(case, case.starts[0], length)
    blocks = (counts - chances @ counts).reshape(-1, *case.basis.shape) / length
    return np.linalg.norm(blocks, 2, axis=(1, 2)), chances


def lower_bound(case, length, delta, **fields):
    document = copy.deepcopy(case.document)
    document["query"] |= {"length": length, "delta": delta}
    document["witnesses"]["quantile"] |= fields
    claim = derived(document).claims.quantile_lower_bound
    return claim and float(claim.value)


@pytest.mark.parametrize("kind", KINDS)
def test_any_direction_and_period_give_a_bound_that_is_exceeded(kind):
    case, rng, shown = problem(kind), random.Random(0), 0
    errors, chances = errors_and_chances(case, 7, block_law)
    for _ in range(8):
        left, right = ([rng.choice([-2, 1, 3]) for _ in range(size)] for size in case.basis.shape)
        delta, period = rng.choice(["0.7", "0.2", "0.05"]), rng.choice([1, 10, 40])
        if bound := lower_bound(case, 7, delta, left=left, right=right, period=period):
            shown += 1
            assert chances[errors > bound].sum() > float(delta)
    assert shown >= 4


@pytest.mark.parametrize("kind", KINDS)
def test_with_one_entry_the_bound_is_nearly_the_quantile(kind):
    case, length = problem(kind, single=True), 400
    errors, chances = errors_and_chances(case, length, single_entry_law)
    period = f"{6 * (chances @ errors**2) ** 0.5:.6f}"
    bound = lower_bound(case, length, "0.05", period=period, harmonics=100)
    assert chances[errors > bound].sum() > 0.05 > chances[errors > 1.1 * bound].sum()


@pytest.mark.parametrize("fields", [{"period": 0}, {"left": [0, 0, 0]}, {"harmonics": 0}])
def test_a_degenerate_witness_is_malformed(fields):
    with pytest.raises(Malformed, match=r"witnesses\.quantile"):
        lower_bound(problem("probabilistic"), 7, "0.05", **fields)


@pytest.mark.parametrize("name", ["coin", "sticky", "casino", "bursts"])
def test_a_small_chains_certificate_brackets_the_recorded_quantile(name):
    summary, truth = reference_certificate(name).summary(), EXPECTED[name]["error_q95"]
    assert 0.75 * truth < summary["quantile_lower_bound"] < truth < summary["radius"]["best"]
    assert {"project.quantile", "cited.selberg"} <= set(summary["assumes"])


def test_the_bound_at_a_length_that_no_enumeration_reaches():
    coin, length = reference_model("coin"), 10**9
    basis, chance = Basis("ab", prefixes=["a"], suffixes=[""]), float(coin.weight("a"))
    bound = certify(coin, basis=basis, length=length).summary()["quantile_lower_bound"]
    truth = binom.ppf(0.975, length, chance) / length - chance
    assert 0.9 * truth < bound < truth

"""The proved checker of the moment radius, against the Python checker and an exact law."""

import json
from fractions import Fraction
from math import comb

import numpy as np
import pytest

from tests.formal import enumeration as truth
from tests.formal.mutants import MODELS, automaton, derive_claims
from verified_spectral import Basis, certify

RESTING_ON_IT = {"radius.moment", "radius.best", "any_start_radius"}
AWKWARD = [
    # Nothing is random; the first state is never entered; the states swap once in a million steps.
    ("1 0", "0 1, 0 0", "0 0, 1 0"),
    ("1 0 0", "0 1/2 0, 0 1/4 1/4, 0 0 1/3", "0 0 1/2, 0 1/2 0, 0 2/3 0"),
    ("1 0", ".9 .000001, 0 .2", ".099999 0, .000001 .799999"),
]


@pytest.fixture
def certified(tmp_path):
    def make(model=MODELS[1], prefixes=("", "a"), suffixes=("", "b"), length=10**5, delta="1/20"):
        basis = Basis(["a", "b"], prefixes=list(prefixes), suffixes=list(suffixes))
        certify(automaton(model), basis=basis, length=length, delta=delta).save(tmp_path / "c.json")
        return json.loads((tmp_path / "c.json").read_text())

    return make


def shown_radii(judge, document):
    """What the proved checker derives, one radius for each order."""
    document["claims"] = {"radius": {"moment": "0"}}
    shown = judge(document).unjustified["radius.moment"].shown
    return [truth.exact(bound.values[0]) for bound in shown]


@pytest.mark.parametrize("shaped", [True, False])
@pytest.mark.parametrize(("length", "delta"), [(10**5, "1/20"), (10**15, "1e-9")])
@pytest.mark.parametrize("model", MODELS + AWKWARD)
def test_what_the_python_checker_derives_is_verified(
    model, length, delta, shaped, certified, judge
):
    document = certified(model, length=length, delta=delta)
    if not shaped:
        document["witnesses"]["moment"]["shape"] = None
        derive_claims(document)
    judgement = judge(document)
    assert judgement.accepted
    assert set(judgement.verified) >= RESTING_ON_IT


@pytest.mark.parametrize("shaped", [True, False])
@pytest.mark.parametrize("order", [2, 8, 20])
def test_with_one_order_the_two_checkers_nearly_agree(order, shaped, certified, judge):
    document = certified(prefixes=("", "a", "ab"), suffixes=("b", "ba"))
    document["witnesses"]["moment"] |= {"orders": [order]} | ({} if shaped else {"shape": None})
    derive_claims(document)
    claimed = Fraction(document["claims"]["radius"]["moment"])
    [derived] = shown_radii(judge, document)
    # The Python checker widens by 2⁻²⁰, and without a shape its table is coarser.
    assert 0 < 1 - derived / claimed < (2e-6 if shaped else 1e-4)


@pytest.mark.parametrize("order", [2, 4, 8])
def test_a_coins_exact_moment_is_bounded_and_nearly_attained(order, certified, judge):
    length, heads, delta = 2_000, Fraction(3, 10), Fraction(1, 20)
    document = certified(MODELS[0], prefixes=[""], suffixes=["a"], length=length)
    document["witnesses"]["moment"]["orders"] = [order]
    [radius] = shown_radii(judge, document)
    total = sum(
        comb(length, k) * 3**k * 7 ** (length - k) * (k - int(length * heads)) ** order
        for k in range(length + 1)
    )
    exact = Fraction(total, 10**length * length**order)
    assert exact <= delta * radius**order <= exact * Fraction(11, 10) ** order


def with_a_lopsided_form(shape):
    """Y = 3I passes the test of dominance with half of S, but does not vanish on rank one."""
    identity = np.identity(len(shape["S"]), dtype=int) * shape["scale"]
    shape |= {"Y": (3 * identity).tolist(), "S": (identity // 2).tolist()}


def with_a_smaller_matrix(shape):
    shape["scale"] += shape["scale"] // 1_000


def with_a_repeated_row(shape):
    shape["S"][1] = shape["S"][0]


@pytest.mark.parametrize(
    "spoil", [with_a_lopsided_form, with_a_smaller_matrix, with_a_repeated_row]
)
def test_a_forged_shape_shows_no_radius(spoil, certified, judge):
    document = certified()
    spoil(document["witnesses"]["moment"]["shape"])
    assert set(judge(document).unjustified) == RESTING_ON_IT
    assert shown_radii(judge, document) == []


def test_a_rough_poisson_witness_is_improved_and_a_useless_one_refused(certified, judge):
    document = certified()
    precise = min(shown_radii(judge, document))
    rough = {"stationary": ["1/2", "1/2"], "potential": [["1.2", "-1.2"], ["-1.2", "1.2"]]}
    document["witnesses"]["moment"]["poisson"] = rough
    assert min(shown_radii(judge, document)) == pytest.approx(precise, rel=1e-3)
    rough["potential"] = [[0, 0], [0, 0]]
    assert shown_radii(judge, document) == []


@pytest.mark.parametrize("order", [0, 3, 66])
def test_an_order_that_is_odd_or_out_of_range_is_malformed(order, certified, judge):
    document = certified()
    document["witnesses"]["moment"]["orders"] = [order]
    assert "witnesses.moment.orders[0]" in str(judge(document))


def test_too_much_work_leaves_the_radius_not_covered(certified, judge):
    document = certified()
    document["query"]["prefixes"] = [["a"] * 22]
    document["query"]["suffixes"] = [[]]
    document["witnesses"] = {
        "poisson": document["witnesses"]["poisson"],
        "moment": {"orders": [64]},
    }
    document["claims"] = {"radius": {"moment": "1e-9"}}
    assert set(judge(document).not_covered) == {"radius.moment"}

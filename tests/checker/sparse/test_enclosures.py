"""The sparse route encloses the exact values, as the dense one does, with any witness."""

import random
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest
from flint import fmpq

from tests import brute_force
from tests.checker.cases import Case, exact
from tests.checker.sparse.chains import (
    derived_from,
    has_one_class,
    labelled,
    queue,
    sparse_certificate,
    unpacked,
)
from verified_spectral import Automaton, Basis, certify, check, load
from verified_spectral.api.certificate import findings_of
from verified_spectral.checker import Rejected
from verified_spectral.core.packing import packed
from verified_spectral.core.weighted import model_of

TERMS = 80


def random_chain(seed):
    """Up to 6 states, often with transient ones or a period."""
    rng = random.Random(seed)
    states = rng.randint(1, 6)
    labels = [rng.random() < 0.5 for _ in range(states)]

    def moves(state):
        weights = [rng.choice([1, 2, 7]) for _ in range(rng.randint(1, 3))]
        targets = [min(state + 1, states - 1), *(rng.randrange(states) for _ in weights[1:])]
        return [(to, fmpq(w, sum(weights))) for to, w in zip(targets, weights, strict=True)]

    chain = labelled(states, moves, labels.__getitem__)
    return chain, Basis.up_to("ab", 1, 1)


def hidden_chain(seed):
    case = Case(seed)
    return case.automaton, case.basis


CHAINS = [
    pytest.param(*found, id=f"{make.__name__}{seed}")
    for make in (random_chain, hidden_chain)
    for seed in range(14)
    if has_one_class((found := make(seed))[0])
]


def exact_law(automaton):
    """π, by Cramer's rule on the trees that lead to each state."""
    kernel = model_of(automaton).dense(model_of(automaton).kernel)
    rows = [[int(i == j) - x for j, x in enumerate(row)] for i, row in enumerate(kernel.tolist())]

    def minor(state):
        kept = [[x for j, x in enumerate(row) if j != state] for row in rows]
        return exact(type(kernel)(kept[:state] + kept[state + 1 :]).det()) if rows[1:] else 1

    weights = [minor(state) for state in range(len(rows))]
    return np.array([Fraction(weight, sum(weights)) for weight in weights])


def assert_encloses(claims, automaton):
    law, matrices = exact_law(automaton), brute_force.exact_arrays(automaton)[1]
    for (low, high), matrix in zip(claims.stationary.values(), matrices, strict=True):
        assert exact(low.value) <= (law @ matrix).sum() <= exact(high.value)
    if (mixing := claims.mixing) is None:
        return
    mus = brute_force.mixing_coefficients(automaton, TERMS)
    assert exact(mixing.sum_mu_lower.value) <= sum(mus) / (1 - mus[-1])
    assert sum(mus) <= exact(mixing.sum_mu.value)
    assert exact(mixing.gamma[0].value) <= mus[1] <= exact(mixing.gamma[1].value)
    assert all(mu <= exact(mixing.C.value * mixing.theta.value**k) for k, mu in enumerate(mus[:40]))
    powers = accumulate([sum(matrices)] * TERMS, np.matmul, initial=np.identity(len(law), object))
    time = next(k for k, power in enumerate(powers) if abs(power - law).sum(axis=1).max() <= 0.5)
    assert mixing.mixing_time[0].value <= time <= mixing.mixing_time[1].value


@pytest.mark.parametrize(("automaton", "basis"), CHAINS)
def test_both_routes_enclose_the_same_exact_values(automaton, basis):
    # With this start no state is dropped, so both routes see the same chain.
    _, matrices, _ = brute_force.exact_arrays(automaton)
    automaton = Automaton(
        alphabet=automaton.alphabet,
        initial=[Fraction(1, automaton.states)] * automaton.states,
        transitions=dict(zip(automaton.alphabet, matrices, strict=True)),
    )
    document = sparse_certificate(automaton, basis)
    assert check(document, model=automaton).reason is None
    sparse = derived_from(document).claims
    dense = findings_of(certify(automaton, basis=basis)).claims
    for claims in (sparse, dense):
        assert_encloses(claims, automaton)
        assert all(
            high.value - low.value < fmpq(1, 10**9) for low, high in claims.stationary.values()
        )
    assert (sparse.period, sparse.mixing is None) == (dense.period, dense.mixing is None)
    # The increments are the same; only the bounds on the potential and on ψ's jumps differ.
    ours, theirs = (float(claims.radius["martingale"].value) for claims in (sparse, dense))
    assert ours == pytest.approx(theirs, rel=0.05, abs=2e-4)


@pytest.mark.parametrize(("automaton", "basis"), CHAINS)
def test_a_spoiled_witness_is_rejected_or_still_encloses_them(automaton, basis):
    states, rng = automaton.states, np.random.default_rng(automaton.states)
    document = sparse_certificate(automaton, basis)
    witnesses = document["witnesses"]

    def noise():
        return packed(rng.choice([-(2**63), 2**63 - 1, 0, 3**39], size=states), 8)

    potentials = witnesses["potentials"]
    potentials["vectors"] = [noise() for _ in potentials["vectors"]]
    for entry in (*potentials["words"], potentials["psi"]):
        entry[1] = str(rng.choice(["0", "1/3", "40", "1e16"]))
    if walks := witnesses.get("walks"):
        law = unpacked(walks["law"], states)
        moved = law.max() // 20
        law[law.argmax()] -= moved
        law[rng.integers(states)] += moved
        walks |= {"law": packed(law), "test": noise()}
    try:
        derived = derived_from(document)
    except Rejected:
        # Only a law far from π may leave nothing shown.
        del witnesses["walks"], witnesses["rate"]
        derived = derived_from(document)
    assert_encloses(derived.claims, automaton)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("vectors", ["found", "zero"])
def test_the_radius_holds_of_the_exact_law_of_the_error(seed, vectors):
    automaton, length = random_chain(seed)[0], 9
    basis = Basis.up_to("ab", 1, 1)
    if not has_one_class(automaton):
        automaton = queue(seed + 2)
    document = sparse_certificate(automaton, basis, length)
    for entry in document["witnesses"]["potentials"]["words"] * (vectors == "zero"):
        entry[1] = "0"
    radius = float(derived_from(document).radii(length)["martingale"])
    law = brute_force.law(automaton, length + 1)
    words = [[u + v for v in basis.suffixes] for u in basis.prefixes]

    def block(path):
        starts = range(length)
        return [
            [np.mean([path[s : s + len(w)] == w for s in starts]) for w in row] for row in words
        ]

    blocks, chances = np.array([block(path) for path in law]), np.array([*law.values()], float)
    errors = np.linalg.norm(blocks - np.tensordot(chances, blocks, 1), axis=(1, 2))
    assert chances[errors > radius].sum() <= 0.05


def test_a_long_queue_takes_the_sparse_route(tmp_path):
    chain = queue(1_500)
    found = certify(chain, length=10**7)
    summary = found.summary()
    low, high = summary["stationary"]["b"]
    assert 1 / 3 - 1e-9 < low <= 1 / 3 <= high < 1 / 3 + 1e-9
    # From the far end it drifts home at a fifth of a state a step.
    mixing = summary["mixing"]
    assert 7_000 < mixing["sum_mu_lower"] < 7_600 < mixing["sum_mu"] < 15_000
    assert summary["radius"]["martingale"] == found.radius < 0.05
    found.save(tmp_path / "queue.json")
    assert check(tmp_path / "queue.json", model=chain).reason is None
    assert load(tmp_path / "queue.json") == chain


def test_a_basis_may_have_no_short_word_but_the_empty_one():
    basis = Basis("ab", prefixes=[""], suffixes=["", "aaab", "aaaaab"])
    assert check(sparse_certificate(queue(30), basis)).radius < 0.1


def test_a_large_periodic_chain_with_transient_states_gets_a_radius():
    def moves(state):
        """States from 1,200 on lead into a ring, on which every step changes the parity."""
        if state >= 1_200:
            return [(state - 1, 1)]
        return [((state + step) % 1_200, fmpq(1, 3)) for step in (1, 7, 1_199)]

    summary = certify(labelled(1_500, moves, lambda state: state % 4 == 0, start=1_499)).summary()
    assert (summary["states"], summary["period"], summary["mixing"]) == (1_500, 2, None)
    low, high = summary["stationary"]["b"]
    assert 0.25 - 1e-9 < low <= 0.25 <= high < 0.25 + 1e-9
    assert summary["radius"]["best"] < 0.1


def test_a_fully_observed_chain_stores_one_vector_for_each_state():
    states = 30
    matrix = np.zeros((states, states))
    for state in range(states):
        matrix[state, [(state + 1) % states, (state + 5) % states, state]] = 0.5, 0.25, 0.25
    chain = load(matrix)
    document = sparse_certificate(chain, Basis.up_to(chain.alphabet, 1, 1))
    potentials = document["witnesses"]["potentials"]
    assert (len(potentials["words"]), len(potentials["vectors"])) == (4 * states, states + 1)
    intervals = derived_from(document).claims.stationary.values()
    assert all(low.value <= fmpq(1, states) <= high.value for low, high in intervals)


def test_a_symbol_outside_the_block_has_its_interval_on_both_routes():
    chain, basis = queue(4), Basis("ab", prefixes=["a"], suffixes=["a"])
    assert_encloses(findings_of(certify(chain, basis=basis)).claims, chain)
    assert_encloses(derived_from(sparse_certificate(chain, basis)).claims, chain)

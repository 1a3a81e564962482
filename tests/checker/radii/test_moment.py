"""The moment radius against its definition and against exact laws, with forged witnesses too."""

import copy
import random
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, factorial, prod

import numpy as np
import pytest
from flint import fmpq

from tests import brute_force
from tests.checker.radii.test_conformance import largest_tail, spoiled
from tests.reference import reference_model
from verified_spectral import Basis, certify, check, load
from verified_spectral.api.certificate import document_of
from verified_spectral.checker import RADII, Malformed, Node, Rejected, derive, precision
from verified_spectral.checker.radii import moment
from verified_spectral.checker.radii.shape import parse_shape
from verified_spectral.core.basis import block_of

[RULE] = [rule for rule in RADII if rule.name == "moment"]
KINDS = ["probabilistic", "transient", "signed", "weighted"]


def derived(document):
    return derive(*(Node(document[part], part) for part in ("model", "query", "witnesses")))


def floats(values):
    return np.vectorize(lambda x: float(Fraction(str(x))))(np.array(values, dtype=object))


@dataclass
class Problem:
    """A certificate, and the labelled automaton with β = 1 that its moment radius is about."""

    document: dict
    basis: Basis
    matrices: np.ndarray
    symbols: list
    weights: list
    # The model's own start first.
    starts: list

    def added(self, labels):
        """φ: what a whole window adds to each entry."""
        word = tuple(self.symbols[label] for label in labels)
        entries = [u + v for u, v in product(self.basis.prefixes, self.basis.suffixes)]
        weights = [self.weights[label] for label in labels]
        return np.array([(word[: len(w)] == w) * prod(weights[: len(w)]) for w in entries])


@cache
def problem(kind, single=False):
    """With `single`, the block has one entry, so its exact law is known at any length."""
    if kind == "weighted":
        return _weighted_problem(single)
    transient = {"a": [["1/2", "1/4", 0], [0, 0, "1/3"], [0, 0, 0]]}
    transient["b"] = [[0, 0, "1/4"], [0, 0, "2/3"], [0, 1, 0]]
    model = {
        "probabilistic": lambda: reference_model("random3"),
        "transient": lambda: load(
            {"alphabet": ["a", "b"], "initial": [1, 0, 0], "transitions": transient}
        ),
        "signed": lambda: load("clock"),
    }[kind]()
    sides = (["a"], ["b"]) if single else (["", "a", "b"], ["", "b"])
    basis = Basis("ab", prefixes=sides[0], suffixes=sides[1])
    document = document_of(certify(model, basis=basis, length=9))
    initial, matrices, final = model.to_arrays()
    starts = [initial, *np.eye(len(initial))]
    if states := document["witnesses"]["moment"].get("states"):
        space = floats(document["witnesses"]["cones"]["space"]["backward"])
        states = floats(states) @ np.linalg.inv(space.T)
        reached = [
            initial,
            initial @ matrices[0],
            initial @ matrices[0] @ matrices[0],
            initial @ matrices[1],
        ]
        starts = [x / (x @ final) @ np.linalg.inv(states) for x in reached]
        matrices = states @ matrices @ np.linalg.inv(states)
        assert matrices.min() < 0
    return Problem(document, basis, matrices, [0, 1], [1, 1], starts)


def _weighted_problem(single):
    """One observation. The controller takes `a` with chance 1/2 after `a`, and 1/4 after `b`."""
    names = {"observations": ["o"], "actions": ["a", "b"]}
    moves = {"a": [["1/2", 0], ["1/4", 0]], "b": [[0, "1/2"], [0, "3/4"]]}
    policy = load({"kind": "policy", **names, "initial": [1, 0], "transitions": {"o": moves}})
    still = {"initial": [1], "transitions": {"o": {"a": [[1]], "b": [[1]]}}}
    environment = load({"kind": "environment", **names, **still})
    sides = ([["o/a"]], [["o/a"]]) if single else ([[], ["o/a"]], [["o/a"], ["o/b"]])
    basis = Basis(environment.alphabet, prefixes=sides[0], suffixes=sides[1])
    document = document_of(certify(environment, policy=policy, basis=basis, length=9))
    matrices = np.zeros((4, 2, 2))
    matrices[range(4), [0, 0, 1, 1], [0, 1, 0, 1]] = [1 / 2, 1 / 2, 1 / 4, 3 / 4]
    return Problem(document, basis, matrices, [0, 1, 0, 1], [2, 2, 4, 4 / 3], [[1, 0], [0, 1]])


def without_shape(document):
    document = copy.deepcopy(document)
    document["witnesses"]["moment"]["shape"] = None
    return document


def shape_matrix(document, size):
    shape = document["witnesses"]["moment"]["shape"]
    return np.array(shape["S"]) / shape["scale"] if shape else np.eye(size)


def ideal_constants(case, document):
    """s, κ̄_j and B_j/K of docs/theory/proofs.md, from dense matrices on the chain Z."""
    matrices, window = case.matrices, case.basis.window
    n, orders = matrices.shape[1], document["witnesses"]["moment"]["orders"]
    chain = {((), q) for q in range(n)}
    for _ in range(window - 1):
        chain = {((*c, s), r) for c, q in chain for s, r in np.argwhere(matrices[:, q])}
    index = {pair: i for i, pair in enumerate(sorted(chain))}
    edges = [
        (index[c, q], index[(*c, s)[1:], r], matrices[s, q, r], case.added((*c, s)))
        for c, q in index
        for s, r in np.argwhere(matrices[:, q])
    ]
    source, target, weight, added = map(np.array, zip(*edges, strict=True))
    leaves, enters = np.eye(len(index))[source].T, np.eye(len(index))[target]
    hidden = np.eye(n)[[q for _, q in index]]
    p = np.linalg.solve((np.eye(n) - matrices.sum(0) + 1).T, np.ones(n))
    G = np.linalg.inv(np.eye(n) - matrices.sum(0) + p) - p

    def operators(sizes):
        step = leaves * sizes(weight) @ enters
        powers = [np.linalg.matrix_power(step, j) for j in range(window)]
        forget = np.linalg.pinv(hidden) @ powers.pop()
        return sum(powers) + hidden @ sizes(G) @ forget, sizes(p) @ forget

    (_, mean), (solve_bar, mean_bar) = operators(np.array), operators(np.abs)
    fresh = np.array([_mean_window(case, np.eye(n)[q]) for q in range(n)])
    h, step = p @ fresh, leaves * weight
    g = hidden @ G @ fresh - (window - 1) * h
    g += sum(np.linalg.matrix_power(step @ enters, j) for j in range(window - 1)) @ step @ added
    S = shape_matrix(document, len(h))
    D = (added - h + g[target] - g[source]) @ S.T
    assert abs(step @ D).max() < 1e-9
    d, gamma = np.linalg.norm(D, axis=1), np.linalg.norm(g @ S.T, axis=1)
    if document["witnesses"]["moment"]["shape"]:
        row_sums = abs(D.T * (mean @ step) @ D).sum(axis=1)
        spreads = [_spread(row_sums, order // 2) for order in orders]
    else:
        spreads = [mean_bar @ abs(step) @ d**2] * len(orders)
    psi, kappa = [np.ones(len(index)), np.zeros(len(index))], [0, 0]
    for j in range(2, orders[-1] + 1):
        u = abs(step) @ sum(d**i / factorial(i) * psi[j - i][target] for i in range(1, j + 1))
        u += sum(kappa[i] * psi[j - i] for i in range(2, j - 1))
        psi.append(solve_bar @ u)
        kappa.append(mean_bar @ u if j > 2 else max(spreads) / 2)
    ends = [
        sum(gamma**i / factorial(i) * psi[j - i] for i in range(j + 1)).max()
        for j in range(1, len(psi))
    ]
    return spreads, kappa[3:], ends


def _mean_window(case, state):
    windows = product(range(len(case.matrices)), repeat=case.basis.window)
    return sum(
        np.linalg.multi_dot([state, *case.matrices[list(x)]]).sum() * case.added(x) for x in windows
    )


def _spread(weights, half):
    """By multiplying out the series of E exp(λ·a·ξ²) for each weight a."""
    series = np.ones(1)
    for a in weights:
        series = np.convolve(series, [comb(2 * k, k) * (a / 2) ** k for k in range(half + 1)])
    return (series[half] * factorial(half) / prod(range(1, 2 * half, 2))) ** (1 / half)


def ratios_to_the_ideal(kind, shaped):
    case = problem(kind)
    document = case.document if shaped else without_shape(case.document)
    bound, ideal = derived(document).bounds["moment"], ideal_constants(case, document)
    found = list(bound.spreads.values()), bound.cumulants, bound.ends[1:]
    assert bound.ends[0] == 1
    return [floats(ours) / np.array(theirs) for ours, theirs in zip(found, ideal, strict=True)]


@pytest.mark.parametrize("shaped", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_the_constants_are_those_of_the_theorem(kind, shaped):
    spreads, cumulants, ends = ratios_to_the_ideal(kind, shaped)
    # The ends carry K, which is at least the ℓ₁ norm of every state.
    state_norm = ends.min() if kind == "signed" else 1
    assert state_norm >= max(np.abs(start).sum() for start in problem(kind).starts) - 1e-9
    ratios = np.concatenate([spreads, cumulants, ends / state_norm])
    assert 1 - 1e-11 <= ratios.min() <= ratios.max() < 1 + (1e-6 if shaped else 1e-3)


@pytest.mark.parametrize("bits", [1, 4, 9, 16])
@pytest.mark.parametrize("kind", KINDS)
def test_coarse_rounding_only_raises_the_constants(kind, bits, monkeypatch):
    problem(kind)
    monkeypatch.setattr(moment, "SHAPE_BITS", bits)
    assert np.concatenate(ratios_to_the_ideal(kind, shaped=True)).min() >= 1


def test_k_is_the_largest_norm_of_a_state():
    """The clock's states fill an ellipse, and the checker's K covers all of it."""
    case = problem("signed")
    form = floats(case.document["witnesses"]["cones"]["cone"]["form"])
    points = np.random.default_rng(0).normal(size=(200_000, 3))
    points = points[np.einsum("ij,jk,ik->i", points, form, points) >= 0]
    coordinates = points @ np.linalg.inv(floats(case.document["witnesses"]["moment"]["states"]))
    states = coordinates / coordinates.sum(axis=1, keepdims=True)
    by_coordinate = 1 + 2 * np.maximum(-states, 0).max(axis=0).sum()
    assert by_coordinate <= ratios_to_the_ideal("signed", True)[2].min() < 1.02 * by_coordinate


def block_law(case, start, length):
    """Each value of t·Ĥ with its chance."""
    window, added = case.basis.window, cache(case.added)
    layer = {((), (0,) * prod(case.basis.shape)): np.array(start, dtype=float)}
    for _ in range(length + window - 1):
        layer, before = {}, layer
        for ((context, counts), state), label in product(before.items(), range(len(case.matrices))):
            read, moved = (*context, label), state @ case.matrices[label]
            if moved.any():
                whole = len(read) == window
                key = (
                    (read[1:], tuple(np.round(counts + added(read), 9)))
                    if whole
                    else (read, counts)
                )
                layer[key] = layer.get(key, 0) + moved
    return np.array([counts for _, counts in layer]), np.array([x.sum() for x in layer.values()])


def single_entry_law(case, start, length):
    """The same for one entry of a word of two symbols, whose values are whole numbers."""
    labels = range(len(case.matrices))
    steps = {(x, y): round(float(case.added((x, y))[0])) for x in labels for y in labels}
    layer = np.zeros((len(labels), length * max(steps.values()) + 1, len(start)))
    layer[:, 0] = np.array(start) @ case.matrices
    for _ in range(length):
        layer, before = np.zeros_like(layer), layer
        for (last, label), count in steps.items():
            layer[label, count:] += before[last, : len(before[last]) - count] @ case.matrices[label]
    return np.arange(layer.shape[1])[:, None], layer.sum(axis=(0, 2))


def moment_ratios(case, document, length, law):
    """The exact (E‖SX‖^m)^(1/m) over the certified x, for each start and order."""
    bound, laws = derived(document).bounds["moment"], [law(case, x, length) for x in case.starts]
    mean = laws[0][1] @ laws[0][0]
    S = shape_matrix(document, len(mean))
    with precision(100):
        roots = {order: float(bound.root(order, length)) for order in bound.spreads}
    return [
        (chances @ np.linalg.norm((counts - mean) @ S.T, axis=1) ** order) ** (1 / order) / root
        for counts, chances in laws
        for order, root in roots.items()
    ]


@pytest.mark.parametrize("length", [1, 2, 7])
@pytest.mark.parametrize("kind", KINDS)
def test_short_trajectories_have_smaller_moments_from_every_start(kind, length):
    case = problem(kind)
    for document in (case.document, without_shape(case.document)):
        assert max(moment_ratios(case, document, length, block_law)) <= 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_long_trajectory_nearly_attains_the_bound_from_every_start(kind):
    case = problem(kind, single=True)
    document = copy.deepcopy(case.document)
    document["witnesses"]["moment"]["orders"] = [2, 4, 6]
    length = 500 if kind == "weighted" else 2_000
    assert 0.85 < max(moment_ratios(case, document, length, single_entry_law)) <= 1


@pytest.mark.parametrize("kind", KINDS)
def test_the_shape_is_above_the_spectral_norm_and_close_to_it_on_rank_one(kind):
    case, rng = problem(kind), np.random.default_rng(0)
    rows, columns = case.basis.shape
    blocks = rng.normal(size=(2_000, rows, columns))
    blocks[::2] = rng.normal(size=(1_000, rows, 1)) * rng.normal(size=(1_000, 1, columns))
    shaped = blocks.reshape(2_000, -1) @ shape_matrix(case.document, rows * columns).T
    ratios = np.linalg.norm(shaped, axis=1) / np.linalg.norm(blocks, 2, axis=(1, 2))
    assert 1 <= ratios.min() < 1.05


def shape_node(form, matrix, scale=100):
    whole = (np.rint(scale * np.array(part)).astype(int).tolist() for part in (form, matrix))
    return Node(dict(zip("YS", whole, strict=True)) | {"scale": scale}, "shape")


def entry(i, j):
    return np.outer(np.eye(4)[i], np.eye(4)[j])


GOOD_FORM = entry(0, 3) + entry(3, 0) - entry(1, 2) - entry(2, 1)


@pytest.mark.parametrize(
    ("form", "matrix", "reason"),
    [
        # Each of these three would let S shrink a block of rank one.
        (3 * np.eye(4), np.eye(4) / 2, "symmetries"),
        (3 * np.ones((4, 4)), np.eye(4), "symmetries"),
        ((entry(0, 3) + entry(3, 0)) / 2, 2 * np.eye(4), "symmetries"),
        ((entry(0, 3) - entry(1, 2)) / 2, 2 * np.eye(4), "symmetries"),
        (0 * GOOD_FORM, 0.99 * np.eye(4), "dominant"),
        (GOOD_FORM / 2, 1.41 * np.eye(4), "dominant"),
        (0 * GOOD_FORM, np.ones((4, 4)), "dominant"),
    ],
)
def test_a_forged_shape_is_rejected(form, matrix, reason):
    block = block_of(Basis("ab", prefixes=["", "a"], suffixes=["", "b"]))
    assert parse_shape(shape_node(GOOD_FORM / 2, 1.42 * np.eye(4)), block)
    with pytest.raises(Rejected, match=reason):
        parse_shape(shape_node(form, matrix), block)


@pytest.mark.parametrize(
    ("kind", "fields", "reason"),
    [
        ("probabilistic", {"orders": [3]}, "even numbers"),
        ("probabilistic", {"orders": []}, "even numbers"),
        ("probabilistic", {"orders": [66]}, "from 2 to 64"),
        (
            "probabilistic",
            {"poisson": {"stationary": [0] * 3, "potential": [[0] * 3] * 3}},
            "too far",
        ),
        (
            "probabilistic",
            {"shape": {"scale": 1, "Y": [[0] * 6] * 6, "S": [[True] * 6] * 6}},
            "S.0..0",
        ),
        ("probabilistic", {"shape": {"scale": 1, "Y": [[fmpq(1, 2)] * 6] * 6, "S": []}}, "whole"),
        ("probabilistic", {"shape": {"scale": 1, "Y": [[0] * 5] * 6, "S": []}}, "6 items"),
        ("signed", {"states": None}, "no probabilistic automaton"),
        ("signed", {"states": [[2, 0, 0], [2, 1, 0], [2, 0, 1]]}, "xβ ≠ 1"),
        ("signed", {"states": [[1, 0, 0]] * 3}, "independent"),
        ("signed", {"poisson": None}, "moment.poisson"),
    ],
)
def test_a_bad_witness_is_refused_with_its_cause(kind, fields, reason):
    document = copy.deepcopy(problem(kind).document)
    document["witnesses"]["moment"] |= fields
    with pytest.raises((Malformed, Rejected), match=reason):
        derived(document)


def test_without_exploration_no_weights_exist_and_so_no_radius():
    document = copy.deepcopy(problem("weighted").document)
    document["query"]["policy"]["transitions"]["o"] = {"a": [[1, 0], [1, 0]], "b": [[0, 0]] * 2}
    solution = {"stationary": [1], "potential": [[0]]}
    document["witnesses"] = {"precision": 160, "moment": {"orders": [2], "poisson": solution}}
    with pytest.raises(Rejected, match="probability zero"):
        derived(document)


def test_spoiled_witnesses_of_a_signed_model_give_true_radii_or_none():
    clock, basis = load("clock"), Basis("ab", prefixes=["a"], suffixes=[""])
    document = document_of(certify(clock, basis=basis, length=60))
    initial, matrices, final = brute_force.exact_arrays(clock)
    starts = [initial, *(x / (x @ final) for x in (initial @ m for m in matrices))]
    laws = [brute_force.block_law(clock, basis, 60, start) for start in starts]
    assert 0 < largest_tail(RULE, document, laws) <= 1
    rng, shares = random.Random(0), []
    for _ in range(30):
        field = rng.choice(["shape", "poisson", "states", "orders"])
        forged = copy.deepcopy(document)
        part = {"precision": 160, field: forged["witnesses"]["moment"][field]}
        forged["witnesses"]["moment"][field] = spoiled({"witnesses": part}, rng)["witnesses"][field]
        try:
            shares.append(largest_tail(RULE, forged, laws))
        except (Malformed, Rejected):
            continue
    assert len(shares) >= 5
    assert max(shares) <= 1


def test_a_large_block_gets_the_form_without_matrices():
    model = reference_model("sticky")
    certificate = certify(model, basis=Basis.up_to(model.alphabet, 4, 4))
    summary = certificate.summary()
    assert document_of(certificate)["witnesses"]["moment"]["shape"] is None
    assert (
        summary["radius"]["best"] == summary["radius"]["moment"] < summary["radius"]["martingale"]
    )
    assert any("needs none" in notice for notice in summary["notices"])
    assert check(certificate)


def test_a_signed_model_pays_little_for_high_confidence():
    usual, strict = (certify("clock", delta=delta).summary() for delta in (0.05, 1e-6))
    assert (
        usual["any_start_radius"] == usual["radius"]["moment"] < 0.6 * usual["radius"]["variance"]
    )
    assert strict["radius"]["best"] <= 4 * usual["radius"]["best"]


def test_a_signed_environment_without_a_probabilistic_form_has_a_radius(tmp_path):
    """Either action lets the clock tick."""
    clock = document_of(certify("clock", basis=Basis.up_to("ab", 1, 0)))["model"]
    transitions = {o: dict.fromkeys("xy", matrix) for o, matrix in clock["transitions"].items()}
    names = {"kind": "environment", "observations": ["a", "b"], "actions": ["x", "y"]}
    parts = {key: clock[key] for key in ("initial", "final")}
    environment = load({**names, **parts, "transitions": transitions})
    basis = Basis(environment.alphabet, prefixes=[["a/x"]], suffixes=[[]])
    certificate = certify(environment, basis=basis, length=60)
    radii = certificate.summary()["radius"]
    assert radii["martingale"] is None
    assert radii["best"] == radii["moment"]
    assert check(certificate)
    product_model = environment.under(None)
    laws = [[(2 * counts, p) for counts, p in brute_force.block_law(product_model, basis, 60)]]
    assert 0 < largest_tail(RULE, document_of(certificate), laws) <= 1

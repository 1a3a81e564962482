"""Signed models as people write them: in floats, as Kraus operators, in their own coordinates."""

import json
from itertools import product

import numpy as np
import pytest

from tests.paths import ROOT
from verified_spectral import Automaton, Basis, InputError, certify, check, load
from verified_spectral.cones import beta_norm, dual_norm, find_cone, induced_norm

SIGNED = ROOT / "tests/cases/signed"
QUBIT = json.loads((SIGNED / "qubit_float.json").read_text())
WORDS = [word for length in range(4) for word in product(range(2), repeat=length)]


def random_operators(order, each, dtype, seed=0):
    generator = np.random.default_rng(seed)
    noise = generator.normal(size=(2 * each * order, order, 2)) @ [1, 1j if dtype is complex else 0]
    stack = np.linalg.qr(noise)[0].reshape(2, each, order, order)
    return {"a": stack[0], "b": stack[1]}


def born_rule(operators, state, word):
    for symbol in word:
        state = sum(k @ state @ k.conj().T for k in operators["ab"[symbol]])
    return np.trace(state).real


def certified(model):
    certificate = certify(model, basis=Basis.up_to("ab", 1, 1))
    return certificate.verdict == "certified" and bool(check(certificate, model=model))


@pytest.mark.parametrize(("digits", "change"), [(17, 1e-9), (6, 1e-4)])
def test_a_qubit_in_rounded_floats_is_repaired_and_certified(digits, change):
    turn = np.eye(4) + np.random.default_rng(digits).normal(size=(4, 4)) * (digits < 17) / 4
    back = np.linalg.inv(turn)
    document = {
        "alphabet": ["a", "b"],
        "initial": np.round(QUBIT["initial"] @ turn, digits),
        "final": np.round(back @ QUBIT["final"], digits),
        "transitions": {
            s: np.round(back @ m @ turn, digits) for s, m in QUBIT["transitions"].items()
        },
    }
    model, written = load(document), Automaton(**document)
    assert "repaired model" in model.notices[0]
    assert max(abs(model.weight(w) - written.weight(w)) for w in WORDS) < change
    assert sum(model.weight(word) for word in product(range(2), repeat=5)) == 1
    assert certified(model)
    assert load(document, strict=True) == written


def test_the_file_of_a_qubit_in_floats_is_certified(cli):
    assert cli("certify", SIGNED / "qubit_float.json").code == 0


def test_a_miss_that_is_no_rounding_is_left_alone():
    document = QUBIT | {"final": [1, 0.2, 0, 0]}
    assert load(document) == Automaton(**document)


@pytest.mark.parametrize(
    ("order", "each", "dtype"), [(2, 1, complex), (2, 2, complex), (3, 1, float), (3, 1, complex)]
)
def test_kraus_operators_give_born_s_rule(order, each, dtype):
    operators, vector = random_operators(order, each, dtype), np.array([0.6, 0.8j, 0])[:order]
    state = np.outer(vector, vector.conj())
    for initial in (vector, vector[:, None], state):
        model = load({"kraus": operators, "initial": initial})
        for word in WORDS:
            assert float(model.weight(word)) == pytest.approx(born_rule(operators, state, word))
        assert sum(model.weight(word) for word in product(range(2), repeat=3)) == 1


def test_a_qubit_with_no_slack_is_certified_and_saved(tmp_path):
    model = load({"kraus": random_operators(2, 1, complex), "initial": [1, 0]})
    model.save(tmp_path / "qubit.json")
    assert load(tmp_path / "qubit.json", strict=True) == model
    assert certified(tmp_path / "qubit.json")


@pytest.mark.parametrize("entry", ["4/5i", "0.8j", "(0+8e-1j)", "0 + 0.8*I", [0, "4/5"], 0.8j])
def test_exact_operators_stay_exact(entry):
    model = load({"kraus": {"a": [[["3/5", entry], [0, 0]]], "b": [[[0, 0], [entry, "3/5"]]]}})
    assert model.notices == ()
    assert (str(model.weight("a")), str(model.weight("aa"))) == ("1/2", "9/50")


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"kraus": {"a": [[[1, 0], [0, 0.5]]]}}, "kraus: ΣK†K .* off by -0.75"),
        ({"kraus": {"a": [[[1, 0], [0, "x"]]]}}, r"kraus\['a'\]\[0\]\[1\]\[1\]"),
        ({"kraus": {"a": [[[1, 0], [0, 1]]], "b": [[[1]]]}}, "expected 2 × 2 numbers"),
        ({"kraus": {"a": [[1, 0], [0, 1]]}, "initial": [[2, 0], [0, -1]]}, "negative eigenvalue"),
        ({"kraus": {"a": [[1, 0], [0, 1]]}, "initial": [1, 1]}, "initial: .* sum to 2"),
        ({"kraus": {"a": [[1, 0], [0, 0.8]], "b": [[0, 0], [0.6, 0]]}}, "may be the adjoints"),
        ({"kraus": {"a": [np.eye(7) * 1j]}}, "6 if they are complex"),
    ],
)
def test_bad_operators_are_named(document, message):
    with pytest.raises(InputError, match=message):
        load(document)


def doubled(model):
    """The same process, with each state twice."""
    initial, transitions, final = model.to_arrays()
    return Automaton(
        alphabet=model.alphabet,
        initial=np.tile(initial, 2) / 2,
        final=np.tile(final, 2),
        transitions={
            s: np.kron(np.eye(2), m) for s, m in zip(model.alphabet, transitions, strict=True)
        },
    )


MIXTURE = Automaton(
    alphabet="ab",
    initial=[1, 0],
    final=[1, 0],
    transitions={"a": [[0.5, 0.1], [0.25, 0.2]], "b": [[0.5, -0.1], [-0.25, 0.1]]},
)


@pytest.mark.parametrize(
    ("model", "budget"),
    [
        (load(SIGNED / "hidden_hmm3.json"), 60),
        (load(SIGNED / "clock_slack.json"), 60),
        (load(ROOT / "tests/compatibility/v1/model-kraus.json"), 0),
        (doubled(MIXTURE), 60),
    ],
    ids=["polyhedral", "lorentz", "semidefinite", "redundant"],
)
def test_the_norms_take_the_users_own_vectors(model, budget):
    found = find_cone(model, budget=budget)
    norms = []
    for cone, automaton in ((found.original_cone, model), (found.cone, found.automaton)):
        initial, (first, second, *_), final = automaton.to_arrays()
        row, column = initial @ (first - second), (first - second) @ first @ final
        norms.append([dual_norm(cone, row), beta_norm(cone, column), *induced_norm(cone, first)])
        # A state's dual norm is its mass.
        assert dual_norm(cone, initial @ first) == pytest.approx(float(model.weight([0])), rel=1e-5)
    assert norms[0] == pytest.approx(norms[1], rel=1e-4)


def test_a_row_outside_a_redundant_models_states_has_no_norm():
    with pytest.raises(InputError, match="not minimal"):
        dual_norm(find_cone(doubled(MIXTURE)).original_cone, [1, 0, 0, 0])


@pytest.mark.parametrize(("name", "warned"), [("clock_over_1e-3", True), ("clock_slack", False)])
def test_simulate_doubts_a_model_that_is_barely_not_stochastic(cli, tmp_path, name, warned):
    result = cli("simulate", SIGNED / f"{name}.json", "--length", 10, "--out", tmp_path / "x.txt")
    assert (result.code, "stochastic" in result.err) == (0, warned)


def test_certify_prints_the_gap(cli):
    # The two states of `sticky` each switch with probability 1/20.
    [row] = [line for line in cli("certify", "sticky").out.splitlines() if "1 − γ" in line]
    assert "0.1" in row.split()

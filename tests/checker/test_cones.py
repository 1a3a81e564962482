"""The checker against forged witnesses, and its numbers against independent ones."""

import copy
import json

import numpy as np
import pytest
from flint import arb, arb_mat, fmpq, fmpq_mat
from hypothesis import given
from hypothesis import strategies as st

from tests.cones.models import EXPECTED, annotated, case, solved
from verified_spectral.automata import Automaton
from verified_spectral.checker.arithmetic.budget import Budget, TooMuchWork
from verified_spectral.checker.cones import verify_cones
from verified_spectral.checker.cones.algebra import Algebra
from verified_spectral.checker.inputs.model import parse_model
from verified_spectral.checker.inputs.parsing import Malformed, Node, Rejected, parse_json
from verified_spectral.cones import beta_norm, dual_norm, find_cone
from verified_spectral.core.weighted import model_of

HALF = [["1/2", 0], [0, "1/2"]]
QUARTERS = [["1/4", "1/4"], ["1/4", "1/4"]]
ORTHANT = {"kind": "polyhedral", "states": [[1, 0], [0, 1]]}


def verify(automaton, witness, budget=None):
    return verify_cones(model_of(automaton), parse_json(json.dumps(witness)), budget or Budget())


def bare(cone, size=2, **changes):
    hint = [] if cone["kind"] == "polyhedral" else None
    return {"space": {}, "cone": cone, "probe": [0] * size, "powers": [[1, hint]]} | changes


def model(first, second, initial=(1, 0), final=None):
    steps = {"a": first, "b": second}
    return Automaton(alphabet="ab", initial=initial, final=final, transitions=steps)


@pytest.fixture(scope="module", params=["square_rank3", "clock_slack", "hqmm_d3_r2"])
def real(request):
    """A model and a cone of it, for each kind."""
    automaton = annotated(case(request.param), cone=EXPECTED[request.param]["cones"][0])
    return automaton, find_cone(automaton, budget=0)


def test_a_lorentz_witness_that_fails_only_the_test_of_orientation():
    # A_a = −I/2 keeps the double cone and gives "a" the weight −1/2.
    def scalars(first, second):
        automaton = model(*([[x, 0], [0, x]] for x in (first, second)), final=[1, 0])
        multipliers = [str(fmpq(*x.as_integer_ratio()) ** 2) for x in (first, second)]
        return automaton, bare(
            {"kind": "lorentz", "form": [[1, 0], [0, -1]], "multipliers": multipliers}
        )

    assert verify(*scalars(0.25, 0.75)).decay is None
    with pytest.raises(Rejected, match="orientation"):
        verify(*scalars(-0.5, 1.5))


def test_a_reset_whose_probability_is_negative_at_the_rim_fails_the_test_of_orientation():
    automaton = model([["1/2", 0], [1, 0]], [["1/2", 0], [-1, 0]], initial=[1, 1], final=[1, 0])
    assert automaton.weight("b") < 0
    with pytest.raises(Rejected, match="orientation"):
        verify(
            automaton, bare({"kind": "lorentz", "form": [[1, 0], [0, -1]], "multipliers": [0, 0]})
        )


@pytest.mark.parametrize(
    "cone",
    [
        {"kind": "polyhedral", "states": [[1]]},
        {"kind": "lorentz", "form": [[1]], "multipliers": [0, 0]},
        {"kind": "semidefinite", "choi": [[["1/2"]], [["1/2"]]]},
    ],
    ids=lambda cone: cone["kind"],
)
def test_an_invariant_cone_does_not_excuse_weights_that_do_not_sum_to_one(cone):
    assert verify(model([["1/2"]], [["1/2"]], [1]), bare(cone, 1)).decay.gamma == (0, 0)
    with pytest.raises(Rejected, match="αβ is not 1"):
        verify(model([["1/2"]], [["1/2"]], [2]), bare(cone, 1))
    heavy = cone | {"choi": [[["1/2"]], [["2/3"]]]} if "choi" in cone else cone
    with pytest.raises(Rejected, match="do not sum to 1"):
        verify(model([["1/2"]], [["2/3"]], [1]), bare(heavy, 1))


@pytest.mark.parametrize(
    ("automaton", "cone", "message"),
    [
        (model(HALF, [["3/4", "-1/4"], [0, "1/2"]]), ORTHANT, "leads out"),
        (model(HALF, QUARTERS, [2, -1]), ORTHANT, "α is outside"),
        (model(HALF, HALF), ORTHANT | {"states": [[2, 0], [0, 1]]}, "xβ = 1"),
        (model(HALF, HALF), ORTHANT | {"states": [[1, 0], [1, 0]]}, "do not span"),
        (model(HALF, HALF), ORTHANT | {"states": [[1, 0], [0, 1], [2, -1]]}, "independent"),
        (model(HALF, HALF), ORTHANT | {"initial": [0, 1], "multipliers": [HALF] * 2}, "aV"),
        (model(HALF, QUARTERS), ORTHANT | {"initial": [1, 0], "multipliers": [HALF] * 2}, "M_σV"),
    ],
)
def test_a_forged_polyhedral_cone(automaton, cone, message):
    with pytest.raises(Rejected, match=message):
        verify(automaton, bare(cone))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"form": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}, "negative on β⊥"),
        ({"form": [[-1, 0, 0], [0, -1, 0], [0, 0, -1]]}, "not positive"),
        ({"form": [[1, 0, 0], [0, -1, 1], [0, -1, -1]]}, "symmetric"),
        ({"form": [[1, 0, 0], [0, -1, 0], [0, 0, 0]]}, "singular"),
        ({"form": [[1, 0, 0], [0, -2, 0], [0, 0, -2]]}, "α is outside"),
        ({"form": [[1, 0, 0], [0, "-1/3", 0], [0, 0, "-1/3"]]}, "orientation"),
        ({"multipliers": ["0.25000000000000000000000000001", 0]}, "leads out"),
        ({"multipliers": ["1/4", -1]}, "negative"),
    ],
)
def test_a_forged_lorentz_cone(changes, message):
    form = EXPECTED["clock_slack"]["cones"][0]["J"]
    cone = {"kind": "lorentz", "form": form, "multipliers": ["1/4", 0]}
    assert verify(case("clock_slack"), bare(cone, 3)).decay.gamma[1] < 1
    with pytest.raises(Rejected, match=message):
        verify(case("clock_slack"), bare(cone | changes, 3))


def test_a_forged_semidefinite_cone():
    def attempt(coherence, initial=(1, 0, 0), final=(1, 0, 1), claimed=None):
        """The map that keeps the diagonal of ρ and multiplies the rest."""
        steps = {"a": np.diag([1, coherence, 1])}
        automaton = Automaton(alphabet="a", initial=initial, final=final, transitions=steps)
        corner = coherence if claimed is None else claimed
        choi = [[1, 0, 0, corner], [0] * 4, [0] * 4, [corner, 0, 0, 1]]
        return verify(automaton, bare({"kind": "semidefinite", "choi": [choi]}, 3))

    assert attempt(1).decay is None
    with pytest.raises(Rejected, match="not semidefinite"):
        attempt(2)
    with pytest.raises(Rejected, match="its Choi matrix's map"):
        attempt(2, claimed=1)
    with pytest.raises(Rejected, match="α is outside"):
        attempt(1, initial=(1, 1, 0))
    with pytest.raises(Rejected, match="not the trace"):
        attempt(1, final=(1, 0, 2))


@pytest.mark.parametrize(
    "space", [{"forward": [[1, 0]]}, {"forward": [[0, 1]]}, {"backward": [[1, 1]]}, {"forward": []}]
)
def test_a_space_that_hides_a_negative_part(space):
    automaton = model([[0, "1/2"], [-1, 0]], [["1/2", 0], [2, 0]])
    with pytest.raises(Rejected, match="space"):
        verify(automaton, bare({"kind": "polyhedral", "states": [[1]]}, 1, space=space))


def test_the_second_cone_is_verified_too():
    witness = copy.deepcopy(solved("hidden_hmm3").witness)
    assert verify(case("hidden_hmm3"), witness).probabilistic.has_probabilistic_form
    witness["probabilistic"]["cone"]["states"][0][1] = "1000"
    with pytest.raises(Rejected):
        verify(case("hidden_hmm3"), witness)
    witness["probabilistic"] = {key: witness[key] for key in ("space", "cone")}
    with pytest.raises(Rejected, match="not polyhedral"):
        verify(case("hidden_hmm3"), witness)


@pytest.mark.parametrize(
    "changes",
    [
        {"powers": []},
        {"powers": [[2, []]]},
        {"powers": [[1, []], [1, []]]},
        {"powers": [[1, []], [2**63, []]]},
        {"powers": [[1, [[0, 2]]]]},
        {"probe": [1]},
        {"gamma": 0},
        {"cone": {"kind": "round"}},
        {"cone": {"kind": []}},
        {"cone": ORTHANT | {"initial": [1, 0]}},
        {"space": {"sideways": []}},
    ],
)
def test_a_malformed_witness(changes):
    with pytest.raises(Malformed):
        verify(model(HALF, QUARTERS), bare(ORTHANT) | changes)


def test_work_is_charged_before_it_is_done(real):
    with pytest.raises(TooMuchWork):
        verify(real[0], real[1].witness, Budget(100_000))


def test_a_huge_power_stays_accurate():
    witness = bare(ORTHANT, powers=[[1, [[0, 1]]], [2**62, [[0, 1]]]])
    gap = fmpq(1, 2**63)
    slow = model([[1 - gap, 0], [0, 1 - gap]], [[0, gap], [gap, 0]])
    assert float(verify(slow, witness).decay.checkpoints[1][1]) == pytest.approx(np.exp(-1))


def test_a_long_sparse_model_is_refused_before_it_is_made_dense():
    document = {"alphabet": ["a"], "initial": [1] * 5_000, "transitions": {"a": {}}}
    with pytest.raises(Malformed, match="at most 1,000 states"):
        verify_cones(parse_model(Node(document)), Node(bare(ORTHANT)), Budget())


def test_a_tiny_coefficient_stays_a_short_fraction():
    thirds = [["1/2", 0], [0, "1/6"]]
    cone = {"kind": "lorentz", "form": [[1, 0], [0, -1]], "multipliers": ["1/4", "1/4"]}
    witness = bare(cone, powers=[[1, None], [50_000, None]])
    bound = verify(model(thirds, thirds, final=[1, 0]), witness).decay.checkpoints[1][1]
    assert 0 < bound < fmpq(1, 10**50)
    assert bound.height_bits() < 400


def test_a_long_multiplier_is_paid_for():
    with pytest.raises(TooMuchWork):
        Algebra(Budget(10**7)).scaled(fmpq_mat([[1] * 4] * 4), fmpq(10**19_000))


def test_many_powers_are_not_all_kept(monkeypatch):
    class Counted(arb_mat):
        alive = most = 0

        def __del__(self):
            Counted.alive -= 1

    def counted(self, left, right):
        Counted.alive += 1
        Counted.most = max(Counted.most, Counted.alive)
        return Counted(left * right)

    monkeypatch.setattr(Algebra, "ball_product", counted)
    exponents = sorted(np.random.default_rng(0).integers(2, 2**62, 50).tolist())
    verify(model(HALF, QUARTERS), bare(ORTHANT, powers=[[k, []] for k in (1, *exponents)]))
    assert 0 < Counted.most < 1_000


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))
    yield path


@given(data=st.data())
def test_a_damaged_witness_is_refused_or_gives_true_bounds(real, data):
    automaton, found = real
    witness = copy.deepcopy(found.witness)
    witness["powers"] = witness["powers"][:2]
    part = data.draw(st.sampled_from(sorted(witness)))
    *path, last = data.draw(st.sampled_from(list(leaves(witness[part], (part,)))))
    holder = witness
    for key in path:
        holder = holder[key]
    holder[last] = data.draw(st.sampled_from([0, 1, -1, "1/1000", None, [], [[]], {}, "x"]))
    try:
        decay = verify(automaton, witness).decay
    except (Malformed, Rejected):
        return
    if decay is not None and part != "cone":
        low, high = found._geometry.decay.gamma
        assert decay.gamma[0] <= high
        assert decay.gamma[1] >= low


def test_the_bounds_on_mu_hold_for_the_norms_that_a_solver_computes(real):
    found = real[1]
    cone, kernel = found.cone, found.automaton.to_arrays()[1].sum(axis=0)
    plane = np.linalg.svd(cone.final[None])[2][1:]
    rows = np.random.default_rng(0).normal(size=(4, len(plane))) @ plane
    for power, bound in found._geometry.decay.checkpoints[:3]:
        images = rows @ np.linalg.matrix_power(kernel, power)
        ratios = [
            dual_norm(cone, y) / dual_norm(cone, x) for x, y in zip(rows, images, strict=True)
        ]
        assert float(bound) / 4 <= max(ratios) <= float(bound) + 1e-6


def test_the_certified_beta_norm_covers_its_ball(real):
    found = real[1]
    vector = np.random.default_rng(1).normal(size=found.automaton.states)
    bound = found._geometry.beta_norm
    assert float(bound([arb(x) for x in vector])) == pytest.approx(beta_norm(found.cone, vector))
    wide = float(bound([arb(x, 0.25) for x in vector]))
    for shift in np.random.default_rng(2).choice([-0.25, 0.25], (4, len(vector))):
        assert beta_norm(found.cone, vector + shift) <= wide + 1e-6


@given(st.lists(st.integers(-2, 2), min_size=6, max_size=6), st.integers(-1, 1))
def test_semidefiniteness_agrees_with_eigenvalues(entries, shift):
    factor = np.reshape(entries, (3, 2))
    gram = factor @ factor.T + np.diag([shift, 0, 0])
    expected = np.linalg.eigvalsh(gram)[0] > -1e-9
    assert Algebra(Budget()).is_semidefinite(fmpq_mat(gram.tolist())) == expected


def test_a_witness_is_plain_json(real):
    automaton, found = real
    direct = verify_cones(model_of(automaton), Node(found.witness), Budget())
    assert verify(automaton, found.witness).decay == direct.decay

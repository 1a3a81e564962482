"""Claims about all models. Each counterexample is checked again with plain floats."""

import json
from fractions import Fraction

import numpy as np
import pytest
import sympy
from sympy import Eq, Rational, ceiling, log, sqrt

import verified_spectral as vs
from proofs_check import ForAllModels, Property, RealInequality
from proofs_check.cli import main
from proofs_check.hunt.candidates import Candidate
from tests.paths import ROOT
from verified_spectral import InputError
from verified_spectral.symbolic import formulas
from verified_spectral.symbolic import quantities as q
from verified_spectral.testing import automata

k = sympy.Symbol("k", integer=True, positive=True)
LEVIN_PERES = q.relaxation_time * log(4 / q.least_stationary)
SHORT = {"max_states": 2, "max_symbols": 2, "trials": 1000}
SMALL_REVERSIBLE = {"reversible": True, "max_states": 6}
# Theorem 3 with each of C/(1 − θ) and C/(θ(1 − θ)) set to 1.
UNMIXED = (sqrt(q.L) + sqrt(2)) * sqrt(2 * q.m / q.t) + 2 * q.L * sqrt(
    (1 + (q.L - 1) / q.t) * q.d * log(1 / q.delta) / (2 * q.t)
)
HOEFFDING = sqrt(log(2 / q.delta) / q.t)
GAUSSIAN = sqrt(q.mean_square_error * log(2 / q.delta))
NAIVE = sqrt(q.d * log(1 / q.delta) / q.t)


def pasted(text):
    return eval(text, {"Automaton": vs.Automaton, "Basis": vs.Basis})


@pytest.mark.parametrize("seed", range(10))
def test_a_third_of_levin_and_peres_is_refuted(seed):
    show = q.mixing_time <= ceiling(LEVIN_PERES / 3)
    outcome = ForAllModels(show=show, seed=seed, **SMALL_REVERSIBLE).examine()
    assert outcome.verdict == "refuted"
    kernel = pasted(outcome.witness["model"]).to_arrays()[1].sum(axis=0)
    law = np.linalg.matrix_power(kernel, 2**25)[0]
    assert law[:, None] * kernel == pytest.approx(law * kernel.T)
    second = np.sort(abs(np.linalg.eigvals(kernel)))[-2]
    steps = int(np.ceil(np.log(4 / law.min()) / (1 - second) / 3))
    assert abs(np.linalg.matrix_power(kernel, steps) - law).sum(axis=1).max() > 1 / 2
    assert len(outcome.witness["model"]) < 200


@pytest.mark.parametrize("radius", [UNMIXED, NAIVE], ids=["unmixed", "naive"])
@pytest.mark.parametrize("seed", range(2))
def test_a_radius_that_ignores_mixing_is_refuted(radius, seed):
    witness = ForAllModels(show=q.error_quantile <= radius, seed=seed).examine().witness
    model, basis = pasted(witness["model"]), pasted(witness["basis"])
    length, delta = int(witness["t"]), Rational(witness["delta"])
    assert (model.states, basis.shape) == (2, (1, 3))
    bound = radius.subs({q.L: 1, q.m: 2, q.d: 3, q.t: length, q.delta: delta})
    initial, (a, b), _ = model.to_arrays()
    # The count's generating function at the roots of unity gives its whole law.
    roots = np.exp(-2j * np.pi * np.arange(length + 1) / (length + 1))[:, None, None]
    generating = (initial @ np.linalg.matrix_power(roots * a + b, length)).sum(axis=1)
    law, frequency = np.fft.ifft(generating).real, np.arange(length + 1) / length
    assert law[2**0.5 * abs(frequency - law @ frequency) > float(bound)].sum() > delta


def test_a_state_on_the_only_way_back_can_be_dropped():
    ring = np.array([[9.0, 1, 0], [0, 9, 1], [1, 0, 0]])
    old = Candidate(ring, np.ones((1, 3, 3)), np.ones(3), (0, 1), 1, Fraction(1, 2), 0, ())
    assert old.bypassing(2).flows == pytest.approx(np.array([[9, 1], [1, 9]]))


@pytest.mark.parametrize(
    "fields",
    [
        pytest.param({"show": q.mixing_time <= 10**4}, id="slow"),
        pytest.param(
            {"show": q.mixing_time <= 5 * q.relaxation_time, "reversible": True}, id="drift"
        ),
        pytest.param(
            {
                "show": q.relaxation_time <= 100,
                "given": [q.least_stationary >= Rational(1, 3), q.gamma > Rational(1, 2)],
            },
            id="hypotheses",
        ),
        pytest.param(
            {"show": q.mu(k) <= sqrt(q.states) * (1 - 1 / q.relaxation_time) ** k}, id="mu"
        ),
        pytest.param({"show": q.gamma < 1}, id="strict"),
        pytest.param({"show": q.eta <= q.sum_mu}, id="eta"),
        pytest.param({"show": q.least_stationary > 0, "mixing": False}, id="transient"),
        pytest.param(
            {"show": q.error_quantile <= 30 * q.sum_mu * q.L / q.t, "given": [Eq(q.delta, 0.05)]},
            id="rate",
        ),
        pytest.param(
            {"show": q.error_quantile <= 2 * sqrt(q.sum_mu) * HOEFFDING, "given": [q.t >= 1000]}
            | SHORT,
            id="long words",
        ),
        pytest.param(
            {"show": q.error_quantile <= 10 * q.sum_mu * log(2 / q.delta) / q.t**0.6} | SHORT,
            id="exponent",
        ),
        pytest.param(
            {"show": q.mean_square_error <= 1000 * q.sum_mu * q.L * q.m / q.t**1.3} | SHORT,
            id="long run",
        ),
        pytest.param(
            {"show": q.error_quantile <= 2 * GAUSSIAN + 10 * q.L * HOEFFDING**2} | SHORT,
            id="rare start",
        ),
        pytest.param({"show": q.mixing_time <= ceiling(1.25 * LEVIN_PERES)}, id="not reversible"),
        pytest.param(
            {
                "show": q.mixing_time <= 2 * q.relaxation_time,
                "given": [Eq(q.least_stationary, 1 / q.states)],
            },
            id="uniform",
        ),
    ],
)
def test_false_claims_are_refuted(fields):
    assert ForAllModels(**fields).examine_as_mutant().verdict == "refuted"


@pytest.mark.parametrize(
    ("fields", "least_ratio"),
    [
        ({"show": q.mixing_time <= ceiling(LEVIN_PERES), **SMALL_REVERSIBLE}, 1 / 3),
        ({"show": q.relaxation_time <= q.sum_mu}, 0.99),
        ({"show": q.mu(2) <= q.gamma**2}, 1),
        ({"show": q.sum_mu <= 1 / (1 - q.gamma)}, 1),
        ({"show": Eq(q.mu(1), q.gamma)}, 1),
        ({"show": q.mu(k) <= q.C * q.theta**k}, 0.5),
        ({"show": sympy.Implies(q.gamma <= Rational(1, 2), q.sum_mu <= 2)}, 0.9),
        ({"show": q.error_quantile <= formulas.sharpened_radius, "max_states": 3}, 0.1),
    ],
)
def test_true_claims_stand_with_their_ratio(fields, least_ratio):
    outcome = ForAllModels(trials=250, **fields).examine()
    assert outcome.verdict == "tested"
    assert least_ratio <= outcome.ratio <= 1
    assert pasted(outcome.witness["model"]) == outcome.model


@pytest.mark.parametrize(
    ("show", "hypothesis"),
    [
        # Symbols that hardly depend on a slow state have an η near 1.
        (q.eta >= q.sum_mu / 100, q.eta >= 1.01),
        # If a symbol occurs in fewer than δ of the runs, the quantile is far below the deviation.
        (q.error_quantile >= sqrt(q.mean_square_error), (q.t >= 1000) & Eq(q.delta, 0.05)),
    ],
)
def test_a_false_claim_that_needs_a_sharper_upper_bound_is_open(show, hypothesis):
    outcome = ForAllModels(show=show, given=[hypothesis], max_states=3, trials=400).examine()
    assert (outcome.verdict, "too wide to tell" in outcome.detail) == ("open", True)
    assert pasted(outcome.witness["model"]).states >= 2


def test_a_verdict_says_where_the_search_stopped_short():
    def detail(show):
        return ForAllModels(show=show, max_states=4, trials=200).examine().detail

    assert "most states allowed" in detail(q.states <= 5)
    assert "more were passed over" in detail(q.sum_mu <= 1 / (1 - q.gamma))
    assert detail(q.gamma <= 1).endswith("of up to 4 states")


def test_two_zeros_say_nothing_about_the_constant():
    outcome = ForAllModels(show=q.gamma <= 4 * q.gamma, max_states=2, trials=300).examine()
    assert outcome.ratio == 0.25


def test_floats_alone_refute_nothing(monkeypatch):
    monkeypatch.setattr(np.linalg, "eigvals", lambda matrix: np.array([0.999]))
    evidence = ForAllModels(show=q.relaxation_time <= q.sum_mu, max_states=3, trials=300)
    assert evidence.examine().verdict == "open"


@pytest.mark.parametrize("fields", [{"given": [q.gamma > 1]}, {"show": log(-q.states) <= 1}])
def test_a_claim_that_no_model_reaches_is_open(fields):
    assert ForAllModels(**{"show": q.gamma <= 1, "trials": 50} | fields).examine().verdict == "open"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"show": sympy.Symbol("tau") <= q.sum_mu}, "tau is not one of the quantities"),
        ({"show": sympy.sin(q.gamma) <= q.gamma}, "cannot be evaluated"),
        ({"show": q.gamma}, "expected a sympy relation"),
        ({"show": sympy.Xor(q.gamma < 1, q.C > 1)}, "only with And"),
        ({"show": q.gamma <= 1, "given": [Eq(q.delta, 2)]}, "between 0 and 1"),
        ({"show": q.gamma <= 1, "max_states": 33}, "at most 32"),
        ({"show": q.gamma <= 1, "trials": 0}, "at least 1"),
    ],
)
def test_bad_input(fields, cause):
    with pytest.raises(InputError, match=cause):
        ForAllModels(**fields)


def test_a_later_step_cannot_forget_reversibility():
    from proofs_check import Claim

    evidence = ForAllModels(show=q.gamma <= 1, reversible=True)
    step = Claim(id="mine.step", source="", reading="", evidence=evidence)
    with pytest.raises(InputError, match="has a formula"):
        RealInequality(using=[step], show=q.gamma <= 2)


def test_a_property_prints_a_model_that_can_be_pasted():
    strategies = {"model": automata(min_states=3)}
    outcome = Property(strategies=lambda: strategies, holds=lambda model: False).examine()
    assert pasted(outcome.witness["model"]).states == 3


def test_the_documented_example_in_each_output(tmp_path, capsys):
    page = (ROOT / "docs/guides/claims.md").read_text(encoding="utf-8")
    source = page.split("```python\n")[1].split("```")[0]
    file, table, report = (tmp_path / name for name in ("mine.py", "t.tex", "r.html"))
    file.write_text(source.replace("max_states=6", "max_states=6, trials=100"), encoding="utf-8")
    options = ["--file", str(file), "--latex", str(table), "--report", str(report)]
    assert main([*options, "--json"]) == 1
    claims = {claim["id"]: claim for claim in json.loads(capsys.readouterr().out)["claims"]}
    true, false = claims["mine.levin-peres"], claims["mine.third"]
    assert (true["witness"], false["tightest"]) == (None, None)
    for document in (true["tightest"]["model"], false["witness"]["model"]):
        (tmp_path / "model.json").write_text(json.dumps(document), encoding="utf-8")
        assert vs.load(tmp_path / "model.json").states >= 2
    assert f"tightest ratio {true['tightest']['ratio']:g} &" in table.read_text(encoding="utf-8")
    assert "the smaller side reaches" in report.read_text(encoding="utf-8")
    assert main(["--file", str(file), "mine.third"]) == 1
    printed = capsys.readouterr().out
    assert pasted(printed[printed.index("Automaton(") : printed.index("})") + 2]).states == 2

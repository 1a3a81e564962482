"""Theorems 1 and 4, which the paper quotes."""

from flint import arb, fmpq
from sympy import Eq, Implies

from proofs_check import (
    Citation,
    Claim,
    Counterexample,
    Enumeration,
    RealInequality,
    Scale,
    Vary,
    Weaken,
    observed,
)
from proofs_check.evidence.cases import Observation
from proofs_check.exact import grids, processes
from proofs_check.exact.automata import Weighted, weighted
from proofs_check.exact.cases import every
from proofs_check.exact.matrices import total
from proofs_check.statements.symbols import DEVIATION, T, eta, lipschitz, mean, quantile, u
from verified_spectral.symbolic.formulas import x

THEOREM_1 = Claim(
    id="spectral.theorem1",
    source="Theorem 1",
    reading="If Z = g(x₁ … x_T) and g is 1-Lipschitz, then P(Z − EZ > εT) ≤ exp(−2ε²T/η²), with "
    "η = 1 + max Σ_{t>s} η_{s,t} over 1 ≤ s ≤ T; and likewise for the other tail.",
    evidence=Citation(
        reference="Chazottes et al. (2007) and Kontorovich and Ramanan (2008), as quoted in the "
        "paper",
        show=Implies(quantile > mean, 2 * (quantile - mean) ** 2 <= T * (lipschitz * eta) ** 2 * x),
    ),
)

_EXPONENT = Claim(
    id="spectral.theorem1.exponent",
    source="Appendix D",
    reading="At ε = u = η·√(x/(2T)), the exponent 2ε²T/η² of Theorem 1's tail is x.",
    evidence=RealInequality(
        given=[T > 0, x > 0, eta >= 1, Eq(u**2, eta**2 * x / (2 * T))],
        show=Eq(2 * u**2 * T / eta**2, x),
    ),
    mutants=[Scale(by=2)],
    note="So the tail is δ at x = ln(1/δ).",
)

SCALES = [T >= 0, x > 0, lipschitz >= 0, eta >= 1]

INVERTED = Claim(
    id="spectral.theorem1.inverted",
    source="Appendix D",
    reading="With x = ln(1/δ), a c-Lipschitz function passes its mean by more than cη·√(Tx/2) "
    "with probability at most δ.",
    evidence=RealInequality(given=SCALES, using=[THEOREM_1], show=quantile <= mean + DEVIATION),
    steps=[_EXPONENT],
    mutants=[Weaken(THEOREM_1), Weaken(lipschitz >= 0)],
)


def _tail_is_bounded(
    model: Weighted, horizon: int, step: fmpq, first: int = 1
) -> Observation | None:
    """For Z, the number of a's; `first` is the least s that η covers."""
    law = model.law(horizon)
    average = total(weight * word.count("a") for word, weight in law.items())
    tail = total(p for word, p in law.items() if word.count("a") - average > step * horizon)
    mixing = processes.eta(model, horizon, first=first)
    bound = arb(-2 * step**2 * horizon / mixing**2).exp()
    return observed(tail <= bound, eta=mixing, probability=tail, bound=bound)


RANGE = Claim(
    id="spectral.theorem1.supplement-range",
    source="Appendix A, first display",
    reading="Theorem 1 holds with η's maximum taken over 1 < s only, as transcribed.",
    evidence=Counterexample(
        at={
            "model": weighted("1/2 1/2", "1 0; 0 0", "0 0; 0 1"),
            "horizon": 2,
            "step": fmpq(9, 20),
            "first": 2,
        },
        control={"first": 1},
        holds=_tail_is_bounded,
    ),
    note="The second symbol copies the first, Z counts the a's, `step` is ε and `first` the least "
    "s. The main text "
    "has the right range, and Lemma 2's bound covers it.",
    repair=Claim(
        id="spectral.theorem1.supplement-range.repaired",
        source="Appendix A, repaired",
        reading="With s = 1 included, Theorem 1 bounds the tail of the number of a's.",
        evidence=Enumeration(
            cases=every(model=grids.probabilistic, horizon=[2, 5], step=[fmpq(1, 5), fmpq(9, 20)]),
            holds=_tail_is_bounded,
        ),
        steps=[THEOREM_1],
        mutants=[Vary("s = 1 left out", first=2)],
    ),
)

THEOREM_4 = Claim(
    id="spectral.theorem4",
    source="Theorem 4",
    reading="For N independent strings, P(‖Ĥ − H‖₂ > √(2cm/N) + 2c/(3N)) ≤ 2c/(e^c − c − 1), "
    "where m is the sum of the block's entries.",
    evidence=Citation(
        reference="Denis, Gybels and Habrard (2014), Theorem 7, as quoted in the paper"
    ),
)

CLAIMS = (THEOREM_1, INVERTED, RANGE, THEOREM_4)

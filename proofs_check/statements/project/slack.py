"""Our theorems and the paper's, whole, against the true quantile, and how much slack each has."""

from fractions import Fraction

from sympy import Rational, sqrt

from proofs_check import Claim, Enumeration, ForAllModels, Scale, Vary, observed
from proofs_check.evidence import Relation
from proofs_check.evidence.cases import Observation
from proofs_check.exact.cases import every
from verified_spectral.automata import Basis
from verified_spectral.symbolic import Family, formulas
from verified_spectral.symbolic import quantities as q

_TRIALS = 300


def _attacked(name: str, reading: str, show: Relation, too_small: str) -> Claim:
    return Claim(
        id=f"project.slack.{name}",
        source="Search over all models",
        reading=reading,
        evidence=ForAllModels(show=show, max_states=4, trials=_TRIALS),
        mutants=[Scale(by=Rational(too_small))],
    )


def _is_above_the_quantile(
    leave: str, length: int, delta: str, kind: str, scale: Fraction | int = 1
) -> Observation:
    from verified_spectral.api.certificate import document_of
    from verified_spectral.api.certification import certify

    model, basis = Family.two_state(*[Rational(leave)] * 2).at({}), Basis.up_to("ab", 0, 1)
    claims = document_of(certify(model, basis=basis, length=length, delta=delta))["claims"]
    radius = scale * Fraction(claims["radius"][kind])
    least = q.evaluate(q.error_quantile, model, basis=basis, length=length, delta=delta).low
    return observed(least <= radius, radius=radius, quantile_at_least=least)


def _compared(kind: str, too_small: str) -> Claim:
    """These radii need a search for witnesses, which is too slow to repeat for every trial."""
    return Claim(
        id=f"project.slack.{kind}",
        source="Certificates of two-state chains",
        reading=f"The certified `{kind}` radius is at least the lower bound on the quantile.",
        evidence=Enumeration(
            cases=every(leave=["1/2", "1/100"], length=[10**6, 1000], delta=["1e-5", "1/20"]),
            holds=_is_above_the_quantile,
            options={"kind": kind},
        ),
        mutants=[Vary(f"{too_small} times the radius", scale=Fraction(too_small))],
    )


CLAIMS = (
    _attacked("eta", "η is at most 1 + Σμ.", q.eta <= 1 + q.sum_mu, "3/4"),
    _attacked("lemma2", "η is at most C/(θ(1 − θ)).", q.eta <= formulas.eta_bound, "3/4"),
    _attacked(
        "mean-square",
        "The mean square error is at most (2L − 1 + 4Σμ)·m/t.",
        q.mean_square_error <= (2 * q.L - 1 + 4 * q.sum_mu) * q.m / q.t,
        "1/20",
    ),
    _attacked(
        "theorem3",
        "Theorem 3's bound is a radius.",
        q.error_quantile <= formulas.theorem3_radius,
        "1/15",
    ),
    _attacked(
        "sharpened",
        "The sharpened bound is a radius.",
        q.error_quantile <= formulas.sharpened_radius.subs(formulas.S, q.sum_mu),
        "1/5",
    ),
    _attacked(
        "markov",
        "The root of the mean square error over δ, which the variance radius bounds, is a radius.",
        q.error_quantile <= sqrt(q.mean_square_error / q.delta),
        "3/4",
    ),
    _compared("martingale", "0.88"),
    _compared("moment", "0.9"),
)

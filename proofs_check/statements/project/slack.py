"""Our theorems and the paper's, whole, under the search over all models."""

from sympy import Rational, sqrt

from proofs_check import Claim, ForAllModels, Scale
from proofs_check.evidence import Relation
from verified_spectral.symbolic import formulas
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
)

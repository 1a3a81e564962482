"""What an audit's result rests on, in words."""

from verified_spectral.api.certificate import document_of, findings_of
from verified_spectral.auditing.result import Audit, details_of
from verified_spectral.auditing.setup import Setup

# By their ids in the ledger, which holds the statements and the verdicts.
THEOREMS = {
    "cited.freedman": "Freedman's inequality for martingales",
    "cited.pinelis": "Pinelis's inequality for martingales in a Hilbert space",
    "cited.selberg": "Selberg's polynomial lies above the indicator of an interval",
    "cited.weyl": "Weyl's inequality for singular values",
    "project.cones": "An accepted cone shows that the model is stochastic, and how it mixes",
    "project.controlled.martingale": "The radii hold for windows weighted by their actions",
    "project.controlled.variance": "The variance radius holds for weighted windows",
    "project.eprocess": "Bets against the predictions rarely win much, from any start",
    "project.martingale": "The martingale radius",
    "project.mixing": "How fast the model forgets follows from finitely many of its steps",
    "project.moment": "The moment radius",
    "project.prediction": "A radius on the block bounds the error of learned probabilities",
    "project.quantile": "The lower bound on the error's quantile",
    "project.rank": "Singular values above the radius reveal the rank",
    "project.sharpened": "The sharpened radius",
    "project.variance": "The variance radius",
    "spectral.lemma2": "Lemma 2: how far a symbol sways later ones, in a probabilistic automaton",
    "spectral.lemma4": "Lemma 4: how far a symbol sways later ones, in a signed automaton",
    "spectral.theorem1": "Theorem 1: concentration for symbols that sway each other little",
    "spectral.theorem2": "Theorem 2: the radius of one entry",
    "spectral.theorem3": "Theorem 3: the radius of the block, for a probabilistic automaton",
    "spectral.theorem4": "Theorem 4: the radius for independent strings",
    "spectral.theorem5": "Theorem 5: the radius of the block, for a signed automaton",
    "spectral.theorem6.repaired": "Theorem 6, repaired: a radius for Algorithm 3",
}
_DATA = "The radius is for one unbroken trajectory of the model, from any reachable state."
_RUNS = (
    "Each run is one trajectory of the model, from its initial state. The target is the "
    "block's mean over those t windows, which is not the stationary block."
)


def theorem_rows(audit: Audit) -> list[list[str]]:
    names = findings_of(audit.certificate).claims.assumes.names
    names += ("project.eprocess",) * (details_of(audit).evidence is not None)
    return [[name, THEOREMS.get(name, "")] for name in names]


def premises(audit: Audit, setup: Setup) -> list[str]:
    if audit.verdict == "refuted":
        return ["Only that the model was read as you meant it: the refutation is exact."]
    lines = _radius_premises(audit, setup) if audit.errors else []
    if details_of(audit).evidence is not None:
        start = "any state" if setup.any_start else "the model's own start"
        lines.insert(
            0,
            f"The e-process takes the model as exact, and each sequence as starting in {start}. It "
            "is computed in floating point. Passing shows only that none of its bets won.",
        )
    return lines or ["Nothing is claimed. Undecided does not mean that the model is wrong."]


def _radius_premises(audit: Audit, setup: Setup) -> list[str]:
    certificate = audit.certificate
    if audit.judged == "exact":
        return [
            "Our own block is right. Each run compares yours with it in floating point, on the "
            "same data, so the verdict needs no theorem; only the certified numbers do.",
            "Passing covers these runs and this basis, and no other input.",
        ]
    lines = [*setup.scenario.premises, "The basis was chosen before the data were seen."]
    if not setup.scenario.strings:
        lines.insert(0, _DATA if setup.any_start else _RUNS)
    if document_of(certificate)["repaired"]:
        lines.append("Some rows were scaled to sum to 1. The result is about the scaled model.")
    if document_of(certificate).get("changes", {}).get("restart"):
        lines.append("The chain is restarted on absorption. The result is about that chain.")
    if setup.data is None:
        lines.append("Passing is a statistical test: it finds no bias much below the radius.")
    else:
        lines.append("The Hankel test shows only that the frequencies of the basis's words fit.")
    return [
        *lines,
        "The radii and the mixing bounds are certified, by exact and outward-rounded arithmetic. "
        "That trusts the checker, Python, FLINT and numpy's integers, but not the search.",
        "Errors, singular values and word frequencies are floating point, and are not certified.",
    ]

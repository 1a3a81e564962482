"""What certifying found, in words and rows for the terminal and for pages, rounded outward."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from verified_spectral.checker import Claims, Derived, Lower, Query, Upper, render
from verified_spectral.checker.claims import MixingClaims
from verified_spectral.common.arguments import exact
from verified_spectral.common.display import Table, card
from verified_spectral.common.numbers import directed_text
from verified_spectral.common.wording import counted
from verified_spectral.witnesses.search import Counterexample

_MOST_CLASSES_NAMED = 20
_MOST_SYMBOLS_LISTED = 16
_SHARE_DIGITS = 8
_DATA = {
    "trajectory": ("window", " of one trajectory"),
    "strings": ("independent string", ""),
    "controlled": ("window", " of one log, weighted by the controller's logged states"),
}


@dataclass(frozen=True)
class Findings:
    query: Query
    claims: Claims
    derived: Derived | None = None
    # Why nothing was derived, and what shows that nothing can be.
    reason: str | None = None
    witness: Counterexample | None = None

    @property
    def verdict(self) -> str:
        return "certified" if self.derived else "refuted" if self.witness else "undecided"


def data_phrase(derived: Derived) -> str:
    """The data that a radius is about: on other data it means nothing."""
    unit, source = _DATA[derived.data]
    return counted(derived.query.length, unit) + source


def certificate_card(found: Findings, notices: Sequence[str]) -> str:
    return card(certificate_sentence(found), *certificate_tables(found), notes=notices)


def certificate_tables(found: Findings) -> list[Table]:
    if found.derived is None:
        return []
    tables = [radius_table(found), stationary_table(found.claims), constant_table(found.claims)]
    return [table for table in tables if table.rows]


def certificate_sentence(found: Findings) -> str:
    if found.derived is None:
        return f"{found.verdict.capitalize()}. {found.reason}{_witness(found.witness)}"
    if found.claims.radius["best"] is None:
        return "Certified: the constants below hold, but no radius applies."
    return (
        f"Certified: from {data_phrase(found.derived)}, the Hankel block's error exceeds "
        f"{_text(found.claims.radius['best'])} with probability at most "
        f"{directed_text(found.query.delta, True)}."
    ) + " At this length that says nothing." * all_vacuous(found.claims)


def all_vacuous(claims: Claims) -> bool:
    """Whether no data could break any of the radii."""
    shown = {name for name, radius in claims.radius.items() if radius is not None}
    return shown <= {"best", *claims.vacuous.names}


def _witness(witness: Counterexample | None) -> str:
    if witness is None:
        return ""
    if "word" in witness:
        value = witness["value"]
        short = value if len(value) < 60 else f"about {directed_text(exact(value), True)}"
        return f" That weight is {short}."
    classes = ["{" + ", ".join(map(str, states)) + "}" for states in witness["closed_classes"]]
    more = len(classes) - _MOST_CLASSES_NAMED
    rest = f" and {more:,} more, which --json lists" if more > 0 else ""
    return f" The closed classes are {', '.join(classes[:_MOST_CLASSES_NAMED])}{rest}."


def radius_table(found: Findings) -> Table:
    from verified_spectral.witnesses.radii.table import METHODS  # loads scipy

    claims, target = found.claims, found.query.target_error
    sizes = claims.sample_size or {}
    rows = [
        [
            name,
            _text(r) + " (vacuous)" * (name in claims.vacuous.names),
            _text(sizes.get(name)),
            METHODS[name],
        ]
        for name, r in claims.radius.items()
        if name != "best" and r is not None
    ]
    # These are about Algorithm 3's block, so they stand beside its size and never as `best`.
    if theorem := claims.controlled and claims.controlled.theorem6:
        others = [
            ("Theorem 6, printed", f"{_text(theorem.printed)} (refuted)", "not a valid radius"),
            ("Theorem 6, repaired", theorem.repaired, f"for Algorithm 3, κ = {theorem.kappa}"),
            ("Algorithm 3, surely", theorem.sure, "holds on every trajectory"),
            ("Algorithm 3's signal", theorem.signal, "the most that its target measures"),
        ]
        rows += [[name, _text(value), "", source] for name, value, source in others if value]
    if not sizes:
        return Table(["radius", "value", "from"], [[*row[:2], row[3]] for row in rows])
    return Table(["radius", "value", f"length for {directed_text(target, True)}", "from"], rows)


def stationary_table(claims: Claims) -> Table:
    """Each symbol's share of a long trajectory."""
    intervals = list((claims.stationary or {}).items())
    text = partial(directed_text, digits=_SHARE_DIGITS)
    rows = [[symbol, *render(ends, text)] for symbol, ends in intervals[:_MOST_SYMBOLS_LISTED]]
    if (more := len(intervals) - len(rows)) > 0:
        rows.append([f"{more:,} more, which --json lists", "", ""])
    return Table(["symbol", "long-run probability, at least", "at most"], rows)


def constant_table(claims: Claims) -> Table:
    mixing, controlled = claims.mixing, claims.controlled
    uniform = controlled.uniform_mixing if controlled else None
    rows = [
        ("order", controlled and controlled.order, "of a step's observation and action"),
        ("ε", controlled and controlled.epsilon, "least probability of an action"),
        ("states", claims.states, "states of the certified model"),
        ("period", claims.period, "1 if aperiodic"),
        ("cone", mixing and mixing.cone, "in whose norm it mixes"),
        ("γ", mixing and mixing.gamma, "contraction in one step"),
        ("1 − γ", mixing and _gap(mixing), "the gap: what one step forgets at least"),
        ("mixing time", mixing and mixing.mixing_time, "steps to within ¼ of stationary"),
        ("fastest rate", mixing and mixing.fastest_rate, "fastest certified decay of μ_k, a step"),
        ("C, θ", _envelope(mixing), "μ_k ≤ Cθ^k, chosen to make Theorem 3's radius least"),
        ("Σμ", mixing and _sum_mu(mixing), "steps that it remembers its start, in all"),
        ("η", mixing and mixing.eta, "at most"),
        ("uniform C, θ", _envelope(uniform), "under uniform actions"),
        ("uniform Σμ", uniform and uniform.sum_mu, "at most"),
        ("true quantile", claims.quantile_lower_bound, "above this, so no radius can be smaller"),
        ("entry radius", claims.entry_radius, "Theorem 2: one tail of one entry"),
        ("rank n", claims.rank, "states to learn"),
        ("σ_n", claims.sigma_n, "at least"),
        ("rank length", claims.rank_length, "windows that reveal the rank"),
        (
            "prediction radius",
            (claims.prediction_radius or {}).get("2"),
            "error of a learned 2-symbol word",
        ),
    ]
    shown = [[name, _text(value), meaning] for name, value, meaning in rows if value]
    return Table(["constant", "value", "meaning"], shown)


def _sum_mu(mixing: MixingClaims) -> object:
    low, high = mixing.sum_mu_lower, mixing.sum_mu
    return f"at most {_text(high)}" if low is None else (low, high)


def _gap(mixing: MixingClaims) -> tuple[Lower, Upper]:
    low, high = mixing.gamma
    return Lower(1 - high.value), Upper(1 - low.value)


def _envelope(mixing: MixingClaims | None) -> str | None:
    return None if mixing is None else f"{_text(mixing.C)}, {_text(mixing.theta)}"


def _text(claim: object) -> str:
    if isinstance(claim, tuple):
        return " to ".join(dict.fromkeys(map(_text, claim)))
    value = render(claim, directed_text)
    return f"{value:,}" if isinstance(value, int) else "none" if value is None else str(value)

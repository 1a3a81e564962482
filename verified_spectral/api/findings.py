"""What certifying found, in words and rows for the terminal and for pages, rounded outward."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from flint import fmpq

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
    "controlled": ("window", " of one log (weighted by the controller's logged states)"),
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
    empty = " At this length that says nothing." * all_vacuous(found.claims)
    return f"Certified: {promise(found.derived, found.claims.radius['best'].value)}{empty}"


def promise(derived: Derived, radius: fmpq) -> str:
    """What a radius says. It is small only for these data, this δ and these words."""
    block = derived.query.block
    return (
        f"word frequencies from {data_phrase(derived)} are within {directed_text(radius, True)} "
        f"of their expected values, except with probability at most "
        f"{directed_text(derived.query.delta, True)}.\nThat radius holds for their whole table, "
        f"the Hankel block of {len(block.prefixes)} prefixes × {len(block.suffixes)} suffixes, "
        "in the spectral norm."
    )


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
            METHODS[name],
            _text(r) + " (vacuous)" * (name in claims.vacuous.names),
            _text(sizes.get(name)),
            name,
        ]
        for name, r in claims.radius.items()
        if name != "best" and r is not None
    ]
    # These are about Algorithm 3's block, so they stand beside its size and never as `best`.
    if theorem := claims.controlled and claims.controlled.theorem6:
        others = [
            ("not a valid radius", f"{_text(theorem.printed)} (refuted)", "Theorem 6, printed"),
            (f"for Algorithm 3, κ = {theorem.kappa}", theorem.repaired, "Theorem 6, repaired"),
            ("holds on every trajectory", theorem.sure, "Algorithm 3, surely"),
            ("the most that its target measures", theorem.signal, "Algorithm 3's signal"),
        ]
        rows += [[source, _text(value), "", name] for source, value, name in others if value]
    if not sizes:
        return Table(["error bounded by", "radius", "name"], [[*row[:2], row[3]] for row in rows])
    length = f"length for {directed_text(target, True)}"
    return Table(["error bounded by", "radius", length, "name"], rows)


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
    predicted = (claims.prediction_radius or {}).get("2")
    rows = [
        ("which of a step's two parts comes first", controlled and controlled.order, "order"),
        ("probability of any action, at least", controlled and controlled.epsilon, "ε"),
        ("states of the certified model", claims.states, "states"),
        ("steps in its cycle; 1 if it has none", claims.period, "period"),
        ("steps to be within ¼ of the long run", mixing and mixing.mixing_time, "mixing time"),
        ("steps that it remembers its start, in all", mixing and _sum_mu(mixing), "Σμ"),
        ("share of that memory that a step can keep", mixing and mixing.gamma, "γ"),
        ("share that a step surely forgets, the gap", mixing and _gap(mixing), "1 − γ"),
        ("share kept a step in the long run, at most", mixing and mixing.fastest_rate, "rate"),
        ("after k steps, at most Cθ^k of it is left", _envelope(mixing), "C, θ"),
        ("the same under uniform actions", _envelope(uniform), "uniform C, θ"),
        ("its sum under uniform actions, at most", uniform and uniform.sum_mu, "uniform Σμ"),
        ("distance that measures the memory", mixing and _distance(mixing), "cone"),
        ("symbols that one symbol sways, at most", mixing and mixing.eta, "η"),
        ("every valid radius is above", claims.quantile_lower_bound, "true quantile"),
        ("one-sided radius of a single word", claims.entry_radius, "entry radius"),
        ("states that a learner needs", claims.rank, "rank n"),
        ("weakest signal in the table, at least", claims.sigma_n, "σ_n"),
        ("windows that reveal the number of states", claims.rank_length, "rank length"),
        ("error of a learned 2-symbol word, at most", predicted, "prediction radius"),
    ]
    shown = [[meaning, _text(value), name] for meaning, value, name in rows if value]
    return Table(["meaning", "value", "name"], shown)


def _distance(mixing: MixingClaims) -> str:
    return "total variation" if mixing.cone == "orthant" else f"a {mixing.cone} cone's"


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

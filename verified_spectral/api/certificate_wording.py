"""Certificates in words and rows, for the terminal and for pages. Numbers are rounded outward."""

from typing import Any, Protocol

from verified_spectral.checker.claims import render
from verified_spectral.checker.inputs.query import Query
from verified_spectral.common.arguments import exact
from verified_spectral.common.display import Table, card
from verified_spectral.common.numbers import directed_text
from verified_spectral.common.wording import counted

Rows = list[list[str]]

CONSTANT_HEADINGS = ("constant", "value", "meaning")

_MOST_CLASSES_NAMED = 20

_RADII = {
    "theorem3": "the paper's, as printed",
    "sharpened": "the paper's proof, with Σμ",
    "variance": "Markov's inequality",
    "martingale": "Pinelis's inequality",
    "theorem4": "Denis et al., for strings",
}


class Certificate(Protocol):
    """What is read of `certification.Certificate`, which displays itself through this module."""

    @property
    def verdict(self) -> str: ...
    @property
    def notices(self) -> tuple[str, ...]: ...
    @property
    def _query(self) -> Query: ...
    @property
    def _claims(self) -> dict[str, Any]: ...
    @property
    def _reason(self) -> str | None: ...
    @property
    def _witness(self) -> dict[str, Any] | None: ...


def certificate_card(certificate: Certificate) -> str:
    tables = []
    if certificate.verdict == "certified":
        constants = Table(CONSTANT_HEADINGS, constant_rows(certificate))
        tables = [Table(*radius_table(certificate)), constants]
    return card(certificate_sentence(certificate), *tables, notes=certificate.notices)


def shown_claims(certificate: Certificate) -> dict[str, Any]:
    claims: dict[str, Any] = render(certificate._claims, directed_text)
    return claims


def data_phrase(certificate: Certificate) -> str:
    query = certificate._query
    return counted(query.length, "string" if query.strings else "window")


def certificate_sentence(certificate: Certificate) -> str:
    if certificate.verdict != "certified":
        return f"{certificate.verdict.capitalize()}. {certificate._reason}{_witness(certificate)}"
    claims = shown_claims(certificate)
    best = claims["radius"]["best"]
    if best is None:
        return "Certified: the constants below hold, but no radius applies."
    chance = directed_text(certificate._query.delta, True)
    sentence = (
        f"Certified: from {data_phrase(certificate)}, the Hankel block's error exceeds {best} "
        f"with probability at most {chance}."
    )
    if "controlled" in claims:
        sentence += " That is for window weights from the controller's logged states."
    if all(
        r is None or name in (*claims["vacuous"], "best") for name, r in claims["radius"].items()
    ):
        sentence += " At this length that says nothing."
    return sentence


def _witness(certificate: Certificate) -> str:
    witness = certificate._witness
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


def radius_table(certificate: Certificate) -> tuple[list[str], Rows]:
    claims = shown_claims(certificate)
    sizes, target = claims.get("sample_size"), certificate._query.target_error
    headings = ["radius", "value", "from"]
    if sizes and target is not None:
        headings.insert(2, f"length for {directed_text(target, True)}")
    rows = []
    for name, value in claims["radius"].items():
        if name != "best" and value is not None:
            row = [name, value + " (vacuous)" * (name in claims["vacuous"]), _RADII.get(name, "")]
            if sizes:
                row.insert(2, _text(sizes.get(name)))
            rows.append(row)
    for name, value, source in _theorem6_rows(claims):
        rows.append([name, value, *[""] * (len(headings) - 3), source])
    return headings, rows


def _theorem6_rows(claims: dict[str, Any]) -> Rows:
    """These are about Algorithm 3's block, so they stand beside its size and never as `best`."""
    theorem = claims.get("controlled", {}).get("theorem6")
    if theorem is None:
        return []
    rows = [
        ["Theorem 6, printed", f"{theorem['printed']} (refuted)", "not a valid radius"],
        ["Theorem 6, repaired", theorem["repaired"], f"for Algorithm 3, κ = {theorem['kappa']}"],
        ["Algorithm 3, surely", theorem["sure"], "holds on every trajectory"],
        ["Algorithm 3's signal", theorem["signal"], "the most that its target measures"],
    ]
    return [row for row in rows if row[1] is not None]


def constant_rows(certificate: Certificate) -> Rows:
    claims = shown_claims(certificate)
    mixing = claims.get("mixing") or {}
    predictions = claims.get("prediction_radius") or {}
    controlled = claims.get("controlled") or {}
    uniform = controlled.get("uniform_mixing") or {}
    rows = [
        ("order", controlled.get("order"), "of a step's observation and action"),
        ("ε", controlled.get("epsilon"), "least probability of an action"),
        ("states", claims.get("states"), "states of the certified model"),
        ("period", claims.get("period"), "1 if aperiodic"),
        ("cone", mixing.get("cone"), "in whose norm it mixes"),
        ("γ", mixing.get("gamma"), "contraction in one step"),
        ("mixing time", mixing.get("mixing_time"), "steps to within ¼ of stationary"),
        ("C, θ", mixing and f"{mixing['C']}, {mixing['theta']}", "μ_k ≤ Cθ^k"),
        ("Σμ", mixing.get("sum_mu"), "at most"),
        ("η", mixing.get("eta"), "at most"),
        (
            "uniform C, θ",
            uniform and f"{uniform['C']}, {uniform['theta']}",
            "under uniform actions",
        ),
        ("uniform Σμ", uniform.get("sum_mu"), "at most"),
        ("entry radius", claims.get("entry_radius"), "Theorem 2: one tail of one entry"),
        ("rank n", claims.get("rank"), "states to learn"),
        ("σ_n", claims.get("sigma_n"), "at least"),
        ("rank length", claims.get("rank_length"), "windows that reveal the rank"),
        ("prediction radius", predictions.get("2"), "error of a learned 2-symbol word"),
    ]
    return [[name, _text(value), meaning] for name, value, meaning in rows if value]


def _text(value: object) -> str:
    if isinstance(value, list):
        return " to ".join(dict.fromkeys(map(_text, value)))
    return f"{value:,}" if isinstance(value, int) else "none" if value is None else str(value)

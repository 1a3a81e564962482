"""Tables for a paper."""

import unicodedata
from collections.abc import Iterable, Sequence

# A longer table has to break across pages.
_MOST_ROWS_ON_A_PAGE = 40
_REPLACEMENTS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{digit: f"$_{value}$" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    # A row that starts with either would be read as an option of the line break before it.
    "[": "{[}",
    "*": "{*}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≠": r"$\ne$",
    "√": r"$\surd$",
    "′": "$'$",
    "ᵀ": r"$^\top$",
    "λ": r"$\lambda$",
    "Λ": r"$\Lambda$",
}


def escaped(text: str) -> str:
    """`text` as LaTeX that prints it."""
    return "".join(map(_character, " ".join(text.split())))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that are LaTeX already. One of over 40 rows needs the package longtable."""
    lines = [" & ".join(row) + r" \\" for row in rows]
    name = "longtable" if len(lines) > _MOST_ROWS_ON_A_PAGE else "tabular"
    start = [
        rf"\begin{{{name}}}{{{'l' * len(headings)}}}",
        r"\hline",
        " & ".join(headings) + r" \\",
    ]
    return "\n".join([*start, r"\hline", *lines, r"\hline", rf"\end{{{name}}}", ""])


def _character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if character in "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ":
        letter = unicodedata.name(character).split()[-1]
        return f"$\\{letter.title() if character.isupper() else letter.lower()}$"
    return character if character.isprintable() else "?"

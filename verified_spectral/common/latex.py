"""Tables for a paper."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# A longer table has to break across pages.
_MOST_ROWS_ON_A_PAGE = 40
_REPLACEMENTS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{digit: f"$_{value}$" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{digit: f"$^{value}$" for value, digit in zip("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", strict=True)},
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
    **{
        sign: f"$\\{name}$"
        for sign, name in re.findall(
            r"(\S)(\S+)",
            "λlambda ΛLambda ϱvarrho ςvarsigma ϵepsilon ϕphi ϑvartheta ℓell ≈approx ∞infty ∈in "
            "∑sum ∏prod ∂partial ⊗otimes ⊂subset ⊆subseteq ⇒Rightarrow ⌈lceil ⌉rceil ⌊lfloor "
            "⌋rfloor ‖Vert ∀forall ∃exists ≪ll ≫gg",
        )
    },
}
# Marks that follow their letter, as in H̄, where Unicode has no single sign for both.
_ACCENTS = {"\u0302": "^", "\u0303": "~", "\u0304": "="}


def escaped(text: str) -> str:
    """`text` as LaTeX that prints it."""
    line = unicodedata.normalize("NFC", " ".join(text.split()))
    return "".join(map(_character, re.findall(f".[{''.join(_ACCENTS)}]?", line)))


def table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], widths: Sequence[float] = ()
) -> str:
    """A table of cells that are LaTeX already. One of over 40 rows needs the package longtable.

    With `widths`, the columns take these shares of the line, and their text wraps.
    """
    columns = "".join(rf"p{{\dimexpr{share}\linewidth-2\tabcolsep}}" for share in widths)
    # A ragged cell redefines the usual end of a row.
    ragged, end = (r"\raggedright ", r" \tabularnewline") if widths else ("", r" \\")
    lines = [" & ".join(ragged + cell for cell in row) + end for row in rows]
    name = "longtable" if len(lines) > _MOST_ROWS_ON_A_PAGE else "tabular"
    start = [
        rf"\begin{{{name}}}{{{columns or 'l' * len(headings)}}}",
        r"\hline",
        " & ".join(headings) + r" \\",
    ]
    return "\n".join([*start, r"\hline", *lines, r"\hline", rf"\end{{{name}}}", ""])


def _character(character: str) -> str:
    if len(character) > 1:
        return f"\\{_ACCENTS[character[1]]}{{{_character(character[0])}}}"
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if character in "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ":
        letter = unicodedata.name(character).split()[-1]
        return f"$\\{letter.title() if character.isupper() else letter.lower()}$"
    return character if character.isprintable() else "?"

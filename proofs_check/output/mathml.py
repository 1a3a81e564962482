"""Formal statements as MathML, which a browser typesets with no script.

sympy writes names into its markup unescaped, so only its tree is used, and written out here.
"""

import html
import re
from typing import Any
from xml.dom.minidom import Element, Text

import sympy
from markupsafe import Markup
from sympy.core.function import AppliedUndef
from sympy.printing.mathml import MathMLPresentationPrinter
from sympy.printing.precedence import PRECEDENCE

from proofs_check.evidence import Evidence, Expression, Relation
from proofs_check.evidence.identity import Identity, Summation
from proofs_check.evidence.inequality import RealInequality
from proofs_check.evidence.models import ForAllModels
from verified_spectral.common.display import printable
from verified_spectral.symbolic.quantities import NAMES

# The elements that browsers draw, and that can hold nothing but mathematics.
_TAGS = frozenset(
    [
        "mfrac",
        "mi",
        "mn",
        "mo",
        "mover",
        "mroot",
        "mrow",
        "msqrt",
        "msub",
        "msubsup",
        "msup",
        "mtable",
        "mtd",
        "mtext",
        "mtr",
        "munder",
        "munderover",
    ]
)
_PLAIN_NAME = re.compile(r"[^\W_]+(_[^\W_]+)*")
_ACCENTED = re.compile(r"(?P<letter>\w+?)(?P<accent>bar|hat|tilde)")
_ACCENTS = {"bar": "¯", "hat": "^", "tilde": "~"}
_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "<": "<", ">": ">"}
# A browser never breaks a formula, so it is cut into pieces before these signs.
_BREAKS = frozenset("+−=≠≤≥<>⟹∧∨")


class _NotTypeset(Exception):
    """The formula has a part with no MathML form, and is shown as plain text instead."""


def statement(evidence: Evidence) -> tuple[list[Markup], Markup] | None:
    """The hypotheses and the conclusion, where the evidence has a formula that can be typeset."""
    match evidence:
        case RealInequality() | ForAllModels():
            given, shown = list(evidence.given), evidence.show
        case Identity():
            given, shown = [*evidence.given, *evidence.rules], (evidence.left, evidence.right)
        case Summation():
            given, shown = list(evidence.given), evidence.equation
        case _:
            given, shown = [], evidence.formula
    if shown is None:
        return None
    try:
        return list(dict.fromkeys(map(typeset, given))), typeset(shown)
    except _NotTypeset:
        return None


def typeset(formula: Relation | tuple[Expression, Expression]) -> Markup:
    """A relation, or the two sides of an equation, as inline pieces between which lines break."""
    printer = _Printer()
    if isinstance(formula, tuple):
        tree = printer.row(formula[0], "=", formula[1])
    else:
        tree = printer.part(formula)
    pieces = [""]
    for node in _flattened(tree):
        text = _written(node)
        if pieces[-1] and node.tagName == "mo" and _content(node) in _BREAKS:
            pieces.append("<mrow></mrow>" + text.replace("<mo>", '<mo form="infix">'))
        else:
            pieces[-1] += text
    return Markup("".join(f'<math displaystyle="true">{piece}</math>' for piece in pieces))


def _flattened(node: Any) -> list[Any]:
    """The terms of the outermost sums and relations; what is in brackets stays whole."""
    signs = [_content(child) for child in node.childNodes if child.nodeName == "mo"]
    if node.tagName != "mrow" or not signs or not _BREAKS.issuperset(signs):
        return [node]
    return [part for child in node.childNodes for part in _flattened(child)]


def _content(node: Element) -> str:
    text = "".join(child.data for child in node.childNodes if isinstance(child, Text))
    return html.unescape(text).replace("-", "−") if node.tagName != "mtext" else text


def _written(node: Any) -> str:
    if node.tagName not in _TAGS:
        raise _NotTypeset(f"browsers do not draw {node.tagName}")
    if node.tagName == "mo" and _content(node) == "\N{INVISIBLE TIMES}":
        # With no gap, names of several letters would run together.
        return '<mo lspace="0" rspace="0.12em">\N{INVISIBLE TIMES}</mo>'
    children = "".join(_written(child) for child in node.childNodes if isinstance(child, Element))
    text = html.escape(printable(_content(node)))
    return f"<{node.tagName}>{text}{children}</{node.tagName}>"


class _Printer(MathMLPresentationPrinter):  # type: ignore[misc]
    def emptyPrinter(self, unknown: Any) -> Any:
        raise _NotTypeset(f"sympy has no MathML for {type(unknown).__name__}")

    def element(self, tag: str, *children: Any) -> Any:
        node = self.dom.createElement(tag)
        for child in children:
            node.appendChild(self.dom.createTextNode(child) if isinstance(child, str) else child)
        return node

    def row(self, *parts: Any) -> Any:
        """Strings are operators, and sympy's objects are printed."""
        return self.element("mrow", *map(self.part, parts))

    def part(self, part: Any) -> Any:
        if isinstance(part, str):
            return self.element("mo", part)
        return part if isinstance(part, Element) else self._print(part)

    def _print_Symbol(self, symbol: Any, style: str = "plain") -> Any:
        # A quantity such as mixing_time is one name, and has no subscript.
        if not _PLAIN_NAME.fullmatch(symbol.name) or ("_" in symbol.name and symbol.name in NAMES):
            return self.element("mtext", symbol.name)
        if found := _ACCENTED.fullmatch(symbol.name):
            letter = super()._print_Symbol(sympy.Symbol(found["letter"]))
            return self.element("mover", letter, self.part(_ACCENTS[found["accent"]]))
        return super()._print_Symbol(symbol)

    def _print_Function(self, call: Expression) -> Any:
        if not isinstance(call, AppliedUndef):
            return super()._print_Function(call)
        name = self._print_Symbol(sympy.Symbol(call.name))
        listed = [part for argument in call.args for part in (",", argument)]
        return self.row(name, self.row("(", *listed[1:], ")"))

    def _print_Relational(self, relation: Relation) -> Any:
        return self.row(relation.lhs, _RELATIONS[relation.rel_op], relation.rhs)

    def _print_Implies(self, relation: Relation) -> Any:
        premise, conclusion = (
            self.row("(", side, ")") if isinstance(side, sympy.Implies) else side
            for side in relation.args
        )
        return self.row(premise, "⟹", conclusion)

    def _print_Identity(self, _matrix: Expression) -> Any:
        return self.element("mi", "I")

    def _print_ZeroMatrix(self, _matrix: Expression) -> Any:
        return self.element("mn", "0")

    def _print_MatPow(self, power: Expression) -> Any:
        base = power.base if power.base.is_symbol else self.row("(", power.base, ")")
        return self.element("msup", self.part(base), self._print(power.exp))

    def _print_Sum(self, series: Expression) -> Any:
        signs = (
            self.element("munderover", self.part("∑"), self.row(i, "=", low), self._print(high))
            for i, low, high in reversed(series.limits)
        )
        return self.row(*signs, self.parenthesize(series.function, PRECEDENCE["Add"]))

"""A typeset formula must say what the claim says, so these tests read it back."""

import random
from xml.etree import ElementTree

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from proofs_check import Citation
from proofs_check.engine.ledger import shipped_claims
from proofs_check.output import mathml
from proofs_check.output.mathml import statement, typeset
from tests.reports.pages import HOSTILE, Page, shown

LETTERS = sympy.symbols("a b c d f g h j k m n p q r s t u v w x y z", real=True)
a, b, c = LETTERS[:3]
SIGNS = {"\u2062": "*", "−": "-", "ⅇ": "E", "ⅈ": "I", "min": "Min", "max": "Max"}


def read(node):
    """As a person reads it: a row groups nothing unless it shows brackets."""
    parts = [read(child) for child in node]
    match node.tag:
        case "mfrac":
            return f"(({parts[0]})/({parts[1]}))"
        case "msup":
            return f"{parts[0]}**({parts[1]})"
        case "msqrt":
            return f"sqrt({''.join(parts)})"
        case "mroot":
            return f"root({parts[0]}, {parts[1]})"
        case "mrow" if parts[:1] == parts[-1:] == ["|"]:
            return f"Abs({''.join(parts[1:-1])})"
    text = node.text or ""
    return SIGNS.get(text, text.replace("−", "-")) + "".join(parts)


def text_of(formula):
    return read(ElementTree.fromstring(f"<p>{typeset(formula)}</p>"))


def assert_reads_back(expression):
    symbols = sorted(expression.free_symbols, key=str)
    expression = expression.xreplace(dict(zip(symbols, LETTERS, strict=False)))
    generator = random.Random(0)
    point = {str(letter): sympy.Float(generator.uniform(0.1, 0.9), 40) for letter in LETTERS}
    expected = expression.xreplace({letter: point[str(letter)] for letter in LETTERS})
    text = text_of(expression)
    assert complex(sympy.sympify(text, point)) == pytest.approx(complex(expected)), text


def test_every_formula_of_the_ledger_is_typeset_and_reads_back():
    sides = set()
    for claim in shipped_claims().values():
        assert (statement(claim.evidence) is None) == (claim.evidence.formal is None), claim.id
        if (formula := claim.evidence.formula) is not None:
            sides |= {side for relation in formula.atoms(sympy.Rel) for side in relation.args}
    assert len(sides) > 100
    for side in sides:
        assert_reads_back(side)


def _combined(parts):
    nonzero = parts.filter(lambda part: part != 0)
    return st.one_of(
        st.builds(lambda x, y: x - y, parts, parts),
        st.builds(lambda x, y: x * y, parts, parts),
        st.builds(lambda x, y: x / y, parts, nonzero),
        st.builds(lambda x, y: x**y, nonzero, st.sampled_from([2, -1, -2, a, -a, a - 1])),
        st.builds(lambda x, y: x ** sympy.Rational(y), nonzero, st.sampled_from(["1/2", "-3/2"])),
        st.builds(sympy.exp, parts.filter(lambda part: not part.has(sympy.exp))),
    )


LEAVES = st.sampled_from([a, b, c, -a, *map(sympy.Rational, ("2", "-3", "2/3", "-1/2"))])


@given(st.recursive(LEAVES, _combined, max_leaves=6))
def test_random_expressions_read_back(expression):
    assert_reads_back(expression)


A, B = sympy.MatrixSymbol("A", 2, 2), sympy.MatrixSymbol("B", 2, 2)


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (sympy.Ne(a, b), "a≠b"),
        (sympy.Implies(sympy.Implies(a > 0, b > 0), c > 0), "(a>0⟹b>0)⟹c>0"),
        ((a > 0) & ((b > 0) | (c > 0)), "(b>0∨c>0)∧a>0"),
        (~((a > 0) & (b > 0)), "¬(a>0∧b>0)"),
        (((A * B) ** 2, A - A * (A + B)), "(A*B)**(2)=A-A*(A+B)"),
        (sympy.Sum(a + b, (a, 0, 1)), "∑a=01(a+b)"),
    ],
)
def test_brackets_are_kept(formula, text):
    assert text_of(formula) == text


@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text(name):
    for symbol in (sympy.Symbol(name), sympy.MatrixSymbol(name, 1, 1), sympy.Function(name)(a)):
        page = Page(typeset((symbol, symbol)))
        page.assert_self_contained()
        assert shown(name) in page.text


def test_what_sympy_cannot_typeset_is_left_to_plain_text():
    assert statement(Citation(reference="", show=sympy.conjugate(sympy.Symbol("z")) + a)) is None


def test_a_fault_in_typesetting_is_not_hidden(monkeypatch):
    monkeypatch.setattr(mathml, "_flattened", lambda node: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        statement(Citation(reference="", show=a > b))

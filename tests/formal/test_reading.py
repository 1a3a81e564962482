"""The reader of JSON and of numbers, which is part of what a user trusts."""

import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofs_check.formal.judgements import judge_all
from tests.formal.enumeration import exact
from verified_spectral.common.errors import InputError


def coin(symbols=("a", "b"), weight='"1/2"', escaped=True):
    """A certificate's text, with one of its numbers as given. Only the query may be escaped."""
    model = {
        "alphabet": symbols,
        "initial": [1],
        "transitions": {symbol: [["1/2"]] for symbol in symbols},
    }
    query = {"prefixes": [[]], "suffixes": [symbols[1:]], "length": 9, "delta": 0.5}
    return (
        f'{{"version": 1, "model": {json.dumps(model, ensure_ascii=False)},\n'
        f'"query": {json.dumps(query, ensure_ascii=escaped)}, "witnesses": {{}},\n'
        f'"claims": {{"entry_radius": {weight}}}}}'
    )


@pytest.mark.parametrize(
    "number",
    [
        *("0", "-0", "12", "0.1", "-2.50", "1e3", "1E+3", "25e-3", "1e-1000"),
        *('"-1/3"', '"+02/06"', '".5"', '"5."', '"-.5e1"', '"007"', '"\\u0031"'),
        "123456789" * 50,
    ],
)
def test_a_number_stands_for_its_exact_value(number, judge):
    [value] = judge(coin(weight=number)).unjustified["entry_radius"].claimed.values
    assert exact(value) == Fraction(json.loads(number, parse_float=str))


@pytest.mark.parametrize(
    "number",
    [
        *("+1", "01", ".5", "5.", "1/2", "1e", "-", "NaN", "Infinity", "True", "1e1001", "true"),
        *('"1/0"', '"0/0"', '"1/-2"', '"-1/-2"', '"1/+2"', '"/2"', '"1/"', '"1.0/2"', '""', '"."'),
        *('" 1"', '"1\\n"', '"e5"', '"1,5"', '"\\x31"', '"\\u003"', '"1\t"', "[1]", "1,", "1}"),
        pytest.param("1" * 20_001, id="long"),
    ],
)
def test_anything_else_is_malformed(number, judge):
    error = judge(coin(weight=number))
    assert isinstance(error, InputError)
    assert error.place in ("line 3", "claims.entry_radius")


@given(st.lists(st.text(max_size=5), min_size=2, max_size=2, unique=True))
def test_a_symbol_is_the_same_whether_or_not_it_is_escaped(program, symbols):
    for judgement in judge_all(program, [coin(symbols), coin(symbols, escaped=False)]):
        assert judgement.problem.alphabet == tuple(symbols)
        assert judgement.problem.suffixes == ((1,),)


@pytest.mark.parametrize(
    ("one", "other"), [("a", "a"), ("a", "\\u0061"), ("😀", "\\uD83D\\ude00"), ("/", "\\/")]
)
def test_a_duplicate_key_is_malformed(one, other, judge):
    error = judge(coin(weight=f'null, "{one}": 1, "{other}": 2'))
    assert error.cause.endswith("the same key twice: " + json.loads(f'"{one}"'))


def test_every_form_of_matrix_gives_the_same_model(judge, sticky):
    sticky["model"] = {
        "alphabet": ["a", "b"],
        "initial": [1, 0],
        "transitions": {"b": [[0, 0.5], [1, 0]], "a": [["1/2", 0], [0, 0]]},
    }
    dense = judge(sticky).problem
    sticky["model"]["transitions"] = {"a": {"0": [0.5, 0]}, "b": [{"1": "5e-1"}, {"0": 1}]}
    assert judge(sticky).problem == dense
    assert dense.transitions[1][1] == [1, 0]


@pytest.mark.parametrize(
    ("section", "change", "cause"),
    [
        ("model", {"initial": [0] * 501}, "model: the proved checker takes at most 500 states"),
        ("model", {"transitions": {"a": {"00": {}}}}, "model.transitions.a: a key is not"),
        ("model", {"transitions": {"a": {}}}, "model.transitions.b: expected a list"),
        ("model", {"alphabet": ["\n"], "transitions": {}}, r"'model.transitions.\n': expected"),
        ("query", {"prefixes": [["c"]]}, "query.prefixes[0][0]: it is not in the alphabet"),
        ("query", {"prefixes": [[], []]}, "query: expected different prefixes"),
        ("query", {"length": 0}, "query.length: expected a whole number"),
        ("query", {"length": 2.5}, "query.length: expected a whole number"),
        ("query", {"delta": 1}, "query.delta: expected a number strictly between"),
    ],
)
def test_a_fault_is_named_with_its_place(section, change, cause, judge, sticky):
    sticky[section] |= change
    assert str(judge(sticky)).startswith(cause)


@pytest.mark.parametrize(
    "text", ["", "[" * 100_000, "[" + "1," * 500_000 + "1]", '"' + "a" * 10**6], ids=len
)
def test_a_large_or_empty_text_gets_an_answer(text, judge):
    assert isinstance(judge(text), InputError)

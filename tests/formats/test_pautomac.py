from fractions import Fraction

import numpy as np
import pytest

from tests.paths import DATA, needs_data
from verified_spectral import load
from verified_spectral.core.weighted import model_of
from verified_spectral.formats.data.loading import StringsFile, TrajectoryFile, open_data

MODEL = """I: (state)
\t(0) 1.0
F: (state)
\t(1) 0.25
S: (state,symbol)
\t(0,0) 0.999
\t(0,1) 0.001
\t(1,1) 1.0
\t(2,0) 0.3
T: (state,symbol,state)
\t(0,0,1) 1.0
\t(0,1,0) 1.0
\t(1,0,2) 1.0
\t(1,1,0) 0.5
\t(1,1,1) 0.5
"""
STRINGS = "3 4\n2 0 2\n0\n3 1 1 0\n"


def test_weights_are_products_of_the_sections(saved):
    model = load(saved(MODEL.replace("\n", "\r\n")), strict=True)
    assert (model.alphabet, model.states) == (("0", "1", "$"), 2)
    assert model.weight("01$") == Fraction("0.999") * Fraction(3, 4) / 2 / 4
    assert model.weight("00") == 0
    assert model.weight("0$0$") == model.weight("0$") ** 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "(0,1,0) 1.0",
            "(0,1,0) 0.5",
            "section T, state 0, symbol 1: the probabilities sum to 0.5",
        ),
        ("(1,1) 1.0", "(1,1) 0.9", "section S, state 1"),
        ("(0) 1.0", "(0) 0.5", "section I"),
        ("0.25", "1.25", "line 4: the probability 1.25 is above 1"),
        ("0.25", "-0.25", "negative"),
        ("(1,1,1)", "(1,1,0)", "line 15: (1,1,0) appears twice"),
        ("(1,1,1)", "(1,1)", "expected 3 indices"),
        ("(1,1,1)", "(1,1,9999999999)", "below 1,000,000"),
        ("F: (state)\n\t(1) 0.25\n", "", "the section F is missing"),
    ],
)
def test_a_faulty_model_is_refused_with_its_cause(saved, refusal, old, new, words):
    assert words in refusal(load, saved(MODEL.replace(old, new)))


def test_a_string_file_has_its_declared_alphabet_or_the_models(saved):
    data = open_data(saved(STRINGS))
    assert data.alphabet == ("0", "1", "2", "3")
    assert [string.tolist() for string in data.strings] == [[0, 2], [], [1, 1, 0]]
    assert open_data(saved(STRINGS), alphabet=("2", "1", "0", "$")).strings[0].tolist() == [2, 0]


def test_numbers_in_lines_are_not_always_strings(saved):
    assert isinstance(open_data(saved(STRINGS)), StringsFile)
    assert open_data(saved(STRINGS), symbols="words").length == 10
    for text in ("1 1\n1 0\n1 1\n0 1\n", "2 1\n", "0 1\n1 0\n"):
        assert isinstance(open_data(saved(text)), TrajectoryFile)


@pytest.mark.parametrize(
    ("text", "alphabet", "words"),
    [
        (STRINGS.replace("3 4", "5 4"), None, "declares 5 strings, but it has 3"),
        (STRINGS.replace("3 4", "2 4"), None, "declares 2 strings, but it has 3"),
        (STRINGS.replace("3 1 1", "3 1"), None, "line 4: it gives the length '3', but has 2"),
        (STRINGS.replace("0 2", "0 4"), None, "line 2, position 2: expected a symbol below 4"),
        (STRINGS, ("0", "1", "$"), "line 2, position 2: the symbol '2' is not in the alphabet"),
        (STRINGS.replace("3 4", "3 99999999999"), None, "below 100,000"),
    ],
)
def test_a_faulty_string_file_is_refused(saved, refusal, text, alphabet, words):
    assert words in refusal(open_data, saved(text), alphabet=alphabet)


@needs_data
@pytest.mark.parametrize("problem", [1, 2, 3, 5, 14, 24, 39])
def test_the_competitions_solutions_are_reproduced(problem):
    folder = DATA / "pautomac"
    model = load(folder / f"{problem}.pautomac_model.txt")
    model_of(model).require_normalised()
    initial, transitions, final = model.to_arrays()
    chances = []
    for string in open_data(folder / f"{problem}.pautomac.test", alphabet=model.alphabet).strings:
        state = initial
        for symbol in (*string, -1):
            state = state @ transitions[symbol]
        chances.append(state @ final)
    solution = np.loadtxt(folder / f"{problem}.pautomac_solution.txt", skiprows=1)
    np.testing.assert_allclose(np.array(chances) / sum(chances), solution, rtol=1e-8)

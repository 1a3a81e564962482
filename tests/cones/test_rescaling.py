import pytest

from tests.cones.models import annotated, case
from verified_spectral import Automaton, certify
from verified_spectral.automata.rescaling import with_unit_finals
from verified_spectral.core.words import words_up_to

STEPS = {"a": [[5, 0, 0], [7, "1/2", 0], [0, 0, 0]], "b": [[0, 0, 0], [0, 0, "1/4"], [0, 2, 0]]}


def scaled(final=(0, 1, 2)):
    return Automaton(alphabet="ab", initial=[3, 1, 0], final=final, transitions=STEPS)


def test_rescaling_keeps_every_weight_and_gives_the_orthant():
    plain = with_unit_finals(scaled())
    for word in words_up_to(2, 5):
        assert plain.weight(word) == scaled().weight(word)
    summary = certify(plain).summary()
    assert (summary["states"], summary["mixing"]["cone"]) == (2, "orthant")
    assert summary["mixing"]["gamma"] == pytest.approx([0.5, 0.5])


def test_closed_classes_keep_the_numbers_that_the_file_gives_them():
    steps = {"a": [[1, 0, 0], [0, 1, 0], [0, 0, 0]], "b": [[0, 0, 0], [0, 0, 0], [0, 0, 1]]}
    mixture = Automaton(
        alphabet="ab", initial=[1, "1/4", "1/6"], final=[0, 2, 3], transitions=steps
    )
    assert certify(mixture).summary()["witness"] == {"closed_classes": [[1], [2]]}


@pytest.mark.parametrize(
    "automaton",
    [case("clock_slack"), scaled((1, 1, 2)), scaled((0, 0, 0)), annotated(scaled(), cone=[])],
    ids=["signed", "not normalised", "empty", "own cone"],
)
def test_other_models_are_left_alone(automaton):
    assert with_unit_finals(automaton) is automaton

import numpy as np
import pytest
from hypothesis import Phase, given, settings

from verified_spectral import Automaton, InputError
from verified_spectral.testing import automata


def kernels(strategy, count):
    found = []
    settings(max_examples=count)(given(strategy)(lambda model: found.append(model)))()
    return [model.to_arrays()[1].sum(axis=0) for model in found]


def second_modulus(kernel):
    return np.sort(abs(np.linalg.eigvals(kernel)))[-2]


def test_reversible_chains_are_in_balance_and_vary():
    drawn = kernels(automata(min_states=2, max_states=6, reversible=True), 150)
    for kernel in drawn:
        law = np.linalg.solve(np.eye(len(kernel)) - kernel.T + 1, np.ones(len(kernel)))
        assert law.min() > 0
        assert second_modulus(kernel) < 1
        assert law[:, None] * kernel == pytest.approx(law * kernel.T)
    assert sum(len(kernel) > 2 for kernel in drawn) > 75
    assert sum(second_modulus(kernel) > 0.99 for kernel in drawn) > 15
    assert sum(second_modulus(kernel) < 0.7 for kernel in drawn) > 15


def test_large_models_are_reached_and_sparse():
    for kernel in kernels(automata(min_states=100, max_states=100, max_symbols=1), 3):
        assert kernel.sum(axis=1) == pytest.approx(np.ones(100))
        assert np.count_nonzero(kernel) < 500


def test_a_failing_example_can_be_pasted():
    @settings(phases=[Phase.generate])
    @given(automata(min_states=2, max_states=2))
    def check(model):
        assert model.states == 1

    with pytest.raises(AssertionError) as failure:
        check()
    call = failure.value.__notes__[0].partition(": ")[2]
    assert eval(call, {"check": lambda model: model, "Automaton": Automaton}).states == 2


def test_the_least_size_must_fit():
    with pytest.raises(InputError, match="min_states"):
        automata(min_states=5, max_states=4)

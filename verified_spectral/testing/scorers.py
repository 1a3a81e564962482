"""A user's forward algorithm against ours, on the sequences that break forward algorithms."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from verified_spectral.automata import Automaton
from verified_spectral.checker.inputs.model import positions
from verified_spectral.common.arguments import positive
from verified_spectral.common.errors import InputError
from verified_spectral.common.wording import counted
from verified_spectral.core.matrices import float_vector
from verified_spectral.core.weighted import model_of, origin_of
from verified_spectral.core.words import spell, words_up_to
from verified_spectral.formats import load_automaton
from verified_spectral.numerics.samplers import sampler
from verified_spectral.numerics.scoring import Scorer
from verified_spectral.numerics.trajectories import IndexArray, in_chunks
from verified_spectral.numerics.weights import Kind

# pytest then points at the user's line, not at ours.
__tracebackhide__ = True

_SHORT_WORDS = 200
_TYPICAL_LENGTHS = (10, 100, 1_000, 10_000, 100_000)
# Long enough for a ratio of 0.8 a step to leave the range of floats.
_RUN = 4_000
_REPEATED_SYMBOLS = 6
_SYMBOLS_SHOWN = 30


def assert_scorer_exact(
    scorer: Callable[[IndexArray], float], model: object, *, tolerance: float = 1e-9, seed: int = 0
) -> None:
    """`scorer(trajectory)` is the natural logarithm of the probability of starting with it.

    It is tried on short words, on typical trajectories of up to 100,000 symbols, and on nearly
    impossible ones. An impossible sequence must score −∞.

    Args:
        scorer: It takes an array of indices into the model's alphabet.
        model: A stochastic automaton, in any form that `load` takes.
        tolerance: The error allowed, as a share of the true score, or of 1 if that is smaller.
        seed: The seed of the typical trajectories.
    """
    automaton, allowed = load_automaton(model), float(positive(tolerance, "tolerance"))
    ours = Scorer(automaton)
    if not callable(scorer):
        raise InputError("expected a function", place="scorer")
    for kind, symbols in _cases(automaton, seed):
        expected, repairs = ours.score(partial(in_chunks, symbols))
        if repairs or ours.kind is Kind.APPROXIMATE:
            cause = "it is learned or not stochastic, so its scores have no exact value"
            raise InputError(cause, file=origin_of(automaton).source, place="model")
        start = spell(tuple(symbols[:_SYMBOLS_SHOWN]), automaton.alphabet)
        more = "…" if len(symbols) > _SYMBOLS_SHOWN else ""
        case = f"{kind} of {counted(len(symbols), 'symbol')} ({start}{more})"
        try:
            found = scorer(symbols.copy())
        except Exception as error:
            raise AssertionError(f"The scorer raised {error!r} on {case}.") from error
        try:
            found = float(found)
        except (TypeError, ValueError):
            cause = f"The scorer returned {found!r:.80} on {case}, and not one number."
            raise AssertionError(cause) from None
        if not math.isclose(found, expected, rel_tol=allowed, abs_tol=allowed):
            raise AssertionError(
                f"The scorer gives {found!r} for {case}, whose log-probability is {expected!r}."
            )


def _cases(automaton: Automaton, seed: int) -> Iterator[tuple[str, IndexArray]]:
    """The plainest first, so that a failure shows the simplest case."""
    size, draws = len(automaton.alphabet), sampler(automaton)
    for word in islice(words_up_to(size, 8), 1, _SHORT_WORDS + 1):
        yield "a word", np.array(word)
    for length in _TYPICAL_LENGTHS:
        yield "a typical trajectory", draws.sample(length, seed)
    for length in (10, _RUN):
        yield "the least likely trajectory", _least_likely(automaton, length)
    # A run starves some hidden states, and the next symbol may be one that only they explain.
    symbols = np.unique(np.linspace(0, size - 1, _REPEATED_SYMBOLS).astype(np.int64))
    for first in symbols:
        for second in symbols[symbols != first]:
            yield "one long run and then another", np.repeat([first, second], _RUN)
            yield "a long run and one other symbol", np.repeat([first, second], [_RUN, 1])


def _least_likely(automaton: Automaton, length: int) -> IndexArray:
    """Each symbol is the least likely of those that can follow."""
    model = model_of(automaton)
    matrices = [
        csr_array((float_vector(entries.values()), positions(entries)), (model.states,) * 2)
        for entries in model.transitions
    ]
    emissions = np.array([matrix @ float_vector(model.final) for matrix in matrices])
    # With negative weights, a smaller prediction may be a rounded zero.
    least = 0.0 if model.has_probabilistic_form else 1e-6
    state, symbols = float_vector(model.initial), np.empty(length, dtype=np.int64)
    for position in range(length):
        chances = emissions @ state
        symbol = symbols[position] = np.argmin(np.where(chances > least, chances, np.inf))
        state = state @ matrices[symbol] / chances[symbol]
    return symbols

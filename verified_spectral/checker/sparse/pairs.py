"""The chain Z of (last L − 1 symbols, hidden state), as arrays, and the words that it counts."""

from typing import NamedTuple

import numpy as np

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..inputs.basis import Block
from ..inputs.model import Model, Word
from .fixed_point import Steps, Values

LISTING = "listing the windows"


class CountedWord(NamedTuple):
    word: Word
    # c_w; it is 0 for a symbol that is not in the block.
    entries: int
    # The windows that start with the word.
    windows: range


class PairChain:
    """The pairs that can occur from any start. Each edge completes a window of L symbols."""

    def __init__(self, model: Model, block: Block, budget: Budget) -> None:
        self.window = block.window
        states, edges, chain = model.states, model.edges, Steps.of(model)
        firsts = edges.firsts(states)
        # A pair is held as its context's number times `states`, plus its hidden state. The work
        # limit keeps the contexts below 2³⁰, so these keys fit.
        pairs = np.arange(states)
        contexts: list[Word] = [()]
        for length in range(1, self.window + 1):
            self.hidden = pairs % states
            degrees = np.diff(firsts)[self.hidden]
            budget.spend(costs.pair_edges(int(degrees.sum())), LISTING)
            sources = np.repeat(np.arange(len(pairs)), degrees)
            offsets = firsts[self.hidden] - (np.cumsum(degrees) - degrees)
            taken = np.arange(len(sources)) + offsets[sources]
            keys = (pairs // states)[sources] * block.symbols + edges.symbols[taken]
            keys, self._windows = np.unique(keys, return_inverse=True)
            budget.spend(costs.windows(len(keys), length), LISTING)
            steps = (divmod(key, block.symbols) for key in keys.tolist())
            read = [(*contexts[context], symbol) for context, symbol in steps]
            if length < self.window:
                pairs, contexts = _distinct(self._windows * states + edges.targets[taken]), read
        number = {context: index for index, context in enumerate(contexts)}
        following = np.array([number[window[1:]] for window in read])
        targets = np.searchsorted(pairs, following[self._windows] * states + edges.targets[taken])
        self.steps = Steps(len(pairs), sources, targets, chain.shares[taken])
        self.words = _counted_words(read, block)

    def counts(self, word: CountedWord) -> Values:
        """For each edge, 1 if its window starts with the `word`, and otherwise 0."""
        inside = (self._windows >= word.windows.start) & (self._windows < word.windows.stop)
        return inside.astype(np.int64)

    def extended(self, function: Values, potential: Values) -> Values:
        """About Σ_{j<L−1} P^j·`function`, plus the `potential` of the hidden state."""
        total = function if self.window > 1 else np.zeros_like(function)
        for _ in range(self.window - 2):
            total = function + self.steps.mean(total.take(self.steps.targets))
        return total + potential.take(self.hidden)


def _distinct(keys: Values) -> Values:
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def _counted_words(windows: list[Word], block: Block) -> list[CountedWord]:
    """Each symbol, and each non-empty word of the block, that starts one of the sorted `windows`.

    They are in order of length, and then of the alphabet.
    """
    prefixes, suffixes = set(block.prefixes), set(block.suffixes)
    words = []
    for length in range(1, block.window + 1):
        first = 0
        for word, end in {window[:length]: i + 1 for i, window in enumerate(windows)}.items():
            entries = sum(word[:i] in prefixes and word[i:] in suffixes for i in range(length + 1))
            if entries or length == 1:
                words.append(CountedWord(word, entries, range(first, end)))
            first = end
    return words

"""The backward vectors A_wβ of the words of a block."""

from collections.abc import Collection, Sequence

from flint import arb, arb_mat, fmpq

from ..arithmetic import costs
from ..arithmetic.balls import Operator, column
from ..arithmetic.budget import Budget
from ..inputs.model import Entries, Word


class Backward:
    """Encloses A_wβ for the given words and all their suffixes."""

    def __init__(
        self,
        transitions: Sequence[Entries],
        final: Sequence[arb | fmpq],
        words: Collection[Word],
        budget: Budget,
    ) -> None:
        states = len(final)
        widths = [len({target for _, target in entries}) for entries in transitions]
        budget.spend(costs.backward(states, widths, words), "the block's backward vectors")
        self._operators = [Operator(entries, states) for entries in transitions]
        self._known: dict[Word, arb_mat] = {(): column(final)}

    def __getitem__(self, word: Word) -> arb_mat:
        if word not in self._known:
            self._known[word] = self._operators[word[0]](self[word[1:]])
        return self._known[word]

    def apply(self, word: Word, vector: arb_mat) -> arb_mat:
        """A_w·vector."""
        for symbol in reversed(word):
            vector = self._operators[symbol](vector)
        return vector

    def rows(self, words: Sequence[Word]) -> arb_mat:
        """The matrix with one backward vector in each row."""
        return arb_mat([self[word].entries() for word in words])

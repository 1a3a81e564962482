"""The chain Z of (last L − 1 labels, hidden state), on which the window counts are additive."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..inputs.model import Entries, Model, Word, positions

Indices = NDArray[np.intp]
# Hidden states, in increasing order.
States = tuple[int, ...]

PURPOSE = "the martingale radius"


@dataclass(frozen=True)
class Labels:
    """How the model's symbols, here called labels, count towards the block.

    Label i counts as the block's symbol `symbols[i]`, and multiplies by the positive
    `weights[i]` what each word that covers it adds.
    """

    symbols: Sequence[int]
    weights: Sequence[fmpq]

    @classmethod
    def plain(cls, model: Model) -> "Labels":
        return cls(range(len(model.alphabet)), [fmpq(1)] * len(model.alphabet))

    def observed(self, model: Model, symbols: int) -> list[Entries]:
        """For each of the block's symbols, the weighted sum of its labels' matrices."""
        totals: list[Entries] = [{} for _ in range(symbols)]
        for entries, symbol, weight in zip(
            model.transitions, self.symbols, self.weights, strict=True
        ):
            for pair, probability in entries.items():
                totals[symbol][pair] = totals[symbol].get(pair, 0) + weight * probability
        return totals


@dataclass(frozen=True)
class Moves:
    """The steps that one label can take from some hidden states."""

    label: int
    entered: States
    # Indices into the label's entries, in their order in the model.
    edges: Indices
    # Each step's position among the states that it may leave, and among those entered.
    starts: Indices
    ends: Indices


class WindowChain:
    """The pairs (context, hidden state) that can occur, whatever the start.

    They are numbered by context, in lexicographic order, and then by hidden state.
    """

    def __init__(self, model: Model, window: int, width: int, budget: Budget) -> None:
        """`width` is the work that the caller will do for each pair of hidden states."""
        self._states = model.states
        self._edges = [positions(entries) for entries in model.transitions]
        self._moves: dict[States, list[Moves]] = {}
        self._charge(window, width, budget)
        self.hidden: dict[Word, States] = {(): tuple(range(model.states))}
        for _ in range(window - 1):
            self.hidden = {
                (*context, moves.label): moves.entered
                for context, states in self.hidden.items()
                for moves in self.moves(states)
            }
        starts = list(accumulate(map(len, self.hidden.values()), initial=0))
        self.size = starts.pop()
        self.first = dict(zip(self.hidden, starts, strict=True))

    def _charge(self, window: int, width: int, budget: Budget) -> None:
        """Counts the contexts by their hidden states, so that too many are never listed."""
        scan = costs.label_scan([len(sources) for sources, _ in self._edges])
        contexts = Counter([tuple(range(self._states))])
        for _ in range(window):
            budget.spend(scan * len(contexts.keys() - self._moves.keys()), PURPOSE)
            following: Counter[States] = Counter()
            work = 0
            for states, count in contexts.items():
                for moves in self.moves(states):
                    following[moves.entered] += count
                    sizes = len(states), len(moves.entered), len(moves.edges)
                    work += count * costs.window_moves(*sizes, window, width)
            budget.require(work, PURPOSE)
            contexts = following
        budget.spend(work, PURPOSE)

    def moves(self, states: States) -> list[Moves]:
        if states not in self._moves:
            position = np.full(self._states, -1, dtype=np.intp)
            position[list(states)] = np.arange(len(states))
            self._moves[states] = []
            for label, (sources, targets) in enumerate(self._edges):
                if len(edges := np.flatnonzero(position[sources] >= 0)):
                    entered, ends = np.unique(targets[edges], return_inverse=True)
                    starts = position[sources[edges]]
                    self._moves[states].append(
                        Moves(label, tuple(entered.tolist()), edges, starts, ends)
                    )
        return self._moves[states]

    def targets(self, context: Word, moves: Moves) -> Indices:
        """The number of the pair that each move leads to."""
        following = (*context, moves.label)[1:]
        places: Indices = np.searchsorted(self.hidden[following], moves.entered)
        return self.first[following] + places[moves.ends]

"""The chain Z of (last L − 1 labels, hidden state), on which the window counts are additive."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from flint import ctx, fmpq
from numpy.typing import NDArray

from ..arithmetic import costs
from ..arithmetic.budget import Budget
from ..inputs.model import Entries, Model, Word, positions

Integers = NDArray[Any]
Indices = NDArray[np.intp]
# Hidden states, in increasing order.
States = tuple[int, ...]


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


@dataclass(frozen=True)
class Edges:
    """The transitions of the chain, in the order of `WindowChain.steps`."""

    # The hidden state of each pair, and the two ends of each edge.
    hidden: Indices
    sources: Indices
    targets: Indices
    # Absolute values, rounded up, in units of 1/scale.
    probabilities: Integers
    scale: int

    def total(self, values: Integers) -> Integers:
        """The sum of `values` over each pair's edges."""
        totals = np.zeros(len(self.hidden), dtype=object)
        np.add.at(totals, self.sources, values)
        return totals

    def expect(self, values: Integers | int) -> Integers:
        """scale·E[value | z], rounded up, of a non-negative integer on each edge."""
        return self.total(self.probabilities * values)


class WindowChain:
    """The pairs (context, hidden state) that can occur, whatever the start.

    They are numbered by context, in lexicographic order, and then by hidden state.
    """

    def __init__(self, model: Model, window: int, width: int, budget: Budget, step: str) -> None:
        """`width` is the work that the caller will do for each pair of hidden states."""
        self._model = model
        self._states = model.states
        self._edges = [positions(entries) for entries in model.transitions]
        self._moves: dict[States, list[Moves]] = {}
        self._charge(window, width, budget, step)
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

    def _charge(self, window: int, width: int, budget: Budget, step: str) -> None:
        """Counts the contexts by their hidden states, so that too many are never listed."""
        scan = costs.label_scan([len(sources) for sources, _ in self._edges])
        contexts = Counter([tuple(range(self._states))])
        for _ in range(window):
            budget.spend(scan * len(contexts.keys() - self._moves.keys()), step)
            following: Counter[States] = Counter()
            work = 0
            for states, count in contexts.items():
                for moves in self.moves(states):
                    following[moves.entered] += count
                    sizes = len(states), len(moves.entered), len(moves.edges)
                    work += count * costs.window_moves(*sizes, window, width)
            budget.require(work, step)
            contexts = following
        budget.spend(work, step)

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

    def steps(self) -> list[tuple[Word, Moves]]:
        """Each window that can occur, as its context and the moves of its last label."""
        return [(c, moves) for c, hidden in self.hidden.items() for moves in self.moves(hidden)]

    def entered(self, context: Word, moves: Moves) -> Indices:
        """The number of the pair at each state that the `moves` enter from this `context`."""
        following = (*context, moves.label)[1:]
        places: Indices = np.searchsorted(self.hidden[following], moves.entered)
        return self.first[following] + places

    def edges(self) -> Edges:
        """Every transition, with its weight."""
        # As fine as the balls are, within a limit that bounds the memory of each edge.
        scale = 2 ** min(int(ctx.prec), 1_024)
        rounded_up = [
            np.array([int((abs(weight) * scale).ceil()) for weight in entries.values()], object)
            for entries in self._model.transitions
        ]
        parts = (
            (
                self.first[context] + moves.starts,
                self.entered(context, moves)[moves.ends],
                rounded_up[moves.label][moves.edges],
            )
            for context, moves in self.steps()
        )
        sources, targets, probabilities = map(np.concatenate, zip(*parts, strict=True))
        hidden = np.concatenate(list(self.hidden.values()))
        return Edges(hidden, sources, targets, probabilities, scale)

"""A Markov chain as a reader finds it, before any option has changed it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verified_spectral.checker.inputs.edges import Edges, Indices
from verified_spectral.checker.inputs.limits import MAX_STATES
from verified_spectral.common.errors import InputError
from verified_spectral.formats.models.rounding import total_of

ChainKind = Literal["dtmc", "ctmc"]

OTHER_KINDS = {
    "mdp": "a decision process (MDP); export the chain that a strategy induces",
    "pomdp": "a POMDP; write it as a .pomdp file",
    "ma": "a Markov automaton, not a Markov chain",
}


@dataclass(frozen=True)
class WrittenChain:
    # All have the symbol 0.
    edges: Edges
    states: int
    names: Sequence[str] | None = None
    # The states in which each label holds, if the source has labels.
    labels: Mapping[str, Sequence[int]] | None = None
    # What the source says that it is.
    kind: ChainKind | None = None
    # Names a state's row in a message, and advises if a row's sum is wrong.
    place: Callable[[int], str] = "row {}".format
    hint: str = ""
    notices: Sequence[str] = ()

    def __post_init__(self) -> None:
        require_state_count(self.states)

    @property
    def starts(self) -> Sequence[int]:
        """The states labelled `init`. If there are none, the chain starts in any state."""
        return (self.labels or {}).get("init", ())


def require_state_count(states: int) -> None:
    if not 1 <= states <= MAX_STATES:
        raise InputError(f"expected 1 to {MAX_STATES:,} states, found {states:,}")


def chain_kind(name: str, place: str | None = None) -> ChainKind:
    """From a model checker's name for a kind of model. Any but a Markov chain is refused."""
    if name.lower() in ("dtmc", "ctmc"):
        return "dtmc" if name.lower() == "dtmc" else "ctmc"
    other = OTHER_KINDS.get(name.lower(), f"a model of the kind {name:.20}, not a Markov chain")
    raise InputError(f"it holds {other}", place=place)


def summed_edges(symbol_count: int, columns: Sequence[Indices], weights: Sequence[fmpq]) -> Edges:
    """From sources, targets, symbols and codes into `weights`. Edges that coincide add up."""
    order = np.lexsort(columns[2::-1])
    sources, targets, symbols, codes = (column[order] for column in columns)
    steps = [np.diff(column, prepend=-1) != 0 for column in (sources, targets, symbols)]
    weights, firsts = list(weights), np.flatnonzero(np.logical_or.reduce(steps))
    sizes = np.diff(firsts, append=len(order))
    for first, size in zip(firsts[sizes > 1].tolist(), sizes[sizes > 1].tolist(), strict=True):
        terms = [weights[code] for code in codes[first : first + size]]
        weights.append(total_of(terms, f"state {sources[first]}"))
        codes[first] = len(weights) - 1
    return Edges.of_arrays(
        symbol_count, sources[firsts], targets[firsts], symbols[firsts], codes[firsts], weights
    )


def only(edges: Edges, wanted: NDArray[np.bool_]) -> Edges:
    """The `wanted` ones of the `edges`."""
    sources, targets, symbols = edges.sources[wanted], edges.targets[wanted], edges.symbols[wanted]
    return Edges.of_arrays(
        len(edges), sources, targets, symbols, edges.codes[wanted], edges.weights
    )


def with_loops(edges: Edges, states: int, weights: Sequence[fmpq] | None = None) -> Edges:
    """Adds to each state a step to itself, of its weight; by default, 1 if it has no steps."""
    if weights is None:
        codes, weights = (np.diff(edges.firsts(states)) == 0).astype(np.int64), [fmpq(0), fmpq(1)]
    else:
        codes, weights = _distinct(weights)
    everywhere = np.arange(states)
    return Edges.of_arrays(
        1,
        np.concatenate([edges.sources, everywhere]),
        np.concatenate([edges.targets, everywhere]),
        np.zeros(len(edges.codes) + states, dtype=np.int64),
        np.concatenate([edges.codes, len(edges.weights) + codes]),
        [*edges.weights, *weights],
    )


def _distinct(values: Sequence[fmpq]) -> tuple[Indices, list[fmpq]]:
    """Each value's place among the different ones, and those."""
    # Hashing the text is much faster than hashing the number.
    places: dict[str, int] = {}
    codes = [places.setdefault(str(value), len(places)) for value in values]
    return np.array(codes, dtype=np.int64), [fmpq(text) for text in places]

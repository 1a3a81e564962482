"""Hankel blocks from windows that carry weights."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.compiled import compiled
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.trajectories import IndexArray

_MOST_BRANCHES = 50_000_000


class _Tree(NamedTuple):
    """The starts of some words. Those that go on come first, and have a row of `children`."""

    children: IndexArray
    # The node's index among the words, or −1 if it only leads to one.
    word: IndexArray

    @classmethod
    def of(cls, words: Sequence[Word], symbols: int) -> "_Tree":
        inner = sorted({word[:size] for word in words for size in range(len(word))} | {()})
        if len(inner) * symbols > _MOST_BRANCHES:
            raise InputError("it has too many long words for so large an alphabet", place="basis")
        nodes = {node: index for index, node in enumerate(dict.fromkeys([*inner, *words]))}
        children = np.full((len(inner), symbols), -1, dtype=np.int64)
        for node, index in nodes.items():
            if node:
                children[nodes[node[:-1]], node[-1]] = index
        word = np.full(len(nodes), -1, dtype=np.int64)
        word[[nodes[node] for node in words]] = np.arange(len(words))
        return cls(children, word)


@lru_cache(maxsize=4)
def _trees(basis: Basis) -> tuple[_Tree, _Tree]:
    symbols = len(basis.alphabet)
    return _Tree.of(basis.prefixes, symbols), _Tree.of(basis.suffixes, symbols)


def weighted_block(
    symbols: IndexArray, chances: FloatArray, basis: Basis, kappa: float | None = None
) -> FloatArray:
    """The mean over N − L + 1 windows, in which a word counts 1/∏ of its own actions' chances.

    With `kappa` it is Algorithm 3's: the window at s is also divided by κ^s and by the chances
    of all the actions before it.
    """
    windows = len(symbols) - basis.window + 1
    if windows < 1:
        raise InputError(
            f"the basis needs at least {basis.window} steps, and there are {len(symbols)}"
        )
    block = np.zeros(basis.shape)
    _add_windows(symbols, chances, windows, kappa or 0.0, *_trees(basis), block)
    if not np.isfinite(block).all():
        raise InputError("some actions are so improbable that their weights overflow")
    return block / windows


@compiled
def _add_windows(
    symbols: IndexArray,
    chances: FloatArray,
    windows: int,
    kappa: float,
    prefixes: _Tree,
    suffixes: _Tree,
    block: FloatArray,
) -> None:
    # κ^s and π(a₁…a_s | o₁…o_s) each leave the floats within some hundred steps. Their product
    # is kept instead, and since κε > 1 its inverse only falls.
    history = 1.0
    for start in range(windows):
        prefix, split, head = 0, start, history
        while True:
            row = prefixes.word[prefix]
            suffix, end, weight = 0, split, head
            while row >= 0 and suffix >= 0:
                if suffixes.word[suffix] >= 0:
                    block[row, suffixes.word[suffix]] += weight
                if suffix >= len(suffixes.children) or end == len(symbols):
                    break
                suffix, weight = suffixes.children[suffix, symbols[end]], weight / chances[end]
                end += 1
            if prefix >= len(prefixes.children) or split == len(symbols):
                break
            prefix, head = prefixes.children[prefix, symbols[split]], head / chances[split]
            split += 1
            if prefix < 0:
                break
        if kappa:
            history /= kappa * chances[start]
            if history < 1e-300:
                break

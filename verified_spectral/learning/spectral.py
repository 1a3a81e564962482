"""Algorithm 1: from a Hankel block to a weighted automaton."""

from dataclasses import dataclass

import numpy as np

from verified_spectral.automata.automaton import Automaton, learned_automaton
from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.basis import Basis, block_of
from verified_spectral.core.matrices import FloatArray
from verified_spectral.numerics.weights import Weights

# A singular value below this share of the largest is taken for a rounding error.
_NEGLIGIBLE = 1e-13


@dataclass(frozen=True)
class Factorisation:
    """The automaton of the highest rank wanted. That of each lower rank is its leading corner."""

    singular_values: FloatArray
    weights: Weights

    @property
    def rank(self) -> int:
        return len(self.weights.initial)

    def truncated(self, rank: int) -> Weights:
        if rank > self.rank:
            raise InputError(
                f"the Hankel block has rank {self.rank}, so it cannot give {rank} states; "
                "use a lower rank, longer words or more data",
                place="rank",
            )
        full = self.weights
        return Weights(full.initial[:rank], full.transitions[:, :rank, :rank], full.final[:rank])


def numerical_rank(singular_values: FloatArray) -> int:
    return int(np.sum(singular_values > _NEGLIGIBLE * singular_values[0]))


def require_learnable(basis: Basis, rank: int = 1) -> None:
    """Raises unless the basis has the shape that Algorithm 1 needs for this rank."""
    inner = block_of(basis).inner_prefixes
    if () not in inner or () not in basis.suffixes:
        raise InputError(
            "to learn from it, the prefixes must include ε and every symbol, and the suffixes ε",
            place="basis",
        )
    if rank > min(len(inner), len(basis.suffixes)):
        raise InputError(
            f"{rank} states need as many suffixes, and as many prefixes that every symbol "
            f"extends; the basis has {len(basis.suffixes):,} and {len(inner):,}. Use longer words",
            place="rank",
        )


def factorise(block: FloatArray, basis: Basis, most_rank: int, start: Word = ()) -> Factorisation:
    """Algorithm 1 at `most_rank`, or at the rank of the block on U′ × V if that is lower.

    The automaton begins in the state that follows the prefix `start`.
    """
    require_learnable(basis)
    inner = block_of(basis).inner_prefixes
    row = {prefix: index for index, prefix in enumerate(basis.prefixes)}
    core = block[[row[prefix] for prefix in inner]]
    left, singular_values, right = np.linalg.svd(core, full_matrices=False)
    rank = min(most_rank, numerical_rank(singular_values))
    inverse, right = left[:, :rank].T / singular_values[:rank, None], right[:rank].T
    shifted = [
        [row[(*prefix, symbol)] for prefix in inner] for symbol in range(len(basis.alphabet))
    ]
    # Shortlex order puts ε in the first row and the first column.
    initial = block[row[start]] @ right / (block[row[start], 0] if start else 1)
    weights = Weights(initial, inverse @ (block @ right)[shifted], inverse @ core[:, 0])
    return Factorisation(singular_values, weights)


def spectral_automaton(block: FloatArray, basis: Basis, rank: int) -> Automaton:
    """Algorithm 1, unmodified, on a |U| × |V| block."""
    rank = whole(rank, "rank", least=1)
    require_learnable(basis, rank)
    block = np.asarray(block, dtype=np.float64)
    if block.shape != basis.shape or not np.isfinite(block).all():
        raise InputError(f"expected finite numbers in the shape {basis.shape}", place="block")
    return learned_automaton(factorise(block, basis, rank).truncated(rank), basis.alphabet)

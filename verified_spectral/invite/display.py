"""Chains as notebooks display them."""

from collections.abc import Sequence

import numpy as np

from verified_spectral.common.display import MOST_SHOWN, Table
from verified_spectral.core.matrices import FloatArray

_SUCCESSORS_SHOWN = 3


def successor_table(words: Sequence[str], initial: FloatArray, matrix: FloatArray) -> Table:
    """The likeliest first words, each with its likeliest next ones."""

    def successors(row: FloatArray) -> str:
        likeliest = np.argsort(-row, kind="stable")[:_SUCCESSORS_SHOWN]
        more = ", …" if np.count_nonzero(row) > _SUCCESSORS_SHOWN else ""
        return ", ".join(f"{words[j]} ({row[j]:.2g})" for j in likeliest if row[j]) + more

    first = np.argsort(-initial, kind="stable")[:MOST_SHOWN]
    rows = [[words[i], f"{initial[i]:.2g}", successors(matrix[i])] for i in first]
    caption = f"The {MOST_SHOWN} likeliest first words" if len(words) > MOST_SHOWN else ""
    return Table(["word", "comes first", "likeliest next words"], rows, caption)

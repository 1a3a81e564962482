"""V, the limit of t·E‖Ĥ − H̄_t‖²_F, for an automaton with symbolic weights.

V is the sum over the block's entries of each word's long-run variance. With h = πA_wβ and l = |w|,

    σ² = h − (2l − 1)h² + 2 Σ_{0<j<l} πO_{w,j} + 2πA_w Σ_{r≥0} A^r(A_wβ − hβ),

where O_{w,j} is A_{w₁…w_j}A_wβ if w overlaps itself at shift j, and 0 otherwise. The three last
terms are the covariances of windows that overlap, and of those that are r symbols apart.
G = (I − A + βα)⁻¹ gives π = αG, and sums the series as (I − βπ)G. No weight needs to be positive.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import sympy

from verified_spectral.checker import Block
from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.errors import InputError
from verified_spectral.symbolic.formulas import Expression
from verified_spectral.symbolic.kernels import Matrix
from verified_spectral.symbolic.rational_functions import Field

Array = Any


def mean_square_constant(
    initial: Matrix, matrices: Sequence[Matrix], final: Matrix, block: Block, max_terms: int
) -> Expression:
    states = len(initial)
    parts = [initial, final.T, sympy.eye(states), *matrices]
    field = Field([weight for part in parts for weight in part])
    rows = np.array(field.elements, object).reshape(-1, states)
    alpha, beta, (unit, *tables) = rows[0], rows[1], rows[2:].reshape(-1, states, states)
    inverse = _inverse(unit - np.sum(tables, axis=0) + np.outer(beta, alpha), unit)
    law = alpha @ inverse
    series = inverse - np.outer(beta, law @ inverse)

    @cache
    def forward(word: Word) -> Array:
        return forward(word[:-1]) @ tables[word[-1]] if word else law

    @cache
    def backward(word: Word) -> Array:
        return tables[word[0]] @ backward(word[1:]) if word else beta

    total = beta[0] * 0
    for word, count in block.multiplicity.items():
        if word:
            mean = law @ backward(word)
            later = forward(word) @ (series @ (backward(word) - beta * mean))
            for shift in range(1, len(word)):
                if word[shift:] == word[:-shift]:
                    later += forward(word[:shift]) @ backward(word)
            total += (mean - mean * mean * (2 * len(word) - 1) + later * 2) * count
    return field.factored(total, max_terms)


def _inverse(matrix: Array, unit: Array) -> Array:
    rows = np.hstack([matrix, unit])
    for column in range(len(rows)):
        pivot = next((row for row in range(column, len(rows)) if rows[row, column]), None)
        if pivot is None:
            raise InputError("the chain has several stationary laws, so the error does not vanish")
        rows[[column, pivot]] = rows[[pivot, column]]
        rows[column] /= rows[column, column]
        for row in range(len(rows)):
            if row != column and rows[row, column]:
                rows[row] -= rows[column] * rows[row, column]
    return rows[:, len(rows) :]

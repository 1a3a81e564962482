"""Powers and Dobrushin coefficients of a stochastic matrix with symbolic entries."""

from itertools import combinations

import sympy

from verified_spectral.common.errors import InputError
from verified_spectral.symbolic.formulas import Expression

Matrix = Expression


def dobrushin(*parts: Matrix) -> Expression:
    """The largest total variation between two rows; for several matrices, of their sum."""
    states = range(parts[0].rows)
    distances = {
        sum(magnitude(part[i, k] - part[j, k]) for part in parts for k in states) / sympy.Integer(2)
        for i, j in combinations(states, 2)
    }
    return largest(distances)


def largest(values: set[Expression]) -> Expression:
    """The maximum, left unevaluated while there are symbols, since sympy orders them slowly."""
    values = values - {0} or {sympy.Integer(0)}
    if len(values) == 1:
        return values.pop()
    return sympy.Max(*values, evaluate=not any(value.free_symbols for value in values))


def magnitude(value: Expression) -> Expression:
    if value.has(sympy.I) and value.is_polynomial():
        real = {symbol: sympy.Dummy(real=True) for symbol in value.free_symbols}
        square = sympy.Add(*(part**2 for part in value.xreplace(real).as_real_imag()))
        return sympy.sqrt(sympy.factor(square.xreplace({new: old for old, new in real.items()})))
    return sympy.Abs(sympy.factor(value))


def scrambling_power(kernel: Matrix, most: int) -> int:
    """The least K at which every two rows of A^K share a column, for generic weights."""
    step = kernel.applyfunc(lambda weight: int(sympy.cancel(weight) != 0))
    reach = step
    for power in range(1, most + 1):
        if all(reach * reach.T):
            return power
        reach = (reach * step).applyfunc(sympy.sign)
    raise InputError(f"the chain does not mix: two states cannot meet within {most} steps")


def on_differences(kernel: Matrix) -> Matrix:
    """The action ν ↦ νA on differences of laws, in the basis e_i − e_n."""
    last = kernel.rows - 1
    return sympy.Matrix(last, last, lambda i, j: kernel[i, j] - kernel[last, j])


def eigenvalues(matrix: Matrix) -> list[Expression] | None:
    """The distinct ones, if none needs more than a square root."""
    unknown = sympy.Dummy("eigenvalue")
    polynomial, _ = sympy.fraction(sympy.together(matrix.charpoly(unknown).as_expr(unknown)))
    factors = [sympy.Poly(factor, unknown) for factor, _ in sympy.factor_list(polynomial)[1]]
    if any(factor.degree() > 2 for factor in factors):
        return None
    return [root for factor in factors if factor.degree() for root in sympy.roots(factor)]


def components(matrix: Matrix, values: list[Expression]) -> list[Matrix] | None:
    """The P_λ with M^k = Σ λ^k P_λ, or None if there is a Jordan block."""
    identity = sympy.eye(matrix.rows)
    projectors = []
    for value in values:
        projector = identity
        for other in values:
            if other != value:
                projector = projector * (matrix - other * identity) / (value - other)
        if not ((matrix - value * identity) * projector).applyfunc(sympy.simplify).is_zero_matrix:
            return None
        projectors.append(projector.applyfunc(sympy.simplify))
    return projectors


def as_row_differences(action: Matrix) -> Matrix:
    """Undoes `on_differences`, up to a row that is added to every row."""
    completed = action.row_join(-action * sympy.ones(action.cols, 1))
    return completed.col_join(sympy.zeros(1, completed.cols))

"""Matrices of any size, for identities that hold in every dimension."""

from sympy import Identity, ImmutableMatrix, MatrixSymbol, Rational, Symbol, ZeroMatrix

n = Symbol("n")
ONE, ZERO, UNIT = Identity(1), ZeroMatrix(1, 1), Identity(n)

# The kernel, a word's matrix, and two powers of the kernel.
A, A_w, P, Q = (MatrixSymbol(name, n, n) for name in ("A", "A_w", "P", "Q"))
# States are rows. ν is a difference of two of them.
alpha, alpha_1, nu = (MatrixSymbol(name, 1, n) for name in ("alpha", "alpha_1", "nu"))
beta, effect = (MatrixSymbol(name, n, 1) for name in ("beta", "v"))

_KERNEL = ImmutableMatrix([[1, 2], [3, 0]]) * Rational(1, 3)
# A stochastic automaton, which meets every rule that the identities assume of these letters.
STOCHASTIC = {
    A: _KERNEL,
    P: _KERNEL**2,
    Q: _KERNEL**3,
    alpha: ImmutableMatrix([[1, 0]]),
    alpha_1: ImmutableMatrix([[1, 3]]) / 4,
    nu: ImmutableMatrix([[1, -1]]),
    beta: ImmutableMatrix([1, 1]),
}

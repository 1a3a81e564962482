"""The long-run probability of each symbol, from a dense Poisson solution.

Inputs: a stochastic automaton with its ‖·‖_β, and any Poisson solution.
Shows: from any start, f̄_t(σ) tends to within ‖r_σ‖_β of h_σ. Proof: "Poisson's equation".
"""

from flint import fmpq

from ..arithmetic.budget import Budget, TooMuchWork
from ..arithmetic.rounding import lower, upper
from ..inputs.basis import Block
from ..inputs.parsing import Node
from .poisson import Poisson


def symbol_intervals(
    poisson: Poisson, witness: Node, budget: Budget
) -> list[tuple[fmpq, fmpq]] | None:
    """`poisson` was read from the `witness`. None if symbols outside its block cost too much."""
    symbols = tuple((symbol,) for symbol in range(poisson.block.symbols))
    if not all(symbol in poisson.column for symbol in symbols):
        try:
            block = Block(len(symbols), symbols, ((),))
            poisson = Poisson(poisson.model, block, witness, budget, poisson.beta_norm)
        except TooMuchWork:
            # No witness asks for this claim, so it must never make a certificate fail.
            return None
    columns = (poisson.column[symbol] for symbol in symbols)
    pairs = ((poisson.centres[i], poisson.residual_sizes[i]) for i in columns)
    return [(lower(centre) - size, upper(centre) + size) for centre, size in pairs]

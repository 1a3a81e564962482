"""The `theorem4` radius, for independent strings.

Inputs: a probabilistic model that surely stops. H(u, v) is P(string = uv), and m its sum.
Shows: P(‖Ĥ − H‖₂ > √(2cm/t) + 2c/(3t)) ≤ 2c/(e^c − c − 1). Proof: "Independent strings".
"""

from dataclasses import dataclass
from functools import lru_cache

from flint import arb, ctx, fmpq

from ..arithmetic import costs
from ..arithmetic.balls import row
from ..arithmetic.rounding import least, root_up, upper
from ..inputs.parsing import Node, Rejected
from .backward import Backward
from .rule import Bound, Inputs


@dataclass(frozen=True)
class Theorem4(Bound):
    mass: fmpq

    def radius(self, length: int, delta: fmpq) -> fmpq:
        exponent = least_exponent(delta, int(ctx.prec))
        return root_up(2 * exponent * self.mass / length) + 2 * exponent / (3 * length)


@lru_cache(8)
def least_exponent(delta: fmpq, _precision: int) -> fmpq:
    """A c with 2c/(e^c − c − 1) ≤ `delta`, within 2⁻⁴⁰ of the least. The ratio falls with c."""
    unit = fmpq(1, 2**40)

    def suffices(steps: int) -> bool:
        c = arb(steps * unit)
        return bool(2 * c < (c.exp() - c - 1) * delta)

    steps = least(suffices)
    if steps is None:
        raise Rejected("query.delta: it is too small for Theorem 4")
    return steps * unit


def derive_theorem4(inputs: Inputs, _: Node) -> Theorem4:
    """A string is what the model in `inputs` emits before its first end symbol."""
    model, block = inputs.geometry.model, inputs.query.block
    inputs.budget.spend(costs.listing(block.entries, block.window), "the block's words")
    end = model.alphabet.index(str(model.end_symbol))
    strings = {(*word, end): count for word, count in block.multiplicity.items()}
    backward = Backward(model.transitions, model.final, strings, inputs.budget)
    start = row(model.initial)
    terms = (count * (start * backward[word])[0, 0] for word, count in strings.items())
    return Theorem4(upper(sum(terms, arb(0))))

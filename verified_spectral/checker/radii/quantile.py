"""A lower bound on the error's quantile, which says how far a radius is from the least possible.

Inputs: any vectors a and b, and a period. y = aᵀ(Ĥ − H̄_t)b is a sum along the trajectory, so
each E cos(ωy) comes from the t-th power of a matrix on the chain Z.
Shows: P(‖Ĥ − H̄_t‖₂ > r) > δ, from the model's own start. Proof: "A lower bound on the quantile".
"""

from collections import defaultdict
from collections.abc import Sequence

from flint import acb, acb_mat, arb, arb_mat, ctx, fmpq

from ..arithmetic import costs
from ..arithmetic.balls import frobenius, row
from ..arithmetic.budget import Budget
from ..arithmetic.rounding import least, precision
from ..inputs.model import Word
from ..inputs.parsing import Node
from ..inputs.query import Query
from ..learning.singular_values import average_weights
from .poisson import Poisson
from .windows import Labels, WindowChain

MAX_HARMONICS = 1_024
_PURPOSE = "the lower bound on the quantile"
# r is sought among the multiples of the period divided by this.
_STEPS = 2**16


def charged_chain(poisson: Poisson, length: int, harmonics: int, budget: Budget) -> WindowChain:
    """The chain Z of `poisson`. Spends the work of this many `harmonics` at this `length`."""
    chain = WindowChain(poisson.model, poisson.block.window, 1, budget, _PURPOSE)
    edges = sum(len(moves.edges) for _, moves in chain.steps())
    sizes = poisson.model.states, chain.size, edges, poisson.block.entries
    dense = costs.dense_model(len(poisson.model.alphabet), poisson.model.states)
    budget.spend(dense + costs.quantile(*sizes, harmonics, length), _PURPOSE)
    return chain


def quantile_bound(
    poisson: Poisson, labels: Labels, query: Query, witness: Node, budget: Budget
) -> fmpq | None:
    """A positive r that is too small to be a radius of `query`, if `witness` shows one."""
    fields, block = witness.fields("left", "right", "period", "harmonics"), query.block
    left = fields["left"].vector(len(block.prefixes))
    right = fields["right"].vector(len(block.suffixes))
    period, harmonics = fields["period"].number(), fields["harmonics"].integer(1, MAX_HARMONICS)
    if period <= 0 or not any(left) or not any(right):
        witness.fail("expected a positive period, and two vectors that are not zero")
    chain = charged_chain(poisson, query.length, harmonics, budget)
    # What one occurrence of each word adds to y, in periods.
    turns: dict[Word, arb] = defaultdict(arb)
    for u, a in zip(block.prefixes, left, strict=True):
        for v, b in zip(block.suffixes, right, strict=True):
            turns[u + v] += arb(a) * b / (period * query.length)
    means = zip(poisson.words, average_weights(poisson, query.length), strict=True)
    mean = sum((turns[word] * weight for word, weight in means), arb(0)) * query.length
    sums = _characteristic(poisson, labels, chain, turns, query.length, harmonics)
    cosines = [(value * acb(-2 * k * mean).exp_pi_i()).real for k, value in enumerate(sums, 1)]

    def may_be_a_radius(steps: int) -> bool:
        width = fmpq(steps, _STEPS)
        return 2 * steps >= _STEPS or not majorant_mean(width, cosines) < 1 - query.delta

    steps = (least(may_be_a_radius) or 1) - 1
    return period * steps / _STEPS / (frobenius(row(left)) * frobenius(row(right))) or None


def majorant_mean(width: fmpq, cosines: Sequence[arb]) -> arb:
    """E T(x), given E cos 2πkx for k = 1, 2, …

    T is Selberg's polynomial: T ≥ 0, and T ≥ 1 within `width` of an integer.
    """
    count = len(cosines) + 1
    total = arb(2 * width + fmpq(1, count))
    for k, cosine in enumerate(cosines, 1):
        share = fmpq(k, count)
        sin, cos = arb.sin_cos_pi_fmpq(2 * k * width)
        damping = (1 - share) * arb(share).cot_pi() + 1 / arb.pi()
        total += 2 * (damping * sin + (1 - share) * cos) / count * cosine
    return total


def _characteristic(
    poisson: Poisson,
    labels: Labels,
    chain: WindowChain,
    turns: dict[Word, arb],
    length: int,
    harmonics: int,
) -> list[acb]:
    """E exp(2πik·Σ turns) over `length` windows, for k from 1 to `harmonics`."""
    model = poisson.model
    matrices = [arb_mat(model.dense(entries)) for entries in model.transitions]
    start, final, edges = [], [], []
    for context, hidden in chain.hidden.items():
        state = row(model.initial)
        for label in context:
            state *= matrices[label]
        start += [state[0, q] for q in hidden]
        final += [[model.final[q]] for q in hidden]
    for context, moves in chain.steps():
        word: Word = ()
        added, weight = turns[word], fmpq(1)
        for label in (*context, moves.label):
            word, weight = (*word, labels.symbols[label]), weight * labels.weights[label]
            added = added + turns[word] * weight
        chances = list(model.transitions[moves.label].values())
        targets = chain.entered(context, moves)[moves.ends]
        ends = zip(chain.first[context] + moves.starts, targets, strict=True)
        pairs = [(int(z), int(following)) for z, following in ends]
        edges.append((added, pairs, [arb(chances[edge]) for edge in moves.edges]))
    values = []
    # Each squaring widens the balls by about two bits, and the result needs few.
    with precision(min(int(ctx.prec), 24 + 2 * length.bit_length())):
        for k in range(1, harmonics + 1):
            step = acb_mat(chain.size, chain.size)
            for added, pairs, weights in edges:
                phase = acb(2 * k * added).exp_pi_i()
                for pair, chance in zip(pairs, weights, strict=True):
                    step[pair] += phase * chance
            vector = acb_mat([start])
            for bit in reversed(bin(length)[3:]):
                vector, step = (vector * step if bit == "1" else vector), step * step
            values.append((vector * step * acb_mat(final))[0, 0])
    return values

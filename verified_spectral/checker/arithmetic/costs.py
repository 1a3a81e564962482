"""Every estimate of a step's work. A unit is about one product of machine words, a nanosecond.

No bound's truth depends on this file. But a stored certificate must stay within the limit, so an
estimate of version 1 may fall and never rise. The round constants are measured times of Python's
handling of one number, word or array; some are raised so that the limit also bounds memory.
"""

from collections.abc import Collection, Sequence

from flint import ctx

# Handling one number in Python.
PYTHON_STEP = 1_000
# Up to these scales, a product of powers runs in uint32, and a sum along a row in int64.
SMALL_SCALE = 2**31
MEDIUM_SCALE = 2**62


def multiplication(bits: int) -> int:
    """One product of two numbers of this size, inside a library call."""
    limbs = bits // 64 + 1
    return 10 + limbs * min(limbs, 200)


def ball() -> int:
    """One multiplication inside a product of ball matrices."""
    return 2 * multiplication(int(ctx.prec))


def listing(entries: int, window: int) -> int:
    """Listing a block's words. Long words are charged for their memory."""
    return entries * max(2_000, 400 * window)


def power_step(states: int, scale: int) -> int:
    """One product of rounded powers, and one scan of all pairs of its rows."""
    if scale <= SMALL_SCALE:
        return states**3 + 20_000 * states
    cost = multiplication(scale.bit_length())
    per_triple = 3 if scale <= MEDIUM_SCALE else 30 + cost
    return per_triple * states**3 + 100 * cost * states**2 + 20_000 * states


def backward(states: int, widths: Sequence[int], words: Collection[Sequence[int]]) -> int:
    """Applying each symbol of each word twice, and keeping every suffix.

    `widths` counts the states that each symbol can enter.
    """
    products = sum(3_000 + widths[symbol] * ball() for word in words for symbol in word)
    return states * (2 * products + 1_000 * sum(widths)) + sum(200 * len(w) ** 2 for w in words)


def poisson(states: int, words: int) -> int:
    """The residual R, and the products of G and R with each word's backward vector."""
    return (states + 2 * words) * states * (states * ball() + 2_000) + 50_000 * words


def label_scan(edges: Sequence[int]) -> int:
    """Finding the moves from one set of hidden states, given each label's number of `edges`."""
    return sum(100_000 + 1_000 * count for count in edges)


def window_moves(left: int, entered: int, edges: int, window: int, width: int) -> int:
    """One label after one context, at the cost `width` for each state `left` and `entered`."""
    return (left + 2 * window + 8) * entered * width + 3_000 * edges + 20_000 * window**2


def increment_width(words: int, bits: int | None) -> int:
    """The product of two rows of the table of increments. `bits` is None if they fit int64."""
    return words * (1 if bits is None else 60 + multiplication(bits))


def weight_width(words: int, window: int, weight_bits: int) -> int:
    """Multiplying the labels' weights along a window. Short weights cost nothing."""
    bits = window * weight_bits
    return 20 * window * multiplication(bits) + words * bits // 8 if bits > 1_024 else 0


def exact_poisson(states: int, words: int) -> int:
    """Inverting I − R, correcting p and G, and tabulating them again."""
    return poisson(states, words) + 3 * states**3 * ball()


def moments(edges: int, states: int, window: int, order: int, growth: int) -> int:
    """The moment radius's recursion up to `order`. Its numbers gain `growth` bits at each order."""
    bits = min(int(ctx.prec), 1_024) + order * growth // 2
    products = order * (edges * (order // 2 + window + 3) + states**2)
    return products * (100 + multiplication(bits)) + 5_000 * states**2 + 10**5 * order**2


def shape(entries: int, words: int, pairs: int, windows: int, products: int, bits: int) -> int:
    """Testing Y and S, the images under S, their inner `products`, and the covariance."""
    rows = pairs + windows
    exact = entries * (2 * entries**2 + rows * words + products + windows * entries)
    return exact * multiplication(bits) // 2 + PYTHON_STEP * entries * (8 * entries + 2 * rows)


def quantile(states: int, pairs: int, edges: int, entries: int, harmonics: int, length: int) -> int:
    """The mean block, and a power of a complex matrix on the `pairs` for each harmonic."""
    steps = length.bit_length()
    power = steps * 8 * (pairs + 1) ** 3 * multiplication(24 + 2 * steps) + 3_000 * (edges + 50)
    return harmonics * power + 2 * steps * states**3 * ball() + 5_000 * (entries + pairs * states)


def dense_model(symbols: int, states: int) -> int:
    """Writing out each symbol's matrix."""
    return symbols * states**2 * PYTHON_STEP


def invariant_span(symbols: int, states: int, bits: int) -> int:
    """Testing a span against each symbol, and its rank, with numbers of this many `bits`."""
    return (symbols + states) * states**3 * multiplication(2 * bits)


def singular_values(states: int, symbols: int, entries: int, rank: int, length: int) -> int:
    """Averaging over `length` steps by doubling, and the products with the singular vectors."""
    averaging = 2 * length.bit_length() * states**3
    products = 8 * rank * entries + 30 * symbols * rank**3
    return (averaging + products) * ball() + 10_000 * entries + 10**6 * symbols


def theorem6(states: int, entries: int, length: int) -> int:
    """Two averages over `length` steps, and the blocks that they give."""
    return 4 * length.bit_length() * states**3 * ball() + (30_000 + 2_000 * states) * entries


def coupling(terms: int, rows: int, bits: int, limbs: int) -> int:
    """Forming a product's `terms` from weights of this many `bits`, and summing its `rows`.

    `limbs` is the length in machine words of a row's common denominator.
    """
    products = terms * (5_000 + 20 * multiplication(2 * bits))
    return products + long_sum(terms, bits, limbs) + 2_000 * rows


def reductions(count: int, bits: int) -> int:
    """Putting `count` fractions in lowest terms. Each costs about ten products."""
    return 10 * count * multiplication(bits)


def exact_product(rows: int, inner: int, columns: int, bits: int) -> int:
    """A product of rational matrices, whose heights add up to `bits`."""
    return rows * inner * columns * multiplication(bits) + reductions(rows * columns, bits)


def ball_product(rows: int, inner: int, columns: int) -> int:
    """A product of ball matrices, with their conversion from rationals."""
    return 4 * exact_product(rows, inner, columns, int(ctx.prec))


def elimination(rows: int, columns: int, bits: int) -> int:
    """Gaussian elimination, whose numbers grow by `bits` at each pivot."""
    short, long = sorted((rows, columns))
    return exact_product(short, short, long, short * bits)


def row_distances(rows: int, size: int) -> int:
    """The ℓ₁ distance of each pair of `rows` of integers, in Python."""
    return rows**2 * (PYTHON_STEP + 100 * size)


def long_sum(terms: int, bits: int, limbs: int) -> int:
    """Adding `terms` with denominators of about `bits`, to a sum of this many machine words."""
    return terms * 40 * min(bits // 32 + 1, 200) * limbs


def pair_edges(edges: int) -> int:
    """Listing so many `edges` of the chain Z as arrays. They are charged for their memory."""
    return 2_000 * edges


def windows(count: int, length: int) -> int:
    """Listing `count` windows of this `length`, and splitting each in every way."""
    return count * (3_000 + (400 + 10 * length) * length)


def sparse_mean(edges: int) -> int:
    """One expectation over so many `edges`, at 60 bits."""
    return 20 * edges + 40_000


def potentials(vectors: int, edges: int, window: int) -> int:
    """Extending so many `vectors` to the chain Z, and one pass over its `edges` for each."""
    return vectors * (window + 2) * sparse_mean(edges)


def walks(edges: int) -> int:
    """Arranging a chain's `edges` for its rows, and the few passes that the vectors need."""
    return 1_000 * edges + 10**8


def row_step(states: int, edges: int, slices: int, rows: int, batches: int) -> int:
    """One step of so many `rows`, in `batches`, each of which takes the edges in `slices`."""
    return rows * (3 * edges + 3 * states) + batches * 4_000 * (slices + 1)

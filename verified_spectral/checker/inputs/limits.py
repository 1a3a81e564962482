"""Limits that keep a hostile certificate from asking for an enormous computation.

They may rise in a later release, never fall: stored certificates must stay checkable.
"""

MAX_BYTES = 256_000_000
MAX_NESTING = 16
MAX_DIGITS = 20_000
MAX_EXPONENT = 1_000

MAX_STATES = 1_000_000
# Of an environment, a policy, and their product.
MAX_CONTROLLED_STATES = 100_000
# Of a packed model; the size of the file bounds the others'.
MAX_EDGES = 20_000_000
MAX_SYMBOLS = 100_000
MAX_WORD_LENGTH = 64
MAX_BASIS_ENTRIES = 4_200_000
MAX_LENGTH = 2**256
MAX_PRECISION = 8_192

# In the units of `Budget`, about a nanosecond each. The limit on one step also bounds memory.
MAX_WORK = 120 * 10**9
MAX_STEP_WORK = 30 * 10**9

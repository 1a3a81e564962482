"""Limits of the readers, beside those of `checker.limits`, which hold here too."""

# Non-zero weights of a model that a reader multiplies out or takes from an array.
MAX_WEIGHTS = 10_000_000
# Cells of a table, or values in a JSON file, zeros included.
MAX_CELLS = 30_000_000
# Of a log, or of a table of several sequences.
MAX_ROWS = 50_000_000
MAX_LIST_LINES = 2_000_000
MAX_STRINGS = 10_000_000
# The UTF-8 bytes of one symbol of a trajectory file, with its quotes.
MAX_SYMBOL_BYTES = 1_000

"""Files of prefixes or suffixes: a word a line, and an empty line for ε."""

import re
from collections.abc import Sequence
from itertools import islice

from verified_spectral.checker.inputs.limits import MAX_BASIS_ENTRIES, MAX_WORD_LENGTH
from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.errors import InputError
from verified_spectral.formats.data.symbols import Vocabulary, unquoted
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import QUOTED
from verified_spectral.formats.text import naming, split_lines

_TOKEN = re.compile(rf"{QUOTED.pattern}(?![^\s,])|[^\s,]+")


def read_words(source: Source, alphabet: Sequence[str]) -> list[Word]:
    """The different words, in the file's order. Symbols are spelled as in a trajectory."""
    vocabulary = Vocabulary(alphabet)
    # Over 0 to 11, the line 110 could be read in three ways.
    may_run_together = all(len(symbol) == 1 for symbol in alphabet)
    words: dict[Word, None] = {}
    with naming(source.name):
        for number, line in enumerate(split_lines(source.text()), start=1):
            try:
                symbols = _symbols(line.strip(), vocabulary, may_run_together)
                words[tuple(map(vocabulary.number, symbols))] = None
            except InputError as error:
                raise InputError(error.cause, place=f"line {number}") from None
            if len(words) > MAX_BASIS_ENTRIES:
                raise InputError(f"it has more than {MAX_BASIS_ENTRIES:,} words")
        if not words:
            raise InputError("it has no words; an empty line stands for the empty word")
    return list(words)


def _symbols(line: str, vocabulary: Vocabulary, may_run_together: bool) -> list[str]:
    if line in vocabulary.index:
        return [line]
    if line in ("ε", '""'):
        return []
    symbols = [unquoted(token[0]) for token in islice(_TOKEN.finditer(line), MAX_WORD_LENGTH + 1)]
    if may_run_together and len(symbols) == 1 and vocabulary.match(symbols[0]) is None:
        symbols = list(symbols[0][: MAX_WORD_LENGTH + 1])
    if len(symbols) > MAX_WORD_LENGTH:
        raise InputError(f"the word is longer than {MAX_WORD_LENGTH} symbols")
    return symbols

"""Alphabets, and words as tuples of indices into them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from numbers import Integral

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.checker.inputs.model import Word
from verified_spectral.common.errors import InputError

WordLike = str | Iterable[str | int]


def checked_alphabet(symbols: Iterable[object]) -> tuple[str, ...]:
    if not isinstance(symbols, Iterable):
        raise InputError("expected a list of symbols", place="alphabet")
    alphabet = tuple(str(symbol) for symbol in symbols)
    if not 1 <= len(alphabet) <= MAX_SYMBOLS:
        raise InputError(f"expected 1 to {MAX_SYMBOLS:,} symbols", place="alphabet")
    seen: set[str] = set()
    for symbol in alphabet:
        if not symbol:
            raise InputError("a symbol is the empty string", place="alphabet")
        if symbol in seen:
            raise InputError(f"the symbol {symbol!r} appears twice", place="alphabet")
        seen.add(symbol)
    return alphabet


def new_end_symbol(alphabet: Sequence[str]) -> str:
    """The shortest run of $ that is no symbol yet."""
    end = "$"
    while end in alphabet:
        end += "$"
    return end


def encode_words(words: Iterable[WordLike], alphabet: Sequence[str]) -> list[Word]:
    """Each word may list symbols or indices, or be a string of spaced or one-letter symbols."""
    index = {symbol: position for position, symbol in enumerate(alphabet)}
    return [_encode(word, index) for word in words]


def _encode(word: WordLike, index: dict[str, int]) -> Word:
    if isinstance(word, str):
        word = [word] if word in index else word.split() if " " in word else list(word)
    if not isinstance(word, Iterable):
        raise InputError(f"expected a word, found {word!r:.40}")
    encoded = []
    for position, symbol in enumerate(word, start=1):
        if isinstance(symbol, str) and symbol in index:
            encoded.append(index[symbol])
        elif isinstance(symbol, Integral) and 0 <= int(symbol) < len(index):
            encoded.append(int(symbol))
        else:
            cause = f"the symbol {symbol!r:.40} is not in the alphabet"
            if isinstance(symbol, Integral):
                cause = f"the index {symbol} is not in the alphabet of {len(index):,} symbols"
            raise InputError(cause, place=f"position {position}")
    return tuple(encoded)


def spell(word: Word, alphabet: Sequence[str]) -> str:
    """A word for people to read."""
    separator = "" if all(len(symbol) == 1 for symbol in alphabet) else " "
    return separator.join(alphabet[symbol] for symbol in word) or "ε"


def words_up_to(symbols: int, length: int) -> Iterator[Word]:
    """All words of at most this length, in shortlex order."""
    for size in range(length + 1):
        yield from product(range(symbols), repeat=size)


def count_words_up_to(symbols: int, length: int) -> int:
    return sum(symbols**size for size in range(length + 1))


def shortlex(word: Word) -> tuple[int, Word]:
    return len(word), word

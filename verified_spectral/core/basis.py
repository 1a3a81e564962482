"""The prefixes and suffixes that index a Hankel block."""

from collections.abc import Iterable

from verified_spectral.checker.inputs.basis import Block
from verified_spectral.checker.inputs.limits import MAX_BASIS_ENTRIES, MAX_WORD_LENGTH
from verified_spectral.checker.inputs.model import Model, Word
from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.display import basis_card
from verified_spectral.core.words import (
    WordLike,
    checked_alphabet,
    count_words_up_to,
    encode_words,
    shortlex,
    words_up_to,
)

# The default basis is the first of these whose longest words are not too many.
_DEFAULT_LENGTHS = (((2, 2), 1_500), ((2, 1), 1_500), ((1, 1), 4_096))


class Basis:
    """Prefixes U and suffixes V, each a tuple of words in shortlex order.

    Args:
        alphabet: The names of the symbols. A word is held as a tuple of indices into it.
        prefixes, suffixes: Words, as lists of symbols or of indices, or as strings of spaced or
            one-letter symbols.
    """

    def __init__(
        self,
        alphabet: Iterable[object],
        *,
        prefixes: Iterable[WordLike],
        suffixes: Iterable[WordLike],
    ) -> None:
        self.alphabet = checked_alphabet(alphabet)
        self.prefixes = self._sorted_words(prefixes, "prefixes")
        self.suffixes = self._sorted_words(suffixes, "suffixes")
        _require_size(len(self.prefixes), len(self.suffixes))
        self._block = Block(len(self.alphabet), self.prefixes, self.suffixes)
        if self._block.window == 0:
            raise InputError("it has no word but the empty one", place="basis")

    @classmethod
    def up_to(cls, alphabet: Iterable[object], prefix_length: int, suffix_length: int) -> "Basis":
        """All words up to the given lengths."""
        symbols = checked_alphabet(alphabet)
        lengths = (
            whole(prefix_length, "prefix length", least=0, most=MAX_WORD_LENGTH),
            whole(suffix_length, "suffix length", least=0, most=MAX_WORD_LENGTH),
        )
        _require_size(*(count_words_up_to(len(symbols), length) for length in lengths))
        prefixes, suffixes = (words_up_to(len(symbols), length) for length in lengths)
        return cls(symbols, prefixes=prefixes, suffixes=suffixes)

    @property
    def shape(self) -> tuple[int, int]:
        """(|U|, |V|), the shape of the Hankel block."""
        return len(self.prefixes), len(self.suffixes)

    @property
    def window(self) -> int:
        """L, the length of the longest word uv."""
        return self._block.window

    def _sorted_words(self, words: Iterable[WordLike], name: str) -> tuple[Word, ...]:
        try:
            encoded = sorted(set(encode_words(words, self.alphabet)), key=shortlex)
        except InputError as error:
            raise InputError(error.cause, place=name) from None
        if not encoded:
            raise InputError("there are none", place=name)
        if len(encoded[-1]) > MAX_WORD_LENGTH:
            raise InputError(f"a word is longer than {MAX_WORD_LENGTH} symbols", place=name)
        return tuple(encoded)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Basis):
            return NotImplemented
        return (self.alphabet, self._block) == (other.alphabet, other._block)

    def __hash__(self) -> int:
        return hash((self.alphabet, self._block))

    def _repr_html_(self) -> str:
        return basis_card(repr(self)[1:-1], self.alphabet, self.prefixes, self.suffixes)

    def __repr__(self) -> str:
        return f"<Basis: {describe(self)}>"


def block_of(basis: Basis) -> Block:
    """The basis as the checker and the numerical loops take it."""
    return basis._block


def describe(basis: Basis) -> str:
    return (
        f"{len(basis.prefixes):,} prefixes up to length {len(basis.prefixes[-1])}, "
        f"{len(basis.suffixes):,} suffixes up to length {len(basis.suffixes[-1])}"
    )


def default_lengths(symbols: int) -> tuple[int, int]:
    """Prefix and suffix lengths of 2, shortened for a large alphabet."""
    for lengths, most_words in _DEFAULT_LENGTHS:
        if symbols ** sum(lengths) <= most_words:
            return lengths
    return 1, 0


def require_basis(basis: object) -> Basis:
    if not isinstance(basis, Basis):
        raise InputError(f"expected a Basis, found {type(basis).__name__}", place="basis")
    return basis


def checked_basis(basis: object, alphabet: tuple[str, ...]) -> Basis:
    """`basis` if it is over this alphabet, or the default basis if it is None."""
    if basis is None:
        return Basis.up_to(alphabet, *default_lengths(len(alphabet)))
    basis = require_basis(basis)
    if basis.alphabet != alphabet:
        raise InputError("its alphabet is not the model's, in the same order", place="basis")
    return basis


def string_basis(basis: Basis | None, model: Model) -> Basis:
    """A basis for strings, over the whole alphabet; it may be given without the end symbol."""
    alphabet, end_symbol = model.alphabet, model.end_symbol
    if end_symbol is None:
        raise InputError("it has no end symbol, so it has no strings", place="model")
    letters = tuple(symbol for symbol in alphabet if symbol != end_symbol)
    if not isinstance(basis, Basis) or basis.alphabet != alphabet:
        basis = checked_basis(basis, letters)
    prefixes, suffixes = (
        [[basis.alphabet[symbol] for symbol in word] for word in words]
        for words in (basis.prefixes, basis.suffixes)
    )
    if any(end_symbol in word for word in prefixes + suffixes):
        raise InputError(f"a word holds the end symbol {end_symbol!r}", place="basis")
    return Basis(alphabet, prefixes=prefixes, suffixes=suffixes)


def _require_size(prefixes: int, suffixes: int) -> None:
    if prefixes * suffixes > MAX_BASIS_ENTRIES:
        raise InputError(
            f"its block would pass the limit of {MAX_BASIS_ENTRIES:,} entries; use shorter words",
            place="basis",
        )

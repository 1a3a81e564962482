"""The prefixes U and suffixes V of a Hankel block, and the constants that they determine."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from .limits import MAX_BASIS_ENTRIES, MAX_WORD_LENGTH
from .model import Word
from .parsing import Node


@dataclass(frozen=True)
class Block:
    symbols: int
    prefixes: tuple[Word, ...]
    suffixes: tuple[Word, ...]

    @cached_property
    def window(self) -> int:
        """L, the length of the longest word uv."""
        return max(map(len, self.prefixes)) + max(map(len, self.suffixes))

    @cached_property
    def layers(self) -> int:
        """n_U·n_V, the number of pairs of lengths."""
        return len(set(map(len, self.prefixes))) * len(set(map(len, self.suffixes)))

    @property
    def entries(self) -> int:
        return len(self.prefixes) * len(self.suffixes)

    @property
    def dimension(self) -> int:
        """d, the effective dimension of Theorem 3."""
        return min(self.entries, 2 * self.layers)

    @cached_property
    def multiplicity(self) -> dict[Word, int]:
        """For each word w, the number of entries (u, v) with uv = w."""
        return Counter(prefix + suffix for prefix in self.prefixes for suffix in self.suffixes)

    @cached_property
    def inner_prefixes(self) -> tuple[Word, ...]:
        """U′, the prefixes whose every extension by one symbol is a prefix too."""
        extensions = Counter(prefix[:-1] for prefix in self.prefixes if prefix)
        return tuple(prefix for prefix in self.prefixes if extensions[prefix] == self.symbols)


def parse_block(prefixes: Node, suffixes: Node, alphabet: tuple[str, ...]) -> Block:
    """Reads the `prefixes` and `suffixes`, which are lists of words over the `alphabet`."""
    block = Block(len(alphabet), _parse_words(prefixes, alphabet), _parse_words(suffixes, alphabet))
    if block.entries > MAX_BASIS_ENTRIES:
        prefixes.fail(f"the block has more than {MAX_BASIS_ENTRIES:,} entries")
    if block.window == 0:
        prefixes.fail("the basis has no word but the empty one")
    return block


def _parse_words(node: Node, alphabet: tuple[str, ...]) -> tuple[Word, ...]:
    index = {symbol: position for position, symbol in enumerate(alphabet)}
    words = []
    for item in node.items():
        symbols = [symbol.text() for symbol in item.items()]
        if len(symbols) > MAX_WORD_LENGTH or not all(symbol in index for symbol in symbols):
            item.fail(f"expected at most {MAX_WORD_LENGTH} symbols of the alphabet")
        words.append(tuple(index[symbol] for symbol in symbols))
    if not words or len(set(words)) < len(words):
        node.fail("expected one or more words, all different")
    return tuple(words)

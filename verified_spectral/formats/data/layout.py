"""Deciding from the start of a trajectory file what its symbols are."""

import re
from dataclasses import dataclass, field
from statistics import median

from verified_spectral.common.errors import InputError
from verified_spectral.formats.data.symbols import Vocabulary, is_float
from verified_spectral.formats.tables import QUOTED
from verified_spectral.formats.text import listed

SYMBOL_MODES = ("auto", "words", "characters")
GAPS = " \t\v\f,"

# A line of 30 characters is a run of symbols. One of 4 is too, if no line repeats.
_PLAINLY_TEXT = 30
_LIKELY_TEXT = 4
_MOST_HEADER_CELLS = 12
_QUOTED_SYMBOL = re.compile(rf"(?<![^\s,;]){QUOTED.pattern}(?![^\s,;])")
# Excel's "sep=;" counts as a comment. "#..#" does not: it has no space.
_COMMENTS = re.compile(r'(\s*+(#\S*+[ \t].*|"?sep=.*)\n)*')
_CHOICES = "--symbols words (a symbol a line) or --symbols characters (run together)"


@dataclass
class Layout:
    as_characters: bool
    separators: str = "\n" + GAPS
    is_fasta: bool = False
    # Whether the user chose it.
    is_chosen: bool = False
    # The number of lines at the top that are no data.
    skipped_lines: int = 0
    notices: list[str] = field(default_factory=list)


def find_layout(head: str, vocabulary: Vocabulary, symbols: str) -> Layout:
    """`head` is the start of the file, and `symbols` one of `SYMBOL_MODES`."""
    comments = _COMMENTS.match(head) if "#" not in vocabulary.index else None
    skipped = comments[0] if comments else ""
    layout = _layout(head[len(skipped) :], vocabulary, symbols)
    if skipped:
        layout.skipped_lines = skipped.count("\n")
        layout.notices.append("Skipped the comments at the top of the file.")
    return layout


def _layout(head: str, vocabulary: Vocabulary, symbols: str) -> Layout:
    if symbols == "characters":
        gaps = "".join(gap for gap in GAPS if gap not in vocabulary.index)
        return Layout(as_characters=True, separators="\n" + gaps, is_chosen=True)
    bare, quoted = _QUOTED_SYMBOL.subn("_", head)
    layout = Layout(as_characters=False)
    # Spreadsheets in much of Europe separate cells by semicolons.
    if ";" in bare and not any(";" in symbol for symbol in vocabulary.index):
        layout.separators += ";"
        layout.notices.append("Read semicolons as separators.")
    if re.search(r"[^\s,;][ \t]*([,;][ \t]*){2,}+[^\s,;]", bare):
        layout.notices.append("Skipped empty cells: the symbols on either side count as adjacent.")
    lines = [line for text in bare.split("\n") if (line := text.strip(layout.separators))]
    if len(lines) > 1 and all(re.search(r"[,;\t]", line) for line in lines[-3:]):
        layout.notices.append("Read the table's cells row after row, as one trajectory.")
    if symbols == "auto" and not quoted and not set("".join(lines)) & set(layout.separators):
        decide = _by_shape if vocabulary.is_open else _by_alphabet
        layout.as_characters = any(len(line) > 1 for line in lines) and decide(
            lines, vocabulary, layout.notices
        )
    first, *rest = [re.split(f"[{layout.separators}]+", line) for line in lines] or [[]]
    later = [word for words in rest for word in words]
    is_apart = len(first) <= _MOST_HEADER_CELLS and set(first).isdisjoint(later)
    if is_apart and not layout.as_characters and 1.2 * len(set(later)) < len(later):
        layout.notices.append(
            f"The first line ({listed(first)}) was read as symbols. If it is a header, remove it."
        )
    return layout


def _by_alphabet(lines: list[str], vocabulary: Vocabulary, notices: list[str]) -> bool:
    """Whether lines without separators are runs of characters, given the alphabet."""
    lengths = set(map(len, vocabulary.index))
    if 1 not in lengths:
        return False
    if 2 * sum(vocabulary.match(line) is not None for line in lines) > len(lines):
        if all(character in vocabulary.index for character in "".join(lines)):
            notices.append("Read each line as one symbol; --symbols characters would split them.")
        return False
    if lengths != {1}:
        notices.append("No line has a separator, so each character was read as a symbol.")
    return True


def _by_shape(lines: list[str], _: Vocabulary, notices: list[str]) -> bool:
    """Whether lines without separators are runs of characters, with no alphabet to go by."""
    if all(map(is_float, lines)):
        return False
    width = len(lines[0])
    is_wrapped = all(len(line) == width for line in lines[:-1]) and len(lines[-1]) <= width
    if len(lines) == 1 or (is_wrapped and width >= _PLAINLY_TEXT):
        return True
    typical = median(map(len, lines[:-1]))
    all_differ = len(set(lines)) == len(lines)
    if typical >= _PLAINLY_TEXT or (all_differ and is_wrapped and width >= _LIKELY_TEXT):
        notices.append("Read each character as a symbol; --symbols words reads a symbol a line.")
        return True
    raise InputError(
        f"no line has a separator, and lines such as {listed(dict.fromkeys(lines), 3)} can be "
        f"read in two ways; choose {_CHOICES}"
    )

"""One trajectory in a text or FASTA file, read in memory that does not grow with its length."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.formats.data.layout import GAPS, find_layout
from verified_spectral.formats.data.scanning import SymbolError, scan_symbols
from verified_spectral.formats.data.symbols import Vocabulary, in_order, unquoted
from verified_spectral.formats.text import listed, utf8_blocks
from verified_spectral.numerics.trajectories import IndexArray

_GAP_IN_LINE = re.compile(rb"[ \t,](?<=[^\s,][ \t,])[ \t,]*+[^\s,]")
_NUCLEOTIDES = set("ACGTU")
_AMBIGUITY_CODES = set("NRYSWKMBDHVX")
_MOST_HEADER_CELLS = 12


class TextTrajectory:
    """Reads the file once on opening, so that every fault and notice comes before any result."""

    def __init__(
        self, path: PathLike, head: str, alphabet: Sequence[str] | None, symbols: str
    ) -> None:
        self._path = path
        self._vocabulary = Vocabulary(alphabet)
        self._layout = find_layout(head, self._vocabulary, symbols)
        self._records = 0
        self._lower_case = False
        self.notices = self._layout.notices
        self.length = 0
        blocks = self._blocks()
        if self._layout.as_characters and not self._layout.is_fasta:
            blocks = self._watching_for_gaps(blocks, allowed=symbols == "characters")
        start: list[int] = []
        for chunk in self._scan(blocks):
            start = start or chunk[:1000].tolist()
            self.length += len(chunk)
        self.notices += self._vocabulary.notices
        if self._layout.is_fasta:
            self.notices += self._fasta_notices()
        elif alphabet is None and not self._layout.as_characters:
            self.notices += self._word_notices(head, start)
        self.alphabet = tuple(alphabet or in_order(self._vocabulary.index))
        self._vocabulary = Vocabulary(self.alphabet)

    def chunks(self) -> Iterator[IndexArray]:
        return self._scan(self._blocks())

    def _blocks(self) -> Iterator[bytes]:
        """The text without its comments and FASTA headers. Line ends stay, for messages."""
        blocks = map(_with_line_feeds, utf8_blocks(self._path))
        if self._layout.is_fasta:
            return self._without_headers(blocks)
        return _without_lines(blocks, self._layout.comment_lines)

    def _scan(self, blocks: Iterable[bytes]) -> Iterator[IndexArray]:
        layout = self._layout
        try:
            yield from scan_symbols(
                blocks,
                self._meaning,
                separators=layout.separators.encode(),
                as_characters=layout.as_characters,
            )
        except SymbolError as error:
            place = f"line {self._line_at(error.offset)}, position {error.preceding + 1}"
            raise InputError(error.cause, place=place) from None

    def _meaning(self, spelling: bytes) -> int:
        try:
            token = spelling.decode()
        except UnicodeDecodeError:
            raise InputError(f"{spelling!r:.40} is not UTF-8 text") from None
        known = self._vocabulary.index
        symbol = token if self._layout.as_characters else unquoted(token)
        if symbol == token and symbol not in known and any(map(_is_invisible, symbol)):
            raise InputError(f"{symbol!a:.40} has an invisible character; use plain spaces")
        if self._layout.is_fasta and symbol not in known and symbol.isascii() and symbol.islower():
            self._lower_case, symbol = True, symbol.upper()
        try:
            return self._vocabulary.number(symbol)
        except InputError as error:
            if len(symbol) == 1 or not all(character in known for character in symbol):
                raise
            cause = f"{error.cause}; if symbols are run together, use --symbols characters"
            raise InputError(cause) from None

    def _line_at(self, offset: int) -> int:
        line = 1
        for block in self._blocks():
            line += block.count(b"\n", 0, offset)
            offset -= len(block)
            if offset <= 0:
                break
        return line

    def _without_headers(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        self._records, in_header = 0, False
        for block in blocks:
            kept, position = [], 0
            while position < len(block):
                if in_header:
                    end = block.find(b"\n", position)
                else:
                    end = block.find(b">", position)
                    # A comment, as in the oldest FASTA files, runs from ';' to the line's end.
                    comment = block.find(b";", position, len(block) if end < 0 else end)
                    self._records += comment < 0 <= end
                    end = end if comment < 0 else comment
                    kept.append(block[position:] if end < 0 else block[position:end])
                if end < 0:
                    break
                position, in_header = end, not in_header
            yield b"".join(kept)

    def _watching_for_gaps(self, blocks: Iterable[bytes], *, allowed: bool) -> Iterator[bytes]:
        """The layout was decided at the start of the file; a separator may yet come later."""
        gaps = [gap.encode() for gap in " \t," if gap in self._layout.separators]
        tail, offset = b"", 0
        for block in blocks:
            text = tail + block
            if any(gap in text for gap in gaps) and (gap := _GAP_IN_LINE.search(text)):
                if not allowed:
                    raise InputError(
                        "it has a separator, though the lines at the top have none; choose "
                        "--symbols words or --symbols characters",
                        place=f"line {self._line_at(offset + max(0, gap.start() - len(tail)))}",
                    )
                if gap[0][:1] in gaps:
                    self.notices.append("Skipped the white space and commas between characters.")
                    gaps = []
            stripped = text.rstrip(GAPS.encode())
            tail, offset = text[max(0, len(stripped) - 1) : len(stripped) + 1], offset + len(block)
            yield block

    def _fasta_notices(self) -> Iterator[str]:
        if self._records > 1:
            yield (
                f"Joined {self._records:,} FASTA records end to end into one trajectory, so some "
                "windows span two records."
            )
        if self._lower_case:
            yield "Read lower-case letters as upper case."
        found = set(self._vocabulary.index) if self._vocabulary.is_open else set()
        odd = {symbol for symbol in found if not symbol.isalpha()}
        if found - odd <= _NUCLEOTIDES | _AMBIGUITY_CODES:
            odd = found - _NUCLEOTIDES
        if odd and odd != found:
            yield f"Kept the ambiguity codes or marks {listed(sorted(odd))} as symbols."

    def _word_notices(self, head: str, start: list[int]) -> Iterator[str]:
        """Signs that the file is a table, or that its symbols are not the words."""
        names = list(self._vocabulary.index)
        lines = head.split("\n", self._layout.comment_lines)[-1].strip().split("\n", 1)
        cells = len(re.findall(f"[^{self._layout.separators}]+", lines[0]))
        first, rest = start[:cells], start[cells:]
        is_apart = len(lines) > 1 and cells <= _MOST_HEADER_CELLS and set(first).isdisjoint(rest)
        if is_apart and 1.2 * len(set(rest)) < len(rest):
            yield (
                f"The first line ({listed(names[index] for index in first)}) was read as symbols. "
                "If it is a header or a title, remove it, and keep only the column of symbols."
            )
        if self.length >= 20 and len(names) >= 0.5 * self.length:
            yield (
                f"{self.length:,} symbols have {len(names):,} different values. If they are run "
                "together, use --symbols characters; if they are measurements, bin them."
            )


def _is_invisible(character: str) -> bool:
    return (
        character.isspace()
        or unicodedata.category(character) == "Cc"
        or character in "\ufeff\u200b"
    )


def _with_line_feeds(block: bytes) -> bytes:
    """Old Macs end lines with a lone carriage return."""
    return block if b"\n" in block or len(block) < 2 else block.replace(b"\r", b"\n")


def _without_lines(blocks: Iterator[bytes], count: int) -> Iterator[bytes]:
    """Empties the first lines."""
    for block in blocks:
        parts = block.split(b"\n", count)
        yield b"\n" * (len(parts) - 1) + (parts[-1] if len(parts) > count else b"")
        count -= len(parts) - 1
        if count == 0:
            break
    yield from blocks

"""One trajectory in a text or FASTA file, read in memory that does not grow with its length."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial

from verified_spectral.common.errors import InputError
from verified_spectral.formats.cells import unguarded
from verified_spectral.formats.data.layout import Layout
from verified_spectral.formats.data.scanning import SymbolError, scan_symbols
from verified_spectral.formats.data.sequences import TrajectoryFile
from verified_spectral.formats.data.symbols import Vocabulary, unquoted
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import TABLE_SUFFIXES
from verified_spectral.formats.text import listed
from verified_spectral.numerics.trajectories import IndexArray

_GAP_IN_LINE = re.compile(r"[ \t,](?<=[^\s,][ \t,])[ \t,]*+[^\s,]")
# A header, or a comment as in the oldest FASTA files.
_FASTA_ASIDE = re.compile(r"[>;#].*")
_NUCLEOTIDES = set("ACGTU")
_AMBIGUITY_CODES = set("NRYSWKMBDHVX")


def read_trajectory(
    source: Source, alphabet: Sequence[str] | None, layout: Layout
) -> TrajectoryFile:
    """The trajectory, with a notice for all that was skipped or assumed."""
    text = _Text(source, layout, alphabet or ())
    file = TrajectoryFile(source.name, alphabet, text.scan)
    text.is_checked = True
    file.notices += (*source.notices, *layout.notices, *text.notices.values())
    if alphabet is None:
        file.notices += tuple(_odd_symbols(file, layout))
    return file


def _odd_symbols(file: TrajectoryFile, layout: Layout) -> Iterator[str]:
    found = set(file.alphabet)
    if layout.symbols == "fasta":
        odd = {symbol for symbol in found if not symbol.isalpha()}
        if found - odd <= _NUCLEOTIDES | _AMBIGUITY_CODES:
            odd = found - _NUCLEOTIDES
        if odd and odd != found:
            yield f"Kept the ambiguity codes or marks {listed(sorted(odd))} as symbols."
    elif layout.symbols == "words" and "#" in found:
        yield "Read '#' and the words after it as symbols: comments belong at the top."
    elif layout.symbols != "characters" and 20 <= file.length <= 2 * len(found):
        yield (
            f"{file.length:,} symbols have {len(found):,} different values. If they are run "
            "together, use --symbols characters; if they are measurements, bin them."
        )


class _Text:
    def __init__(self, source: Source, layout: Layout, alphabet: Sequence[str]) -> None:
        self._source, self._layout = source, layout
        # An accent joins its letter, unless the model has it as a symbol.
        self._keeps_marks = any(unicodedata.combining(symbol[0]) for symbol in alphabet)
        self.is_checked = False
        # By their subject, since every pass finds them again.
        self.notices: dict[str, str] = {}

    def scan(self, vocabulary: Vocabulary) -> Iterator[IndexArray]:
        try:
            yield from scan_symbols(
                self._blocks(),
                partial(self._meaning, vocabulary),
                separators=self._layout.separators.encode(),
                as_characters=self._layout.symbols in ("characters", "fasta"),
            )
        except SymbolError as error:
            place = f"line {self._line_at(error.offset)}, position {error.preceding + 1}"
            raise InputError(error.cause, place=place) from None

    def _blocks(self) -> Iterator[bytes]:
        """The text without its comments and FASTA headers. Line ends stay, for messages."""
        layout, skipped, records, offset = self._layout, self._layout.skipped_lines, 0, 0
        for block in self._source.blocks():
            if skipped:
                block, skipped = "\n" * skipped + block.split("\n", skipped)[-1], 0
            if layout.symbols == "fasta" and any(mark in block for mark in ">;#"):
                records += sum(aside[0] == ">" for aside in _FASTA_ASIDE.findall(block))
                block = _FASTA_ASIDE.sub("", block)
            elif layout.symbols == "characters":
                block = block if self._keeps_marks else unicodedata.normalize("NFC", block)
                if not self.is_checked:
                    self._watch_for_gaps(block, offset)
            yield (content := block.encode())
            offset += len(content)
        if records > 1:
            self.notices["records"] = (
                f"Joined {records:,} FASTA records end to end into one trajectory, so some "
                "windows span two records."
            )

    def _watch_for_gaps(self, block: str, offset: int) -> None:
        """The layout was decided at the start of the file; a separator may yet come later."""
        gaps = [gap for gap in " \t," if gap in self._layout.separators and gap in block]
        if gaps and (gap := _GAP_IN_LINE.search(block)):
            if not self._layout.is_chosen:
                line = self._line_at(offset) + block.count("\n", 0, gap.start())
                raise InputError(
                    "it has a separator, though the lines at the top have none; choose "
                    "--symbols words or --symbols characters",
                    place=f"line {line}",
                )
            self.notices["gaps"] = "Skipped the white space and commas between characters."

    def _meaning(self, vocabulary: Vocabulary, spelling: bytes) -> int:
        token, known, kind = spelling.decode(), vocabulary.index, self._layout.symbols
        token = (token.strip(" ") or '""') if kind == "cells" else token
        symbol = unquoted(token) if kind in ("words", "cells") else token
        if symbol == token and symbol not in known and any(map(_is_invisible, symbol)):
            raise InputError(f"{symbol!a:.40} has an invisible character; use plain spaces")
        if self._source.suffix in TABLE_SUFFIXES and symbol not in known:
            symbol = unguarded(symbol)
        if kind == "fasta" and symbol not in known and symbol.isascii() and symbol.islower():
            self.notices["case"], symbol = "Read lower-case letters as upper case.", symbol.upper()
        try:
            return vocabulary.number(symbol)
        except InputError as error:
            if len(symbol) == 1 or not all(character in known for character in symbol):
                raise
            cause = f"{error.cause}; if symbols are run together, use --symbols characters"
            raise InputError(cause) from None

    def _line_at(self, offset: int) -> int:
        line, blocks = 1, self._blocks()
        while offset > 0 and (block := next(blocks, None)) is not None:
            line, offset = line + block.count(b"\n", 0, offset), offset - len(block)
        return line


def _is_invisible(character: str) -> bool:
    is_control = unicodedata.category(character) == "Cc"
    return is_control or (character.isspace() and character != " ") or character in "\ufeff\u200b"

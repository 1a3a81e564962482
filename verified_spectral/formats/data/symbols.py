"""How symbols are spelled in files, and how spellings are matched with an alphabet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.common.errors import InputError
from verified_spectral.formats.limits import MAX_SYMBOL_BYTES
from verified_spectral.formats.tables import QUOTED
from verified_spectral.formats.text import as_whole, folded, listed, shortened

SYMBOLS_PER_LINE = 40
# What pandas, R, spreadsheets and databases write for a missing value.
MISSING = ("NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "None")

_INTEGER = re.compile(r"[-+]?[0-9]+")
# 3.0, or numpy.savetxt's 3.000000000000000000e+00.
_FLOAT = re.compile(r"-?[0-9]{1,15}\.[0-9]*([eE][-+]?[0-9]{1,2})?")
# Separators, and what would begin a comment, a FASTA record, a list or a JSON document.
_NEEDS_QUOTES = re.compile(r'[\s,;\ufeff]|^["#>@[{]')


def spelling(symbol: str, *, quoted: bool = False) -> bytes:
    """The symbol as a file holds it: in double quotes where it would not read back otherwise."""
    if any(unicodedata.category(c) in ("Cc", "Cs") for c in symbol.replace("\t", "")):
        raise InputError(f"the symbol {symbol!r:.40} has a control character; rename it")
    if quoted or _NEEDS_QUOTES.search(symbol):
        symbol = '"' + symbol.replace('"', '""') + '"'
    if len(symbol.encode()) > MAX_SYMBOL_BYTES:
        raise InputError(f"the symbol {symbol!r:.40} is longer than {MAX_SYMBOL_BYTES:,} bytes")
    return symbol.encode()


def unquoted(token: str) -> str:
    if not token.startswith('"'):
        return token
    if not QUOTED.fullmatch(token):
        raise InputError(f"the quotation marks of {token!r:.40} do not enclose one symbol")
    if token == '""':
        raise InputError("a symbol is empty")
    return token[1:-1].replace('""', '"')


def cell_text(value: object) -> str:
    """A value as the text of a cell, which is empty for None, NaN and pandas's NA."""
    return "" if not isinstance(value, str) and str(value) in MISSING else str(value)


def is_float(token: str) -> bool:
    return bool(_FLOAT.fullmatch(token))


def in_order(symbols: Iterable[str]) -> tuple[str, ...]:
    """Sorted: by value if all are numbers, else as text."""
    ordered = sorted(symbols)
    if all(_INTEGER.fullmatch(symbol) or is_float(symbol) for symbol in ordered):
        ordered.sort(key=lambda symbol: float(symbol) if is_float(symbol) else int(symbol))
    return tuple(ordered)


class Vocabulary:
    """Numbers the symbols of a file: as a given alphabet does, or in order of appearance."""

    def __init__(self, alphabet: Sequence[str] | None) -> None:
        self.is_open = alphabet is None
        self.index = {symbol: position for position, symbol in enumerate(alphabet or ())}
        self._by_case: dict[str, list[str]] = defaultdict(list)
        for symbol in self.index:
            self._by_case[as_whole(shortened(_composed(symbol))).casefold()].append(symbol)
        self._respelled: dict[str, str] = {}

    def match(self, symbol: str) -> str | None:
        """The alphabet's symbol, allowing another letter case or 1.0 for 1 if that is plain."""
        if symbol in self.index:
            return symbol
        if (plain := as_whole(shortened(_composed(symbol)))) in self.index:
            return plain
        candidates = self._by_case.get(plain.casefold(), [])
        return candidates[0] if len(candidates) == 1 else None

    def number(self, symbol: str) -> int:
        symbol = shortened(_composed(symbol)) if self.is_open else symbol
        if self.is_open and symbol not in self.index:
            if len(self.index) == MAX_SYMBOLS:
                raise InputError(f"there are more than {MAX_SYMBOLS:,} different symbols")
            self.index[symbol] = len(self.index)
        known = self.match(symbol)
        if known is None:
            cause = f"the symbol {symbol!r:.40} is not in the alphabet ({listed(self.index)})"
            raise InputError(cause)
        if _composed(known) != _composed(symbol):
            self._respelled[symbol] = known
        return self.index[known]

    @property
    def notices(self) -> list[str]:
        if self._respelled:
            written, meant = listed(self._respelled), listed(self._respelled.values())
            return [f"Read {written} as the alphabet's {meant}."]
        return list(name_notices(self.index)) if self.is_open else []


def name_notices(names: Collection[str]) -> Iterator[str]:
    """Points out names that are more likely gaps or slips than symbols of their own."""
    marks = {mark.casefold() for mark in MISSING} | {"?", "-9999", "-999", "-99"}
    if sum(name.startswith("-") for name in names) == 1:
        marks |= {"-1", "-1.0", "-"}
    if missing := [name for name in names if name.casefold() in marks]:
        yield f"Read {listed(missing)} as a symbol. If it marks missing values, remove them."
    if joints := [name for name in names if name in ("|", "->", "→")]:
        yield f"Read {listed(joints)} as a symbol. If it separates symbols, use spaces instead."
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in names:
        spellings[as_whole(folded(name)).rstrip(".")].append(name)
    if alike := next((group for group in spellings.values() if len(group) > 1), None):
        yield f"The names {listed(sorted(alike))} look alike, but are read as different symbols."


def _composed(symbol: str) -> str:
    return unicodedata.normalize("NFC", symbol)

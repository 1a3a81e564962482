"""Blocks of text to arrays of symbols, asking once for the meaning of each new spelling."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from verified_spectral.common.errors import InputError
from verified_spectral.formats.data import tokenizer as loops
from verified_spectral.formats.limits import MAX_SYMBOL_BYTES
from verified_spectral.numerics.trajectories import IndexArray

_FEWEST_SLOTS = 1 << 10
_MOST_SLOTS = 1 << 19
_MOST_SPELLINGS = _MOST_SLOTS // 2


class SymbolError(InputError):
    """A fault at a byte of the scanned text, after some number of symbols."""

    offset = 0
    preceding = 0


def scan_symbols(
    blocks: Iterable[bytes],
    meaning: Callable[[bytes], int],
    *,
    separators: bytes,
    as_characters: bool,
) -> Iterator[IndexArray]:
    known = _Spellings(separators)
    carried, offset, preceding = b"", 0, 0
    for block in filter(None, chain(blocks, [b"\n"])):
        block = carried + block
        data = np.frombuffer(block + loops.PADDING, dtype=np.uint8)
        out = np.empty(len(block) if as_characters else len(block) // 2, dtype=np.int64)
        count, start, slot = 0, 0, 0
        while slot >= 0:
            count, start, end, slot, key = loops.scan(
                data, start, as_characters, *known.tables, out, count
            )
            try:
                if end - start > MAX_SYMBOL_BYTES:
                    raise InputError(
                        f"a symbol is longer than {MAX_SYMBOL_BYTES:,} bytes; if the symbols are "
                        "run together, use --symbols characters"
                    )
                if slot >= 0:
                    known.add(block[start:end], meaning(block[start:end]), slot, key)
            except InputError as error:
                fault = SymbolError(error.cause)
                fault.offset, fault.preceding = offset + start, preceding + count
                raise fault from None
        carried, offset, preceding = block[start:], offset + start, preceding + count
        if count:
            yield out[:count]


class _Spellings:
    """The tables in which `loops.scan` looks symbols up."""

    def __init__(self, separators: bytes) -> None:
        self._by_byte = np.full(256, loops.UNKNOWN, dtype=np.int64)
        self._by_byte[list(separators)] = loops.SEPARATOR
        self._all_bytes = True
        self._pool = np.empty(MAX_SYMBOL_BYTES, dtype=np.uint64)
        self._count: int
        self._used: int
        self._clear(_FEWEST_SLOTS)

    @property
    def tables(self) -> tuple[bool, IndexArray, loops.Groups, loops.Groups]:
        return self._all_bytes, self._by_byte, self._table, self._pool

    def add(self, spelling: bytes, value: int, slot: int, key: int) -> None:
        if len(spelling) == 1:
            self._by_byte[spelling[0]] = value
        self._all_bytes &= len(spelling) == 1
        if 8 * self._count > len(self._table) < _MOST_SLOTS:
            # A small table stays in the cache. A larger one fills again as the symbols recur.
            self._clear(8 * len(self._table))
            return
        if self._count == _MOST_SPELLINGS:
            raise InputError(f"the symbols are spelled in more than {_MOST_SPELLINGS:,} ways")
        groups = loops.grouped(spelling)
        start, self._used = self._used, self._used + len(groups)
        if self._used > len(self._pool):
            self._pool = np.resize(self._pool, 2 * self._used)
        self._pool[start : self._used] = groups
        self._table[slot] = np.array([key, len(spelling), start, value], dtype=np.uint64)
        self._count += 1

    def _clear(self, slots: int) -> None:
        self._table = np.zeros((slots, 4), dtype=np.uint64)
        self._count = self._used = 0

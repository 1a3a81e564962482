"""The compiled loops that turn bytes into symbols."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from verified_spectral.common.compiled import compiled
from verified_spectral.numerics.trajectories import IndexArray

Bytes = NDArray[np.uint8]
# Text in groups of eight bytes, the first of them lowest, padded with zeros.
Groups = NDArray[np.uint64]

# What a byte is, where it is not a known symbol by itself.
UNKNOWN = -1
SEPARATOR = -2
# What must follow the text, so that eight bytes can be read from any place in it.
_PADDING_BYTES = 16
PADDING = b"\n" * _PADDING_BYTES

# The columns of the hash table of spellings. A slot of length 0 is free.
KEY, LENGTH, OFFSET, VALUE = range(4)

_QUOTE, _LINE_FEED = b'"\n'
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
_ONES = np.uint64(0x0101010101010101)
_HIGH_BITS = np.uint64(0x8080808080808080)
_ABOVE_COMMAS = _ONES * np.uint64(ord(",") + 1)
_SEMICOLONS = _ONES * np.uint64(ord(";"))
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], dtype=np.uint64)


@compiled
def scan(
    data: Bytes,
    position: int,
    as_characters: bool,
    all_bytes: bool,
    by_byte: IndexArray,
    table: Groups,
    spellings: Groups,
    out: IndexArray,
    count: int,
) -> tuple[int, int, int, int, int]:
    """Appends known symbols to `out[:count]`, up to one that is new or may go on after the text.

    Returns (count, start, end, free slot, key), where `data[start:end]` is that symbol. The slot
    is -1 at the end of the text. Unsigned indices spare the tests for negative ones.
    """
    size, one = len(data) - _PADDING_BYTES, np.uint64(1)
    last_slot = np.uint64(len(table) - 1)
    while position < size:
        at, filled, last = np.uint64(position), np.uint64(count), np.uint64(size - 1)
        if as_characters:
            while at <= last and by_byte[data[at]] >= 0:
                out[filled] = by_byte[data[at]]
                at, filled = at + one, filled + one
        elif all_bytes:
            while at < last and by_byte[data[at]] >= 0 and by_byte[data[at + one]] == SEPARATOR:
                out[filled] = by_byte[data[at]]
                at, filled = at + one + one, filled + one
        position, count = int(np.int64(at)), int(np.int64(filled))
        if position == size:
            break
        if by_byte[data[at]] == SEPARATOR:
            position += 1
            continue

        end = position
        if as_characters:
            end += 1
            while data[end] >> 6 == 2:  # 10xxxxxx continues a UTF-8 character.
                end += 1
        elif data[at] == _QUOTE:
            inside = False
            while data[end] != _LINE_FEED:
                if not inside and by_byte[data[end]] == SEPARATOR:
                    break
                inside ^= data[end] == _QUOTE
                end += 1
        else:
            while True:
                end += _plain_bytes(_group(data, end, 8))
                if by_byte[data[np.uint64(end)]] == SEPARATOR:
                    break
                end += 1
        if end == size:
            break

        # Up to eight bytes are their own key.
        length = end - position
        key, done = _group(data, position, length), 8
        while done < length:
            key, done = key * _SCRAMBLE + _group(data, position + done, length - done), done + 8
        slot = ((key ^ key >> np.uint64(32)) * _SCRAMBLE >> np.uint64(40)) & last_slot
        while True:
            if table[slot, KEY] == key and table[slot, LENGTH] == np.uint64(length):
                offset, done = table[slot, OFFSET], 0 if length > 8 else length
                while done < length:
                    if spellings[offset] != _group(data, position + done, length - done):
                        break
                    offset, done = offset + one, done + 8
                if done >= length:
                    break
            elif table[slot, LENGTH] == 0:
                return count, position, end, int(np.int64(slot)), key
            slot = (slot + one) & last_slot
        out[filled] = table[slot, VALUE]
        count += 1
        position = end if as_characters else end + 1
    return count, position, size, -1, np.uint64(0)  # type: ignore[return-value]


@compiled(inline=True)
def _group(data: Bytes, start: int, count: int) -> Any:
    """Up to eight bytes as one number; the compiler makes a single load of this."""
    group = np.uint64(0)
    for byte in range(8):
        group |= np.uint64(data[np.uint64(start) + np.uint64(byte)]) << np.uint64(8 * byte)
    return group & _FIRST_BYTES[np.uint64(min(count, 8))]


@compiled(inline=True)
def _plain_bytes(group: Any) -> int:
    """How many bytes come before the first that may be a separator: ';', or ',' and below.

    Found without a branch, since symbols of uneven length would mispredict it.
    """
    apart = group ^ _SEMICOLONS
    flags = ((group - _ABOVE_COMMAS) & ~group | (apart - _ONES) & ~apart) & _HIGH_BITS
    below_first = (flags - np.uint64(1)) & ~flags
    return int(np.int64((below_first >> np.uint64(7) & _ONES) * _ONES >> np.uint64(56)))


def grouped(text: bytes) -> Groups:
    return np.frombuffer(text + bytes(-len(text) % 8), dtype="<u8").astype(np.uint64)

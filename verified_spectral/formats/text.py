"""Files as bytes and as text, whatever their compression, encoding and line ends."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from verified_spectral.checker.inputs.limits import MAX_BYTES
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike

BLOCK_BYTES = 1 << 18

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY_KINDS = (
    (rb"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"),
    (rb"\xd0\xcf\x11\xe0", "a spreadsheet; save it as CSV"),
    (rb"\x80[\x02-\x05]", "a pickle, which is never opened because it can run code"),
    (rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "compressed, but not with gzip; unpack it"),
    (rb"\x93NUMPY", "a numpy array, where text is expected"),
)
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Adds the file's name to an `InputError` that has none."""
    try:
        yield
    except InputError as error:
        raise error.in_file(file) from None


@contextmanager
def reading(path: PathLike) -> Iterator[io.BufferedIOBase]:
    """The file's bytes, unpacked if it is gzipped."""
    if "\0" in os.fspath(path):
        raise InputError(f"{path!r:.60} is not a file name")
    try:
        with naming(path), open(path, "rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged or cut short: {error}", file=path) from None
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}", file=path) from None


def read_bytes(path: PathLike) -> bytes:
    content = io.BytesIO()
    with reading(path) as stream:
        while block := stream.read(BLOCK_BYTES):
            if content.tell() + len(block) > MAX_BYTES:
                raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
            content.write(block)
    return content.getvalue()


def read_text(path: PathLike) -> str:
    """The whole file, without a byte-order mark and with "\\n" for every line end."""
    with naming(path):
        return decode(read_bytes(path))


def decode(content: bytes) -> str:
    encoding = _encoding(content, whole=True)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(f"it is not {encoding} text", place=f"byte {error.start + 1}") from None
    # DOS programs end a file with Ctrl-Z.
    return with_plain_newlines(text).lstrip("\ufeff").removesuffix("\x1a")


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def utf8_blocks(path: PathLike) -> Generator[bytes, None, None]:
    """The file in blocks, as UTF-8. A block may end inside a character."""
    with reading(path) as stream:
        block = stream.read(BLOCK_BYTES)
        encoding = _encoding(block, whole=len(block) < BLOCK_BYTES)
        decoder = codecs.getincrementaldecoder(encoding)()
        is_utf8 = encoding.startswith("utf-8")
        block = block.removeprefix(codecs.BOM_UTF8)
        try:
            while block:
                yield block if is_utf8 else decoder.decode(block).encode()
                block = stream.read(BLOCK_BYTES)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            raise InputError(f"it is not {encoding} text throughout") from None


def _encoding(start: bytes, *, whole: bool) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    for signature, kind in _BINARY_KINDS:
        if re.match(signature, start):
            raise InputError(f"it is {kind}")
    sample = start[:4096]
    # Without a mark, UTF-16 shows in the zero byte that goes with each ASCII character.
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if min(even, odd) == 0 and 4 * max(even, odd) > len(sample):
        return "utf-16-be" if even else "utf-16-le"
    if control := _CONTROL_BYTES.search(sample):
        raise InputError("it is not text", place=f"byte {control.start() + 1}")
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start, final=whole)
    except UnicodeDecodeError:
        return "windows-1252"
    return "utf-8"


def split_lines(text: str) -> Iterator[str]:
    """Each line with its end, one at a time: a list of very many would dwarf the text."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number."""
    for number, line in enumerate(split_lines(text), start=1):
        if stripped := line.strip():
            yield number, stripped


def natural(token: str, meaning: str, below: int, place: str) -> int:
    """An index or a count, written in decimal digits."""
    if not (token.isascii() and token.isdecimal()):
        raise InputError(f"expected {meaning}, a whole number, found {token!r:.40}", place=place)
    if len(token) > 18 or int(token) >= below:
        raise InputError(f"expected {meaning} below {below:,}, found {token:.40}", place=place)
    return int(token)


def listed(names: Iterable[object], most: int = 6) -> str:
    """The first few of some names, for a message."""
    shown = [f"{name!r:.40}" for name in islice(names, most + 1)]
    return ", ".join(shown[:most] + ["…"] * (len(shown) > most))

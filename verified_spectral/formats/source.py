"""An input file as bytes or as text. Libraries find its compression and its encoding."""

import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from typing import BinaryIO

import chardet
from xopen import xopen

from verified_spectral.checker.inputs.limits import MAX_BYTES
from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike, suffix_of
from verified_spectral.formats.options import chosen

BLOCK = 1 << 17
UNICODE = ("utf-8", "utf-8-sig", *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")))
ENCODINGS = (*UNICODE, "cp1252")


class Source:
    """A file that can be read any number of times.

    Args:
        path: The file, which may be compressed, or be a pipe.
        streamed: Whether it may have any size. Only its start then decides its encoding.
        encodings: Those that it may have, unless the user has named one.
    """

    # What separates its cells, if that is known.
    delimiter: str | None = None

    def __init__(
        self, path: PathLike, *, streamed: bool = False, encodings: Sequence[str] = ENCODINGS
    ) -> None:
        self.name = self._path = os.fspath(path)
        self.suffix, self._is_whole = suffix_of(path), False
        self._named, self._encodings = chosen().encoding, encodings
        if streamed and os.path.exists(path) and not os.path.isfile(path):
            self._copy_pipe()
        with self.opened() as stream:
            self.start = stream.read(2 * BLOCK) if streamed else whole(stream)
        self._is_whole = not streamed
        if self.start.startswith(b"{") and self.start.isascii():
            # This program writes JSON in ASCII, whatever the encoding of the data beside it.
            self._named = None

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        """The unpacked bytes. Any error inside the block counts as a fault of the file."""
        try:
            if self._is_whole:
                yield io.BytesIO(self.start)
                return
            # A stream without a name leaves the compression to be found from the content.
            with (
                open(self._path, "rb") as file,
                open(file.fileno(), "rb", closefd=False) as nameless,
                xopen(nameless, "rb", threads=0) as stream,
            ):
                yield stream
        except InputError as error:
            raise error.in_file(self.name) from None
        except Exception as error:  # Each library has errors of its own.
            cause = getattr(error, "strerror", None) or f"{error!s:.120}"
            raise InputError(f"cannot read it: {cause}", file=self.name) from None

    @cached_property
    def encoding(self) -> str:
        if self._named:
            return self._named
        # Plain ASCII needs no detection, which takes minutes over the base64 of a packed model.
        if self.start.isascii() and b"\0" not in self.start:
            return "utf-8"
        allowed = ("ascii", *self._encodings)
        found = chardet.detect(self.start, max_bytes=MAX_BYTES, include_encodings=allowed)
        # ASCII at the start may go on as UTF-8.
        return (found["encoding"] or "ascii").lower().replace("ascii", "utf-8")

    @property
    def notices(self) -> list[str]:
        if self._named or self.encoding.startswith("utf-8"):
            return []
        name = os.path.basename(self.name)
        return [f"Read {name} as {self.encoding} text. If that is wrong, give --encoding."]

    def blocks(self, *, whole_lines: bool = False) -> Iterator[str]:
        """The text, with "\\n" for every line end. Only a long line is cut by a block."""
        with self.opened() as stream:
            text, mark = io.TextIOWrapper(stream, self.encoding), "\ufeff"
            try:
                while block := text.read(BLOCK):
                    block += text.readline(MAX_BYTES if whole_lines else BLOCK)
                    require_small(len(block))
                    if "\0" in block:
                        raise InputError("it is not text")
                    # DOS programs end a file with Ctrl-Z.
                    yield block.lstrip(mark).removesuffix("\x1a")
                    mark = ""
            except UnicodeError as error:
                start = getattr(error, "start", 0)
                near = getattr(error, "object", b"")[start : start + 12]
                cause = f"it is not {self.encoding} text at {near!r}; give its --encoding"
                raise InputError(cause) from None

    @cached_property
    def head(self) -> str:
        """The first block of the text."""
        return next(self.blocks(), "")

    def text(self) -> str:
        """The whole text."""
        text = io.StringIO()
        for block in self.blocks():
            text.write(block)
            require_small(text.tell(), self.name)
        return text.getvalue()

    def _copy_pipe(self) -> None:
        with self.opened() as pipe, tempfile.NamedTemporaryFile(delete=False) as copy:
            weakref.finalize(self, os.unlink, copy.name)
            shutil.copyfileobj(pipe, copy)
        self._path = copy.name


def whole(stream: BinaryIO) -> bytes:
    """All the bytes, up to the limit."""
    content = b"".join(islice(iter(partial(stream.read, BLOCK), b""), MAX_BYTES // BLOCK + 1))
    require_small(len(content))
    return content


def require_small(size: int, file: str | None = None) -> None:
    """Refuses an unpacked size that is past the limit."""
    if size > MAX_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes", file=file)

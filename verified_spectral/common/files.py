"""Output files, written whole or not at all."""

import json
import os
import re
import secrets
import shutil
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import current_thread, main_thread
from typing import BinaryIO

from xopen import xopen

from verified_spectral.common.errors import InputError

PathLike = str | os.PathLike[str]

_PACKED = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
# A list of scalars spread over lines. JSON strings hold no raw line break, so none is touched.
_SCALAR_LIST = re.compile(r"\[\n(?: *(?:\"[^\n]*\"|[-\w.+]+),?\n)+ *\]")


def suffix_of(path: PathLike) -> str:
    """The suffix that names the file's format, in lower case: ".csv" for "data.CSV.gz"."""
    return os.path.splitext(_PACKED.sub("", os.fspath(path)))[1].lower()


def beside(path: PathLike, suffix: str) -> str | None:
    """The file of the same name with another suffix, if there is one."""
    stem = os.path.splitext(_PACKED.sub("", os.fspath(path)))[0]
    names = (stem + suffix, stem + suffix.upper(), f"{stem}{suffix}.gz")
    return next(filter(os.path.isfile, names), None)


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only if the block ends without an error."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or a device cannot be replaced; a folder fails here with a clear cause.
            with open(path, "wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        scratch = target.with_name(f".{secrets.token_hex(8)}.part")
        try:
            with _removed_on_termination(scratch), open(scratch, "xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror or error}", file=path) from error


@contextmanager
def _removed_on_termination(scratch: Path) -> Iterator[None]:
    """SIGTERM would end the process without running any `finally`."""

    def terminate(*_: object) -> None:
        scratch.unlink(missing_ok=True)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    is_ours = (
        current_thread() is main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    with ExitStack() as stack:
        if is_ours:
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, terminate))
        yield


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A file written whole or not at all, and compressed if its name says so."""
    with replacing(path) as file:
        if packing := _PACKED.search(os.fspath(path)):
            with xopen(file, "wb", compresslevel=1, threads=0, format=packing[1].lower()) as packed:
                yield packed
        else:
            yield file


def write_text(path: PathLike, text: str) -> None:
    with writing(path) as stream:
        stream.write(text.encode())


def write_json(path: PathLike, document: object) -> None:
    """Indented JSON with each row of numbers on one line, so that diffs stay readable."""
    text = json.dumps(document, indent=1, allow_nan=False)
    write_text(path, _SCALAR_LIST.sub(_on_one_line, text) + "\n")


def _on_one_line(match: re.Match[str]) -> str:
    return "[" + " ".join(line.strip() for line in match[0].split("\n")[1:-1]) + "]"

"""Output files, written whole or not at all."""

import gzip
import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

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
            with open(scratch, "xb") as stream:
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
def writing(path: PathLike) -> Iterator[BinaryIO | gzip.GzipFile]:
    """A file written whole or not at all, and gzipped if its name ends in `.gz`."""
    with replacing(path) as file:
        if not os.fspath(path).lower().endswith(".gz"):
            yield file
            return
        # With no name and no time in it, the same content gives the same bytes.
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed:
            yield packed


def write_text(path: PathLike, text: str) -> None:
    with writing(path) as stream:
        stream.write(text.encode())


def write_json(path: PathLike, document: object) -> None:
    """Indented JSON with each row of numbers on one line, so that diffs stay readable."""
    text = json.dumps(document, indent=1, allow_nan=False)
    write_text(path, _SCALAR_LIST.sub(_on_one_line, text) + "\n")


def _on_one_line(match: re.Match[str]) -> str:
    return "[" + " ".join(line.strip() for line in match[0].split("\n")[1:-1]) + "]"

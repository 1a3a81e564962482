"""Standard output and error, which may be closed early, be full, or lack Greek letters."""

import io
import os
import sys

import click

from verified_spectral.common.errors import InputError


def spell_missing_letters() -> None:
    """From now on, a letter that a stream's encoding lacks is written as its escape."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def as_written(text: str) -> str:
    """`text` as standard output will show it, so that a table can measure it."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def write_line(text: str, *, err: bool = False) -> None:
    """A reader that leaves early, as `head` does, must not change the verdict's exit code."""
    try:
        click.echo(text, err=err)
    except OSError as error:
        # What is still buffered would fail again at exit.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), (sys.stderr if err else sys.stdout).fileno())
        if not (err or isinstance(error, BrokenPipeError)):
            raise InputError(f"cannot write it: {error.strerror}", file="standard output") from None

"""Standard output and error, which may be closed early, be full, or lack Greek letters."""

import codecs
import io
import os
import sys
import unicodedata

import click

from verified_spectral.common.errors import InputError

_SPELLED = "verified-spectral.spelled"
_SIGNS = {
    "≤": "<=",
    "≥": ">=",
    "−": "-",
    "′": "'",
    "‖": "||",
    "¼": "1/4",
    "×": "x",
    "…": "...",
    "Σ": "sum_",
}


def spell_missing_letters() -> None:
    """From now on, what a stream's encoding lacks is spelled out: γ becomes gamma."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_SPELLED)


def as_written(text: str) -> str:
    """`text` as standard output will show it, so that a table can measure it."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, _SPELLED).decode(encoding)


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


def _spelled(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


def _in_ascii(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    match unicodedata.name(character, "").split():
        case ["GREEK", case, "LETTER", name]:
            return name.capitalize() if case == "CAPITAL" else name.lower()
        case ["SUBSCRIPT", _] if character.isdigit():
            return f"_{unicodedata.digit(character)}"
    return ascii(character)[1:-1]


codecs.register_error(_SPELLED, _spelled)

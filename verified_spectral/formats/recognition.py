"""The table of file formats, and the one place that tells them apart."""

import re
from collections.abc import Callable
from enum import Enum
from itertools import islice

from verified_spectral.common.errors import InputError
from verified_spectral.formats.source import Source
from verified_spectral.formats.text import content_lines

Test = Callable[[Source], object]

_ORDER = "are the arguments in order?"


def _bytes(magic: bytes) -> Test:
    return lambda source: source.start.startswith(magic)


def _text(pattern: str) -> Test:
    return lambda source: re.search(pattern, source.head)


def _is_log(source: Source) -> bool:
    lines = source.head.casefold().split("\n", 200)[:200]
    return any({"observation", "action"} <= set(re.split(r'[\s,;|"]+', line)) for line in lines)


def _is_strings(source: Source) -> bool:
    """A few wrong lines do not hide a string file, so that its reader can name them."""
    header, *rows = [line.split() for _, line in islice(content_lines(source.head), 200)] or [[]]
    if not rows or not re.fullmatch(r"[1-9][0-9]{0,17} [1-9][0-9]*", " ".join(header)):
        return False
    if re.search(r"(?i)(\.(train|test)(\.gz)?|(pautomac|spice)[^/\\]*)$", source.name):
        return True
    fitting = sum(row[0] == str(len(row) - 1) for row in rows)
    if int(header[0]) == len(rows) and fitting:
        return True
    # Two columns of numbers fit whenever the first is 1.
    return 2 * fitting > len(rows) and any(len(row) != 2 for row in rows)


class Format(Enum):
    """What a format is called, its suffix, the test of its content, and advice if it is refused.

    The first row that fits a file is its format.
    """

    NPY = "a numpy array", None, _bytes(b"\x93NUMPY")
    NPZ = "a zip archive", None, _bytes(b"PK\x03\x04"), "unpack it, or save it as CSV"
    POLICY_GRAPH = "a policy graph", ".pg", None
    JSON = (
        "JSON, or a list in brackets",
        ".json",
        _text(r"""\A\s*(\{\s*["']|\[\[\d|\[[^\])\s,]*+[\s,][^\])]*+(?!\)))"""),
        f"{_ORDER} If so, write the symbols without brackets",
    )
    TRA = (
        "a chain from PRISM or Storm",
        ".tra",
        _text(r"(?i)\A\s*(#\s*Transitions\s*\(|(dtmc|ctmc|mdp|ma)[ \t]*\n\s*\d+ \d+ )"),
    )
    PAUTOMAC = "a PAutomaC model", None, _text(r"(?im)^[ \t]*I[ \t]*:[ \t]*(\(state\)|$)")
    POMDP = "a POMDP", ".pomdp", _text(r"(?m)^[ \t]*observations[ \t]*:")
    FASTQ = "FASTQ", None, _text(r"\A\s*@.*\n[A-Za-z]+\n\+"), "give one sequence as FASTA"
    FASTA = "FASTA", None, _text(r"\A\s*>")
    STRINGS = "a file of strings", None, _is_strings
    LOG = "a log of actions", None, _is_log
    TEXT = "plain text or a table", None, lambda _: True

    def __init__(
        self, title: str, suffix: str | None, test: Test | None, advice: str = _ORDER
    ) -> None:
        self.title, self.suffix, self.test, self.advice = title, suffix, test, advice

    def refusal(self, wanted: str) -> InputError:
        """The error for a file of this format where `wanted`, such as "a model", is expected."""
        return InputError(f"it is {self.title}, not {wanted}; {self.advice}")


def recognise(source: Source, *, by_suffix: bool) -> Format:
    """The file's format. Data go by content alone: `simulate` has written text under any name."""
    return next(
        row
        for row in Format
        if (by_suffix and source.suffix == row.suffix) or (row.test and row.test(source))
    )

"""The table of file formats, and the one place that tells them apart."""

import re
from collections.abc import Callable
from enum import Enum
from itertools import islice

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.formats.source import Source
from verified_spectral.formats.spreadsheet import Spreadsheet
from verified_spectral.formats.text import content_lines

Test = Callable[[Source], object]

_ORDER = "are the arguments in order?"


def _bytes(magic: bytes) -> Test:
    return lambda source: re.match(magic, source.start, re.DOTALL)


def _text(pattern: str) -> Test:
    return lambda source: re.search(pattern, source.head)


def _is_log(source: Source) -> bool:
    lines = source.head.casefold().split("\n", 200)[:200]
    return any({"observation", "action"} <= set(re.split(r'[\s,;|"]+', line)) for line in lines)


def is_labelled(words: list[str]) -> bool:
    """Whether a line of a string file has Abbadingo's form, `label length symbols…`."""
    return words[1:2] == [str(len(words) - 2)]


def _is_strings(source: Source) -> bool:
    """A few wrong lines do not hide a string file, so that its reader can name them."""
    header, *rows = [line.split() for _, line in islice(content_lines(source.head), 200)] or [[]]
    if not rows or not re.fullmatch(r"[1-9][0-9]{0,17} [1-9][0-9]*", " ".join(header)):
        return False
    if re.search(r"(?i)(\.(train|test)(\.gz)?|(pautomac|spice)[^/\\]*)$", source.name):
        return True
    fitting = sum(row[0] == str(len(row) - 1) or is_labelled(row) for row in rows)
    if int(header[0]) == len(rows) and fitting:
        return True
    # Two columns of numbers fit whenever the first is 1, and three whenever the second is.
    is_table = len(set(map(len, rows[:-1]))) <= 1 and len(rows[0]) <= 3
    return 2 * fitting > len(rows) and (not is_table or all(row[0] == "2" for row in rows))


class Format(Enum):
    """What a format is called, its suffixes, the test of its content, and advice if it is refused.

    The first row that fits a file is its format.
    """

    NPY = "a numpy array", None, _bytes(b"\x93NUMPY")
    WORKBOOK = "a spreadsheet", None, _bytes(rb"PK\x03\x04.{26}(\[Content_T|_rels/|docProps/|xl/)")
    OTHER_SHEET = (
        "an .xls or .ods spreadsheet",
        None,
        _bytes(rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}mimetype"),
        "save it as .xlsx or as CSV",
    )
    NPZ = (
        "a zip archive",
        None,
        _bytes(b"PK\x03\x04"),
        "unpack it; a trajectory goes in an .npy file",
    )
    BINARY = (
        "a pickle, or a Parquet, Feather, HDF5, MATLAB or R data file",
        None,
        _bytes(rb"\x80[\x02-\x05]|PAR1\x15|ARROW1\0|\x89HDF|MATLAB \d\.\d MAT|(RDX\d\n)?X\n\0"),
        "save it as CSV",
    )
    POLICY_GRAPH = "a policy graph", ".pg", None
    JANI = "a JANI model", ".jani", _text(r'\A\s*\{(?s:.*)"jani-version"\s*:')
    DRN = "a model in Storm's DRN format", ".drn", _text(r"\A(\s*+//.*\n)*+\s*@type:")
    PRISM = (
        "a PRISM program",
        ".prism .pm .sm .nm",
        _text(r"\A(?=(?s:.*)\n[ \t]*module[ \t]+\w)(?=(?s:.*);)(?s:.*)\bendmodule\b"),
    )
    JSON = (
        "JSON, or a list in brackets",
        ".json",
        _text(
            r"""\A\s*(\{\s*["']|\[\[\d|\[1\]\ |\[[^\])\s,]*+[\s,][^\])]*+(?!\))"""
            r"|\w*+\(([^(),]++,\s){6})"
        ),
        f"{_ORDER} If so, write the symbols without brackets, or save a table as CSV",
    )
    MATRIX_MARKET = "a Matrix Market file", ".mtx", _text(r"\A%%MatrixMarket")
    PRISM_COMBINED = (
        "PRISM's combined export (.pexp)",
        ".pexp",
        _text(r"\A# Transitions \((?s:.*?)\n# (States|Labels)"),
        "export the transitions and the labels to a .tra and a .lab file",
    )
    TRA = (
        "a chain from PRISM or Storm",
        ".tra",
        _text(r"(?i)\A\s*(#\s*Transitions\s*\(|(dtmc|ctmc|mdp|ma)[ \t]*\n\s*\d+ \d+ )"),
    )
    PAUTOMAC = "a PAutomaC model", None, _text(r"(?im)^[ \t]*I[ \t]*:[ \t]*(\(state\)|$)")
    POMDP = "a POMDP", ".pomdp", _text(r"(?m)^[ \t]*observations[ \t]*:")
    FASTQ = "FASTQ", None, _text(r"\A\s*@.*\n[A-Za-z]+\n\+"), "give one sequence as FASTA"
    FASTA = "FASTA", None, _text(r"\A(\s*+[;#].*\n)*+\s*>")
    SEQUENCE_RECORD = (
        "a GenBank, EMBL or alignment file",
        None,
        _text(r"\A\s*(LOCUS  |ID   \S+;|CLUSTAL |# STOCKHOLM |#NEXUS|##(gff-version|fileformat))"),
        "export one sequence as FASTA",
    )
    MARKUP = (
        "XML, HTML or ARFF",
        None,
        _text(r"(?im)\A\s*<(\?xml|!doctype|html|table)|^@relation "),
        "save it as CSV",
    )
    STRINGS = "a file of strings", None, _is_strings
    LOG = "a log of actions", None, _is_log
    TEXT = "plain text or a table", None, lambda _: True

    def __init__(
        self, title: str, suffixes: str | None, test: Test | None, advice: str = _ORDER
    ) -> None:
        self.title, self.test, self.advice = title, test, advice
        self.suffixes = (suffixes or "").split()

    def refusal(self, wanted: str) -> InputError:
        """The error for a file of this format where `wanted`, such as "a model", is expected."""
        return InputError(f"it is {self.title}, not {wanted}; {self.advice}")


def recognise(path: PathLike, *, is_data: bool) -> tuple[Source, Format]:
    """Opens a file and finds its format. A spreadsheet comes back as the table that it holds.

    Args:
        path: The file.
        is_data: If so, it may have any size, and only its content counts: `simulate` has written
            text under any name.
    """

    def format_of(source: Source) -> Format:
        suffix = "" if is_data else source.suffix
        return next(
            row for row in Format if suffix in row.suffixes or (row.test and row.test(source))
        )

    source = Source(path, streamed=is_data)
    if (found := format_of(source)) is Format.WORKBOOK:
        source = Spreadsheet(source)
        found = Format.LOG if _is_log(source) else Format.TEXT
    return source, found

"""Writing the cells of a CSV file, so that a spreadsheet shows each name as text."""

import re
from collections.abc import Iterable, Sequence

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike, suffix_of

# A spreadsheet runs a cell that starts so as a formula, and the reader of lists skips a comment.
# An apostrophe in front prevents both. A signed number needs none.
_NEEDS_GUARD = re.compile(r"(?![-+]?[\d.]+$)'*\s*[=+\-@#]")
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]')
_OTHER_FORMATS = re.findall(
    r"\S+",
    ".npy .npz .json .jsonl .xlsx .xls .ods .parquet .feather .pkl .pickle .h5 .hdf5 .mat .rds "
    ".zip .fa .fasta .fna .fastq",
)


def guarded(word: str) -> str:
    return f"'{word}" if _NEEDS_GUARD.match(word) else word


def unguarded(cell: str) -> str:
    return cell[1:] if re.match(r"'+\s*[=+\-@#]", cell) else cell


def delimiter_for(path: PathLike) -> str:
    """The delimiter of a table to be written. A name that promises no text is refused."""
    if (suffix := suffix_of(path)) in _OTHER_FORMATS:
        raise InputError(
            f"cannot write this as {suffix}; write a .csv file or a .txt file", file=path
        )
    return "\t" if suffix == ".tsv" else ","


def csv_text(rows: Iterable[Sequence[str | float]], delimiter: str = ",") -> str:
    return "".join(delimiter.join(map(csv_cell, row)) + "\n" for row in rows)


def csv_cell(value: str | float, *, quote: bool = False) -> str:
    if not isinstance(value, str):
        return repr(value)
    text = guarded(value)
    return '"' + text.replace('"', '""') + '"' if quote or _NEEDS_QUOTES.search(text) else text

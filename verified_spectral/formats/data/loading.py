"""Opening a data file, whatever its format."""

from collections.abc import Sequence

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.formats.data.array_trajectory import read_array
from verified_spectral.formats.data.columns import read_columns
from verified_spectral.formats.data.layout import SYMBOL_MODES, Layout, find_layout
from verified_spectral.formats.data.sequences import StringsFile, TrajectoryFile
from verified_spectral.formats.data.strings import read_strings
from verified_spectral.formats.data.symbols import Vocabulary
from verified_spectral.formats.options import chosen
from verified_spectral.formats.recognition import Format, recognise
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import Table
from verified_spectral.formats.text import listed, naming

__all__ = ["StringsFile", "TrajectoryFile", "open_data"]


def open_data(
    path: PathLike, *, alphabet: Sequence[str] | None = None, symbols: str = "auto"
) -> TrajectoryFile | StringsFile:
    """Checks the whole file, so that every fault and notice comes before any result.

    Args:
        path: A file of one trajectory, or of strings.
        alphabet: The symbols; by default, the sorted set of those that occur.
        symbols: "words" for separated symbols or one a line, and "characters" for symbols that
            are run together; either rules out a string file.
    """
    if symbols not in SYMBOL_MODES:
        raise InputError(f"expected one of {listed(SYMBOL_MODES)}", place="symbols")
    with naming(path):
        source, found = recognise(path, is_data=True)
        is_text = found not in (Format.NPY, Format.NPZ, Format.OTHER_SHEET, Format.BINARY)
        is_chosen = symbols != "auto" or chosen().names_columns
        if is_text and (is_chosen or _starts_with_symbol(source, alphabet)):
            found = Format.TEXT
        if found is Format.NPY and not chosen().names_columns:
            return read_array(source, alphabet)
        if found is Format.STRINGS:
            return read_strings(source, alphabet)
        if found not in (Format.TEXT, Format.FASTA):
            raise found.refusal("a table" if chosen().names_columns else "a trajectory")
        is_fasta = found is Format.FASTA
        layout = Layout("fasta") if is_fasta else find_layout(source, Vocabulary(alphabet), symbols)
        if isinstance(layout, Table):
            return read_columns(layout, alphabet)
        from verified_spectral.formats.data.trajectory import read_trajectory  # loads numba

        return read_trajectory(source, alphabet, layout)


def _starts_with_symbol(source: Source, alphabet: Sequence[str] | None) -> bool:
    """A model's own symbols may be marks, such as > or [, with which other formats begin."""
    return any(s[0] in "<>[{@%;" and source.head.lstrip().startswith(s) for s in alphabet or ())

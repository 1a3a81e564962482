"""Opening a data file, whatever its format."""

from collections.abc import Sequence

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.formats.data.array_trajectory import read_array
from verified_spectral.formats.data.layout import SYMBOL_MODES, Layout, find_layout
from verified_spectral.formats.data.sequences import StringsFile, TrajectoryFile
from verified_spectral.formats.data.strings import read_strings
from verified_spectral.formats.data.symbols import Vocabulary
from verified_spectral.formats.recognition import Format, recognise
from verified_spectral.formats.source import Source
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
        source = Source(path, streamed=True)
        found = recognise(source, by_suffix=False)
        if found is Format.NPY:
            return read_array(source, alphabet)
        if found is Format.STRINGS and symbols == "auto":
            return read_strings(source, alphabet)
        if found is not Format.NPZ and (symbols != "auto" or _starts_with_symbol(source, alphabet)):
            found = Format.TEXT
        if found not in (Format.TEXT, Format.FASTA):
            raise found.refusal("a trajectory")
        from verified_spectral.formats.data.trajectory import read_trajectory  # loads numba

        if found is Format.FASTA:
            return read_trajectory(source, alphabet, Layout(as_characters=True, is_fasta=True))
        layout = find_layout(source.head, Vocabulary(alphabet), symbols)
        return read_trajectory(source, alphabet, layout)


def _starts_with_symbol(source: Source, alphabet: Sequence[str] | None) -> bool:
    """A model's own symbols may be marks, such as > or [, with which other formats begin."""
    return any(not s[0].isalnum() and source.head.lstrip().startswith(s) for s in alphabet or ())

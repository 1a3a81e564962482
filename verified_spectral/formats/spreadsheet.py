"""Excel workbooks and data frames, which are read as the CSV text that they would save."""

import csv
import io
import warnings
import zipfile
from typing import Any

from verified_spectral.common.errors import InputError
from verified_spectral.formats.source import Source, require_small, whole
from verified_spectral.formats.text import listed


class Frame(Source):
    """A data frame of pandas, with its header and its index."""

    delimiter, suffix, _named, _is_whole = ",", ".csv", "utf-8", True

    def __init__(self, frame: Any) -> None:
        self.name, self.start = "the data frame", frame.to_csv().encode()


def is_frame(source: object) -> bool:
    return hasattr(source, "to_csv") and hasattr(source, "columns")


class Spreadsheet(Source):
    """The first sheet that holds anything. A formula counts as the value that was saved with it."""

    delimiter, suffix, _named, _is_whole = ",", ".csv", "utf-8", True

    def __init__(self, workbook: Source) -> None:
        from openpyxl import load_workbook  # slow to import

        self.name = workbook.name
        text = io.StringIO()
        with workbook.opened() as stream, warnings.catch_warnings(action="ignore"):
            content = io.BytesIO(whole(stream))
            require_small(sum(member.file_size for member in zipfile.ZipFile(content).infolist()))
            sheets = load_workbook(content, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()
            sizes = {s: sum(len(row) - row.count(None) for row in s.values) for s in sheets}
            filled = [sheet for sheet in sheets if sizes[sheet]]
            self._sheets = [sheet.title for sheet in filled]
            # A small first sheet may be a cover, with the data behind it.
            if filled and sizes[filled[0]] < max(sizes.values()):
                cause = f"any of its sheets {listed(self._sheets)} may be meant; save one as CSV"
                raise InputError(cause)
            for row in filled[0].values if filled else ():
                csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerow(row)
                require_small(text.tell())
        self.start = text.getvalue().encode()

    @property
    def notices(self) -> list[str]:
        notice = f"Read only the first of the sheets {listed(self._sheets)}."
        return [notice] if len(self._sheets) > 1 else []

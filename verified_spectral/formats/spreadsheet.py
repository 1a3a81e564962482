"""Excel workbooks, which are read as the CSV text of their first sheet that holds anything."""

import csv
import io
import warnings
import zipfile

from verified_spectral.formats.source import Source, require_small, whole
from verified_spectral.formats.text import listed


class Spreadsheet(Source):
    """A line is a row of the sheet. A formula counts as the value that was saved with it."""

    delimiter = ","

    def __init__(self, workbook: Source) -> None:
        from openpyxl import load_workbook  # slow to import

        self.name, self.suffix, self._named, self._is_whole = workbook.name, ".csv", "utf-8", True
        text = io.StringIO()
        with workbook.opened() as stream, warnings.catch_warnings(action="ignore"):
            content = io.BytesIO(whole(stream))
            require_small(sum(member.file_size for member in zipfile.ZipFile(content).infolist()))
            sheets = load_workbook(content, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()
            filled = [sheet for sheet in sheets if any(set(row) - {None} for row in sheet.values)]
            for row in filled[0].values if filled else ():
                csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerow(row)
                require_small(text.tell())
        self.start, self._sheets = text.getvalue().encode(), [sheet.title for sheet in filled]

    @property
    def notices(self) -> list[str]:
        notice = f"Read only the first of the sheets {listed(self._sheets)}."
        return [notice] if len(self._sheets) > 1 else []

"""A workbook's sheet as CSV, so that titles, headers and totals are found as in any other file."""

import csv
import io
import re
import zipfile
from contextlib import suppress
from datetime import timedelta
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from trees_service.protocol import limits
from trees_service.protocol.digits import tidy
from trees_service.protocol.errors import InvalidTable, LimitExceeded, quoted, suggestion
from trees_service.table.ingest.reading.table import folded, listed

_EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_MOST_CELLS = 2 * limits.TABLE_CELLS  # empty ones included


def sheet_as_csv(data: bytes, asked: str | None, name: str) -> tuple[bytes, list[str]]:
    """By its name or number; or the first that holds anything, with a note if there are others."""
    _check_extent(data, name)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        titles = shown if asked is None else [_title(book.sheet_names, asked, name)]
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
        sheet = next((sheet for sheet in sheets if sheet.height), None)
        if sheet is None:
            raise InvalidTable(f"{name} is empty" + " on that sheet" * (asked is not None) + ".")
        text = io.StringIO("\n" * (sheet.start or (0, 0))[0])  # so that lines are the sheet's rows
        text.seek(0, io.SEEK_END)
        csv.writer(text).writerows(map(_cell, row) for row in sheet.to_python())
    except CalamineError as error:
        problem = f"{name} is no workbook that can be read ({error}). Save the table as CSV."
        raise InvalidTable(problem) from None
    others = [title for title in shown if title != sheet.name and asked is None]
    note = f"The sheet {quoted(sheet.name)} was read, not {listed(others, 5)} (--sheet)."
    return text.getvalue().encode(), [note] * bool(others)


def _title(titles: list[str], asked: str, name: str) -> str:
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    if title := (numbered | {folded(title): title for title in titles}).get(folded(asked)):
        return title
    hint = suggestion(asked, titles) or f" It has {listed(titles)}."
    raise InvalidTable(f"{name} has no sheet {quoted(asked)}.{hint}")


def _cell(cell: Any) -> Any:
    cell = cell.total_seconds() if isinstance(cell, timedelta) else cell
    return tidy(cell) if isinstance(cell, float) else cell


def _check_extent(data: bytes, name: str) -> None:
    """The reader holds a sheet's whole rectangle, and ends the process if that does not fit."""
    with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > 2 * limits.FILE_BYTES:
            raise LimitExceeded(f"{name} unpacks to over 1 GiB. Save the table as CSV.")
        for entry in archive.namelist():
            with archive.open(entry) as part:
                extent = _EXTENT.search(part.read(4096))
            if extent:
                letters = enumerate(reversed(extent[1]))
                columns = sum((letter - ord("@")) * 26**place for place, letter in letters)
                if columns * int(extent[2]) > _MOST_CELLS:
                    corner = (extent[1] + extent[2]).decode()
                    raise LimitExceeded(
                        f"A sheet of {name} reaches to cell {corner}, past the limit of "
                        f"{_MOST_CELLS:,} cells. Delete the cells far out, or save it as CSV."
                    )

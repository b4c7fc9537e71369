"""Tables that come as CSV text. Arrow cuts the cells and reads the plain numbers.

Arrays leave Arrow through their buffers, because its own conversions import pandas.
"""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as arrow
import pyarrow.compute as arrow_compute
import pyarrow.csv as arrow_csv

from trees_service.protocol.errors import InvalidTable
from trees_service.table.arrays import Floats, Integers
from trees_service.table.reading.layout import Layout, find_layout, records
from trees_service.table.reading.table import MISSING_WORDS, Column, Table, check_names, check_size

_BLOCK_BYTES = 1 << 20  # small enough to stay in the cache
_GLANCE = 16  # cells tried as numbers before all are, because failing on many is slow


def read_csv(
    text: str, delimiter: str | None, missing: Sequence[str], threads: int | None = None
) -> Table:
    """`missing` are the request's own words for a missing cell."""
    text = text.removeprefix("\ufeff")
    if "\0" in text[:1000]:
        raise InvalidTable("The table holds NUL characters, so it is not CSV text.", "/table")
    delimiter, header = layout = find_layout(text, delimiter)
    names = [cell.strip() or f"column {number}" for number, cell in enumerate(header.cells, 1)]
    check_names(names)
    body = _tidied(text[header.end - 1 :].encode(), delimiter.encode())
    if header.end == len(text) or body.isspace():
        raise InvalidTable("The table has a header but no rows.", "/table")
    # Arrow has one pool for the whole process, so it is all its threads or none.
    cells = _cut(body, text, layout, (threads or arrow.cpu_count()) >= arrow.cpu_count())

    def place(row: int) -> str:
        below = (record for record in records(text, layout.delimiter) if record.line > header.line)
        record = next(islice(below, row, None), None)
        return f"row {row + 1}" + (f" (line {record.line})" if record else "")

    gap = _gap_pattern(missing)
    columns = [_CsvColumn(name, column, gap) for name, column in zip(names, cells.columns)]
    return Table(columns, cells.num_rows, place, delimiter)


def _gap_pattern(missing: Sequence[str]) -> str:
    """Matches the short words for a missing cell. Any other has its column read word by word."""
    words = [word for word in (*MISSING_WORDS, *missing) if word.isascii() and len(word) <= 20]
    return f"(?i)^ *(?:{'|'.join(map(re.escape, words))}) *$"


def _tidied(body: bytes, delimiter: bytes) -> bytes:
    """Without rows of empty cells, and without the padding around quotes that Arrow would keep.

    `body` starts with the last character of the header's line ending.
    """
    between = re.escape(delimiter)
    if body.startswith(b"\r"):
        body = body.replace(b"\r", b"\n")
    blank = rb'(?:[ \t%s]|"")++\r?(?=\n|\Z)' % between
    # A pattern that starts with a literal is found far faster than one that starts with ^.
    body = re.sub(rb"\n" + blank, b"\n", body)
    if b'"' in body and b' "' in body:
        # Not before a doubled quote, which lies inside a cell, unless it is a whole empty cell.
        body = re.sub(rb'(%s|\n) +"(?!"[^%s\r\n ])' % (between, between), rb'\1"', body)
    return body


def _cut(body: bytes, text: str, layout: Layout, threaded: bool) -> Any:
    """An Arrow table of strings, null where a cell is empty."""
    has_quotes, width = b'"' in body, len(layout.header.cells)
    body = body if body.endswith(b"\n") else body + b"\n"
    try:
        try:
            cells = _strings(body, width, layout.delimiter, has_quotes, _BLOCK_BYTES, threaded)
        except arrow.ArrowInvalid:  # perhaps a row is longer than a block
            cells = _strings(body, width, layout.delimiter, has_quotes, len(body) + 1, False)
    except arrow.ArrowInvalid as error:
        _name_the_fault(text, layout)
        raise InvalidTable(f"The table is not valid CSV: {str(error)[:200]}", "/table") from None
    check_size(cells.num_rows, width)
    # A quote that is never closed swallows the rows after it, and Arrow does not mind.
    if has_quotes and any(_characters_in(column, "\n") for column in cells.columns):
        _name_the_fault(text, layout)
    return cells


def _strings(
    body: bytes, width: int, delimiter: str, has_quotes: bool, block: int, threaded: bool
) -> Any:
    keys = [str(number) for number in range(width)]
    return arrow_csv.read_csv(
        arrow.py_buffer(body),
        arrow_csv.ReadOptions(
            column_names=keys, use_threads=threaded and len(body) > block, block_size=block
        ),
        arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=has_quotes),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(keys, arrow.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


def _characters_in(column: Any, characters: str) -> str:
    """Those of the ASCII `characters` that occur in any cell."""
    chunks = [chunk.buffers()[2].to_pybytes() for chunk in column.chunks]
    return "".join(c for c in characters if any(ord(c) in chunk for chunk in chunks))


def _name_the_fault(text: str, layout: Layout) -> None:
    """Raise for the first row that is ragged or badly quoted, if there is one."""
    delimiter, header = layout
    unpadded = re.sub(rf'" +(?=[{re.escape(delimiter)}\r\n])', '"', text[header.end :])
    # Blank lines stand in for the title and the header, so that line numbers stay true.
    above = "\n" * len(text[: header.end].splitlines())
    for record in records(above + unpadded, delimiter, strict=True):
        if len(record.cells) != len(header.cells):
            raise InvalidTable(
                f"Ragged row: line {record.line} has {len(record.cells)} cells, "
                f"but the header on line {header.line} has {len(header.cells)}.",
                "/table",
            )


class _CsvColumn(Column):
    def __init__(self, name: str, cells: Any, gap: str) -> None:
        super().__init__(name)
        self._cells = cells
        self._gap = gap
        self._numbers: tuple[Floats | None, str] | None = None

    def plain_numbers(self) -> tuple[Floats | None, str]:
        if self._numbers is None:
            self._numbers = self._converted()
        return self._numbers

    def _converted(self) -> tuple[Floats | None, str]:
        numbers, mark = _as_numbers(self._cells)
        if (
            numbers is None
            and _as_numbers(self._without_gaps(self._cells[:_GLANCE]))[0] is not None
        ):
            return _as_numbers(self._without_gaps(self._cells))
        return numbers, mark

    def _without_gaps(self, cells: Any) -> Any:
        """With null in place of the words for a missing cell."""
        is_gap = arrow_compute.match_substring_regex(cells, self._gap)
        return arrow_compute.if_else(is_gap, arrow.nulls(len(cells), arrow.string()), cells)

    def distinct(self, rows: slice = slice(None)) -> tuple[Integers, list[Any]]:
        encoded = self._cells[rows].combine_chunks().dictionary_encode()
        cells = [*encoded.dictionary.to_pylist(), None]
        return _with_nulls_as(len(cells) - 1, encoded.indices, np.int32).astype(np.int64), cells


def _as_numbers(cells: Any) -> tuple[Floats | None, str]:
    def converted(part: Any) -> Any:
        if "," in marks:
            part = arrow_compute.replace_substring(part, ",", ".")
        if " " in marks:
            part = arrow_compute.ascii_trim_whitespace(part)
        return part.cast(arrow.float64())

    marks = _characters_in(cells, "., ")
    if marks.startswith(".,"):
        return None, ""
    try:
        converted(cells[:_GLANCE])
        numbers = converted(cells).combine_chunks()
    except arrow.ArrowInvalid:
        return None, ""
    return _with_nulls_as(np.nan, numbers, np.float64), marks.strip()


def _with_nulls_as(filler: float, array: Any, kind: type) -> Any:
    validity, data = array.buffers()
    span = slice(array.offset, array.offset + len(array))
    values: Any = np.frombuffer(data, kind, span.stop)[span]
    if not array.null_count:
        return values
    return np.where(
        np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[span], values, filler
    )

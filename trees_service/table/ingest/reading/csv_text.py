"""Tables that come as CSV in UTF-8. Arrow cuts the cells, and keeps them as text."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice, takewhile
from typing import Any

import numpy as np
import pyarrow as arrow
import pyarrow.compute as compute
import pyarrow.csv as arrow_csv

from trees_service.protocol.errors import InvalidTable
from trees_service.table.arrays import Flags
from trees_service.table.contract.requests import TableSource
from trees_service.table.ingest.reading import buffers
from trees_service.table.ingest.reading.layout import Layout, find_layout
from trees_service.table.ingest.reading.records import QUOTE_ADVICE, Record, records, unclosed_quote
from trees_service.table.ingest.reading.table import Column, RawTable, check_size

_BLOCK_BYTES = 1 << 22
_EMPTY_ROWS_EACH = 3  # for each row of the limit; a spreadsheet may export a million
_LINE_BREAKS = re.compile(r"[\r\n]+")


def read_csv(data: bytes, source: TableSource, missing: Collection[str]) -> RawTable:
    """`missing` are the folded words for a missing cell."""
    if b"\0" in data[:1000]:
        problem = "The table holds NUL characters, so it is not CSV text."
        raise InvalidTable(problem, "/table", advice="If it is a UTF-16 file, set {encoding}.")
    layout = find_layout(data, source, missing)
    # Blank lines at the very end are no rows, nor is the Ctrl-Z that old programs put there.
    tail = data[-4096:]
    end = len(data) - len(tail) + len(tail.rstrip(b"\r\n\x1a"))
    end += data[end : end + 1] in (b"\r", b"\n")
    cut, is_padded = None, _has_padded_quotes(data, layout)
    layout = layout._replace(dialect=layout.dialect._replace(skips_padding=is_padded))
    if not is_padded:
        cut = _cut(memoryview(data)[layout.start : end], layout, b'"' in data, _BLOCK_BYTES)
    if cut is None:
        body, longest = _rewritten(data, layout, end)
        cut = _cut(body, layout, True, max(_BLOCK_BYTES, 2 * longest))
    if cut is None or not cut[0].num_rows:
        raise InvalidTable("The table has a header but no rows.", "/table")
    cells, is_empty = cut
    if b'"' in data and _may_swallow_rows(cells, data, layout):
        _check_quotes(data, layout, source.quotes is None)

    columns = list(map(Column, layout.names, cells.columns))
    table = RawTable(columns, partial(_place, data, layout), layout.dialect.delimiter)
    table.empty_rows, table.notes = is_empty.nonzero()[0].tolist(), layout.notes
    _refuse_repeated_header(table)
    return table


def _refuse_repeated_header(table: RawTable) -> None:
    same = np.ones(table.rows, np.bool_) if len(table.columns) > 1 else np.zeros(1, np.bool_)
    for column in table.columns:
        if not same.any():
            return
        name = buffers.texts([column.name]).cast("string")
        same &= buffers.flags_of(compute.equal(column.cells, name[0]))
    if same.any() and not table.columns[0].name.isdigit():
        problem = f"The header comes again in {table.place(int(same.argmax()))}"
        raise InvalidTable(f"{problem}, as if files were joined. Remove that line.", "/table")


def _rows(data: bytes, layout: Layout, strict: bool = False) -> Iterator[Record]:
    return records(data, layout.dialect, layout.start, layout.first_line, strict)


def _place(data: bytes, layout: Layout, row: int) -> str:
    filled = (record for record in _rows(data, layout) if not record.is_blank)
    record = next(islice(filled, row, None), None)
    return f"row {row + 1}" + (f" (line {record.line})" if record else "")


def _cut(body: Any, layout: Layout, has_quotes: bool, block: int) -> tuple[Any, Flags] | None:
    """The rows that hold anything, and which of all were empty; None if Arrow cannot cut them."""
    keys, dialect = [str(number) for number in range(len(layout.names))], layout.dialect
    batches, empty, rows, seen = [], [], 0, 0
    try:
        for batch in arrow_csv.open_csv(
            arrow.py_buffer(body),
            arrow_csv.ReadOptions(column_names=keys, block_size=block, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.has_quotes and '"',
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(keys, arrow.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        ):
            empty.append(is_empty := _empty_rows(batch))
            batches.append(batch.filter(buffers.mask(~is_empty)) if is_empty.any() else batch)
            rows, seen = rows + batches[-1].num_rows, seen + batch.num_rows
            check_size(rows, len(keys))
            check_size(seen // _EMPTY_ROWS_EACH, 1)
    except arrow.ArrowInvalid:
        return None
    return (arrow.Table.from_batches(batches), np.concatenate(empty)) if batches else None


def _empty_rows(batch: Any) -> Flags:
    is_empty = np.ones(batch.num_rows, np.bool_)
    for column in batch.itercolumns():
        is_empty &= buffers.flags_of(compute.utf8_is_space(column), filler=True)
        if not is_empty.any():
            break
    return is_empty


def _has_padded_quotes(data: bytes, layout: Layout) -> bool:
    """Whether a space may come before an opening quote, which Arrow would then keep in the cell."""
    if not (layout.dialect.has_quotes and b'"' in data and b' "' in data):
        return False
    between = re.escape(layout.dialect.delimiter.encode())
    # Not before a doubled quote, which lies inside a cell, unless it is a whole empty cell.
    return bool(re.search(rb'[%s\r\n] +"(?!"[^%s\r\n ])' % (between, between), data))


def _rewritten(data: bytes, layout: Layout, end: int) -> tuple[memoryview, int]:
    """The rows as plain CSV, and the longest's bytes. Only empty cells may be lacking or extra."""
    width, longest, dialect = len(layout.names), 0, layout.dialect
    text = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    quoting: dict[str, Any] = (
        {} if dialect.has_quotes else {"quoting": csv.QUOTE_NONE, "quotechar": None}
    )
    writer = csv.writer(text, delimiter=dialect.delimiter, **quoting)
    for count, record in enumerate(takewhile(lambda row: row.start < end, _rows(data, layout))):
        cells = [" "] * width if record.is_blank else record.cells
        if len(cells) < width or "".join(cells[width:]).strip():
            raise _ragged(record, layout)
        writer.writerow(cells[:width])
        longest = max(longest, record.end - record.start)
        if not count % 10_000:
            check_size(count // _EMPTY_ROWS_EACH, width)
    body: Any = text.detach()
    return body.getbuffer(), longest


def _ragged(record: Record, layout: Layout) -> InvalidTable:
    if any("\n" in cell or "\r" in cell for cell in record.cells):
        return unclosed_quote(record.line)
    problem = f"Ragged row: line {record.line} has {len(record.cells)} cells"
    advice = "Correct that line; or if the table starts elsewhere, set {skipLines} or {delimiter}."
    return InvalidTable(
        f"{problem}, but the table has {len(layout.names)}.", "/table", advice=advice
    )


def _may_swallow_rows(cells: Any, data: bytes, layout: Layout) -> bool:
    """Whether cells span lines, and a quote lacks its pair or many such lines look like rows."""
    spanning = [column for column in cells.columns if buffers.holds(column, b"\r\n")]
    if not spanning or data.count(b'"') % 2:
        return bool(spanning)

    def counts(text: str) -> Any:
        found = (compute.count_substring(column, text) for column in spanning)
        return np.concatenate([buffers.numbers_of(one, np.int32, 0) for one in found])

    breaks = np.maximum(counts("\n"), counts("\r"))
    are_rows = 2 * counts(layout.dialect.delimiter) > breaks * (len(layout.names) - 1)
    return bool(2 * breaks[are_rows].sum() > breaks.sum())


def _check_quotes(data: bytes, layout: Layout, may_be_stray: bool) -> None:
    """For cells that span lines: raise if a quote is open, or most such lines look like rows."""
    delimiter, gaps = layout.dialect.delimiter, len(layout.names) - 1
    spanned, swallowed, first = 0, 0, None
    for record in _rows(data, layout, strict=True):
        for cell in record.cells:
            if breaks := len(_LINE_BREAKS.findall(cell)) if "\n" in cell or "\r" in cell else 0:
                spanned += breaks
                if gaps and cell.count(delimiter) == breaks * gaps:
                    swallowed, first = swallowed + breaks, first or (record.line, breaks)
    if may_be_stray and first and 2 * swallowed > spanned:
        problem = f"A quote on line {first[0]} takes {first[1]:,} more lines into one cell"
        advice = QUOTE_ADVICE + " If the cell is meant, give {yesQuotes}."
        raise InvalidTable(f"{problem}, though they look like rows.", "/table", advice=advice)

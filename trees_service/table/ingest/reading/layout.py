"""Where the table is in a CSV file: its delimiter, its header and its first row."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Collection
from itertools import islice, pairwise
from typing import NamedTuple

from trees_service.protocol.errors import InvalidTable, LimitExceeded, quoted
from trees_service.table.contract.requests import TableSource
from trees_service.table.ingest.reading.records import LINE, Dialect, Record, TooWide, records
from trees_service.table.ingest.reading.table import check_names, folded

_DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}
_SAMPLE_RECORDS = 40
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*$")
_EXCEL_HINT = re.compile(rb'"?sep=([\t;,|])"?[ \t,;]*(?:\r\n|\r|\n)')


class Layout(NamedTuple):
    dialect: Dialect
    names: list[str]
    start: int  # of the rows, in bytes
    first_line: int
    notes: list[str]


def find_layout(data: bytes, source: TableSource, missing: Collection[str]) -> Layout:
    """`missing` are the folded words for a missing cell."""
    start, line, delimiter = len(BOM_UTF8) * data.startswith(BOM_UTF8), 1, source.delimiter
    if hint := _EXCEL_HINT.match(data, start):
        delimiter = delimiter or hint[1].decode()
    for skipped in islice(LINE.finditer(data, start), source.skip_lines or bool(hint)):
        start, line = skipped.end(), line + 1
    is_placed = source.skip_lines is not None or source.header is False
    dialect, sample, top = _best_dialect(
        data, start, line, delimiter, source.quotes is not False, missing, is_placed
    )
    (first, *rows), notes = sample[top:], []
    if top:
        notes.append(f"The header was found on line {first.line}; the text above it is not read.")
    if source.header is False:
        names = [str(number) for number in range(1, len(first.cells) + 1)]
        check_names(names)
        return Layout(dialect, names, first.start, first.line, notes)
    if source.header is None:
        _refuse_doubtful_header(first, rows, missing)
    cells = _aligned(first.cells, rows, data)
    if len(cells) > len(first.cells) and not cells[0]:
        notes.append("Each row starts with a name that the header lacks, as R writes them.")
    names = [cell.strip() or f"column {number}" for number, cell in enumerate(cells, 1)]
    check_names(names, f"Rename one, or give {{noHeader}} and {{skipLines}} {first.line}.")
    below = first.line + len(LINE.findall(data, first.start, first.end))
    return Layout(dialect, names, first.end, below, notes)


def _best_dialect(
    data: bytes,
    start: int,
    line: int,
    delimiter: str | None,
    has_quotes: bool,
    missing: Collection[str],
    is_placed: bool,
) -> tuple[Dialect, list[Record], int]:
    """The one under which most of the first records agree; those; and the header's place."""
    scored, faults = [], []
    possible = [m for m in _DELIMITERS if m in ",;" or data.find(m.encode(), 0, 1 << 20) >= 0]
    for candidate in [delimiter] if delimiter else possible:
        dialect = Dialect(candidate, has_quotes)
        filled = (one for one in records(data, dialect, start, line) if not one.is_blank)
        try:
            sample = list(islice(filled, _SAMPLE_RECORDS))
        except (InvalidTable, LimitExceeded) as fault:
            faults.append(fault)
            continue
        if sample:
            top = 0 if is_placed else _header_place(sample, missing)
            width = len(sample[top].cells)
            agreeing = sum(len(record.cells) == width for record in sample)
            # Commas also occur in names and numbers, so on a tie another delimiter is the real one.
            scored.append(((width > 1, agreeing, candidate != ",", width), (dialect, sample, top)))
    if faults and not any(score[0] for score, _ in scored):
        # Under the wrong delimiter, a line that is too wide looks like one long cell.
        raise next((fault for fault in faults if isinstance(fault, TooWide)), faults[0])
    if not scored:
        raise InvalidTable("The table is empty.", "/table")
    (score, best), *others = sorted(scored, key=lambda entry: entry[0], reverse=True)
    if score[0] and others and others[0][0] == score:
        names = (_DELIMITERS[found[0].delimiter] for found in (best, others[0][1]))
        message = "The table reads equally well with {} or {} between cells."
        raise InvalidTable(message.format(*names), "/table", advice="Set {delimiter}.")
    return best


def _header_place(sample: list[Record], missing: Collection[str]) -> int:
    """Of the first record that is not a title or a note above the table."""

    def has_value(cells: list[str]) -> bool:
        return any(_NUMBER.match(cell) or (cell and folded(cell) in missing) for cell in cells)

    # A spreadsheet pads every row to the widest, which a note at the side may be.
    lines = ["\0".join(map(str.strip, one.cells)).rstrip("\0").split("\0") for one in sample]
    widths = Counter(len(cells) for cells in lines if len(cells) > 1)
    width = max(widths, key=lambda cells: (widths[cells], cells), default=1)
    # The plainest sign: a full row of words, with values below it and only less full rows above.
    for place, (cells, below) in enumerate(pairwise(lines[: _SAMPLE_RECORDS // 2])):
        is_full = len(cells) >= width and all(cells)
        if has_value(cells) and (is_full or len(cells) == width > 3):
            break
        if is_full and has_value(below):
            return place
        if is_full and width > 1:
            break
    # Or else the first that is not nearly empty; a header may leave a name or two blank.
    for place, (cells, below) in enumerate(pairwise(lines)):
        filled = sum(map(bool, cells))
        is_title = (filled == 1 and len(cells) != 2) or 2 * filled < width
        # One name above rows that are all numbers: a single column with decimal commas.
        is_lone = len(sample[place].cells) == 1 and all(map(_NUMBER.match, below))
        if width == 1 or is_lone or not is_title:
            return place
    return 0


def _refuse_doubtful_header(header: Record, rows: list[Record], missing: Collection[str]) -> None:
    """If it looks like a row, or the first row looks like a second header."""
    table = [row.cells for row in rows if len(row.cells) == len(header.cells)]
    columns = [[folded(cell) for cell in cells] for cells in zip(header.cells, *table)]
    numbers = [name for name, *_ in columns if _NUMBER.match(name)]
    steps = {
        int(b) - int(a) for a, b in pairwise(numbers) if f"{a}{b}".isdigit() and len(a + b) < 20
    }
    is_series = (
        len(numbers) > 1 and all(map(str.isdigit, numbers)) and len(steps) == 1 and min(steps) > 0
    )
    is_cell = [name in numbers or name in missing or name in below for name, *below in columns]
    has_fraction = any(not name.isdigit() for name in numbers)
    is_repeated = header.cells in table and not numbers  # as in files that were joined
    if table and not (is_series or is_repeated) and sum(is_cell) >= len(columns) - has_fraction:
        problem = f"Line {header.line} looks like a row of data, not a header."
        advice = "Give {noHeader}, and the columns are named 1, 2, …; or if it is one, {yesHeader}."
        raise InvalidTable(problem, "/table", advice=advice)

    def is_heading(cell: str, below: list[str]) -> bool:
        return cell not in missing and cell not in below and any(map(str.isalpha, cell))

    headings = [
        is_heading(column[1], column[2:])
        for column in columns
        if (known := [cell for cell in column[2:] if cell not in missing])
        and len(known) >= 3
        and all(map(_NUMBER.match, known))
    ]
    if len(headings) > 1 and all(headings):
        shown = ", ".join(quoted(cell, 30) for cell in rows[0].cells[:3])
        problem = f"Line {rows[0].line} looks like a second header: {shown}."
        advice = (
            f"Remove it; or give {{skipLines}} {rows[0].line - 1} to name the columns by it; "
            "or if it is a row, {yesHeader}."
        )
        raise InvalidTable(problem, "/table", advice=advice)


def _aligned(header: list[str], rows: list[Record], data: bytes) -> list[str]:
    """The header, if the rows all have one cell more or fewer for a reason that is plain."""
    widths = {len(row.cells) - len(header) for row in rows}
    if widths == {-1} and not header[-1].strip():
        return header[:-1]
    if widths != {1} or not any(row.cells[-1].strip() for row in rows):
        return header
    names = [row.cells[0] for row in rows]
    is_quoted = data.startswith(b'"', rows[0].start)
    is_counting = names == [str(number) for number in range(1, len(rows) + 1)]
    are_names = len(rows) > 1 and (is_counting or not any(map(_NUMBER.match, names)))
    return ["", *header] if len(set(names)) == len(rows) and (is_quoted or are_names) else header

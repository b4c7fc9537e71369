"""Where the table is in a CSV text: its delimiter, its header, and the line of each row."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidTable, LimitExceeded

DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}
_SAMPLE_RECORDS = 40
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*$")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[ \t,;]*(?=[\r\n])')


class Record(NamedTuple):
    cells: list[str]
    line: int  # where it starts, from 1
    end: int  # the offset just after it


class Layout(NamedTuple):
    delimiter: str
    header: Record


class _TooWide(LimitExceeded):
    """A line has far too many cells."""


def records(text: str, delimiter: str, strict: bool = False) -> Iterator[Record]:
    """The records that hold anything, lazily. Too slow for a whole table that has no fault."""
    line, end = 1, 0

    def lines() -> Iterator[str]:
        nonlocal end
        for match in _LINE.finditer(text):
            end = match.end()
            if end - match.start() > limits.TABLE_CELL_LENGTH and reader.line_num < line:
                _check_width(match[0], delimiter, line)
            yield match[0]

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Record(cells, line, end)
            line = reader.line_num + 1
    except csv.Error as error:
        if reader.line_num == line and "field limit" in str(error):
            limit = csv.field_size_limit()
            raise LimitExceeded(
                f"Line {line} has a cell of over {limit:,} characters.", "/table"
            ) from None
        raise InvalidTable(f"A quote on line {line} is not closed properly.", "/table") from None


def _check_width(text: str, delimiter: str, line: int) -> None:
    """Judge a long line by its start, because cutting out millions of cells takes gigabytes."""
    start = text[: limits.TABLE_CELL_LENGTH]
    cells = next(csv.reader([start], delimiter=delimiter, skipinitialspace=True))
    if len(cells) > limits.TABLE_COLUMNS:
        message = f"Line {line} has more cells than the limit of {limits.TABLE_COLUMNS:,} columns."
        raise _TooWide(message, "/table")


def find_layout(text: str, delimiter: str | None) -> Layout:
    """Take the delimiter under which most of the first records agree on several cells."""
    hint = _EXCEL_HINT.match(text)
    if delimiter is None and hint and hint[1] in DELIMITERS:
        delimiter = hint[1]
    scored: list[tuple[tuple[bool, int, bool, int], Layout]] = []
    faults = []
    possible = [mark for mark in DELIMITERS if mark in ",;" or text.find(mark, 0, 1 << 20) >= 0]
    for candidate in [delimiter] if delimiter else possible:
        try:
            sample = list(islice(records(text, candidate), bool(hint), _SAMPLE_RECORDS))
        except (InvalidTable, LimitExceeded) as fault:
            faults.append(fault)
            continue
        if sample:
            header = _header(sample)
            width = len(header.cells)
            agreeing = sum(len(record.cells) == width for record in sample)
            # Commas also occur in names and numbers, so on a tie another delimiter is the real one.
            scored.append(
                ((width > 1, agreeing, candidate != ",", width), Layout(candidate, header))
            )
    if faults and not any(score[0] for score, _ in scored):
        # Under the wrong delimiter, a line that is too wide looks like one long cell.
        raise next((fault for fault in faults if isinstance(fault, _TooWide)), faults[0])
    if not scored:
        raise InvalidTable("The table is empty.", "/table")
    scored.sort(key=lambda entry: entry[0], reverse=True)
    (top, layout), *others = scored
    if top[0] and others and others[0][0] == top:
        names = DELIMITERS[layout.delimiter], DELIMITERS[others[0][1].delimiter]
        message = "The table reads equally well with {} or {} between cells."
        raise InvalidTable(message.format(*names), "/table", advice="Set {delimiter}.")
    return layout


def _header(sample: list[Record]) -> Record:
    """The first record that is not a title or a note above the table."""
    widths = Counter(len(record.cells) for record in sample if len(record.cells) > 1)
    width = max(widths, key=lambda cells: (widths[cells], cells), default=1)
    # The plainest sign: a full row of words, with numbers below it and only less full rows above.
    for record, below in pairwise(sample[: _SAMPLE_RECORDS // 2]):
        is_full = len(record.cells) == width and all(cell.strip() for cell in record.cells)
        if _has_number(record) and (is_full or len(record.cells) == width > 3):
            break
        if is_full and _has_number(below):
            return record
        if is_full and width > 1:
            break
    for record, below in pairwise(sample):
        filled = sum(bool(cell.strip()) for cell in record.cells)
        # A spreadsheet pads a title with empty cells; a header may leave a name or two blank.
        is_title = (filled == 1 and len(record.cells) != 2) or 2 * filled < width
        padded_pair = filled == 1 and len(record.cells) == 2 and record.cells[0].strip()
        # One name above rows that are all numbers: a single column with decimal commas.
        lone_name = len(record.cells) == 1 and all(map(_NUMBER.match, below.cells))
        if width == 1 or lone_name or not (is_title or padded_pair):
            return record
    return sample[0]


def _has_number(record: Record) -> bool:
    return any(map(_NUMBER.match, record.cells))

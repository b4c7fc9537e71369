"""CSV record by record, with line numbers: for a file's top, its faults and its rarer dialects."""

import csv
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidTable, LimitExceeded

LINE = re.compile(rb"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]+")
QUOTE_ADVICE = "Correct it, or if quotes are plain characters in this file, give {noQuotes}."


class Dialect(NamedTuple):
    delimiter: str
    has_quotes: bool
    skips_padding: bool = True


class Record(NamedTuple):
    cells: list[str]
    line: int  # where it starts, from 1
    start: int  # in bytes
    end: int

    @property
    def is_blank(self) -> bool:
        return not "".join(self.cells).strip()


class TooWide(LimitExceeded):
    """A line has far too many cells."""


def records(
    data: bytes, dialect: Dialect, start: int = 0, first_line: int = 1, strict: bool = False
) -> Iterator[Record]:
    """Lazily. With `strict`, a quote must close at the end of its cell, but for padding."""
    line, end, delimiter = first_line, start, dialect.delimiter
    padding = re.compile(rf'" +(?=[{re.escape(delimiter)}\r\n]|$)')

    def lines() -> Iterator[str]:
        nonlocal end
        for match in LINE.finditer(data, start):
            end = match.end()
            if end - match.start() > limits.TABLE_CELL_LENGTH and match.start() == start:
                _check_width(data[start : start + limits.TABLE_CELL_LENGTH], delimiter, line)
            text = match[0].decode()
            yield padding.sub('"', text) if strict and '" ' in text else text

    quoting: Any = csv.QUOTE_MINIMAL if dialect.has_quotes else csv.QUOTE_NONE
    reader = csv.reader(
        lines(),
        delimiter=delimiter,
        skipinitialspace=dialect.skips_padding,
        strict=strict,
        quoting=quoting,
    )
    try:
        for cells in reader:
            yield Record(cells, line, start, end)
            line, start = first_line + reader.line_num, end
    except csv.Error as error:
        if first_line + reader.line_num == line + 1 and "field limit" in str(error):
            problem = f"Line {line} has a cell of over {csv.field_size_limit():,} characters."
            raise LimitExceeded(problem, "/table") from None
        raise unclosed_quote(line) from None


def unclosed_quote(line: int) -> InvalidTable:
    problem = f"A quote on line {line} is not closed properly."
    return InvalidTable(problem, "/table", advice=QUOTE_ADVICE)


def _check_width(start: bytes, delimiter: str, line: int) -> None:
    """Judge a long line by its start, because cutting out millions of cells takes gigabytes."""
    reader = csv.reader([start.decode(errors="ignore")], delimiter=delimiter, skipinitialspace=True)
    if len(next(reader)) > limits.TABLE_COLUMNS:
        message = f"Line {line} has more cells than the limit of {limits.TABLE_COLUMNS:,} columns."
        raise TooWide(message, "/table")

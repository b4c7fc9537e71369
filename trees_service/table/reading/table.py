"""A table before its cells have been given any meaning."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any
from unicodedata import normalize

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidTable, LimitExceeded, quoted, suggestion
from trees_service.table.arrays import Floats, Integers

MISSING_WORDS = ("", "NA", "N/A", "NaN", "null", "?", "#N/A")
# Ends before an ASCII character if one is near, where a cut makes no difference to normalising.
_PIECE = re.compile(r".{1,128}[^\x00-\x7f]{0,128}", re.DOTALL)


def folded(text: str) -> str:
    """What is left of a name or a word when case and spacing make no difference."""
    if len(text) <= 256 or text.isascii():
        text = normalize("NFKC", text)
    else:  # the time to normalise grows with the square of a run of accents
        text = "".join([normalize("NFKC", piece) for piece in _PIECE.findall(text)])
    return " ".join(text.casefold().split())


class Column(ABC):
    is_categorical = False  # by a DataFrame's own type
    may_hold_words = True

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def plain_numbers(self) -> tuple[Floats | None, str]:
        """The cells, NaN where missing, if all are bare numbers; and the mark read as decimal."""

    @abstractmethod
    def distinct(self, rows: slice = slice(None)) -> tuple[Integers, list[Any]]:
        """Each row's index into a list of distinct cells, and that list. None is an empty cell."""


class Table:
    """`place` names a row for a person. `delimiter` is empty unless the table came as text."""

    def __init__(
        self, columns: Sequence[Column], rows: int, place: Callable[[int], str], delimiter: str = ""
    ) -> None:
        self.columns = columns
        self.rows = rows
        self.place = place
        self.delimiter = delimiter
        self._exact = {column.name: column for column in columns}
        self._loose: dict[str, list[Column]] = {}
        for column in columns:
            self._loose.setdefault(folded(column.name), []).append(column)

    def column(self, name: str, path: str) -> Column:
        """The column of that name, in any letter case. `path` is where the request names it."""
        matches = [self._exact[name]] if name in self._exact else self._loose.get(folded(name), [])
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InvalidTable(
                f"{quoted(name)} could be {listed([c.name for c in matches])}.", path
            )
        hint = suggestion(name, self._exact) or f" It has {listed(list(self._exact))}."
        raise InvalidTable(f"The table has no column {quoted(name)}.{hint}", path)


def listed(words: Sequence[object], most: int = 12) -> str:
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(map(quoted, words[:most])) + rest


def check_names(names: Sequence[str]) -> None:
    if len(names) > limits.TABLE_COLUMNS:
        raise LimitExceeded(
            f"The table has {len(names):,} columns; the limit is {limits.TABLE_COLUMNS:,}.",
            "/table",
        )
    check_length(names, limits.TABLE_NAME_LENGTH, "A column's name")
    for name, count in Counter(names).items():
        if count > 1:
            hint = " Is the header row missing?" if name[:1].isdigit() else ""
            message = f"Duplicate header: {count} columns are named {quoted(name)}.{hint}"
            raise InvalidTable(message, "/table")


def check_length(cells: Sequence[Any], limit: int, what: str) -> None:
    if any(isinstance(cell, str) and len(cell) > limit for cell in cells):
        raise LimitExceeded(f"{what} has over {limit:,} characters.", "/table")


def check_size(rows: int, columns: int) -> None:
    for count, limit, things in (
        (rows, limits.TABLE_ROWS, "rows"),
        (rows * columns, limits.TABLE_CELLS, "cells"),
    ):
        if count > limit:
            raise LimitExceeded(
                f"The table has {count:,} {things}; the limit is {limit:,}.", "/table"
            )

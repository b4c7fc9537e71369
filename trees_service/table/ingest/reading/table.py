"""A table before its cells have been given any meaning."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal
from unicodedata import normalize

import pyarrow as arrow
import pyarrow.compute as compute

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidTable, LimitExceeded, pointer, quoted, suggestion
from trees_service.table.ingest.reading.buffers import Array

Kind = Literal["number", "date", "text"]

_LONG_TEXT = 80  # bytes in an average cell
MISSING_WORDS = ("", "NA", "N/A", "NaN", "null", "?", "#N/A")
# Ends before an ASCII character if one is near, where a cut makes no difference to normalising.
_PIECE = re.compile(r".{1,128}[^\x00-\x7f]{0,128}", re.DOTALL)


def folded(text: str) -> str:
    """What is left of a name or a word when case and spacing make no difference."""
    if not text.isascii():  # in pieces, as the time grows with the square of a run of accents
        text = "".join([normalize("NFKC", piece) for piece in _PIECE.findall(text)])
    return " ".join(text.casefold().split())


class Column:
    """`kind` is what a frame's own type says; None for strings, which have yet to be read."""

    def __init__(self, name: str, cells: Array, kind: Kind | None = None) -> None:
        self.name, self.cells, self.kind = name, cells, kind
        self.given = cells  # before any conversion
        self.is_from_frame = False  # as strings, by the frame's own type
        self.holds_objects = False

    @property
    def is_categorical(self) -> bool:
        return bool(arrow.types.is_dictionary(self.cells.type))

    @property
    def is_long_text(self) -> bool:
        return self.kind is None and self.cells.nbytes > _LONG_TEXT * len(self.cells) + 4096

    def texts(self, rows: slice = slice(None)) -> Array:
        cells = self.given[rows]
        if self.kind is None:
            return cells
        texts = cells.cast(arrow.large_string())
        if self.kind == "date":
            return compute.replace_substring_regex(texts, r" 00:00:00(\.0+)?$|(\.0+)$", "")
        return texts

    def check_cells(self) -> None:
        if self.holds_objects:
            problem = f"Column {quoted(self.name)} holds a list or an object in place of a cell."
            path = pointer("table", "columns", self.name)
            raise InvalidTable(problem, path, advice="Put it in {ignore}.")


class RawTable:
    """`place` names a row for a person. `delimiter` is empty unless the table came as text."""

    def __init__(
        self, columns: Sequence[Column], place: Callable[[int], str], delimiter: str = ""
    ) -> None:
        self.columns = columns
        self.rows = len(columns[0].cells)
        self.place = place
        self.delimiter = delimiter
        self.empty_rows: list[int] = []  # their places among all rows, from 0; they are left out
        self.notes: list[str] = []  # on what was guessed
        self._exact = {column.name: column for column in columns}

    @cached_property
    def _loose(self) -> dict[str, list[Column]]:
        by_name: dict[str, list[Column]] = {}
        for column in self.columns:
            by_name.setdefault(folded(column.name), []).append(column)
        return by_name

    def matching(self, name: str) -> list[Column]:
        return [self._exact[name]] if name in self._exact else self._loose.get(folded(name), [])

    def column(self, name: str, path: str) -> Column:
        """The column of that name, in any letter case. `path` is where the request names it."""
        matches = self.matching(name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InvalidTable(
                f"{quoted(name)} could be {listed([c.name for c in matches])}.", path
            )
        hint = suggestion(name, self._exact) or f" It has {listed(list(self._exact))}."
        advice = "If it has no header, give {noHeader}." * bool(self.delimiter and name.isdigit())
        if self.notes:
            advice += " If the table starts elsewhere, set {skipLines}."
        if path.startswith("/missing"):
            advice = 'For a word that holds "=", the flag takes *=WORD.'
        problem = " ".join([f"The table has no column {quoted(name)}.{hint}", *self.notes])
        raise InvalidTable(problem, path, advice=advice.strip())


def listed(words: Sequence[object], most: int = 12) -> str:
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(map(quoted, words[:most])) + rest


def check_names(names: Sequence[str], advice: str = "Rename one.") -> None:
    if len(names) > limits.TABLE_COLUMNS:
        raise LimitExceeded(
            f"The table has {len(names):,} columns; the limit is {limits.TABLE_COLUMNS:,}.",
            "/table",
        )
    check_length([max(names, key=len, default="")], limits.TABLE_NAME_LENGTH, "A column's name")
    for name, count in Counter(names).most_common(1):
        if count > 1:
            message = f"Duplicate header: {count} columns are named {quoted(name)}."
            raise InvalidTable(message, "/table", advice=advice)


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
                f"The table has more {things} than the limit of {limit:,}.", "/table"
            )

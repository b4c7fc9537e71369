"""A column as distinct cells, and how cells are matched to levels or labels that are known."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from math import isnan
from typing import Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.digits import whole
from trees_service.protocol.errors import quoted
from trees_service.table.arrays import Flags, Integers
from trees_service.table.ingest.reading import buffers
from trees_service.table.ingest.reading.table import Column, check_length, folded

FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1"), 1) | dict.fromkeys(
    ("false", "f", "no", "n", "0"), 0
)
_SAMPLE = 2_000
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]0+)?")


class Words:
    """All is worked out on first use, since most of it is never needed of ids or long text."""

    def __init__(self, column: Column, missing: Collection[str], is_exact: bool) -> None:
        self._column: Column | None = column  # until it is encoded, as its text takes much memory
        self._name, self._missing = column.name, missing
        self.is_exact = is_exact  # whether case and inner spacing tell cells apart

    @cached_property
    def _encoded(self) -> tuple[Integers, Any]:
        column, self._column = self._column, None
        assert column is not None
        return buffers.distinct(column.texts() if column.kind == "date" else column.given)

    @property
    def codes(self) -> Integers:
        """For each row, an index into the lists."""
        return self._encoded[0]

    @cached_property
    def cells(self) -> list[Any]:
        """As given; None for a gap."""
        found = self._encoded[1]
        if found.type == "float":  # 1.1, not 1.100000023841858
            found = found.cast("string").cast("float64")
        cells = found.to_pylist()
        if found.type not in ("string", "large_string"):
            cells = list(map(_plain_cell, cells))
        elif np.diff(buffers.bytes_of(found)[1]).max(initial=0) > limits.TABLE_CELL_LENGTH:
            check_length(cells, limits.TABLE_CELL_LENGTH, f"A cell of {quoted(self._name)}")
        return [*cells, None]

    @cached_property
    def written(self) -> list[str]:
        return ["" if cell is None else str(cell).strip() for cell in self.cells]

    @cached_property
    def keys(self) -> list[str]:
        """What cells that count as one have in common; empty if missing."""
        keys = list(map(folded, self.written))
        return [
            "" if key in self._missing else text if self.is_exact else key
            for key, text in zip(keys, self.written)
        ]

    def spellings(self) -> dict[str, str]:
        """For each key, the commonest way in which it is written."""
        order: list[int] = np.bincount(self.codes).argsort(kind="stable").tolist()
        return {self.keys[index]: self.written[index] for index in order}

    def gaps(self) -> Flags:
        return np.array([not key for key in self.keys]).take(self.codes)

    def seldom_repeated(self, rows: Integers) -> list[str]:
        """Some distinct cells, if there are thousands and most rows have their own; else none."""
        if len(rows) < _SAMPLE:
            return []
        if self._column and self._column.is_long_text:  # too large to compare whole
            some = buffers.sample(self._column.cells, rows, _SAMPLE).drop_null()
            if len(found := some.unique()) > max(0.99 * len(some), _SAMPLE / 20):
                return list(map(str, found[:100].to_pylist()))
        codes, found = self._encoded
        counts = np.bincount(codes.take(rows), minlength=len(found) + 1)[:-1]
        is_seldom = 2 * np.count_nonzero(counts) > max(counts.sum(), _SAMPLE)
        return list(map(str, found[:100].to_pylist())) if is_seldom else []

    def merged(self) -> list[list[str]]:
        """Each set of spellings that count as one, the commonest first."""
        if len(set(self.keys)) == len(self.keys):
            return []
        counts = np.bincount(self.codes, minlength=len(self.keys))
        spellings = defaultdict[str, dict[str, None]](dict)
        for index in (-counts).argsort(kind="stable")[: np.count_nonzero(counts)].tolist():
            spellings[self.keys[index]][self.written[index]] = None
        return [list(texts) for key, texts in spellings.items() if key and len(texts) > 1]


def _plain_cell(cell: Any) -> Any:
    """A JSON value for the cell. A whole number is an integer, however it was stored."""
    if isinstance(cell, float):
        return None if isnan(cell) else whole(cell)
    return cell if cell is None or isinstance(cell, str | int) else str(cell)


def matches(written: Sequence[str], known: Sequence[str]) -> list[int | None]:
    """The place in `known` of each text: as it is, or else as the only one that means the same.

    Case, spacing and the zeros of 07 and 7.0 mean nothing; and among flags, yes is true is 1.
    """
    exact = {text: place for place, text in enumerate(known)}
    are_flags = len(known) <= 2 and all(_bare(text) in FLAGS for text in known)
    found = [exact.get(text) for text in written]
    for meaning in (folded, _bare, lambda text: FLAGS.get(_bare(text), text))[: 2 + are_flags]:
        if all(place is not None or not text for place, text in zip(found, written)):
            break
        places: dict[object, int | None] = {}
        for place, key in enumerate(map(meaning, known)):
            places[key] = None if key in places else place
        found = [
            places.get(meaning(text)) if place is None else place
            for place, text in zip(found, written)
        ]
    return found


def _bare(text: str) -> str:
    number = _WHOLE_NUMBER.fullmatch(text := folded(text))
    return number[1] if number and not text.endswith((",000", ".000")) else text

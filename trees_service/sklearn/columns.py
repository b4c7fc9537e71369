"""`X` as the encoder's columns. A column's type alone says what it is.

Plain numbers go straight in. All else is read by the code that reads a table for `predict`, so
that an estimator and its stored model cannot differ on what a cell means.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_array

from trees_service.protocol.errors import quoted
from trees_service.table.arrays import Floats
from trees_service.table.core.calendar import Times
from trees_service.table.core.encoder import Feature, GivenColumn, Levels
from trees_service.table.ingest.new_rows import levels_for, values_for
from trees_service.table.ingest.reading import buffers
from trees_service.table.ingest.reading.cells import Cells, ReadingSettings
from trees_service.table.ingest.reading.frames import column_of, columns_of
from trees_service.table.ingest.reading.table import Column, RawTable, check_names

_NUMBERS = "biuf"  # NumPy's kinds
_BLOCK_CELLS = 1 << 15  # few enough to stay in the cache


class GivenTable:
    """An array or a frame. An array's columns are named x0, x1 and so on."""

    def __init__(self, given: Any) -> None:
        is_frame = hasattr(given, "shape") and hasattr(given, "columns")
        self.source = given if is_frame else _as_array(given)
        self.rows, self.width = self.source.shape
        if not (self.rows and self.width):
            raise ValueError(f"X has the shape {self.source.shape}, and so holds no cells.")
        self._numbers = _plain_numbers(self.source)

    def described(self) -> tuple[list[Feature], list[GivenColumn]]:
        """For training: what each column is, and its cells."""
        if self._numbers is not None:
            check_names(names := self._names())
            numbers = self._finite_columns(range(self.width))
            return [Feature(name, "number") for name in names], numbers
        cells = self._cells()
        features, columns = zip(*(_described(cells, column) for column in cells.table.columns))
        return list(features), list(columns)

    def read_as(self, features: Sequence[Feature], places: Sequence[int]) -> list[GivenColumn]:
        """For predicting: the column at each place, as its feature needs it."""
        if self._numbers is not None and all(feature.kind == "number" for feature in features):
            return self._finite_columns(places)
        cells = self._cells()
        return [
            levels_for(cells, column, feature, [])
            if feature.kind == "text"
            else values_for(cells, column, feature)
            for feature, column in zip(features, (cells.table.columns[place] for place in places))
        ]

    def _names(self) -> list[str]:
        if isinstance(self.source, np.ndarray):
            return [f"x{place}" for place in range(self.width)]
        return list(map(str, self.source.columns))

    def _finite_columns(self, places: Sequence[int]) -> list[GivenColumn]:
        """Contiguous. Copied one at a time, each would pull the whole table through the cache."""
        assert self._numbers is not None
        columns, step = np.empty((len(places), self.rows)), max(_BLOCK_CELLS // self.width, 1)
        chosen = np.array(places, np.intp)
        for start in range(0, self.rows, step):
            block = self._numbers[start : start + step].T[chosen]
            if (endless := np.isinf(block)).any():
                raise _infinity_in(self._names()[chosen[endless.any(axis=1).argmax()]])
            columns[:, start : start + step] = block
        return list(columns)

    def _cells(self) -> Cells:
        columns = [_column(name, values) for name, values in columns_of(self.source).items()]
        table = RawTable(columns, lambda row: f"row {row + 1}")
        return Cells(table, ReadingSettings(dict.fromkeys(columns, ()), {}, None, None))


def _as_array(given: Any) -> Any:
    is_ready = type(given) in (np.ndarray, np.ma.MaskedArray) and given.ndim == 2 and given.size
    if is_ready and given.dtype.kind != "c":
        return given
    if isinstance(given, list | tuple) and np.asarray(given).dtype.kind == "U":
        given = np.array(given, object)  # or the numbers among the text would become text too
    return check_array(given, dtype=None, ensure_all_finite=False, input_name="X")


def _plain_numbers(source: Any) -> Floats | None:
    """The whole table, if it holds nothing but NumPy's numbers and booleans."""
    if isinstance(source, np.ndarray):
        return source if type(source) is np.ndarray and source.dtype.kind in _NUMBERS else None
    if hasattr(source, "iloc") and all(
        isinstance(dtype, np.dtype) and dtype.kind in _NUMBERS for dtype in source.dtypes
    ):
        numbers: Floats = source.to_numpy(np.float64)
        return numbers
    return None


def _column(name: str, values: Any) -> Column:
    # Arrow has neither of these types, so their numbers would be read as text.
    if getattr(getattr(values, "dtype", None), "kind", "") == "c":
        raise ValueError(f"Column {quoted(name)} holds complex numbers, which have no order.")
    column = column_of(name, values.sparse.to_dense() if hasattr(values, "sparse") else values)
    if column.holds_objects:
        raise TypeError(
            f"Column {quoted(name)} holds a list or an object, but each cell of the X argument "
            "must be a string, a number, a date or a gap."
        )
    return column


def _described(cells: Cells, column: Column) -> tuple[Feature, GivenColumn]:
    if column.kind == "date":
        read = cells.dates(column)
        return Feature(column.name, "date"), Times(read.values, read.offsets)
    if column.kind == "number":
        if (read := cells.numbers(column)).strays is not None:
            raise _infinity_in(column.name)
        return Feature(column.name, "number"), read.values
    # With gaps, a split may part True from missing; `predict` reads that only from a text column.
    if column.cells.type == "bool" and not column.cells.null_count:
        return Feature(column.name, "number"), buffers.flags_of(column.cells).astype(np.float64)
    words = cells.words(column, is_exact=True)
    return Feature(column.name, "text", is_exact=True), Levels(words.codes, words.keys)


def _infinity_in(name: str) -> ValueError:
    return ValueError(f"Column {quoted(name)} holds an infinity. For a gap, use NaN.")

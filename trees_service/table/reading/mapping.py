"""Tables that come as columns: JSON lists, NumPy arrays, or anything that converts to one."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from trees_service.protocol.digits import whole
from trees_service.protocol.errors import InvalidTable, pointer, quoted
from trees_service.table.arrays import Floats, Integers
from trees_service.table.reading.table import Column, Table, check_names, check_size

# How pandas and NumPy spell their own missing values, whose types need not be imported.
_ABSENT = {"<NA>", "NaT", "nan"}


def read_columns(columns: Mapping[str, Any]) -> Table:
    check_names(list(columns))
    lengths = {}
    for name, values in columns.items():
        if not (isinstance(values, list | tuple | range) or getattr(values, "ndim", 0) == 1):
            raise InvalidTable(f"Column {quoted(name)} must be a list of cells.", _path(name))
        lengths[name] = len(values)
    if not lengths:
        raise InvalidTable("The table has no columns.", "/table/columns")
    first, rows = next(iter(lengths.items()))
    for name, length in lengths.items():
        if length != rows:
            raise InvalidTable(
                f"Ragged columns: {quoted(name)} has {length:,} cells, "
                f"but {quoted(first)} has {rows:,}.",
                _path(name),
            )
    check_size(rows, len(columns))
    return Table(
        [_ListColumn(*item) for item in columns.items()], rows, lambda row: f"row {row + 1}"
    )


def _path(name: str) -> str:
    return pointer("table", "columns", name)


class _ListColumn(Column):
    def __init__(self, name: str, values: Any) -> None:
        super().__init__(name)
        dtype = getattr(values, "dtype", None)
        self.is_categorical = str(dtype) == "category"
        self.may_hold_words = getattr(dtype, "kind", "O") not in "iuf"
        # pandas finds the distinct cells of its own text and categories with no Python loop.
        self._series = values if hasattr(values, "factorize") else None
        self._factors: tuple[Integers, list[Any]] | None = None
        if self.is_categorical or str(dtype) in ("str", "string"):
            self._factors = _factorized(values)
        elif hasattr(values, "ndim"):
            values = np.asarray(values)
            if values.dtype.kind == "m":
                values = values / np.timedelta64(1, "s")
            elif values.dtype.kind == "M":
                values = np.where(np.isnat(values), "", values.astype(str))
        self._values = values

    def plain_numbers(self) -> tuple[Floats | None, str]:
        values = self._values
        if self._factors:
            return None, ""
        if isinstance(values, np.ndarray) and values.dtype != object:
            return values.astype(np.float64, copy=False) if values.dtype.kind in "iuf" else None, ""
        try:
            plain = set(map(type, values)) <= {int, float, type(None)}
            return np.array(values, np.float64) if plain else None, ""
        except OverflowError:
            return None, ""

    def distinct(self, rows: slice = slice(None)) -> tuple[Integers, list[Any]]:
        if self._factors:
            codes, cells = self._factors
            if rows == slice(None):
                return codes, cells
            used, codes = np.unique(codes[rows], return_inverse=True)
            return codes, [cells[code] for code in used.tolist()]
        if self._series is not None and self._series.dtype.kind in "iu" and rows == slice(None):
            return _factorized(self._series)  # as floats, which gaps force, long ones would round
        values = self._values[rows]
        if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
            used, codes = np.unique(values, return_inverse=True)
            return codes, [_plain_cell(cell) for cell in used.tolist()]
        if isinstance(values, np.ndarray):
            values = values.tolist()
        try:
            cells = list(dict.fromkeys(values))
        except TypeError:
            message = f"Column {quoted(self.name)} holds a list or an object in place of a cell."
            raise InvalidTable(message, _path(self.name)) from None
        index = {cell: number for number, cell in enumerate(cells)}
        codes = np.fromiter(map(index.__getitem__, values), np.int64, len(values))
        return codes, [_plain_cell(cell) for cell in cells]


def _factorized(series: Any) -> tuple[Integers, list[Any]]:
    codes, found = series.factorize()
    return codes % (len(found) + 1), [*map(_plain_cell, found.tolist()), None]


def _plain_cell(cell: Any) -> Any:
    """A JSON value for the cell. A whole number is an integer, however it was stored."""
    if isinstance(cell, np.number | np.bool_):
        cell = cell.item()
    if cell is None or isinstance(cell, str | int):
        return cell
    if str(cell) in _ABSENT:
        return None
    return whole(cell) if isinstance(cell, float) else str(cell)

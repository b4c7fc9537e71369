"""Tables that come as columns: lists, NumPy's or any frame's. All become Arrow's."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as arrow

from trees_service.protocol.digits import whole
from trees_service.protocol.errors import InvalidRequest, InvalidTable, pointer, quoted
from trees_service.table.ingest.reading.buffers import Array
from trees_service.table.ingest.reading.table import Column, Kind, RawTable, check_names, check_size

# How pandas and NumPy spell their own missing values, whose types need not be imported.
_ABSENT = {"<NA>", "NaT", "nan", "--"}
_types = arrow.types


def columns_of(table: Any) -> dict[str, Any]:
    """Of a frame, a mapping or a list of records. Names are text, whatever they were."""
    if isinstance(table, list | tuple) and all(isinstance(row, Mapping) for row in table):
        keys = dict.fromkeys(key for row in table for key in row)
        columns = [(key, [row.get(key) for row in table]) for key in keys]
    elif isinstance(table, np.ndarray) and table.dtype.names:
        columns = [(name, table[name]) for name in table.dtype.names]
    elif isinstance(table, np.ndarray | list | tuple):
        columns = [(f"x{number}", cells) for number, cells in enumerate(_by_column(table))]
    elif hasattr(
        table, "items"
    ):  # for pandas, column by column, as Arrow refuses one that is mixed
        columns = list(table.items())
    elif _speaks_arrow(table):
        try:
            frame = arrow.table(table)
        except (arrow.ArrowInvalid, TypeError) as error:
            raise InvalidTable(f"That is no table of columns: {error}", "/table") from None
        columns = list(zip(frame.column_names, frame.columns))
    else:
        raise InvalidRequest(
            "A table must be a frame, a mapping of columns, a list of records, a path or "
            '{"csv": text}.',
            "/table",
        )
    check_names([str(name) for name, _ in columns])
    return {str(name): values for name, values in columns}


def _by_column(rows: Any) -> Any:
    """A flat array is one column."""
    array = rows if isinstance(rows, np.ndarray) else np.array(rows, object)
    if array.ndim not in (1, 2):
        raise InvalidRequest("An array must have one or two dimensions.", "/table")
    return array.T if array.ndim == 2 else [array]


def with_target(table: Any, target: Any) -> tuple[dict[str, Any], str]:
    """The columns with one more, and its name."""
    columns, name = columns_of(table), str(getattr(target, "name", None) or "y")
    if name in columns:
        raise InvalidRequest(
            f"The table has a column {quoted(name)} already. Give its name.", "/target"
        )
    is_upright = isinstance(target, np.ndarray) and target.shape[1:] == (1,)
    return columns | {name: target.ravel() if is_upright else target}, name


def read_columns(columns: Mapping[str, Any]) -> RawTable:
    check_names(list(columns))
    if not columns:
        raise InvalidTable("The table has no columns.", "/table/columns")
    first, indexed = next(iter(columns)), None
    for name, values in columns.items():
        is_list = isinstance(values, list | tuple | range) or getattr(values, "ndim", 0) == 1
        if not (is_list or _speaks_arrow(values)):
            raise InvalidTable(f"Column {quoted(name)} must be a list of cells.", _path(name))
        if len(values) != len(columns[first]):
            raise InvalidTable(
                f"Ragged columns: {quoted(name)} has {len(values):,} cells, "
                f"but {quoted(first)} has {len(columns[first]):,}.",
                _path(name),
            )
        if hasattr(values, "iloc"):  # pandas would align them by it
            indexed = indexed or name
            if not values.index.equals(columns[indexed].index):
                problem = f"{quoted(name)} and {quoted(indexed)} have different indexes"
                raise InvalidTable(f"{problem}. Join them in one DataFrame.", _path(name))
    check_size(len(columns[first]), len(columns))
    return RawTable([column_of(*item) for item in columns.items()], lambda row: f"row {row + 1}")


def _path(name: str) -> str:
    return pointer("table", "columns", name)


def _speaks_arrow(values: Any) -> bool:
    return hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__")


def column_of(name: str, values: Any) -> Column:
    try:
        if hasattr(values, "__arrow_c_stream__") and not hasattr(values, "iloc"):
            cells = arrow.chunked_array(values)
        else:
            cells = arrow.array(_native(values), from_pandas=True)
        column = _typed(name, cells)
    except (arrow.ArrowException, OverflowError, TypeError):  # mixed, or of no type that is known
        given = list(values.to_pylist() if hasattr(values, "to_pylist") else values)
        column = Column(name, arrow.array(map(_text, given), "large_string"))
        column.holds_objects = any(map(_is_object, given))
        return column
    column.is_from_frame = column.kind is None and (
        _speaks_arrow(values) or hasattr(values, "iloc")
    )
    return column


def _native(values: Any) -> Any:
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        unit = np.datetime_data(values.dtype)[0]  # Arrow counts in seconds or less
        return values if unit.endswith("s") else values.astype(f"{values.dtype.kind}8[s]")
    return values


@lru_cache(maxsize=64)
def _kind_of(given: Any) -> Kind | None:
    """Of a type whose cells are used as they are."""
    if _types.is_integer(given) or _types.is_float32(given) or _types.is_float64(given):
        return "number"
    return "date" if _types.is_timestamp(given) else "text" if _types.is_boolean(given) else None


def _typed(name: str, cells: Array) -> Column:
    if kind := _kind_of(given := cells.type):
        return Column(name, cells, kind)
    if _types.is_dictionary(given):
        if given.value_type == arrow.string_view():
            cells = cells.cast(arrow.dictionary(given.index_type, arrow.large_string()))
        _typed(name, arrow.nulls(0, given.value_type))  # refuses categories of no known type
        return Column(name, cells, "text")
    if _types.is_string(given) or _types.is_large_string(given):
        return Column(name, cells)
    if _types.is_null(given) or _types.is_string_view(given):
        return Column(name, cells.cast(arrow.large_string()))
    if _types.is_date(given):
        return Column(name, cells.cast(arrow.timestamp("ms")), "date")
    if _types.is_duration(given):
        per_second = np.timedelta64(1, "s") / np.timedelta64(1, given.unit)
        seconds = np.asarray(cells.cast("int64"), np.float64) / per_second
        return Column(name, arrow.array(seconds), "number")
    if _types.is_float16(given):
        return Column(name, cells.cast("float32"), "number")
    if not _types.is_decimal(given):
        raise TypeError(given)
    # By way of text, which rounds as the same digits in CSV do.
    column = Column(name, cells.cast("string").cast("float64"), "number")
    column.given = cells
    return column


def _is_object(cell: Any) -> bool:
    return isinstance(cell, list | tuple | dict | set | np.ndarray) and cell is not np.ma.masked


def _text(cell: Any) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    text = str(whole(cell))
    return None if text in _ABSENT else text

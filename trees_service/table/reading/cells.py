"""What a column's cells mean. Where a spelling has two readings, the table must settle it."""

from collections.abc import Sequence
from functools import cached_property
from math import inf, isnan, nan
from typing import Any, NamedTuple

import numpy as np

from trees_service.errors import InvalidTable, quoted
from trees_service.table.arrays import Flags, Floats, Integers
from trees_service.table.reading.dates import Order, read_date
from trees_service.table.reading.numbers import read_number
from trees_service.table.reading.table import MISSING_WORDS, Column, Table, folded

_EVIDENCE_CELLS = 200  # distinct cells of each column that may show the file's decimal mark


class Words(NamedTuple):
    """A column as distinct cells."""

    codes: Integers  # for each row, an index into the lists
    cells: list[Any]  # as given
    keys: list[str]  # folded; empty if missing


class Values(NamedTuple):
    """A column as numbers."""

    values: Floats  # NaN where missing or stray
    strays: Flags | None = None  # the rows that hold something else, if any do


class Cells:
    """Reads the columns of one table."""

    def __init__(
        self, table: Table, missing: Sequence[str], decimal: str | None, date_order: Order | None
    ) -> None:
        self.table = table
        self._missing = {folded(word) for word in (*MISSING_WORDS, *missing)}
        self._missing_numbers = [x for word in missing if not isnan(x := read_number(word, "."))]
        self._decimal = decimal
        self._date_order = date_order
        self._latest: tuple[Column, Words] | None = None

    def words(self, column: Column) -> Words:
        if self._latest is None or self._latest[0] is not column:
            codes, cells = column.distinct()
            keys = ["" if cell is None else folded(str(cell)) for cell in cells]
            keys = ["" if key in self._missing else key for key in keys]
            self._latest = column, Words(codes, cells, keys)
        return self._latest[1]

    def numbers(self, column: Column) -> Values:
        plain = column.plain_numbers()
        if plain is None or self._may_be_grouped(plain):
            words = self.words(column)
            found = _spread(self._spelled_numbers(column, words), words)
        else:
            found = Values(plain)
        if self._missing_numbers:
            values = np.where(np.isin(found.values, self._missing_numbers), nan, found.values)
            found = found._replace(values=values)
        if (endless := np.isinf(found.values)).any():
            strays = endless if found.strays is None else endless | found.strays
            return Values(np.where(endless, nan, found.values), strays)
        return found

    def dates(self, column: Column, usual: Order | None = None) -> tuple[Values, Order | None]:
        """Also the order of day and month, if it mattered. `usual` settles an open question."""
        words = self.words(column)
        orders: list[Order] = [self._date_order] if self._date_order else ["dmy", "mdy"]
        readings = {
            order: np.array([read_date(key, order) for key in words.keys]) for order in orders
        }
        order, doubtful = _best_reading(readings)
        if doubtful is not None:
            # No country writes month.day.year with dots.
            order = "dmy" if "." in words.keys[doubtful][:3] else usual or self._other_dates(column)
            if order is None:
                raise self.fault(
                    column,
                    int((words.codes == doubtful).argmax()),
                    "which could have the day or the month first. "
                    'Set "dateOrder" to "dmy" or "mdy"',
                )
        first, last = readings[orders[0]], readings[orders[-1]]
        mattered = self._date_order or not np.array_equal(first, last, equal_nan=True)
        return _spread(readings[order], words), order if mattered else None

    def fault(self, column: Column, row: int, problem: str) -> InvalidTable:
        words = self.words(column)
        cell, place = quoted(words.cells[words.codes[row]]), self.table.place(row)
        return InvalidTable(
            f"Column {quoted(column.name)}, {place}, holds {cell}, {problem}.", "/table"
        )

    def _may_be_grouped(self, plain: Floats) -> bool:
        """Whether 1.200, which has been read as 1.2, might mean 1200."""
        if self._decimal or self.table.delimiter in ("", ","):
            return self._decimal == ","
        sample = plain[~np.isnan(plain)]
        thousandths = sample * 1000
        # Whole numbers pass too: 1.000 is one of them.
        return bool(
            (abs(sample) < 1000).all() and np.allclose(thousandths, thousandths.round(), 0, 1e-7)
        )

    def _spelled_numbers(self, column: Column, words: Words) -> Floats:
        readings = self._readings(words.cells, words.keys)
        mark, doubtful = _best_reading(readings)
        if doubtful is not None:
            # A comma between cells, or JSON, goes with decimal points; so does a tab, mostly.
            delimiter, has_comma = self.table.delimiter, "," in words.keys[doubtful]
            is_usual = delimiter in ("", ",") or (delimiter != ";" and not has_comma)
            mark = self._shown_mark or ("." if is_usual else "")
            if not mark:
                raise self.fault(
                    column,
                    int((words.codes == doubtful).argmax()),
                    'whose mark could be decimal or for thousands. Set "decimal" to "." or ","',
                )
        return readings[mark]

    def _readings(self, cells: list[Any], keys: list[str]) -> dict[str, Floats]:
        """The cells' values under each decimal mark that the table might use."""
        return {
            mark: np.array(
                [
                    _as_float(cell)
                    if type(cell) in (int, float) and key
                    else read_number(key, mark)
                    for cell, key in zip(cells, keys)
                ]
            )
            for mark in self._decimal or ".,"
        }

    @cached_property
    def _shown_mark(self) -> str:
        """The decimal mark that some column shows beyond doubt, unless others show the other."""
        shown = set()
        for column in self.table.columns:
            cells = column.distinct()[1][:_EVIDENCE_CELLS]
            readings = self._readings(cells, [folded(str(cell or "")) for cell in cells])
            shown |= _clear_winner(readings)
        return shown.pop() if len(shown) == 1 else ""

    def _other_dates(self, column: Column) -> Order | None:
        """The order of day and month that the other columns show beyond doubt."""
        shown: set[Order] = set()
        orders: list[Order] = ["dmy", "mdy"]
        for other in self.table.columns:
            if other is not column and other.plain_numbers() is None:
                keys = [folded(str(cell)) for cell in other.distinct()[1][:_EVIDENCE_CELLS]]
                shown |= _clear_winner(
                    {o: np.array([read_date(k, o) for k in keys]) for o in orders}
                )
        return shown.pop() if len(shown) == 1 else None


def _as_float(number: float) -> float:
    return float(number) if abs(number) < 1e308 else inf


def _spread(distinct: Floats, words: Words) -> Values:
    """From one value for each distinct cell to one for each row."""
    strays = np.isnan(distinct) & np.array([bool(key) for key in words.keys])
    return Values(distinct.take(words.codes), strays.take(words.codes) if strays.any() else None)


def _best_reading(readings: dict[Any, Floats]) -> tuple[Any, int | None]:
    """The reading that makes sense of most cells; if two do as well, a cell they differ on."""
    (name, best), *others = sorted(readings.items(), key=lambda item: np.isnan(item[1]).sum())
    for _, other in others:
        if np.isnan(other).sum() == np.isnan(best).sum() <= len(best) / 2 + 1:
            differing = (abs(best - other) > 0).nonzero()[0]
            if len(differing):
                return name, int(differing[0])
    return name, None


def _clear_winner(readings: dict[Any, Floats]) -> set[Any]:
    """The one reading that makes sense of most of the cells and of more than the other, if any."""
    misses = {name: int(np.isnan(values).sum()) for name, values in readings.items()}
    name, size = min(misses, key=misses.__getitem__), len(next(iter(readings.values())))
    return {name} if misses[name] < max(misses.values()) and misses[name] <= size / 2 else set()

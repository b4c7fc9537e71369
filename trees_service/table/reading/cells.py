"""What a column's cells mean. Where a spelling has two readings, the table must settle it."""

import re
from collections.abc import Callable, Sequence
from math import inf, isnan, nan
from typing import Any, NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidTable, quoted
from trees_service.table.arrays import Flags, Floats, Integers
from trees_service.table.reading.dates import read_date
from trees_service.table.reading.numbers import read_number
from trees_service.table.reading.table import MISSING_WORDS, Column, Table, check_length, folded

_EVIDENCE_ROWS = 2000  # the rows of each column that may show how the file spells things
_DIGIT = re.compile(r"\d")
_MARKS = (".", ",")
_ORDERS = ("dmy", "mdy")
_UNSURE_MARK = "whose mark could be decimal or for thousands", 'Set {decimal} to "." or ",".'
_UNSURE_ORDER = "which could be read as two dates", 'Set {dateOrder} to "dmy", "mdy" or "ymd".'

Read = Callable[[str, Any], float]  # a folded word under one spelling; NaN if it does not fit


class Words(NamedTuple):
    """A column as distinct cells."""

    codes: Integers  # for each row, an index into the lists
    cells: list[Any]  # as given
    keys: list[str]  # folded; empty if missing


class Values(NamedTuple):
    """A column as numbers."""

    values: Floats  # NaN where missing or stray
    strays: Flags | None = None  # the rows that hold something else, if any do
    spelling: Any = None  # the decimal mark or date order, if the values depend on it


class Cells:
    """Reads the columns of one table. `usual` is the spelling that a model was trained on."""

    def __init__(
        self, table: Table, missing: Sequence[str], decimal: str | None, date_order: str | None
    ) -> None:
        self.table = table
        self._missing = {folded(word) for word in (*MISSING_WORDS, *missing)}
        self._missing_numbers = [x for word in missing if not isnan(x := read_number(word, "."))]
        self._decimal = decimal
        self._date_order = date_order
        self._latest: tuple[Column, Words] | None = None
        self._shown: dict[Read, str | None] = {}

    def words(self, column: Column) -> Words:
        if self._latest is None or self._latest[0] is not column:
            codes, cells = column.distinct()
            check_length(cells, limits.TABLE_CELL_LENGTH, f"A cell of {quoted(column.name)}")
            self._latest = column, Words(codes, cells, self._keys(cells))
        return self._latest[1]

    def is_plain_text(self, column: Column) -> bool:
        """Whether no cell has a digit, and so none is a number or a date."""
        glance = self._keys(column.distinct(slice(4))[1]) if column.may_hold_words else []
        if not any(glance) or _DIGIT.search("".join(glance)):
            return False
        return not _DIGIT.search("".join(self.words(column).keys))

    def numbers(self, column: Column, usual: str | None = None) -> Values:
        plain, mark = column.plain_numbers()
        if (
            plain is None
            or np.isinf(plain).any()  # "inf" may be listed as missing
            or (mark and self._may_be_for_thousands(plain, mark))
        ):
            found = self._spelled_numbers(column, usual)
        else:
            found = Values(plain, None, mark or None)
        values, strays = found.values, found.strays
        if self._missing_numbers:
            values = np.where(np.isin(values, self._missing_numbers), nan, values)
        if (endless := np.isinf(values)).any():
            values = np.where(endless, nan, values)
            strays = endless if strays is None else endless | strays
        return Values(values, strays, found.spelling)

    def dates(self, column: Column, usual: str | None = None) -> Values:
        words = self.words(column)
        if no_dates := _without_digits(words):
            return no_dates
        given = self._date_order or ("ymd" if usual == "ymd" else None)
        readings = _readings(read_date, words.keys, [given] if given else _ORDERS)
        order, doubtful = _best_reading(readings, words.keys)
        if doubtful is not None:
            # No country writes month.day.year with dots.
            dotted = "dmy" if "." in words.keys[doubtful][:3] else None
            order = usual or self._shown_elsewhere(read_date, _ORDERS) or dotted
        if (
            order is not None
            and not (given or usual)
            and _year_may_be_first(readings[order], words.keys)
        ):
            doubtful = int(np.isnan(readings[order]).argmin())
            order = None
        if order is None:
            raise self.fault(column, int((words.codes == doubtful).argmax()), *_UNSURE_ORDER)
        return _spread(readings, order, words)

    def fault(self, column: Column, row: int, problem: str, advice: str = "") -> InvalidTable:
        words = self.words(column)
        cell, place = words.cells[words.codes[row]], self.table.place(row)
        cell = "nothing" if cell is None else quoted(cell)
        message = f"Column {quoted(column.name)}, {place}, holds {cell}, {problem}."
        return InvalidTable(message, "/table", advice=advice)

    def _keys(self, cells: list[Any]) -> list[str]:
        keys = ["" if cell is None else folded(str(cell)) for cell in cells]
        return ["" if key in self._missing else key for key in keys]

    def _may_be_for_thousands(self, plain: Floats, mark: str) -> bool:
        """Whether 1.200, which has been read as 1.2, might mean 1200."""
        if self._decimal:
            return mark != self._decimal
        if not (_in_thousandths(plain[:64]) and _in_thousandths(plain)):
            return False
        return mark == "," or self.table.delimiter != "," or _lopsided(plain)

    def _spelled_numbers(self, column: Column, usual: str | None) -> Values:
        words = self.words(column)
        if no_numbers := _without_digits(words):
            return no_numbers
        readings = _readings(read_number, words.keys, self._decimal or _MARKS)
        for index, cell in enumerate(words.cells):
            if type(cell) in (int, float) and words.keys[index]:  # a real number has no spelling
                for values in readings.values():
                    values[index] = cell if abs(cell) < 1e308 else inf
        mark, doubtful = _best_reading(readings, words.keys)
        if doubtful is not None:
            # A comma between cells, or JSON, goes with decimal points; so does a tab, mostly.
            delimiter, has_comma = self.table.delimiter, "," in words.keys[doubtful]
            likely = "." if delimiter in ("", ",") or (delimiter != ";" and not has_comma) else None
            mark = self._shown_elsewhere(read_number, _MARKS) or usual or likely
            if mark and mark != usual and _lopsided(readings[mark]):
                mark = None
        if mark is None:
            raise self.fault(column, int((words.codes == doubtful).argmax()), *_UNSURE_MARK)
        return _spread(readings, mark, words)

    def _shown_elsewhere(self, read: Read, spellings: Sequence[str]) -> str | None:
        """The spelling that some column shows beyond doubt, unless others show another."""
        if read not in self._shown:
            shown = set()
            for column in self.table.columns:
                keys = self._keys(column.distinct(slice(_EVIDENCE_ROWS))[1])
                misses = {
                    s: _misses(values, keys)
                    for s, values in _readings(read, keys, spellings).items()
                }
                best = min(misses, key=misses.__getitem__)
                if misses[best] < max(misses.values()) and misses[best] <= 0.5:
                    shown.add(best)
            self._shown[read] = shown.pop() if len(shown) == 1 else None
        return self._shown[read]


def _in_thousandths(values: Floats) -> bool:
    """Whether each value could have been written as one to three digits, a mark and three more."""
    scaled = abs(values[abs(values) > 0]).clip(max=1e9) * 1000
    in_range = (scaled >= 1000) & (scaled < 1e6)
    return bool(in_range.all() and (abs(scaled - scaled.round()) < 1e-7).all())


def _lopsided(values: Floats) -> bool:
    """Whether the whole numbers dwarf the fractions, as 950 does a misread 1.200."""
    sizes = abs(values[np.isfinite(values)])
    is_whole = sizes == sizes.round()
    return bool(0 < 10 * sizes[~is_whole].max(initial=0) < sizes[is_whole].max(initial=0))


def _without_digits(words: Words) -> Values | None:
    """The reading of a column that has no digit anywhere, as most text has not; else None."""
    if _DIGIT.search("".join(words.keys)):
        return None
    return _spread({"": np.full(len(words.keys), nan)}, "", words)


def _readings(read: Read, keys: list[str], spellings: Sequence[str]) -> dict[str, Floats]:
    return {spelling: np.array([read(key, spelling) for key in keys]) for spelling in spellings}


def _misses(values: Floats, keys: list[str]) -> float:
    """The share of the words that a reading makes no sense of."""
    blank = keys.count("")
    return (int(np.isnan(values).sum()) - blank) / max(len(keys) - blank, 1)


def _best_reading(readings: dict[str, Floats], keys: list[str]) -> tuple[str | None, int | None]:
    """The reading that makes sense of most words; if two do as well, a word they differ on."""
    (name, best), *others = sorted(readings.items(), key=lambda item: _misses(item[1], keys))
    for _, other in others:
        if _misses(other, keys) == _misses(best, keys) <= 0.5:
            differing = ((best < other) | (best > other)).nonzero()[0]
            if len(differing):
                return name, int(differing[0])
    return name, None


def _year_may_be_first(days: Floats, keys: list[str]) -> bool:
    """Whether dates like 24/01/15 all make sense, and lie far closer together, as 2024-01-15."""
    known = (~np.isnan(days)).nonzero()[0]
    if len(known) < 2 or _misses(days, keys) > 0.5:
        return False
    if read_date(keys[known[0]], "ymd") == days[known[0]]:
        return False
    return bool(
        3 * np.ptp([read_date(keys[index], "ymd") for index in known]) < np.ptp(days[known])
    )


def _spread(readings: dict[str, Floats], spelling: str, words: Words) -> Values:
    """From one value for each distinct cell to one for each row."""
    distinct = readings[spelling]
    strays = np.isnan(distinct) & np.array([bool(key) for key in words.keys], np.bool_)
    agreed = sum(np.array_equal(distinct, other, equal_nan=True) for other in readings.values()) > 1
    return Values(
        distinct.take(words.codes),
        strays.take(words.codes) if strays.any() else None,
        None if agreed else spelling,
    )

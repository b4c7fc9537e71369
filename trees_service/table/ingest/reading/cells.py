"""What a column's cells mean. Where a spelling has two readings, the table must settle it."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pyarrow as arrow
import pyarrow.compute as compute

from trees_service.protocol.errors import InvalidTable, quoted
from trees_service.table.arrays import Flags, Floats, Integers
from trees_service.table.ingest.reading import buffers, spellings
from trees_service.table.ingest.reading.buffers import Array
from trees_service.table.ingest.reading.dates import (
    ORDERS,
    days_of,
    offsets_of,
    read_dates,
    read_offsets,
)
from trees_service.table.ingest.reading.numbers import (
    MARKS,
    commonest_unit,
    read_number,
    read_numbers,
)
from trees_service.table.ingest.reading.shapes import CellShape, shapes_of
from trees_service.table.ingest.reading.table import MISSING_WORDS, Column, Kind, RawTable, folded
from trees_service.table.ingest.reading.words import Words

MANY_NUMBERS = 10  # with no more distinct numbers than this, "3+" or "2 doors" is just a level

_EVIDENCE_ROWS = 2000  # the rows of each column that may show how the file spells things
_PADDED_SHARE = 0.03
_GLANCE = 16  # cells tried as numbers before all are, because failing on many is slow
_DIGITS_OR_FOREIGN = b"0123456789\xd9\xdb\xe0\xef"  # those four start other scripts' digits
_UNSURE_MARK = "whose mark could be decimal or for thousands", 'Set {decimal} to "." or ",".'
_UNSURE_ORDER = "which could be read as two dates", 'Set {dateOrder} to "dmy", "mdy" or "ymd".'

Readings = dict[str, Floats]  # under each spelling; NaN where it makes no sense of a cell


class Values(NamedTuple):
    """A column as numbers."""

    values: Floats  # NaN where missing or stray
    strays: Flags | None = None  # the rows that hold something else, if any do
    spelling: Any = None  # the decimal mark or date order, if the values depend on it
    unit: str = ""
    are_codes: bool = False  # whether their spelling says more than their values
    offsets: Floats | None = None  # of dates that have a zone, whose values are then in UTC


class KnownColumn(NamedTuple):
    """What a model knows of a column. It settles only what the new table leaves open."""

    spelling: Any
    unit: str
    range: Sequence[float] | None


class ReadingSettings(NamedTuple):
    missing: Mapping[Column, Sequence[str]]
    types: dict[Column, Kind]
    decimal: str | None
    date_order: str | None


class Cells:
    """Reads the columns of one table."""

    def __init__(self, table: RawTable, settings: ReadingSettings) -> None:
        self.table, self._settings = table, settings
        self._words: dict[tuple[Column, bool], Words] = {}
        self._plain: dict[Column, Values | None] = {}
        self._latest: tuple[Column, Flags, list[CellShape]] | None = None
        self._shown: dict[Sequence[str], str | None] = {}

    def declared(self, column: Column) -> Kind | None:
        """By the request, or else by a frame."""
        return self._settings.types.get(column, column.kind)

    def declare(self, column: Column, kind: Kind) -> None:
        """As if the request had."""
        self._settings.types[column] = kind

    def is_typed_by_request(self, column: Column) -> bool:
        return column in self._settings.types

    def words(self, column: Column, is_exact: bool | None = None) -> Words:
        """Categories and declared text are exact, unless a fitted model gives `is_exact`."""
        column.check_cells()
        if is_exact is None:
            is_exact = column.is_categorical or self._settings.types.get(column) == "text"
        if (column, is_exact) not in self._words:
            usual = ("",) if is_exact else MISSING_WORDS
            missing = {folded(word) for word in (*usual, *self._settings.missing[column])}
            self._words[column, is_exact] = Words(column, missing, is_exact)
        return self._words[column, is_exact]

    def is_plain_text(self, column: Column) -> bool:
        """Whether it is clear at a glance that few cells, if any, are numbers or dates."""
        if column.kind or self._plain.get(column):
            return column.kind == "text"
        if column.is_long_text or not buffers.holds(column.cells, _DIGITS_OR_FOREIGN):
            return True
        if self.table.rows < 10 * _EVIDENCE_ROWS:
            return False
        some = buffers.sample(column.cells, np.arange(self.table.rows), _EVIDENCE_ROWS)
        shapes = shapes_of(some, gaps := self._gaps(some, column))
        readings = _number_readings(shapes, len(gaps), MARKS, {commonest_unit(shapes)})
        readings |= read_dates(shapes, len(gaps), ORDERS)
        return not gaps.all() and bool(np.isnan(list(readings.values())).all())

    def numbers(
        self, column: Column, trained: KnownColumn | None = None, meant: bool = False
    ) -> Values:
        """If numbers are `meant`, or `trained` on, even a few may have a unit."""
        column.check_cells()
        read = self.plain_numbers(column)
        if read is None or (read.spelling and self._may_be_for_thousands(read.values, trained)):
            read = self._spelled_numbers(column, trained, meant)
        if words := self._settings.missing[column]:
            marks = {".", read.spelling or "."}
            codes = [read_number(word.strip(), mark) for word in words for mark in marks]
            with np.errstate(over="ignore"):
                codes = np.array(codes, "f4" if column.cells.type == "float" else "f8").tolist()
            read = read._replace(values=np.where(np.isin(read.values, codes), nan, read.values))
        if np.count_nonzero(endless := np.isinf(read.values)):
            strays = endless & ~self._gaps(column.texts(), column)  # "inf" may be listed
            strays |= False if read.strays is None else read.strays
            values = np.where(endless, nan, read.values)
            read = read._replace(values=values, strays=strays if strays.any() else None)
        return read

    def plain_numbers(self, column: Column) -> Values | None:
        """If every cell is a gap or a bare number with a point. Threads may share out columns."""
        if column not in self._plain:
            self._plain[column] = self._cast(column)
        return self._plain[column]

    def _cast(self, column: Column) -> Values | None:
        if column.kind == "number":
            typed = buffers.floats_of(column.cells)
            is_whole = arrow.types.is_integer(column.cells.type) or column.given is not column.cells
            return Values(typed, are_codes=is_whole and _would_round(typed))
        cells = column.texts()
        if _as_numbers(self._bare(cells[:_GLANCE], column)) is None:
            return None
        # A cast that fails is slow, so a glance comes first.
        if _as_numbers(cells[:_GLANCE]) is None or (values := _as_numbers(cells)) is None:
            cells = self._bare(cells, column)
            if (values := _as_numbers(cells)) is None:
                return None
        if buffers.holds(cells, b"."):
            return Values(values, spelling=".")
        is_chosen = column.is_from_frame and not (values < 0).any()  # it could have held numbers
        are_codes = is_chosen or _would_round(values) or _is_padded(cells, values)
        return Values(values, are_codes=are_codes and not buffers.holds(cells, b"eE"))

    def _bare(self, cells: Array, column: Column) -> Array:
        """Without padding, and null where missing."""
        cells = compute.utf8_trim_whitespace(cells)
        gaps = self._is_gap_word(cells, column)
        return compute.if_else(gaps, arrow.nulls(1, cells.type)[0], cells)

    def _gaps(self, cells: Array, column: Column) -> Flags:
        gaps = self._is_gap_word(compute.utf8_trim_whitespace(cells), column)
        return buffers.flags_of(gaps) | buffers.flags_of(cells.is_null())

    def _is_gap_word(self, trimmed: Array, column: Column) -> Array:
        words = _gap_words((*MISSING_WORDS, *self._settings.missing[column]), trimmed.type)
        return compute.is_in(compute.utf8_lower(trimmed), words)

    def _shapes(self, column: Column) -> tuple[Flags, list[CellShape]]:
        """And its gaps."""
        if self._latest is None or self._latest[0] is not column:
            gaps = self._gaps(cells := column.texts(), column)
            self._latest = column, gaps, shapes_of(cells, gaps)
        return self._latest[1:]

    def _may_be_for_thousands(self, plain: Floats, trained: KnownColumn | None) -> bool:
        """Whether 1.200, which has been read as 1.2, might mean 1200."""
        if self._settings.decimal:
            return self._settings.decimal != "."
        if not (spellings.in_thousandths(plain[:64]) and spellings.in_thousandths(plain)):
            return False
        has_commas = trained is not None and trained.spelling == ","
        return has_commas or self.table.delimiter != "," or spellings.is_lopsided(plain)

    def _spelled_numbers(self, column: Column, trained: KnownColumn | None, meant: bool) -> Values:
        (gaps, shapes), given = self._shapes(column), self._settings.decimal
        unit = trained.unit if trained else commonest_unit(shapes)
        readings = _number_readings(
            shapes, len(gaps), given or MARKS, {unit, "" if trained else unit}
        )
        mark, doubtful = spellings.best_reading(readings, gaps)
        if unit and not (trained or meant) and not has_many(readings[mark]):
            unit, readings = "", _number_readings(shapes, len(gaps), given or MARKS)
            mark, doubtful = spellings.best_reading(readings, gaps)
        if doubtful is not None:
            mark = self._settle_mark(column, readings, doubtful, trained)
        return _settled(readings, mark, gaps)._replace(unit=unit)

    def _settle_mark(
        self, column: Column, readings: Readings, row: int, trained: KnownColumn | None
    ) -> str:
        usual, ends = (trained.spelling, trained.range) if trained else (None, None)
        mark = (
            self._shown_elsewhere(_number_readings, MARKS)
            or spellings.mark_in_range(readings, ends)
            or spellings.likely_mark(self.cell(column, row), self.table.delimiter, usual)
        )
        if mark is None or (mark != usual and spellings.is_lopsided(readings[mark])):
            raise self.fault(column, row, *_UNSURE_MARK)
        return mark

    def dates(self, column: Column, trained: KnownColumn | None = None) -> Values:
        if column.kind == "date" and not self._settings.missing[column]:
            return Values(days_of(column.cells), offsets=offsets_of(column.cells))
        offsets = read_offsets(self._shapes(column)[1], self.table.rows)
        return self._spelled_dates(column, trained)._replace(offsets=offsets)

    def _spelled_dates(self, column: Column, trained: KnownColumn | None) -> Values:
        (gaps, shapes), usual = self._shapes(column), trained.spelling if trained else None
        given = self._settings.date_order
        readings = read_dates(shapes, len(gaps), [given] if given else [*ORDERS, "ymd"])
        year_first = None if given else readings.pop("ymd")
        if usual == "ymd" and year_first is not None:  # which says nothing of 01/02/2024
            if not np.array_equal(year_first, readings["dmy"], equal_nan=True):
                return _settled({usual: year_first}, usual, gaps)
            usual = None
        best, doubtful = spellings.best_reading(readings, gaps)
        order: str | None = best
        if doubtful is not None:
            # No country writes month.day.year with dots.
            dotted = "dmy" if "." in self.cell(column, doubtful).strip()[:3] else None
            order = self._shown_elsewhere(read_dates, ORDERS) or usual or dotted
        if order and not usual and spellings.year_may_be_first(readings[order], year_first, gaps):
            order, doubtful = None, int(np.isnan(readings[best]).argmin())
        if order is None:
            raise self.fault(column, doubtful or 0, *_UNSURE_ORDER)
        return _settled(readings, order, gaps)

    def _shown_elsewhere(self, read: Callable[..., Readings], ways: Sequence[str]) -> str | None:
        """The spelling that some column shows beyond doubt, unless others show another."""
        if ways not in self._shown:
            shown = set()
            for column in self.table.columns:
                if column.kind is None:
                    gaps = self._gaps(cells := column.cells[:_EVIDENCE_ROWS], column)
                    shown.add(spellings.shown(read(shapes_of(cells, gaps), len(gaps), ways), gaps))
            self._shown[ways] = (shown - {None}).pop() if len(shown - {None}) == 1 else None
        return self._shown[ways]

    def cell(self, column: Column, row: int) -> str:
        return column.texts(slice(row, row + 1))[0].as_py() or ""

    def texts_in(self, column: Column, rows: Integers) -> list[str | None]:
        picked = Column(column.name, buffers.taken(column.given, rows), column.kind)
        texts: list[str | None] = picked.texts().to_pylist()
        return texts

    def texts_at(self, column: Column, rows: Flags) -> dict[str, int]:
        """The distinct texts in these rows, and how many hold each; the commonest first."""
        cells = column.texts().filter(buffers.mask(rows)).drop_null()
        codes, found = buffers.distinct(compute.utf8_trim_whitespace(cells))
        counts = zip(found.to_pylist(), np.bincount(codes).tolist())
        return dict(sorted(((text, n) for text, n in counts if text), key=lambda entry: -entry[1]))

    def fault(self, column: Column, row: int, problem: str, advice: str = "") -> InvalidTable:
        cell = quoted(text) if (text := self.cell(column, row)) else "nothing"
        message = f"Column {quoted(column.name)}, {self.table.place(row)}, holds {cell}, {problem}."
        return InvalidTable(message, "/table", advice=advice)


def has_many(values: Floats) -> bool:
    """Whether there are more than `MANY_NUMBERS` distinct ones."""
    known = values[~np.isnan(values)]
    return any(len(np.unique(some)) > MANY_NUMBERS for some in (known[:200], known))


@lru_cache(maxsize=16)
def _gap_words(words: tuple[str, ...], kind: Any) -> Array:
    return buffers.texts(word.strip().lower() for word in words).cast(kind)


def _as_numbers(cells: Array) -> Floats | None:
    try:
        return buffers.floats_of(cells.cast("float64"))
    except arrow.ArrowInvalid:
        return None


def _is_padded(cells: Array, values: Floats) -> bool:
    """Whether zeros lead more whole numbers than a slip would explain, or make all one width."""
    padded = buffers.flags_of(compute.starts_with(cells, "0")) & (values >= 1)
    if not padded.any():
        return False
    is_even = len(compute.binary_length(cells).drop_null().unique()) == 1
    return bool(padded.mean() >= _PADDED_SHARE or (is_even and np.nanmax(values) >= 100))


def _would_round(whole_numbers: Floats) -> bool:
    return bool((np.isfinite(whole_numbers) & (abs(whole_numbers) >= 2**53)).any())


def _number_readings(
    shapes: list[CellShape], rows: int, marks: Sequence[str], units: set[str] | None = None
) -> Readings:
    return {mark: read_numbers(shapes, rows, mark, units or {""}) for mark in marks}


def _settled(readings: Readings, spelling: str, gaps: Flags) -> Values:
    values = readings[spelling]
    strays = np.isnan(values) & ~gaps
    agreed = sum(np.array_equal(values, other, equal_nan=True) for other in readings.values()) > 1
    return Values(values, strays if strays.any() else None, None if agreed else spelling)

"""What a date offers beside its place in time: the parts of it that come round again."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.stored import DatePart

_DAY_SECONDS, _HOUR_MINUTES = 86_400, 60
_SHORTEST_MONTH = 28
_LEAP_MONTH_STARTS = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])


class Times(NamedTuple):
    """A column of dates, as days since 1970. Those that have a zone are in UTC."""

    days: Floats
    offsets: Floats | None = None  # minutes ahead of UTC; NaN for a cell that has no zone

    def take(self, rows: Integers) -> "Times":
        return Times(self.days.take(rows), None if self.offsets is None else self.offsets[rows])

    def distinct_offsets(self) -> list[int]:
        if self.offsets is None:
            return []
        known = self.offsets[~np.isnan(self.offsets + self.days)]
        return [int(offset) for offset in np.unique(known).round()]

    def moments(self, known: list[int] | None) -> Floats:
        """Their places in time. Times from several zones have no one clock, so they stay in UTC."""
        return (
            self.days if known and max(known) - min(known) > _HOUR_MINUTES else self.on_clock(known)
        )

    def on_clock(self, known: list[int] | None) -> Floats:
        """As a model reads them, whose training rows had the `known` offsets. None asks for UTC.

        A time is read as it was written, unless it is plainly from another zone; see `read_at`.
        """
        if self.offsets is None or known is None:
            return self.days
        offsets, places = np.unique(np.nan_to_num(self.offsets), return_inverse=True)
        ahead = np.array([read_at(offset, known) for offset in offsets]).take(places)
        # Rounded, so that a time equals the same one written without its zone.
        moved = (self.days * _DAY_SECONDS + ahead * 60).round(3) / _DAY_SECONDS
        return np.where(np.isnan(self.offsets) | (ahead == 0), self.days, moved)


def read_at(offset: float, known: list[int]) -> float:
    """The offset at which a model reads a time. An hour's difference may be only summer time."""
    nearest = min(known, key=lambda other: abs(other - offset), default=offset)
    return offset if abs(nearest - offset) <= _HOUR_MINUTES else nearest


def _weekday(days: Floats) -> Integers:
    return (_whole(days) + 3) % 7  # 1970 began on a Thursday


def _hour(days: Floats) -> Integers:
    return _whole((days * _DAY_SECONDS).round(3) / 3600) % 24  # a float may fall just short of it


def _month(days: Floats) -> Integers:
    return _months(days).view(np.int64) % 12


def _day_of_month(days: Floats) -> Integers:
    return _whole(days) - _months(days).astype("M8[D]").view(np.int64) + 1


def _day_of_year(days: Floats) -> Integers:
    """As in a leap year, so that a holiday has the same number in every year."""
    numbers: Integers = _LEAP_MONTH_STARTS.take(_month(days)) + _day_of_month(days)
    return numbers


def month_of(days_of_year: Floats) -> Integers:
    """From 0."""
    return _LEAP_MONTH_STARTS.searchsorted(days_of_year.round()) - 1


def _whole(numbers: Floats) -> Integers:
    return np.floor(numbers).astype(np.int64)


def _months(days: Floats) -> Integers:
    return _whole(days).view("M8[D]").astype("M8[M]")


class _Cycle(NamedTuple):
    of: Callable[[Floats], Integers]  # a number, or a place in the part's levels
    least_span: float  # in days; until a part has come round again, it only repeats the date
    needs_days: bool = False  # whether it means nothing in monthly figures


_CYCLES: dict[DatePart, _Cycle] = {
    "weekday": _Cycle(_weekday, 13, needs_days=True),
    "hour": _Cycle(_hour, 1.5),
    "dayOfMonth": _Cycle(_day_of_month, 88, needs_days=True),
    "month": _Cycle(_month, 547),
    "dayOfYear": _Cycle(_day_of_year, 547, needs_days=True),
}


def parts_offered(days: Floats) -> list[DatePart]:
    """By the dates of the training rows."""
    days = np.unique(days[~np.isnan(days)])
    span = days[-1] - days[0] if len(days) else 0
    is_monthly = (np.diff(np.unique(np.floor(days))) >= _SHORTEST_MONTH).all()
    return [
        part
        for part, cycle in _CYCLES.items()
        if span >= cycle.least_span
        and not (cycle.needs_days and is_monthly)
        and np.ptp(cycle.of(days))
    ]


def part_of(part: DatePart, days: Floats) -> Floats:
    """Its number, or its place in its `PART_LEVELS`. NaN where the date is missing."""
    gaps = np.isnan(days)
    return np.where(gaps, np.nan, _CYCLES[part].of(np.where(gaps, 0, days)))

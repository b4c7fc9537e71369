"""Dates and times as people write them, as days since 1970."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as arrow
import pyarrow.compute as compute

from trees_service.table.arrays import Floats
from trees_service.table.ingest.reading import buffers
from trees_service.table.ingest.reading.buffers import Array
from trees_service.table.ingest.reading.shapes import CellShape

ORDERS = ("dmy", "mdy")  # "ymd" is for two-digit years, and is never guessed
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {"sept": 9} | {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, None)
}
_TIME = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d{1,12}))?)? ?"
    r"(?P<half>[ap]m)? ?(?P<zone>z|utc|(?P<side>[-+])(?P<hours>\d\d)(?::?(?P<minutes>\d\d))?)?"
)
_FORMS = [
    re.compile(
        r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
        r"(?P<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<gap>[-/.]|\.? )"
        r"(?P<b>\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?(?:(?P=gap)|[.,]? )(?P<c>\d{4}|\d\d?)"
        rf"(?:,?[ t]{_TIME})?"
    ),
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d)"),
    re.compile(r"(?P<month>[a-z]{3,9})[- ](?P<year>\d{4})"),
    re.compile(r"(?P<month>\d\d?)/(?P<year>\d{4})"),
    re.compile(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"),
    re.compile(_TIME),
]
_FIXED_ZONE = re.compile(r"([-+])(\d\d):?(\d\d)")
_DAY_SECONDS = 86_400


def read_dates(shapes: Sequence[CellShape], rows: int, orders: Sequence[str]) -> dict[str, Floats]:
    """For each order, NaN where a cell is no date. An order decides only for 01/02/2024."""
    readings = {order: np.full(rows, np.nan) for order in orders}
    for shape in shapes:
        if match := _form_of(shape):
            places = {order: _places(match.groupdict(""), order) for order in orders}
            days = {place: _days(shape, match, *place) for place in set(places.values())}
            for order, place in places.items():
                readings[order][shape.rows] = days[place]
    return readings


def read_offsets(shapes: Sequence[CellShape], rows: int) -> Floats | None:
    """Each cell's minutes ahead of UTC, or NaN if it has no zone. None if no cell has one."""
    offsets = None
    for shape in shapes:
        if (match := _form_of(shape)) and match.groupdict().get("zone"):
            offsets = np.full(rows, np.nan) if offsets is None else offsets
            offsets[shape.rows] = _offset(shape, match)
    return offsets


def _form_of(shape: CellShape) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(shape.text) for form in _FORMS)), None)


def _field(shape: CellShape, match: re.Match[str], *names: str, absent: int = 0) -> Any:
    """The number that these groups' digits make in each cell, or the month that one names."""
    parts = match.groupdict("")
    text = "".join(parts.get(name, "") for name in names)
    if not text.isdigit():
        return np.full(len(shape.rows), _MONTHS.get(text, 0) if text else absent)
    first, number = shape.text.count("1", 0, match.start(names[0])), np.int64(0)
    for digit in shape.digits.T[first : first + len(text)]:
        number = number * 10 + (digit - ord("0"))
    return number


def _offset(shape: CellShape, match: re.Match[str]) -> Any:
    if not (side := match.groupdict().get("side")):
        return 0
    return int(side + "1") * (60 * _field(shape, match, "hours") + _field(shape, match, "minutes"))


def _places(parts: dict[str, str], order: str) -> tuple[str, str, str]:
    """The groups that hold the year, the month and the day."""
    if "a" not in parts:
        return "year", "month", "day"
    first = parts["a"]
    if first.isdigit() and (len(first) == 4 or (order == "ymd" and len(parts["c"]) < 4)):
        return "a", "b", "c"
    if first.isalpha() or (order == "mdy" and parts["b"].isdigit()):
        return "c", "a", "b"
    return "c", "b", "a"


def _days(shape: CellShape, match: re.Match[str], *date: str) -> Floats:
    parts, field = match.groupdict(""), partial(_field, shape, match)
    year, month, day = (field(name, absent=start) for name, start in zip(date, (1970, 1, 1)))
    hour, minute, written = field("hour"), field("minute"), parts.get(date[0], "1970")
    if len(written) < 4:
        year = 1969 + (year - 69) % 100  # as POSIX has it: 69 is 1969, and 68 is 2068
    if half := parts.get("half"):
        hour = hour % 12 + 12 * (half == "pm")
    months = (year - 1970) * 12 + month - 1
    starts = (
        np.arange(months.min(), months.max() + 2).astype("M8[M]").astype("M8[D]").view(np.int64)
    )
    start, end = (starts.take(months - months.min() + step) for step in (0, 1))
    is_real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start) & (year > 0)
    is_real &= (hour < 24) & (minute < 60) & (len(written) > 1 and written.isdigit())
    is_real &= not parts.get(date[2], "").isalpha()

    seconds = (start + day - 1) * _DAY_SECONDS + hour * 3600 + minute * 60
    seconds = seconds + field("second", "part") / 10 ** len(parts.get("part", ""))
    seconds -= 60 * _offset(shape, match)
    return np.where(is_real, seconds / _DAY_SECONDS, np.nan)


def days_of(timestamps: Array) -> Floats:
    """A frame's own, rounded as the same moments in text are."""
    per_second = int(np.timedelta64(1, "s") / np.timedelta64(1, timestamps.type.unit))
    minutes, rest = np.divmod(buffers.numbers_of(timestamps, np.int64, 0), 60 * per_second)
    days = (minutes * 60.0 + rest / per_second) / _DAY_SECONDS
    return np.where(buffers.flags_of(timestamps.is_null()), np.nan, days)


def offsets_of(timestamps: Array) -> Floats | None:
    """A frame's own, as `read_offsets` gives them."""
    if not (zone := timestamps.type.tz):
        return None
    if fixed := _FIXED_ZONE.fullmatch(zone):  # which older versions of Arrow cannot look up
        side, hours, minutes = fixed.groups()
        return np.full(len(timestamps), int(side + "1") * (60.0 * int(hours) + int(minutes)))
    try:
        local = compute.local_timestamp(timestamps)
    except arrow.ArrowInvalid:  # the machine does not know the zone, which leaves only UTC
        return np.zeros(len(timestamps))
    return ((days_of(local) - days_of(timestamps)) * (_DAY_SECONDS / 60)).round()

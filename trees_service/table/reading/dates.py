"""Dates and times as people write them, as days since 1970."""

import re
from datetime import UTC, datetime
from math import nan

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {"sept": 9} | {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, None)
}
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<gap>[-/.]|\.? )"
    r"(?P<b>\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?(?:(?P=gap)|[.,]? )(?P<c>\d{4}|\d\d?)"
    r"(?:,?[ t](\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(z|utc|[-+]\d\d(?::?\d\d)?)?)?"
)
_MONTH = re.compile(r"(\d{4})[-/](\d\d)|([a-z]{3,9})[- ](\d{4})")


def read_date(word: str, order: str) -> float:
    """The value of a folded word; NaN if it is no date. `order` decides only for 01/02/2024."""
    if word[2:3] == ":" or word[1:2] == ":":  # a time of day alone
        word = "1970-1-1 " + word
    elif month_only := _MONTH.fullmatch(word):
        word = f"{month_only[1] or month_only[4]}-{month_only[2] or month_only[3]}-1"
    match = _DATE.fullmatch(word)
    if match is None:
        return nan
    a, _, b, c, hour, minute, second, half, zone = match.groups("")
    if a.isdigit() and (len(a) == 4 or (order == "ymd" and len(c) < 4)):
        year, month, day = a, b, c
    elif a.isalpha() or (order == "mdy" and b.isdigit()):
        month, day, year = a, b, c
    else:
        day, month, year = a, b, c
    hours = int(hour or 0)
    if half:
        hours = hours % 12 + 12 * (half == "pm")
    try:
        # Two-digit years follow POSIX: 69 is 1969, and 68 is 2068.
        full_year = int(year) if len(year) == 4 else 1969 + (int(year) - 69) % 100
        number = _MONTHS.get(month) or int(month)
        moment = datetime(full_year, number, int(day), hours, int(minute or 0), tzinfo=UTC)
    except ValueError:
        return nan
    seconds = moment.timestamp() + float(second.replace(",", ".") or 0) - _offset(zone)
    return seconds / 86_400 if len(year) > 1 else nan


def _offset(zone: str) -> int:
    if not zone.startswith(("+", "-")):
        return 0
    digits = zone[1:].replace(":", "")
    return int(zone[0] + "1") * (3600 * int(digits[:2]) + 60 * int(digits[2:] or 0))

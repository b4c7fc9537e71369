"""The parts of a date, in words."""

from datetime import date, timedelta

from trees_service.protocol.call import Json

_NOUNS = {"dayOfMonth": "day of the month", "dayOfYear": "time of year"}


def part_name(column: str, part: str | None) -> str:
    """Such as "weekday of day". Without a part, it is the column's own name."""
    return f"{_NOUNS.get(part, part)} of {column}" if part else column


def feature_name(record: Json) -> str:
    """Of a split or an effect."""
    return part_name(record["feature"], record.get("part"))


def day_of_year(number: float) -> str:
    """Such as "25 Dec". The days are numbered as in a leap year."""
    day = date(2000, 1, 1) + timedelta(min(max(round(number), 1), 366) - 1)
    return f"{day.day} {day:%b}"

"""Numbers, names and lists as a report writes them."""

from collections.abc import Callable, Iterable, Sequence
from unicodedata import combining, east_asian_width

from trees_service.protocol.digits import digits_to_tell_apart, short

Format = Callable[[float | None], str]

UNDEFINED = "–"


def number(value: float | None, digits: int = 4) -> str:
    return UNDEFINED if value is None else short(value, digits)


def in_full(value: float) -> str:
    """A number that the user wrote, with all its digits."""
    return short(value, 17)


def distinctly(values: Iterable[float | None]) -> Format:
    """A format with enough digits to tell these values apart."""
    digits = digits_to_tell_apart(value for value in values if value is not None)
    return lambda value: number(value, digits)


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share:.1%}"


def spelled(value: object) -> str:
    """A label or a setting, which may be text, a boolean or a number."""
    if isinstance(value, bool):
        return str(value).lower()
    return in_full(value) if isinstance(value, float) else str(value)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def width_of(text: str) -> int:
    """In a terminal's columns."""
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def clipped(name: str, width: int) -> str:
    """`name` without its middle, because long names tend to differ at one end or the other."""
    if len(name) <= width:
        return name
    tail = (width - 1) // 3
    return f"{name[: width - 1 - tail]}…{name[len(name) - tail :]}"


def listed(items: Sequence[str], most: int = 32) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more if items else "none"

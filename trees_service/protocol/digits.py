"""Numbers as JSON holds them, and as people read them."""

from collections.abc import Iterable
from typing import Any

INTEGERS = range(-(2**63), 2**64)  # what orjson can write


def whole(value: Any) -> Any:
    """JSON has one kind of number, so 3.0 is an integer."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def tidy(value: float) -> float:
    """3, not 3.0; but not 1e300 with all its digits."""
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def short(value: float, digits: int = 4) -> str:
    """`value` to a few significant digits, without an exponent for everyday sizes."""
    if 10**digits <= abs(value) < 1e15:
        return f"{value:.0f}"
    rounded = float(f"{value:.{digits}g}")
    return repr(value if abs(rounded) == float("inf") else rounded + 0.0).removesuffix(".0")


def digits_to_tell_apart(values: Iterable[float]) -> int:
    """How many digits `short` needs for these values, unless they differ by rounding alone."""
    distinct = {float(f"{value:.12g}") for value in values}
    return next(
        (d for d in range(4, 12) if len({short(value, d) for value in distinct}) == len(distinct)),
        12,
    )


def separating(threshold: float, lower: float, upper: float) -> str:
    """`threshold` in few digits, but enough that `lower <= shown < upper` still holds.

    It also stays near the middle of that gap, so that it is not mistaken for a row's value.
    """
    slack = (upper / 2 - lower / 2) / 10
    for digits in range(4, 17):
        shown = short(threshold, digits)
        if lower <= float(shown) < upper and abs(float(shown) - threshold) <= slack:
            return shown
    return repr(threshold)


def separating_all(threshold: float, values: Iterable[float]) -> str:
    """`threshold` with enough digits to keep each of these values on its side."""
    values = list(values)
    below, above = [x for x in values if x <= threshold], [x for x in values if x > threshold]
    return (
        separating(threshold, max(below), min(above)) if below and above else short(threshold, 17)
    )


def at_least(value: float, limit: float) -> str:
    """A short number from `value` up to `limit`, but not far above `value`."""
    from decimal import ROUND_CEILING, Context

    for digits in range(4, 17):
        shown = float(Context(digits, ROUND_CEILING).create_decimal(repr(value)))
        if shown < limit:
            return short(shown, 17)
    return repr(value)

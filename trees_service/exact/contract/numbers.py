"""The reference's one complaint about a number, for inputs and for results."""

from math import isfinite

from trees_service.protocol.errors import NumericOverflow


def not_finite(name: str) -> str:
    return f"{name} must be a finite number, not bool or string."


def finite(value: float, name: str) -> float:
    """`value`, unless the arithmetic that made it overflowed."""
    if not isfinite(value):
        raise NumericOverflow(not_finite(name), "/rows", bare=True)
    return value

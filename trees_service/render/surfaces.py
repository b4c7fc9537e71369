"""A surface's cells, joined into rectangles of one prediction."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple


class Region(NamedTuple):
    spans: tuple[range, ...]  # the cells that it covers on each of the one or two axes
    value: float | None


def regions(values: list[Any]) -> list[Region]:
    if not isinstance(values[0], list):
        return [Region((span,), value) for span, value in _runs(values)]
    return [
        Region((across, up), value)
        for across, column in _runs(values)
        for up, value in _runs(column)
    ]


def _runs(values: list[Any]) -> Iterator[tuple[range, Any]]:
    start = 0
    for value, run in groupby(values):
        span = range(start, start + len(list(run)))
        yield span, value
        start = span.stop

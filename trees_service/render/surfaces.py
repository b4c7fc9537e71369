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
    found: list[Region] = []
    latest: dict[tuple[range, Any], int] = {}  # a run of the previous column, and its region
    for across, column in enumerate(values):
        before, latest = latest, {}
        for up, value in _runs(column):
            index = latest[up, value] = before.get((up, value), len(found))
            start = found[index].spans[0].start if index < len(found) else across
            found[index : index + 1] = [Region((range(start, across + 1), up), value)]
    return found


def _runs(values: list[Any]) -> Iterator[tuple[range, Any]]:
    start = 0
    for value, run in groupby(values):
        span = range(start, start + len(list(run)))
        yield span, value
        start = span.stop

"""Bounds that keep a stray value, such as a typo, from ruling a model."""

from sys import float_info

import numpy as np

from trees_service.table.arrays import Floats

_FEWEST_ROWS = 20  # among which a stray value can be told
_STRAY_GAP = 8  # times as far out as the value before it; an honest long tail seldom jumps so
_LONG_TAIL = 4  # times the ninth decile's distance; new rows go further out in a longer one
_MOST_SPANS = 10  # of the values, beyond their end; or tiny noise about zero would lift the bound
_SPANS_OF_TIME = 20  # later rows are what a model of time is for


def bounds_of(values: Floats, is_time: bool) -> tuple[float, float]:
    """A lower and an upper bound that lie well beyond all the values except any stray ones.

    A typo such as 99999 would otherwise flatten a slope in training, and wreck a prediction later.
    """
    if not len(values):
        return 0.0, 0.0
    ascending = np.sort(values) / 2  # so that no difference overflows
    middle = float(ascending[len(values) // 2])
    tails = _tail(middle - ascending[::-1]), _tail(ascending - middle)
    span = sum(end for end, _ in tails) * (_SPANS_OF_TIME if is_time else 1)
    low, high = (end + span * length for end, length in tails)
    return max(2 * (middle - low), -float_info.max), min(2 * (middle + high), float_info.max)


def _tail(distances: Floats) -> tuple[float, float]:
    """Where ascending distances from the median end, without strays; and how long that tail is."""
    last = (
        distances[-2 - len(distances) // 200 :]
        if len(distances) >= _FEWEST_ROWS
        else distances[-1:]
    )
    is_stray = np.append((last[:-1] > 0) & (last[1:] / _STRAY_GAP > last[:-1]), True)
    end, usual = float(last[is_stray.argmax()]), float(distances[len(distances) * 9 // 10])
    return end, min(max(end / usual / _LONG_TAIL, 1), _MOST_SPANS) if usual > 0 else 1

"""Weighted quantiles. Whole weights give the quantile of the repeated values."""

from math import inf

import numpy as np

from trees_service.table.arrays import Floats
from trees_service.table.compiled import helper, kernel, unsigned
from trees_service.table.draws import scrambled


def weighted_quantile(values: Floats, weights: Floats | None, share: float) -> float:
    weights = np.ones(len(values)) if weights is None else weights
    return _quantile(np.array(values, np.float64), np.array(weights, np.float64), share)


@helper
def select_quantile(values: Floats, weights: Floats, share: float) -> float:
    """The least value with this share of the weight at or below it. Both arrays are reordered.

    Where the share is met exactly, the answer lies midway to the next value, as a median does.
    """
    wanted, start, stop, following = 0.0, 0, len(values), inf
    for weight in weights:
        wanted += weight
    wanted *= share
    while True:
        pivot = values[start + scrambled(start + stop) % (stop - start)]
        below, weight = _move_forward(values, weights, start, stop, pivot, False)
        if below > start and weight >= wanted:
            stop, following = below, pivot
            continue
        start, equal_weight = _move_forward(values, weights, below, stop, pivot, True)
        wanted -= weight + equal_weight
        if wanted <= 0 or start == stop:
            break
    if wanted != 0:
        return float(pivot)
    for place in range(start, stop):
        following = min(following, values[place])
    return float(pivot / 2 + following / 2 if following < inf else pivot)


@helper
def _move_forward(
    values: Floats, weights: Floats, start: int, stop: int, pivot: float, takes_equal: bool
) -> tuple[int, float]:
    """Bring the values below `pivot` to the start. Returns where they end, and their weight."""
    end, total = start, 0.0
    for place in range(start, stop):
        at, front = unsigned(place), unsigned(end)
        value, weight = values[at], weights[at]
        values[at], weights[at] = values[front], weights[front]
        values[front], weights[front] = value, weight
        is_moved = value <= pivot if takes_equal else value < pivot
        end += is_moved
        total += weight * is_moved
    return end, total


@kernel
def _quantile(values: Floats, weights: Floats, share: float) -> float:
    return select_quantile(values, weights, share)

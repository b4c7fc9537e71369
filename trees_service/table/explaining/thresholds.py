"""Thresholds with which a single tree's rules can be printed as `x <= 34`, and be true.

A model sends left what is below a threshold. So each is put just above a round number, and a new
value that equals that number goes left, as in the small models. No training row changes its bin.
"""

from math import inf, nextafter

import numpy as np

from trees_service.table.arrays import Floats
from trees_service.table.core.encoder import Feature
from trees_service.table.explaining.spelling import date_steps

_MOST_SHIFT = 1e-3  # as a share of the gap between the training values on either side


def printable_thresholds(feature: Feature, values: Floats) -> Floats:
    """`values` are the training rows'. A threshold that equals one of them stays where it is."""
    thresholds, ascending = feature.thresholds, np.sort(values)
    places = ascending.searchsorted(thresholds)
    lower, upper = ascending[places - 1], ascending[places]
    if feature.kind == "date":
        # Half a step past a whole day or second, which rounding cannot put on the wrong side.
        steps = date_steps(feature)
        moved = (np.floor(thresholds * steps + 1e-3) + 0.5) / steps
    else:
        gaps = zip(thresholds.tolist(), lower.tolist(), upper.tolist())
        moved = np.array([nextafter(_rounded(*gap), inf) for gap in gaps])
    return np.where((thresholds < upper) & (lower < moved) & (moved <= upper), moved, thresholds)


def _rounded(threshold: float, lower: float, upper: float) -> float:
    """Midway between 0.1 and 0.7 is 0.4, though floats make it 0.39999999999999997."""
    slack = _MOST_SHIFT * upper - _MOST_SHIFT * lower
    candidates = (float(f"{threshold:.{digits}g}") for digits in range(8, 18))
    return next(near for near in candidates if abs(near - threshold) <= slack)

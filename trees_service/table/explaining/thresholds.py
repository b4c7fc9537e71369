"""Thresholds with which a single tree's rules can be printed as `x <= 34`, and be true.

A model sends left what is below a threshold. So each is put just above a round number, and a new
value that equals that number goes left, as in the small models. No training row changes its bin.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trees_service.table.arrays import Floats
from trees_service.table.core.encoder import Encoder, Feature
from trees_service.table.explaining.spelling import date_steps

_MOST_SHIFT = 1e-3  # as a share of the gap between the training values on either side
_DIGITS = 8  # the fewest that a threshold is rounded to
_TENS = np.array([float(10**power) for power in range(23)])  # all that a float holds exactly


def with_printable_thresholds(encoder: Encoder, columns: Sequence[Floats | None]) -> Encoder:
    """`columns` has each feature's numbers in the training rows, or None for text."""
    return Encoder(
        [
            feature
            if cells is None
            else replace(feature, thresholds=printable_thresholds(feature, cells))
            for feature, cells in zip(encoder.features, columns)
        ]
    )


def printable_thresholds(feature: Feature, values: Floats) -> Floats:
    """`values` are the training rows'. A threshold that equals one of them stays where it is."""
    thresholds, ascending = feature.thresholds, np.sort(values)
    places = ascending.searchsorted(thresholds)
    lower, upper = ascending[places - 1], ascending[places]
    if feature.part:  # a whole number, so the last that goes left can be printed
        moved = np.nextafter(np.floor(thresholds), np.inf)
    elif feature.kind == "date":
        # Half a step past a whole day or second, which rounding cannot put on the wrong side.
        steps = date_steps(feature)
        moved = (np.floor(thresholds * steps + 1e-3) + 0.5) / steps
    else:
        with np.errstate(over="ignore"):  # past the largest float; such a threshold stays put
            moved = np.nextafter(_all_rounded(thresholds, lower, upper), np.inf)
    return np.where((thresholds < upper) & (lower < moved) & (moved <= upper), moved, thresholds)


def _all_rounded(thresholds: Floats, lower: Floats, upper: Floats) -> Floats:
    """`_rounded` of each. That goes through text, which is slow, so arithmetic does what it can."""
    places = _DIGITS - 1 - np.floor(np.log10(abs(thresholds) + 1e-300))
    scales = _TENS.take(places.astype(np.int64), mode="clip")
    digits = np.rint(scaled := thresholds * scales)
    near: Floats = digits / scales
    is_sure = (abs(digits) > _TENS[_DIGITS - 1]) & (abs(digits) < _TENS[_DIGITS])
    is_sure &= abs(scaled - digits) < 0.499  # nearer to a tie, the product's own rounding decides
    is_sure &= abs(near - thresholds) <= _MOST_SHIFT * upper - _MOST_SHIFT * lower
    rest = (~is_sure).nonzero()[0]
    near[rest] = list(map(_rounded, *(one[rest].tolist() for one in (thresholds, lower, upper))))
    return near


def _rounded(threshold: float, lower: float, upper: float) -> float:
    """Midway between 0.1 and 0.7 is 0.4, though floats make it 0.39999999999999997."""
    slack = _MOST_SHIFT * upper - _MOST_SHIFT * lower
    candidates = (float(f"{threshold:.{digits}g}") for digits in range(_DIGITS, 18))
    return next(near for near in candidates if abs(near - threshold) <= slack)

"""How far a test score can be trusted: intervals and paired tests, from each row's loss."""

from functools import lru_cache
from math import atan, cos, exp, log, pi, sin, sqrt

import numpy as np

from trees_service.table.arrays import Floats

LEVEL = 0.05
_NORMAL_QUANTILE = 1.959963984540054
_MOST_DEGREES = 1000  # beyond it, Student's t no longer changes to three digits


def interval(losses: Floats, classifies: bool) -> tuple[float, float] | None:
    """95%: Wilson's for accuracy, and for RMSE a t interval on the logarithm. None for one row."""
    rows, mean = len(losses), float(losses.mean())
    if classifies:
        z, right = _NORMAL_QUANTILE, 1 - mean
        centre = right + z * z / (2 * rows)
        reach = z * sqrt(right * mean / rows + z * z / (4 * rows * rows))
        scale = 1 + z * z / rows
        return max((centre - reach) / scale, 0.0), min((centre + reach) / scale, 1.0)
    if rows < 2:
        return None
    error = float((losses / mean).std(ddof=1)) / sqrt(rows) if mean else 0.0
    reach = _t_quantile(min(rows - 1, _MOST_DEGREES)) * error / 2
    return sqrt(mean) * exp(-reach), sqrt(mean) * exp(reach)


def paired_p(ours: Floats, theirs: Floats, classifies: bool) -> float:
    """Two-sided: McNemar's exact test, or a paired t test on squared errors."""
    differences = ours - theirs
    if not differences.any():
        return 1.0
    if classifies:
        return _sign_test(int((differences > 0).sum()), int((differences < 0).sum()))
    if len(differences) < 2:
        return 1.0
    differences /= abs(differences).max()  # so that squaring them cannot overflow
    error = float(differences.std(ddof=1)) / sqrt(len(differences))
    degrees = min(len(differences) - 1, _MOST_DEGREES)
    return _t_tails(abs(float(differences.mean())) / error, degrees) if error else 0.0


def _sign_test(more: int, fewer: int) -> float:
    trials, steps = more + fewer, np.arange(1, min(more, fewer) + 1)
    log_ways = np.append(0, np.log((trials - steps + 1) / steps).cumsum())
    return min(1.0, 2 * float(np.exp(log_ways - trials * log(2)).sum()))


def _t_tails(t: float, degrees: int) -> float:
    """P(|T| > t), by the finite series for whole degrees of freedom."""
    angle, odd = atan(t / sqrt(degrees)), degrees % 2
    steps = np.arange(2 + odd, degrees - 1, 2)
    series = 1 + float(((steps - 1) / steps * cos(angle) ** 2).cumprod().sum())
    if not odd:
        return max(0.0, 1 - sin(angle) * series)
    return max(0.0, 1 - 2 / pi * (angle + (degrees > 1) * sin(angle) * cos(angle) * series))


@lru_cache(maxsize=64)
def _t_quantile(degrees: int) -> float:
    low, high = 0.0, 16.0
    for _ in range(36):
        middle = (low + high) / 2
        low, high = (middle, high) if _t_tails(middle, degrees) > LEVEL else (low, middle)
    return high

"""How far a test score can be trusted: intervals and paired tests, from each row's loss."""

from functools import lru_cache
from math import atan, cos, exp, log, pi, sin, sqrt

import numpy as np

from trees_service.table.arrays import Floats

LEVEL = 0.05
_NORMAL_QUANTILE = 1.959963984540054
_MOST_DEGREES = 1000  # beyond it, Student's t no longer changes to three digits


def wilson_interval(share: float, rows: int) -> list[float]:
    z = _NORMAL_QUANTILE
    centre = share + z * z / (2 * rows)
    reach = z * sqrt(share * (1 - share) / rows + z * z / (4 * rows * rows))
    scale = 1 + z * z / rows
    return [max((centre - reach) / scale, 0.0), min((centre + reach) / scale, 1.0)]


def root_mean_interval(squares: Floats) -> list[float]:
    """A t interval on the logarithm."""
    rows, mean = len(squares), float(squares.mean())
    error = float((squares / mean).std(ddof=1)) / sqrt(rows) if mean else 0.0
    reach = _t_quantile(min(rows - 1, _MOST_DEGREES)) * error / 2
    return [sqrt(mean) * exp(-reach), sqrt(mean) * exp(reach)]


def paired_t_p(differences: Floats) -> float:
    if len(differences) < 2 or not differences.any():
        return 1.0
    differences = differences / abs(differences).max()  # so that squaring cannot overflow
    error = float(differences.std(ddof=1)) / sqrt(len(differences))
    degrees = min(len(differences) - 1, _MOST_DEGREES)
    return _t_tails(abs(float(differences.mean())) / error, degrees) if error else 0.0


def mcnemar_p(more: int, fewer: int) -> float:
    """Exact, from the rows that only one model gets wrong, and those that only the other does."""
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

"""How far a test score can be trusted: intervals and paired tests, from a term for each row."""

from functools import lru_cache
from math import atan, cos, exp, log, pi, sin, sqrt
from typing import NamedTuple, Self

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.core.folds import Dependence
from trees_service.table.core.observations import Observations

LEVEL = 0.05
_NORMAL_QUANTILE = 1.959963984540054
_MOST_DEGREES = 1000  # beyond it, Student's t no longer changes to three digits
_TIME_BLOCKS = 10
_FEWEST_UNITS = 20  # rows or groups, for their spread to be known well enough
# Errors are heavy-tailed if their variance is this many squared means (2 for normal errors'
# squares), and there are too few of them if the skewness of their mean is still this large.
_HEAVY, _LOPSIDED = 4.0, 0.12


class Interval(NamedTuple):
    low: float
    high: float
    holds: bool  # whether it may be called 95%


class Sampling(NamedTuple):
    """How the test rows depend on one another."""

    rows: int
    clusters: Integers | None = None  # for each row, from 0: its group, or its stretch of time
    in_time: bool = False
    inflation: float = 1.0  # of variances, for folds that share training rows
    row_worth: float = 1.0  # less if weights are unequal; see `Observations.effective_rows`

    @classmethod
    def of(cls, observed: Observations, dependence: Dependence | None = None) -> Self:
        rows = len(observed)
        alone = cls(rows, row_worth=observed.effective_rows / rows)
        if dependence is None:
            return alone
        if dependence.kind == "group":
            return alone._replace(clusters=np.unique(dependence.keys, return_inverse=True)[1])
        places = dependence.keys.argsort(kind="stable").argsort()
        return alone._replace(clusters=places * min(_TIME_BLOCKS, rows) // rows, in_time=True)

    @property
    def units(self) -> int:
        """That count as independent."""
        worth = min(max(round(self.rows * self.row_worth), 2), self.rows)
        return worth if self.clusters is None else min(int(self.clusters.max()) + 1, worth)

    @property
    def degrees(self) -> int:
        return min(self.units - 1, _MOST_DEGREES)

    @property
    def is_ample(self) -> bool:
        """The future need not be like the stretch that was tested, however long that is."""
        return not self.in_time and self.units >= _FEWEST_UNITS

    def deviations(self, terms: Floats) -> Floats:
        """Each unit's part in the error of the mean, in units of the largest term."""
        scaled: Floats = (terms - terms.mean()) / (abs(terms).max() or 1)  # so no power overflows
        return scaled if self.clusters is None else np.bincount(self.clusters, scaled)  # type: ignore[return-value]

    def design_effect(self, terms: Floats) -> float:
        """The variance of their mean, over what independent rows would give."""
        if self.clusters is None or self.units < 2 or not np.ptp(terms):
            return self.inflation
        together, alone = self.deviations(terms), Sampling(self.rows).deviations(terms)
        effect = (together**2).sum() / (alone**2).sum() * self.units / (self.units - 1)
        return self.inflation * max(float(effect), 1)

    def standard_error(self, terms: Floats) -> float:
        squares = float((Sampling(self.rows).deviations(terms) ** 2).sum())
        variance = self.design_effect(terms) * squares / self.rows / max(self.rows - 1, 1)
        return sqrt(variance) * float(abs(terms).max())


def share_interval(terms: Floats, most_rows: float, sampling: Sampling) -> Interval:
    """Wilson's, for as many independent right-or-wrong rows as would vary like these."""
    share, z = min(max(float(terms.mean()), 0), 1), _NORMAL_QUANTILE
    spread = float(terms.var()) / len(terms)
    rows = min(share * (1 - share) / spread, most_rows) if spread and 0 < share < 1 else most_rows
    rows /= sampling.design_effect(terms)
    if sampling.clusters is not None:
        rows *= (z / _t_quantile(sampling.degrees)) ** 2
    centre = share + z * z / (2 * rows)
    reach = z * sqrt(share * (1 - share) / rows + z * z / (4 * rows * rows))
    scale = 1 + z * z / rows
    low, high = max((centre - reach) / scale, 0.0), min((centre + reach) / scale, 1.0)
    return Interval(low, high, sampling.clusters is None or sampling.is_ample)


def positive_mean_interval(terms: Floats, sampling: Sampling) -> Interval:
    """A t interval on the logarithm. It reaches further up the more a few terms stand out."""
    if not np.ptp(terms):
        return Interval(float(terms[0]), float(terms[0]), False)
    mean, deviations = float(terms.mean()), sampling.deviations(terms)
    skew = float((deviations**3).sum() / ((deviations**2).sum() ** 1.5 or 1))
    error, quantile = sampling.standard_error(terms) / mean, _t_quantile(sampling.degrees)
    is_heavy = (terms / mean).var() > _HEAVY and skew > _LOPSIDED
    high = mean * exp(min((quantile + 3 * max(skew, 0)) * error, 10))
    return Interval(mean * exp(-quantile * error), high, sampling.is_ample and not is_heavy)


def mean_p(terms: Floats, sampling: Sampling) -> float:
    """A two-sided t test that their mean is 0."""
    if sampling.units < 2 or not terms.any():
        return 1.0
    error = sampling.standard_error(terms)
    return t_tails(abs(float(terms.mean())) / error, sampling.degrees) if error else 0.0


def mcnemar_p(more: int, fewer: int) -> float:
    """Exact, from the rows that only one model gets wrong, and those that only the other does."""
    trials, steps = more + fewer, np.arange(1, min(more, fewer) + 1)
    log_ways = np.append(0, np.log((trials - steps + 1) / steps).cumsum())
    return min(1.0, 2 * float(np.exp(log_ways - trials * log(2)).sum()))


def t_tails(t: float, degrees: int) -> float:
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
        low, high = (middle, high) if t_tails(middle, degrees) > LEVEL else (low, middle)
    return high

"""How well probabilities put one class ahead of the rest."""

import numpy as np

from trees_service.table.arrays import Flags, Floats


class Ranking:
    """Its scores come as terms: see `Metric.terms`. It needs rows on both sides."""

    def __init__(self, chances: Floats, is_positive: Flags, shares: Floats) -> None:
        """`shares` are the rows' weights, with a mean of 1."""
        self._places = np.unique(chances, return_inverse=True)[1]
        self._is_positive, self._shares = is_positive, shares
        # For each distinct probability, ascending.
        self._positives = np.bincount(self._places, shares * is_positive)
        self._negatives = np.bincount(self._places, shares * ~is_positive)

    def auc_terms(self) -> Floats:
        """By DeLong's placements: the share of the other side that a row is ranked rightly with."""
        positives, negatives = self._positives, self._negatives
        over = (negatives.cumsum() - negatives / 2) / negatives.sum()
        under = 1 - (positives.cumsum() - positives / 2) / positives.sum()
        area = positives @ over / positives.sum()
        return self._terms(area, (over - area) / positives.sum(), (under - area) / negatives.sum())

    def average_precision_terms(self) -> Floats:
        """A row counts in the precision of every positive that is ranked no higher."""
        positives, total = self._positives, self._positives.sum()
        flagged = (positives + self._negatives)[::-1].cumsum()[::-1]
        precisions = positives[::-1].cumsum()[::-1] / flagged
        average = positives @ precisions / total
        as_negative = -(positives * precisions / flagged).cumsum()
        as_positive = precisions - average + (positives / flagged).cumsum() + as_negative
        return self._terms(average, as_positive / total, as_negative / total)

    def _terms(self, score: float, as_positive: Floats, as_negative: Floats) -> Floats:
        """From the score's slope by the weight of a row, at each distinct probability."""
        places = self._places
        slopes = np.where(self._is_positive, as_positive.take(places), as_negative.take(places))
        terms: Floats = score + len(places) * self._shares * slopes
        return terms

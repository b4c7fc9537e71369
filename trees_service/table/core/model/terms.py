"""Linear terms: all of a linear model, and the trend of a boosted one."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Outputs
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.model.shuffling import Shuffle

_FARTHEST = 1e50  # standard deviations; so that a term stays finite
NO_BOUNDS = -inf, inf


class Term(NamedTuple):
    """What one feature adds to the margins. Over the training rows its mean is 0."""

    feature: int
    # Shape (outputs, bins) for text. A number has two: for a missing cell, and for any other.
    effects: Outputs
    slope: Floats | None = None  # for a number: by output, for each `scale` above `centre`
    centre: float = 0.0
    scale: float = 1.0
    bounds: tuple[float, float] = NO_BOUNDS  # a number beyond one of these counts as that one

    def amounts(self, rows: EncodedRows) -> Outputs:
        if self.slope is None:
            effects: Outputs = self.effects.take(rows.bins[self.feature], axis=1)
            return effects
        assert rows.numbers is not None
        values = rows.numbers[self.feature]
        along = self.slope[:, None] * standardised(values, self.centre, self.scale, self.bounds)
        return np.where(np.isnan(values), self.effects[:, :1], self.effects[:, 1:] + along)

    def change(self, shuffle: Shuffle) -> Outputs:
        return self.amounts(shuffle.donors) - self.amounts(shuffle.own)


def summed(start: Floats, terms: Sequence[Term], rows: EncodedRows) -> Outputs:
    totals = start[:, None].repeat(len(rows), axis=1)
    for term in terms:
        totals += term.amounts(rows)
    return totals


def standardised(
    values: Floats, centre: float, scale: float, bounds: tuple[float, float]
) -> Floats:
    with np.errstate(over="ignore"):
        distances: Floats = ((values.clip(*bounds) - centre) / scale).clip(-_FARTHEST, _FARTHEST)
    return distances

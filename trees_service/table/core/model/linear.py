"""A linear model: the link of a start plus one term for each feature."""

from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Outputs
from trees_service.table.contract.stored import LARGEST
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.links import Link
from trees_service.table.core.model.models import Member
from trees_service.table.core.model.shuffling import Shuffle
from trees_service.table.workers import Workers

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


def standardised(
    values: Floats, centre: float, scale: float, bounds: tuple[float, float]
) -> Floats:
    with np.errstate(over="ignore"):
        distances: Floats = ((values.clip(*bounds) - centre) / scale).clip(-_FARTHEST, _FARTHEST)
    return distances


@dataclass
class LinearModel(Member):
    terms: list[Term]
    start: Floats
    link: Link
    l2: float = 0.0  # the penalty that it was fitted with; not stored
    kind: Literal["linear"] = "linear"

    def totals(self, rows: EncodedRows, workers: Workers) -> Outputs:
        totals = self.start[:, None].repeat(len(rows), axis=1)
        for term in self.terms:
            totals += term.amounts(rows)
        return totals

    def finished(self, totals: Outputs) -> Outputs:
        return self.link.outputs(totals.clip(-LARGEST, LARGEST))

    def shuffled(self, shuffle: Shuffle, workers: Workers) -> Outputs:
        """The outputs for the rows with each set shuffled in turn, and then with none."""
        plain = self.totals(shuffle.own, workers)
        totals = [plain.copy() for _ in range(shuffle.set_count + 1)]
        for term in self.terms:
            totals[shuffle.sets[term.feature]] += term.change(shuffle)
        return self.finished(np.hstack(totals))

    @property
    def coefficients(self) -> int:
        """Those that are not the same for every row, and the start."""
        sloped = sum(term.slope is not None for term in self.terms)
        steps = sum(len(np.unique(term.effects[0])) - 1 for term in self.terms)
        return (sloped + steps + 1) * len(self.start)

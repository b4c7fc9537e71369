"""A linear model: the link of a start plus one term for each feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from trees_service.table.arrays import Floats, Outputs
from trees_service.table.contract.stored import LARGEST
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.links import Link
from trees_service.table.core.model.models import Member
from trees_service.table.core.model.shuffling import Shuffle
from trees_service.table.core.model.terms import Term, summed
from trees_service.table.workers import Workers


@dataclass
class LinearModel(Member):
    terms: Sequence[Term]
    start: Floats
    link: Link
    l2: float = 0.0  # the penalty that it was fitted with; not stored
    kind: Literal["linear"] = "linear"

    def totals(self, rows: EncodedRows, workers: Workers) -> Outputs:
        return summed(self.start, self.terms, rows)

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

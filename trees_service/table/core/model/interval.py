"""A prediction interval: how far below and above its prediction a row's target may lie."""

from dataclasses import dataclass

import numpy as np

from trees_service.table.arrays import Floats
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.model.models import Member
from trees_service.table.workers import Workers


@dataclass(frozen=True)
class PredictionInterval:
    share: float  # of the rows, to be covered
    spread: Member  # predicts the size of a row's error
    predictions: Floats  # ascending; the factors hold at these, and are interpolated between them
    lower: Floats  # factors of the spread
    upper: Floats
    floor: float | None  # below which no target is expected

    def ends(
        self, rows: EncodedRows, predicted: Floats, exposure: Floats | None, workers: Workers
    ) -> tuple[Floats, Floats]:
        """`predicted` includes any exposure."""
        spreads = self.spread.predict(rows, workers)[0] * noise_scale(exposure)
        lower, upper = (
            predicted + spreads * np.interp(predicted, self.predictions, factors)
            for factors in (self.lower, self.upper)
        )
        if self.floor is not None:
            lower = np.maximum(lower, np.minimum(predicted, self.floor))
        return lower, upper


def noise_scale(exposure: Floats | None) -> Floats | float:
    """A sum over four times the exposure varies twice as much."""
    return 1.0 if exposure is None else np.sqrt(exposure)

"""One split of a dataset, in bins that were learned from its training rows alone."""

from itertools import accumulate, pairwise

import numpy as np

from trees_service.table.core.calendar import Times
from trees_service.table.core.encoder import Encoder, Feature, GivenColumn, Levels
from trees_service.table.core.screening import without_idle_parts
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.ingest.columns import FeatureColumn
from trees_service.table.ingest.dataset import Dataset
from trees_service.table.ingest.partition import PARTS, RowSplit
from trees_service.table.ingest.reading.words import Words
from trees_service.table.workers import Workers


class BinnedSplit:
    """Its rows are laid out part after part."""

    def __init__(
        self, data: Dataset, split: RowSplit, workers: Workers, with_numbers: bool = False
    ) -> None:
        order, train = np.concatenate(split), np.sort(split.train)
        self.classes, self.observed = data.classes, data.observed.take(order)
        bounds = pairwise(accumulate(map(len, split), initial=0))
        self.parts = {name: slice(*ends) for name, ends in zip(PARTS, bounds) if ends[0] < ends[1]}
        features = [
            _feature(column, data.directions.get(column.name, 0)) for column in data.columns
        ]
        cells = list(map(for_encoder, data.columns))
        weights = data.observed.take(train).weights
        self.encoder = Encoder.learn(features, cells, train, weights, data.binning, workers)
        with_numbers |= bool(data.dependence and data.dependence.kind == "time")  # for a trend
        self.rows = self.encoder.encode(cells, len(data.observed), workers, with_numbers)
        if len(split.train) < len(self.rows):
            self.rows = self.rows.take(order)
        trained = self.observed.take(self.parts["train"])
        self.encoder, self.rows = without_idle_parts(
            self.encoder, self.rows, trained.as_rates().targets, data.classes
        )
        self.training = TrainingSet(
            self.encoder,
            self.rows.take(self.parts["train"]),
            trained,
            data.classes,
            workers,
            data.binning,
            data.dependence and data.dependence.of(split.train),
        )
        self.size = self.training.size._replace(usual_loss=data.usual_loss)


def for_encoder(column: FeatureColumn) -> GivenColumn:
    if isinstance(column.cells, Words):
        return Levels(column.cells.codes, column.cells.keys)
    return Times(column.cells, column.offsets) if column.kind == "date" else column.cells


def _feature(column: FeatureColumn, direction: int) -> Feature:
    is_exact = isinstance(column.cells, Words) and column.cells.is_exact
    return Feature(column.name, column.kind, column.spelling, column.unit, is_exact, direction)

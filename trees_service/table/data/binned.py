"""One split of a dataset, in bins that were learned from its training rows alone."""

from itertools import accumulate, pairwise

import numpy as np

from trees_service.table.data.dataset import Dataset
from trees_service.table.data.encoder import Encoder
from trees_service.table.data.partition import PARTS, Split
from trees_service.table.workers import Workers


class BinnedSplit:
    """Its rows are laid out part after part."""

    def __init__(self, data: Dataset, split: Split, workers: Workers) -> None:
        request, order = data.request, np.concatenate(split)
        self.classes, self.binning = data.classes, request.binning
        self.targets = data.target.values.take(order)
        bounds = pairwise(accumulate(map(len, split), initial=0))
        self.parts = {name: slice(*ends) for name, ends in zip(PARTS, bounds) if ends[0] < ends[1]}
        self.dependence = data.dependence and data.dependence.of(split.train)
        self.encoder = Encoder.learn(
            data.columns, np.sort(split.train), request.binning, request.max_thresholds, workers
        )
        rows = len(data.target.values)
        self.bins = self.encoder.encode([column.cells for column in data.columns], rows, workers)
        if len(split.train) < rows:
            self.bins = self.bins.take(order, axis=1)

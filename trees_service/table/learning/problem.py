"""What a model is fitted to, and what comes of fitting it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from trees_service.table.arrays import Floats
from trees_service.table.learning.binned import Binned
from trees_service.table.learning.sums import Packing
from trees_service.table.learning.trees import GrownTrees

LABEL_TOLERANCE = 1e-9  # the least gain worth a split in classification

Round = dict[str, float]  # a boosted model's score on each part, after one round


class Problem:
    """`targets` are those of the table's first rows, the only ones that may be learned from."""

    def __init__(self, table: Binned, targets: Floats, classifies: bool) -> None:
        self.table = table
        self.targets = targets
        self.classifies = classifies
        # Sums of small numbers keep more digits, and an outlier cannot drag the median.
        self.centre = 0.0 if classifies else _middle(targets)
        sizes = abs(targets[targets != self.centre] - self.centre)
        self.packing = Packing(
            len(targets), float(sizes.max()) / _middle(sizes) if len(sizes) else 1
        )
        self.tolerance = LABEL_TOLERANCE if classifies else 0.0
        self.on_trees: Callable[[int], None] = lambda count: None  # told as trees are finished


@dataclass
class Fit:
    """A fitted model's outputs for the rows asked about: probabilities of class 1, or values."""

    outputs: Floats
    cost: int
    gains: Floats  # for each feature
    out_of_bag: Floats | None = None  # for the training rows; NaN where every tree drew the row
    rounds: list[Round] = field(default_factory=list)


@dataclass
class Ensemble:
    """A fitted model's trees. Its output is their mean, or for boosting `start` plus their sum."""

    batches: list[GrownTrees]
    start: float = 0.0


def _middle(values: Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def logistic(margins: Floats) -> Floats:
    # The clip keeps exp finite; there the result is 0 to within 1e-304.
    probabilities: Floats = 1 / (1 + np.exp(np.minimum(-margins, 700)))
    return probabilities

"""What a learner is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import NamedTuple, Self

import numpy as np

from trees_service.table.arrays import Bins, Floats, Integers
from trees_service.table.contract.budget import Footprint
from trees_service.table.contract.specs import BaseSpec, Size
from trees_service.table.data.binned import BinnedSplit
from trees_service.table.data.folds import Dependence, Fold, dealt_folds
from trees_service.table.growing.inputs import (
    BinnedTable,
    Gradients,
    GrowthRules,
    as_gradients,
    binned_table,
)
from trees_service.table.learners.losses import Loss
from trees_service.table.model.models import Ensemble
from trees_service.table.model.trees import FIRST_LEVEL_SET, Trees
from trees_service.table.workers import Workers


@dataclass(frozen=True)
class Problem:
    """Training rows, and no others."""

    table: BinnedTable
    targets: Floats
    loss: Loss
    middle_cuts: bool
    workers: Workers
    dependence: Dependence | None = None
    # The stored bytes that boosting may take as it finds its length, if a frame must hold them.
    frame_room: int | None = None
    warnings: list[str] = field(default_factory=list)  # that learners add to

    @classmethod
    def of(cls, data: BinnedSplit, workers: Workers) -> Self:
        train, encoder = data.parts["train"], data.encoder
        table = binned_table(data.bins[:, train], encoder.bin_counts, encoder.is_text)
        loss, middle_cuts = Loss(data.classes), data.binning != "steps"
        return cls(table, data.targets[train], loss, middle_cuts, workers, data.dependence)

    @cached_property
    def size(self) -> Size:
        rarest, separable = self.rows, min(self.rows, prod(self.table.bin_counts.tolist()))
        if self.loss.classes:
            counts = np.bincount(self.targets.astype(np.int64))
            rarest = int(counts[counts > 0].min())
            # Pure nodes stop, so leaves gather around the rows outside the commonest class.
            separable = min(separable, 4 * (self.rows - int(counts.max())) + 1)
        return Size(self.rows, self.features, self.loss.classes, rarest, separable)

    @property
    def rows(self) -> int:
        return len(self.targets)

    @property
    def features(self) -> int:
        return len(self.table.bin_counts)

    @property
    def is_in_time_order(self) -> bool:
        return self.dependence is not None and self.dependence.kind == "time"

    def folds(self, count: int, rows: Integers | None = None) -> list[Fold]:
        """Of all the rows, or of positions in `rows`."""
        rows = np.arange(self.rows) if rows is None else rows
        if len(rows) == 1:  # a fold of a tiny table, which has nothing to hold out
            return [Fold(np.arange(1), np.arange(1))]
        strata = self.targets.take(rows) * (self.loss.classes > 0)
        return dealt_folds(strata, count, self.dependence and self.dependence.of(rows))

    def only(self, rows: Integers) -> Self:
        table = self.table._replace(
            by_feature=self.bins_of(rows), by_row=self.table.by_row.take(rows, axis=0)
        )
        dependence = self.dependence and self.dependence.of(rows)
        return replace(self, table=table, targets=self.targets[rows], dependence=dependence)

    def bins_of(self, rows: Integers) -> Bins:
        return self.table.by_feature.take(rows, axis=1)

    def largest_tree(self, spec: BaseSpec) -> Footprint:
        leaves = max(min(1 << spec.max_depth, self.rows // spec.min_leaf), 1)
        widest = int(self.table.bin_counts[self.table.is_text].max(initial=0))
        return Footprint(2 * leaves, leaves * widest)

    def rules(self, max_depth: int, min_leaf: int) -> GrowthRules:
        """For trees that are fitted to the targets themselves."""
        labels = self.loss.classes > 0
        return GrowthRules(
            max_depth, min_leaf, middle_cuts=self.middle_cuts, labels=labels, centred=not labels
        )

    def centred_gradients(self) -> tuple[Gradients, float]:
        """The targets less a centre, and that centre, which an outlier cannot drag away."""
        middle = self.rows // 2
        centre = 0.0 if self.loss.classes else float(np.partition(self.targets, middle)[middle])
        return as_gradients(self.targets - centre, self.loss.classes > 2), centre


def footprint(trees: Trees) -> Footprint:
    return Footprint(len(trees.nodes), len(trees.sides) - FIRST_LEVEL_SET)


class HeldOut(NamedTuple):
    """A model like the one trained, and the training rows that it never saw."""

    model: Ensemble
    rows: Integers


class PruningPath(NamedTuple):
    """Each size of a tree, the largest first. Errors are mean squared ones."""

    alphas: Floats
    leaves: Integers
    train_errors: Floats
    errors: Floats  # cross-validated
    chosen: int


class Trained(NamedTuple):
    model: Ensemble
    held_out: Sequence[HeldOut] = ()  # if training made them anyway
    pruning_path: Callable[[], PruningPath] | None = None  # worked out only if it is shown

"""What a learner is given."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Self

import numpy as np

from trees_service.table.arrays import Floats, Integers, outputs_for
from trees_service.table.contract.specs import Size
from trees_service.table.core.encoder import Binning, EncodedRows, Encoder
from trees_service.table.core.folds import Dependence, Fold, dealt_folds
from trees_service.table.core.grower.inputs import (
    BinnedTable,
    Gradients,
    GrowthRules,
    RowWeights,
    are_some_below,
    as_gradients,
    binned_table,
    row_weights,
)
from trees_service.table.core.links import IDENTITY, NON_NEGATIVE, Link
from trees_service.table.core.losses import TrainingLoss
from trees_service.table.core.observations import Observations, as_copies, relative_weights
from trees_service.table.workers import Workers

_SWAMPED = 1e-8  # a target so much smaller than the centre would lose half its digits to it


@dataclass(frozen=True)
class TrainingSet:
    """Training rows, and no others."""

    encoder: Encoder
    encoded: EncodedRows
    observed: Observations
    classes: int  # 0 for regression
    workers: Workers
    binning: Binning = field(default_factory=Binning)
    dependence: Dependence | None = None

    @cached_property
    def table(self) -> BinnedTable:
        encoder = self.encoder
        return binned_table(
            self.encoded.bins, encoder.bin_counts, encoder.is_text, encoder.directions
        )

    @cached_property
    def fitted_to(self) -> Observations:
        """With any exposure turned into rates, and the weights in units of the lightest row."""
        rates = self.observed.as_rates()
        return Observations(rates.targets, relative_weights(rates.weights))

    @cached_property
    def size(self) -> Size:
        rarest, separable = self.rows, min(self.rows, prod(self.encoder.bin_counts.tolist()))
        if self.classes:
            counts = np.bincount(self.targets.astype(np.int64))
            rarest = int(counts[counts > 0].min())
            # Pure nodes stop, so leaves gather around the rows outside the commonest class.
            separable = min(separable, 4 * (self.rows - int(counts.max())) + 1)
        return Size(self.rows, self.features, self.classes, rarest, separable)

    @property
    def targets(self) -> Floats:
        return self.fitted_to.targets

    @property
    def rows(self) -> int:
        return len(self.observed)

    @property
    def features(self) -> int:
        return len(self.encoder.features)

    @property
    def outputs(self) -> int:
        return outputs_for(self.classes)

    @property
    def is_in_time_order(self) -> bool:
        return self.dependence is not None and self.dependence.kind == "time"

    @property
    def time_feature(self) -> int | None:
        """The column that puts the rows in time order, if it is a feature too."""
        if not (self.dependence and self.is_in_time_order):
            return None
        names = [column.name if column.kind != "text" else None for column in self.encoder.columns]
        return names.index(name) if (name := self.dependence.column) and name in names else None

    def link_for(self, loss: TrainingLoss) -> Link:
        """Targets that reach zero and never pass it are amounts, and no prediction may pass it."""
        return NON_NEGATIVE if loss.link is IDENTITY and self.targets.min() == 0 else loss.link

    def folds(self, count: int, rows: Integers | None = None) -> list[Fold]:
        """Of all the rows, or of positions in `rows`."""
        rows = np.arange(self.rows) if rows is None else rows
        if len(rows) == 1:  # a fold of a tiny table, which has nothing to hold out
            return [Fold(np.arange(1), np.arange(1))]
        strata = self.targets.take(rows) * (self.classes > 0)
        return dealt_folds(strata, count, self.dependence and self.dependence.of(rows))

    def only(self, rows: Integers) -> Self:
        dependence = self.dependence and self.dependence.of(rows)
        encoded, observed = self.encoded.take(rows), self.observed.take(rows)
        return replace(self, encoded=encoded, observed=observed, dependence=dependence)

    def row_weights(self, is_plain: bool) -> RowWeights:
        """A plain tree or booster takes whole weights as repeated rows.

        A model that holds rows out never does, since it must know how noisy a heavy row is.
        """
        weights = self.fitted_to.weights
        may_repeat = is_plain and self.observed.exposure is None
        copies = as_copies(weights) if may_repeat and weights is not None else None
        return row_weights(weights if copies is None else copies, self.rows, copies is not None)

    def rules(self, max_depth: int, min_leaf: int) -> GrowthRules:
        """For trees that are fitted to the targets themselves."""
        labels, middle_cuts = self.classes > 0, self.binning.method != "steps"
        return GrowthRules(
            max_depth, min_leaf, middle_cuts=middle_cuts, labels=labels, centred=not labels
        )

    def centred_gradients(self, weights: RowWeights) -> tuple[Gradients, float]:
        """The targets less a centre, and that centre, which an outlier cannot drag away."""
        middle = self.rows // 2
        centre = 0.0 if self.classes else float(np.partition(self.targets, middle)[middle])
        if are_some_below(self.targets, abs(centre) * _SWAMPED):
            centre = 0.0
        return as_gradients(self.targets - centre, self.classes > 2, weights), centre

    def uncentred(self, values: Floats, centre: float) -> Floats:
        """Rounding must not take a mean below the least target, which may be zero."""
        means: Floats = (values + centre).clip(0 if self.classes else self.targets.min())
        return means

"""From a request to a table that is ready to learn from, and the account of how it was read."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidTable, quoted
from trees_service.table.arrays import Integers
from trees_service.table.contract.budget import refuse_over
from trees_service.table.contract.requests import ExperimentRequest, LearningRequest
from trees_service.table.data import cautions
from trees_service.table.data.encoder import Encoder
from trees_service.table.data.partition import PARTS, partition
from trees_service.table.data.selection import select_features
from trees_service.table.data.target import Target, read_target
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.source import convert_ahead, give_back_memory, open_cells
from trees_service.table.reading.totals import refuse_totals
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import DataSummary, FeatureSummary


class Dataset:
    """The rows that have a target, binned, and laid out part after part."""

    def __init__(
        self, request: LearningRequest, workers: Workers, needs_validation: bool = True
    ) -> None:
        self.request = request
        cells = open_cells(request)
        target_column = cells.table.column(request.target, "/target")
        refuse_totals(cells, target_column)
        self.target = read_target(cells, target_column, request.task, request.positive)
        self.classes = len(self.target.labels)  # 0 for regression
        rows = cells.table.rows
        refuse_over(rows * self.classes, limits.TABLE_CELLS, "probabilities (rows × classes)")
        groups = _groups(request, cells, self.target, needs_validation)
        self.target.make_rarer_class_positive(groups[0])

        order, train = np.concatenate(groups), np.sort(groups[0])
        self._dropped = rows - len(order)
        self.targets = self.target.values.take(order)
        bounds = pairwise(accumulate(map(len, groups), initial=0))
        self.parts = {name: slice(*ends) for name, ends in zip(PARTS, bounds) if ends[0] < ends[1]}

        if request.features is None:
            convert_ahead(cells, cells.table.columns, workers)
        columns, self._left_out = select_features(request, cells, target_column, train)
        del cells, target_column  # the text of a large table takes more memory than its bins
        give_back_memory(request)
        self._warnings = [column.warning for column in columns if column.warning]
        self.encoder = Encoder.learn(
            columns, train, request.binning, request.max_thresholds, workers
        )
        self.bins = self.encoder.encode([column.cells for column in columns], rows, workers)
        del columns
        give_back_memory(request)
        if len(train) < rows:
            self.bins = self.bins.take(order, axis=1)
        if np.ptp(self.targets[self.parts["train"]]) == 0:
            raise InvalidTable(
                f"The target {quoted(self.target.name)} is constant in the training rows: "
                "its other classes or values are too rare for this split.",
                "/target",
            )

    @property
    def task(self) -> Any:
        return "classification" if self.classes else "regression"

    def settings(self, **own: Any) -> dict[str, Any]:
        """The keys of a request that would repeat this one, with an operation's `own` added."""
        settings = self.request.model_dump(
            by_alias=True,
            exclude_none=True,
            exclude={"table", "progress", "threads", "model", "models", "positive"},
        )
        settings |= {"target": self.target.name, "task": self.task}
        if self.classes == 2:
            settings["positive"] = self.target.labels[1]
        if "column" in settings.get("split", {}):
            settings["split"] = {"column": settings["split"]["column"]}
        return settings | own

    def summary(self, more_warnings: Iterable[str] = ()) -> DataSummary:
        labels = self.target.labels
        summary: DataSummary = {
            "task": self.task,
            "metric": "accuracy" if self.classes else "rmse",
            "target": self.target.name,
            "rows": {name: part.stop - part.start for name, part in self.parts.items()},
            "droppedRows": self._dropped,
            "features": [self._feature_summary(n) for n in range(len(self.bins))],
            "leftOut": [{"name": name, "reason": why} for name, why in self._left_out.items()],
            "warnings": [
                *self.target.warnings,
                *self._warnings,
                *cautions.rare_classes(self.targets, labels, self.parts),
                *cautions.copied_rows(self.bins, self.targets, self.parts),
                *dict.fromkeys(more_warnings),
            ],
        }
        if self.classes == 2:
            summary["negative"], summary["positive"] = labels
        elif self.classes:
            summary["classes"], summary["coded"] = list(labels), self.target.coded
        return summary

    def _feature_summary(self, number: int) -> FeatureSummary:
        feature, bins = self.encoder.features[number], self.bins[number]
        missing = len(bins) - int(np.count_nonzero(bins))
        summary: FeatureSummary = {"name": feature.name, "kind": feature.kind, "missing": missing}
        if feature.kind == "text":
            summary["levels"], summary["pooled"] = len(feature.levels), len(feature.rare_levels)
        return summary


def _groups(
    request: LearningRequest, cells: Cells, target: Target, needs_validation: bool
) -> list[Integers]:
    rows = (~np.isnan(target.values)).nonzero()[0]
    if not isinstance(request, ExperimentRequest):
        return [rows]
    if request.split.stratify is None and request.split.column is None:
        request.split.stratify = bool(target.labels)
    groups = partition(cells, target, rows, request.split)
    for name, group in zip(PARTS, groups):
        if not len(group) and (needs_validation or name != "validation"):
            raise InvalidTable(f"Too few rows: the split leaves none for {name}.", "/split")
    return groups

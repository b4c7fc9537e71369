"""The columns to learn from, and the splits of their rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from trees_service.protocol.errors import InvalidTable, quoted
from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.format3 import StoredExposure
from trees_service.table.contract.specs import LossName
from trees_service.table.contract.splits import SplitSettings
from trees_service.table.core.encoder import Binning, Encoder, Feature
from trees_service.table.core.folds import Dependence, dealt_folds
from trees_service.table.core.observations import Observations
from trees_service.table.ingest import data_warnings, partition
from trees_service.table.ingest.column_reports import reading_warnings
from trees_service.table.ingest.columns import FeatureColumn
from trees_service.table.ingest.partition import PARTS, RowSplit
from trees_service.table.ingest.reading.words import Words
from trees_service.table.ingest.target import Target

if TYPE_CHECKING:
    from trees_service.table.contract.replies import ColumnAccount, DataSummary, FeatureSummary


@dataclass
class Dataset:
    """Its arrays cover the whole table, of which `rows` have a target and some weight."""

    target: Target
    weights: Floats | None
    exposure: Floats | None
    weights_name: str | None
    exposure_reading: StoredExposure | None
    rows: Integers
    untargeted: int  # the rows that have no target
    empty_rows: list[int]
    place: Callable[[int], str]  # names a row for a person
    columns: list[FeatureColumn]
    directions: dict[str, int]  # of the monotone columns
    binning: Binning
    usual_loss: LossName  # of a model that names none
    left_out: dict[str, str]
    others: list[FeatureColumn]  # that are no features
    column_reports: list[ColumnAccount]
    notes: list[str]
    dependence: Dependence | None
    division: SplitSettings | None  # filled in; None if every row trains
    may_hold_out_once: bool  # in place of folds that would pass a limit
    splits: list[RowSplit]

    @property
    def observed(self) -> Observations:
        return Observations(self.target.values, self.weights, self.exposure)

    def divided_by(self, division: SplitSettings, dependence: Dependence | None) -> Self:
        """The same table under another split, whose settings have been filled in."""
        rows = self.rows[dependence.keys.take(self.rows) >= 0] if dependence else self.rows
        splits = partition.partition(self.target, rows, division, dependence)
        check_splits(splits, self.target)
        return replace(self, dependence=dependence, division=division, splits=splits)

    def with_validation_rows(self) -> Self:
        """Each split that has none gives up a fifth of its training rows."""

        def narrowed(split: RowSplit) -> RowSplit:
            rows = split.train
            strata = self.target.values.take(rows) * (self.classes > 0)
            among = self.dependence and self.dependence.of(rows)
            train, held = dealt_folds(strata, 2 if among and among.kind == "time" else 5, among)[-1]
            return RowSplit(rows.take(train), rows.take(held), split.test)

        splits = [split if len(split.validation) else narrowed(split) for split in self.splits]
        check_splits(splits, self.target)
        return replace(self, splits=splits)

    def without(self, names: Iterable[str]) -> Self:
        gone = set(names)
        columns = [column for column in self.columns if column.name not in gone]
        if not columns:
            raise InvalidTable("No other feature is left.", "/table")
        return replace(self, columns=columns)

    @property
    def classes(self) -> int:
        """0 for regression."""
        return len(self.target.labels)

    @property
    def task(self) -> Any:
        return "classification" if self.classes else "regression"

    @property
    def holds_out_validation(self) -> bool:
        """Whether the request's split has a validation part, in place of inner folds."""
        division = self.division
        return bool(division and (division.column is not None or division.test))

    @property
    def tested(self) -> Integers:
        """The test rows of one split after another."""
        return np.concatenate([split.test for split in self.splits])

    def need_validation(self) -> None:
        if self.holds_out_validation and not len(self.splits[0].validation):
            problem = "The split leaves no rows for validation, and this operation needs some."
            raise InvalidTable(problem, "/split", advice="Give it a larger share, or set {folds}.")

    def summary(self, encoder: Encoder, more_warnings: Iterable[str] = ()) -> DataSummary:
        """`encoder` is the first split's."""
        target, labels = self.target, self.target.labels
        rows = {name: len(part) for name, part in zip(PARTS, self.splits[0]) if len(part)}
        if self.division and not self.holds_out_validation:
            validation = rows.get("validation", rows["train"])
            rows = {"train": rows["train"], "validation": validation, "test": len(self.tested)}
        summary: DataSummary = {
            "task": self.task,
            "metric": "accuracy" if self.classes else "rmse",
            "target": target.name,
            "rows": rows,
            "droppedRows": self.untargeted,
            "notes": self.notes,
            "columns": self.column_reports,
            "features": list(map(self._feature_summary, self.columns, encoder.features)),
            "leftOut": [{"name": name, "reason": why} for name, why in self.left_out.items()],
            "warnings": [
                *reading_warnings(self.column_reports),
                *data_warnings.rare_classes(target, self.splits),
                *data_warnings.wild_targets(target, self.rows, self.place),
                *dict.fromkeys(more_warnings),
            ],
        }
        if target.guess:
            summary["taskGuess"] = target.guess
        if weightless := len(target.values) - self.untargeted - len(self.rows):
            summary["weightlessRows"] = weightless
        if self.weights is not None:
            summary["effectiveRows"] = self.observed.take(self.rows).effective_rows
        if "validation" in rows and not len(self.splits[0].validation):
            summary["outOfFold"] = True
        if len(self.splits) > 1:
            summary["folds"] = len(self.splits)
        if self.classes == 2:
            summary["negative"], summary["positive"] = labels
        elif self.classes:
            summary["classes"], summary["coded"] = list(labels), target.coded
        return summary

    def _feature_summary(self, column: FeatureColumn, feature: Feature) -> FeatureSummary:
        cells = column.cells
        gaps = cells.gaps() if isinstance(cells, Words) else np.isnan(cells)
        missing = int(np.count_nonzero(gaps.take(self.rows)))
        summary: FeatureSummary = {"name": feature.name, "kind": feature.kind, "missing": missing}
        if feature.kind == "text":
            summary["levels"], summary["pooled"] = len(feature.levels), len(feature.rare_levels)
        return summary


def check_splits(splits: list[RowSplit], target: Target) -> None:
    for split in splits:
        if len(split.train) < 2 or not len(split.test):
            part = "train on" if len(split.test) else "test"
            problem = f"Too few rows, or groups too unequal: the split leaves too few to {part}."
            raise InvalidTable(problem, "/split")
    if len(splits) == 1 and not np.ptp(target.values.take(splits[0].train)):
        raise InvalidTable(
            f"The target {quoted(target.name)} is constant in the training rows: "
            "its other classes or values are too rare for this split.",
            "/target",
        )

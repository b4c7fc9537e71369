"""From a request to the columns to learn from and the splits of their rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidTable, quoted
from trees_service.table.arrays import Integers
from trees_service.table.contract.budget import refuse_over
from trees_service.table.contract.requests import ExperimentRequest, FitRequest
from trees_service.table.contract.splits import SplitSettings
from trees_service.table.data import cautions, partition
from trees_service.table.data.accounts import accounts, reading_warnings
from trees_service.table.data.dependence import named_dependence
from trees_service.table.data.encoder import Encoder, Feature
from trees_service.table.data.folds import Dependence, dealt_folds
from trees_service.table.data.partition import NO_ROWS, PARTS, Split
from trees_service.table.data.roles import FeatureColumn
from trees_service.table.data.selection import other_columns, select_features
from trees_service.table.data.target import Target, read_target
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.source import convert_ahead, give_back_memory, open_cells
from trees_service.table.reading.totals import refuse_totals
from trees_service.table.reading.words import Words
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import ColumnAccount, DataSummary, FeatureSummary


@dataclass
class Dataset:
    """Its arrays cover the whole table, of which `rows` have a target."""

    request: ExperimentRequest | FitRequest
    target: Target
    rows: Integers
    place: Callable[[int], str]  # names a row for a person
    columns: list[FeatureColumn]
    left_out: dict[str, str]
    others: list[FeatureColumn]  # that are no features; only if asked for
    accounts: list[ColumnAccount]
    notes: list[str]
    dependence: Dependence | None
    division: SplitSettings | None  # filled in; None if every row trains
    splits: list[Split]

    @classmethod
    def read(
        cls,
        request: ExperimentRequest | FitRequest,
        workers: Workers,
        with_others: bool = False,
        cells: Cells | None = None,
    ) -> Self:
        cells = cells or open_cells(request)
        table = cells.table
        target_column = table.column(request.target, "/target")
        refuse_totals(cells, target_column)
        target = read_target(cells, target_column, request.task, request.positive)
        things = "probabilities (rows × classes)"
        refuse_over(table.rows * len(target.labels), limits.TABLE_CELLS, things)
        rows = (~np.isnan(target.values)).nonzero()[0]
        if request.features is None:
            convert_ahead(cells, table.columns, workers)
        dependence = named_dependence(cells, request.split, target_column, rows)
        division, splits = _divided(request, cells, target, rows, dependence)
        _check_splits(splits if division else [], target)

        # Every row trains in some fold, so then all of them say what a column is.
        train = np.sort(splits[0].train) if len(splits) == 1 else rows
        target.make_rarer_class_positive(train)
        selection = select_features(request, cells, target_column, train)
        others = other_columns(cells, selection, target_column, rows) if with_others else []
        read, notes = accounts(cells, selection, target.column), table.notes
        columns, left_out = selection.features, selection.left_out
        place = table.place
        del cells, table, target_column, selection  # a large table's text outweighs its numbers
        give_back_memory(request)
        return cls(
            request,
            target,
            rows,
            place,
            columns,
            left_out,
            others,
            read,
            notes,
            dependence,
            division,
            splits,
        )

    def divided_by(self, division: SplitSettings, dependence: Dependence | None) -> Self:
        """The same table under another split, whose settings have been filled in."""
        rows = self.rows[dependence.keys.take(self.rows) >= 0] if dependence else self.rows
        splits = partition.partition(self.target, rows, division, dependence)
        _check_splits(splits, self.target)
        return replace(self, dependence=dependence, division=division, splits=splits)

    def with_validation_rows(self) -> Self:
        """Each split that has none gives up a fifth of its training rows."""

        def narrowed(split: Split) -> Split:
            rows = split.train
            strata = self.target.values.take(rows) * (self.classes > 0)
            among = self.dependence and self.dependence.of(rows)
            train, held = dealt_folds(strata, 2 if among and among.kind == "time" else 5, among)[-1]
            return Split(rows.take(train), rows.take(held), split.test)

        splits = [split if len(split.validation) else narrowed(split) for split in self.splits]
        _check_splits(splits, self.target)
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
        if division := self.division:
            keys = None if division.column is None else {"column"}
            settings["split"] = division.model_dump(by_alias=True, exclude_none=True, include=keys)
        elif not settings["split"]:
            del settings["split"]
        return settings | own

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
            "droppedRows": len(target.values) - len(self.rows),
            "notes": self.notes,
            "columns": self.accounts,
            "features": list(map(self._feature_summary, self.columns, encoder.features)),
            "leftOut": [{"name": name, "reason": why} for name, why in self.left_out.items()],
            "warnings": [
                *reading_warnings(self.accounts),
                *cautions.rare_classes(target, self.splits),
                *cautions.wild_targets(target, self.rows, self.place),
                *(cautions.copied_rows(self.columns, target, self.rows) if self.division else ()),
                *dict.fromkeys(more_warnings),
            ],
        }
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


def _check_splits(splits: list[Split], target: Target) -> None:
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


def _divided(
    request: ExperimentRequest | FitRequest,
    cells: Cells,
    target: Target,
    rows: Integers,
    dependence: Dependence | None,
) -> tuple[SplitSettings | None, list[Split]]:
    if isinstance(request, FitRequest):
        return None, [Split(rows, NO_ROWS, NO_ROWS)]
    columns = len(request.features or cells.table.columns)
    division = request.split.filled(
        bool(target.labels), partition.usual_folds(target, rows, columns)
    )
    if division.column is not None:
        return division, [partition.by_column(cells, division.column, rows)]
    return division, partition.partition(target, rows, division, dependence)

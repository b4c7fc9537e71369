"""From a request to a table that is ready to learn from, and the account of how it was read."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from trees_service.protocol.errors import InvalidRequest, InvalidTable, pointer, quoted
from trees_service.table import binning
from trees_service.table.arrays import Integers
from trees_service.table.features import ID_NAME, ROW_COUNTER, Encoded, encode
from trees_service.table.learning.problem import Problem
from trees_service.table.partition import PARTS, partition
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.mapping import read_columns
from trees_service.table.reading.table import Column
from trees_service.table.reading.totals import refuse_totals
from trees_service.table.requests import ExperimentRequest, LearningRequest, TableRequest
from trees_service.table.specs import Spec
from trees_service.table.target import read_target

if TYPE_CHECKING:
    from trees_service.table.replies import DataSummary

S = TypeVar("S", bound=Spec)


def open_cells(request: TableRequest, missing: Sequence[str] = ()) -> Cells:
    source, missing = request.table, [*missing, *request.missing]
    if source.csv is None:
        table = read_columns(source.columns)
    else:
        from trees_service.table.reading.csv_text import read_csv  # loads Arrow

        table = read_csv(source.csv, source.delimiter, missing)
    return Cells(table, missing, source.decimal, source.date_order)


class Dataset:
    """The rows that have a target, binned, and laid out part after part."""

    def __init__(self, request: LearningRequest, needs_validation: bool = True) -> None:
        self._request = request
        cells = open_cells(request)
        target_column = cells.table.column(request.target, "/target")
        refuse_totals(cells, target_column)
        self.target = read_target(cells, target_column, request.task, request.positive)
        self.classifies = bool(self.target.labels)
        groups = self._groups(cells, needs_validation)
        self.target.make_rarer_class_positive(groups[0])

        order = np.concatenate(groups)
        self._dropped = cells.table.rows - len(order)
        self.targets = self.target.values.take(order)
        bounds = pairwise(accumulate(map(len, groups), initial=0))
        self.parts = {name: slice(*ends) for name, ends in zip(PARTS, bounds) if ends[0] < ends[1]}

        self._left_out: dict[str, str] = {}
        encoded = self._encoded(cells, target_column, np.sort(groups[0]))
        self._cautions = [entry.warning for entry in encoded if entry.warning]
        self.features = [entry.feature for entry in encoded]
        columns = [entry.bins.take(order) for entry in encoded]
        self._missing = [len(bins) - int(np.count_nonzero(bins)) for bins in columns]
        table = binning.assemble(self.features, columns)
        self.problem = Problem(table, self.targets[self.parts["train"]], self.classifies)
        if self.problem.targets.min() == self.problem.targets.max():
            raise InvalidTable(
                f"The target {quoted(self.target.name)} is constant in the training rows: "
                "its other classes or values are too rare for this split.",
                "/target",
            )

    def _groups(self, cells: Cells, needs_validation: bool) -> list[Integers]:
        rows = (~np.isnan(self.target.values)).nonzero()[0]
        if not isinstance(self._request, ExperimentRequest):
            return [rows]
        split = self._request.split
        if split.stratify is None and split.column is None:
            split.stratify = self.classifies
        groups = partition(cells, self.target, rows, split)
        for name, group in zip(PARTS, groups):
            if not len(group) and (needs_validation or name != "validation"):
                raise InvalidTable(f"Too few rows: the split leaves none for {name}.", "/split")
        return groups

    def _encoded(self, cells: Cells, target: Column, train: Integers) -> list[Encoded]:
        request, table = self._request, cells.table

        def named(key: str, names: list[str]) -> list[Column]:
            return [table.column(name, pointer(key, index)) for index, name in enumerate(names)]

        asked, ignored = named("features", request.features or []), named("ignore", request.ignore)
        roles = {target: "the target"}
        if isinstance(request, ExperimentRequest) and request.split.column is not None:
            roles[table.column(request.split.column, "/split/column")] = "the split"
        for index, column in enumerate(asked):
            if column in roles:
                message = f"{quoted(column.name)} is {roles[column]}, so it cannot be a feature."
                raise InvalidRequest(message, pointer("features", index))

        found: dict[str, Encoded | str] = {}
        for column in dict.fromkeys(table.columns if request.features is None else asked):
            if column in ignored:
                found[column.name] = "ignored"
            elif column not in roles:
                found[column.name] = encode(cells, column, train, request.max_thresholds)
        usable = [entry for entry in found.values() if isinstance(entry, Encoded)]
        # A doubt yields to the user's own choice; and a lone count, such as a year, must be meant.
        lone_count = [entry.doubt for entry in usable] == [ROW_COUNTER]
        if not (asked or (lone_count and not ID_NAME.search(usable[0].feature.name))):
            usable = [entry for entry in usable if not entry.doubt]
        kept = {entry.feature.name for entry in usable}
        for name, entry in found.items():
            if name not in kept:
                self._left_out[name] = entry if isinstance(entry, str) else entry.doubt
        if not usable:
            reasons = [f"{quoted(name)} is {why}" for name, why in self._left_out.items()][:8]
            raise InvalidTable(
                "; ".join(["No column is left to learn from", *reasons]) + ".", "/table"
            )
        return usable

    def filled(self, spec: S) -> S:
        """The spec with its defaults for this table."""
        sizes = len(self.problem.targets), len(self.features)
        return spec.filled(*sizes, self.classifies)  # type: ignore[return-value]

    def settings(self, **own: Any) -> dict[str, Any]:
        """The keys of a request that would repeat this one, with an operation's `own` added."""
        request = self._request
        settings = request.model_dump(
            by_alias=True,
            exclude_none=True,
            exclude={"table", "progress", "model", "models", "positive"},
        )
        settings |= {"target": self.target.name, "task": self.task}
        if self.classifies:
            settings["positive"] = self.target.labels[1]
        if "column" in settings.get("split", {}):
            settings["split"] = {"column": settings["split"]["column"]}
        return settings | own

    @property
    def task(self) -> Any:
        return "classification" if self.classifies else "regression"

    def summary(self) -> DataSummary:
        summary: DataSummary = {
            "task": self.task,
            "metric": "accuracy" if self.classifies else "rmse",
            "target": self.target.name,
            "rows": {name: part.stop - part.start for name, part in self.parts.items()},
            "droppedRows": self._dropped,
            "features": [
                {"name": feature.name, "kind": feature.kind, "missing": missing}
                for feature, missing in zip(self.features, self._missing)
            ],
            "leftOut": [{"name": name, "reason": why} for name, why in self._left_out.items()],
            "warnings": self._warnings(),
        }
        if self.classifies:
            summary["negative"], summary["positive"] = self.target.labels
        return summary

    def _warnings(self) -> list[str]:
        warnings = list(self._cautions)
        for name, part in self.parts.items() if self.classifies else ():
            positives = int(self.targets[part].sum())
            count, label = min(zip((part.stop - part.start - positives, positives), (0, 1)))
            if count < 5 and len(self.parts) > 1:
                warnings.append(
                    f"The class {quoted(self.target.labels[label])} is rare: "
                    f"the {name} rows hold {count} of it."
                )
        if "test" in self.parts and (twins := self._twins()):
            warnings.append(
                f"{twins:,} test rows match a training row in every feature and the target. "
                "If they are copies, the test scores are too good."
            )
        return warnings

    def _twins(self) -> int:
        """Test rows that repeat a training row, if the table has too many patterns for chance."""
        table = self.problem.table
        hashes = self.targets.view(np.int64).copy()
        for bins in table.bins:
            hashes *= 0x5851F42D4C957F2D
            hashes += bins
        known = np.sort(hashes[self.parts["train"]])
        if (known[1:] != known[:-1]).mean() < 0.7:
            return 0
        test = np.sort(hashes[self.parts["test"]])
        twins = int((known.take(known.searchsorted(test), mode="clip") == test).sum())
        return twins if twins > 0.05 * len(test) else 0

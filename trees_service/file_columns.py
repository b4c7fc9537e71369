"""A table that the table engine has read, as the named columns of a small request."""

from contextlib import suppress
from typing import Any

import numpy as np

from trees_service.exact.contract.column_reading import implied_task
from trees_service.exact.contract.columns import names_rows
from trees_service.protocol import limits
from trees_service.protocol.call import Json
from trees_service.protocol.columns import ID_NAME
from trees_service.protocol.digits import tidy
from trees_service.protocol.errors import InvalidTable, LimitExceeded, quoted
from trees_service.protocol.validation import wire_keys
from trees_service.table.contract.requests import FitRequest, LearningRequest
from trees_service.table.ingest.columns import FeatureColumn, read_column
from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.reading.table import Column
from trees_service.table.ingest.reading.totals import refuse_totals
from trees_service.table.ingest.reading.words import Words
from trees_service.table.ingest.selection import select_features
from trees_service.table.ingest.target import read_target


class NeedsTableEngine(InvalidTable):
    """A table that is sound, but that only the table engine takes."""


class FileColumns:
    """`keys` mixes the operation's own with those of `reading`."""

    def __init__(self, operation: str, keys: Json, reading: FitRequest, cells: Cells) -> None:
        self._operation, self._keys, self._reading = operation, keys, reading
        self._cells, self._table = cells, cells.table
        self.notes = list(cells.table.notes)  # on what was guessed

    def request(self) -> Json:
        table, cells = self._table, self._cells
        if table.rows > limits.NAMED_ROWS:
            raise LimitExceeded(
                f"The working is shown for at most {limits.NAMED_ROWS} rows, and this table has "
                f"{table.rows:,}.",
                advice="`trees-service compare` takes any table.",
            )
        target = table.column(self._reading.target, "/target")
        refuse_totals(cells, target)
        own = {k: value for k, value in self._keys.items() if k not in wire_keys(LearningRequest)}
        weights = table.column(str(own["weights"]), "/weights") if "weights" in own else None
        given_id = table.column(str(own["id"]), "/id") if "id" in own else None
        ignored = [table.column(name, "/ignore") for name in self._reading.ignore]
        chosen = [table.column(name, "/features") for name in self._reading.features or ()]
        free = [c for c in table.columns if c not in (target, weights, given_id, *ignored)]
        for column in filter(self._are_numbers_meant, chosen or free):
            cells.declare(column, "number")
        claimed = [*chosen, *(column for column in free if column.name == own.get("feature"))]
        unclaimed = [column for column in free if column not in claimed and (chosen or free[1:])]
        id_column = given_id or next(filter(self._names_rows, unclaimed), None)

        taken = [one for one in (id_column, weights) if one and one not in chosen]
        features = self._features(target, chosen, taken)
        columns = {feature.name: self._cells_of(feature) for feature in features}
        if isinstance(own.get("probe"), list) and len(own["probe"]) == len(features):
            own["probe"] = list(map(_as_cell, own["probe"], columns.values()))
        if id_column:
            words, own["id"] = cells.words(id_column), id_column.name
            columns = {id_column.name: [words.written[code] for code in words.codes]} | columns
        if weights:
            own["weights"] = weights.name
            columns[weights.name] = self._weights(weights)
        columns[target.name], how_read = self._target(target)
        request = {"operation": self._operation, "table": {"columns": columns}}
        names = {"target": target.name, "features": [feature.name for feature in features]}
        return request | names | {"ties": "exact"} | how_read | own

    def _are_numbers_meant(self, column: Column) -> bool:
        """A short column has too few numbers for the usual test of whether they are meant.

        So 125K among such cells is a number, and a typo among numbers is refused. Where both a word
        and a number recur, as in 2, 4, 4, 5more, 5more, they are levels.
        """
        cells, words = self._cells, self._cells.words(column)
        if cells.declared(column) or words.is_exact or ID_NAME.search(column.name):
            return False
        read = cells.numbers(column, meant=True)
        numbers = read.values[~np.isnan(read.values)]
        if read.are_codes or 2 * len(numbers) <= self._table.rows:
            return False
        distinct = len(np.unique(numbers))
        if read.strays is None:
            return 2 * distinct > len(numbers) > 2
        commonest = max(cells.texts_at(column, read.strays).values(), default=0)
        return commonest == 1 or distinct == len(numbers)

    def _names_rows(self, column: Column) -> bool:
        words, numbers = self._cells.words(column), self._cells.numbers(column).values
        if self._cells.declared(column) == "number" or not np.isnan(numbers).any():
            return names_rows(column.name, numbers.tolist())
        is_text = ID_NAME.search(column.name) or np.isnan(numbers).all()
        return bool(is_text) and names_rows(column.name, [words.keys[code] for code in words.codes])

    def _features(
        self, target: Column, chosen: list[Column], taken: list[Column]
    ) -> list[FeatureColumn]:
        """In the order asked for, or else in the file's."""
        table, reading = self._table, self._reading
        asked = reading.model_copy(update={"ignore": reading.ignore + [c.name for c in taken]})
        selection = select_features(asked, self._cells, target, np.arange(table.rows))
        order = [column.name for column in chosen or table.columns]
        features = sorted(selection.features, key=lambda feature: order.index(feature.name))
        for name, why in selection.left_out.items():
            if why != "ignored":
                way_in = " To learn from it, name it in features." * (
                    why not in ("constant", "empty")
                )
                self.notes.append(f"Column {quoted(name)} is left out: {why}.{way_in}")
        for name, kind, values, *_ in features:
            if kind == "date" and table.rows > limits.ROWS:
                problem = f"Column {quoted(name)} holds dates."
                raise NeedsTableEngine(problem, advice="Put it in {ignore}.")
            if kind == "date":
                self.notes.append(f"The dates in {quoted(name)} count as days since 1970-01-01.")
            is_count = kind == "number" and np.array_equal(
                np.asarray(values), np.arange(table.rows) + 1
            )
            if is_count and features[1:] and not chosen:
                advice = "If it only names them, give it as the id."
                self.notes.append(
                    f"Column {quoted(name)} counts the rows, and is a feature. {advice}"
                )
        return features

    def _cells_of(self, read: FeatureColumn) -> list[Any]:
        """Numbers; or levels, each in its commonest spelling."""
        column, words = self._table.column(read.name, ""), read.cells
        advice = "Fill it in, or put the column in {ignore}"
        if not isinstance(words, Words):
            self._refuse_gaps(column, np.isnan(words), advice)
            return list(map(tidy, words.tolist()))
        self._refuse_gaps(column, words.gaps(), advice)
        spellings = words.spellings()
        return [spellings[words.keys[code]] for code in words.codes]

    def _weights(self, column: Column) -> list[Any]:
        weights = self._cells_of(read_column(self._cells, column))
        if 0 in weights:
            fault = self._cells.fault(column, weights.index(0), "which as a weight drops its row")
            raise NeedsTableEngine(fault.problem, fault.path, advice="Remove that row.")
        return weights

    def _target(self, column: Column) -> tuple[list[Any], Json]:
        """Its cells, and the keys that say how it was read."""
        cells, task = self._cells, implied_task(self._operation, self._keys)
        positive = self._keys.get("positive")
        is_open = not task and positive is None and cells.numbers(column).strays is not None
        if is_open and self._are_numbers_meant(column):
            task = "regression"
        numbers = cells.numbers(column, meant=task == "regression").values
        if self._operation == "boosting" and task == "regression" and np.isnan(numbers).all():
            advice = 'For two classes, set {loss} to "log".'
            raise cells.fault(column, 0, "but squared loss needs numbers", advice)
        kinds = len(set(cells.words(column).keys) - {""})
        if (
            self._operation != "tree"
            and task == "classification"
            and positive is None
            and kinds > limits.TABLE_CLASSES
        ):
            problem = (
                f"The target {quoted(column.name)} has {kinds} values, and classes are needed."
            )
            raise InvalidTable(problem, "/target")
        target = read_target(cells, column, task, positive)
        self._refuse_gaps(column, np.isnan(target.values), "Fill it in, or remove the row")
        self.notes += filter(None, [target.guess])
        if not (labels := target.labels):
            return list(map(tidy, target.values.tolist())), {"task": "regression"}
        if any(isinstance(label, str) for label in labels):
            labels = list(map(str, labels))
        read = {"task": "classification"} | ({"positive": labels[1]} if len(labels) == 2 else {})
        return [labels[int(place)] for place in target.values], read

    def _refuse_gaps(self, column: Column, gaps: Any, advice: str) -> None:
        if gaps.any():
            fault = self._cells.fault(column, int(gaps.argmax()), "which is a gap")
            advice += "; `trees-service fit` takes gaps."
            raise NeedsTableEngine(fault.problem, fault.path, advice=advice)


def _as_cell(given: Any, column: list[Any]) -> Any:
    """A command line gives numbers as text."""
    if isinstance(given, str) and not (isinstance(column[0], str) and given in column):
        with suppress(ValueError):
            return tidy(float(given))
    return given

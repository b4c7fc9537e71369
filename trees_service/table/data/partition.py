"""Dividing rows into the parts that train, choose and judge."""

import numpy as np

from trees_service.protocol.errors import InvalidRequest, InvalidTable
from trees_service.table.arrays import Integers
from trees_service.table.contract.requests import SplitSettings
from trees_service.table.data.target import Target
from trees_service.table.draws import shuffled
from trees_service.table.reading.cells import Cells

PARTS = ("train", "validation", "test")
_SPELLINGS = {"train": 0, "training": 0, "validation": 1, "valid": 1, "val": 1, "test": 2}
_FEWEST_ROWS = 10


def partition(cells: Cells, target: Target, rows: Integers, split: SplitSettings) -> list[Integers]:
    """Those of `rows` that are in each part."""
    if split.column is not None:
        part = _by_column(cells, split.column, rows)
    else:
        if len(rows) < _FEWEST_ROWS:
            raise InvalidTable(
                f"Too few rows: {len(rows)} have a target, and a split needs {_FEWEST_ROWS}.",
                "/table",
            )
        if split.stratify and not target.labels:
            raise InvalidRequest("Only classification can be stratified.", "/split/stratify")
        rows = rows.take(shuffled(len(rows), split.seed))
        strata = target.values.take(rows) if split.stratify else np.zeros(len(rows))
        part = np.empty(len(rows), np.int64)
        for stratum in range(max(len(target.labels), 1)):
            places = (strata == stratum).nonzero()[0]
            held = [round(len(places) * share) for share in (split.validation, split.test)]
            part[places] = np.arange(3).repeat([len(places) - sum(held), *held])
    return [rows[part == number] for number in range(len(PARTS))]


def _by_column(cells: Cells, name: str, rows: Integers) -> Integers:
    column = cells.table.column(name, "/split/column")
    codes, _, keys = cells.words(column)
    part: Integers = np.array([_SPELLINGS.get(key, -1) for key in keys]).take(codes.take(rows))
    if part.min() < 0:
        raise cells.fault(
            column, int(rows[part.argmin()]), "which is not train, validation or test"
        )
    return part

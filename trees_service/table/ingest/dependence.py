"""The column that says how rows depend on one another, as keys for a split."""

import numpy as np

from trees_service.protocol.errors import InvalidTable
from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.splits import FitSplit
from trees_service.table.core.folds import Dependence
from trees_service.table.ingest.columns import read_column
from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.reading.table import Column
from trees_service.table.ingest.reading.words import Words


def named_dependence(
    cells: Cells, split: FitSplit, target: Column, rows: Integers
) -> Dependence | None:
    kind, name = ("time", split.time) if split.group is None else ("group", split.group)
    if name is None:
        return None
    if (column := cells.table.column(name, f"/split/{kind}")) is target:
        raise InvalidTable(f"The target cannot be the split's {kind}.", f"/split/{kind}")
    if kind == "group":
        return Dependence("group", column.name, group_keys(cells.words(column)))
    read = read_column(cells, column)
    if isinstance(read.cells, Words):
        problem = "A split by time needs dates or numbers, and that column is text."
        raise InvalidTable(problem, "/split/time", advice="If it holds either, say so in {types}.")
    keys = time_keys(read.cells)
    if (undated := rows[keys.take(rows) < 0]).size:
        raise cells.fault(column, int(undated[0]), "but a split by time needs one in every row")
    return Dependence("time", column.name, keys)


def group_keys(cells: Words | Floats) -> Integers:
    """Numbered as they first come, however they are spelled. A gap is a group of its own."""
    if isinstance(cells, Words):
        numbers = {key: number for number, key in enumerate(sorted({"", *cells.keys}), -1)}
        keys = np.array([numbers[key] for key in cells.keys]).take(cells.codes)
    else:
        keys = time_keys(cells)
    lone = keys < 0
    keys[lone] = keys.max() + 1 + np.arange(lone.sum())
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    numbered: Integers = firsts.argsort().argsort().take(groups)
    return numbered


def time_keys(times: Floats) -> Integers:
    return np.where(np.isnan(times), -1, np.unique(times, return_inverse=True)[1])

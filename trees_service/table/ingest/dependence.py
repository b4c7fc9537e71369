"""Columns that say how rows depend on one another: those named, and those that look the part."""

import re
from collections.abc import Iterable

import numpy as np

from trees_service.protocol.columns import ID_NAME
from trees_service.protocol.errors import InvalidTable
from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.splits import FitSplit
from trees_service.table.core.folds import Dependence
from trees_service.table.ingest.columns import FeatureColumn, read_column
from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.reading.table import Column
from trees_service.table.ingest.reading.words import Words

_SUBJECT_NAME = re.compile(
    r"(^|[\W_])(subject|subj|patient|participant|person|individual|user|customer|client|student"
    r"|respondent|player|firm|company|country|school|hospital|site|device|batch|cluster|group)"
    r"[\W_]?(name|code)?$",
    re.IGNORECASE,
)
# How many values make a column a group: if its name says so, if its rows lie together, or else.
_FEWEST_NAMED, _FEWEST_IN_RUNS, _FEWEST_GROUPS = 6, 10, 20
_YEARS, _YEAR_NAMES = (1500, 2200), ("year", "yr")


def named_dependence(
    cells: Cells, split: FitSplit, target: Column, rows: Integers
) -> Dependence | None:
    kind, name = ("time", split.time) if split.group is None else ("group", split.group)
    if name is None:
        return None
    if (column := cells.table.column(name, f"/split/{kind}")) is target:
        raise InvalidTable(f"The target cannot be the split's {kind}.", f"/split/{kind}")
    if kind == "group":
        return Dependence("group", column.name, _group_keys(cells.words(column)))
    read = read_column(cells, column)
    if isinstance(read.cells, Words):
        problem = "A split by time needs dates or numbers, and that column is text."
        raise InvalidTable(problem, "/split/time", advice="If it holds either, say so in {types}.")
    keys = _time_keys(read.cells)
    if (undated := rows[keys.take(rows) < 0]).size:
        raise cells.fault(column, int(undated[0]), "but a split by time needs one in every row")
    return Dependence("time", column.name, keys)


def _group_keys(cells: Words | Floats) -> Integers:
    """Numbered as they first come, however they are spelled. A gap is a group of its own."""
    if isinstance(cells, Words):
        numbers = {key: number for number, key in enumerate(sorted({"", *cells.keys}), -1)}
        keys = np.array([numbers[key] for key in cells.keys]).take(cells.codes)
    else:
        keys = _time_keys(cells)
    lone = keys < 0
    keys[lone] = keys.max() + 1 + np.arange(lone.sum())
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    numbered: Integers = firsts.argsort().argsort().take(groups)
    return numbered


def _time_keys(times: Floats) -> Integers:
    return np.where(np.isnan(times), -1, np.unique(times, return_inverse=True)[1])


def suspected_times(columns: Iterable[FeatureColumn], rows: Integers) -> list[Dependence]:
    """Dates, and years that the table is sorted by. Those that it is sorted by come first."""
    found = []
    for column in columns:
        if isinstance(column.cells, Words):
            continue
        low, high = np.nanmin(column.cells), np.nanmax(column.cells)
        is_date = column.kind == "date" and not 0 <= low <= high < 1  # that is a time of day
        if is_date or _YEARS[0] <= low <= high <= _YEARS[1] or column.name.lower() in _YEAR_NAMES:
            steps = np.diff(column.cells.take(rows))
            rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
            # In a panel the years start again with each subject.
            is_sorted = max(rises, falls) >= 3 * min(rises, falls) + (5 if rises and falls else 2)
            if is_date or is_sorted:
                found.append((is_sorted, Dependence("time", column.name, _time_keys(column.cells))))
    return [times for _, times in sorted(found, key=lambda entry: not entry[0])]


def suspected_groups(
    columns: Iterable[FeatureColumn], rows: Integers, targets: Floats, classes: int
) -> list[Dependence]:
    """Columns that may name who or what was measured. The most alike in their targets are first."""
    found = []
    for column in columns:
        is_named = bool(ID_NAME.search(column.name) or _SUBJECT_NAME.search(column.name))
        if isinstance(column.cells, Words):
            may_be = 1.15 * column.cells.codes.max() < len(column.cells.codes)  # some repeat
        else:
            may_be = column.kind == "number" and _may_be_codes(column.cells, is_named)
        if may_be:
            groups = Dependence("group", column.name, _group_keys(column.cells))
            keys = groups.keys.take(rows)
            if _names_subjects(keys, is_named, column.kind == "text"):
                found.append((_likeness(keys, targets, classes), groups))
    return [groups for _, groups in sorted(found, key=lambda entry: -entry[0])]


def _may_be_codes(values: Floats, is_named: bool) -> bool:
    """At a glance: whole numbers, which repeat from row to row unless their name says enough."""
    first = values[:200]
    is_whole = not (abs(first - np.rint(first)) > 0).any()
    is_year = _YEARS[0] <= first.min() <= first.max() <= _YEARS[1]
    return is_whole and (is_named or (not is_year and (first[1:] == first[:-1]).mean() > 0.3))


def _names_subjects(keys: Integers, is_named: bool, is_text: bool) -> bool:
    """A subject has several rows, and there are many subjects; a category has few levels."""
    sizes = np.bincount(keys)
    groups, runs = int((sizes > 1).sum()), 1 + int((keys[1:] != keys[:-1]).sum())
    if sizes[sizes > 1].sum() < 0.3 * len(keys) or sizes.max() > len(keys) / 3:
        return False
    return (
        (is_named and groups >= _FEWEST_NAMED)
        or (runs <= 1.1 * np.count_nonzero(sizes) and groups >= _FEWEST_IN_RUNS)
        or (is_text and groups >= _FEWEST_GROUPS and 2 * groups**2 >= len(keys))
    )


def _likeness(keys: Integers, targets: Floats, classes: int) -> float:
    """How much more alike two rows of a group are than any two, from 0 to 1."""
    order = keys.argsort(kind="stable")
    together = (np.diff(keys.take(order)) == 0).nonzero()[0]
    ours, theirs = targets.take(order[together]), targets.take(order[together + 1])

    def gap(others: Floats) -> float:
        return float(np.mean(ours != others if classes else abs(ours - others)))

    return 1 - gap(theirs) / (gap(np.roll(theirs, len(theirs) // 2)) or 1)

"""Dividing rows into the parts that train, choose and judge: once, or once for each fold."""

from typing import NamedTuple

import numpy as np

from trees_service.protocol.errors import InvalidRequest, InvalidTable, quoted
from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.splits import SplitSettings
from trees_service.table.core.folds import Dependence, dealt_folds, forward_folds, moments
from trees_service.table.core.statistics import uncommon_rows
from trees_service.table.draws import shuffled
from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.target import Target

PARTS = ("train", "validation", "test")
NO_ROWS = np.arange(0)

_SPELLINGS = {"train": 0, "training": 0, "validation": 1, "valid": 1, "val": 1, "test": 2}
_FEWEST_ROWS = 10
_FEWEST_KEYS = 3  # groups or times: one to train on, one to choose with, one to judge with
_LATER_SHARE = 0.2
# One split is steady enough with so many rows, of which so many are outside the commonest class.
_LARGE_TABLE, _ENOUGH_UNCOMMON = 20_000, 2_500
_MOST_FOLDED_WORK = 4_000_000  # rows × columns × outputs; past it, folds take too long
_TEN_FOLD_ROWS = range(100, 500)  # where more training rows help most, and cost little


class RowSplit(NamedTuple):
    """Rows of the table. With no `validation` rows, choices rest on folds of the training rows."""

    train: Integers
    validation: Integers
    test: Integers


def usual_folds(target: Target, rows: Integers, columns: int) -> int | None:
    """How many folds a table gets if the request does not say. None is a single split."""
    classes = len(target.labels)
    uncommon = uncommon_rows(target.values.take(rows)) if classes else len(rows)
    steady = len(rows) >= _LARGE_TABLE and uncommon >= _ENOUGH_UNCOMMON
    if steady or len(rows) * columns * max(classes - 1, 1) > _MOST_FOLDED_WORK:
        return None
    return 10 if len(rows) in _TEN_FOLD_ROWS else 5


def partition(
    target: Target, rows: Integers, settings: SplitSettings, dependence: Dependence | None
) -> list[RowSplit]:
    """`rows`, by settings that have been filled in. `dependence` covers the whole table."""
    if len(rows) < _FEWEST_ROWS:
        problem = f"Too few rows: {len(rows)} have a target, and a split needs {_FEWEST_ROWS}."
        raise InvalidTable(problem, "/table")
    if settings.stratify and not target.labels:
        raise InvalidRequest("Only classification can be stratified.", "/split/stratify")
    strata = target.values.take(rows) if settings.stratify else np.zeros(len(rows))
    among = dependence and dependence.of(rows)
    if among and (count := len(np.unique(among.keys))) < _FEWEST_KEYS:
        problem = f"A split by {quoted(among.column)} needs {_FEWEST_KEYS} different values in it"
        raise InvalidTable(f"{problem}, and it has {count}.", f"/split/{among.kind}")

    if settings.folds:
        folds = dealt_folds(strata, settings.folds, among, settings.seed)
    elif among and settings.test is None:
        folds = forward_folds(among.keys, np.array([1 - _LATER_SHARE]))
    else:
        return [_held_out(rows, strata, among, settings)]
    return [RowSplit(rows.take(fold.train), NO_ROWS, rows.take(fold.held)) for fold in folds]


def _held_out(
    rows: Integers, strata: Floats, among: Dependence | None, settings: SplitSettings
) -> RowSplit:
    shares = settings.validation, settings.test
    if among is None:
        order = shuffled(len(rows), settings.seed)
        rows, strata, part = rows.take(order), strata.take(order), np.empty(len(rows), np.int64)
        for stratum in range(int(strata.max()) + 1):
            places = (strata == stratum).nonzero()[0]
            held = [round(len(places) * share) for share in shares]
            part[places] = np.arange(3).repeat([len(places) - sum(held), *held])
    else:
        keys = among.keys
        if among.kind == "group":  # in a shuffled order, groups are cut as times are
            keys = shuffled(int(keys.max()) + 1, settings.seed).take(keys)
        starts = moments(keys, 1 - np.array([sum(shares), settings.test]))
        part = starts.searchsorted(keys, "right")
    return _by_part(rows, part)


def by_column(cells: Cells, name: str, rows: Integers) -> RowSplit:
    column = cells.table.column(name, "/split/column")
    words = cells.words(column, is_exact=False)
    parts = np.array([_SPELLINGS.get(key, -1) for key in words.keys])
    part: Integers = parts.take(words.codes.take(rows))
    if part.min() < 0:
        raise cells.fault(
            column, int(rows[part.argmin()]), "which is not train, validation or test"
        )
    return _by_part(rows, part)


def _by_part(rows: Integers, part: Integers) -> RowSplit:
    return RowSplit._make(rows[part == number] for number in range(len(PARTS)))

"""Columns that hold times, and tables whose rows lie in the order of time."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from trees_service.table.arrays import Flags, Floats, Integers
from trees_service.table.evaluation.suspects.evidence import Evidence, Suspect, likeness
from trees_service.table.evaluation.suspects.groups import FEWEST_GROUPS
from trees_service.table.ingest.columns import FeatureColumn
from trees_service.table.ingest.dependence import group_keys, time_keys
from trees_service.table.ingest.reading.words import Words

_FIRST_YEAR, _LAST_YEAR = 1500, 2200
_UNIX_SECONDS = 3e8, 2.6e9  # from 1979 to 2052
_MOST_UNDATED = 0.3  # a date that many rows lack is that of an event, not of the row
_LEAST_LIKENESS, _LEAST_LOCAL_LIKENESS = 0.1, 0.25
_FARTHER = 8  # rows apart


def suspected_times(evidence: Evidence, columns: Sequence[FeatureColumn]) -> list[Suspect]:
    """Every column of times, with those first whose neighbouring rows are most alike.

    Even one with no likeness is a suspect, since what a feature means can change over time.
    """
    found = []
    for column in columns:
        if isinstance(cells := column.cells, Words):
            continue
        times = cells.take(evidence.sample)
        is_dated = ~np.isnan(times)
        if is_dated.mean() >= 1 - _MOST_UNDATED and _holds_times(column, times[is_dated]):
            targets = evidence.targets[is_dated].take(times[is_dated].argsort(kind="stable"))
            alike = evidence.target_likeness(targets[:-1], targets[1:])
            found.append(Suspect("time", [column.name], alike, partial(time_keys, cells)))
    return sorted(found, key=lambda suspect: -suspect.likeness)


def _holds_times(column: FeatureColumn, values: Floats) -> bool:
    """No test can tell a trend in time from the effect of a feature, so the values must say it."""
    low, high = values.min(), values.max()
    if column.kind == "date":
        return not 0 <= low <= high < 1  # that is a time of day
    if _FIRST_YEAR <= low <= high <= _LAST_YEAR:
        # The year in which a house was built is a feature. The year of a row mostly rises, though
        # in a panel it starts again with each subject.
        steps = np.diff(np.asarray(column.cells))
        fewer, more = sorted(np.count_nonzero(sign * steps > 0) for sign in (1, -1))
        return bool(more >= 3 * fewer + (5 if fewer else 2))
    if (values % 1).any():
        return False
    for scale in 1, 1e2, 1e4, 1e6, 1e8:  # 202401 and 20240131, and then with the time of day
        if _FIRST_YEAR <= low / scale / 100 <= high / scale / 100 <= _LAST_YEAR:
            months = values // scale % 100
            days = values // (scale / 100) % 100 if scale > 1 else 1
            if np.all((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)):
                return True
    for per_second in 1, 1e3, 1e6, 1e9:
        if _UNIX_SECONDS[0] <= high / per_second <= _UNIX_SECONDS[1]:
            # Times that are not round seldom repeat, though long ids do.
            are_round = not (values / per_second % 60).any()
            seldom_repeat = 2 * len(np.unique(values)) > len(values)
            return are_round or bool(seldom_repeat and low / per_second >= _UNIX_SECONDS[0])
    return False


def suspected_order(evidence: Evidence) -> list[Suspect]:
    """The table's own order, if neighbouring rows are alike and no sorting explains that.

    If the table is many short series end to end, the suspect is the group that each belongs to.
    """
    rows = evidence.data.rows
    places = np.arange(_FARTHER, len(rows) - _FARTHER, 1 + len(rows) // len(evidence.sample) // 2)

    if not len(places):
        return []

    def targets(offset: int) -> Floats:
        return evidence.targets_of(rows.take(places + offset))

    if (alike := evidence.target_likeness(targets(0), targets(1))) < _LEAST_LIKENESS:
        return []
    features = [_cells_in(column, rows) for column in evidence.data.columns]
    target = evidence.data.target.values.take(rows)
    if np.count_nonzero(np.diff(target)) < 2 * (evidence.data.classes - 1):
        return []  # sorted by class, though a few classes may come twice
    others = [_cells_in(column, rows) for column in evidence.data.others]
    runs, keys = _runs([*features, *others, target])
    if _is_sorted(target, runs):
        return []
    if runs[-1] or any(_is_sorted(cells, runs) for cells in features):
        # Sorting by a feature makes far rows differ, and leaves each row's own noise. In a time
        # series the nearest rows share their noise too.
        places = places[runs[places - _FARTHER] == runs[places + _FARTHER]]

        def roughness(lag: int) -> Floats:
            if evidence.data.classes:
                return evidence.gaps(targets(0), targets(lag))
            return evidence.gaps(targets(0), (targets(-lag) + targets(lag)) / 2)

        if likeness(roughness(1), roughness(_FARTHER)) < _LEAST_LOCAL_LIKENESS:
            return []
    columns = [*evidence.data.columns, *evidence.data.others]
    for column in (columns[key] for key in keys[:1] if key < len(columns)):
        if (groups := group_keys(column.cells)).take(rows).max() >= FEWEST_GROUPS:
            return [Suspect("group", [column.name], alike, groups.copy)]
    return [Suspect("time", [], alike, partial(np.arange, len(evidence.data.observed)))]


def _cells_in(column: FeatureColumn, rows: Integers) -> Floats:
    """With gaps as the largest number, since a sort puts them together."""
    cells = column.cells
    values = cells.codes.take(rows) if isinstance(cells, Words) else cells.take(rows)
    largest: Floats = np.fmin(values, np.finfo(np.float64).max / 2)
    return largest


def _runs(columns: Sequence[Floats]) -> tuple[Integers, list[int]]:
    """Numbers the stretches of rows that tie in all the columns by which the table is sorted.

    Also gives those columns, with the one that has the most stretches first.
    """
    starts: Flags = np.zeros(len(columns[0]), np.bool_)
    changes = [np.append(False, cells[1:] != cells[:-1]) for cells in columns]
    counts = [np.count_nonzero(changed) for changed in changes]
    untried = [
        n for n in np.argsort(counts, kind="stable")[::-1].tolist() if 2 * counts[n] < len(starts)
    ]
    keys = []

    def lies_together(number: int) -> bool:
        """Whether no value comes back later in the same run."""
        firsts = np.append(0, (starts | changes[number]).nonzero()[0])
        pairs = starts.cumsum()[firsts] + 1j * columns[number][firsts]  # which sort as pairs do
        return len(np.unique(pairs)) == len(firsts)

    while (key := next(filter(lies_together, untried), None)) is not None:
        starts |= changes[key]
        untried.remove(key)
        keys.append(key)
    return starts.cumsum(), keys


def _is_sorted(cells: Floats, runs: Integers) -> bool:
    """Within each run."""
    is_inner, before, after = runs[1:] == runs[:-1], cells[:-1], cells[1:]
    return not ((is_inner & (after > before)).any() and (is_inner & (after < before)).any())

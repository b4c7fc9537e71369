"""Columns that name who or what was measured, such as a patient with several visits.

Rows that share a value of such a column have alike targets. So do those of any useful category.
What sets a group apart is that the other features tell its values apart, so that a model can
recognise a row's group and repeat that group's target.
"""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from trees_service.protocol.columns import ID_NAME
from trees_service.table.arrays import Floats, Integers
from trees_service.table.evaluation.suspects.evidence import Evidence, Suspect, likeness
from trees_service.table.ingest.columns import FeatureColumn
from trees_service.table.ingest.dependence import group_keys
from trees_service.table.ingest.reading.words import Words

FEWEST_GROUPS = 10  # fewer values are a category, whose levels new rows will have too
_LARGEST_GROUP = 1 / 3  # of the rows; a commoner value names no one subject
_LEAST_LIKENESS = 0.1
# How much better a guide to a row's target its mate must be than its rival, for the column to be
# labels: if the rival is no guide at all, and if it is some guide.
_BETTER, _FAR_BETTER = 0.15, 0.5
_WITH_A_MATE = 2 / 3  # of the rows, which takes about three rows for each value
_MOST_PAIRS = 300
# Values are told apart if this share of pairs with one value are as close as the closest tenth
# of pairs with two.
_TOLD_APART, _CLOSEST = 0.4, 0.1
_GLANCE = 100  # cells that are looked at to see whether a column's numbers are whole


class _Pairs(NamedTuple):
    """Places in the sample. A row's mate has its own value, and its rival has the next value.

    In a measurement such as an age, the rival is nearly as like the row as the mate is.
    """

    rows: Integers
    mates: Integers
    rivals: Integers
    values: int  # how many the column has


def suspected_groups(evidence: Evidence, columns: Iterable[FeatureColumn]) -> list[Suspect]:
    """The likeliest come first.

    If there is none, the likeliest column whose values nothing tells apart is given, with no
    `keys`. It may name subjects or only be a category, and the rows cannot say which.
    """
    groups, categories = [], []
    for column in columns:
        values = _labels(column, evidence.sample)
        if values is None or (pairs := _pairs(values)) is None:
            continue
        ours, mates, rivals = (evidence.targets.take(rows) for rows in pairs[:3])
        if (alike := evidence.target_likeness(ours, mates)) < _LEAST_LIKENESS:
            continue
        if _are_told_apart(evidence, column.name, pairs):
            groups.append(Suspect("group", [column.name], alike, partial(_keys, column)))
        elif _may_be_labels(evidence, ours, mates, rivals):
            categories.append(Suspect("group", [column.name], alike))

    def rank(suspect: Suspect) -> float:
        """A trait that never changes within a subject looks the same, so an id's name helps."""
        return -suspect.likeness - 0.1 * bool(ID_NAME.search(suspect.columns[0]))

    return sorted(groups, key=rank) or sorted(categories, key=rank)[:1]


def _may_be_labels(evidence: Evidence, ours: Floats, mates: Floats, rivals: Floats) -> bool:
    """Whether the next value's targets are no guide, or a far worse one than a value's own."""
    if len(ours) < _WITH_A_MATE * len(evidence.sample):
        return False
    lead = float(likeness(evidence.gaps(ours, mates), evidence.gaps(ours, rivals)))
    return lead >= (_FAR_BETTER if evidence.target_likeness(ours, rivals) else _BETTER)


def _keys(column: FeatureColumn) -> Integers:
    """The rows of a filler such as "guest" are each a group of their own."""
    keys = group_keys(column.cells)
    is_filler = np.bincount(keys).take(keys) > _LARGEST_GROUP * len(keys)
    return np.where(is_filler, keys.max() + is_filler.cumsum(), keys)


def _labels(column: FeatureColumn, rows: Integers) -> Floats | None:
    """The cells as numbers, NaN for a gap; if they are text or whole numbers, as labels are."""
    cells = column.cells
    if isinstance(cells, Words):
        if len(cells.keys) <= FEWEST_GROUPS or len(cells.keys) > 0.9 * len(cells.codes):
            return None
        places = {key: place for place, key in enumerate(cells.keys)} | {"": np.nan}
        return np.array([places[key] for key in cells.keys], np.float64).take(cells.codes[rows])
    first = cells.take(rows[:_GLANCE])
    return cells.take(rows) if column.kind == "number" and not (first % 1 > 0).any() else None


def _pairs(values: Floats) -> _Pairs | None:
    """None if too few values repeat."""
    order = np.fmin(values, np.inf).argsort(kind="stable")[: np.count_nonzero(values < np.inf)]
    sizes = np.unique(values.take(order), return_counts=True)[1]
    is_group = sizes <= _LARGEST_GROUP * len(values)
    order, sizes = order[is_group.repeat(sizes)], sizes[is_group]
    if np.count_nonzero(sizes > 1) < FEWEST_GROUPS:
        return None
    starts, groups = sizes.cumsum() - sizes, np.arange(len(sizes)).repeat(sizes)
    places = np.flatnonzero(groups[1:] == groups[:-1])
    following = (groups[places] + 1) % len(sizes)
    rivals = starts[following] + places % sizes[following]  # any row of that group will do
    return _Pairs(order[places], order[places + 1], order[rivals], len(sizes))


def _are_told_apart(evidence: Evidence, name: str, pairs: _Pairs) -> bool:
    """Whether the other features put each row nearer to its mate than to its rival."""
    rows, mates, rivals = (some[:: 1 + len(some) // _MOST_PAIRS] for some in pairs[:3])
    is_text = np.array([feature.kind == "text" for feature in evidence.features])
    own = evidence.bins.take(rows, axis=1).astype(np.float64)

    def gaps_to(others: Integers) -> Floats:
        gaps = abs(own - evidence.bins.take(others, axis=1))
        return np.where(is_text[:, None], gaps > 0, gaps)

    to_mate, to_rival, to_any = map(gaps_to, (mates, rivals, np.arange(len(rows))))
    near, far, usual = (gaps.mean(axis=1) for gaps in (to_mate, to_rival, to_any))
    tells = likeness(to_mate, to_rival) > 0
    tells &= [feature.name != name for feature in evidence.features]
    tells &= far > usual / 2  # or it only rises with the column, as inches do with centimetres
    # A level with many rows is often merely described again: by a code, by flags or by its region.
    has_many_rows = len(evidence.data.rows) / pairs.values > 2 * pairs.values
    is_trait = tells & (near == 0) & [len(one.thresholds) > 1 for one in evidence.features]
    if has_many_rows and np.count_nonzero(is_trait) < 2:
        tells &= near > 0
    if not tells.any():
        return False
    # The steadier a feature is within a group, the more a gap in it counts; but not without end.
    least = usual[tells] / 20
    weights = 1 / (near[tells] + least) - 1 / (far[tells] + least)
    bound = np.quantile(weights @ to_rival[tells], _CLOSEST)
    return bool(np.mean(weights @ to_mate[tells] < bound) >= _TOLD_APART)
